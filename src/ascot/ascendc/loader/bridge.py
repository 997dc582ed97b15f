"""Running one block of a compiled kernel, and serving its calls with the Python kernel API."""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np

from ascot import asc
from ascot.asc.context import not_modelled
from ascot.asc.registry import cpp_name, served
from ascot.ascendc.loader.arguments import Arguments
from ascot.ascendc.loader.wire import Wire, literal
from ascot.ascendc.wording import in_ascend_c
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.findings import Site

# The words of ascot::Frame.
_SUCCEEDED, _INDEX, _RESULTS, _LENGTH, _MESSAGE, _FRAME_WORDS = 0, 1, 2, 6, 7, 7 + 8 * 48
_WORD_BYTES = 8
_MAX_KNOWN_ACCESSES = 4096

_Callback = ctypes.CFUNCTYPE(None)


class _Block(ctypes.Structure):
    """ascot::Block."""

    _fields_ = (
        ("frame", ctypes.c_void_p),
        ("call", _Callback),
        ("access", _Callback),
        ("arguments", ctypes.POINTER(ctypes.c_char_p)),
        ("index", ctypes.c_int64),
        ("count", ctypes.c_int64),
    )


class Bridge:
    """One core's end of the conversation with C++."""

    def __init__(self, core: Core, arguments: Arguments, tiling_key: int) -> None:
        self._core = core
        self._arguments = arguments
        self._wire = Wire(core, arguments.arrays)
        self._frame = ctypes.create_string_buffer(_FRAME_WORDS * _WORD_BYTES)
        self._words = memoryview(self._frame).cast("B").cast("q")
        self._accesses: dict[bytes, tuple[Site, bool, Callable[..., Any], Array]] = {}
        self._failure: BaseException | None = None
        self._tiling_key = tiling_key
        self._keys_tested: dict[int, Site] = {}

    def run(self, entry: Any) -> None:
        """Call the compiled function `entry`, and raise what stopped it, if anything did."""
        self._core.site_is_given = True
        self._core.respell = in_ascend_c
        self._core.cpp_name = cpp_name
        values = self._arguments.values
        block = _Block(
            ctypes.addressof(self._frame),
            _Callback(self._call),
            _Callback(self._access),
            (ctypes.c_char_p * len(values))(*values),
            asc.get_block_idx(),
            asc.get_block_num(),
        )
        if not entry(ctypes.byref(block)):
            # Only an interrupt can strike a callback outside its `try`.
            raise self._failure or KeyboardInterrupt
        self._require_a_branch()

    def _read_message(self) -> tuple[str, list[Any]]:
        words = iter(self._words[_MESSAGE : _MESSAGE + self._words[_LENGTH]].tolist())
        name = literal(next(words))
        self._core.site = literal(next(words)), next(words)
        return name, self._wire.read_all(words)

    def _call(self) -> None:
        try:
            name, args = self._read_message()
            own = _OWN_CALLS.get(name)
            result = own(self, *args) if own else served(name)(self._core, *args)
            if result is not None:
                for index, word in enumerate(self._wire.results(result), _RESULTS):
                    self._words[index] = word
            self._words[_SUCCEEDED] = 1
        except BaseException as failure:  # C++ must be left first
            self._failure = failure

    def _access(self) -> None:
        """Serve GetValue or SetValue. A loop repeats its message, so decode each only once."""
        try:
            words: Any = self._words
            start = _MESSAGE * _WORD_BYTES
            message: Any = self._frame[start : start + words[_LENGTH] * _WORD_BYTES]
            self._core.site, writes, method, value = self._accesses.get(message) or self._learn(
                message
            )
            if writes:
                method(words[_INDEX], value[0])
            else:
                value[0] = method(words[_INDEX])
            words[_SUCCEEDED] = 1
        except BaseException as failure:
            self._failure = failure

    def _learn(self, message: bytes) -> tuple[Site, bool, Callable[..., Any], Array]:
        if len(self._accesses) >= _MAX_KNOWN_ACCESSES:
            self._accesses.clear()
        name, (tensor,) = self._read_message()
        value = np.frombuffer(self._words, tensor.dtype.numpy, 1, _RESULTS * _WORD_BYTES)
        method = tensor.set_value if name == "SetValue" else tensor.get_value
        self._accesses[message] = self._core.site, name == "SetValue", method, value
        return self._accesses[message]

    def _check_tiling(self, address: int, size: int) -> None:
        array = self._wire.owner(address)
        if array is None:
            self._core.fail("invalid-argument", "The pointer to the tiling data is null.")
        if not array.start <= address <= array.end - size:
            message = f"The tiling struct has {size} bytes, more than {array.label} holds."
            self._core.fail("out-of-bounds", message, "check the fields' types and order.")

    def _tiling_key_is(self, key: int) -> bool:
        self._keys_tested.setdefault(key, self._core.site)
        return key == self._tiling_key

    def _require_a_branch(self) -> None:
        """Fail if the kernel did nothing because it has no branch for the tiling key."""
        core, tested = self._core, self._keys_tested
        if tested and self._tiling_key not in tested:
            core.settle_scalars()
            if not core.instruction.name:
                core.fail(
                    "invalid-argument",
                    f"The tiling key is {self._tiling_key}, but the kernel has branches only for "
                    f"{', '.join(map(str, tested))}.",
                    "launch with tiling_key=N.",
                    next(iter(tested.values())),
                )


_OWN_CALLS: dict[str, Callable[..., Any]] = {
    "Fail": lambda bridge, *finding: bridge._core.fail(*finding),
    "NotModelled": lambda bridge, what: not_modelled(bridge._core, what),
    "TilingKey": lambda bridge: asc.number(bridge._tiling_key, asc.int64),
    "TilingKeyIs": Bridge._tiling_key_is,
    "CheckTiling": Bridge._check_tiling,
}
_OWN_CALLS |= {
    cls.__name__: lambda bridge, *args, cls=cls: cls(*args)
    for cls in (asc.TPipe, asc.TQueBind, asc.TBuf, asc.LocalTensor)
}
