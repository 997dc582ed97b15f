"""The combinations of dtypes that an operator takes."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from ascot.base.arrays import Array
from ascot.base.dtypes import DType, names, native
from ascot.record.record import Record

# Each tensor's dtype, by name.
Signature: TypeAlias = dict[str, DType]


def signatures(operator: Record, backend: str) -> list[Signature]:
    """`backend` is a key of the record's `dtypes`: a SoC family, or "cpu"."""
    tensors = operator.tensors
    return [
        dict(zip(tensors, row if isinstance(row, tuple) else [row] * len(tensors), strict=True))
        for row in operator.dtypes[backend]
    ]


def _dtypes_of(tensor: str, choices: list[Signature]) -> list[DType]:
    return list(dict.fromkeys(signature[tensor] for signature in choices))


def leading_dtypes(operator: Record, backend: str) -> list[DType]:
    """The first tensor's: what "the dtype" of a case or a command means."""
    return _dtypes_of(operator.tensors[0], signatures(operator, backend))


def matching(
    operator: Record,
    backend: str,
    dtypes: Mapping[str, DType],
    labels: Mapping[str, str] | None = None,
) -> list[Signature]:
    """Those in which some tensors have these dtypes. An error calls a tensor by its label."""
    choices = signatures(operator, backend)
    for tensor, dtype in dtypes.items():
        allowed = _dtypes_of(tensor, choices)
        if native(dtype) not in allowed:
            if tensor == next(iter(dtypes)) and (
                allowed
                == _dtypes_of(tensor, signatures(operator, backend))
                == leading_dtypes(operator, backend)
            ):
                problem = f"the {backend} kernel has no {native(dtype)}; it takes"
            else:
                problem = f"{(labels or {}).get(tensor, tensor)} is {native(dtype)}; it must be"
            raise TypeError(f"{operator.name}: {problem} {names(allowed)}")
        choices = [signature for signature in choices if signature[tensor] == native(dtype)]
    return choices


def signature_of(operator: Record, backend: str, tensors: Sequence[Array | None]) -> Signature:
    """Every tensor's dtype in a launch. An absent input has that of the first row that fits."""
    given = {
        name: native(tensor.dtype)
        for name, tensor in zip(operator.tensors, tensors, strict=True)
        if tensor is not None
    }
    return given if len(given) == len(tensors) else matching(operator, backend, given)[0]


def describe_dtypes(operator: Record, backend: str) -> str:
    """The first tensor's dtypes, then those of each tensor that does not share its."""
    choices, first = signatures(operator, backend), operator.tensors[0]
    others = [
        f"{tensor}: {names(_dtypes_of(tensor, choices))}"
        for tensor in operator.tensors
        if any(signature[tensor] != signature[first] for signature in choices)
    ]
    return "; ".join([names(leading_dtypes(operator, backend)), *others])
