"""A model's scores over what the canvas shows, and which class they favour."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from sketchfit.engine.data.dataset import Dataset, Feature, label_order
from sketchfit.engine.prediction.grid import scores_on_grid
from sketchfit.engine.prediction.predictor import Predictor
from sketchfit.engine.prediction.stages import Kernel, Link
from sketchfit.engine.typedefs import Floats, Ints
from sketchfit.engine.views.drawing import boxes, smoothing
from sketchfit.engine.views.effort import budget, row_cost
from sketchfit.engine.views.scene import Scene, Viewport

_SCATTER = 0.6  # of the gap between two categories: under 1, so that a point stays nearest its own
_EVEN_STRIDES = 0.7548776662, 0.5698402910  # whose multiples fill a square evenly


def places(data: Dataset, viewport: Viewport, rows: Ints) -> tuple[Floats, Floats]:
    """Where the canvas draws these rows."""
    across, *up = (_along_axis(data, rows, j, axis) for axis, j in enumerate(viewport.columns))
    if up or data.classes is None:
        return across, up[0] if up else data.y[rows]
    keys = [label_order(label) for label in data.classes]
    ranks = np.argsort(sorted(range(len(keys)), key=keys.__getitem__))
    return across, ranks[data.y[rows].astype(np.intp)] / max(1, len(keys) - 1)


def _along_axis(data: Dataset, rows: Ints, column: int, axis: int) -> Floats:
    """Points of one category would stand on each other, so each steps aside, by its own id."""
    values: Floats = data.x[rows, column]
    if data.features[column].levels:
        values = values + _SCATTER * ((data.ids[rows] * _EVEN_STRIDES[axis]) % 1 - 0.5)
    return values


def rows_at(features: tuple[Feature, ...], viewport: Viewport, *axes: Floats) -> Floats:
    """Raw rows for places on the canvas. A category takes its nearest level."""
    rows = np.tile(np.array(viewport.held, float), (axes[0].size, 1))
    for j, values in zip(viewport.columns, axes, strict=False):
        rows[:, j] = _nearest_level(features[j], values.ravel())
    return rows


def along(scene: Scene, predictor: Predictor | None = None) -> tuple[Floats, Floats]:
    """Places across a canvas of one feature, and their raw rows."""
    viewport, predictor = scene.canvas, predictor or scene.snapshot.predictor
    count = min(viewport.pixels[0] * (0.6 if scene.moving else 1.5), 2400)
    xs = np.linspace(
        *viewport.x_range, int(max(48, min(count, budget(scene) / row_cost(predictor))))
    )
    return xs, rows_at(predictor.features, viewport, xs)


def beliefs(link: Link, scores: Floats) -> Floats:
    """[classes, …] from scores [outputs, …]. The largest wins, and they cross smoothly."""
    if len(scores) == 1:
        return np.concatenate([-scores, scores]) / 2
    if link.name != "vote":
        return scores
    narrowest = narrowest_wins(scores)
    # Where no class wins every duel, the votes are counted.
    unclear = narrowest.max(axis=0) <= 0
    if unclear.any() and scores.any():
        winners = link.apply(scores[:, unclear].T).argmax(axis=1)
        part = narrowest[:, unclear]
        part[winners, np.arange(len(winners))] = 1e-12 - part.max(axis=0)
        narrowest[:, unclear] = part
    return narrowest / 2


def narrowest_wins(scores: Floats) -> Floats:
    """From a score for each pair of classes, each class's worst result against another."""
    count = round((1 + math.sqrt(1 + 8 * len(scores))) / 2)
    narrowest = np.full((count, *scores.shape[1:]), np.inf)
    # A machine that has yet to train gives 0 everywhere, which is a vote for its earlier class.
    walkover = -np.abs(np.nan_to_num(scores)).max(initial=0)
    for score, earlier, later in zip(scores, *np.triu_indices(count, 1), strict=True):
        score = score if score.any() else walkover
        np.minimum(narrowest[earlier], -score, out=narrowest[earlier])
        np.minimum(narrowest[later], score, out=narrowest[later])
    return narrowest


@dataclass(frozen=True, eq=False)
class Sheet:
    """Scores at the middles of the cells that tile the canvas, with one more cell all round."""

    xs: Floats
    ys: Floats
    scores: Floats  # [outputs, ys, xs]
    link: Link

    @property
    def box(self) -> Floats:
        dx, dy = (self.xs[1] - self.xs[0]) / 2, (self.ys[1] - self.ys[0]) / 2
        return boxes(self.xs[0] - dx, self.xs[-1] + dx, self.ys[0] - dy, self.ys[-1] + dy)

    @cached_property
    def values(self) -> Floats:
        """The predictions of a regression."""
        return self.link.apply(self.scores[0])

    @cached_property
    def beliefs(self) -> Floats:
        return beliefs(self.link, self.scores)

    @cached_property
    def ranking(self) -> tuple[Ints, Ints, Floats, Floats]:
        """In each cell: the winning class, the runner-up, and the belief in each."""
        first, second = np.zeros((2, *self.scores.shape[1:]), np.intp)
        best, next_best = self.beliefs[0], np.full(first.shape, -np.inf)
        for k, belief in enumerate(self.beliefs[1:], 1):
            wins = belief > best
            second = np.where(wins, first, np.where(belief > next_best, k, second))
            first = np.where(wins, k, first)
            next_best = np.maximum(next_best, np.minimum(best, belief))
            best = np.maximum(best, belief)
        return first, second, best, next_best

    def cells(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Places as row and column numbers, with fractions, kept on the sheet."""
        row, column = (
            np.interp(np.nan_to_num(values), axis, np.arange(len(axis)))
            for values, axis in ((y, self.ys), (x, self.xs))
        )
        return row, column


def sheet(scene: Scene, predictor: Predictor | None = None, share: float = 1) -> Sheet:
    """As fine as this share of the scene's budget allows."""
    predictor = predictor or scene.snapshot.predictor
    return _sheet(predictor, scene.canvas, share * budget(scene))


@lru_cache(maxsize=2)  # several views draw from the same one
def _sheet(predictor: Predictor, viewport: Viewport, effort: float) -> Sheet:
    width, height = (max(side, 50) for side in viewport.pixels)
    classes, cost = len(predictor.classes or ()), row_cost(predictor)
    outputs = classes * (classes - 1) // 2 if predictor.link.name == "vote" else classes
    if len(viewport.columns) == 1:
        xs = _middles(viewport.x_range, int(np.clip(effort / (cost + 20 * outputs), 48, width)))
        scores = predictor.scores(rows_at(predictor.features, viewport, xs)).T[:, None]
        return Sheet(xs, _middles(viewport.y_range, 4), scores.repeat(4, axis=1), predictor.link)

    def shape(cells: float) -> tuple[int, int]:
        cell = math.sqrt(width * height / cells)
        return max(8, round(width / cell)), max(8, round(height / cell))

    cells = np.clip(effort / (110 + 12 * outputs), 300, width * height / 9)
    if any(isinstance(stage, Kernel) and stage.name == "rbf" for stage in predictor.stages):
        cost /= 25  # on a grid, a sum of bumps is one matrix product
    fine, coarse = shape(cells), shape(np.clip(0.6 * effort / cost, 150, cells))
    xs, ys = map(_middles, (viewport.x_range, viewport.y_range), fine)
    first, second = viewport.columns
    across, by_x = _nodes(predictor.features[first], xs, coarse[0])
    up, by_y = _nodes(predictor.features[second], ys, coarse[1])
    scores = scores_on_grid(predictor, np.array(viewport.held), (first, second), across, up)
    scores = np.ascontiguousarray(scores.transpose(2, 0, 1))
    if scores.shape[1:] == (len(ys), len(xs)):
        return Sheet(xs, ys, scores, predictor.link)
    if np.isfinite(scores).all():
        return Sheet(xs, ys, by_y @ scores @ by_x.T, predictor.link)
    return Sheet(xs, ys, scores[:, by_y.argmax(axis=1)][:, :, by_x.argmax(axis=1)], predictor.link)


def _middles(span: tuple[float, float], count: int) -> Floats:
    return span[0] + (span[1] - span[0]) * (np.arange(count) - 0.5) / (count - 2)


def _nodes(feature: Feature, fine: Floats, count: int) -> tuple[Floats, Floats]:
    """Where to ask the model along one axis, and the matrix from its answers to `fine`."""
    if feature.levels:
        nodes, nearest = np.unique(_nearest_level(feature, fine), return_inverse=True)
        return nodes, np.eye(len(nodes))[nearest]
    return np.linspace(fine[0], fine[-1], count), smoothing(count, len(fine))


def _nearest_level(feature: Feature, values: Floats) -> Floats:
    return np.clip(np.rint(values), 0, len(feature.levels) - 1) if feature.levels else values
