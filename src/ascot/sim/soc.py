"""The simulated chips and the sizes that they share."""

from dataclasses import dataclass

BLOCK_BYTES = 32
REPEAT_BYTES = 256
CACHE_LINE_BYTES = 64
MAX_BLOCKS = 65535


@dataclass(frozen=True)
class Architecture:
    """What the models of one generation have in common."""

    number: int
    ub_bytes: int
    unreported_ub_bytes: int  # CANN holds these back when host code asks for the UB size
    select_ub_bytes: int  # Select works in this much of the top of UB
    stack_ub_bytes: int = 0  # these lie above `ub_bytes`, and belong to the compiler and CANN


ARCH_910B = Architecture(2201, 196_608, 256, 8192)
ARCH_310P = Architecture(2002, 262_144, 0, 8192)
ARCH_950 = Architecture(3510, 253_952, 0, 0, 8192)


@dataclass(frozen=True)
class SoC:
    """One model of chip. `family` is the name that operators list their dtypes under."""

    name: str
    family: str
    architecture: Architecture
    cores: int
    megahertz: int


# Each family's first model is the one that the family's own name stands for.
SOCS = (
    SoC("Ascend910B2", "ascend910b", ARCH_910B, 48, 1800),
    SoC("Ascend910B1", "ascend910b", ARCH_910B, 48, 1850),
    SoC("Ascend910B3", "ascend910b", ARCH_910B, 40, 1800),
    SoC("Ascend910B4", "ascend910b", ARCH_910B, 40, 1500),
    SoC("Ascend910B2C", "ascend910b", ARCH_910B, 48, 1800),
    SoC("Ascend910B4-1", "ascend910b", ARCH_910B, 40, 1500),
    SoC("Ascend910_9391", "ascend910_93", ARCH_910B, 48, 1850),
    SoC("Ascend910_9392", "ascend910_93", ARCH_910B, 48, 1850),
    SoC("Ascend910_9381", "ascend910_93", ARCH_910B, 48, 1800),
    SoC("Ascend910_9382", "ascend910_93", ARCH_910B, 48, 1800),
    SoC("Ascend910_9372", "ascend910_93", ARCH_910B, 40, 1800),
    SoC("Ascend910_9362", "ascend910_93", ARCH_910B, 40, 1500),
    SoC("Ascend310P3", "ascend310p", ARCH_310P, 8, 1060),
    SoC("Ascend310P1", "ascend310p", ARCH_310P, 10, 1060),
    SoC("Ascend950PR_9589", "ascend950", ARCH_950, 64, 1650),
    SoC("Ascend950PR_9579", "ascend950", ARCH_950, 56, 1650),
    SoC("Ascend950PR_9599", "ascend950", ARCH_950, 72, 1800),
    SoC("Ascend950DT_9591", "ascend950", ARCH_950, 72, 1800),
)
FAMILIES = tuple(dict.fromkeys(soc.family for soc in SOCS))


def _spelling(name: str) -> str:
    return "".join(name.lower().split()).removeprefix("ascend").replace("-", "_")


def find_soc(name: str) -> SoC:
    """Return the SoC for a family or model name, in any letter case, with or without "ascend".

    The compiler's name for an architecture, such as "dav-2201", gives its first SoC.
    """
    if not isinstance(name, str):
        raise TypeError(f"a SoC is named by a string such as 'ascend910b', got {name!r}")
    wanted = _spelling(name)
    for soc in SOCS:
        if wanted in (_spelling(soc.name), _spelling(soc.family), f"dav_{soc.architecture.number}"):
            return soc
    models = ", ".join(soc.name for soc in SOCS)
    raise ValueError(f"unknown SoC {name!r}: use {', '.join(FAMILIES)}, or a model ({models})")
