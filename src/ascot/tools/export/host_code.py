"""A record's tiling function and shape inference, translated."""

import ast
import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

from ascot.ascendc.translate import values
from ascot.ascendc.translate.kernels import plain_function, translate_root
from ascot.ascendc.translate.program import Program, Signature
from ascot.ascendc.translate.records import record_type, struct_type
from ascot.ascendc.translate.source import Source
from ascot.ascendc.translate.spelling import identifier
from ascot.ascendc.translate.values import Type
from ascot.kit.tiling import Platform, TensorInfo, Tiling
from ascot.record.shapes import common_shape
from ascot.runtime.operator import Operator
from ascot.tools.export.literals import c_values
from ascot.tools.export.prototype import Attribute, Prototype, Tensor

_SCALARS = {"Int": values.INT, "Float": values.FLOAT, "Bool": values.BOOL, "String": values.STRING}
_DEFAULTS = {int: values.INT, float: values.FLOAT, bool: values.BOOL, str: values.STRING}


class HostCall(NamedTuple):
    """How the generated code calls a translated function."""

    function: str
    result: Type
    takes_status: bool
    # What it takes, less what only went to a *parameter.
    arguments: list[Tensor | Attribute]
    # The tensors among those that its body mentions.
    tensors_used: list[Tensor]
    # The text of the defaults that it is given after those, such as a tile size to tune.
    defaults: list[str]


class HostCode:
    """The C++ names are placeholders, which a Linker resolves."""

    def __init__(self, program: Program, operator: Operator, prototype: Prototype) -> None:
        assert operator.tiling
        self._program, self._operator = program, operator
        self.Status = program.support("Status", on_host=True)
        self._shape = shape = Type("Shape", program.support("Shape", on_host=True))
        dtype = Type("DataType", program.support("DataType", on_host=True))
        fields = {"shape": shape, "rank": values.NATURAL, "size": values.NATURAL, "dtype": dtype}
        info = record_type(program, TensorInfo, {k: (k, v) for k, v in fields.items()})
        platform = struct_type(program, Platform)
        self.Shape, self.DataType = shape.c, dtype.c
        self.TensorInfo, self.Platform = info.c, platform.c

        self.shape = self._call(operator.infer_shape, shape, prototype.shape_arguments)
        self.shape_reads_sizes = program.reads_sizes
        self.needs_one_shape = operator.infer_shape is common_shape
        result = self.shape.result
        if result != shape and result.length != len(prototype.outputs):
            raise TypeError(f"{operator.name}: infer_shape must return a shape, or one per output")
        self.tiling = self._call(operator.tiling, info, prototype.tiling_arguments, platform)
        result = self.tiling.result
        self.data = result.fields[0][2] if result.cls is Tiling else values.NOTHING
        if self.data.kind != "record":
            raise TypeError(f"{operator.name}: tiling must return a Tiling whose data is a Struct")

    @property
    def definitions(self) -> list[str]:
        """What the generated code needs from the host's header."""
        types = [self.Status, self.TensorInfo, self.Platform, self.data.c]
        return [*types, self.tiling.function, self.shape.function]

    def _call(
        self,
        function: Callable[..., Any],
        tensor: Type,
        given: list[Tensor | Attribute],
        *first: Type,
    ) -> HostCall:
        """Inputs go by position, and attributes too unless the function is shape inference."""
        plain = plain_function(function)
        signature, attributes = inspect.signature(plain), self._operator.attributes
        by_name = [] if first else [name for name in signature.parameters if name in attributes]
        split = len(given) - len(by_name)
        try:
            bound = signature.bind(
                *first, *given[:split], **dict(zip(by_name, given[split:], strict=True))
            )
        except TypeError as error:
            raise TypeError(f"{self._operator.name}: {plain.__name__}: {error}") from None
        passed = {
            k: v for k, v in bound.arguments.items() if isinstance(v, Type | Tensor | Attribute)
        }
        types = tuple((name, self._type_of(each, tensor)) for name, each in passed.items())
        defaults = {
            name: parameter.default
            for name, parameter in signature.parameters.items()
            if name not in bound.arguments and type(parameter.default) in _DEFAULTS
        }
        types += tuple((name, _DEFAULTS[type(value)]) for name, value in defaults.items())
        made = translate_root(self._program, plain, Signature(types, on_host=True))
        mentioned = {each.id for each in ast.walk(Source(plain).node) if isinstance(each, ast.Name)}
        return HostCall(
            made.reference,
            made.result,
            made.takes_status,
            [each for each in passed.values() if not isinstance(each, Type)],
            [v for name, v in passed.items() if isinstance(v, Tensor) and name in mentioned],
            [f"/*{identifier(name)}=*/{c_values(value)}" for name, value in defaults.items()],
        )

    def _type_of(self, argument: Type | Tensor | Attribute, tensor: Type) -> Type:
        if isinstance(argument, Attribute):
            return _SCALARS.get(argument.kind, self._shape)
        if isinstance(argument, Tensor):
            return values.optional(tensor) if argument.is_optional else tensor
        return argument
