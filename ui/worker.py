"""The thread that owns the run. It takes commands, trains in slices, and leaves frames behind."""

import logging
import math
import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from queue import Empty, SimpleQueue

from sketchfit.engine.errors import InputError
from sketchfit.engine.experiments.lab import Lab
from sketchfit.engine.frames import Frame, Framer, Request
from sketchfit.engine.maths import parts
from sketchfit.engine.warmup import Warmup

FRAME_SECONDS = 1 / 60
# After this long with nothing new, the last frame is drawn again in full detail.
_SETTLE_SECONDS = 0.12
_HOLD_SECONDS = 0.04
_COMPILING = "Compiling the training loop, for a few seconds. This happens only the first time…"


@dataclass(frozen=True)
class Command:
    act: Callable[["Worker"], None]
    ticket: int = 0
    kind: str = ""  # of several in a row of one kind, only the last matters
    model: str = ""  # whose compiled code it needs


class Worker:
    """All but `send`, `take_frame` and `stop` runs on its thread, which touches no Qt object."""

    def __init__(self, on_frame: Callable[[], None], on_error: Callable[[str], None]) -> None:
        self.lab, self.request = Lab(), Request()
        self.playing = False  # it stays on when a run ends, so that an edit carries on at once
        self.speed = 30.0  # steps a second; infinite is flat out
        self.hurrying = False  # flat out until the run next ends
        self.owed = 0.0  # steps that are due
        self._on_frame, self._on_error = on_frame, on_error
        self._commands: SimpleQueue[Command] = SimpleQueue()
        self._slot: tuple[int, Frame] | None = None
        self._taken = threading.Event()
        self._taken.set()
        self._framer, self._warmup = Framer(), Warmup()
        self._ticket, self._stopping = 0, False
        self._dirty = self._rough = False
        self._clock = self._next_frame = self._last_change = self._held_until = 0.0
        self._thread = threading.Thread(target=self._loop, name="worker", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def send(self, command: Command) -> None:
        self._commands.put(command)

    def take_frame(self) -> tuple[int, Frame] | None:
        """The newest frame, with the ticket of the last command that it reflects."""
        slot = self._slot
        self._taken.set()
        return slot

    def stop(self, seconds: float) -> bool:
        """Return whether the thread ended in that time."""
        self._stopping = True
        self.send(Command(lambda worker: None))
        self._warmup.stop()
        if self._thread.is_alive():
            self._thread.join(seconds)
        return not self._thread.is_alive()

    @property
    def running(self) -> bool:
        return self.playing and self.lab.has_work

    def _loop(self) -> None:
        _leave_the_window_a_core()
        while not self._stopping:
            for command in self._collect(self._seconds_to_wait()):
                self._wait_until_compiled(command)
                if not self._stopping:
                    self._guarded(partial(self._obey, command))
                self._ticket = max(self._ticket, command.ticket)
                self._changed()
            self._guarded(self._train)
            self._guarded(self._draw)

    def _guarded(self, act: Callable[[], None]) -> None:
        try:
            act()
        except InputError as error:
            self._give_up(str(error))
        except Exception as error:
            logging.getLogger(__name__).exception("The worker failed")
            self._give_up(f"Training failed ({type(error).__name__}: {error}). Try Reset.")

    def _obey(self, command: Command) -> None:
        """A command that is refused leaves the run as it was."""
        try:
            command.act(self)
        except InputError as error:
            self._on_error(str(error))

    def _give_up(self, reason: str) -> None:
        self.playing, self.owed = False, 0
        self.lab.abandon(reason)
        self._changed()

    def _seconds_to_wait(self) -> float | None:
        """None is until the next command: paused, it uses no processor at all."""
        now, waits = time.perf_counter(), []
        if self.owed >= 1 and self.lab.has_work:
            waits.append(0.0)
        if self.running:
            waits.append(0.0 if self.hurrying else (1 - self.owed) / self.speed)
        if self._dirty:
            waits.append(max(self._next_frame - now, 0 if self._taken.is_set() else 0.002))
        elif self._rough:
            waits.append(self._last_change + _SETTLE_SECONDS - now)
        return max(min(waits), 0) if waits else None

    def _collect(self, seconds: float | None) -> list[Command]:
        commands: list[Command] = []
        try:
            commands.append(self._commands.get(timeout=seconds))
            while True:
                command = self._commands.get_nowait()
                if command.kind and command.kind == commands[-1].kind:
                    commands.pop()
                commands.append(command)
        except Empty:
            return commands

    def _wait_until_compiled(self, command: Command) -> None:
        while command.model and not self._stopping and not self._warmup.ready(command.model):
            self._publish(Frame(message=_COMPILING), command.ticket)
            time.sleep(0.05)

    def _train(self) -> None:
        now = time.perf_counter()
        elapsed, self._clock = now - self._clock, now
        if not self.lab.has_work:
            self.owed, self.hurrying = 0, False
            return
        if self.playing:
            # Steps that could not be taken in time are not saved up.
            speed = math.inf if self.hurrying else self.speed
            self.owed = min(self.owed + max(elapsed, 1e-9) * speed, max(1, speed / 10), 1e9)
        if self.owed >= 1:
            steps = int(self.owed)
            if self.lab.cursor is not None and self.lab.run:
                steps = min(steps, 1 + self.lab.run.step // 60)
            self.owed -= self.lab.work(steps)
            self._changed()
            if self.playing and self.speed > 1 / FRAME_SECONDS and self.owed < 1:
                time.sleep(0.002)  # let a few steps fall due, and take them together

    def restart_clock(self) -> None:
        self._clock = time.perf_counter()

    def hurry(self, hurrying: bool) -> None:
        """Go flat out until the run ends. If that is soon, only its end is drawn."""
        self.hurrying = hurrying
        if hurrying and not self._dirty:
            self._held_until = time.perf_counter() + _HOLD_SECONDS

    def _changed(self) -> None:
        self._dirty, self._last_change = True, time.perf_counter()

    def _draw(self) -> None:
        started = time.perf_counter()
        settled = started >= self._last_change + _SETTLE_SECONDS
        due = self._dirty and started >= self._next_frame and self._taken.is_set()
        if self.running and started < self._held_until:
            return
        if not (due or (self._rough and settled and not self._dirty)):
            return
        # Frames in quick succession are a drag or a run; one on its own is drawn in full.
        quick = self.running and (self.hurrying or self.speed * _SETTLE_SECONDS > 1)
        soon = started < max(self._next_frame, self._held_until) + _SETTLE_SECONDS
        moving = not settled and (quick or soon)
        self._dirty, self._rough = False, moving
        self._publish(
            self._framer.frame(self.lab, self.request, self.running, moving), self._ticket
        )
        spent = time.perf_counter() - started
        # Training keeps over half of this thread's time.
        self._next_frame = started + max(FRAME_SECONDS, spent * (2.3 if self.running else 1))

    def _publish(self, frame: Frame, ticket: int) -> None:
        self._slot = ticket, frame
        self._taken.clear()
        self._on_frame()


def _leave_the_window_a_core() -> None:
    from threadpoolctl import ThreadpoolController

    parts.cores = threads = max(1, parts.usable_cores() - 1)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", str(threads))  # for a BLAS not yet loaded
    for library in ThreadpoolController().lib_controllers:
        library.set_num_threads(min(threads, library.num_threads or threads))
