"""Axes in the user's own terms: numbers, a category's levels, or dates."""

import math

import numpy as np
import pyqtgraph as pg

from sketchfit.engine.data.dataset import Feature
from sketchfit.ui.canvas.plane import Range
from sketchfit.ui.canvas.readings import shortened

Ticks = list[tuple[float, str]]

_PIXELS_A_TICK = 90
# numpy's name for a unit, its length in days, and the counts of it that make a round step.
_DATE_STEPS = (
    ("s", 1 / 86400, (1, 5, 15, 30)),
    ("m", 1 / 1440, (1, 5, 15, 30)),
    ("h", 1 / 24, (1, 3, 6, 12)),
    ("D", 1, (1, 2, 7, 14)),
    ("M", 30.4, (1, 2, 3, 6)),
    ("Y", 365.25, (1, 2, 5, 10, 20, 50, 100, 500, 2000)),
)


def mark_axis(axis: pg.AxisItem, feature: Feature, span: Range, pixels: float) -> None:
    most = max(2, int(pixels / _PIXELS_A_TICK))
    ticks = None
    if feature.kind == "category":
        ticks = _level_ticks(feature.levels, span, 2 * most)
    elif feature.kind == "date":
        ticks = date_ticks(span, most)
    axis.setTicks(None if ticks is None else [ticks])


def number_texts(values: list[float], scale: float, spacing: float) -> list[str]:
    """With digits enough to tell neighbours apart. pyqtgraph's own stop at six."""
    if not values:
        return []
    size, step = max(spacing, *map(abs, values)), math.floor(math.log10(spacing) + 1e-9)
    step -= abs(spacing / 10.0**step - 2.5) < 0.01
    if 1e-4 <= size < 1e9:
        return [f"{round(value, -step) + 0.0:,.{max(0, -step)}f}" for value in values]
    digits = math.floor(math.log10(size)) - step + 1
    return [f"{round(value, -step) + 0.0:.{digits}g}" for value in values]


def widest_text(feature: Feature, span: Range) -> str:
    """About the longest label that the axis will have."""
    if feature.kind == "date":
        return "2000-00-00"
    if feature.levels:
        return max((text for _, text in _level_ticks(feature.levels, span, 50)), key=len)
    spacing = 10.0 ** math.floor(math.log10((span[1] - span[0]) / 4))
    return max("-0.00", *number_texts(list(span), 1, spacing), key=len)


def date_ticks(span: Range, most: int) -> Ticks | None:
    """None beyond the calendar, where plain numbers must do."""
    if max(map(abs, span)) > 3e6:
        return None
    fitting = (
        (unit, count)
        for unit, days, counts in _DATE_STEPS
        for count in counts
        if days * count * most >= span[1] - span[0]
    )
    unit, count = next(fitting, ("Y", 10_000))
    kind = f"datetime64[{unit}]"
    first, last = (np.array(span) * 86400).astype("datetime64[s]").astype(kind).astype(np.int64)
    offset = 1970 if unit == "Y" else 0
    moments = np.arange(first - (first + offset) % count, last + 1, count).astype(kind)
    days = moments.astype("datetime64[s]").astype(np.int64) / 86400
    texts = np.datetime_as_string(moments.astype("datetime64[m]") if unit == "h" else moments)
    # Midnight shows its date, and any other time only itself.
    return [
        (float(day), str(text).split("T")[0 if day % 1 == 0 else -1])
        for day, text in zip(days, texts, strict=True)
    ]


def _level_ticks(levels: tuple[str, ...], span: Range, most: int) -> Ticks:
    step = 1 + int(min(span[1] - span[0], len(levels)) // (most + 1))
    return [(k, shortened(levels[k], 12)) for k in range(0, len(levels), step)]
