"""The one training loop, for the window, the command line and Python."""

import time
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from sketchfit.engine.data.dataset import Dataset
from sketchfit.engine.data.patch import Patch
from sketchfit.engine.errors import InputError
from sketchfit.engine.settings import declarations, typed
from sketchfit.engine.solvers.state import State
from sketchfit.engine.training.history import History
from sketchfit.engine.training.learner import Learner
from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.engine.training.timeline import Stretch, Timeline

if TYPE_CHECKING:
    from sketchfit.engine.training.model import Model

# A checkpoint is kept after this much work, so that no replay takes long.
_CHECKPOINT_SECONDS = 0.008
# One is also kept whenever a stretch has grown by this share, so that the checkpoints trace the
# path of the weights, which turns most at its start.
_CHECKPOINT_GROWTH = 1 / 24


class Run:
    """A model learning from data. It can be advanced, changed mid-way, and seen at any past step.

    A run belongs to one thread; `branch` gives another thread its own.
    """

    def __init__(self, model: "Model", data: Dataset, checkpoints: bool = True) -> None:
        self._checkpoints = checkpoints
        self._unsaved_seconds = 0.0
        self._words: dict[str, str] = {}  # the changes made at the latest step that had any
        self._restart(model.learner(data))

    @classmethod
    def resume(cls, timeline: Timeline, history: History, state: State, limit_from: int) -> Self:
        """A run that goes on from `state`, in the last stretch of `timeline`."""
        run, last = cls.__new__(cls), timeline.stretches[-1]
        run._checkpoints, run._words = True, {}
        run._enter(last.model.learner(last.data.dataset()), state)
        run.timeline, run.history, run.limit_from = timeline, history, limit_from
        return run

    @property
    def model(self) -> "Model":
        return self.learner.model

    @property
    def data(self) -> Dataset:
        return self.learner.problem.data

    @property
    def step(self) -> int:
        return self.state.step

    @property
    def last_step(self) -> int:
        """The step at which the step limit will end it."""
        return self.limit_from + self.learner.step_limit

    @property
    def ended(self) -> bool:
        return self.state.outcome is not None or self.step >= self.last_step

    @property
    def changes(self) -> list[tuple[int, str]]:
        """The step and the description of each edit and change of setting."""
        return [(stretch.first_step, stretch.change) for stretch in self.timeline.stretches[1:]]

    def advance(self, steps: int | None = None) -> Self:
        """Take this many steps, or by default all that remain."""
        goal = self.last_step if steps is None else self.step + steps
        while self.step < goal and not self.ended:
            self.work(goal - self.step)
        return self

    def work(self, steps: int) -> None:
        """Work for a few milliseconds toward taking `steps` steps. It may not finish one."""
        if self.ended:
            return
        state, stretch = self.state, self.timeline.stretches[-1]
        before, due = state.step, self.last_step
        if self._checkpoints:
            grown = int((before - stretch.first_step) * _CHECKPOINT_GROWTH)
            due = stretch.checkpoints[-1].step + (max(1, grown) << self.timeline.thinnings)
        started = time.perf_counter()
        costs = self.learner.advance(state, max(1, min(steps, min(due, self.last_step) - before)))
        self._unsaved_seconds += time.perf_counter() - started
        if len(costs):
            self.history.record(before + 1, costs)
        if state.outcome == "diverged":
            self._keep_last_good_step()
        elif self._checkpoints and len(costs) and not state.progress:
            overdue = self._unsaved_seconds > _CHECKPOINT_SECONDS * 2**self.timeline.thinnings
            if overdue or state.step >= due:
                self.timeline.keep(state)
                self._unsaved_seconds = 0.0

    def extend(self) -> None:
        """Allow as many steps again after the step limit."""
        self.limit_from = self.step

    def change(self, model: "Model | None" = None, data: Dataset | None = None) -> bool:
        """Go on with other settings or data. Return False if that meant starting again."""
        old = self.learner
        new = (model or old.model).learner(self.data if data is None else data)
        if type(new.model) is not type(old.model):
            self._restart(new)
            return False
        changed, edited = old.model.differences(new.model), new.problem.data is not self.data
        if not (changed or edited):
            return True
        # A step that is cut short still counts, so that the steps before it stay as they were.
        step = self.step + bool(self.state.progress)
        only_the_limit = changed == ["steps"] and not edited
        state: State | None = None
        if only_the_limit and not self.state.progress:
            state = self.state
        elif step and _can_go_on(old, new):
            state = new.carry(old, self.state)
        if state is None:
            self._restart(new)
            return False
        if step != self.timeline.stretches[-1].first_step:
            self._words = {}
        for name in changed:
            label = declarations(type(new.model))[name].setting.label
            self._words[name] = f"{label}: {typed(getattr(new.model, name), digits=3)}"
        if edited:
            self._words["data"] = _edit_in_words(self.data, new.problem.data)
        state.step = step
        if not only_the_limit:
            self.limit_from = step
        self._begin(new, state, ", ".join(self._words.values()))
        return True

    def now(self) -> Snapshot:
        return Snapshot(self.learner, self.state.copy(), self.step >= self.last_step)

    def at(self, step: int) -> Snapshot:
        """The run exactly as it was at `step`, after any change made then.

        After thousands of edits the shortest stretches between them are forgotten. A step in one
        gives the nearest earlier step that is not, and the snapshot's `step` says so.
        """
        if step == self.step and not self.state.progress:
            return self.now()
        return Snapshot(*self._replay(step), at_limit=False)

    def branch(self, step: int | None = None) -> "Run":
        """A second run with the same past up to `step`, by default now. This one is unchanged."""
        whole = step is None or step == self.step
        state = self.state.copy() if step is None or whole else self._replay(step)[1]
        timeline, history = self.timeline.until(state.step), self.history.copy()
        history.forget_after(state.step)
        run = Run.resume(timeline, history, state, self.limit_from)
        if self.limit_from > state.step:
            run.limit_from = timeline.stretches[-1].first_step
            if run.last_step <= run.step:  # this run had been extended by then
                run.extend()
        return run

    def predict(self, rows: Any) -> np.ndarray[Any, Any]:
        return self.now().predict(rows)

    @property
    def report(self) -> dict[str, Any]:
        return self.now().report

    def _restart(self, learner: Learner[Any]) -> None:
        state = learner.start()
        self.timeline, self.history, self.limit_from = Timeline(), History(), 0
        self._begin(learner, state, "")

    def _begin(self, learner: Learner[Any], state: State, change: str) -> None:
        stretches = self.timeline.stretches
        patch = Patch.after(stretches[-1].data if stretches else None, learner.problem.data)
        self.timeline.begin(Stretch(learner.model, patch, change, [state.copy()]))
        self._enter(learner, state)
        if self._checkpoints:
            self.history.record(state.step, np.array([learner.costs(state)]))

    def _enter(self, learner: Learner[Any], state: State) -> None:
        self.learner, self.state, self._unsaved_seconds = learner, state, 0.0
        self._past: tuple[Stretch, Learner[Any]] | None = None

    def _replay(self, step: int) -> tuple[Learner[Any], State]:
        if not 0 <= step <= self.step:
            raise InputError(f"This run has steps 0 to {self.step:,}, so there is no {step:,}.")
        stretch, learner = self.timeline.stretch_at(step), self.learner
        if stretch is not self.timeline.stretches[-1]:
            if self._past is None or self._past[0] is not stretch:
                self._past = stretch, stretch.model.learner(stretch.data.dataset())
            learner = self._past[1]
        if stretch.last_step is not None:
            step = min(step, stretch.last_step)
        state = stretch.checkpoint_before(step).copy()
        while state.step < step and step > self.timeline.stored_until:
            learner.advance(state, step - state.step)
        return learner, state

    def _keep_last_good_step(self) -> None:
        self.state = self._replay(self.step - 1)[1]
        self.state.outcome = "diverged"
        self.history.forget_after(self.step)


def _can_go_on(old: Learner[Any], new: Learner[Any]) -> bool:
    declared = declarations(type(new.model))
    return (
        all(declared[name].setting.live for name in old.model.differences(new.model))
        and new.problem.data.features == old.problem.data.features
        and np.array_equal(new.problem.slots, old.problem.slots)
        and not _tests_on_what_it_learned(old.problem.data, new.problem.data)
    )


def _tests_on_what_it_learned(old: Dataset, new: Dataset) -> bool:
    """Weights that have seen a row would flatter the test score, were that row now held out."""
    return bool(np.isin(new.ids[new.held_out], old.ids[~old.held_out]).any())


def _edit_in_words(old: Dataset, new: Dataset) -> str:
    return "points edited" if len(new) == len(old) else f"{len(new):,} points"
