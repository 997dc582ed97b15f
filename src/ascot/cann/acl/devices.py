"""Devices and contexts. There is one device, and all contexts share it."""

import ctypes
from dataclasses import dataclass, field

from ascot.ascendc.loader.host import host_function, lasting, store
from ascot.cann.acl.handles import Handles
from ascot.cann.acl.order import host
from ascot.cann.acl.status import Status, null_pointer, refuse
from ascot.cann.platform import platform_infos

_ACL_HOST = 1
# By aclDeviceInfo, aclrtDevAttr and aclrtDevResLimitType.
_CAPABILITIES = {0: "cube_cores", 1: "vector_cores", 2: "l2_size"}
_ATTRIBUTES = {101: "cube_cores", 102: "cube_cores", 201: "vector_cores"}
_RESOURCES = {0: "cube_cores", 1: "vector_cores"}


@dataclass
class _Runtime:
    initialised: bool = False
    finalised: bool = False
    contexts: Handles[None] = field(default_factory=lambda: Handles("context"))
    default_context: int = 0
    current_context: int = 0
    device_users: int = 0  # aclrtSetDevice counts, and aclrtResetDevice counts down


_runtime = _Runtime()


def has_context() -> bool:
    """Say whether the program has set a device or made a context, and not ended it."""
    return bool(_runtime.contexts.live)


def no_context() -> Status:
    """Refuse a call that needs a context."""
    return refuse(Status.RT_CONTEXT_NULL, "no device is set; call aclrtSetDevice first.")


def answer(address: int, value: object) -> int:
    """Write a ctypes value to an out-parameter, and return the status."""
    if not address:
        return null_pointer()
    store(address, value)
    return 0


def _wrong_device(device: int) -> Status:
    return refuse(Status.RT_INVALID_DEVICEID, f"there is no device {device}, only device 0.")


def _figure(device: int, name: str | None, address: int, kind: type) -> int:
    if device:
        return _wrong_device(device)
    if name is None:
        return refuse(Status.INVALID_PARAM, "the simulator does not have this figure.")
    return answer(address, kind(getattr(platform_infos(), name)))


@host_function
def aclInit() -> int:
    if _runtime.initialised:
        return refuse(Status.REPEAT_INITIALIZE, "aclInit was called before.", routine=True)
    _runtime.initialised, _runtime.finalised = True, False
    return 0


@host_function
def aclFinalize() -> int:
    if _runtime.finalised:
        return refuse(Status.REPEAT_FINALIZE, "aclFinalize was called before.", routine=True)
    _runtime.initialised, _runtime.finalised = False, True
    return 0


@host_function
def aclrtSetDevice(device: int) -> int:
    if device:
        return _wrong_device(device)
    _runtime.device_users += 1
    _runtime.default_context = _runtime.default_context or _runtime.contexts.add(None)
    _runtime.current_context = _runtime.default_context
    return 0


@host_function
def aclrtResetDevice(device: int) -> int:
    if device:
        return _wrong_device(device)
    _runtime.device_users = max(_runtime.device_users - 1, 0)
    if _runtime.default_context and not _runtime.device_users:
        aclrtDestroyContext(_runtime.default_context)
        _runtime.default_context = 0
    return 0


@host_function
def aclrtResetDeviceForce(device: int) -> int:
    if not device:
        _runtime.device_users = 0
    return aclrtResetDevice(device)


@host_function
def aclrtGetDevice(address: int) -> int:
    if not has_context():
        return refuse(Status.RT_CONTEXT_NULL, "no device is set.", routine=True)
    return answer(address, ctypes.c_int32(0))


@host_function
def aclrtGetDeviceCount(address: int) -> int:
    return answer(address, ctypes.c_uint32(1))


@host_function
def aclrtGetRunMode(address: int) -> int:
    return answer(address, ctypes.c_int(_ACL_HOST))


@host_function
def aclrtGetSocName() -> int:
    return lasting(platform_infos().soc_name.decode())


@host_function
def aclGetDeviceCapability(device: int, what: int, address: int) -> int:
    return _figure(device, _CAPABILITIES.get(what), address, ctypes.c_int64)


@host_function
def aclrtGetDeviceInfo(device: int, what: int, address: int) -> int:
    return _figure(device, _ATTRIBUTES.get(what), address, ctypes.c_int64)


@host_function
def aclrtGetResInCurrentThread(what: int, address: int) -> int:
    return _figure(0, _RESOURCES.get(what), address, ctypes.c_uint32)


@host_function
def aclrtSynchronizeDevice() -> int:
    if not has_context():
        return no_context()
    host.wait_for_all()
    return 0


@host_function
def aclrtCreateContext(address: int, device: int) -> int:
    if not address:
        return null_pointer()
    if device:
        return _wrong_device(device)
    _runtime.current_context = _runtime.contexts.add(None)
    return answer(address, ctypes.c_void_p(_runtime.current_context))


@host_function
def aclrtDestroyContext(context: int) -> int:
    if not context:
        return null_pointer()
    _runtime.contexts.destroy(context)
    host.wait_for_all()
    if _runtime.current_context == context:
        _runtime.current_context = 0
    return 0


@host_function
def aclrtSetCurrentContext(context: int) -> int:
    if not context:
        return null_pointer()
    _runtime.contexts.find(context)
    _runtime.current_context = context
    return 0


@host_function
def aclrtGetCurrentContext(address: int) -> int:
    if not _runtime.current_context:
        return refuse(Status.RT_CONTEXT_NULL, "there is no current context.", routine=True)
    return answer(address, ctypes.c_void_p(_runtime.current_context))
