"""From an operator's record to launches of its kernel on the simulator."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ascot import asc
from ascot.asc.registry import ENTRIES
from ascot.base.arrays import Array
from ascot.base.dtypes import BOOL, DType, native
from ascot.base.integers import round_up
from ascot.kit.tiling import Platform, TensorInfo, Tiling
from ascot.record.extras import extras
from ascot.record.record import Record
from ascot.record.signatures import matching, signature_of
from ascot.runtime.staging import packed
from ascot.sim.device import Device, active_device
from ascot.sim.findings import KernelWarning
from ascot.sim.soc import SoC, find_soc

# A real workspace is not zeroed.
_STALE_BYTE = 0xA5


def platform_of(device: Device) -> Platform:
    architecture = device.soc.architecture
    return Platform(
        cores=device.cores,
        ub_bytes=device.usable_ub_bytes,
        select_ub_bytes=architecture.select_ub_bytes,
        has_copy_pad=int(ENTRIES["data_copy_pad"].has(architecture, "uint8")),
    )


def require_soc(operator: Record, soc: SoC) -> None:
    if soc.family not in operator.socs:
        raise ValueError(
            f"{operator.name}: there is no kernel for {soc.family}; "
            f"it runs on {', '.join(operator.socs) or 'no SoC'}"
        )


def require_dtype(operator: Record, soc: SoC, dtype: DType) -> None:
    """For the first tensor."""
    matching(operator, soc.family, {operator.tensors[0]: dtype})


def choose_device(operator: Record, soc: str | None = None) -> Device:
    """The active device, unless `soc` names another. Failing both, the operator's first SoC."""
    device = active_device()
    if soc is not None:
        try:
            named = find_soc(soc)
        except ValueError as error:
            raise ValueError(f"{operator.name}: {error}") from None
        is_family = named.family.endswith("".join(soc.lower().split()).replace("-", "_"))
        if not device or (device.soc.family != named.family if is_family else device.soc != named):
            device = Device(named.name)
    device = device or Device(*operator.socs[:1])
    require_soc(operator, device.soc)
    return device


def _describe(argument: Any) -> Any:
    if not isinstance(argument, np.ndarray):
        return argument
    dtype = asc.uint8 if argument.dtype == BOOL else asc.DataType(argument.dtype)
    return TensorInfo(argument.shape, dtype)


def describe(arguments: Sequence[Any]) -> list[Any]:
    """A launch's arguments as its tiling function takes them."""
    return [_describe(argument) for argument in arguments]


def plan(
    operator: Record, device: Device, /, *arguments: Any, **named: Any
) -> Iterator[tuple[Sequence[Any], Tiling]]:
    """The arguments and tiling of each launch of a call. Run each before asking for the next.

    A call has the inputs, attributes and outputs, by position or name, then any options.
    """
    rest = operator.parameters[len(arguments) :]
    arguments += tuple(named.pop(name) for name in rest)
    require_soc(operator, device.soc)
    output = operator.outputs[0]
    matching(operator, device.soc.family, {output: arguments[-len(operator.outputs)].dtype})
    assert operator.tiling
    platform, host = platform_of(device), extras(operator).host
    launches = host(platform, *arguments, **named) if host else [arguments]
    for launch in launches:
        if any(output.size for output in launch[-len(operator.outputs) :]):
            with device:  # the library's host functions answer for its chip
                tiling = operator.tiling(platform, *describe(launch))
            if not (isinstance(tiling, Tiling) and isinstance(tiling.data, asc.Struct)):
                raise TypeError(
                    f"{operator.name}: tiling must return a kit.Tiling whose data is an "
                    f"asc.Struct, got {tiling!r}"
                )
            yield launch, tiling


def _in_global_memory(array: Array, pad_to: int, is_output: bool) -> Array:
    # An output gets memory of its own, so a kernel need not work in place, and one that fails
    # leaves nothing half written.
    if array.size % pad_to == 0 and not is_output:
        return packed(array)
    memory = np.zeros(round_up(array.size, pad_to), native(array.dtype))
    memory[: array.size].reshape(array.shape)[...] = array
    return memory


def launch_tensors(operator: Record, launch: Sequence[Any]) -> list[Any]:
    """A launch's inputs, with None for an absent one, and then its outputs."""
    return [*launch[: len(operator.inputs)], *launch[-len(operator.outputs) :]]


def launch_kernel(
    operator: Record, tensors: Sequence[Array | None], workspace: Array, tiling: Tiling
) -> None:
    assert operator.kernel
    if isinstance(operator.kernel, Path):
        from ascot.runtime.kernel_file import launch_file

        signature = signature_of(operator, choose_device(operator).soc.family, tensors)
        launch_file(operator, operator.kernel, signature, tensors, workspace, tiling)
    else:
        operator.kernel[tiling.blocks](*tensors, workspace, tiling.data)


def run_on_device(
    operator: Record,
    device: Device,
    /,
    *arguments: Any,
    workspace: Array | None = None,
    **named: Any,
) -> None:
    """Fills the outputs by running the kernel. `device.launches` has the records."""
    for launch, tiling in plan(operator, device, *arguments, **named):
        tensors = launch_tensors(operator, launch)
        first_output = len(tensors) - len(operator.outputs)
        memories: list[Any] = [
            None
            if tensor is None
            else _in_global_memory(tensor, tiling.pad_to, index >= first_output)
            for index, tensor in enumerate(tensors)
        ]
        scratch = workspace
        if scratch is None:
            scratch = np.full(tiling.workspace_bytes, _STALE_BYTE, np.uint8)
        with device:
            launch_kernel(operator, memories, scratch, tiling)
        for output, memory in zip(tensors[first_output:], memories[first_output:], strict=True):
            output[...] = memory[: output.size].reshape(output.shape)


def run_for_caller(operator: Record, device: Device, /, *arguments: Any, **named: Any) -> None:
    """`run_on_device`, with findings as Python warnings if the caller cannot see the device."""
    earlier = len(device.launches)
    run_on_device(operator, device, *arguments, **named)
    if device is not active_device():
        for launch in device.launches[earlier:]:
            for finding in launch.warnings:
                warnings.warn(str(finding), KernelWarning, stacklevel=2)
