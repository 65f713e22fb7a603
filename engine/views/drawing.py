"""Small pieces that many views are made of."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from sketchfit.engine.data.cells import label_text
from sketchfit.engine.export.notation import Notation
from sketchfit.engine.marks import Choice, Colour, Curves, Images, Labels, Span
from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.engine.typedefs import Floats
from sketchfit.engine.views.scene import Scene

SIGNS: tuple[Colour, Colour] = ("negative", "positive")


def number(value: float, digits: int = 4) -> str:
    return Notation(digits).number(float(value) + 0.0).text


def class_names(snapshot: Snapshot) -> list[str]:
    return [label_text(label) for label in snapshot.problem.classes or ()]


def choice(scene: Scene, key: str, label: str, items: Sequence[str], usual: int = 0) -> Choice:
    """What the user chose, if it is still on offer."""
    chosen = scene.options.get(key, usual)
    return Choice(key, label, tuple(items), chosen if 0 <= chosen < len(items) else usual)


def broken(lines: ArrayLike) -> Floats:
    """Rows of values as one array, with a NaN after each row."""
    rows = np.asarray(lines, float)
    return np.column_stack([rows, np.full(len(rows), np.nan)]).ravel()


def strokes(x0: ArrayLike, x1: ArrayLike, y0: ArrayLike, y1: ArrayLike) -> tuple[Floats, Floats]:
    """The x and y of separate straight lines."""
    ends = boxes(x0, x1, y0, y1)
    return broken(ends[:, :2]), broken(ends[:, 2:])


def rule(x: Span, y: Span, label: str = "") -> Curves:
    """A thin line to judge other marks against."""
    return Curves(np.array(x), np.array(y), "muted", 1, dashed=True, label=label)


def boxes(x0: ArrayLike, x1: ArrayLike, y0: ArrayLike, y1: ArrayLike) -> Floats:
    return np.column_stack(np.broadcast_arrays(x0, x1, y0, y1)).astype(float)


def labels(
    x: ArrayLike,
    y: ArrayLike,
    texts: Sequence[str],
    colour: Colour = "muted",
    across: float = 0.5,
    room: float = 200,
) -> Labels:
    xs, ys = (np.broadcast_to(np.asarray(values, float), len(texts)) for values in (x, y))
    return Labels(xs, ys, texts, colour, (across, 0.5), room)


def signed_images(places: Floats, values: Floats, smooth: bool = True) -> Images:
    """Framed pictures of values from −1 to 1."""
    return Images(places, np.abs(values), (values > 0) * 1, SIGNS, smooth, framed=True)


def relative(values: Floats) -> Floats:
    """Each of [images, rows, columns] over its own largest size."""
    sizes = np.abs(np.nan_to_num(values)).max(axis=(1, 2), keepdims=True)
    return values / np.where(sizes > 0, sizes, 1)


def round_up(size: float) -> float:
    """The next of 1, 1.5, 2, 3, 5, 7.5, 10 …, so that a scale changes seldom."""
    if not 1e-300 < size < 1e300:
        return 1.0
    decade = 10.0 ** math.floor(math.log10(size))
    return next(step * decade for step in (1, 1.5, 2, 3, 5, 7.5, 10) if step * decade >= size)


def span_of(values: Floats, margin: float = 0.06) -> Span:
    finite = values[np.abs(values) < 1e150]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    room = margin * (high - low) if high - low > 1e-11 * abs(low) else max(1.0, 0.1 * abs(low))
    return low - room, high + room


def steady(scene: Scene, key: object, values: Floats) -> Span:
    """A span round the values that stays as it was while they still suit it."""
    low, high = span_of(values, 0.03)
    was: Span = scene.memo.get(("span", key), (0, 0))
    if not (was[0] <= low and high <= was[1] and 1.8 * (high - low) > was[1] - was[0]):
        was = scene.memo["span", key] = span_of(values, 0.15 if scene.moving else 0.06)
    return was


def decades(span: Span) -> Span:
    """Just past whole powers of ten, round a span of logarithms."""
    return math.floor(span[0]) - 0.15, math.ceil(span[1]) + 0.15


def contour(xs: Floats, ys: Floats, heights: Floats, *levels: float) -> tuple[Floats, Floats]:
    """The x and y of the lines along which heights [ys, xs] are at these levels."""
    from contourpy import contour_generator

    tracer = contour_generator(xs, ys, heights, line_type="ChunkCombinedNan", corner_mask=False)
    parts = [np.empty((0, 2))]
    for level in levels:
        if (points := tracer.lines(level)[0][0]) is not None:
            parts += [np.asarray(points), np.full((1, 2), np.nan)]
    x, y = np.concatenate(parts).T
    return x, y


@lru_cache(maxsize=16)
def smoothing(coarse: int, fine: int) -> Floats:
    """[fine, coarse]: from evenly spaced values to more, along the cubic through four at a time."""
    places = np.linspace(0, coarse - 1, fine)
    first = np.clip(places.astype(int) - 1, 0, coarse - 4)
    matrix = np.zeros((fine, coarse))
    for k in range(4):
        others = np.delete(np.arange(4), k)
        shares = ((places - first)[:, None] - others) / (k - others)
        matrix[np.arange(fine), first + k] = shares.prod(axis=1)
    return matrix
