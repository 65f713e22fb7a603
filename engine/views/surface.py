"""The cost as a landscape over two of the weights, and the way that training takes across it."""

import math
from typing import Any

import numpy as np

from sketchfit.engine.errors import InputError
from sketchfit.engine.marks import Axis, Colour, Curves, Dots, Figure, Images, Mark, Series, Span
from sketchfit.engine.maths.losses import SQUARED
from sketchfit.engine.models.weighted import Minimiser
from sketchfit.engine.solvers.objective import Objective
from sketchfit.engine.training.run import Run
from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.engine.typedefs import Floats
from sketchfit.engine.views.drawing import boxes, choice, contour, smoothing
from sketchfit.engine.views.effort import budget, on_a_sample
from sketchfit.engine.views.scene import Scene
from sketchfit.engine.views.weights import has_quick_optimum, minimiser_of, units_note, weight_names

_CELLS = 56
_MOST_ON_A_PATH = 300
# Runs that differ in one of these have weights that mean different things.
_MEANING = {"scale", "basis", "formula", "period", "width", "layers", "activation", "log_target"}


def costs_on_grid(
    objective: Objective, weights: Floats, pair: list[int], xs: Floats, ys: Floats, nodes: int
) -> Floats:
    """[ys, xs]: the cost as two weights vary. Unless quadratic, it is smoothed from nodes²."""
    if objective.is_linear and objective.loss == SQUARED:
        loss = objective.factor * _squared_error(objective, weights, pair, xs, ys)
    else:
        trial, loss = weights.copy(), np.empty((nodes, nodes))
        across, up = np.linspace(xs[0], xs[-1], nodes), np.linspace(ys[0], ys[-1], nodes)
        for row, column in np.ndindex(nodes, nodes):
            trial[pair[0]], trial[pair[1]] = across[column], up[row]
            loss[row, column] = objective.data_term(trial, objective.train)
        loss = smoothing(nodes, len(ys)) @ loss @ smoothing(nodes, len(xs)).T

    def penalty(w: Floats) -> Floats:
        return objective.l1 * np.abs(w) + objective.l2 * w * w

    penalised = objective.goal.penalised
    held = penalised * weights
    held[pair] = 0
    moving = penalty(penalised[pair[0]] * xs) + penalty(penalised[pair[1]] * ys)[:, None]
    costs: Floats = loss + penalty(held).sum() + moving
    return costs


def _squared_error(
    objective: Objective, weights: Floats, pair: list[int], xs: Floats, ys: Floats
) -> Floats:
    x, y = objective.train
    errors = x @ weights[1:] + (weights[0] - y)
    u, v = (x[:, j - 1].astype(float) if j else np.ones(len(y)) for j in pair)
    a, b = xs - weights[pair[0]], (ys - weights[pair[1]])[:, None]
    total = errors @ errors + 2 * a * (errors @ u) + 2 * b * (errors @ v)
    mean: Floats = (total + a * a * (u @ u) + 2 * a * b * (u @ v) + b * b * (v @ v)) / len(y)
    return mean


def trail(run: Run, snapshot: Snapshot, like: Snapshot, pair: list[int]) -> Floats:
    """[points, 2]: a run's two weights up to its snapshot, while they meant what `like`'s do."""
    now: Any = like.state
    states: list[Any] = []
    for stretch in run.timeline.stretches:
        if stretch.first_step <= snapshot.step:
            first: Any = stretch.checkpoints[0]
            same_kind = type(stretch.model) is type(like.model)
            alike = same_kind and len(first.weights) == len(now.weights)
            if not alike or _MEANING & set(stretch.model.differences(like.model)):
                states = []
            else:
                states += [state for state in stretch.checkpoints if state.step < snapshot.step]
                states += [snapshot.state] * (stretch is run.timeline.stretch_at(snapshot.step))
    early = _MOST_ON_A_PATH // 2
    states = states[:early] + states[early:][::-1][:: 1 + len(states) // _MOST_ON_A_PATH][::-1]
    i, j = pair
    points = [(state.weights[i], state.weights[j]) for state in states]
    return np.array(points, float).reshape(-1, 2)


def _best(minimiser: Minimiser) -> Floats | None:
    objective = minimiser.objective
    tiny = objective.is_linear and len(objective.goal.slack) <= 3 and objective.rows <= 20_000
    if not (has_quick_optimum(minimiser) or tiny):
        return None
    separable = objective.can_separate and minimiser.least_cost * objective.rows < math.log(2)
    return None if separable else minimiser.optimum


def _window(scene: Scene, paths: Floats, best: Floats | None) -> tuple[Span, Span]:
    """Round the paths, and zero and the optimum if known. It grows in jumps, so is mostly still."""
    if best is None or not best.any():
        unit, corners = 0.5, np.round(paths[0]) + np.array([[-1], [1]])
    else:
        unit = float(np.abs(best).max()) / 4
        corners = np.array([np.minimum(best, 0) - unit, np.maximum(best, 0) + 2 * unit])
    middle, furthest = corners.mean(axis=0), unit * (1e6 if best is None else 60)
    away = np.clip(np.nan_to_num(paths) - middle, -furthest, furthest)
    unit *= 2 ** max(0, math.ceil(math.log2(np.abs(away).max() / unit / 6 + 1e-9)))
    low = np.minimum(corners[0], middle + unit * np.floor(away.min(axis=0) / unit - 0.8))
    high = np.maximum(corners[1], middle + unit * np.ceil(away.max(axis=0) / unit + 0.8))
    # With one scale on both axes, the gradient is seen to cross the contours at right angles.
    shape = np.maximum(np.array(scene.size) - np.array([4.4, 2.7]) * scene.line, 20)
    half, middle = shape * np.max((high - low) / shape) / 2, (low + high) / 2
    (left, bottom), (right, top) = (middle - half).tolist(), (middle + half).tolist()
    return (left, right), (bottom, top)


def _landscape(xs: Floats, ys: Floats, costs: Floats) -> list[Mark]:
    depth = np.sqrt((costs - costs.min()) / (np.ptp(costs) or 1))
    dx, dy = (xs[1] - xs[0]) / 2, (ys[1] - ys[0]) / 2
    box = boxes(xs[0] - dx, xs[-1] + dx, ys[0] - dy, ys[-1] + dy)
    levels = costs.min() + np.ptp(costs) * np.linspace(0.05, 0.95, 11) ** 2
    return [
        Images(box, 0.42 * (1 - depth[None]) ** 2, np.zeros((1, *costs.shape), int), ("train",)),
        Curves(*contour(xs, ys, costs, *levels), "train", 1, opacity=0.5),
    ]


def _affordable(scene: Scene, objective: Objective) -> tuple[Objective, int]:
    """The rows to measure the cost on, and how many nodes a side to measure it at."""
    count, effort = len(objective.goal.slack), 2 * budget(scene)
    if objective.is_linear and objective.loss == SQUARED:
        most, nodes = 2 * effort / (count + 20), 0
    else:
        per_row = 12 + 0.1 * count + 3 * sum(objective.sizes[1:])
        nodes = int(np.clip(math.sqrt(effort / (20_000 + objective.rows * per_row)), 7, 29))
        most = max(min(500, 2e7 / count), 8, effort / nodes**2 / per_row)
    if most not in scene.memo or scene.memo[most][0] is not objective:
        scene.memo[most] = objective, on_a_sample(objective, most)
    return scene.memo[most][1], nodes


def surface(scene: Scene) -> Figure:
    snapshot, minimiser = scene.snapshot, minimiser_of(scene.snapshot)
    if not minimiser:
        raise InputError("The centres are still moving. The weights start once they settle.")
    if "names" not in scene.memo:
        scene.memo["names"] = weight_names(snapshot, minimiser, 120)
    places, names = list(scene.memo["names"]), list(scene.memo["names"].values())
    if len(names) < 2:
        raise InputError("A surface needs two weights, and this model has one.")
    varying = np.flatnonzero(minimiser.objective.columns.deviation) + 1
    usual = [places.index(j) for j in varying[:2].tolist() if j in places]
    first, second = usual if len(usual) == 2 else (0, 1)
    across = choice(scene, "across", "Across", names, first)
    up = choice(scene, "up", "Up", names, second)
    if across.chosen == up.chosen:
        return Figure(caption="Choose two different weights.", choices=(across, up))

    state: Any = snapshot.state
    weights, pair = state.weights, [places[across.chosen], places[up.chosen]]
    here, own = weights[pair].astype(float), trail(scene.run, snapshot, snapshot, pair)
    others = [(pin, trail(pin.run, pin.snapshot, snapshot, pair)) for pin in scene.pins]
    best = None if (optimum := _best(minimiser)) is None else optimum[pair].astype(float)
    spans = _window(scene, np.vstack([own, here, *(path for _, path in others)]), best)

    objective, nodes = _affordable(scene, minimiser.objective)
    sliced = len(weights) - (not objective.intercept) * objective.sizes[-1] > 2
    inputs = spans, pair, objective, nodes, weights.tobytes() if sliced else b""
    if scene.memo.get("inputs") != inputs:
        xs, ys = (np.linspace(*span, _CELLS) for span in spans)
        costs = costs_on_grid(objective, weights, pair, xs, ys, nodes)
        scene.memo.update(inputs=inputs, landscape=_landscape(xs, ys, costs))
    marks: list[Mark] = [*scene.memo["landscape"]]
    for pin, path in others:
        if len(path):
            marks.append(Curves(path[:, 0], path[:, 1], Series(pin.colour), 1.6, label=pin.name))
            marks.append(Dots(path[-1:, 0], path[-1:, 1], Series(pin.colour), 7))
    if best is not None:
        marks.append(
            Dots(best[:1], best[1:], "ink", 10, "plus", "overall optimum" if sliced else "optimum")
        )
    # Among other runs' colours, the fit's own would be lost.
    colour: Colour = "ink" if others else "fit"
    marks += [
        Curves(own[:, 0], own[:, 1], colour, 1.6, label=minimiser.name if others else "path"),
        Dots(own[:60, 0], own[:60, 1], colour, 4),
        Dots(here[:1], here[1:], colour, 9),
    ]
    slope = objective.evaluate(weights)[1][pair]
    slope = slope + objective.l1 * objective.goal.penalised[pair] * np.sign(here)
    if snapshot.status != "converged" and (steepness := float(np.hypot(*slope))) > 0:
        arrow = np.array([here, here - slope / steepness * 0.13 * np.ptp(spans[1])])
        marks.append(Curves(arrow[:, 0], arrow[:, 1], "ink", 1.6, label="downhill", arrow=True))

    def weights_at(x: float, y: float) -> Floats:
        start: Floats = weights.copy()
        start[pair] = x, y
        return start

    caption = "A slice through this step's other weights. " * sliced + units_note(snapshot)
    if objective is not minimiser.objective:
        caption += f" Measured on {objective.rows:,} rows."
    x_name, y_name = (
        name if name.startswith("bias") else f"weight of {name}"
        for name in (names[across.chosen], names[up.chosen])
    )
    axes = Axis(x_name, spans[0]), Axis(y_name, spans[1])
    return Figure(
        tuple(marks),
        f"{caption} Click to restart.",
        axes,
        choices=(across, up) if sliced else (),
        weights_at=weights_at,
    )
