"""The diagram of a network: each weight as an edge, and each neuron as a picture of its output."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from sketchfit.engine.marks import Curves, Figure, Images, Mark, Spot
from sketchfit.engine.models.network import MAX_LAYERS
from sketchfit.engine.prediction.stages import Affine
from sketchfit.engine.typedefs import Floats
from sketchfit.engine.views.drawing import (
    SIGNS,
    boxes,
    broken,
    class_names,
    labels,
    number,
    relative,
    signed_images,
    strokes,
)
from sketchfit.engine.views.effort import budget, row_cost
from sketchfit.engine.views.layers import signals, sizes_of
from sketchfit.engine.views.plane import rows_at
from sketchfit.engine.views.scene import Scene
from sketchfit.engine.views.weights import output_names

_MOST_EDGES = 300
# From each size of weight up: the edge's width and opacity.
_EDGES = ((0.02, 1.0, 0.14), (0.25, 1.0, 0.35), (0.6, 1.3, 0.6), (1.2, 2.0, 0.75), (2.5, 3.0, 0.85))


@dataclass(frozen=True, eq=False)
class _Column:
    layer: int  # 0 is the inputs
    size: int
    x: float
    ys: Floats  # of the neurons that there is room for
    half: float  # of a picture's side

    @property
    def boxes(self) -> Floats:
        """With row 0 at the bottom, as on the canvas."""
        return boxes(
            self.x - self.half, self.x + self.half, self.ys + self.half, self.ys - self.half
        )


def _columns(scene: Scene) -> list[_Column]:
    sizes, (width, height), line = sizes_of(scene.snapshot), scene.size, scene.line
    layers = list(range(len(sizes)))
    room = max(4, int(width / (2.7 * line)))
    if len(layers) > room:
        layers = layers[: room - 2] + layers[-2:]
    top = 4.1 * line
    tall = max(height - top - line, line)
    most = int(
        np.clip(tall / (1.1 * line), 1, 10 if scene.snapshot.problem.data.image_shape else 16)
    )
    gap = width / len(layers)
    columns = []
    for place, layer in enumerate(layers):
        count, is_end = min(sizes[layer], most), layer in (0, len(sizes) - 1)
        named = is_end and tall / count >= 2.4 * line
        pitch = min(tall / count, (5 if is_end else 4) * line, max(0.9 * gap, 2.6 * line))
        half = min(0.29 * gap, (pitch - (line if named else 0)) * 0.43)
        ys = top + tall / 2 + pitch * (np.arange(count) - (count - 1) / 2)
        columns.append(
            _Column(layer, sizes[layer], round(gap * (place + 0.5)), ys.round(), int(half))
        )
    return columns


def _edges(columns: list[_Column], layers: list[Floats]) -> list[Mark]:
    parts = []
    for left, right in pairwise(columns):
        if right.layer == left.layer + 1:
            weights = layers[left.layer][: len(right.ys), : len(left.ys)].ravel()
            y0, y1 = np.tile(left.ys, len(right.ys)), right.ys.repeat(len(left.ys))
            ends = boxes(left.x + left.half, right.x - right.half, y0, y1)
            # A wide layer's weights are each smaller, though they do as much.
            parts.append(np.column_stack([ends, weights * max(1, left.size / 8) ** 0.5]))
    edges = np.vstack(parts)
    edges = edges[np.argsort(-np.abs(edges[:, 4]))[:_MOST_EDGES]]
    grades = np.searchsorted([least for least, _, _ in _EDGES], np.abs(edges[:, 4])) - 1
    marks: list[Mark] = []
    crowd = max(1, len(edges) / 80) ** 0.3
    for grade, (_, width, opacity) in enumerate(_EDGES):
        for positive, colour in enumerate(SIGNS):
            x0, x1, y0, y1, _ = edges[(grades == grade) & ((edges[:, 4] > 0) == positive)].T
            label = f"{colour} weight" if grade == 3 else ""
            marks.append(
                Curves(
                    *strokes(x0, x1, y0, y1),
                    colour,
                    max(1, width / crowd),
                    False,
                    label,
                    opacity / crowd,
                )
            )
    return marks


def _pictures(scene: Scene, columns: list[_Column], first_layer: Floats) -> list[Mark]:
    snapshot, viewport, data = scene.snapshot, scene.canvas, scene.snapshot.problem.data
    side = int(np.clip((budget(scene) / 2 / row_cost(snapshot.predictor)) ** 0.5, 8, 20))
    xs, ys = np.linspace(*viewport.x_range, side), np.linspace(*viewport.y_range, side)
    flat = len(viewport.columns) == 1
    rows = rows_at(data.features, viewport, *((xs,) if flat else np.meshgrid(xs, ys)))
    outputs = list(signals(snapshot, rows))
    marks: list[Mark] = []
    for column in columns:
        count, last = len(column.ys), column is columns[-1]
        values = outputs[column.layer]
        if last and data.classes:
            values = snapshot.predictor.link.apply(values)
        elif last:
            values = values - values.mean()
        values = values.T.reshape(-1, 1 if flat else side, side)
        if last and data.classes:
            slots = tuple(snapshot.problem.slots.tolist())
            if column.size == 1:
                strength, which = np.abs(values[1:] - values[:1]), 1 * (values[1:] > 0.5)
            else:
                strength, which = values[:count], np.indices(values[:count].shape)[0]
            marks.append(Images(column.boxes, 0.85 * strength, which, slots, framed=True))
        elif data.image_shape and column.layer == 1:
            weights = relative(first_layer[:count].reshape(count, *data.image_shape))
            marks.append(signed_images(column.boxes, weights[:, ::-1], smooth=False))
        else:
            shape = relative(values[:count])
            marks.append(signed_images(column.boxes, (0.3 if flat else 0.85) * shape))
            if flat:
                x = np.tile(column.x + column.half * np.linspace(-1, 1, side), (count, 1))
                y = column.ys[:, None] - 0.8 * column.half * shape[:, 0]
                marks.append(Curves(broken(x), broken(y), "ink", 1.2))
    return marks


def _buttons(scene: Scene, columns: list[_Column]) -> tuple[list[Mark], list[Spot]]:
    hidden, line, middle = sizes_of(scene.snapshot)[1:-1], scene.line, scene.size[0] / 2
    spots = []

    def button(x: float, y: float, sign: str, tip: str, layers: tuple[int, ...]) -> None:
        half = 0.52 * line
        spots.append(Spot((x - half, x + half, y - half, y + half), tip, sign, {"layers": layers}))

    if hidden:
        button(middle - 4 * line, 0.75 * line, "−", "Remove the last hidden layer", hidden[:-1])
    if len(hidden) < MAX_LAYERS:
        longer = (*hidden, hidden[-1] if hidden else 4)
        button(middle + 4 * line, 0.75 * line, "+", "Add a hidden layer", longer)
    for column in columns[1:-1]:
        before, after = hidden[: column.layer - 1], hidden[column.layer :]
        for change, sign, verb in ((-1, "−", "Remove"), (1, "+", "Add")):
            if column.size + change:
                layers = (*before, column.size + change, *after)
                button(
                    column.x + change * 0.56 * line, 2.2 * line, sign, f"{verb} a neuron", layers
                )
    title = f"{len(hidden)} hidden layer{'s' * (len(hidden) != 1)}"
    counts = ["in", *(f"{column.size:,}" for column in columns[1:-1]), "out"]
    marks: list[Mark] = [
        labels(middle, 0.75 * line, [title], "ink"),
        labels([column.x for column in columns], 3.4 * line, counts),
    ]
    return marks, spots


def network(scene: Scene) -> Figure:
    snapshot, line, columns = scene.snapshot, scene.line, _columns(scene)
    stages = [stage for stage in snapshot.predictor.stages if isinstance(stage, Affine)]
    layers = [stage.weights for stage in stages]
    layers[-1] = layers[-1] / getattr(snapshot.learner, "spread", 1)
    words, spots = _buttons(scene, columns)
    marks = [*_edges(columns, layers), *_pictures(scene, columns, layers[0]), *words]
    room = scene.size[0] / len(columns) - 2
    outputs = output_names(snapshot)
    ends = {0: snapshot.problem.term_names, columns[-1].layer: outputs}
    if len(class_names(snapshot)) == 2:
        ends[columns[-1].layer] = [snapshot.problem.data.target]
    for before, column in pairwise([columns[0], *columns]):
        count = len(column.ys)
        names = ends.get(column.layer) or [f"h{column.layer}.{k + 1}" for k in range(count)]
        below = column.ys + column.half + 0.55 * line
        if column.layer in ends and np.all(np.diff(column.ys) >= 2 * column.half + line - 1):
            marks.append(labels(column.x, below, names[:count], "ink", room=room))
            below = below + 0.8 * line
        elif column.layer in ends:
            side = 1 if column.layer else -1
            x, beside = column.x + side * (column.half + 3), room / 2 - column.half
            marks.append(labels(x, column.ys, names[:count], "ink", (1 - side) / 2, beside))
        if count < column.size:
            marks.append(labels(column.x, below[-1], [f"+{column.size - count:,}"]))
        if column.layer > before.layer + 1:
            marks.append(labels((before.x + column.x) / 2, column.ys.mean(), ["…"], "ink"))
        for unit, box in enumerate(column.boxes.tolist()):
            bias = (
                f", bias {number(stages[column.layer - 1].bias[unit], 3)}" if column.layer else ""
            )
            spot = Spot((box[0], box[1], box[3], box[2]), names[unit] + bias)
            shown = "neuron", {"layer": column.layer, "unit": unit}
            spots.append(spot if column is columns[-1] else replace(spot, preview=shown))
    caption = "Point at a neuron to see its output on the canvas."
    if snapshot.problem.data.image_shape:
        caption = "Layer 1 shows its weights as images; the rest, a slice."
    return Figure(tuple(marks), caption, spots=tuple(spots))
