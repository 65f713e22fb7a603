"""How well the predictions match: where the mistakes fall, and what shape the errors have."""

import numpy as np

from sketchfit.engine.errors import InputError
from sketchfit.engine.marks import Axis, Bars, Choice, Curves, Dots, Figure, Images, Mark
from sketchfit.engine.maths.losses import log_probabilities
from sketchfit.engine.training.metrics import area_under_roc, confusion_matrix, ranking_scores
from sketchfit.engine.typedefs import Bools, Floats
from sketchfit.engine.views.drawing import (
    boxes,
    choice,
    class_names,
    labels,
    number,
    round_up,
    rule,
    span_of,
    steady,
)
from sketchfit.engine.views.effort import Scored, scored, spread
from sketchfit.engine.views.plane import beliefs
from sketchfit.engine.views.scene import Scene

_MOST_DOTS, _MOST_CLASSES, _MOST_CURVES = 1500, 100, 12
_BINS = 25


def judged(scene: Scene) -> tuple[Scored, tuple[Choice, ...]]:
    """The rows of the side that the user chose, for a classifier that has made up its mind."""
    sides = scene.snapshot.sides
    side = choice(scene, "side", "Rows", sides, len(sides) - 1)
    rows = scored(scene, sides[side.chosen])
    if not rows.scores.any():
        raise InputError("The model favours no class yet. Train it first.")
    return rows, (side,) * (len(sides) > 1)


def confusion(scene: Scene) -> Figure:
    names, (width, height), line = class_names(scene.snapshot), scene.size, scene.line
    count = len(names)
    if count > _MOST_CLASSES:
        raise InputError(f"The matrix is drawn for up to {_MOST_CLASSES} classes.")
    rows, choices = judged(scene)
    called = beliefs(scene.snapshot.predictor.link, rows.scores.T).argmax(axis=0)
    counts = confusion_matrix(rows.answers.astype(np.intp), called, count)
    margin = min(0.28 * width, max(2.8 * line, 10 + 0.45 * line * max(map(len, names))))
    top = 2.4 * line
    cell = max(1, min((width - margin - 8) / count, (height - top - 4) / count, 7 * line))
    top += max(0, (height - top - cell * count) / 3)
    left = margin + (width - margin - 8 - cell * count) / 2
    xs, ys = (start + cell * (np.arange(count) + 0.5) for start in (left, top))
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    box = boxes(left, left + cell * count, top, top + cell * count)
    named = slice(None, None, int(np.ceil(0.8 * line / cell)))
    shading = 0.6 * np.sqrt(shares)[None], np.eye(count, dtype=int)[None]
    marks: list[Mark] = [
        Images(box, *shading, ("warning", "train"), smooth=False, framed=True),
        labels(xs.mean(), top - 1.8 * line, ["predicted"]),
        labels(left - 6, top - 0.7 * line, ["actual"], across=1),
        labels(xs[named], top - 0.7 * line, names[named], "ink", room=max(cell, line)),
        labels(left - 6, ys[named], names[named], "ink", across=1, room=left - 8),
    ]
    if cell >= 0.42 * line * len(str(counts.max())) and cell >= 0.8 * line:
        i, j = np.nonzero((counts > 0) | (count <= 5))
        marks.append(labels(xs[j], ys[i], [str(value) for value in counts[i, j]], "ink"))
    right, total = int(counts.trace()), int(counts.sum())
    caption = f"{right:,} of {total:,} are right ({right / total:.1%}): those on the diagonal."
    return Figure(tuple(marks), caption + rows.note, choices=choices)


def roc_curve(positive: Bools, scores: Floats) -> tuple[Floats, Floats]:
    """The false and the true positive rate, as the threshold falls past each score."""
    thresholds = np.unique(scores[spread(len(scores), 600)])[::-1]
    rates = []
    for group in np.sort(scores[~positive]), np.sort(scores[positive]):
        rates.append(
            np.concatenate([[0], 1 - np.searchsorted(group, thresholds) / len(group), [1]])
        )
    return rates[0], rates[1]


def roc(scene: Scene) -> Figure:
    snapshot, (rows, choices) = scene.snapshot, judged(scene)
    link, names = snapshot.predictor.link, class_names(snapshot)
    picked = spread(len(rows.rows), 100_000)
    scores, answers = rows.scores[picked], rows.answers[picked]
    outputs = link.apply(scores) if link.name == "vote" else log_probabilities(scores)
    ranking = ranking_scores(scores, outputs)
    marks: list[Mark] = [rule((0, 1), (0, 1))]
    for k in [1] if len(names) == 2 else range(min(len(names), _MOST_CURVES)):
        positive, slot = answers == k, int(snapshot.problem.slots[k])
        if 0 < positive.sum() < len(positive):
            label = f"{names[k]}: {area_under_roc(positive, ranking[:, k]):.3f}"
            marks.append(Curves(*roc_curve(positive, ranking[:, k]), slot, 1.8, label=label))
            called = outputs.argmax(axis=1) == k
            marks.append(
                Dots(called[~positive].mean()[None], called[positive].mean()[None], slot, 8)
            )
    caption = (
        "Each class against the rest, with the area under its curve. A dot is the model's call."
    )
    note = rows.note or f" A sample of {len(picked):,} rows." * (len(picked) < len(rows.rows))
    axes = Axis("false positive rate", (-0.03, 1.03)), Axis("true positive rate", (-0.03, 1.03))
    return Figure(tuple(marks), caption + note, axes, choices=choices)


def _fitted(scene: Scene, most: float) -> tuple[list[tuple[Floats, Floats]], str]:
    """The answers and the predictions of each side, and a note if they are a sample."""
    sides, link = [], scene.snapshot.predictor.link
    for side in scene.snapshot.sides:
        rows = scored(scene, side)
        picked = spread(len(rows.rows), most)
        sides.append((rows.answers[picked], link.apply(rows.scores[picked])[:, 0]))
    count = sum(len(answers) for answers, _ in sides)
    return sides, f" A sample of {count:,} rows." * (count < len(scene.snapshot.problem.data))


def _scatter(scene: Scene, sides: list[tuple[Floats, Floats]]) -> list[Mark]:
    size = 6 if len(sides[0][0]) < 400 else 4
    return [
        Dots(x, y, side, size, label=side if len(sides) > 1 else "", opacity=0.65)
        for side, (x, y) in zip(scene.snapshot.sides, sides, strict=True)
    ]


def _reach(errors: Floats) -> float:
    return round_up(1.02 * float(np.abs(errors[np.isfinite(errors)]).max(initial=0)))


def residual_histogram(scene: Scene) -> Figure:
    sides, note = _fitted(scene, np.inf)
    errors = [answers - predicted for answers, predicted in sides]
    reach = _reach(np.concatenate(errors))
    edges = np.linspace(-reach, reach, _BINS + 1)
    shares = [100 * np.histogram(side, _BINS, (-reach, reach))[0] / len(side) for side in errors]
    marks: list[Mark] = [
        Bars(boxes(edges[:-1], edges[1:] - reach / 150, 0, shares[0]), "train", "train", 0.6)
    ]
    if len(shares) > 1:
        steps = np.concatenate([[0], shares[1].repeat(2), [0]])
        marks.append(Curves(edges.repeat(2), steps, "test", 1.6, label="test"))
    mean, deviation = errors[0].mean(), errors[0].std()
    x = np.linspace(-reach, reach, 150)
    bell = np.exp(-(((x - mean) / deviation) ** 2) / 2) / (deviation * np.sqrt(2 * np.pi))
    marks.append(Curves(x, 100 * bell * 2 * reach / _BINS, "ink", 1.2, True, "normal curve"))
    axes = (
        Axis("actual − predicted", (-reach, reach)),
        Axis("% of rows", (0, round_up(1.05 * float(np.max(shares))))),
    )
    mean *= abs(mean) > 1e-9 * deviation  # any less is rounding error
    caption = f"Training rows: mean {number(mean, 3)}, deviation {number(deviation, 3)}."
    return Figure(tuple(marks), caption + note, axes)


def predicted(scene: Scene) -> Figure:
    sides, note = _fitted(scene, _MOST_DOTS)
    across = span_of(np.concatenate([answers for answers, _ in sides]))
    up = steady(scene, "up", np.concatenate([across, *(guesses for _, guesses in sides)]))
    target = scene.snapshot.problem.data.target
    axes = Axis(f"actual {target}", across), Axis("predicted", up)
    marks = rule(across, across), *_scatter(scene, sides)
    return Figure(marks, f"A perfect prediction lies on the dashed line.{note}", axes)


def residual_plot(scene: Scene) -> Figure:
    sides, note = _fitted(scene, _MOST_DOTS)
    sides = [(guesses, answers - guesses) for answers, guesses in sides]
    across = steady(scene, "across", np.concatenate([guesses for guesses, _ in sides]))
    reach = _reach(np.concatenate([errors for _, errors in sides]))
    axes = Axis("predicted", across), Axis("actual − predicted", (-reach, reach))
    caption = "A good fit leaves a level, even band. A bend or a funnel is something it missed."
    return Figure((rule(across, (0, 0)), *_scatter(scene, sides)), caption + note, axes)
