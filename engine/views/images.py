"""For data whose features are pixels: the weights, the readings and the mistakes as images."""

import math
from collections.abc import Sequence

import numpy as np

from sketchfit.engine.errors import InputError
from sketchfit.engine.export.anatomy import Anatomy
from sketchfit.engine.marks import Bars, Figure, Images, Mark
from sketchfit.engine.prediction.stages import Expand
from sketchfit.engine.typedefs import Floats, Ints
from sketchfit.engine.views.drawing import boxes, class_names, labels, signed_images
from sketchfit.engine.views.effort import spread
from sketchfit.engine.views.metrics import judged
from sketchfit.engine.views.plane import beliefs
from sketchfit.engine.views.scene import Scene

_MOST_WORST = 32


def image_shape(scene: Scene) -> tuple[int, int]:
    shape = scene.snapshot.problem.data.image_shape
    assert shape
    return shape


def full_ink(scene: Scene) -> float:
    if "ink" not in scene.memo:
        x = scene.snapshot.problem.data.x
        scene.memo["ink"] = float(np.nanmax(x[spread(len(x), 2000)])) or 1.0
    return float(scene.memo["ink"])


def _room(scene: Scene) -> int:
    """How many images can be seen well at once."""
    width, height = scene.size
    return int(np.clip(width // (3.2 * scene.line) * (height // (4 * scene.line)), 1, 60))


def _gallery(scene: Scene, titles: Sequence[str]) -> tuple[Floats, Mark]:
    """The largest boxes that fit, and their titles below them."""
    (width, height), count, line = scene.size, len(titles), scene.line

    def side(columns: int) -> float:
        return min(width / columns - 8, height / math.ceil(count / columns) - line - 6)

    columns = max(range(1, count + 1), key=side)
    size, (row, column) = max(4, int(side(columns))), np.divmod(np.arange(count), columns)
    x = (width / 2 + (column - (columns - 1) / 2) * (size + 8) - size / 2).round()
    pitch = size + line + 6
    y = (4 + (height - pitch * (row[-1] + 1)) / 2 + row * pitch).round()
    names = labels(x + size / 2, y + size + line / 2 + 1, titles, "ink", room=size + 8)
    return boxes(x, x + size, y, y + size), names


def inked(scene: Scene, places: Floats, rows: Floats) -> Images:
    strength = rows.reshape(-1, *image_shape(scene)) / full_ink(scene)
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
        return Figure((inked(scene, places, vectors), names), caption)
    if len(model.layers) > 1:
        titles = [f"h1.{k + 1}" for k in range(len(weights))]
    else:
        contrasts = model.contrasts(against_last=False)
        titles = [name if other is None else f"{name} vs {other}" for name, other in contrasts]
    places, names = _gallery(scene, titles[:most])
    shades = np.tanh(weights[:most] / (2 * np.sqrt(np.mean(weights**2)) or 1))
    image = signed_images(places, shades.reshape(-1, *image_shape(scene)), smooth=False)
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
    shown = wrong[np.argsort(shortfall, kind="stable")[: min(_room(scene), _MOST_WORST)]]
    names = class_names(snapshot)
    titles = [f"{names[answers[i]]} as {names[called[i]]}" for i in shown]
    places, words = _gallery(scene, titles + [""] * (min(_room(scene), _MOST_WORST) - len(shown)))
    image = inked(scene, places[: len(shown)], snapshot.problem.data.x[rows.rows[shown]])
    caption = (
        f"{len(wrong):,} of {len(answers):,} are misread. The most confident mistakes come first."
    )
    return Figure((image, words), caption + rows.note, choices=choices)


def _of_each_class(answers: Floats, count: int) -> Ints:
    """Up to `count` positions: the first few of each class, with the classes in order."""
    classes = np.unique(answers)[:count]
    each = count // len(classes)
    return np.concatenate([np.flatnonzero(answers == k)[:each] for k in classes])


def readings(scene: Scene) -> Figure:
    """The images keep their places, so that the eye can follow each as training goes on."""
    snapshot, problem, side = scene.snapshot, scene.snapshot.problem, scene.snapshot.sides[-1]
    if scene.memo.get("room") != _room(scene):
        picked = _of_each_class(snapshot.answers(side), _room(scene))
        rows = (problem.train_rows if side == "train" else problem.test_rows)[picked]
        scene.memo.update(room=_room(scene), x=problem.data.x[rows], picked=picked)
    x, answers = scene.memo["x"], snapshot.answers(side)[scene.memo["picked"]]
    scores, names = snapshot.predictor.scores(x), class_names(snapshot)
    called = beliefs(snapshot.predictor.link, scores.T).argmax(axis=0)
    decided = bool(snapshot.step and scores.any())
    wrong = (called != answers) & decided
    titles = [f"as {names[k]}" if misread else "" for k, misread in zip(called, wrong, strict=True)]
    places, words = _gallery(scene, titles)
    marks = (
        Bars(places[wrong] + (-3, 3, -3, scene.line + 2), "warning", opacity=0.35),
        inked(scene, places, x),
        words,
    )
    kind = "held-out" if side == "test" else "training"
    verdict = "Train the model to see how it reads them."
    if wrong.any():
        verdict = f"The model misreads the {wrong.sum()} in red."
    elif decided:
        verdict = "The model reads them all rightly."
    return Figure(marks, f"{len(x)} of the {kind} images. {verdict}")
