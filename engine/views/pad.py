"""A pad on which to draw an image, and what the model makes of the drawing."""

from collections.abc import Sequence

import numpy as np

from sketchfit.engine.marks import Bars, Curves, Figure, Mark, Spot
from sketchfit.engine.typedefs import Floats
from sketchfit.engine.views.drawing import boxes, class_names, labels
from sketchfit.engine.views.images import full_ink, image_shape, inked
from sketchfit.engine.views.scene import Scene

Stroke = Sequence[tuple[float, float]]

_FINE = 4  # a stroke is drawn this many times finer than the image, and then averaged
_PEN = 0.095  # its radius, as a share of the image's height
_WIDEST = 0.66  # as a share of the image's width, like the digits that were scanned
_GAP = 12  # pixels


def scanned(strokes: Sequence[Stroke], shape: tuple[int, int]) -> Floats:
    """A drawing as an image from 0 to 1, centred and stretched to full height as a scan is."""
    lines = [np.array([*stroke, stroke[-1]], float) for stroke in strokes]
    points = np.vstack(lines)
    low, high = points.min(axis=0), points.max(axis=0)
    stretch = (1 - 1.6 * _PEN) / max(high[1] - low[1], 0.25)
    narrowed = min(stretch, (_WIDEST - 2 * _PEN) / max(high[0] - low[0], 1e-9))
    lines = [(line - (low + high) / 2) * (narrowed, stretch) + 0.5 for line in lines]
    starts, ends = (
        np.vstack([line[part] for line in lines]) for part in (slice(-1), slice(1, None))
    )
    ys, xs = ((np.arange(_FINE * side) + 0.5) / (_FINE * side) for side in shape)
    cells = np.stack(np.meshgrid(xs, ys), axis=-1)[:, :, None]
    along = ends - starts
    share = np.sum((cells - starts) * along, axis=-1) / (np.sum(along**2, axis=-1) + 1e-12)
    away = cells - starts - share.clip(0, 1)[..., None] * along
    ink = np.sum(away**2, axis=-1).min(axis=-1) < _PEN**2
    image: Floats = ink.reshape(shape[0], _FINE, shape[1], _FINE).mean(axis=(1, 3))
    return image


def pad(scene: Scene) -> Figure:
    """From left to right: the pad, the image that the model is given, and a bar for each class."""
    predictor, names = scene.snapshot.predictor, class_names(scene.snapshot)
    (width, height), line, shape = scene.size, scene.line, image_shape(scene)
    drawn: Sequence[Stroke] = scene.options.get("strokes", ())
    if scene.memo.get("strokes") != drawn:
        image = scanned(drawn, shape) if drawn else np.zeros(shape)
        scene.memo.update(strokes=drawn, row=(full_ink(scene) * image).reshape(1, -1))
    row = scene.memo["row"]

    side = max(20, int(min(0.45 * width, height - 2 * _GAP)))
    top, small, beside = (height - side) // 2, side // 4, side + 2 * _GAP
    box = _GAP, _GAP + side, top, top + side
    frames = np.array([box, (beside, beside + small, top, top + small)], float)
    marks: list[Mark] = [
        inked(scene, frames, np.vstack([0 * row, row])),
        labels(beside + small / 2, top + small + 0.7 * line, ["what it sees"]),
    ]
    for stroke in drawn:
        points = (_GAP, top) + side * np.array([*stroke, np.add(stroke[-1], 1e-3)])
        marks.append(Curves(points[:, 0], points[:, 1], "ink", side / 16))
    if not drawn:
        marks.append(labels(_GAP + side / 2, top + side / 2, ["Draw here"]))
    outputs = predictor.outputs(row)[0] * bool(drawn)
    marks += _bars(scene, outputs, beside + small + _GAP, top, side)

    place = beside, beside + small, top + side - 1.8 * line, top + side
    clear = Spot(place, "Wipe the pad", "Clear", options={"strokes": ()})
    measure = "probability" if predictor.has_probabilities else "votes"
    caption = f"Draw one of the classes. The bars are the model's {measure} for each."
    if np.ptp(outputs):
        caption = f"The model reads this as {names[outputs.argmax()]}. The bars are its {measure}."
    return Figure(tuple(marks), caption, spots=(clear,), pad=box)


def _bars(scene: Scene, outputs: Floats, left: float, top: float, height: float) -> list[Mark]:
    """The likeliest classes that there is room for, with the winner's bar in full colour."""
    names, line, right = class_names(scene.snapshot), scene.line, scene.size[0] - _GAP
    shown = np.sort(np.argsort(-outputs, kind="stable")[: max(2, int(height / line))])
    values, are_chances = outputs[shown], scene.snapshot.predictor.has_probabilities
    shares = values if are_chances else values / (len(names) - 1)
    start, end, pitch = left + 1.6 * line, right - 2.6 * line, min(3 * line, height / len(shown))
    y = top + pitch * (np.arange(len(shown)) + 0.5)
    edges = y - 0.32 * pitch, y + 0.32 * pitch
    bars = boxes(start, start + (end - start) * shares, *edges)
    figures = [f"{value:.0%}" if are_chances else f"{value:.0f}" for value in values]
    return [
        Bars(boxes(start, end, *edges), "muted", opacity=0.12),
        Bars(bars, "train", opacity=0.45),
        Bars(bars[[values.argmax()]], "train"),
        labels(start - 6, y, [names[k] for k in shown], "ink", across=1, room=1.6 * line),
        labels(right, y, figures if values.any() else [""] * len(y), "ink", across=1),
    ]
