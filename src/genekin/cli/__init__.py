"""The command line: options in, one library call, a summary out."""

import gc
import signal
import sys
from types import FrameType

from genekin.cli.commands import genekin
from genekin.cli.process import tune_process

# Shells report a program that a signal ended as this plus the signal's number.
_SIGNALLED_STATUS = 128


def main() -> None:
    """Run the command that `sys.argv` names."""
    tune_process()
    signal.signal(signal.SIGTERM, _exit_cleanly)
    try:
        genekin()
    finally:
        # Python would otherwise scan every object once more on its way out.
        gc.freeze()


def _exit_cleanly(signal_number: int, _: FrameType | None) -> None:
    """Let a scheduler's SIGTERM remove unfinished files, as Ctrl-C does."""
    sys.exit(_SIGNALLED_STATUS + signal_number)
