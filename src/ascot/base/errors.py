"""The error of CANN's calling conventions."""

from collections.abc import Iterator
from contextlib import contextmanager


class AclError(RuntimeError):
    """A failed `ascot.aclnn` or `ascot.aclrand` call. `status` is CANN's code."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(status, message)
        self.status = status

    def __str__(self) -> str:
        return f"{self.args[1]} (status {self.status})"


@contextmanager
def as_status(status: int, *kinds: type[Exception]) -> Iterator[None]:
    """Raises these kinds of error again as an AclError, with their message."""
    try:
        yield
    except kinds as error:
        raise AclError(status, str(error)) from error
