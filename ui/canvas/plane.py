"""Where rows lie on the canvas, and which row a place on it stands for."""

import math
from dataclasses import dataclass
from typing import Self, cast

import numpy as np

from sketchfit.engine.data.columns import level_indices
from sketchfit.engine.data.dataset import Dataset, Feature
from sketchfit.engine.typedefs import Bools, Floats, Ints
from sketchfit.engine.views import plane
from sketchfit.engine.views.drawing import span_of
from sketchfit.engine.views.scene import Viewport

Range = tuple[float, float]
Rows = Ints | slice

_SAMPLE = 5000  # rows enough to find a typical value
_MARGIN = 0.07  # of the points' extent, on each side
_HEADROOM = 0.14  # on the target's axis, since a fit overshoots: by 9% beside a jump
_EDGE = 7.0  # a point with a missing value stands this many pixels inside the plot's edge


@dataclass(frozen=True)
class Plane:
    """The features on the axes, and the values at which the others are held."""

    columns: tuple[int, ...]  # with only one, up is the target
    held: tuple[float, ...]

    @classmethod
    def of(cls, data: Dataset) -> Self:
        """The two features that say most about the target, the rest at typical values."""
        count = len(data.features)
        if count <= 2:
            return cls(tuple(range(count)), (0.0,) * count)
        rows = slice(None, None, max(1, len(data) // _SAMPLE, data.x.size // 500_000))
        x, y = data.x[rows], data.y[rows]
        held = _typical(data.features, x)
        strength = _strengths(np.where(np.isnan(x), held, x), y, data.classes is not None)
        # A category makes a poor axis: its points stand in a few stripes.
        strength -= [feature.kind == "category" for feature in data.features]
        return cls(
            tuple(sorted(np.argsort(-strength, kind="stable")[:2].tolist())), tuple(held.tolist())
        )

    @property
    def is_slice(self) -> bool:
        return len(self.held) > 2

    def axes(self, data: Dataset) -> tuple[Feature, Feature]:
        across, *up = (data.features[j] for j in self.columns)
        return across, up[0] if up else Feature("probability" if data.classes else data.target)

    def viewport(self, lens: "Lens", covered: bool = False) -> Viewport:
        width, height = map(round, lens.size)
        return Viewport(self.columns, lens.across, lens.up, self.held, (width, height), covered)

    def places(self, data: Dataset, rows: Rows = slice(None)) -> tuple[Floats, Floats]:
        """Across and up, in the user's units: where the views put their marks, too."""
        return plane.places(data, self.viewport(UNIT_LENS), cast(Ints, rows))

    def inputs(self, data: Dataset, places: Floats) -> Floats:
        """Whole rows of features for [n, 2] places."""
        return plane.rows_at(data.features, self.viewport(UNIT_LENS), *places.T)

    def shows_value(self, data: Dataset) -> bool:
        """Whether height is the target's value."""
        return len(self.columns) == 1 and data.classes is None

    def bounds(self, data: Dataset) -> tuple[Range, Range]:
        """Room for every point."""
        margins = _MARGIN, _HEADROOM if self.shows_value(data) else _MARGIN
        across, up = map(_bounds, self.axes(data), self.places(data), margins)
        return across, (-0.1, 1.1) if len(self.columns) == 1 and data.classes else up


@dataclass(frozen=True)
class Lens:
    """Between the user's units and pixels, which count from the plot's top left corner."""

    across: Range
    up: Range
    size: tuple[float, float]

    @property
    def pixel(self) -> Floats:
        """One pixel right and one down, in the user's units."""
        return np.divide(
            [self.across[1] - self.across[0], self.up[0] - self.up[1]], self.size, dtype=float
        )

    def pixels(self, across: Floats, up: Floats) -> tuple[Floats, Floats]:
        with np.errstate(over="ignore"):
            x, y = (across - self.across[0]) / self.pixel[0], (up - self.up[1]) / self.pixel[1]
        x[np.isnan(x)], y[np.isnan(y)] = _EDGE, self.size[1] - _EDGE
        return x, y

    def places(self, pixels: Floats) -> Floats:
        places: Floats = np.array([self.across[0], self.up[1]]) + pixels * self.pixel
        return places

    def rounded(self, places: Floats) -> Floats:
        """[n, 2] places with no more digits than a pixel can mean, to read well in a table."""
        digits = [math.ceil(-math.log10(abs(step))) for step in self.pixel]
        return np.column_stack([np.round(places[:, k], digits[k]) + 0.0 for k in (0, 1)])

    def contains(self, pixels: Floats) -> Bools:
        return np.asarray(((pixels >= 0) & (pixels <= self.size)).all(axis=-1))


UNIT_LENS = Lens((0, 1), (0, 1), (1, 1))


def extent(values: Floats) -> Range:
    """The least and the greatest, ignoring what is missing. With none, a blank canvas's."""
    if not len(values) or math.isnan(low := float(np.fmin.reduce(values))):
        return -4.5, 4.5
    return max(low, -1e149), min(float(np.fmax.reduce(values)), 1e149)


def _bounds(feature: Feature, values: Floats, margin: float) -> Range:
    if feature.levels:
        return -0.5, len(feature.levels) - 0.5
    return span_of(np.array(extent(values)), margin)


def _typical(features: tuple[Feature, ...], x: Floats) -> Floats:
    """Each column's median, or its commonest level."""
    middles = np.maximum(np.count_nonzero(~np.isnan(x), axis=0) - 1, 0) // 2
    typical = np.sort(x, axis=0)[middles, np.arange(len(features))] if len(x) else middles * 0.0
    for j, feature in enumerate(features):
        if feature.levels:
            typical[j] = np.bincount(level_indices(x[:, j]) + 1, minlength=2)[1:].argmax()
    return np.asarray(np.nan_to_num(typical))


def _strengths(x: Floats, y: Floats, classes: bool) -> Floats:
    """The share of each column's variance that the class, or a line in the target, explains."""
    if len(y) < 2:
        return np.zeros(x.shape[1])
    with np.errstate(all="ignore"):
        x = x - x.mean(axis=0)
        guides = y[:, None] == np.unique(y)[:50] if classes else (y - y.mean())[:, None]
        guides = guides / np.linalg.norm(guides, axis=0)
        shares: Floats = ((guides.T @ x) ** 2).sum(axis=0) / (x**2).sum(axis=0)
    return np.nan_to_num(shares)
