"""Places an exception in the user's own code."""

import sys
import traceback

_DEPENDENCIES = "numpy ml_dtypes typer click rich jinja2 flit_core tomli_w torch triton matplotlib"
_LIBRARIES = {"ascot", "__main__", *_DEPENDENCIES.split(), *sys.stdlib_module_names}


def users_line(error: BaseException) -> str:
    """The innermost "file:line: " outside ascot and its libraries, or nothing."""
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.filename}:{error.lineno}: "
    places = [
        f"{frame.f_code.co_filename}:{line}: "
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _LIBRARIES
        and not frame.f_code.co_filename.startswith("<")
    ]
    return places[-1] if places else ""


def blame(error: BaseException) -> str:
    message = error.msg if isinstance(error, SyntaxError) else error
    return f"{users_line(error)}{type(error).__name__}: {message}"
