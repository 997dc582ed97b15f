"""The public `Operator`: a record that checks itself when it is made, and that can be called."""

from dataclasses import dataclass
from typing import Any

from ascot.record.record import Record


@dataclass(frozen=True, kw_only=True)
class Operator(Record):
    """One definition and its implementations. Calling it runs the kernel on the simulator."""

    def __post_init__(self) -> None:
        # This loads the simulator, which `import ascot` does not.
        from ascot.record.validation import check_record, normal_fields

        for name, value in normal_fields(self).items():
            object.__setattr__(self, name, value)
        check_record(self)

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        """Takes the inputs and attributes, and returns a new array, or a tuple of several."""
        from ascot.runtime.checked_call import call

        return call(self, *arguments, **named)
