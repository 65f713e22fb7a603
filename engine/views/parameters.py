"""What a model has learned, as a table, as bars and as an equation."""

import numpy as np

from sketchfit.engine.export.equation import equation_lines
from sketchfit.engine.export.parameters import parameter_table
from sketchfit.engine.marks import Bars, Curves, Figure, Formula, Mark, Table
from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.engine.views.drawing import (
    boxes,
    choice,
    class_names,
    labels,
    number,
    round_up,
    strokes,
)
from sketchfit.engine.views.rounding import tidied
from sketchfit.engine.views.scene import Scene

_MOST_ROWS, _MOST_COLUMNS, _MOST_BARS = 200, 12, 120


def true_coefficients(snapshot: Snapshot) -> list[float | None]:
    """For each term, the generator's own coefficient. Empty if it knows none of them."""
    truth = snapshot.problem.data.truth
    if not truth or snapshot.predictor.link.name != "identity":
        return []
    terms, known = snapshot.description.get("terms", ()), truth.coefficients
    if not any(term in known for term in terms if term != "1"):
        return []
    # If the model has all of the truth's terms, it has no need of any other.
    complete = all(term in terms for term, value in known.items() if value)
    return [float(known[term]) if term in known else 0.0 if complete else None for term in terms]


def parameters(scene: Scene) -> Figure:
    table = parameter_table(tidied(scene.snapshot), _MOST_ROWS)
    truths = true_coefficients(scene.snapshot)
    header, rows = table.columns[:_MOST_COLUMNS], [row[:_MOST_COLUMNS] for row in table.rows]
    if truths:
        header, rows = [*header, "true"], [[*r, t] for r, t in zip(rows, truths, strict=False)]
    cells = [
        [number(c) if isinstance(c, float) else "" if c is None else str(c) for c in row]
        for row in rows
    ]
    caption = table.note
    if len(rows) < table.total_rows or len(table.columns) > _MOST_COLUMNS:
        caption += f" This is the start of {table.total_rows:,} rows; export CSV for it all."
    return Figure(blocks=(Table(header, cells),), caption=caption)


def equation(scene: Scene) -> Figure:
    """One formula with as many lines and terms as suit `options["letters"]`."""
    snapshot, room = tidied(scene.snapshot), scene.options.get("letters", 110)
    terms = max(2, room // 9)
    while True:
        lines = equation_lines(snapshot, 4, terms, latex=False)
        length = sum(map(len, lines[:2]))
        if length <= room or terms == 2:
            break
        terms = max(2, min(terms - 1, int(terms * room / length) + 1))
    count = max(1, int(np.searchsorted(np.cumsum([len(line) + 4 for line in lines]), room + 5)))
    latex, more = equation_lines(snapshot, 4, terms), count < len(lines)
    formula = Formula(
        r",\quad ".join(latex[:count] + [r"\cdots"] * more),
        ";  ".join(lines[:count] + ["…"] * more),
    )
    return Figure(blocks=(formula,))


def coefficients(scene: Scene) -> Figure:
    snapshot, (width, height), line = scene.snapshot, scene.size, scene.line
    description, classes = tidied(snapshot).description, class_names(snapshot)
    contrasts = [f"{name} against {classes[-1]}" for name in classes[:-1]]
    row = choice(scene, "class", "Log-odds of", contrasts[:100])
    values, truths = description["coefficients"][row.chosen], true_coefficients(snapshot)
    shown = np.sort(np.argsort(-np.abs(values), kind="stable")[:_MOST_BARS])
    names, values = [description["terms"][j] for j in shown], values[shown]
    true = np.array(truths, float)[shown] if truths else np.zeros(0)
    errors = description["std_errors"][row.chosen][shown] if "std_errors" in description else 0
    reach = np.nan_to_num(np.concatenate([values - errors, values + errors, true, [0]]))
    scale = round_up(float(np.abs(reach).max()))
    low, high = (scale * np.ceil(4 * side / scale) / 4 for side in (-reach.min(), reach.max()))

    left = min(0.36 * width, 12 + 0.42 * line * max(map(len, names)))
    stretch = (width - left - 4.2 * line - 6) / (low + high or 1)
    zero, pitch = left + 6 + stretch * low, min(3.4 * line, (height - 8) / len(shown))
    y = 4 + pitch * (np.arange(len(shown)) + 0.5)
    top, bottom = y - 0.36 * pitch, y + (0.06 if truths else 0.36) * pitch
    named = slice(None, None, int(np.ceil(0.85 * line / pitch)))
    marks: list[Mark] = [
        Bars(boxes(zero, zero + stretch * values, top, bottom), "fit", "learned" * bool(truths)),
        Curves(*strokes(zero, zero, 2, y[-1] + pitch / 2 + 2), "muted", 1),
        labels(left, y[named], names[named], "ink", across=1, room=left - 2),
        labels(width - 4, y[named], [number(value, 3) for value in values[named]], "ink", across=1),
    ]
    if truths:
        beside = boxes(zero, zero + stretch * true, y + 0.1 * pitch, y + 0.36 * pitch)
        marks.append(Bars(beside, "truth", "true"))
    if np.any(errors):
        least, most = zero + stretch * (values - errors), zero + stretch * (values + errors)
        whiskers = strokes(least, most, (top + bottom) / 2, (top + bottom) / 2)
        marks.append(Curves(*whiskers, "ink", 1.5, label="± 1 std error"))
    cut = f" The {len(shown)} largest are shown." * (len(shown) < len(description["terms"]))
    choices = (row,) if len(classes) > 2 else ()
    return Figure(tuple(marks), f"In your own units.{cut}", choices=choices)
