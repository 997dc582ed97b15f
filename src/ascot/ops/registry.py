"""Finds operators by name."""

from importlib import import_module

from ascot.ops.operator import Operator

_BUILT_IN = ("masked_scatter", "select_with_bytes_mask", "stateless_random_uniform", "sign")
_CANN_NAMES = {"StatelessRandomUniformV2": "stateless_random_uniform"}


def _spelling(name: str) -> str:
    return "".join(name.split()).lower().replace("_", "").replace("-", "")


_BY_SPELLING = {_spelling(name): name for name in _BUILT_IN} | {
    _spelling(cann): name for cann, name in _CANN_NAMES.items()
}


def operator_names() -> list[str]:
    return list(_BUILT_IN)


def get_operator(name: str) -> Operator:
    """The installed operator of that name. CANN's spellings, such as "MaskedScatter", work too."""
    if not isinstance(name, str):
        raise TypeError(f"get_operator: name must be a string, got {name!r}")
    if _spelling(name) not in _BY_SPELLING:
        raise ValueError(f"unknown operator {name!r}; installed: {', '.join(operator_names())}")
    record = import_module(f"ascot.ops.{_BY_SPELLING[_spelling(name)]}.record")
    operator: Operator = record.OPERATOR
    return operator
