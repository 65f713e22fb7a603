"""What the layers of a network do: one neuron, the warp of a whole layer, and the gradients."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from sketchfit.engine.marks import Axis, Bars, Colour, Curves, Dots, Figure, Mark
from sketchfit.engine.prediction.predictor import Predictor, run_stages
from sketchfit.engine.prediction.stages import Activate, Affine, Link
from sketchfit.engine.solvers.objective import Objective
from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.engine.typedefs import Floats
from sketchfit.engine.views.drawing import (
    SIGNS,
    boxes,
    broken,
    choice,
    decades,
    relative,
    signed_images,
    span_of,
    steady,
)
from sketchfit.engine.views.effort import budget, on_a_sample, row_cost, spread
from sketchfit.engine.views.plane import along, places, rows_at, sheet
from sketchfit.engine.views.scene import Scene


def signals(snapshot: Snapshot, rows: Floats) -> Iterator[Floats]:
    """For raw rows: the scaled inputs, each hidden layer's outputs, and last the scores."""
    stages, first = snapshot.predictor.stages, len(snapshot.problem.stages)
    values = run_stages(stages[:first], rows)
    yield values
    for stage in stages[first:-1]:
        values = stage.apply(values)
        if isinstance(stage, Activate) or stage is stages[-2]:
            yield values


def sizes_of(snapshot: Snapshot) -> tuple[int, ...]:
    learner: Any = snapshot.learner
    sizes: tuple[int, ...] = learner.objective.sizes
    return sizes


def _one_neuron(snapshot: Snapshot, layer: int, unit: int) -> Predictor:
    """The network cut off at a neuron. Layer 0 is the inputs."""
    sizes, predictor = sizes_of(snapshot), snapshot.predictor
    kept = predictor.stages[: len(snapshot.problem.stages) + 2 * layer]
    pick = Affine(np.eye(1, sizes[layer], unit), np.zeros(1))
    return replace(predictor, classes=None, stages=(*kept, pick, Link("identity")))


def neuron(scene: Scene) -> Figure:
    snapshot, sizes = scene.snapshot, sizes_of(scene.snapshot)
    layer = min(scene.options.get("layer", 1), len(sizes) - 2)
    unit = min(scene.options.get("unit", 0), sizes[layer] - 1)
    predictor = _one_neuron(snapshot, layer, unit)
    name = f"neuron h{layer}.{unit + 1}" if layer else f"input {snapshot.problem.term_names[unit]}"
    if len(scene.canvas.columns) == 2:
        scores = sheet(scene, predictor)
        image = signed_images(scores.box, 0.42 * relative(scores.scores))
        return Figure((image,), f"The output of {name}: blue above 0, orange below.")
    xs, rows = along(scene, predictor)
    low, high = scene.canvas.y_range
    shape = relative(predictor.scores(rows)[None])[0, :, 0]
    curve = Curves(xs, (low + high) / 2 + 0.4 * (high - low) * shape, "positive", 2.4, front=True)
    return Figure((curve,), f"The output of {name}, stretched to fit, with 0 half-way up.")


def _flattening(scene: Scene, layer: int, points: Floats) -> Floats:
    """[units, 2]: the two directions in which the points spread most, turned to match the last."""
    if points.shape[1] <= 2:
        return np.eye(points.shape[1], 2)
    centred = np.nan_to_num(points - points.mean(axis=0))
    before = scene.memo.get(("directions", layer))
    directions = np.eye(points.shape[1], 2) + 0.01 if before is None else before
    for _ in range(8):
        directions = np.linalg.qr(centred.T @ (centred @ directions))[0]
    if before is not None:
        left, _, right = np.linalg.svd(directions.T @ before)
        directions = directions @ left @ right
    scene.memo["directions", layer] = directions
    return np.asarray(directions)


def warp(scene: Scene) -> Figure:
    snapshot, viewport, data = scene.snapshot, scene.canvas, scene.snapshot.problem.data
    hidden = sizes_of(snapshot)[1:-1]
    names = [f"hidden layer {k + 1}" for k in range(len(hidden))]
    chosen = choice(scene, "layer", "After", names, len(hidden) - 1)
    layer, affordable = chosen.chosen + 1, budget(scene) / row_cost(snapshot.predictor)
    rows = spread(len(data), np.clip(affordable / 2, 100, 600))
    lines, fine = 11, int(np.clip(affordable / 44, 11, 61))
    spans = [span_of(values, 0) for values in places(data, viewport, rows)]
    coarse_x, coarse_y = (np.linspace(*span, lines).repeat(fine) for span in spans)
    fine_x, fine_y = (np.tile(np.linspace(*span, fine), lines) for span in spans)
    grid = rows_at(
        data.features, viewport, np.append(coarse_x, fine_x), np.append(fine_y, coarse_y)
    )
    outputs = signals(snapshot, np.vstack([data.x[rows], grid]))
    values = next(values for k, values in enumerate(outputs) if k == layer)
    flat = values @ _flattening(scene, layer, values[: len(rows)])
    points, mesh = flat[: len(rows)], flat[len(rows) :].T.reshape(2, -1, fine)

    marks: list[Mark] = [Curves(broken(mesh[0]), broken(mesh[1]), "muted", 1, opacity=0.55)]
    y = data.y[rows]
    groups = y.astype(np.intp) if data.classes else (y > np.median(y)) * 1
    for group in np.unique(groups)[:24].tolist():
        colour: Colour = group if data.classes else SIGNS[group]
        marks.append(Dots(points[groups == group, 0], points[groups == group, 1], colour, 5))
    width = hidden[layer - 1]
    titles = [f"h{layer}.{k}" if k <= width else "" for k in (1, 2)]
    caption = "The canvas's square grid and the points, as this layer passes them on."
    if width > 2:
        titles = ["main direction", "second direction"]
        caption += f" Its {width} dimensions are seen from where the points spread most."
    across, up = (Axis(titles[k], steady(scene, (layer, k), flat[:, k])) for k in (0, 1))
    return Figure(tuple(marks), caption, (across, up), choices=(chosen,) * (len(hidden) > 1))


def gradient_sizes(objective: Objective, weights: Floats) -> Floats:
    """The root mean square of the cost's slope, over each layer's weights."""
    layers = objective.layers(objective.evaluate(weights)[1].astype(float))
    return np.array([np.sqrt(np.mean(layer**2)) for layer in layers])


def gradients(scene: Scene) -> Figure:
    snapshot = scene.snapshot
    learner: Any = snapshot.learner
    state: Any = snapshot.state
    if "start" not in scene.memo:
        sample = on_a_sample(learner.objective, np.clip(3e7 / len(state.weights), 64, 2000))
        scene.memo.update(sample=sample, start=gradient_sizes(sample, learner.first_weights()))
    sample = scene.memo["sample"]
    start, now = np.log10(
        np.maximum([scene.memo["start"], gradient_sizes(sample, state.weights)], 1e-30)
    )
    low, high = decades(steady(scene, "sizes", np.concatenate([start, now, [start.min() - 1.5]])))
    x = np.arange(1.0, len(now) + 1)
    marks = (
        Bars(boxes(x - 0.36, x - 0.02, low, start), "muted", "with the starting weights", 0.45),
        Bars(boxes(x + 0.02, x + 0.36, low, now), "train", "now"),
    )
    every = 1 + len(now) // 10
    ticks = (*((k, str(k)) for k in range(1, len(now) - every + 1, every)), (len(now), "out"))
    axes = (
        Axis("layer", (0.4, len(now) + 0.6), ticks=ticks),
        Axis("gradient", (low, high), log=True),
    )
    caption = (
        "The typical slope of the cost for a layer's weights. A layer with little learns slowly."
    )
    if sample is not learner.objective:
        caption += f" Measured on {sample.rows:,} rows."
    return Figure(marks, caption, axes)
