"""The description of a chip that C++ host code reads, as `fe::PlatFormInfos`."""

import ctypes
import functools
from typing import NamedTuple

from ascot.ascendc.loader.host import host_function, lasting, services
from ascot.sim.device import Device, active_device, default_device
from ascot.sim.soc import ARCH_310P, ARCH_910B, ARCH_950, find_soc

# Host code that can ask about the chip can ask the library about its sizes too.
services.append("ascot.cann.library")

_KIB, _MIB, _GIB = 1 << 10, 1 << 20, 1 << 30


class Memories(NamedTuple):
    """The bytes of each memory, in the order of CoreMemType and by the names of CANN's settings."""

    l0_a_size: int
    l0_b_size: int
    l0_c_size: int
    l1_size: int
    l2_size: int
    ub_size: int
    memory_size: int
    fb0_size: int
    bt_size: int


# The figures of each family's default model. UB's size is the device's.
_L0 = 64 * _KIB
_MEMORIES = {
    ARCH_910B: Memories(_L0, _L0, 2 * _L0, 512 * _KIB, 192 * _MIB, 0, 64 * _GIB, 2048, 1024),
    ARCH_310P: Memories(_L0, _L0, 4 * _L0, _MIB, 16 * _MIB, 0, 24 * 10**9, 0, 0),
    ARCH_950: Memories(_L0, _L0, 4 * _L0, 512 * _KIB, 128 * _MIB, 0, 128 * _GIB, 4096, 4096),
}
_SMALLER_MEMORIES = {
    "Ascend910B4": {"l2_size": 96 * _MIB, "memory_size": 32 * _GIB},
    "Ascend910B4-1": {"l2_size": 168 * _MIB, "memory_size": 32 * _GIB},
    "Ascend910_9362": {"l2_size": 168 * _MIB},
}
_L2_AND_HBM_BYTES_A_CYCLE = {ARCH_910B: (110, 32), ARCH_310P: (114, 17), ARCH_950: (100, 31)}
# A 310P has these beside its AI cores.
_SPARE_VECTOR_CORES = {"Ascend310P3": 7, "Ascend310P1": 8}


class PlatformInfos(ctypes.Structure):
    """fe::PlatFormInfos."""

    _fields_ = (
        *((name, ctypes.c_char_p) for name in ("soc_name", "short_soc_name")),
        *(
            (name, ctypes.c_uint64)
            for name in (
                *("architecture", "vector_cores", "cube_cores", "spare_vector_cores"),
                *(*Memories._fields, "unreported_bytes", "l2_rate", "hbm_rate"),
            )
        ),
    )


def platform_infos(device: Device | None = None) -> PlatformInfos:
    """Describe a device, by default the active one. The result's address lasts."""
    device = device or active_device() or default_device()
    return _describe(device.soc.name, device.cores, device.ub_bytes)


@functools.cache
def _describe(name: str, cores: int, ub_bytes: int) -> PlatformInfos:
    soc = find_soc(name)
    architecture = soc.architecture
    return PlatformInfos(
        name.encode(),
        f"Ascend{soc.family.removeprefix('ascend').upper()}".encode(),
        architecture.number,
        cores,
        cores if architecture == ARCH_310P else max(cores // 2, 1),
        _SPARE_VECTOR_CORES.get(name, 0),
        *_MEMORIES[architecture]._replace(ub_size=ub_bytes, **_SMALLER_MEMORIES.get(name, {})),
        architecture.unreported_ub_bytes,
        *_L2_AND_HBM_BYTES_A_CYCLE[architecture],
    )


@host_function
def ActivePlatform(soc: str) -> int:
    """Return the address of the active device's description, or of a named SoC's; 0 if unknown."""
    try:
        return ctypes.addressof(platform_infos(Device(soc) if soc else None))
    except ValueError:
        return 0


@host_function
def PlatformSetting(address: int, section: str, key: str) -> int:
    """Return the address of a setting's text, by its name in CANN's platform files, or else 0."""
    infos = PlatformInfos.from_address(address)
    sizes = {name: getattr(infos, name) for name in Memories._fields}
    settings = {
        "version": {
            "SoC_version": infos.soc_name.decode(),
            "Short_SoC_version": infos.short_soc_name.decode(),
            "NpuArch": infos.architecture,
        },
        "SoCInfo": {
            "ai_core_cnt": infos.cube_cores,
            "cube_core_cnt": infos.cube_cores,
            "vector_core_cnt": infos.spare_vector_cores or infos.vector_cores,
            **{name: sizes.pop(name) for name in ("l2_size", "memory_size")},
        },
        "AICoreSpec": sizes | {"ubblock_size": 32},
    }
    value = settings.get(section, {}).get(key)
    return 0 if value is None else lasting(str(value))
