"""Where the command starts. Loading takes most of a short run, so a worker loads alongside."""

import gc
import sys
from contextlib import ExitStack, suppress

from ascot.tools.programs import is_program


def main() -> None:
    """Run the command line."""
    gc.disable()  # loading makes many objects, and no garbage
    with ExitStack() as stack:
        if sys.argv[1:2] in (["run"], ["profile"]) and any(map(is_program, sys.argv[2:])):
            from ascot.ascendc.worker.process import early_worker

            with suppress(ValueError, OSError):  # the command tries again, and says what is wrong
                stack.enter_context(early_worker).start()
        from ascot.cli import app

        gc.freeze()
        gc.enable()
        app.main()
