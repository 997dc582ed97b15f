"""`accelerate()`: which blocks are open on each thread, and what they have counted."""

import inspect
import threading
from collections.abc import AsyncGenerator, Callable, Generator
from functools import wraps
from types import MethodType
from typing import Any, Self, TypeVar, cast, overload

from torch import Tensor
from torch.compiler import is_dynamo_compiling

from ascot import _native
from ascot.base.torch_private import never_compile_alone
from ascot.torch import crossover

_Function = TypeVar("_Function", bound=Callable[..., Any])


class _ThisThread(threading.local):
    # It includes blocks that the compiler is tracing, and is all that a graph's guards read.
    depth = 0
    entered: tuple["Block", ...] = ()
    # Those entered, each once.
    counting: tuple["Block", ...] = ()


this_thread = _ThisThread()


class Block:
    """What `accelerate()` gives.

    `served` counts the calls of the three operators that ascot ran while the block was open, and
    `passed_on` those that it left to PyTorch. Both include the calls of inner blocks.
    """

    def __init__(self) -> None:
        self.served = 0
        self._passed_on = 0

    @property
    def passed_on(self) -> int:
        count_passed_on(_native.take_small_calls())
        return self._passed_on

    def __repr__(self) -> str:
        return f"<accelerate(): {self.served} served, {self.passed_on} passed on>"

    def __enter__(self) -> Self:
        if is_dynamo_compiling():
            this_thread.depth += 1
        else:
            _set_entered((*this_thread.entered, self))
        return self

    def __exit__(self, *exception: object) -> None:
        if is_dynamo_compiling():
            this_thread.depth -= 1
        elif self in (entered := this_thread.entered):
            # Not always the last: a suspended generator may hold a block open.
            place = entered.index(self)
            _set_entered(entered[:place] + entered[place + 1 :])

    def __call__(self, function: _Function) -> _Function:
        """As a decorator. A generator or coroutine is in the block only while its body runs."""
        if inspect.ismethod(function):
            # It stays a method, so that a deep copy of a model calls the copy and not the original.
            return cast(_Function, MethodType(self(function.__func__), function.__self__))

        def call(*args: Any, **kwargs: Any) -> Any:
            # The compiler enters only a context manager that it saw made.
            with Block() if is_dynamo_compiling() else self:
                return function(*args, **kwargs)

        def generate(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
            return (yield from _Resumed(self, function(*args, **kwargs)))

        async def wait(*args: Any, **kwargs: Any) -> Any:
            return await _Resumed(self, function(*args, **kwargs))

        async def stream(*args: Any, **kwargs: Any) -> AsyncGenerator[Any, Any]:
            inner = function(*args, **kwargs)
            step = inner.asend(None)
            while True:
                try:
                    item = await _Resumed(self, step)
                except StopAsyncIteration:
                    return
                try:
                    step = inner.asend((yield item))
                except BaseException as error:
                    step = inner.athrow(error)

        wrappers: dict[Callable[[Any], bool], Callable[..., Any]] = {
            inspect.isgeneratorfunction: generate,
            inspect.iscoroutinefunction: wait,
            inspect.isasyncgenfunction: stream,
        }
        wrapper = next((each for fits, each in wrappers.items() if fits(function)), call)
        return cast(_Function, wraps(function)(wrapper))


class _Resumed:
    """A generator or coroutine that is in a block each time that it is resumed."""

    def __init__(self, block: Block, generator: Generator[Any, Any, Any]) -> None:
        self.send, self.throw = block(generator.send), block(generator.throw)
        self.close = block(generator.close)

    def __iter__(self) -> Self:
        return self

    def __await__(self) -> Generator[Any, Any, Any]:
        return (yield from self)

    def __next__(self) -> Any:
        return self.send(None)


def _set_entered(entered: tuple[Block, ...]) -> None:
    count_passed_on(_native.take_small_calls())
    this_thread.depth += len(entered) - len(this_thread.entered)
    this_thread.entered = entered
    this_thread.counting = tuple(set(entered))
    if entered:
        _native.start_intercepting(Tensor, crossover.SMALLEST_ON_CPU)
    else:
        _native.stop_intercepting()


def count_passed_on(calls: int) -> None:
    for block in this_thread.counting:
        block._passed_on += calls


def count_served() -> None:
    for block in this_thread.counting:
        block.served += 1


@overload
def accelerate() -> Block: ...
@overload
def accelerate(function: _Function, /) -> _Function: ...
def accelerate(function: Callable[..., Any] | None = None, /) -> Callable[..., Any]:
    """A context manager, or decorator, that sends PyTorch's calls of three operators to ascot.

    It covers `masked_scatter`, `masked_fill` and `sign`, as functions, methods and in-place
    methods, on this thread, and touches no other call. Results are PyTorch's, bit for bit. A call
    that ascot cannot serve, or would serve slower, goes to PyTorch. In `with accelerate() as
    calls`, `calls.served` and `calls.passed_on` count the two kinds.
    """
    if function is None:
        return Block()
    if not callable(function):
        raise TypeError(f"accelerate takes a function to decorate, or nothing; got {function!r}")
    return Block()(function)


never_compile_alone(Block.__enter__)
never_compile_alone(Block.__exit__)
