"""An operator's alternative kernels."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, TypeVar

from ascot.record.record import Record

DEFAULT_VARIANT = "spec"

R = TypeVar("R", bound=Record)


def variant_names(operator: Record) -> list[str]:
    return [DEFAULT_VARIANT, *operator.variants]


def read_variant(operator: Record, text: str | None) -> str:
    name = DEFAULT_VARIANT if text is None else text.strip().lower()
    if name not in variant_names(operator):
        raise ValueError(
            f"{operator.name}: there is no variant {text!r}; "
            f"it has {', '.join(variant_names(operator))}"
        )
    return name


def with_variant(operator: R, text: str | None) -> R:
    """The record of one variant. Any but the default has the simulated back ends alone."""
    name = read_variant(operator, text)
    if name == DEFAULT_VARIANT:
        return operator
    return replace(operator, **operator.variants[name], variants={}, cpu=None, gpu=None)


def for_socs(operator: R, families: Collection[str]) -> R:
    """The record without its other SoCs, or the variants that run on those alone."""

    def narrowed(record: Record) -> dict[str, Any]:
        return {key: rows for key, rows in record.dtypes.items() if key in (*families, "cpu")}

    variants = {
        name: {**changes, "dtypes": narrowed(record)}
        for name, changes in operator.variants.items()
        if set(families) & set((record := with_variant(operator, name)).socs)
    }
    return replace(operator, dtypes=narrowed(operator), variants=variants)
