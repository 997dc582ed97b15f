"""A CANN operator folder: its prototype, and inferring, tiling and launching a call of it."""

import functools
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ascot.ascendc.loader.compiler import Options
from ascot.ascendc.loader.toolchain import CompileError
from ascot.cann.folder import sources
from ascot.cann.folder.calls import Call, Plan, items_of, signatures_for
from ascot.cann.folder.discover import repository_of
from ascot.cann.folder.errors import explained
from ascot.cann.folder.fields import tiling_fields
from ascot.cann.folder.host import HostCode
from ascot.cann.folder.inference import complete
from ascot.cann.folder.kernel import KernelSource
from ascot.cann.folder.launch import check_arrays, run_plan
from ascot.cann.folder.prototype import Prototype
from ascot.sim.device import Device
from ascot.sim.soc import find_soc


@dataclass(frozen=True)
class Folder:
    """Making one costs nothing, and it can be sent to a worker. The folder itself is only read.

    A process builds each part on first use, and keeps it. Host code and kernel run as native code
    in that process.
    """

    path: Path
    include_dirs: tuple[Path, ...] = ()
    defines: tuple[tuple[str, str], ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "path", Path(self.path).expanduser().resolve())
        object.__setattr__(
            self, "include_dirs", tuple(Path(d).resolve() for d in self.include_dirs)
        )
        object.__setattr__(self, "defines", tuple(dict(self.defines).items()))

    @property
    def repository(self) -> Path | None:
        return repository_of(self.path)

    @property
    def search_path(self) -> list[Path]:
        """The directories in which its host code's includes are looked for."""
        return sources.search_path(self.path, self.include_dirs)

    @property
    def prototype(self) -> Prototype:
        builds = _builds(self)
        return builds.host(builds.default_family).prototype

    def infer(self, call: Call, soc: str | None = None) -> Call:
        """Return the call with its signature, every attribute and every output."""
        family = find_soc(soc).family if soc else _builds(self).default_family
        signatures_for(self.prototype, family)
        return complete(_builds(self).host(family), call, family)

    def plan(self, call: Call, device: Device) -> Plan:
        """Run the tiling. As in aclnn, there is none if every output is empty."""
        call = self.infer(call, device.soc.family)
        sizes = [each.size for operand in call.outputs.values() for each in items_of(operand)]
        if sizes and not any(sizes) and not self.prototype.launches_when_empty:
            return Plan(call, device.soc, blocks=0)
        return _builds(self).host(device.soc.family).tile(call, device)

    def tiling_fields(self, plan: Plan) -> dict[str, Any]:
        """Return a plan's tiling data by field name."""
        builds, family = _builds(self), plan.soc.family
        return tiling_fields(self.path, builds.host(family), builds.kernel(family), plan)

    def build(self, plan: Plan) -> None:
        """Compile the plan's kernel, as its first launch otherwise would."""
        if plan.blocks:
            with _naming_what_is_not_modelled(self.path):
                _builds(self).kernel(plan.soc.family).build(plan)

    def launch(
        self,
        plan: Plan,
        device: Device,
        inputs: Mapping[str, Any],
        outputs: Mapping[str, Any],
        stale_byte: int = 0xA5,
    ) -> dict[str, Any]:
        """Run the kernel on these C-contiguous arrays, with `stale_byte` in all of the workspace.

        Return the outputs. One whose shape depends on the data is cut to what the kernel reports.
        """
        prototype = self.prototype
        operands = [inputs.get(each.name) for each in prototype.inputs]
        operands += [outputs.get(each.name) for each in prototype.outputs]
        check_arrays(prototype, plan, operands)
        if not plan.blocks:
            return {each.name: outputs.get(each.name) for each in prototype.outputs}
        self.build(plan)
        kernel = _builds(self).kernel(plan.soc.family).build(plan)
        with device:
            return run_plan(prototype, kernel, plan, operands, stale_byte)

    def reread(self) -> None:
        """Forget what this process has loaded, so that edited files take effect."""
        _builds(self).forget()


class _Builds:
    """What one process has loaded of one folder."""

    def __init__(self, folder: Folder) -> None:
        self._path = folder.path
        self._options = Options(dict(folder.defines), folder.search_path)
        self._lock = threading.RLock()
        self.forget()

    def forget(self) -> None:
        self.default_family = sources.likely_family(self._path)
        self._sources: dict[str, tuple[Path, ...]] = {}
        self._hosts: dict[tuple[Path, ...], HostCode] = {}
        self._kernels: dict[str, KernelSource] = {}

    def host(self, family: str) -> HostCode:
        with self._lock, _naming_what_is_not_modelled(self._path):
            if family not in self._sources:
                self._sources[family] = tuple(sources.host_sources(self._path, family))
            files = self._sources[family]
            if files not in self._hosts:
                self._hosts[files] = HostCode(self._path, files, self._options)
            return self._hosts[files]

    def kernel(self, family: str) -> KernelSource:
        with self._lock:
            if family not in self._kernels:
                self._kernels[family] = KernelSource(
                    self._path, self.host(family), family, self._options
                )
            return self._kernels[family]


_builds = functools.cache(_Builds)


@contextmanager
def _naming_what_is_not_modelled(folder: Path) -> Iterator[None]:
    try:
        yield
    except CompileError as error:
        raise explained(error, folder.name) from None
