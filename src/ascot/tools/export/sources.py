"""`export_operator`: every file of an operator, as text."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import jinja2

from ascot.ascendc.names import C_TYPES
from ascot.ascendc.translate import values
from ascot.ascendc.translate.functions import translate
from ascot.ascendc.translate.kernels import (
    launch_lines,
    plain_function,
    pointer_argument,
    task_type,
    translate_root,
)
from ascot.ascendc.translate.program import Linker, Program, Signature
from ascot.ascendc.translate.records import record_type, struct_type
from ascot.ascendc.translate.spelling import identifier
from ascot.ascendc.translate.values import Type, Value
from ascot.kit.tiling import Platform, TensorInfo, Tiling
from ascot.record.shapes import common_shape
from ascot.runtime.operator import Operator
from ascot.runtime.simulated import choose_device, platform_of
from ascot.tools.export.copied import copy_of_kernel, kernel_source
from ascot.tools.export.prototype import (
    DTYPE_ATTRIBUTE,
    Attribute,
    Prototype,
    Tensor,
    ge_dtype,
    kernel_dtype,
    read_prototype,
)

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters |= {"ge_dtype": ge_dtype, "kernel_dtype": kernel_dtype}
_TEMPLATES.tests["tensor"] = lambda argument: isinstance(argument, Tensor)
_SCALARS = {"Int": values.INT, "Float": values.FLOAT, "Bool": values.BOOL, "String": values.STRING}


class HostCall(NamedTuple):
    """How registration code calls an exported function."""

    function: str
    result: Type
    # What it takes, less what only went to a *parameter.
    arguments: list[Tensor | Attribute]


@dataclass(frozen=True)
class Export:
    prototype: Prototype
    # By path, relative to the operator's folder.
    files: dict[str, str]
    # Makes the host code callable from Python. It is not a part of the operator.
    probe: str


class _Exporter:
    def __init__(self, operator: Operator, soc: str | None) -> None:
        device = choose_device(operator, soc)
        self.operator = operator
        self.prototype = prototype = read_prototype(operator, device.soc.family)
        self.program = program = Program(translate, records=[Tiling])
        self.shape = Type("Shape", program.support("Shape", on_host=True))
        self.dtype = Type("DataType", program.support("DataType", on_host=True))
        fields = {
            "shape": self.shape,
            "rank": values.NATURAL,
            "size": values.NATURAL,
            "dtype": self.dtype,
        }
        self.info = record_type(program, TensorInfo, {k: (k, v) for k, v in fields.items()})
        self.platform = struct_type(program, Platform)
        self.context: dict[str, Any] = {
            "op": prototype,
            "family": device.soc.family,
            "chip": platform_of(device),
            "dtype_attribute": next(
                (a for a in prototype.attributes if a.name == DTYPE_ATTRIBUTE), None
            ),
            "Shape": self.shape.c,
            "DataType": self.dtype.c,
            "TensorInfo": self.info.c,
            "Platform": self.platform.c,
            "needs_one_shape": operator.infer_shape is common_shape,
        }

    def _host_call(
        self,
        function: Callable[..., Any],
        tensor: Type,
        given: list[Tensor | Attribute],
        *first: Type,
    ) -> HostCall:
        """Inputs go by position, and attributes too unless the function is shape inference."""
        plain = plain_function(function)
        signature = inspect.signature(plain)
        by_name = (
            [] if first else [p for p in signature.parameters if p in self.operator.attributes]
        )
        split = len(given) - len(by_name)
        try:
            bound = signature.bind(
                *first, *given[:split], **dict(zip(by_name, given[split:], strict=True))
            )
        except TypeError as error:
            raise TypeError(f"{self.operator.name}: {plain.__name__}: {error}") from None
        passed = {
            k: v for k, v in bound.arguments.items() if isinstance(v, Type | Tensor | Attribute)
        }
        types = tuple((name, self._type_of(each, tensor)) for name, each in passed.items())
        translated = translate_root(self.program, plain, Signature(types, on_host=True))
        arguments = [each for each in passed.values() if not isinstance(each, Type)]
        return HostCall(translated.reference, translated.result, arguments)

    def _type_of(self, argument: Type | Tensor | Attribute, tensor: Type) -> Type:
        if isinstance(argument, Attribute):
            return _SCALARS.get(argument.kind, self.shape)
        return tensor if isinstance(argument, Tensor) else argument

    def render(self, template: str, linker: Linker, **more: Any) -> str:
        text = _TEMPLATES.get_template(f"{template}.jinja").render(self.context, **more)
        return linker.resolve(text)

    def export(self) -> Export:
        operator, prototype, name = self.operator, self.prototype, self.prototype.name
        assert operator.tiling
        tiling = self._host_call(
            operator.tiling, self.info, prototype.tiling_arguments, self.platform
        )
        shape = self._host_call(operator.infer_shape, self.shape, prototype.shape_arguments)
        data = tiling.result.fields[0][2] if tiling.result.cls is Tiling else values.NOTHING
        if data.kind != "record":
            raise TypeError(f"{operator.name}: tiling must return a Tiling whose data is a Struct")
        if shape.result != self.shape and shape.result.length != len(prototype.outputs):
            raise TypeError(f"{operator.name}: infer_shape must return a shape, or one per output")
        self.context |= {"tiling": tiling, "shape": shape, "Data": data.c}

        common = Linker(self.program)
        struct = self.render("tiling_data.h", common, code=common.define(data.c))
        source = kernel_source(operator)
        header = f"op_kernel/{name}_tiling_data.h"
        if source:
            files = copy_of_kernel(source, name, common.resolve(data.c))
            synchronizes = any("SyncAll" in text for text in files.values())
        else:
            files = self._kernel_files(common.fork(), data)
            synchronizes = self.program.synchronizes_cores
        if header in files:  # the kernel has its own
            header = f"op_host/{name}_tiling_data.h"
        files[header] = struct
        self.context |= {"uses_key": bool(source), "synchronizes": synchronizes}

        host = common.fork()
        code = host.define(self.info.c, self.platform.c, tiling.function, shape.function)
        files[f"op_host/{name}_host.h"] = self.render("host.h", host, code=code, header=header)
        for part in ("def.cpp", "infershape.cpp", "tiling.cpp"):
            files[f"op_host/{name}_{part}"] = self.render(part, host)
        files[f"op_graph/{name}_proto.h"] = self.render("proto.h", host)
        files[f"{name}.json"] = prototype.as_json()
        return Export(prototype, dict(sorted(files.items())), self.render("probe.cpp", host))

    def _kernel_files(self, linker: Linker, data: Type) -> dict[str, str]:
        function, prototype = plain_function(self.operator.kernel), self.prototype
        # CANN compiles the entry point once for each combination, with DTYPE_<tensor> defined.
        elements, choices, aliases = {}, {}, []
        for tensor in (each for each in prototype.tensors if each.typed_by == each.name):
            c_types = frozenset(C_TYPES[kernel_dtype(dtype)] for dtype in tensor.dtypes)
            elements[tensor.name] = element = f"DTYPE_{tensor.name.upper()}"
            if len(c_types) == 1:
                (elements[tensor.name],) = c_types
                continue
            if "DT_BOOL" in map(ge_dtype, tensor.dtypes):
                elements[tensor.name] = element = identifier(f"{tensor.name.title()}Element")
                aliases.append((element, tensor.name.upper()))
            choices[element] = c_types
        given = [pointer_argument(each.name, elements[each.typed_by]) for each in prototype.tensors]
        given += [pointer_argument("AscendC::GetUserWorkspace(workspace)", "uint8_t")]
        given += [Value("tiling_data", data)]
        parameters = list(inspect.signature(function).parameters)
        if len(parameters) != len(given):
            names = ", ".join(each.name for each in prototype.tensors)
            raise TypeError(
                f"{self.operator.name}: the kernel must take {names}, workspace, tiling"
            )
        arguments: Mapping[str, Value] = dict(zip(parameters, given, strict=True))
        launch = launch_lines(
            self.program, function, arguments, choices, f"{prototype.name}_kernel"
        )
        code = linker.define(*launch)
        entry = {"launch": launch, "aliases": aliases, "task_type": task_type(self.program)}
        return {
            f"op_kernel/{prototype.name}.h": self.render("kernel.h", linker, code=code),
            f"op_kernel/{prototype.name}.cpp": self.render("entry.cpp", linker, **entry),
        }


def prepare_export(operator: Operator, soc: str | None = None) -> Export:
    if not (operator.kernel and operator.tiling):
        raise ValueError(f"{operator.name}: there is no Ascend kernel to export")
    return _Exporter(operator, soc).export()


def export_operator(operator: Operator, soc: str | None = None) -> dict[str, str]:
    """Return the operator's files for one SoC, by their paths in its folder.

    A kernel in Ascend C is copied, and one in Python is translated.
    """
    return prepare_export(operator, soc).files
