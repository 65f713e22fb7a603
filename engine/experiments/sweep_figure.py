"""A sweep so far, as marks: a curve for one setting, a heat map for two.

The i-th value of an axis is drawn at i, so rounding a position gives the place of a cell.
"""

from dataclasses import replace

import numpy as np

from sketchfit.engine import marks
from sketchfit.engine.experiments.sweep import Cell, Place, Sweep
from sketchfit.engine.experiments.sweep_axes import Axis
from sketchfit.engine.marks import Area, Curves, Dots, Figure, Images, Labels, Mark, Spot
from sketchfit.engine.typedefs import Floats

_MOST_TICKS = 15
_MOST_COLUMNS, _MOST_ROWS = 10, 18  # that leave room for a number in each cell


def sweep_figure(sweep: Sweep, chosen: Place | None = None) -> Figure:
    cells = [cell for cell in sweep.cells.values() if not cell.trouble]
    draw = _curve if len(sweep.axes) == 1 else _heat_map
    figure = draw(sweep, cells, chosen)
    assert figure.axes
    spots = []
    for place in sweep.places:
        spans = [(i - 0.5, i + 0.5) for i in place] + [figure.axes[1].span]
        spots.append(Spot((*spans[0], *spans[1]), "", options={"place": place}))
    return replace(figure, spots=tuple(spots))


def score_text(sweep: Sweep, score: float) -> str:
    return f"{score:.3g}" if sweep.data.classes is None else f"{score:.1%}"


def cell_text(sweep: Sweep, place: Place) -> str:
    values = ", ".join(
        f"{axis.declared.setting.symbol or axis.name.replace('_', ' ')} = {axis.texts[i]}"
        for axis, i in zip(sweep.axes, place, strict=True)
    )
    if (cell := sweep.cells.get(place)) is None or cell.trouble:
        return f"{values}: {cell.trouble if cell else 'not scored yet.'}"
    validation, spread, train = (
        score_text(sweep, score) for score in (cell.validation, cell.spread, cell.train)
    )
    limit = " Step limit reached." * cell.at_limit
    return f"{values}: {validation} ± {spread}, training {train}.{limit}"


def _curve(sweep: Sweep, cells: list[Cell], chosen: Place | None) -> Figure:
    (axis,) = sweep.axes
    x = np.arange(len(axis.values), dtype=float)
    train, validation, spread = scores = np.full((3, len(x)), np.nan)
    for cell in cells:
        scores[:, cell.place[0]] = cell.train, cell.validation, cell.spread
    low, high = validation - spread, validation + spread
    classifies = sweep.data.classes is not None
    # One wild fit would flatten the rest of a linear scale.
    log = not classifies and bool(cells) and 0 < 30 * np.nanmin(validation) < np.nanmax(validation)
    lines = np.array([train, validation, low, high])
    if log:
        lines = np.log10(np.maximum(lines, np.nanmin(validation) / 10))
    else:
        lines = 100 * lines.clip(0, 1) if classifies else lines.clip(0)
    train, validation, low, high = lines
    bottom, top = (np.nanmin(lines), np.nanmax(lines)) if cells else (0, 100 if classifies else 1)
    margin = 0.08 * (top - bottom) or 1.0

    drawn: list[Mark] = [
        Dots(x, train, "train", 7),
        Dots(x, validation, "test", 8),
    ]
    if axis.declared.kind not in ("choice", "switch"):
        drawn += [
            Area(x, low, high, "test"),
            Curves(x, train, "train"),
            Curves(x, validation, "test"),
        ]
    if sweep.varies_settings and (best := sweep.best):
        at = list(best.place)
        drawn.append(Dots(x[at], validation[at], "ink", 16, "ring"))
    if chosen:
        ends = np.array([bottom - margin, top + margin])
        drawn.append(Curves(np.full(2, chosen[0]), ends, "muted", 1.2, dashed=True))
    failed = [cell.place[0] for cell in sweep.cells.values() if cell.trouble]
    drawn.append(Dots(x[failed], np.full(len(failed), bottom), "warning", 9, "cross"))
    up = marks.Axis(sweep.metric + ", %" * classifies, (bottom - margin, top + margin), log)
    return Figure(tuple(drawn), axes=(_along(axis), up))


def _heat_map(sweep: Sweep, cells: list[Cell], chosen: Place | None) -> Figure:
    columns, rows = (len(axis.values) for axis in sweep.axes)
    strength = np.zeros((1, rows, columns))
    if cells:
        x, y = np.transpose([cell.place for cell in cells])
        strength[0, y, x] = 0.06 + 0.56 * _merit(sweep, cells)
    box = np.array([[-0.5, columns - 0.5, -0.5, rows - 0.5]])
    drawn: list[Mark] = [Images(box, strength, np.zeros(strength.shape, int), ("train",), False)]
    if (done := list(sweep.cells.values())) and columns <= _MOST_COLUMNS and rows <= _MOST_ROWS:
        across, up = np.array([cell.place for cell in done], float).T
        texts = ["×" if cell.trouble else score_text(sweep, cell.validation) for cell in done]
        drawn.append(Labels(across, up, texts, "ink"))
    if best := sweep.best:
        drawn.append(Curves(*_outline(best.place, 0.47), "ink", 2.0))
    if chosen:
        drawn.append(Curves(*_outline(chosen, 0.42), "ink", 1.2, dashed=True))
    return Figure(tuple(drawn), axes=(_along(sweep.axes[0]), _along(sweep.axes[1])))


def _merit(sweep: Sweep, cells: list[Cell]) -> Floats:
    """From 0 for the worst to 1 for the best, by rank, so that the good cells can be told apart."""
    scores = [cell.validation * (-1 if sweep.data.classes is None else 1) for cell in cells]
    distinct, ranks = np.unique(scores, return_inverse=True)
    return (ranks + 1) / len(distinct)


def _outline(place: Place, reach: float) -> tuple[Floats, Floats]:
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) * reach + place
    return corners[:, 0], corners[:, 1]


def _along(axis: Axis) -> marks.Axis:
    setting, count = axis.declared.setting, len(axis.values)
    ticks = tuple(enumerate(axis.texts))[:: 1 + (count - 1) // _MOST_TICKS]
    label = f"{setting.label} {setting.symbol}".strip()
    return marks.Axis(label, (-0.5, count - 0.5), ticks=ticks)
