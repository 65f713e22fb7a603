"""New rows matched to what a model was trained on: columns by name, labels by spelling."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np

from sketchfit.engine.data.cells import fold, label_text, listed, quoted
from sketchfit.engine.data.columns import (
    Column,
    as_category,
    days_from,
    name_key,
    number_in,
    recoded,
)
from sketchfit.engine.data.dataset import Feature
from sketchfit.engine.data.limits import MAX_MAGNITUDE, check_memory
from sketchfit.engine.errors import InputError
from sketchfit.engine.typedefs import Floats, Label


def find_columns(columns: Sequence[Column], names: Sequence[str], source: str) -> list[Column]:
    """The column for each name: the exact one, else the only one that is spelt much like it."""
    exact = {column.name: column for column in columns}
    wanted = set(names)
    alike: dict[str, list[Column]] = {}
    if not wanted <= exact.keys():
        for column in columns:
            if column.name not in wanted:
                alike.setdefault(name_key(column.name), []).append(column)
    found, absent = [], []
    for name in names:
        matches = [exact[name]] if name in exact else alike.get(name_key(str(name)), [])
        if len(matches) == 1:
            found += matches
        else:
            absent.append(str(name))
    if absent:
        raise InputError(
            f"{source} has no column {listed(absent)}. Its columns are {listed(list(exact), 30)}."
        )
    return found


def inputs_for(columns: Sequence[Column], features: Sequence[Feature]) -> Floats:
    """A matrix like `Dataset.x`, from one column for each feature."""
    return matrix(
        [
            indices_among(column, feature.levels)
            if feature.kind == "category"
            else numbers_of(column, dates=feature.kind == "date")
            for column, feature in zip(columns, features, strict=True)
        ]
    )


def matrix(columns: Sequence[Floats]) -> Floats:
    rows = len(columns[0])
    check_memory(rows * len(columns), "These rows", "Use fewer rows or features.")
    x = np.empty((rows, len(columns)))
    for start in range(0, rows, 8192):  # a stretch at a time stays in the processor's cache
        stretch = slice(start, start + 8192)
        for j, values in enumerate(columns):
            x[stretch, j] = values[stretch]
    return x


def indices_among(column: Column, known: Sequence[Label]) -> Floats:
    """Each row's index in `known`. A label that is not there is an error that names it."""
    own = as_category(column.written or column)
    exact = {label_text(label): i for i, label in enumerate(known)}
    alike = {fold(text): i for text, i in exact.items()}
    by_value = {number_in(label): i for i, label in enumerate(known)}
    by_value.pop(None, None)
    places = []
    for position, label in enumerate(own.levels):
        text = label_text(label)
        place: float | None = exact.get(text, alike.get(fold(text), by_value.get(number_in(label))))
        if place is None:
            row = int(np.argmax(own.values == position))
            if column.fault or not np.isnan(column.values[row]):
                raise InputError(
                    f"Row {row + 1:,} has {quoted(text)} for {quoted(column.name)}, which the "
                    f"training rows never had. Use one of {listed(list(exact))}."
                )
            place = np.nan
        places.append(place)
    return recoded(own.values, places)


def numbers_of(column: Column, dates: bool = False) -> Floats:
    """The column as numbers, or as days if `dates`. Anything else is an error that names it."""
    if column.fault:
        raise InputError(column.fault)
    wanted = "a date such as 2024-12-31" if dates else "a number"
    if not column.has_levels:
        if (column.kind == "date") != dates and column.missing < len(column.values):
            raise _wrong_cell(column, int(np.argmax(~np.isnan(column.values))), wanted)
        return checked(column)
    numbers = [_days_in(label) if dates else number_in(label) for label in column.levels]
    if None in numbers:
        raise _wrong_cell(column, int(np.argmax(column.values == numbers.index(None))), wanted)
    return checked(Column(column.name, "number", recoded(column.values, np.array(numbers))))


def has_huge(values: Floats) -> bool:
    low, high = (extreme.reduce(values, axis=None, initial=0) for extreme in (np.fmin, np.fmax))
    return bool(max(high, -low) > MAX_MAGNITUDE)


def checked(column: Column) -> Floats:
    """The column's values, none of them infinite or too large to square."""
    values = column.values
    if has_huge(values):
        row = int(np.argmax(np.abs(values) > MAX_MAGNITUDE))
        size = "infinite" if np.isinf(values[row]) else "too large to compute with"
        raise InputError(
            f"Row {row + 1:,} has {values[row]:g} for {quoted(column.name)}, which is {size}. "
            f"Remove the row, or keep values within ±{MAX_MAGNITUDE:g}."
        )
    return values


def _days_in(label: Label) -> float | None:
    try:
        return days_from(datetime.fromisoformat(str(label)))
    except ValueError:
        return None


def _wrong_cell(column: Column, row: int, wanted: str) -> InputError:
    cell = column.texts(slice(row, row + 1))[0]
    return InputError(
        f"Row {row + 1:,} has {quoted(cell)} for {quoted(column.name)}, where {wanted} is needed. "
        "Correct the cell or leave it empty."
    )
