"""The command line: options in, one library call, a summary out."""

import gc
import signal
import sys

from genekin.cli.commands import genekin


def main() -> None:
    # Importing the scientific stack makes a million long-lived objects; scanning them costs a fifth of a run.
    gc.set_threshold(200_000, 50, 50)
    # A scheduler's SIGTERM then cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        genekin()
    finally:
        gc.freeze()
