"""The way in from the command line. Qt is loaded only once it is known that it can be."""

import gc

from sketchfit.ui.cli.launch import Launch
from sketchfit.ui.display import check_display


def run(launch: Launch) -> int:
    check_display()
    gc.disable()  # it would only slow the imports: once they are done, a timer collects
    from sketchfit.ui.startup import run_window

    return run_window(launch)
