"""Predictions as CSV: a row for each row of the input."""

import csv
import io
from collections.abc import Iterable, Sequence

from pydantic_core import to_json

from sketchfit.engine.data.cells import inert
from sketchfit.engine.prediction.predictor import Predictor
from sketchfit.engine.typedefs import Floats, Ints, Label


def predictions_csv(
    predictor: Predictor, x: Floats, probabilities: bool = False, ids: Ints | None = None
) -> str:
    """The column `prediction` for a matrix like `Dataset.x`, and if asked, `p(class)` for each.

    With `ids`, a first column `row` holds them.
    """
    columns = [] if ids is None else [("row", _numbers(ids))]
    if labels := predictor.classes:
        cells = {label: csv_text([[label]])[:-1] for label in labels}
        columns.append(("prediction", [cells[label] for label in predictor.decide(x).tolist()]))
    else:
        columns.append(("prediction", _numbers(predictor.decide(x))))
    if probabilities:
        shares = zip(labels or (), predictor.probabilities(x).T, strict=True)
        columns += [(f"p({label})", _numbers(values)) for label, values in shares]
    header, texts = zip(*columns, strict=True)
    lines = map(",".join, zip(*texts, strict=True)) if len(texts) > 1 else texts[0]
    return csv_text([header]) + "\n".join([*lines, ""])


def csv_text(rows: Iterable[Sequence[Label | None]]) -> str:
    """Rows as CSV, in which no text can run as a spreadsheet formula."""
    lines = []
    for row in rows:
        # With its default line ending, the writer quotes cells that hold either kind of break.
        csv.writer(line := io.StringIO()).writerow(
            inert(cell) if isinstance(cell, str) else cell for cell in row
        )
        lines.append(line.getvalue()[:-2] + "\n")
    return "".join(lines)


def _numbers(values: Floats | Ints) -> list[str]:
    """Exact and shortest, like `repr`, but several times quicker."""
    return to_json(values.tolist()).decode()[1:-1].split(",") if len(values) else []
