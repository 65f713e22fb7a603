"""The real window on a real X server. Run it on a display of 1366×768, such as Xvfb's."""

import math
import os
import tempfile
import time
from collections.abc import Callable, Iterator

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QObject, QPoint, Qt, QTimer
from PySide6.QtTest import QTest

from benchmarks.harness import Row, duration
from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.models.registry import MODELS, watchable
from sketchfit.engine.training.model import Model
from sketchfit.ui.cli.launch import resolve
from sketchfit.ui.document import Work
from sketchfit.ui.startup import application, open_window

_SECONDS = 2.0
_ENDLESS = {"tol": 0, "steps": 10**12}
# With no tolerance, a converged SVM would take empty steps. This one has real work for long.
_SLOW_SVM = {"C": 1e9, "steps": 10**12}


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as home:
        os.environ["SKETCHFIT_HOME"] = home
        bench = Bench()
        for name in MODELS:
            yield from bench.every_view(name)
        for name in ("linear", "logistic", "network"):
            bench.train(name, 1_000_000)
            seconds, stall = bench.watch()
            note = f"{1 / seconds:.0f} a second; longest stall {duration(stall)}"
            yield Row(f"frame: {name}, 1,000,000 points", seconds, target="33 ms", accuracy=note)
            yield Row(f"Pause: {name}, 1,000,000 points", bench.pause(), target="100 ms")
        yield from bench.scrub()
        yield bench.brush()
        yield bench.add_to_svm()
        yield bench.idle()
        bench.session.stop(5)
        bench.window.hide()


class Bench(QObject):
    def __init__(self) -> None:
        application()
        super().__init__()
        self.window = open_window(resolve())
        self.session, self.canvas = self.window.session, self.window.canvas_panel.canvas
        self.paints = 0
        self.canvas.viewport().installEventFilter(self)
        self.settle()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        self.paints += event.type() == QEvent.Type.Paint
        return False

    def settle(self, until: Callable[[], object] = lambda: True) -> float:
        """Wait for the window to show the result of every command, and return how long it took."""
        started, session = time.perf_counter(), self.session
        while not (session.settled and session.frame.snapshot and until()):
            application().processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        application().processEvents()
        return time.perf_counter() - started

    def train(self, name: str, count: int, endless: bool = True) -> Model:
        recipe = Recipe(shape="sine" if name == "linear" else "moons", count=count, noise=0.25)
        model = watchable(MODELS[name], recipe.task)
        if endless:
            model = model.changed(**_SLOW_SVM if name == "svm" else _ENDLESS)
        self.session.pause()
        self.session.open(Work(recipe.generate(), model, recipe), "Open", math.inf)
        self.settle()
        self.session.play()
        wait(0.7)
        return model

    def watch(self, seconds: float = _SECONDS) -> tuple[float, float]:
        """The time between paints of the canvas, and the longest that the event loop was busy."""
        ticks, timer = [time.perf_counter()], QTimer(timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
        timer.start(4)
        self.paints = 0
        wait(seconds)
        timer.stop()
        return seconds / max(self.paints, 1), float(np.diff(ticks).max())

    def every_view(self, name: str) -> Iterator[Row]:
        model, session = self.train(name, 5000), self.session
        first = session.frame.newest_step
        results = {"default": self.watch()}
        shown = _SECONDS / max(session.frame.newest_step - first, 1)
        for view in [view for view in session.frame.views if view.listed and not view.default]:
            if not session.frame.running:
                self.train(name, 5000)
            session.views_asked.emit((view.key,))
            wait(0.3)
            results[view.key] = self.watch(0.8)
        session.views_asked.emit(())
        self.pause()
        slowest = max(results, key=lambda key: results[key][0])
        stalled = max(results, key=lambda key: results[key][1])
        note = (
            f"{1 / results['default'][0]:.0f} a second; {1 / results[slowest][0]:.0f} with the "
            f"slowest view ({slowest}); longest stall {duration(results[stalled][1])} ({stalled})"
        )
        yield Row(
            f"frame: {name}, 5,000 points", results["default"][0], target="20 ms", accuracy=note
        )
        run, started = model.start(session.document.data), time.perf_counter()
        while time.perf_counter() < started + _SECONDS and not run.ended:
            run.work(10**9)
        headless = (time.perf_counter() - started) / run.step
        yield Row(
            f"1,000 steps: {name}, window open", 1e3 * shown, "no window", 1e3 * headless, 0.5
        )

    def pause(self) -> float:
        self.session.pause()
        return self.settle(lambda: not self.session.frame.running)

    def scrub(self) -> Iterator[Row]:
        for name in ("logistic", "svm", "network"):
            self.train(name, 500, endless=name != "svm")
            wait(5 if name != "svm" else 0)
            self.pause()
            times = []
            for step in np.random.default_rng(0).integers(self.session.frame.newest_step, size=40):
                self.session.seek(int(step))
                times.append(self.settle())
            work = f"scrub: {name}, {self.session.frame.newest_step:,} steps"
            note = f"slowest {duration(max(times))}"
            yield Row(work, float(np.median(times)), target="50 ms", accuracy=note)

    def brush(self) -> Row:
        self.train("logistic", 20_000)
        self.window.findChild(QObject, "tool_brush").trigger()
        surface, times = self.canvas.viewport(), []
        QTest.mousePress(surface, Qt.MouseButton.LeftButton, pos=QPoint(150, 150))
        for i in range(100):
            started = time.perf_counter()
            QTest.mouseMove(surface, QPoint(150 + 4 * i, 150 + 2 * i))
            application().processEvents()
            times.append(time.perf_counter() - started)
            wait(0.012)
        QTest.mouseRelease(surface, Qt.MouseButton.LeftButton)
        work, note = "brush event, painted: 20,000 points", f"slowest {duration(max(times))}"
        return Row(work, float(np.median(times)), target="16 ms", accuracy=note)

    def add_to_svm(self) -> Row:
        self.train("svm", 5000, endless=False)
        session, times = self.session, []
        for point in np.random.default_rng(0).uniform(-2, 2, (21, 2)):
            session.document.edit_points(session.document.data.add(point, 0), "Add")
            times.append(self.settle(lambda: not session.frame.running))
            wait(0.3)
        work = "SVM, 5,000 points: one added, converged and redrawn"
        note = f"slowest {duration(max(times[1:]))}"
        return Row(work, float(np.median(times)), target="50 ms", accuracy=note)

    def idle(self) -> Row:
        self.pause()
        wait(6)
        before = time.process_time()
        wait(3)
        return Row(
            "processor time a second, paused", (time.process_time() - before) / 3, target="0"
        )


def wait(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()
