"""LaTeX to SVG, in a process of its own.

A formula takes ziamath some 40 ms of pure Python. On a thread, that would hold the GIL against
both the window and the training.
"""

import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress


class Typesetter:
    """Any thread may use it. The child starts when first needed, and ends with this process."""

    def __init__(self) -> None:
        self._one_at_a_time = threading.Lock()
        self._child: subprocess.Popen[str] | None = None

    def svg(self, latex: str, size: float, ink: str, inline: bool) -> str:
        """Empty if the formula cannot be set."""
        request = json.dumps({"latex": latex, "size": size, "color": ink, "inline": inline})
        with self._one_at_a_time:
            if self._child is None or self._child.poll() is not None:
                command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
                self._child = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)
            assert self._child.stdin and self._child.stdout
            print(request, file=self._child.stdin, flush=True)
            return str(json.loads(self._child.stdout.readline() or '""'))


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the window
    import ziamath

    ziamath.config.svg2 = False  # Qt reads only the older kind
    for request in sys.stdin:
        try:
            svg = ziamath.Latex(**json.loads(request)).svg()
        except Exception:  # ziamath has no error of its own for what it cannot set
            svg = ""
        with suppress(OSError):  # the window has closed
            os.write(sys.stdout.fileno(), json.dumps(svg).encode() + b"\n")


if __name__ == "__main__":
    _serve()
