"""The run that is being watched, the step of it that is shown, and the runs pinned beside it."""

from dataclasses import replace
from itertools import count
from typing import cast

import numpy as np

from sketchfit.engine.data.dataset import Dataset
from sketchfit.engine.data.patch import Patch
from sketchfit.engine.errors import InputError
from sketchfit.engine.experiments.pins import MAX_PINS, Pin
from sketchfit.engine.solvers.optimisers import OPTIMISERS
from sketchfit.engine.solvers.state import WeightState
from sketchfit.engine.training.history import History
from sketchfit.engine.training.model import Model
from sketchfit.engine.training.run import Run
from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.engine.training.timeline import Stretch, Timeline
from sketchfit.engine.typedefs import Floats


class Lab:
    """It belongs to one thread, and knows nothing of clocks or windows."""

    def __init__(self) -> None:
        self.run: Run | None = None
        self.cursor: int | None = None  # a past step that is being shown
        self.pins: list[Pin] = []
        # Why the newest data and settings cannot train. The run waits, and carries on if they can.
        self.refusal: InputError | None = None
        self._shown: Snapshot | None = None
        self._numbers = count(1)
        self._left: tuple[Run | None, list[Pin], InputError | None] = None, [], None

    @property
    def live(self) -> Run | None:
        return None if self.refusal else self.run

    @property
    def step(self) -> int:
        return self.cursor if self.cursor is not None else self.run.step if self.run else 0

    @property
    def has_work(self) -> bool:
        if not self.live:
            return False
        racing = any(pin.racing and not pin.run.ended for pin in self.pins)
        return self.cursor is not None or not self.live.ended or racing

    def shown(self) -> Snapshot | None:
        if self._shown is None and self.live:
            self._shown = self.live.now() if self.cursor is None else self.live.at(self.cursor)
        return self._shown

    def open(self, run: Run | None = None, pins: list[tuple[str, Run]] | None = None) -> None:
        """Leave everything, and take up any runs that a project kept."""
        self._take_up(run, [Pin.of(name, i, kept) for i, (name, kept) in enumerate(pins or [])])

    def go_back(self) -> None:
        """Return to the runs that were last left."""
        self._take_up(*self._left)

    def abandon(self, reason: str) -> None:
        """Drop a run that has failed. The next change starts a new one."""
        self.run, self.cursor, self._shown, self.refusal = None, None, None, InputError(reason)
        self.pins = [replace(pin, racing=False) for pin in self.pins]

    def follow(self, model: Model, data: Dataset, restart: bool = False) -> None:
        """Carry on with these. From a past step that is a branch, and the old run is kept."""
        if self.run and self.cursor is not None:
            step = self.step
            self._keep(self.run)
            self.run, self.cursor = self.run.branch(step), None
        self._shown = self.refusal = None
        self.pins = [
            replace(pin, racing=False)
            for pin in self.pins
            if (pin.run.data.features, pin.run.data.task) == (data.features, data.task)
        ]
        try:
            if self.run is None or restart:
                self.run = None
                self.run = Run(model, data)
            elif model != self.run.model or data is not self.run.data:
                self.run.change(model, data)
        except InputError as error:
            self.refusal = error

    def work(self, steps: int) -> int:
        """A few milliseconds of going forward, through the past if that is where the cursor is.

        Returns the number of steps that it took.
        """
        if not (run := self.live):
            return 0
        self._shown, before = None, self.step
        if self.cursor is not None:
            self.seek(before + steps)
            return self.step - before
        run.work(steps)
        # Racers go on after the current run has ended.
        taken = max(run.step - before, 0) or (min(steps, 20) if run.ended else 0)
        for pin in self.pins:
            if pin.racing:
                pin.run.advance(taken)
        return taken

    def seek(self, step: int) -> None:
        if self.live:
            self.cursor, self._shown = None if step >= self.live.step else max(step, 0), None

    def start_from(self, weights: Floats) -> None:
        """Start again from these weights, in training units."""
        snapshot = self.shown()
        # They may have been picked on the picture of a model that has since changed its shape.
        if snapshot and weights.shape == np.shape(getattr(snapshot.state, "weights", ())):
            self.run = _run_from(snapshot, snapshot.model, weights)
            self.cursor = self._shown = None
            self.pins = [replace(pin, racing=False) for pin in self.pins]

    def race(self) -> None:
        """Start every optimiser from the weights that this run started from."""
        if not (run := self.live):
            return
        start = run.at(run.timeline.stretches[-1].first_step)
        if not isinstance(start.state, WeightState):
            raise InputError("Optimisers race on models that learn by descent. Choose another.")
        self.pins = [pin for pin in self.pins if not pin.automatic]
        solver = run.model.values()["solver"]
        for name in [name for name in OPTIMISERS if name != solver][: MAX_PINS - len(self.pins)]:
            racer = _run_from(start, run.model.changed(solver=name, rate=None), start.state.weights)
            self.pins.append(Pin.of(name, self._free_colour(), racer, automatic=True, racing=True))
        self.run = _run_from(start, run.model, start.state.weights)
        self.cursor = self._shown = None

    def current_pins(self) -> tuple[Pin, ...]:
        """With the racers brought to the step that is shown."""
        self.pins = [pin.following(self.cursor) for pin in self.pins]
        return tuple(self.pins)

    def pin(self) -> None:
        if not self.live:
            return
        if sum(not pin.automatic for pin in self.pins) >= MAX_PINS:
            raise InputError(f"{MAX_PINS} runs are pinned already. Unpin one first.")
        self._add(self.live.branch(), automatic=False)

    def unpin(self, name: str | None = None) -> None:
        """One pin, or all."""
        self.pins = [pin for pin in self.pins if name not in (None, pin.name)]

    def _take_up(self, run: Run | None, pins: list[Pin], refusal: InputError | None = None) -> None:
        self._left = self.run, self.pins, self.refusal
        self.run, self.cursor, self.refusal, self._shown = run, None, refusal, None
        self.pins, self._numbers = pins, count(len(pins) + 1)

    def _keep(self, run: Run) -> None:
        start = run.timeline.stretches[-1].checkpoints[0]
        already = any(
            pin.run.step == run.step and pin.run.timeline.stretches[-1].checkpoints[0] is start
            for pin in self.pins
        )
        if not already:
            self._add(run, automatic=True)

    def _add(self, run: Run, automatic: bool) -> None:
        spare = [pin for pin in self.pins if pin.automatic]
        if len(self.pins) >= MAX_PINS and spare:
            self.pins.remove(spare[0])
        names = {pin.name for pin in self.pins}
        name = next(name for n in self._numbers if (name := f"Run {n}") not in names)
        self.pins.append(Pin.of(name, self._free_colour(), run, automatic))

    def _free_colour(self) -> int:
        return min(set(range(MAX_PINS + 2)) - {pin.colour for pin in self.pins})


def _run_from(snapshot: Snapshot, model: Model, weights: Floats) -> Run:
    data, seed = snapshot.problem.data, cast(WeightState, snapshot.state.copy())
    seed.weights = weights.astype(seed.weights.dtype)
    learner = model.learner(data)
    state = learner.carry(snapshot.learner, seed) or learner.start()
    timeline = Timeline([Stretch(model, Patch.after(None, data), "", [state.copy()])])
    history = History()
    history.record(0, np.array([learner.costs(state)]))
    return Run.resume(timeline, history, state, limit_from=0)
