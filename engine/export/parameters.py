"""The parameters of any model as one table, for the window and for CSV."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from sketchfit.engine.data.cells import csv_text
from sketchfit.engine.export.anatomy import Anatomy
from sketchfit.engine.export.equation import MOST_CANCELLATION
from sketchfit.engine.export.fitted import Fitted
from sketchfit.engine.export.notation import Notation, Piece
from sketchfit.engine.prediction.stages import Activate
from sketchfit.engine.typedefs import Floats

Row = list[str | int | float | None]  # None is an empty cell


@dataclass(frozen=True)
class ParameterTable:
    columns: list[str]
    rows: list[Row]
    note: str  # the units, and what the numbers mean
    total_rows: int  # before any were cut


def parameter_table(fitted: Fitted, most_rows: int | None = None) -> ParameterTable:
    model = Anatomy(fitted)
    if model.has_coefficients:
        return _coefficients(model, most_rows)
    return _vectors(model, most_rows) if model.kernel else _weights(model, most_rows)


def parameters_csv(fitted: Fitted) -> str:
    """The table, and all else that it takes to go from raw values to a prediction."""
    model, table = Anatomy(fitted), parameter_table(fitted)
    columns, rows, kernel = table.columns, table.rows, model.kernel
    inputs = {"value if missing": model.fills}
    inputs |= {"scaling shift": model.scale.shift, "scaling divisor": model.scale.divisor}
    if model.has_coefficients:
        for title, cells in _term_details(model).items():
            columns.append(title)
            for row, cell in zip(rows, cells[-len(rows) :], strict=True):
                row.append(cell)
    elif kernel:
        scores = len(model.layers[0].bias)
        rows += [[title, *[None] * scores, *values.tolist()] for title, values in inputs.items()]
        for name in ("gamma", "coef0", "degree"):
            rows.append([f"{kernel.name} kernel {name}", getattr(kernel, name)])
    else:
        for title, values in inputs.items():
            pairs = zip(model.column_names, values.tolist(), strict=True)
            rows += [[title, None, name, value] for name, value in pairs]
        rows += [[k, None, "activation", s.name] for k, s in enumerate(model.every(Activate), 1)]
    return csv_text([columns, *(row + [None] * (len(columns) - len(row)) for row in rows)])


def _coefficients(model: Anatomy, most_rows: int | None) -> ParameterTable:
    description, names = model.fitted.description, _score_names(model, against_last=True)
    columns, values = ["term"], []
    for k, name in enumerate(names):
        columns.append(name if len(names) > 1 else "coefficient")
        values.append(description["coefficients"][k][:most_rows])
        if "std_errors" in description:
            columns.append(f"std error, {name}" if len(names) > 1 else "std error")
            values.append(description["std_errors"][k][:most_rows])
    terms = description["terms"]
    cells = np.array(values, float).T.tolist()
    note = {
        "exp": f"In your own units; the sum is the log of {model.predictor.target}.",
        "sigmoid": f"In your own units; the sum is the log-odds of {names[0]}.",
        "softmax": "In your own units; each column is the log-odds against the last class.",
    }.get(model.link, "In your own units.")
    rows = [[term, *row] for term, row in zip(terms, cells, strict=False)]
    return ParameterTable(columns, rows, note, len(terms))


def _term_details(model: Anatomy) -> dict[str, Row]:
    """More columns, each with a first cell for the intercept. A term's name may be rounded."""
    write, details = Notation(), dict[str, Row]()

    def formulas(centres: Floats | None) -> Row:
        def column(j: int) -> Piece:
            name = write.variable(model.column_names[j])
            return (
                name if centres is None else write.operation("sub", name, write.number(centres[j]))
            )

        return ["1", *(write.formula(program, column).text for program in model.programs)]

    if model.expand:
        details["formula"] = formulas(None)
    details["value if missing"] = [None, *model.terms_at(model.fills).tolist()]
    centred = model.weighted_sum(MOST_CANCELLATION)
    if centred.centres is not None:
        details["centred term"] = formulas(centred.centres)
        names = _score_names(model, against_last=True)
        for name, row in zip(names, centred.coefficients.tolist(), strict=True):
            details["centred coefficient" + f", {name}" * (len(names) > 1)] = row
    return details


def _vectors(model: Anatomy, most_rows: int | None) -> ParameterTable:
    (layer,), names = model.layers, _score_names(model, against_last=False)
    kind = "centre" if "centres" in model.fitted.description else "support vector"
    titles = ["weight"] if len(names) == 1 else [f"weight, {name}" for name in names]
    shown = slice(None if most_rows is None else max(most_rows - 1, 0))
    cells = np.hstack([layer.weights.T[shown], model.vectors(shown)]).tolist()
    rows: list[Row] = [["bias", *layer.bias.tolist(), *[None] * len(model.columns)]]
    rows += [[i, *row] for i, row in enumerate(cells, 1)]
    note = "Positions are in your own units. Weights are in training units, of scaled inputs."
    columns = [kind, *titles, *model.column_names]
    return ParameterTable(columns, rows[:most_rows], note, 1 + layer.weights.shape[1])


def _weights(model: Anatomy, most_rows: int | None) -> ParameterTable:
    def rows() -> Iterator[Row]:
        inputs = model.column_names
        for k, layer in enumerate(model.layers, 1):
            units = [f"h{k}.{j}" for j in range(1, len(layer.bias) + 1)]
            if layer is model.layers[-1]:
                units = _score_names(model, against_last=False)
            for unit, bias, weights in zip(units, layer.bias, layer.weights, strict=True):
                yield [k, unit, "bias", float(bias)]
                for name, weight in zip(inputs, weights.tolist(), strict=True):
                    yield [k, unit, name, weight]
            inputs = units

    return ParameterTable(
        ["layer", "neuron", "input", "weight"],
        list(islice(rows(), most_rows)),
        "In training units: the first layer takes the scaled inputs.",
        sum(layer.weights.size + layer.bias.size for layer in model.layers),
    )


def _score_names(model: Anatomy, against_last: bool) -> list[str]:
    contrasts = model.contrasts(against_last)
    return [name if other is None else f"{name} vs {other}" for name, other in contrasts]
