"""Writes the header of a generated aclnn: two C functions that hand their arguments to Python."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ascot.ascendc.loader.cache import cache_dir, digest, write_whole
from ascot.cann.folder.prototype import Prototype, Tensor

TENSOR = "const aclTensor*"
ATTRIBUTE_TYPES = {
    "bool": "bool",
    "int": "int64_t",
    "float": "double",
    "str": "const char*",
    "list[bool]": "const aclBoolArray*",
    "list[int]": "const aclIntArray*",
    "list[float]": "const aclFloatArray*",
}
# An input that the definition marks ValueDepend is passed as an array, by the kind of its dtype.
_ARRAY_TYPES = {"b": "const aclBoolArray*", "f": "const aclFloatArray*"}
# CANN has every operator's header in each of these.
_HEADER_FOLDERS = ("", "aclnnop", "aclnnop/level2")


class Parameters(NamedTuple):
    """The C type of each argument. An output that is an input too has that input's index."""

    inputs: Sequence[str]
    attributes: Sequence[str]
    outputs: Sequence[str | int]


def header_name(function: str) -> str:
    """Return "aclnn_apply_rms_prop.h" for "aclnnApplyRMSProp"."""
    words = re.sub(r"(?<=[^A-Z_])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", function)
    return f"{words.lower()}.h"


def header(function: str, operator: str, forms: dict[str, Parameters]) -> str:
    """Return the text that defines `function`, and a phase one for each suffix in `forms`."""
    phases_one = (_phase_one(function, operator, *form) for form in forms.items())
    body = f"{''.join(phases_one)}ASCOT_PHASE_TWO({function})\n"
    return f'#pragma once\n#include "aclnn/two_phase.h"\n\n{body}'


def _phase_one(function: str, operator: str, suffix: str, parameters: Parameters) -> str:
    # The definition's own names might be C++ keywords.
    declared, groups = [], []
    for role, types in zip(("input", "attribute", "output"), parameters, strict=True):
        names = [f"input{t}" if isinstance(t, int) else f"{role}{i}" for i, t in enumerate(types)]
        declared += [
            f"{t} {name}" for t, name in zip(types, names, strict=True) if isinstance(t, str)
        ]
        groups.append(f"{{{', '.join(names)}}}")
    return f"""\
ASCOT_ACLNN aclnnStatus {function}{suffix}GetWorkspaceSize(
    {", ".join([*declared, "uint64_t* workspaceSize", "aclOpExecutor** executor"])}) {{
  return ascot::aclnn::PhaseOne(
      "{function}", "{operator}", {{{", ".join(groups)}}}, workspaceSize, executor);
}}

"""


def install(headers: dict[str, str]) -> Path:
    """Return a directory of the cache that has these headers where CANN's installer puts them."""
    root = cache_dir() / "texts" / digest("aclnn", headers)
    for name, text in headers.items():
        for directory in _HEADER_FOLDERS:
            forward = f'#include "{"../" * len(Path(directory).parts)}{name}"\n'
            if not (path := root / directory / name).is_file():
                write_whole(path, os.fsencode(forward if directory else text))
    return root


def forms_of(prototype: Prototype, family: str) -> dict[str, Parameters]:
    """Return the phases one that CANN generates from a definition, by their suffixes."""
    names = [each.name for each in prototype.inputs]
    as_tensors = Parameters(
        [_tensor_type(each) for each in prototype.inputs],
        # CANN generates nothing for a list of lists, so any pointer will do.
        [ATTRIBUTE_TYPES.get(each.type, "const void*") for each in prototype.attributes],
        [names.index(t.name) if t.in_place else _tensor_type(t) for t in prototype.outputs],
    )
    if not any(each.passed_by_value for each in prototype.inputs):
        return {"": as_tensors}
    return {"": as_tensors._replace(inputs=[*_by_value(prototype, family)]), "Tensor": as_tensors}


def _tensor_type(tensor: Tensor) -> str:
    if tensor.scalar:
        return "const aclScalar*" if tensor.scalar == "scalar" else "const aclScalarList*"
    return "const aclTensorList*" if tensor.kind == "dynamic" else TENSOR


def _by_value(prototype: Prototype, family: str) -> Iterator[str]:
    signatures = prototype.signatures(family)
    for index, tensor in enumerate(prototype.inputs):
        if tensor.passed_by_value and signatures:
            yield _ARRAY_TYPES.get(signatures[0].dtypes[index].kind, "const aclIntArray*")
        else:
            yield _tensor_type(tensor)
