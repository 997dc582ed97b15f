"""Every private name of PyTorch's that ascot uses. Importing this imports torch.

A name that this release lacks is listed in MISSING, and `ascot.torch` then leaves its calls to
PyTorch. Only `in_forward_ad`, `is_tracing` and `never_compile_alone` may be called in that case.
"""

import inspect
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

MISSING: list[str] = []


def _find(name: str, module: str = "torch._C", missing: list[str] = MISSING) -> Any:
    try:
        return resolve_name(f"{module}:{name}")
    except (ImportError, AttributeError):
        missing.append(f"{module}.{name}")
        return None


def warn_of_missing(names: Sequence[str], calls: str) -> None:
    warnings.warn(
        f"ascot.torch: PyTorch {torch.__version__} lacks {', '.join(names)}, so {calls} go to "
        "PyTorch. Results are the same. A newer ascot may know this release.",
        RuntimeWarning,
        stacklevel=2,
    )


# The dispatcher.

_key_set = _find("DispatchKeySet")
_bits_of = _find("DispatchKeySet.raw_repr")
_keys_of_tensor = _find("_dispatch_keys")
_keys_of_thread = _find("_dispatch_tls_local_include_set")
_is_excluded = _find("_dispatch_tls_is_dispatch_key_excluded")
_AUTOGRAD = _find("DispatchKey.AutogradFunctionality")
_VERSION_COUNTING = _find("DispatchKey.ADInplaceOrView")
_HARMLESS_KEYS = [
    _VERSION_COUNTING,
    _find("DispatchKey.BackendSelect"),
    *(
        _find(f"DispatchKey.{layer}{device}")
        for layer in ("", "Autograd", "Autocast")
        for device in ("CPU", "CUDA")
    ),
]


def _all_keys_but(keys: list[Any]) -> int:
    bits = 0
    for key in keys:
        bits |= _bits_of(_key_set(key))
    return ~bits


# Whatever changes the meaning of a call does so through a dispatch key: sparse and nested layouts,
# lazy negation, torch.func, dispatch modes, tracing. Listing the harmless keys covers future ones.
_SPECIAL_KEYS = -1 if MISSING else _all_keys_but(_HARMLESS_KEYS)


def has_special_keys(tensors: Sequence[Tensor]) -> bool:
    keys = _bits_of(_keys_of_thread())
    for tensor in tensors:
        keys |= _bits_of(_keys_of_tensor(tensor))
    return bool(keys & _SPECIAL_KEYS)


def skips_autograd() -> bool:
    """Whether this thread runs below autograd, as inference mode and a custom operator do."""
    return bool(_is_excluded(_AUTOGRAD))


def skips_version_counting() -> bool:
    return bool(_is_excluded(_VERSION_COUNTING))


# Autograd and tracing.

_KNOWS_DUAL_LEVEL = _find("_current_level", "torch.autograd.forward_ad") is not None
_creation_of = _find("_autograd._get_creation_meta")
_ORDINARY_VIEW = _find("_autograd.CreationMeta.DEFAULT")
_BASE = _find("Tensor._base", "torch")
_dispatch_mode_count = _find("_len_torch_dispatch_stack")
_find_dispatch_mode = _find("_get_dispatch_mode")
_PROXY_MODE = _find("_TorchDispatchModeKey.PROXY")
_KNOWS_PROXY_MODE = all(
    name is not None for name in (_dispatch_mode_count, _find_dispatch_mode, _PROXY_MODE)
)
in_function_transform: Callable[[], bool] = _find("_are_functorch_transforms_active")
is_profiling: Callable[[], bool] = _find("_autograd._profiler_enabled")
assert_on_device: Callable[[Tensor, str], None] = _find("_assert_async", "torch")


# The public function only wraps this one, and takes three times as long.
_is_jit_tracing = _find("_is_tracing", missing=[]) or resolve_name("torch.jit:is_tracing")


def in_forward_ad() -> bool:
    """Whether a tensor may have a tangent."""
    return not _KNOWS_DUAL_LEVEL or forward_ad._current_level >= 0


def is_tracing() -> bool:
    """Whether torch.jit.trace or make_fx is recording calls."""
    if _is_jit_tracing():
        return True
    return bool(_KNOWS_PROXY_MODE and _dispatch_mode_count() and _find_dispatch_mode(_PROXY_MODE))


def base_of(x: Tensor) -> Tensor | None:
    base: Tensor | None = _BASE.__get__(x)
    return base


def is_ordinary_view(view: Tensor) -> bool:
    """Whether it is the only output of its call, and was made in grad mode."""
    return bool(_creation_of(view) == _ORDINARY_VIEW)


def is_strided_shard(placement: object) -> bool:
    """Whether it is the placement that FSDP uses over tensor parallelism."""
    kind = _find("_StridedShard", "torch.distributed.tensor.placement_types", missing=[])
    return kind is not None and isinstance(placement, kind)


# Functions and function modes.

_METHODS = _find("TensorBase")
_FUNCTIONS = _find("_VariableFunctions")
has_function_mode: Callable[[], bool] = _find("_is_torch_function_mode_enabled")
without_function_modes = _find("DisableTorchFunction")
_function_mode_count = _find("_len_torch_function_stack")
_function_mode_at = _find("_get_function_stack_at")
_DefaultDevice = _find("DeviceContext", "torch.utils._device")


def built_in(name: str, is_method: bool) -> object:
    """The C function behind `Tensor.<name>` or `torch.<name>`, or None."""
    return getattr(_METHODS if is_method else _FUNCTIONS, name, None)


def modes_only_set_a_device() -> bool:
    modes: Iterator[object] = map(_function_mode_at, range(_function_mode_count()))
    return all(type(mode) is _DefaultDevice for mode in modes)


# The compiler.

_COMPILER = "torch._dynamo"
_set_strategy = _find("_dynamo.eval_frame.set_code_exec_strategy")
_Strategy = _find("_dynamo.eval_frame._FrameExecStrategy")
_SKIP = _find("_dynamo.eval_frame._FrameAction.SKIP")


def never_compile_alone(function: Callable[..., Any]) -> None:
    """Keeps torch.compile from starting a graph in this function or in those that it calls.

    The compiler still inlines it, which `torch.compiler.disable` would forbid.
    """
    if not MISSING:
        _set_strategy(function.__code__, _Strategy(_SKIP, _SKIP))


def offer_to_compiler(operator: str, replacement: Callable[..., Tensor | None]) -> None:
    """Has torch.compile trace `replacement` for `torch.<operator>` and its two Tensor methods.

    It gets whether the call is in place, then the call's arguments. If it gives None, the call is
    compiled as usual. The compiler guards what it reads, as it does for any traced function.
    """
    if _COMPILER in sys.modules:
        _add_handlers(operator, replacement)
    else:
        # The compiler takes seconds to import, and many programs never need it.
        sys.meta_path.insert(
            0, _AfterImport(_COMPILER, lambda: _add_handlers(operator, replacement))
        )


def _add_handlers(operator: str, replacement: Callable[..., Tensor | None]) -> None:
    missing: list[str] = []
    variables = f"{_COMPILER}.variables"
    tensors = _find("TensorVariable", variables, missing)
    functions = _find("TorchInGraphFunctionVariable", variables, missing)
    build = _find("VariableTracker.build", variables, missing)
    # These two outlast the tables of handlers behind them, which differ from release to release.
    call_method = _find("TensorVariable.call_method", variables, missing)
    call_function = _find("TorchInGraphFunctionVariable.call_function", variables, missing)
    for found, parameters in (
        (call_method, "self tx name args kwargs"),
        (call_function, "self tx args kwargs"),
    ):
        if found and list(inspect.signature(found).parameters) != parameters.split():
            missing.append(f"a {found.__qualname__} of ({parameters})")
    if missing:
        warn_of_missing(missing, "a model's calls inside torch.compile")
        return
    function, methods = built_in(operator, is_method=False), (operator, f"{operator}_")

    def trace(tx: Any, in_place: bool, args: Any, kwargs: Any) -> Any:
        result = build(tx, replacement).call_function(tx, [build(tx, in_place), *args], kwargs)
        return result if isinstance(result, tensors) else None

    def on_method(self: Any, tx: Any, name: str, args: Any, kwargs: Any) -> Any:
        result = trace(tx, name != operator, [self, *args], kwargs) if name in methods else None
        return call_method(self, tx, name, args, kwargs) if result is None else result

    def on_function(self: Any, tx: Any, args: Any, kwargs: Any) -> Any:
        is_ours = getattr(self, "value", None) is function
        result = trace(tx, False, args, kwargs) if is_ours else None
        return call_function(self, tx, args, kwargs) if result is None else result

    tensors.call_method, functions.call_function = on_method, on_function


class _AfterImport:
    """An import finder that calls `then` once the module has been imported."""

    def __init__(self, module: str, then: Callable[[], None]) -> None:
        self._module, self._then = module, then

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == self._module else None
        if spec is None:
            return None
        loader: Any = spec.loader
        execute = loader.exec_module

        def execute_then_call(module: ModuleType) -> None:
            execute(module)
            self._then()

        loader.exec_module = execute_then_call
        return spec
