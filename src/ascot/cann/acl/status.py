"""ACL's status codes, and the message of the last call that failed."""

import sys
from enum import IntEnum

from ascot.ascendc.loader.host import caller, host_function, lasting
from ascot.sim.findings import brief


class Status(IntEnum):
    """The codes that these calls return, without their prefix ACL_ERROR_."""

    INVALID_PARAM = 100000
    REPEAT_INITIALIZE = 100002
    REPEAT_FINALIZE = 100037
    RT_PARAM_INVALID = 107000
    RT_INVALID_DEVICEID = 107001
    RT_CONTEXT_NULL = 107002
    RT_EVENT_TIMESTAMP_INVALID = 107006
    RT_MEMORY_ALLOCATION = 207001


_recent: list[str] = []
_reported: set[str] = set()


def set_recent_error(message: str) -> None:
    """Set what the next aclGetRecentErrMsg returns."""
    _recent[:] = [message]


def refuse(status: Status, reason: str, *, routine: bool = False) -> Status:
    """Return `status`. Few programs check it, so the reason is printed unless that is `routine`."""
    set_recent_error(reason)
    if not routine:
        note = f"{brief(caller().site)}: this call returns ACL_ERROR_{status.name}: {reason}"
        if note not in _reported:
            _reported.add(note)
            print(f"note: {note}", file=sys.stderr)
    return status


def null_pointer() -> Status:
    """Refuse a call that was given a null pointer."""
    return refuse(Status.INVALID_PARAM, "a pointer is null.")


@host_function
def aclGetRecentErrMsg() -> int:
    return lasting(_recent.pop()) if _recent else 0
