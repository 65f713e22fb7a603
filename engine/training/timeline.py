"""A run's past: the settings and data of each stretch, and checkpoints to replay from."""

from bisect import bisect_right
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from sketchfit.engine.data.patch import Patch
from sketchfit.engine.solvers.state import State

if TYPE_CHECKING:
    from sketchfit.engine.training.model import Model

MAX_CHECKPOINT_BYTES = 64 * 2**20
MAX_STRETCH_BYTES = 64 * 2**20  # their first checkpoints and their data
# What Python's own objects take, beside the numbers.
_CHECKPOINT_OVERHEAD, _STRETCH_OVERHEAD = 2000, 6000


@dataclass
class Stretch:
    """Steps with one model and one dataset. A change or an edit begins a new one."""

    model: "Model"
    data: Patch
    change: str  # what began it, in words; empty for the first
    checkpoints: list[State]  # never written to; the first cannot be replayed, so it always stays
    last_step: int | None = None  # set once the stretch that followed has been forgotten

    @property
    def first_step(self) -> int:
        return self.checkpoints[0].step

    @property
    def nbytes(self) -> int:
        return self.checkpoints[0].nbytes + self.data.nbytes + _STRETCH_OVERHEAD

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
    _stretch_bytes: int = 0  # at least what the stretches hold

    def stretch_at(self, step: int) -> Stretch:
        return self.stretches[bisect_right(self.stretches, step, key=lambda s: s.first_step) - 1]

    def begin(self, stretch: Stretch) -> None:
        """Changes with no step between them are one change."""
        if self.stretches and self.stretches[-1].first_step == stretch.first_step:
            self.stretches.pop()
        if not self.stretches:
            stretch.change = ""
        self.stretches.append(stretch)
        self._stretch_bytes += stretch.nbytes + _old_data_bytes(self.stretches[-2:], [stretch])
        if self._stretch_bytes > MAX_STRETCH_BYTES:
            while self._measure() > 0.75 * MAX_STRETCH_BYTES and (steps := self._forgettable()):
                self._forget_shortest(steps)

    def keep(self, state: State) -> None:
        self.stretches[-1].checkpoints.append(state.copy())
        self._count += 1
        if self._count > max(2, MAX_CHECKPOINT_BYTES // (state.nbytes + _CHECKPOINT_OVERHEAD)):
            self._thin()

    def until(self, step: int) -> "Timeline":
        """A timeline that ends at `step`, sharing its checkpoints with this one."""
        stretches = [
            replace(stretch, checkpoints=[s for s in stretch.checkpoints if s.step <= step])
            for stretch in self.stretches
            if stretch.first_step <= step
        ]
        stretches[-1].last_step = None
        count = sum(len(stretch.checkpoints) - 1 for stretch in stretches)
        stored_until = min(step, self.stored_until)
        return Timeline(stretches, stored_until, self.thinnings, count, self._stretch_bytes)

    def _measure(self) -> int:
        """The first and the latest data are the user's own, and do not count."""
        stretches = self.stretches
        old_data = _old_data_bytes(stretches, [stretches[0], stretches[-1]])
        self._stretch_bytes = old_data + sum(stretch.nbytes for stretch in stretches)
        return self._stretch_bytes

    def _forgettable(self) -> dict[int, int]:
        """The steps in each stretch that may go, by its position."""
        stretches, reopened = self.stretches, self.stretch_at(self.stored_until)
        return {
            i: (stretches[i].last_step or stretches[i + 1].first_step) - stretches[i].first_step
            for i in range(1, len(stretches) - 1)
            if stretches[i] is not reopened
        }

    def _forget_shortest(self, steps: dict[int, int]) -> None:
        """Drop a quarter of these stretches, such as the moments within a stroke of the brush."""
        stretches = self.stretches
        dropped = set(sorted(steps, key=steps.__getitem__)[: 1 + len(steps) // 4])
        for i in dropped:
            self._count -= len(stretches[i].checkpoints) - 1
            if stretches[i - 1].last_step is None:
                stretches[i - 1].last_step = stretches[i].first_step - 1
        self.stretches = [stretch for i, stretch in enumerate(stretches) if i not in dropped]

    def _thin(self) -> None:
        """Drop every second checkpoint, except the one that a reopened run replays from."""
        self.thinnings += 1
        self._count = 0
        for stretch in self.stretches:
            stretch.checkpoints = [
                state
                for i, state in enumerate(stretch.checkpoints)
                if i % 2 == 0 or state.step == self.stored_until
            ]
            self._count += len(stretch.checkpoints) - 1


def _old_data_bytes(stretches: list[Stretch], in_use: list[Stretch]) -> int:
    held = {key: size for stretch in stretches for key, size in stretch.data.base_bytes.items()}
    free = {key for stretch in in_use for key in stretch.data.base_bytes}
    return sum(size for key, size in held.items() if key not in free)
