"""The shapes, dtypes and attributes that a user gives for one call."""

import ast
import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, get_args

from ascot.base.arrays import Shape
from ascot.base.dtypes import DType
from ascot.base.spelling import spelling

T = TypeVar("T")

_TRUTHS = {"true": True, "1": True, "false": False, "0": False}
_DESCRIBED = {int: "an integer", float: "a number", bool: "true or false"}


@dataclass(frozen=True)
class Given:
    """What `--shape`, `--dtype` and `--attr` say. `shape` and `dtype` came without a name."""

    shape: Shape | None = None
    dtype: DType | None = None
    # One shape for a tensor, several for a list of tensors, and none for one that is left out.
    shapes: Mapping[str, Sequence[Shape]] = field(default_factory=dict)
    dtypes: Mapping[str, DType] = field(default_factory=dict)
    # Texts, until `for_operator` has read them.
    attributes: Mapping[str, Any] = field(default_factory=dict)
    # A row of a table also has a name, and may have the lowest and highest value of each input.
    row: str = ""
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)

    @property
    def has_shape(self) -> bool:
        return self.shape is not None or any(self.shapes.values())

    def case_shape(self, inputs: Sequence[str]) -> Shape | None:
        """The shape that a case is built around: the bare one, or else the first input's."""
        own = (shape for name in inputs for shape in self.shapes.get(name, ()))
        return next(own, None) if self.shape is None else self.shape

    def words(self) -> list[str]:
        """The options that give the named shapes, dtypes and attributes."""
        shapes = [
            f"{name}={text}"
            for name, group in self.shapes.items()
            for text in [*map(write_shape, group)] or ["none"]
        ]
        options = {
            "--shape": shapes,
            "--dtype": [f"{name}={dtype}" for name, dtype in self.dtypes.items()],
            "--attr": [f"{n}={write_attribute(value)}" for n, value in self.attributes.items()],
        }
        return [word for key, texts in options.items() for text in texts for word in (key, text)]

    def all_words(self) -> list[str]:
        """The same, with the shape and the dtype that came without a name."""
        bare = [] if self.shape is None else ["--shape", write_shape(self.shape)]
        return bare + ([] if self.dtype is None else ["--dtype", self.dtype.name]) + self.words()

    def for_operator(
        self, operator: str, tensors: Collection[str], attributes: Mapping[str, Any]
    ) -> "Given":
        """Spell each name as the operator does, and read each attribute as its type.

        `attributes` maps a name to a type, such as `float` or `list[int]`.
        """
        texts = _respelled(self.attributes, attributes, operator, "--attr", "attribute")
        return replace(
            self,
            shapes=_respelled(self.shapes, tensors, operator, "--shape", "tensor"),
            dtypes=_respelled(self.dtypes, tensors, operator, "--dtype", "tensor"),
            attributes={
                name: read_attribute(f"--attr {name}", text, attributes[name])
                for name, text in texts.items()
            },
        )


def _respelled(
    given: Mapping[str, T], known: Collection[str], operator: str, option: str, noun: str
) -> dict[str, T]:
    names = {spelling(name): name for name in known}
    for name in given:
        if spelling(name) not in names:
            choices = ", ".join(known) or "none"
            raise ValueError(f"{option}: {operator} has no {noun} {name!r}; it has {choices}")
    return {name if name in known else names[spelling(name)]: v for name, v in given.items()}


def read_attribute(label: str, text: str, kind: Any) -> Any:
    """Read text such as "0.5", "True" or "[1, 2]" as a value of type `kind`."""
    if kind is str:
        return text
    plain = unicodedata.normalize("NFKC", text).strip()
    if item := next(iter(get_args(kind)), None):
        inner = plain[1:-1] if plain[:1] + plain[-1:] in ("[]", "()") else plain
        pattern = r"[\[(][^\])]*[\])]" if get_args(item) else r"[^\s,]+"
        return tuple(read_attribute(label, each, item) for each in re.findall(pattern, inner))
    try:
        if kind is bool:
            return _TRUTHS[plain.lower()]
        return kind(plain) if kind in (int, float) else ast.literal_eval(plain)
    except (KeyError, ValueError, SyntaxError):
        wanted = _DESCRIBED.get(kind, "a Python literal")
        raise ValueError(f"{label}: {text!r} is not {wanted}") from None


def write_shape(shape: Shape) -> str:
    return ",".join(map(str, shape)) or "()"


def write_attribute(value: Any) -> str:
    """The text that `read_attribute` reads back as this value."""
    if isinstance(value, list | tuple):
        return f"[{','.join(map(write_attribute, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)
