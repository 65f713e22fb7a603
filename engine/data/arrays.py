"""Arrays, lists and data frames from Python callers, as datasets and as rows to predict."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sketchfit.engine.data.cells import counted, listed
from sketchfit.engine.data.columns import Column, column_from, distinct_names, number_in
from sketchfit.engine.data.dataset import Dataset, Feature
from sketchfit.engine.data.matching import find_columns, has_huge, inputs_for, numbers_of
from sketchfit.engine.data.selection import encode_target, select
from sketchfit.engine.data.table import Table
from sketchfit.engine.errors import InputError, NeedsMoreData
from sketchfit.engine.typedefs import Floats, Task


def dataset_from(X: Any, y: Any, task: Task | None) -> Dataset:
    """The caller's rows as a dataset. A C-ordered float64 `X` is shared, not copied or checked.

    With a table or a data frame, `y` may be the name of one of its columns."""
    if isinstance(X, Table):
        if y is not None and not isinstance(y, str):
            raise InputError("With a table, y is the name of the target column, or None.")
        return X.dataset(y, task=task)
    columns = _named_columns(X)
    if columns is None:
        rows = _rows(X)
        rows = rows[:, None] if rows.ndim == 1 else rows
        target = _target(y)
        _check_shape(len(rows), rows.shape[1], len(target.values))
        features = _numbered_features(rows.shape[1])
        x = _as_matrix(rows, shared=isinstance(X, np.ndarray))
        if x is not None and not target.missing:
            classes, values = encode_target(target, task)
            return Dataset.of(features, target.name, classes, x, values)
        columns = [_feature_column(f.name, rows[:, j]) for j, f in enumerate(features)]
    elif isinstance(y, str):
        target = find_columns(columns, [y], "X")[0]
        columns = [column for column in columns if column is not target]
    else:
        target = _target(y)
    _check_shape(len(columns[0].values) if columns else 0, len(columns), len(target.values))
    name = distinct_names([*(column.name for column in columns), target.name])[-1]
    if name != target.name and not hasattr(y, "name"):  # X has a column "y" of its own
        target = replace(target, name=name)
    return select(columns, target, "fill", task)


def inputs_from(rows: Any, features: tuple[Feature, ...]) -> Floats:
    """The caller's raw rows as a matrix like `Dataset.x`. Named columns are matched by name."""
    if isinstance(rows, Table):
        return rows.inputs(features)
    names = [feature.name for feature in features]
    if hasattr(rows, "to_numpy") and not hasattr(rows, "columns"):
        # A series is one feature's column, or else one row of a frame.
        rows = rows.to_dict() if len(names) > 1 and hasattr(rows, "to_dict") else _array(rows)
    columns = _named_columns(rows)
    if columns is not None:
        nameless = features == _numbered_features(len(features)) and len(columns) == len(names)
        if not nameless or {column.name for column in columns} & set(names):
            columns = find_columns(columns, names, "The input")
        return inputs_for(columns, features)
    array = _rows(rows)
    if array.ndim == 1:
        array = array.reshape(-1, len(names)) if len(names) == 1 or not len(array) else array[None]
    if array.shape[1] != len(names):
        raise InputError(
            f"The model takes {counted(len(names), 'value')} a row ({listed(names, 5)}), "
            f"but was given {array.shape[1]:,}."
        )
    x = _as_matrix(array, shared=isinstance(rows, np.ndarray))
    if x is not None and all(feature.kind == "number" for feature in features):
        return x
    return inputs_for([column_from(name, array[:, j]) for j, name in enumerate(names)], features)


@lru_cache(maxsize=8)
def _numbered_features(count: int) -> tuple[Feature, ...]:
    return (Feature("x"),) if count == 1 else tuple(Feature(f"x{j + 1}") for j in range(count))


def _as_matrix(rows: NDArray[Any], shared: bool) -> Floats | None:
    """All the rows at once, or None if they must be looked at column by column."""
    if type(rows) is not np.ndarray or rows.dtype.kind not in "fiu":
        return None
    x = np.ascontiguousarray(rows, dtype=np.float64)
    return x if (shared and x is rows) or not has_huge(x) else None


def _check_shape(rows: int, columns: int, targets: int) -> None:
    if columns and rows != targets:
        raise InputError(
            f"X has {counted(rows, 'row')} but y has {counted(targets, 'value')}. "
            "Give one value of y for each row of X."
        )
    if not targets:
        raise NeedsMoreData("There are no rows to learn from. Give X and y at least two.")
    if not columns:
        raise InputError("X has no columns. Give it at least one feature.")


def _array(values: Any) -> NDArray[Any]:
    """An array in which numbers beside text are still numbers."""
    if isinstance(values, np.ndarray):
        return values if isinstance(values, np.ma.MaskedArray) else np.asarray(values)
    if hasattr(values, "toarray"):  # a sparse matrix
        return np.asarray(values.toarray())
    if hasattr(values, "__next__"):
        values = list(values)
    try:
        array = np.asarray(values)
    except ValueError:
        lengths = [len(row) if hasattr(row, "__len__") else 1 for row in values]
        odd = next((i for i, length in enumerate(lengths) if length != lengths[0]), None)
        if odd is None:
            raise InputError("A cell holds a list. Give one number or label a cell.") from None
        raise InputError(
            f"Row {odd + 1:,} has {counted(lengths[odd], 'value')} but row 1 has {lengths[0]:,}. "
            "Give every row the same number, with None for a missing one."
        ) from None
    return np.array(values, dtype=object) if array.dtype.kind in "US" else array


def _rows(values: Any) -> NDArray[Any]:
    array = _array(values)
    if array.ndim == 0 and array.dtype.kind in "fiu":
        return array.reshape(1)
    if array.ndim not in (1, 2):
        given = f"an array of shape {array.shape}" if array.ndim else f"{values!r:.40}"
        raise InputError(
            f"X must be rows of values, not {given}. Give a 2-D array, a list of rows, a data "
            "frame, or a file opened with read_table."
        )
    return array


def _target(y: Any) -> Column:
    if y is None:
        raise InputError("y is missing. Give the value or class of each row of X.")
    array = _array(y)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise InputError(
            f"y must have one value or class for each row, but its shape is {array.shape}. "
            "For one-hot rows, give y.argmax(axis=1)."
        )
    own_name = next(iter(y.columns)) if hasattr(y, "columns") else getattr(y, "name", None)
    return column_from(own_name if isinstance(own_name, str) and own_name else "y", array)


def _named_columns(X: Any) -> list[Column] | None:
    """The columns of a data frame, named series, dictionary or list of records; else None."""
    if isinstance(X, np.ndarray):
        pairs = [(name, X[name]) for name in X.dtype.names or ()]
    elif isinstance(X, Mapping):
        pairs = list(X.items())
    elif hasattr(X, "columns"):
        pairs = list(X.items()) if hasattr(X, "items") else [(n, X[n]) for n in X.columns]
    elif isinstance(X, list) and X and all(isinstance(row, Mapping) for row in X):
        keys = dict.fromkeys(key for row in X for key in row)
        pairs = [(key, [row.get(key) for row in X]) for key in keys]
    else:
        pairs = [(X.name, X)] if isinstance(getattr(X, "name", None), str) else []
    if not pairs:
        return None
    names = distinct_names([str(name) for name, _ in pairs])
    if [name for name, _ in pairs] == list(range(len(pairs))):  # a frame that was given no names
        names = [feature.name for feature in _numbered_features(len(pairs))]
    arrays = [np.atleast_1d(_array(values)) for _, values in pairs]
    if {array.shape for array in arrays} != {(len(arrays[0]),)}:
        raise InputError("The columns of X differ in length. Give each one value for every row.")
    return [_feature_column(name, array) for name, array in zip(names, arrays, strict=True)]


def _feature_column(name: str, values: NDArray[Any]) -> Column:
    """Numbers held as text, as in a numpy array that also has labels, are still numbers."""
    column = column_from(name, values)
    as_text = all(isinstance(v, str) and number_in(v) is not None for v in column.levels)
    if column.has_levels and as_text:
        return Column(name, "number", numbers_of(column), written=column)
    return column
