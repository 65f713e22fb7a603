"""A run's past: the settings and data of each stretch, and checkpoints to replay from."""

from bisect import bisect_right
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from sketchfit.engine.data.patch import Patch
from sketchfit.engine.solvers.state import State

if TYPE_CHECKING:
    from sketchfit.engine.training.model import Model

MAX_CHECKPOINTS = 8192
MAX_CHECKPOINT_BYTES = 96 * 2**20


@dataclass
class Stretch:
    """Steps with one model and one dataset. A change or an edit begins a new one."""

    model: "Model"
    data: Patch
    change: str  # what began it, in words; empty for the first
    checkpoints: list[State]  # never written to; the first cannot be replayed, so it always stays

    @property
    def first_step(self) -> int:
        return self.checkpoints[0].step

    def checkpoint_before(self, step: int) -> State:
        return self.checkpoints[bisect_right(self.checkpoints, step, key=lambda s: s.step) - 1]


@dataclass
class Timeline:
    stretches: list[Stretch] = field(default_factory=list)
    # Up to this step the run came from a file, perhaps of another release or machine, where the
    # arithmetic may have differed. Only its checkpoints are shown; nothing there is replayed.
    stored_until: int = 0
    thinnings: int = 0
    _count: int = 0

    def stretch_at(self, step: int) -> Stretch:
        return self.stretches[bisect_right(self.stretches, step, key=lambda s: s.first_step) - 1]

    def begin(self, stretch: Stretch) -> None:
        """Changes with no step between them are one change."""
        if self.stretches and self.stretches[-1].first_step == stretch.first_step:
            self.stretches.pop()
        if not self.stretches:
            stretch.change = ""
        self.stretches.append(stretch)

    def keep(self, state: State) -> None:
        self.stretches[-1].checkpoints.append(state.copy())
        self._count += 1
        if self._count > max(2, min(MAX_CHECKPOINTS, MAX_CHECKPOINT_BYTES // state.nbytes)):
            self._thin()

    def until(self, step: int) -> "Timeline":
        """A timeline that ends at `step`, sharing its checkpoints with this one."""
        stretches = [
            replace(stretch, checkpoints=[s for s in stretch.checkpoints if s.step <= step])
            for stretch in self.stretches
            if stretch.first_step <= step
        ]
        count = sum(len(stretch.checkpoints) - 1 for stretch in stretches)
        return Timeline(stretches, min(step, self.stored_until), self.thinnings, count)

    def _thin(self) -> None:
        """Drop every second checkpoint."""
        self.thinnings += 1
        self._count = 0
        for stretch in self.stretches:
            stretch.checkpoints = stretch.checkpoints[::2]
            self._count += len(stretch.checkpoints) - 1
