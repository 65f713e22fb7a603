"""Column statistics in one pass over the rows, and the scaling that follows from them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import DTypeLike

from sketchfit.engine.data.limits import MAX_MAGNITUDE
from sketchfit.engine.maths.compiled import compiled
from sketchfit.engine.maths.parts import in_parts
from sketchfit.engine.typedefs import Bools, Floats

Scaling = Literal["standard", "minmax", "none"]


@dataclass(frozen=True)
class Summary:
    """Of each column, leaving out missing values."""

    count: Floats
    mean: Floats
    deviation: Floats  # of the population
    low: Floats
    high: Floats

    @property
    def size(self) -> Floats:
        return np.maximum(np.abs(self.low), np.abs(self.high))

    @property
    def root_mean_square(self) -> Floats:
        return np.hypot(self.mean, self.deviation)

    @property
    def constant(self) -> Bools:
        rounding = 4 * np.finfo(float).eps * self.size
        return self.high - self.low <= np.maximum(rounding, 1 / MAX_MAGNITUDE)

    def scaling(self, kind: Scaling, centre: bool) -> tuple[Floats, Floats]:
        """The shift and the divisor of each column."""
        shift, divisor = np.zeros_like(self.mean), np.ones_like(self.mean)
        if kind == "standard":
            shift, divisor = self.mean, self.deviation
        elif kind == "minmax":
            shift = (self.high + self.low) / 2
            divisor = (self.high - self.low) / 2 if centre else self.size
        return shift * centre, np.where(self.constant | (divisor == 0), 1.0, divisor)

    def scaled(self, shift: Floats, factor: Floats) -> "Summary":
        """The summary of (x − shift)·factor."""
        mean, low, high = ((value - shift) * factor for value in (self.mean, self.low, self.high))
        return Summary(self.count, mean, self.deviation * factor, low, high)


def summarise(x: Floats) -> Summary:
    # Sums are taken about the first row: about zero, a large mean would cancel the variance.
    origin = np.where(np.isfinite(x[0]), x[0], 0.0).astype(float)

    def totals(rows: slice) -> Floats:
        found = np.repeat([[0], [0], [0], [np.inf], [-np.inf]], x.shape[1], axis=1)
        _accumulate(np.ascontiguousarray(x[rows]), origin, *found)
        return found

    parts = np.array(in_parts(totals, x))
    count, sums, squares = parts[:, :3].sum(axis=0)
    low, high = parts[:, 3].min(axis=0), parts[:, 4].max(axis=0)
    low[count == 0] = high[count == 0] = 0
    with np.errstate(all="ignore"):
        offset = sums / np.maximum(count, 1)
        variance = np.maximum(squares / np.maximum(count, 1) - offset**2, 0)
    return Summary(count, origin + offset, np.sqrt(variance), low, high)


def scaled_copy(x: Floats, shift: Floats, divisor: Floats, dtype: DTypeLike) -> Floats:
    """A `Scale` stage for the whole of the training data, without its temporary arrays."""
    out: Floats = np.empty(x.shape, dtype)
    in_parts(lambda rows: _scale(np.ascontiguousarray(x[rows]), shift, 1 / divisor, out[rows]), x)
    return out


@compiled
def _accumulate(
    x: Floats,
    origin: Floats,
    count: Floats,
    sums: Floats,
    squares: Floats,
    low: Floats,
    high: Floats,
) -> None:
    for i in range(x.shape[0]):
        for j in range(x.shape[1]):
            value = x[i, j]
            known = value == value
            offset = value - origin[j] if known else 0.0
            count[j] += 1.0 if known else 0.0
            sums[j] += offset
            squares[j] += offset * offset
            low[j] = value if value < low[j] else low[j]
            high[j] = value if value > high[j] else high[j]


@compiled
def _scale(x: Floats, shift: Floats, factor: Floats, out: Floats) -> None:
    for i in range(x.shape[0]):
        for j in range(x.shape[1]):
            out[i, j] = (x[i, j] - shift[j]) * factor[j]
