"""Compiles and launches Triton kernels.

Triton's own `kernel[grid](...)` inspects every argument on every call, and compiles again when an
integer happens to be 1, a multiple of 16 or wider than before. A `Launch` states its types once.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
import torch
import triton
import triton.language as tl
from triton.compiler import ASTSource

F = TypeVar("F", bound=Callable[..., Any])

VECTOR_BYTES = 16
INTERPRETED: bool = triton.knobs.runtime.interpret


def jit(function: F) -> F:
    return cast(F, triton.jit(function))


class Argument(NamedTuple):
    """What the compiler is told of an argument."""

    type: str
    multiple_of: int = 1
    constant: int | None = None


INT64, UINT64 = Argument("i64"), Argument("u64")


def pointer(itemsize: int) -> Argument:
    """Kernels see every dtype as the signed integer of its width."""
    return Argument(f"*i{8 * itemsize}")


class Fixed(NamedTuple):
    """An argument that is the same in every call of a launch."""

    value: Any
    argument: Any


def constant(value: int) -> Fixed:
    return Fixed(value, Argument("constexpr", constant=value))


def integer(value: int, vector: int = 1) -> Fixed:
    """The compiler learns only whether it is a multiple of `vector`."""
    return Fixed(value, Argument("i64", 1 if value % vector else vector))


def group(*items: Fixed) -> Fixed:
    values, arguments = zip(*items, strict=True)
    return Fixed(values, arguments)


@dataclass(frozen=True)
class Launch:
    """A kernel and its grid. The kernel takes pointers, then integers, then what is fixed."""

    kernel: Any
    programs: int
    warps: int
    varying: Sequence[Argument]
    fixed: Sequence[Fixed] = ()
    # By device, and by which pointers are aligned.
    _runners: dict[Any, Callable[..., None]] = field(default_factory=dict)

    def __call__(
        self, device: torch.device, tensors: Sequence[torch.Tensor | None], *integers: int
    ) -> None:
        """Queues the kernel on the device's current stream."""
        addresses = [0 if tensor is None else tensor.data_ptr() for tensor in tensors]
        key = (device, *[not address % VECTOR_BYTES for address in addresses])
        run = self._runners.get(key)
        if run is None:
            run = self._runners[key] = self._bind(device, self.arguments(key[1:]))
        run(*addresses, *integers)

    def arguments(self, aligned: Sequence[object]) -> tuple[Any, ...]:
        pointers = [
            argument._replace(multiple_of=VECTOR_BYTES) if is_aligned else argument
            for argument, is_aligned in zip(self.varying, aligned, strict=False)
        ]
        return (*pointers, *self.varying[len(aligned) :], *[item.argument for item in self.fixed])

    def _bind(self, device: torch.device, arguments: tuple[Any, ...]) -> Callable[..., None]:
        if device.type != ("cpu" if INTERPRETED else "cuda"):
            raise ValueError(
                f"a GPU kernel cannot run on '{device}': it takes CUDA tensors, or CPU tensors "
                "if TRITON_INTERPRET=1 was set at start"
            )
        grid, fixed = (self.programs, 1, 1), [item.value for item in self.fixed]
        if INTERPRETED:
            return lambda *values: self.kernel[grid](*map(_interpret, arguments, [*values, *fixed]))

        index, current_stream = device.index, triton.runtime.driver.active.get_current_stream
        with torch.cuda.device(index):
            start = _compile_for_device(self.kernel, arguments, self.warps, index)[grid]

        def run(*values: int) -> None:
            if torch.cuda.current_device() == index:
                start(*values, *fixed, stream=current_stream(index))
                return
            with torch.cuda.device(index):
                start(*values, *fixed, stream=current_stream(index))

        return run


def compile_kernel(kernel: Any, arguments: tuple[Any, ...], warps: int, target: Any = None) -> Any:
    """For the current device, unless a `GPUTarget` is given."""
    signature: dict[str, Any] = {}
    leaves: dict[tuple[int, ...], Argument] = {}
    for place, (name, argument) in enumerate(zip(kernel.arg_names, arguments, strict=True)):
        if isinstance(argument, Argument):
            signature[name], leaves[place,] = argument.type, argument
        else:
            signature[name] = tuple(item.type for item in argument)
            leaves |= {(place, inner): item for inner, item in enumerate(argument)}
    constants = {path: leaf.constant for path, leaf in leaves.items() if leaf.constant is not None}
    hints = {
        path: [["tt.divisibility", leaf.multiple_of]]
        for path, leaf in leaves.items()
        if leaf.multiple_of > 1
    }
    source = ASTSource(kernel, signature, constants, hints)
    return triton.compile(source, target=target, options={"num_warps": warps})


@cache
def _compile_for_device(kernel: Any, arguments: tuple[Any, ...], warps: int, index: int) -> Any:
    # A compiled kernel is loaded onto one device, so the index is part of the key.
    return compile_kernel(kernel, arguments, warps)


def _interpret(argument: Any, value: Any) -> Any:
    """The value with its compiled type. The interpreter would pick a type by its magnitude."""
    from triton.runtime.interpreter import TensorHandle

    if not isinstance(argument, Argument):
        return tuple(map(_interpret, argument, value))
    if argument.constant is not None:
        return tl.constexpr(value)
    kind = tl.str_to_ty(argument.type, None)
    data = np.array([value], np.int64 if argument.type == "i64" else np.uint64)
    return tl.tensor(TensorHandle(data, kind), kind)
