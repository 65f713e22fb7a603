"""What any model makes of the data, on the canvas: its fit, its mistakes and the truth."""

from dataclasses import replace

import numpy as np

from sketchfit.engine.experiments.pins import Pin
from sketchfit.engine.marks import Colour, Curves, Dots, Figure, Images, Mark, Series
from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.engine.typedefs import Floats
from sketchfit.engine.views.drawing import SIGNS, class_names, contour, strokes
from sketchfit.engine.views.effort import scored, spread
from sketchfit.engine.views.plane import Sheet, along, beliefs, places, rows_at, sheet
from sketchfit.engine.views.scene import Scene

_MOST_MARKED = 1200
_MOST_OUTLINED = 40  # classes
_PALEST, _DEEPEST = 0.07, 0.3  # the opacity of a region, from doubtful to certain


def fit(scene: Scene) -> Figure:
    snapshot = scene.snapshot
    pinned = [mark for pin in scene.pins for mark in _pinned(scene, pin)]
    if snapshot.problem.classes is not None:
        marks = _regions(scene)
    elif len(scene.canvas.columns) == 2:
        marks = _heights(scene)
    else:
        curve = _curve(scene, snapshot)
        marks = [curve if snapshot.step else replace(curve, colour="muted", width=1.5)]
    untrained = "Untrained: this is what its starting weights give." if marks else ""
    return Figure((*pinned, *marks), "" if snapshot.step else untrained)


def _curve(scene: Scene, snapshot: Snapshot) -> Curves:
    xs, rows = along(scene, snapshot.predictor)
    return Curves(xs, snapshot.predictor.outputs(rows)[:, 0], width=2.4, front=True)


def _regions(scene: Scene) -> list[Mark]:
    snapshot, scores = scene.snapshot, sheet(scene)
    winner, _, best, next_best = scores.ranking
    lead = best - next_best
    if not np.any(lead > 0):
        return []  # no class is favoured anywhere, as before the first step
    # Fading over the last cell before a boundary hides the steps that cells would make in it.
    slope = np.zeros_like(lead)
    slope[:, 1:] = np.abs(np.diff(lead, axis=1))
    slope[1:] += np.abs(np.diff(lead, axis=0))
    fade = np.minimum(1, lead / (slope + 1e-300))
    confidence = np.tanh(lead * (1.0 if scores.link.name == "vote" else 0.5))
    strength = fade * (_PALEST + (_DEEPEST - _PALEST) * confidence)
    colours: tuple[Colour, ...] = tuple(snapshot.problem.slots.tolist())
    line = Curves(*boundary(scores), "ink", 1.5, front=len(snapshot.problem.data) > 1000)
    if len(scene.canvas.columns) == 2 or not snapshot.predictor.has_probabilities:
        return [Images(scores.box, strength[None], winner[None], colours), line]
    chances = scores.link.apply(scores.scores[:, 0].T).T
    names = class_names(snapshot)
    curves = [
        Curves(scores.xs, chances[k], colours[k], 2.4, label=f"P({names[k]})")
        for k in ([1] if len(names) == 2 else range(min(len(names), _MOST_OUTLINED)))
    ]
    shading = Images(scores.box, 0.55 * strength[None], winner[None], colours)
    return [shading, replace(line, colour="muted", width=1), *curves]


def boundary(scores: Sheet) -> tuple[Floats, Floats]:
    """The lines along which the two likeliest classes tie."""
    if len(scores.beliefs) == 2:
        return contour(scores.xs, scores.ys, scores.scores[0], 0)
    winner, runner_up, best, next_best = scores.ranking
    present = np.flatnonzero(np.bincount(winner.ravel()))
    parts: list[Floats] = [np.empty((2, 0))]
    for k in present[:-1] if len(present) <= _MOST_OUTLINED else ():
        lead = scores.beliefs[k] - np.where(winner == k, next_best, best)
        line = np.array(contour(scores.xs, scores.ys, lead, 0))
        # Each stretch borders two classes. The earlier draws it, or dashes would fill each other.
        cell = tuple(np.rint(scores.cells(*line)).astype(np.intp))
        own = np.where(winner[cell] == k, runner_up[cell], winner[cell]) > k
        own &= ~np.isnan(line[0])
        line[:, ~(own | np.roll(own, 1) | np.roll(own, -1))] = np.nan
        parts.append(line)
    x, y = np.hstack(parts)
    return x, y


def target_levels(scene: Scene) -> Floats:
    """Evenly spaced values from the least target to the greatest."""
    if "levels" not in scene.memo:
        y = scene.snapshot.problem.data.y
        scene.memo["levels"] = np.linspace(y.min(), y.max(), 9)
    levels: Floats = scene.memo["levels"]
    return levels


def _heights(scene: Scene) -> list[Mark]:
    scores, levels = sheet(scene), target_levels(scene)
    if not scene.snapshot.step and not np.ptp(scores.values):
        return []
    height = (scores.values - levels[4]) / (levels[8] - levels[4] or 1)
    shading = Images(
        scores.box, 0.5 * np.minimum(abs(height), 1)[None], 1 * (height > 0)[None], SIGNS
    )
    lines = contour(scores.xs, scores.ys, scores.values, *levels)
    return [shading, Curves(*lines, "ink", 1, opacity=0.35)]


def _pinned(scene: Scene, pin: Pin) -> list[Curves]:
    inputs = pin.snapshot, scene.viewport
    kept = scene.memo.get(pin.name)
    if not kept or kept[0] != inputs or (kept[1] and not scene.moving):
        kept = scene.memo[pin.name] = inputs, scene.moving, outline(scene, pin.snapshot)
    x, y = kept[2]
    return [Curves(x, y, Series(pin.colour), 1.7, dashed=True, label=pin.name)]


def outline(scene: Scene, snapshot: Snapshot) -> tuple[Floats, Floats]:
    """Another run's fit as one line: its boundary, its curve, or a few contours of its surface."""
    if snapshot.problem.classes is None and len(scene.canvas.columns) == 1:
        curve = _curve(scene, snapshot)
        return curve.x, curve.y
    scores = sheet(scene, snapshot.predictor, share=1 / (1 + len(scene.pins)))
    if snapshot.problem.classes is None:
        return contour(scores.xs, scores.ys, scores.values, *target_levels(scene)[2:7:2])
    if len(scene.canvas.columns) == 1 and scores.link.name == "sigmoid":
        return scores.xs, scores.link.apply(scores.scores[:, 0].T)[:, 1]
    return boundary(scores)


def mistakes(scene: Scene) -> Figure:
    snapshot = scene.snapshot
    sides = [scored(scene, side) for side in snapshot.sides]
    if not snapshot.step or not sides[0].scores.any():
        return Figure()
    link = snapshot.predictor.link
    wrong = np.concatenate(
        [side.rows[beliefs(link, side.scores.T).argmax(axis=0) != side.answers] for side in sides]
    )
    shown = wrong[spread(len(wrong), _MOST_MARKED)]
    # A collar leaves the point to show its class. Both shrink in a crowd.
    size = max(6, 13 / max(len(snapshot.problem.data) / 400, 1) ** 0.27)
    opacity = 1 if len(shown) <= 150 else 0.55
    x, y = places(snapshot.problem.data, scene.canvas, shown)
    collars = Dots(x, y, "warning", size, "collar", "misclassified", opacity)
    every_one = len(shown) == len(wrong) and all(side.whole for side in sides)
    return Figure((collars,), "" if every_one else "Only a sample of the mistakes is marked.")


def truth(scene: Scene) -> Figure:
    data, viewport = scene.snapshot.problem.data, scene.canvas
    assert data.truth
    if len(viewport.columns) == 1:
        x: Floats = np.linspace(*viewport.x_range, 800)
        y = data.truth.values(data.features, rows_at(data.features, viewport, x))
    else:
        xs, ys = np.linspace(*viewport.x_range, 80), np.linspace(*viewport.y_range, 60)
        rows = rows_at(data.features, viewport, *np.meshgrid(xs, ys))
        heights = data.truth.values(data.features, rows).reshape(len(ys), len(xs))
        x, y = contour(xs, ys, heights, *target_levels(scene))
    return Figure((Curves(x, y, "truth", 1.6, dashed=True, label="truth"),))


def residuals(scene: Scene) -> Figure:
    snapshot, marks = scene.snapshot, []
    for side in snapshot.sides:
        rows = scored(scene, side)
        shown = spread(len(rows.rows), 400)
        x, y = places(snapshot.problem.data, scene.canvas, rows.rows[shown])
        predicted = snapshot.predictor.link.apply(rows.scores[shown])[:, 0]
        marks.append(Curves(*strokes(x, x, y, predicted), side, 1, opacity=0.85))
    many = max(len(snapshot.problem.train_rows), len(snapshot.problem.test_rows)) > 400
    return Figure(tuple(marks), "Residuals are drawn for a sample of the points." * many)
