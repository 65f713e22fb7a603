"""From starting the process to a drawn window, and to the first step. It needs X11 on Linux."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from benchmarks.harness import Row, duration

_WATCHER = """
import json, os, time
from PySide6.QtCore import QEvent, QObject, QTimer
seen = {}
class Watcher(QObject):
    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            QTimer.singleShot(0, lambda: note("drawn"))
        return False
def note(what):
    peak = open("/proc/self/status").read().split("VmHWM:")[1].split()[0]
    seen.setdefault(what, [time.time(), int(peak) / 1024])
    if what == LAST:
        print(json.dumps(seen), flush=True)
        finish()
"""
_BARE = """
import pyqtgraph as pg
LAST, finish = "drawn", lambda: os._exit(0)
application, plot, watcher = pg.mkQApp(), pg.plot([1, 2]), Watcher()
plot.viewport().installEventFilter(watcher)
application.exec()
"""
_OURS = """
import gc
gc.disable()  # as the program does before these imports
from sketchfit.ui import startup
from sketchfit.ui.cli import main
LAST, finish, ticks = "trained", lambda: startup.application().exit(0), []
def tick():
    ticks.append(time.time())
    seen["stall"] = max(b - a for a, b in zip(ticks[:1] + ticks, ticks))
def watched(launch, open_window=startup.open_window):
    window = open_window(launch)
    window.canvas_panel.canvas.viewport().installEventFilter(Watcher(window))
    window.session.framed.connect(lambda frame: frame.newest_step and note("trained"))
    QTimer(window, interval=5, timeout=lambda: "drawn" in seen and tick()).start()
    return window
startup.open_window = watched
main(["--play"])
"""


def _launch(script: str, **variables: str) -> dict[str, list[float]]:
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"SKETCHFIT_HOME": home, **variables}
        started = time.time()
        printed = subprocess.check_output(
            [sys.executable, "-c", _WATCHER + script], env=environment
        )
    seen = json.loads(printed.splitlines()[0])
    stall = seen.pop("stall", 0)
    return {name: [when - started, memory, stall] for name, (when, memory) in seen.items()}


def rows() -> Iterator[Row]:
    bare = min(_launch(_BARE)["drawn"] for _ in range(5))
    warm = min((_launch(_OURS) for _ in range(5)), key=lambda seen: seen["drawn"])
    seconds, memory, _ = warm["drawn"]
    note = f"{memory:.0f} MB, {bare[1]:.0f} MB"
    yield Row("launch to a drawn window", seconds, "a bare pyqtgraph window", bare[0], 0.5, note)
    with tempfile.TemporaryDirectory() as cache:
        cold = _launch(_OURS, SKETCHFIT_CACHE=cache)
    for work, seen, target in ("launch", warm, "300 MB"), ("very first launch", cold, "10 s"):
        seconds, memory, stall = seen["trained"]
        note = f"{memory:.0f} MB; longest stall {duration(stall)}"
        yield Row(f"{work} to the first step", seconds, target=target, accuracy=note)
