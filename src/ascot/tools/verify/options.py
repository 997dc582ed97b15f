"""What a user asks `ascot verify` to do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ascot.cann.cases.reference import Reference
from ascot.cann.cases.rows import Row
from ascot.record.case import MASK_PATTERNS
from ascot.record.given import Given
from ascot.sim import Device
from ascot.sim.allowing import read_allow

DEFAULT_TIMEOUT_SECONDS = 60.0


@dataclass(frozen=True)
class Options:
    """None leaves a choice open."""

    backend: str | None = None
    soc: str | None = None
    variant: str | None = None
    quick: bool = False
    # A shape replaces the generated cases by one for each dtype.
    given: Given = field(default_factory=Given)
    cores: int | None = None
    pattern: str = "random"
    seed: int = 0
    # The file that `--cases` names, and its rows.
    table: Path | None = None
    rows: Sequence[Row] = ()
    # The name of one row, example or guess.
    case: str | None = None
    reference: Reference | None = None
    # The texts of `--allow`.
    allow: Sequence[str] = ()
    timeout: float | None = None
    include_dirs: Sequence[Path] = ()
    defines: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_one_call(self) -> bool:
        """Whether the user describes the call, which is then neither varied nor shrunk."""
        return self.given.has_shape or self.case is not None

    @property
    def seconds(self) -> float:
        return self.timeout or DEFAULT_TIMEOUT_SECONDS

    def check(self) -> None:
        """Refuse what is wrong for any operator, before any work is done."""
        if self.pattern not in MASK_PATTERNS:
            choices = ", ".join(MASK_PATTERNS)
            raise ValueError(f"--pattern must be one of {choices}, got {self.pattern!r}")
        if self.seed < 0:
            raise ValueError(f"--seed must not be negative, got {self.seed}")
        if self.table and not self.rows:
            raise ValueError(f"--cases: {self.table} has no row that is enabled")
        Device(self.soc or "ascend910b", cores=self.cores)
        read_allow(self.allow)
        if self.reference:
            self.reference.load()

    def words(self) -> list[str]:
        """The options that a command must repeat to run a case in the same way."""
        options: dict[str, Sequence[object]] = {
            "--cases": [self.table] if self.table else [],
            "--reference": [self.reference] if self.reference else [],
            "--allow": self.allow,
            "--timeout": [f"{self.timeout:g}"] if self.timeout else [],
            "-I": self.include_dirs,
            "-D": [f"{name}={value}" for name, value in self.defines.items()],
        }
        return [word for key, each in options.items() for v in each for word in (key, str(v))]
