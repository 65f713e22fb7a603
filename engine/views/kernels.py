"""Inside the models that compare points: an SVM's margins, and an RBF network's bumps."""

from typing import Any

import numpy as np

from sketchfit.engine.marks import Area, Axis, Curves, Dots, Figure, Mark, Series
from sketchfit.engine.models.svm_workings import Machine
from sketchfit.engine.prediction.predictor import run_stages
from sketchfit.engine.prediction.stages import Affine, Kernel
from sketchfit.engine.typedefs import Floats, Ints
from sketchfit.engine.views.drawing import broken, contour, number, round_up, strokes
from sketchfit.engine.views.effort import budget, spread
from sketchfit.engine.views.plane import Sheet, along, narrowest_wins, places, sheet
from sketchfit.engine.views.scene import Scene

_MOST_RINGS, _MOST_SLACKS, _MOST_BUMPS = 600, 150, 100


def margins(scene: Scene) -> Figure:
    snapshot, problem = scene.snapshot, scene.snapshot.problem
    learner: Any = snapshot.learner
    machines: list[Machine] = learner.machines(snapshot.state)
    alpha = np.zeros(len(problem.train_rows))
    for machine in machines:
        alpha[machine.rows] = np.maximum(alpha[machine.rows], machine.alpha)
    support = np.flatnonzero(alpha)
    if not len(support):
        return Figure()
    bounded = alpha >= learner.C

    def at(rows: Ints) -> tuple[Floats, Floats]:
        return places(problem.data, scene.canvas, problem.train_rows[rows])

    past = support[bounded[support]]
    past = past[spread(len(past), _MOST_SLACKS)]
    marks = _margin_lines(scene, past, *at(past)) if problem.classes else _tube(scene, *at(past))
    crowd = max(1, len(support) / 120, len(alpha) / 1000) ** 0.35
    for kind, label in ((False, "free support vector"), (True, "bounded, α = C")):
        rows = support[bounded[support] == kind]
        rows = rows[spread(len(rows), _MOST_RINGS)]
        size = np.maximum(4, (12 + 6 * np.sqrt(alpha[rows] / alpha.max())) / crowd)
        marks.append(
            Dots(*at(rows), "muted" if kind else "ink", size, "box" if kind else "ring", label)
        )
    pair = None if snapshot.outcome else learner.last_pair(snapshot.state)
    if pair:
        x, y = at(np.array(pair.rows))
        marks += [Curves(x, y, "fit", 1.5, label="pair just moved"), Dots(x, y, "fit", 24, "ring")]
    many = len(support) > _MOST_RINGS
    return Figure(tuple(marks), f"A sample of {len(support):,} support vectors is marked." * many)


def _margin_lines(scene: Scene, rows: Ints, x: Floats, y: Floats) -> list[Mark]:
    """Each class's margin is where it beats its nearest rival by exactly 1."""
    problem, scores = scene.snapshot.problem, sheet(scene)
    wins = narrowest_wins(scores.scores)
    marks: list[Mark] = [
        Curves(*contour(scores.xs, scores.ys, lead, 1), slot, 1.6, True, "margin" * (k == 0))
        for k, (lead, slot) in enumerate(zip(wins[:12], problem.slots.tolist(), strict=False))
    ]
    if len(problem.data.features) == 2 and not any(f.levels for f in problem.data.features):
        classes = problem.train.y[rows].astype(np.intp)
        end_x, end_y = _climb(scores, wins, classes, x, y, problem.scale.divisor)
        marks.append(Curves(*strokes(x, end_x, y, end_y), "warning", 1, label="slack", opacity=0.7))
    return marks


def _climb(
    scores: Sheet, wins: Floats, classes: Ints, x: Floats, y: Floats, units: Floats
) -> tuple[Floats, Floats]:
    """From each point straight uphill, in training units, to its margin; NaN if it gets lost."""
    cell = np.array([scores.xs[1] - scores.xs[0], scores.ys[1] - scores.ys[0]])
    size = (cell / units)[:, None]  # of a cell, in training units
    place, last = np.array(scores.cells(x, y)[::-1]), np.array(wins.shape[:0:-1])[:, None] - 2
    inside = np.all((place > 0) & (place < last + 1), axis=0)
    for _ in range(7):
        column, row = corner = np.clip(place, 0, last).astype(np.intp)
        (a, b), (c, d) = ([wins[classes, row + i, column + j] for j in (0, 1)] for i in (0, 1))
        s, t = place - corner
        gap = 1 - (a + (b - a) * s + (c - a) * t + (a - b - c + d) * s * t)
        slope = np.array([(b - a) * (1 - t) + (d - c) * t, (c - a) * (1 - s) + (d - b) * s])
        move = np.nan_to_num(gap * slope / size**2 / np.sum((slope / size) ** 2, axis=0))
        place = place + move / np.maximum(1, np.hypot(*move) / (0.12 * last.max()))
    place[:, ~(inside & (np.abs(gap) < 0.02))] = np.nan
    return scores.xs[0] + cell[0] * place[0], scores.ys[0] + cell[1] * place[1]


def _tube(scene: Scene, x: Floats, y: Floats) -> list[Mark]:
    if len(scene.canvas.columns) == 2:
        return []
    epsilon, (xs, rows) = scene.snapshot.settings["epsilon"], along(scene)
    middle = scene.snapshot.predictor.outputs(rows)[:, 0]
    fitted = np.interp(x, xs, middle, np.nan, np.nan)
    edge = np.clip(y, fitted - epsilon, fitted + epsilon)
    return [
        Area(xs, middle - epsilon, middle + epsilon, label="ε-tube"),
        Curves(
            broken([xs, xs]), broken([middle - epsilon, middle + epsilon]), width=1, dashed=True
        ),
        Curves(*strokes(x, x, y, edge), "warning", 1, label="slack", opacity=0.7),
    ]


def duality(scene: Scene) -> Figure:
    snapshot = scene.snapshot
    learner: Any = snapshot.learner
    stretch = scene.run.timeline.stretch_at(snapshot.step)
    known: dict[int, tuple[float, float]] = scene.memo.setdefault("objectives", {})
    past = [state for state in stretch.checkpoints if state.step < snapshot.step]
    missing = [state for state in past if state.step not in known]
    # Midway through a round, a state's residuals take kernel values to bring up to date.
    each = 1e5 * len(learner.duals) + 300 * len(snapshot.problem.train_rows)
    for place in spread(len(missing), max(1, min(150, 3 * budget(scene) / each))):
        known[missing[place].step] = learner.objectives(missing[place])
    primal, dual = now = learner.objectives(snapshot.state)
    rows = [(state.step, *known[state.step]) for state in past if state.step in known]
    steps, primals, duals = np.array([*rows, (snapshot.step, *now)]).T
    finite = np.append(primals[np.isfinite(primals)], 2 * dual)
    top = round_up(1.05 * min(finite.max(), 2.5 * (primal if np.isfinite(primal) else dual)))
    marks = (
        Area(steps, duals, np.minimum(primals, 2 * top), "muted", "gap", 0.12),
        Curves(steps, primals, "test", label="primal"),
        Curves(steps, duals, "train", label="dual"),
        Dots(steps[-1:], primals[-1:], "test"),
        Dots(steps[-1:], duals[-1:], "train"),
    )
    end = stretch.first_step + round_up(max(10, 1.02 * (snapshot.step - stretch.first_step)))
    caption = (
        f"Primal ½‖w‖² + CΣξ = {number(primal, 6)}; dual = {number(dual, 6)}. "
        "The optimum lies between them. The cost above is −dual."
    )
    axes = Axis("step", (stretch.first_step, end)), Axis("objective", (min(0, duals.min()), top))
    return Figure(marks, caption, axes)


def _units(scene: Scene) -> tuple[Kernel, Affine, Floats, Floats]:
    """The bumps and their weights; then their centres and widths along the canvas's axes."""
    problem = scene.snapshot.problem
    kernel, layer = scene.snapshot.predictor.stages[-3:-1]
    assert isinstance(kernel, Kernel) and isinstance(layer, Affine)
    widths = [len(feature.levels) - 1 if feature.levels else 1 for feature in problem.data.features]
    encoded = [sum(widths[:j]) for j in scene.canvas.columns]
    shift, divisor = problem.scale.shift[encoded], problem.scale.divisor[encoded]
    centres = kernel.vectors[:, encoded] * divisor + shift
    return kernel, layer, centres.T, divisor / np.sqrt(2 * kernel.gamma)


def _rings(centres: Floats, radii: Floats) -> tuple[Floats, Floats]:
    turn = np.linspace(0, 2 * np.pi, 49 if centres.shape[1] <= 30 else 25)
    x, y = centres[:, :, None] + radii[:, None, None] * np.array([[np.cos(turn)], [np.sin(turn)]])
    return broken(x), broken(y)


def centres(scene: Scene) -> Figure:
    _, _, middles, widths = _units(scene)
    few = middles[:, spread(middles.shape[1], _MOST_BUMPS)]
    if len(middles) == 2:
        x, y = middles
        reach = _rings(few, widths)
    else:
        low, high = scene.canvas.y_range
        x = middles[0]
        shelf = x.argsort().argsort() % 4  # neighbours' widths overlap, so they take turns
        y = low + (high - low) * (0.025 + 0.018 * shelf)
        reach = strokes(x - widths[0], x + widths[0], y, y)
    return Figure(
        (
            Curves(*reach, "ink", 1, label="width σ", opacity=0.6 / len(middles)),
            Dots(x, y, "fit", 12 if len(x) <= _MOST_BUMPS else 7, "plus", "centre"),
        )
    )


def bumps(scene: Scene) -> Figure:
    kernel, layer, middles, widths = _units(scene)
    problem = scene.snapshot.problem
    shown = np.sort(np.argsort(-np.abs(layer.weights).max(axis=0), kind="stable")[:40])
    weights = layer.weights[:, shown]
    if len(middles) == 1:
        xs, rows = along(scene)
        xs, heights = xs[::3], run_stages([*problem.stages, kernel], rows[::3])[:, shown]
        weighted = problem.classes is None and weights.any()
        heights = heights * weights[0] if weighted else heights
        curves = [Curves(xs, heights[:, i], Series(k), 1) for i, k in enumerate(shown.tolist())]
        summed = (
            "Each thin curve is a bump times its weight. With the bias, they add up to the fit."
        )
        return Figure(tuple(curves), summed if weighted else "Each thin curve is one unit's bump.")
    colours: list[Any] = problem.slots.tolist() if problem.classes else ["negative", "positive"]
    favoured = weights.argmax(axis=0) if len(weights) > 1 else (weights[0] > 0) * 1
    sizes = np.abs(weights).max(axis=0)
    shares = sizes / (sizes.max() or 1)
    marks: list[Mark] = []
    for side in np.unique(favoured[sizes > 0]).tolist():
        own = (favoured == side) & (sizes > 0)
        x, y = alike = middles[:, shown[own]]
        marks.append(Curves(*_rings(alike, widths), colours[side], 1.5, opacity=0.7))
        marks.append(Dots(x, y, colours[side], 6 + 40 * np.sqrt(shares[own]), opacity=0.4))
    return Figure(tuple(marks), "Colour is what a bump favours; a disc's area is its weight.")
