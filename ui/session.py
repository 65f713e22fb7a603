"""The window's side of the worker: commands go out, and frames come back as a signal."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import replace
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal, Slot

from sketchfit.engine.experiments.lab import Lab
from sketchfit.engine.frames import Frame, Request
from sketchfit.engine.training.findings import Fix
from sketchfit.engine.training.run import Run
from sketchfit.engine.typedefs import Floats
from sketchfit.engine.views.scene import Viewport
from sketchfit.ui.document import Document, Work
from sketchfit.ui.worker import Command, Worker

Result = TypeVar("Result")


class Session(QObject):
    framed = Signal(object)  # a Frame. One with no snapshot means: show nothing of any model
    notice = Signal(str)  # something to tell the user, in the status line
    speed_changed = Signal(float)
    views_asked = Signal(tuple)  # the keys of the views that an example or a project opens with
    _frame_ready = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document, self.frame, self.request = document, Frame(), Request()
        self.speed: float = document.model.speed
        self.playing = False
        self._worker = Worker(self._frame_ready.emit, self.notice.emit)
        self._ticket = 0
        self._frame_ticket = 0
        self._oldest_wanted = 0  # frames from before this ticket show something else altogether
        self._last_edit = 0
        self._followed: Work | None = None
        self._left: Work | None = None  # what was open before this
        self._restart = False
        self._kept_runs: tuple[Run | None, list[tuple[str, Run]]] = None, []
        self._frame_ready.connect(self._take_frame, Qt.ConnectionType.QueuedConnection)
        document.edited.connect(self._follow)
        self.set_speed(self.speed)
        self._follow()

    def start(self) -> None:
        """Called once the window is on screen, so that loading the engine does not delay it."""
        self._worker.start()

    def stop(self, seconds: float = 0.4) -> bool:
        return self._worker.stop(seconds)

    @property
    def settled(self) -> bool:
        """Whether the frame on show reflects every command so far."""
        return self._frame_ticket == self._ticket

    def open(
        self,
        work: Work,
        name: str,
        speed: float | None = None,
        views: tuple[str, ...] = (),
        run: Run | None = None,
        pins: list[tuple[str, Run]] | None = None,
    ) -> None:
        """Open an example, a file or a project. Its runs, if any, now belong to the worker."""
        self._kept_runs = run, pins or []
        if run:
            self.pause()
        put_aside = self.document.unsaved
        self.document.change(work, name)
        self.set_speed(speed or work.model.speed)
        self.views_asked.emit(views)
        if put_aside:
            self.notice.emit("Your drawing was put aside. Undo brings it back.")

    def play(self) -> None:
        self.playing = True
        snapshot = self.frame.snapshot
        if snapshot and self.settled and snapshot.outcome and not self.frame.in_past:
            self.notice.emit("This run has ended. Change something, or Reset to watch it again.")

        def act(worker: Worker) -> None:
            _allow_more_steps(worker.lab)
            worker.playing, worker.owed = True, 1
            worker.restart_clock()

        self._send(act)

    def pause(self) -> None:
        self.playing = False
        self._send(_pause)
        if self.frame.running:  # the worker may be deep in a long step
            self._show(self.frame)

    def toggle(self) -> None:
        waiting = self.frame.snapshot is None or not self.settled
        if self.playing and (self.frame.running or waiting):
            self.pause()
        else:
            self.play()

    def step(self) -> None:
        self.playing = False

        def act(worker: Worker) -> None:
            _allow_more_steps(worker.lab)
            worker.owed = 1 if worker.playing else int(worker.owed) + 1
            worker.playing = worker.hurrying = False

        self._send(act)

    def back(self) -> None:
        self.pause()
        self._send(lambda worker: worker.lab.seek(worker.lab.step - 1))

    def seek(self, step: int) -> None:
        self.playing = False

        def act(worker: Worker) -> None:
            _pause(worker)
            worker.lab.seek(step)

        self._send(act, kind="seek")

    def reset(self) -> None:
        """Back to step 0 and paused, with the newest data and settings."""
        self.pause()
        self._restart = True
        self._follow()

    def set_speed(self, steps_a_second: float) -> None:
        self.speed = steps_a_second

        def act(worker: Worker) -> None:
            worker.speed, worker.owed = steps_a_second, min(worker.owed, 1)

        self._send(act, kind="speed")
        self.speed_changed.emit(steps_a_second)

    def pin(self) -> None:
        self._send(lambda worker: worker.lab.pin())

    def unpin(self, name: str | None = None) -> None:
        self._send(lambda worker: worker.lab.unpin(name))

    def race(self, play: bool = True) -> None:
        self._send(lambda worker: worker.lab.race())
        if play:
            self.views_asked.emit(("surface",))
            self.play()

    def start_from(self, weights: Floats) -> None:
        """Train again from these weights, which are a whole `state.weights` in training units."""
        self.seek(self.frame.newest_step + 10**15)
        self._send(lambda worker: worker.lab.start_from(weights))
        self.play()

    def apply(self, fix: Fix) -> None:
        work = self.document.shown
        data = work.data.without(fix.drop_features) if fix.drop_features else work.data
        fixed = replace(work, data=data, model=work.model.changed(**fix.settings))
        self._restart = fix.restart
        self.document.change(fixed, fix.label)
        self.play()

    def set_viewport(self, viewport: Viewport | None) -> None:
        self._ask(replace(self.request, viewport=viewport))

    def show_view(self, key: str, shown: bool) -> None:
        self._ask(replace(self.request, shown={**self.request.shown, key: shown}))

    def set_view_options(self, key: str, options: Mapping[str, Any]) -> None:
        self._ask(replace(self.request, options={**self.request.options, key: options}))

    def call(self, function: Callable[[Lab], Result]) -> Future[Result]:
        """Run something brief on the worker's thread, such as `lab.run.branch()` for a copy."""
        future: Future[Result] = Future()

        def act(worker: Worker) -> None:
            try:
                future.set_result(function(worker.lab))
            except Exception as error:
                future.set_exception(error)

        self._send(act)
        return future

    def _ask(self, request: Request) -> None:
        if request != self.request:
            self.request = request
            self._send(lambda worker: setattr(worker, "request", request), kind="request")

    def _send(self, act: Callable[[Worker], None], kind: str = "", model: str = "") -> None:
        self._ticket += 1
        self._worker.send(Command(act, self._ticket, kind, model))

    @Slot()
    def _follow(self) -> None:
        work, before = self.document.work, self._followed
        is_new = before is None or work.origin is not before.origin
        restart, kept = self._restart, self._kept_runs
        self._followed, self._restart, self._kept_runs = work, False, (None, [])
        same = before and work.data is before.data and work.model == before.model
        if before and same and not (is_new or restart):
            if not self.frame.in_past:
                return
            if work.lesson != before.lesson:  # writing about a past step is no reason to leave it
                self._show_past(self.frame)
                return
        returns = work is self._left
        if is_new:
            self._left = before

        def act(worker: Worker) -> None:
            lab = worker.lab
            if returns:
                lab.go_back()
                return
            if is_new:
                lab.open(*kept)
                if lab.run and lab.run.model == work.model and len(lab.run.data) == len(work.data):
                    return
            # Once a run has reached its answer, the answer should keep up with the user's hand.
            had_ended = bool(lab.run and lab.run.state.outcome not in (None, "diverged"))
            retuned = bool(lab.run and lab.run.model != work.model and work.model.hurries)
            hurry = had_ended or retuned or worker.hurrying
            if restart:
                lab.cursor = None
            lab.follow(work.model, work.data, restart)
            worker.hurry(worker.playing and hurry and lab.step > 0)
            worker.restart_clock()

        self._send(act, "" if is_new or restart else "follow", work.model.name)
        self._last_edit = self._ticket
        if is_new or (before and _looks_different(before, work)):
            self._oldest_wanted = self._ticket
            self._show(Frame())

    @Slot()
    def _take_frame(self) -> None:
        ticket, frame = self._worker.take_frame() or (0, self.frame)
        if frame is self.frame or ticket < self._oldest_wanted:
            return
        self._frame_ticket = ticket
        if ticket >= self._last_edit:
            self._show_past(frame)
        self._show(frame)

    def _show_past(self, frame: Frame) -> None:
        snapshot = frame.snapshot if frame.in_past else None
        self.document.show_past((snapshot.problem.data, snapshot.model) if snapshot else None)

    def _show(self, frame: Frame) -> None:
        if frame.running and not self.playing:
            frame = replace(frame, running=False)
        self.frame = frame
        self.framed.emit(frame)


def _pause(worker: Worker) -> None:
    worker.playing, worker.hurrying, worker.owed = False, False, 0


def _allow_more_steps(lab: Lab) -> None:
    if lab.live and lab.cursor is None and lab.live.ended and not lab.live.state.outcome:
        lab.live.extend()


def _looks_different(before: Work, after: Work) -> bool:
    """Whether the old model's picture would mislead, even for a moment."""
    same_axes = (before.data.features, before.data.task) == (after.data.features, after.data.task)
    return not same_axes or type(before.model) is not type(after.model)
