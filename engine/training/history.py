"""The cost at each step of a run, in bounded memory."""

from dataclasses import dataclass, field

import numpy as np

from sketchfit.engine.typedefs import Bools, Floats, Ints

MAX_POINTS = 2**18
# The start of a run, where the cost moves most, is never thinned.
_ALWAYS_KEPT = 2**12


@dataclass
class History:
    """Every step until there are too many; then every second step, every fourth, and so on."""

    buffer: Floats = field(default_factory=lambda: np.empty((64, 3)))
    count: int = 0
    stride: int = 1

    @property
    def points(self) -> Floats:
        """Rows of step, train cost and test cost, ending with the newest step."""
        return self.buffer[: self.count]

    def record(self, first_step: int, costs: Floats) -> None:
        """Add the costs of consecutive steps, in place of any from `first_step` on."""
        self.forget_after(first_step - 1)
        if self.count and not self._kept(self.buffer[self.count - 1, :1])[0]:
            self.count -= 1
        steps = np.arange(first_step, first_step + len(costs))
        if self.stride > 1:
            kept = self._kept(steps)
            kept[-1] = True
            steps, costs = steps[kept], costs[kept]
        end = self.count + len(steps)
        if end > len(self.buffer):
            self.buffer = np.concatenate([self.points, np.empty((end, 3))])
        self.buffer[self.count : end, 0], self.buffer[self.count : end, 1:] = steps, costs
        self.count = end
        while self.count > MAX_POINTS:
            self.stride *= 2
            kept = self._kept(self.points[:, 0])
            kept[-1] = True
            self.buffer, self.count = self.points[kept], int(kept.sum())

    def forget_after(self, step: int) -> None:
        if self.count and self.buffer[self.count - 1, 0] > step:
            self.count = int(np.searchsorted(self.points[:, 0], step, side="right"))

    def copy(self) -> "History":
        return History(self.points.copy(), self.count, self.stride)

    def sample(self, most: int) -> Floats:
        """About `most` points for a plot, closer together near the start."""
        if self.count <= most:
            return self.points.copy()
        evenly = np.linspace(0, self.count - 1, 3 * most // 4)
        early = np.geomspace(1, self.count - 1, most // 4)
        return self.points.take(np.unique(np.concatenate([evenly, early]).round().astype(int)), 0)

    def _kept(self, steps: Floats | Ints) -> Bools:
        kept: Bools = (steps < _ALWAYS_KEPT) | (steps.astype(np.int64) % self.stride == 0)
        return kept
