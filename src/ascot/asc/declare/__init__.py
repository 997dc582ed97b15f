"""How an instruction is declared: its parameters, its forms, its dtypes and its cost."""

from ascot.asc.declare.forms import Form, Group
from ascot.asc.declare.instructions import Instruction, instruction, per_lane, per_repeat
from ascot.asc.declare.parameters import (
    Bits,
    Choice,
    Dtype,
    Flag,
    Global,
    Int,
    Local,
    Mask,
    Out,
    Raw,
    Scalar,
    Scratch,
    Struct,
    Tensors,
    Words,
)

__all__ = [
    "Bits",
    "Choice",
    "Dtype",
    "Flag",
    "Form",
    "Global",
    "Group",
    "Instruction",
    "Int",
    "Local",
    "Mask",
    "Out",
    "Raw",
    "Scalar",
    "Scratch",
    "Struct",
    "Tensors",
    "Words",
    "instruction",
    "per_lane",
    "per_repeat",
]
