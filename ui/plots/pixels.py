"""From a plot's values to its pixels. Nothing infinite or huge gets through to the painter."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray

from sketchfit.engine.typedefs import Floats

_FAR = 1e9  # pixels: far enough to keep a line's direction, near enough to keep its digits
_MARGIN = 20.0
_DASH, _GAP = 6.0, 4.0
_BEND = 0.05  # pixels: too little to see


@dataclass(frozen=True)
class Pixels:
    """pixel = value × stretch + shift, in a plot of this width and height."""

    stretch: tuple[float, float]
    shift: tuple[float, float]
    size: tuple[float, float]

    def points(self, x: Floats, y: Floats) -> Floats:
        """[points, 2], with NaN for a value that is not finite."""
        values = np.column_stack([x, y]).astype(float, copy=False)
        with np.errstate(all="ignore"):
            points: Floats = np.clip(values * self.stretch + self.shift, -_FAR, _FAR)
        points[~np.isfinite(values)] = np.nan
        return points

    def near(self, points: Floats) -> Floats:
        """The points, each brought to within a margin of the plot."""
        return np.clip(points, -_MARGIN, np.add(self.size, _MARGIN))

    def boxes(self, boxes: Floats) -> tuple[Floats, Floats]:
        """The two opposite corners of each box."""
        return self.points(boxes[:, 0], boxes[:, 2]), self.points(boxes[:, 1], boxes[:, 3])

    def segments(self, x: Floats, y: Floats) -> Floats:
        """[segments, 4]: the parts of a broken line that are on the plot."""
        points = self.points(x, y)
        pairs = np.hstack([points[:-1], points[1:]])
        segments: Floats = pairs[~np.isnan(pairs.sum(axis=1))]
        start, end = segments[:, :2], segments[:, 2:]
        if not np.any((points < -_MARGIN) | (points > np.add(self.size, _MARGIN))):
            return segments
        along = np.where(start == end, 1e-12, end - start)
        edges = (-_MARGIN - start) / along, (np.add(self.size, _MARGIN) - start) / along
        enters = np.minimum(*edges).max(axis=1, initial=0, keepdims=True)
        leaves = np.maximum(*edges).min(axis=1, initial=1, keepdims=True)
        cut = np.hstack([start + enters * along, start + leaves * along])
        visible: Floats = cut[(enters < leaves)[:, 0]]
        return visible


def merged(segments: Floats) -> Floats:
    """With runs of short segments that are all but straight made into one."""
    for _ in range(3 * (len(segments) > 16)):
        pairs = len(segments) // 2 * 2
        first, second = segments[0:pairs:2], segments[1:pairs:2]
        (ax, ay), (bx, by) = ((part[:, 2:] - part[:, :2]).T for part in (first, second))
        straight = np.abs(ax * by - ay * bx) <= _BEND * np.hypot(ax + bx, ay + by)
        joins = straight & (first[:, 2:] == second[:, :2]).all(axis=1) & (ax * bx + ay * by >= 0)
        first[joins, 2:] = second[joins, 2:]
        segments = np.delete(segments, 2 * np.flatnonzero(joins) + 1, axis=0)
    return segments


def dashes(segments: Floats, scale: float) -> Floats:
    """The dashes of a line. Qt's own start afresh on each segment, or are slow on a whole path."""
    along = segments[:, 2:] - segments[:, :2]
    lengths = np.hypot(*along.T) + 1e-9
    ends = np.concatenate([[0], np.cumsum(lengths)])
    dash, period = _DASH * scale, (_DASH + _GAP) * scale
    starts = np.arange(0, ends[-1], period)
    cuts = np.sort(np.concatenate([ends, starts, np.minimum(starts + dash, ends[-1])]))
    middles = (cuts[:-1] + cuts[1:]) / 2
    drawn = (middles % period < dash) & (np.diff(cuts) > 1e-6)
    owner = np.searchsorted(ends, middles[drawn]) - 1
    origin, unit = segments[owner, :2], along[owner] / lengths[owner, None]
    first, last = (places[drawn] - ends[owner] for places in (cuts[:-1], cuts[1:]))
    return np.hstack([origin + unit * first[:, None], origin + unit * last[:, None]])


def batch(kind: type, rows: Floats) -> Any:
    """Qt's lines, rectangles or fragments from rows of numbers. Keep it until they are drawn."""
    made = PrimitiveArray(kind, rows.shape[1])
    made.resize(len(rows))
    made.ndarray()[:] = rows
    return made
