"""aclnn's status codes, and the messages that go with them."""

import functools
import sys
from collections.abc import Callable
from typing import ParamSpec

from ascot.base.errors import AclError
from ascot.cann.acl.status import set_recent_error

PARAM_NULLPTR = 161001
PARAM_INVALID = 161002
INFER_SHAPE_ERROR = 561001
TILING_ERROR = 561002
FIND_KERNEL_ERROR = 561003

_Parameters = ParamSpec("_Parameters")


def log_error(text: str) -> None:
    """CANN writes this to a log file, where few look. A status alone does not say what is wrong."""
    set_recent_error(text)
    print(f"aclnn: {text}", file=sys.stderr, flush=True)


def returns_status(function: Callable[_Parameters, None]) -> Callable[_Parameters, int]:
    """Make a function return 0, or the status of the AclError that it raises."""

    @functools.wraps(function)
    def call(*arguments: _Parameters.args, **named: _Parameters.kwargs) -> int:
        try:
            function(*arguments, **named)
        except AclError as error:
            log_error(str(error))
            return error.status
        return 0

    return call


def returns_object(function: Callable[_Parameters, int]) -> Callable[_Parameters, int]:
    """Make a function return a null pointer in place of an AclError."""

    @functools.wraps(function)
    def call(*arguments: _Parameters.args, **named: _Parameters.kwargs) -> int:
        try:
            return function(*arguments, **named)
        except AclError as error:
            log_error(error.args[1])
            return 0

    return call
