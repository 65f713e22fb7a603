"""Predictions as CSV: a row for each row of the input."""

from sketchfit.engine.data.cells import csv_cell, csv_of_columns, number_texts
from sketchfit.engine.prediction.predictor import Predictor
from sketchfit.engine.typedefs import Floats, Ints


def predictions_csv(
    predictor: Predictor, x: Floats, probabilities: bool = False, ids: Ints | None = None
) -> str:
    """The column `prediction` for a matrix like `Dataset.x`, and if asked, `p(class)` for each.

    With `ids`, a first column `row` holds them.
    """
    columns = [] if ids is None else [("row", number_texts(ids.tolist()))]
    answers = predictor.decide(x).tolist()
    if labels := predictor.classes:
        cells = {label: csv_cell(label) for label in labels}
        columns.append(("prediction", [cells[label] for label in answers]))
    else:
        columns.append(("prediction", number_texts(answers)))
    if probabilities:
        shares = zip(labels or (), predictor.probabilities(x).T.tolist(), strict=True)
        columns += [(f"p({label})", number_texts(values)) for label, values in shares]
    return csv_of_columns(columns)
