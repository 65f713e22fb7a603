"""Draw the gallery's thumbnails. Run it after changing engine/examples/examples.toml."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
from contourpy import contour_generator

from sketchfit.engine.examples import Example, examples
from sketchfit.engine.examples.thumbnails import FILE, SIDE
from sketchfit.engine.experiments.lab import Lab
from sketchfit.engine.training.run import Run
from sketchfit.engine.typedefs import Floats

Stored = dict[str, Any]
_WHOLE = [[0, SIDE, 0, SIDE]]
_MOST_DOTS = 160


class Sheet:
    """A thumbnail's square, stretched over some points with a margin."""

    def __init__(self, x: Floats, y: Floats, margin: float = 0.12) -> None:
        low, high = np.array([x.min(), y.min()]), np.array([x.max(), y.max()])
        self.low, self.high = low - margin * (high - low), high + margin * (high - low)

    def along(self, axis: int, count: int) -> Floats:
        """The middles of `count` equal cells."""
        return self.low[axis] + (np.arange(count) + 0.5) / count * (self.high - self.low)[axis]

    def grid(self, columns: int, rows: int) -> Floats:
        return np.stack(np.meshgrid(self.along(0, columns), self.along(1, rows)), -1).reshape(-1, 2)

    def mark(self, kind: str, x: Floats, y: Floats, **fields: Any) -> Stored:
        places = SIDE * (np.column_stack([x, y]) - self.low) / (self.high - self.low)
        x, y = places.clip(-4 * SIDE, 4 * SIDE).round().astype(int).T
        return {"kind": kind, "x": x.tolist(), "y": y.tolist(), **fields}

    def contours(self, heights: Floats, levels: Any, **fields: Any) -> Iterator[Stored]:
        rows, columns = heights.shape
        tracer = contour_generator(self.along(0, columns), self.along(1, rows), heights)
        for level in levels:
            for line in map(np.asarray, tracer.lines(level)):
                yield self.mark("Curves", *np.vstack([line[::2], line[-1]]).T, **fields)


def image(strength: Floats, which: Any, colours: list[Any], **fields: Any) -> Stored:
    cells = {"strength": strength.round(2).tolist(), "which": which.astype(int).tolist()}
    return {"kind": "Images", "boxes": _WHOLE, **cells, "colours": colours, **fields}


def curve(example: Example, run: Run) -> Iterator[Stored]:
    data, fitted = run.data, run.now()
    x = data.x[:, 0]
    sheet = Sheet(x, data.y)
    along = sheet.along(0, 120)

    def fit_at(step: int) -> Floats:
        return run.at(step).predictor.outputs(along[:, None])[:, -1]

    if "bands" in example.views:
        for side in (-2, 2):
            edge = fit_at(run.step) + side * fitted.headline[0]
            yield sheet.mark("Curves", along, edge, width=1, opacity=0.5)
    elif "truth" in example.views and data.truth:
        truth = data.truth.values(data.features, along[:, None])
        yield sheet.mark("Curves", along, truth, colour="truth", width=1.2, dashed=True)
    else:
        for seconds in (0.3, 0.7, 1.4):
            step = min(round(seconds * example.speed), run.step)
            yield sheet.mark("Curves", along, fit_at(step), width=1, opacity=0.3)
    yield from dots(run, sheet, x, data.y)
    yield sheet.mark("Curves", along, fit_at(run.step), width=1.8)


def regions(example: Example, run: Run) -> Iterator[Stored]:
    data, predictor = run.data, run.now().predictor
    sheet = Sheet(*data.x.T)
    coarse = predictor.outputs(sheet.grid(32, 20)).reshape(1, 20, 32, -1)
    if data.classes is None:
        height = coarse[..., 0] / np.abs(data.y).max()
        yield image(0.8 * np.abs(height).clip(0, 1), height > 0, ["negative", "positive"])
        yield from dots(run, sheet, *data.x.T)
        return
    sureness = coarse.max(axis=-1) if predictor.has_probabilities else np.full((1, 20, 32), 0.8)
    yield image(
        0.45 * (sureness - 0.4).clip(0), coarse.argmax(axis=-1), [*range(len(data.classes))]
    )
    scores = predictor.scores(sheet.grid(110, 70)).reshape(70, 110, -1)
    if scores.shape[-1] == 1:
        yield from sheet.contours(scores[..., 0], [0], colour="ink", width=1.2)
        if "margins" in example.views:
            yield from sheet.contours(scores[..., 0], [-1, 1], colour="muted", width=1, dashed=True)
    for k in range(1, scores.shape[-1]):
        lead = scores[..., k] - np.delete(scores, k, axis=-1).max(axis=-1)
        yield from sheet.contours(lead, [0], colour="ink", width=1.2)
    yield from dots(run, sheet, *data.x.T)


def dots(run: Run, sheet: Sheet, x: Floats, y: Floats) -> Iterator[Stored]:
    data = run.data
    shown = np.random.default_rng(0).permutation(len(data)) < _MOST_DOTS
    groups: dict[Any, Any] = {"muted": ~data.held_out, "test": data.held_out}
    if data.classes:
        groups = {k: data.y == k for k in range(len(data.classes))}
    for colour, rows in groups.items():
        size = 5 if len(data) <= 60 else 3
        yield sheet.mark("Dots", x[rows & shown], y[rows & shown], colour=colour, size=size)


def paths(example: Example, run: Run) -> Iterator[Stored]:
    lab = Lab()
    lab.open(run)
    if example.race:
        lab.race()
    runs = [(pin.run.advance(), [pin.colour]) for pin in lab.pins] + [(run, "fit")]
    last = 9 if run.state.outcome == "diverged" else 150
    trails = [
        np.array([vars(each.at(step).state)["weights"] for step in range(min(last, each.step))])
        for each, _ in runs
    ]
    sheet = Sheet(*np.vstack(trails).T, margin=0.25)
    objective = vars(run.learner)["objective"]
    costs = np.array([objective.cost(weights) for weights in sheet.grid(110, 70)]).reshape(70, 110)
    levels = costs.min() + np.ptp(costs) * np.linspace(0.05, 0.95, 7) ** 2.5
    yield from sheet.contours(costs, levels, colour="muted", width=1, opacity=0.45)
    for trail, (_, colour) in zip(trails, runs, strict=True):
        yield sheet.mark("Curves", *trail.T, colour=colour, width=1.4)


def digits(run: Run) -> Iterator[Stored]:
    """Two rows of five images."""
    data, (rows, columns) = run.data, np.divmod(np.arange(10), 5)
    images = data.x[:10].reshape(10, *(data.image_shape or ()))
    left, top = SIDE * (0.04 + 0.186 * columns), SIDE * (0.88 - 0.42 * rows)
    boxes = np.column_stack([left, left + 0.176 * SIDE, top, top - 0.34 * SIDE]).round()
    which = np.broadcast_to(data.y[:10, None, None], images.shape)
    yield image(images, which, [*range(10)], smooth=False) | {"boxes": boxes.tolist()}


def thumbnail(example: Example) -> list[Stored]:
    data = example.dataset()
    if not len(data):
        return []
    run = example.model().start(data).advance()
    if data.image_shape:
        return list(digits(run))
    draw = paths if example.thumbnail == "path" else curve if len(data.features) == 1 else regions
    return list(draw(example, run))


if __name__ == "__main__":
    lines = [
        f"{json.dumps(name)}:{json.dumps(thumbnail(example), separators=(',', ':'))}"
        for name, example in examples().items()
    ]
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8", newline="\n")
