"""What a new project is made from: names that are safe as code, and values."""

import re
from dataclasses import dataclass, field
from typing import Any
from unicodedata import normalize

from ascot.base.dtypes import FLOAT16, FLOAT32, DType
from ascot.record.validation import is_name

MAX_NAME_LENGTH = 64

# The D of "2D", but not of a version such as "V2D", and not the start of a word such as "Div".
_DIMENSIONS = re.compile(r"(?<=[^V][1-3])D(?![a-z])")
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]|V\d)")


@dataclass(frozen=True)
class Tensor:
    name: str
    # Position k, across all tensors, is one combination.
    dtypes: tuple[DType, ...] = (FLOAT16, FLOAT32)
    optional: bool = False
    # A typical shape, which goes to the design page alone.
    shape: tuple[int, ...] | None = None


@dataclass(frozen=True)
class Attribute:
    name: str
    type: Any
    required: bool
    # The default, or for a required attribute the value that tests start with.
    value: Any


@dataclass(frozen=True)
class Prototype:
    name: str
    inputs: tuple[Tensor, ...] = (Tensor("x"),)
    outputs: tuple[Tensor, ...] = (Tensor("out"),)
    attributes: tuple[Attribute, ...] = ()
    language: str | None = None
    # Free text, which goes to the design page alone.
    notes: list[str] = field(default_factory=list)

    @property
    def tensors(self) -> tuple[Tensor, ...]:
        return self.inputs + self.outputs


def read_name(text: object, what: str) -> str:
    name = normalize("NFKC", text).strip() if isinstance(text, str) else ""
    if not is_name(name) or name.endswith("_") or len(name) > MAX_NAME_LENGTH:
        raise ValueError(
            f"{what} is {text!r:.80}, but must be an identifier that Python, C++ and pip take: "
            f"use up to {MAX_NAME_LENGTH} ASCII letters, digits and inner underscores, "
            "a letter first, and no Python keyword"
        )
    return name


def snake_case(name: str) -> str:
    """As CANN's repositories name a folder: RMSNorm is rms_norm, and Conv2DV2 is conv2d_v2."""
    if name.isupper():
        return name.lower()
    return _WORD_START.sub("_", _DIMENSIONS.sub("d", name)).lower()
