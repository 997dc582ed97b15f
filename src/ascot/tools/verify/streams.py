"""Keeps what an operator prints in a worker out of the command's results."""

import os
import sys


def divert_output(discard: bool = False) -> None:
    """Send this process's standard output, C's too, to standard error or nowhere."""
    sys.stdout.flush()
    os.dup2(os.open(os.devnull, os.O_WRONLY) if discard else 2, 1)
