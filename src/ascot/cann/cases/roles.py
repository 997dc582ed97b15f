"""Tells the inputs whose values say where to read or write from those that are plain data."""

import re
from dataclasses import dataclass

import numpy as np

from ascot.cann.cases.case import Typing
from ascot.cann.cases.sample import Sample
from ascot.cann.folder import Prototype

_INDEX_DTYPES = (np.int32, np.int64, np.uint32, np.uint64)
_NAMES_AN_INDEX = re.compile(
    r"ind(ex|ices)|idx|(^|_)ids?$|target|label|argmax|offset|length|shape|size|dim|ax[ie]s", re.I
)


@dataclass(frozen=True)
class Roles:
    """Names of inputs. Only some values of these are valid."""

    # Their values are positions or sizes.
    indices: frozenset[str]
    # The host code reads their values.
    constants: frozenset[str]

    def is_fixed(self, sample: Sample, name: str) -> bool:
        """Whether an input must keep the sample's shape and values.

        Indices that are all different may have to be, as in a scatter or a list of offsets.
        """
        values = [each.values for each in sample.inputs[name]]
        return name in self.constants or (
            name in self.indices
            and any(isinstance(v, np.ndarray) and np.unique(v).size == v.size for v in values)
        )


def find_roles(prototype: Prototype, choices: list[Typing]) -> Roles:
    """An index is always a wide integer, and is named as one or stands beside other dtypes."""
    inputs = [tensor.name for tensor in prototype.inputs]
    wide = [name for name in inputs if all(each.dtypes[name] in _INDEX_DTYPES for each in choices)]
    indices = [name for name in wide if _NAMES_AN_INDEX.search(name) or wide != inputs]
    constants = [tensor.name for tensor in prototype.inputs if tensor.value_dependent]
    return Roles(frozenset(indices), frozenset(constants))
