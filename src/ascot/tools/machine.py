"""Describes this machine, for reports."""

import platform
import re
from pathlib import Path

from ascot.base.cpu import INSTRUCTION_SETS, get_num_threads


def describe_cpu() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    threads = get_num_threads()
    return (
        f"{model[1] if model else platform.machine()}, {INSTRUCTION_SETS[-1]}, "
        f"{threads} thread{'s' if threads > 1 else ''}"
    )
