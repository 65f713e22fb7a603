"""For data whose features are pixels: the weights and the mistakes as images, and a drawing pad."""

import math
from collections.abc import Sequence

import numpy as np

from sketchfit.engine.errors import InputError
from sketchfit.engine.export.anatomy import Anatomy
from sketchfit.engine.marks import Bars, Curves, Figure, Images, Mark, Spot
from sketchfit.engine.prediction.stages import Expand
from sketchfit.engine.typedefs import Floats
from sketchfit.engine.views.drawing import boxes, class_names, labels, signed_images
from sketchfit.engine.views.effort import spread
from sketchfit.engine.views.metrics import judged
from sketchfit.engine.views.plane import beliefs
from sketchfit.engine.views.scene import Scene

Stroke = Sequence[tuple[float, float]]

_FINE = 4  # a stroke is drawn this many times finer than the image, and then averaged
_PEN = 0.095  # its radius, as a share of the image's height
_WIDEST = 0.66  # as a share of the image's width, like the digits that were scanned


def _shape(scene: Scene) -> tuple[int, int]:
    shape = scene.snapshot.problem.data.image_shape
    assert shape
    return shape


def _full_ink(scene: Scene) -> float:
    if "ink" not in scene.memo:
        x = scene.snapshot.problem.data.x
        scene.memo["ink"] = float(np.nanmax(x[spread(len(x), 2000)])) or 1.0
    return float(scene.memo["ink"])


def _room(scene: Scene) -> int:
    """How many images can be seen well at once."""
    width, height = scene.size
    return int(np.clip(width // (3.4 * scene.line) * (height // (4.2 * scene.line)), 1, 60))


def _gallery(scene: Scene, titles: Sequence[str]) -> tuple[Floats, Mark]:
    """The largest boxes that fit, and their titles below them."""
    (width, height), count, line = scene.size, len(titles), scene.line

    def side(columns: int) -> float:
        return min(width / columns - 8, height / math.ceil(count / columns) - line - 6)

    columns = max(range(1, count + 1), key=side)
    size, (row, column) = max(4, int(side(columns))), np.divmod(np.arange(count), columns)
    x = (width / 2 + (column - (columns - 1) / 2) * (size + 8) - size / 2).round()
    y = (4 + row * (size + line + 6)).round()
    names = labels(x + size / 2, y + size + line / 2 + 1, titles, "ink", room=size + 8)
    return boxes(x, x + size, y, y + size), names


def _inked(scene: Scene, places: Floats, rows: Floats) -> Images:
    strength = rows.reshape(-1, *_shape(scene)) / _full_ink(scene)
    return Images(places, strength, np.zeros(strength.shape, int), ("ink",), False, framed=True)


def weight_images(scene: Scene) -> Figure:
    model, most = Anatomy(scene.snapshot), _room(scene)
    weights = model.layers[0].weights
    if model.every(Expand):
        raise InputError("With a basis, a weight is no longer one pixel's. Set the basis to none.")
    if model.kernel:
        sizes = np.abs(weights).max(axis=0)
        heaviest = np.argsort(-sizes, kind="stable")[:most]
        vectors = model.kernel.vectors[heaviest] * model.scale.divisor + model.scale.shift
        places, names = _gallery(scene, [f"{size:.2g}" for size in sizes[heaviest]])
        caption = "This model compares an image with stored ones. These have the largest weights."
        return Figure((_inked(scene, places, vectors), names), caption)
    if len(model.layers) > 1:
        titles = [f"h1.{k + 1}" for k in range(len(weights))]
    else:
        contrasts = model.contrasts(against_last=False)
        titles = [name if other is None else f"{name} vs {other}" for name, other in contrasts]
    places, names = _gallery(scene, titles[:most])
    shades = np.tanh(weights[:most] / (2 * np.sqrt(np.mean(weights**2)) or 1))
    image = signed_images(places, shades.reshape(-1, *_shape(scene)), smooth=False)
    caption = (
        "Ink on a blue pixel raises the score, and on an orange one lowers it. Training units."
    )
    return Figure((image, names), caption + f" The first {most}." * (len(titles) > most))


def worst(scene: Scene) -> Figure:
    snapshot, (rows, choices) = scene.snapshot, judged(scene)
    belief = beliefs(snapshot.predictor.link, rows.scores.T)
    answers, called = rows.answers.astype(np.intp), belief.argmax(axis=0)
    wrong = np.flatnonzero(called != answers)
    if not len(wrong):
        return Figure(caption=f"No mistakes: all {len(answers):,} are right.", choices=choices)
    shortfall = belief[answers[wrong], wrong] - belief[called[wrong], wrong]
    shown, names = (
        wrong[np.argsort(shortfall, kind="stable")[: _room(scene)]],
        class_names(snapshot),
    )
    titles = [f"{names[answers[i]]} as {names[called[i]]}" for i in shown]
    places, words = _gallery(scene, titles + [""] * (_room(scene) - len(shown)))
    image = _inked(scene, places[: len(shown)], snapshot.problem.data.x[rows.rows[shown]])
    caption = (
        f"{len(wrong):,} of {len(answers):,} are misread. The most confident mistakes come first."
    )
    return Figure((image, words), caption + rows.note, choices=choices)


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
    predictor, names = scene.snapshot.predictor, class_names(scene.snapshot)
    (width, height), line = scene.size, scene.line
    drawn: Sequence[Stroke] = scene.options.get("strokes", ())
    side = max(20, int(min(0.56 * width, height - 5 * line)))
    box, small = (6.0, 6.0 + side, 6.0, 6.0 + side), 3.6 * line
    if scene.memo.get("strokes") != drawn:
        image = scanned(drawn, _shape(scene)) if drawn else np.zeros(_shape(scene))
        scene.memo.update(strokes=drawn, row=(_full_ink(scene) * image).reshape(1, -1))
    row = scene.memo["row"]
    frames = np.array([box, (6, 6 + small, side + 14, side + 14 + small)])
    marks: list[Mark] = [
        _inked(scene, frames, np.vstack([0 * row, row])),
        labels(small + 12, side + 14 + small - 0.5 * line, ["what it sees"], across=0),
    ]
    for stroke in drawn:
        x, y = 6 + side * np.array([*stroke, np.add(stroke[-1], 1e-3)]).T
        marks.append(Curves(x, y, "ink", side / 16))
    if not drawn:
        marks.append(labels(6 + side / 2, 6 + side / 2, ["Draw here"]))

    outputs = predictor.outputs(row)[0] * bool(drawn)
    shown = np.sort(np.argsort(-outputs, kind="stable")[: max(2, int(height / line) - 1)])
    chances = outputs[shown] / (1 if predictor.has_probabilities else len(names) - 1)
    pitch, left = min(2.2 * line, (height - 8) / len(shown)), side + 12 + 1.3 * line
    y, length = 6 + pitch * (np.arange(len(shown)) + 0.5), width - left - 2.5 * line
    bars = boxes(left, left + length * chances, y - 0.3 * pitch, y + 0.3 * pitch)
    figures = [f"{v:.0%}" if predictor.has_probabilities else f"{v:.0f}" for v in outputs[shown]]
    marks += [
        Bars(boxes(left, left + length, bars[:, 2], bars[:, 3]), "muted", opacity=0.12),
        Bars(bars, "train"),
        labels(left - 5, y, [names[k] for k in shown], "ink", across=1, room=1.3 * line),
        labels(width - 3, y, figures if drawn else [""] * len(y), "ink", across=1),
    ]
    place = box[1] - 3.6 * line, box[1], side + 14.0, side + 14 + 1.5 * line
    clear = Spot(place, "Wipe the pad", "Clear", options={"strokes": ()})
    measure = "probability" if predictor.has_probabilities else "votes"
    caption = f"Draw one of the classes. The bars are the model's {measure} for each."
    if drawn and np.ptp(outputs):
        caption = f"The model reads this as {names[outputs.argmax()]}. The bars are its {measure}."
    return Figure(tuple(marks), caption, spots=(clear,), pad=box)
