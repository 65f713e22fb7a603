"""The `sketchfit` command. Only its bare form, which opens the window, loads Qt."""

import sys
from collections.abc import Sequence
from typing import NoReturn

INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    try:
        # Imported here, so that Ctrl+C is as clean while the libraries load as it is later.
        from sketchfit.ui.cli.commands import run_command

        sys.exit(run_command(sys.argv[1:] if arguments is None else arguments))
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(INTERRUPTED)
