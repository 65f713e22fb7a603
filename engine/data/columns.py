"""One column of a table, from a file or from Python, and what its values mean."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from sketchfit.engine.data.cells import (
    EPOCH,
    PLAIN_NUMBER,
    date_text,
    fold,
    label_text,
    number_texts,
    quoted,
    tidy,
)
from sketchfit.engine.data.dataset import label_order
from sketchfit.engine.errors import InputError
from sketchfit.engine.typedefs import Floats, Ints, Label

_EPOCH_UTC, _DAY = EPOCH.replace(tzinfo=UTC), timedelta(days=1)

Kind = Literal["number", "category", "date", "text", "index"]


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Kind
    # A number, days from 1970, or for categories and text an index into `levels`. NaN is missing.
    values: Floats
    levels: tuple[Label, ...] = ()
    left_out: str = ""  # why it is not used unless asked for
    fault: str = ""  # why it cannot be trusted as it stands, and the way out
    floats: bool = False  # its source has types, and these are floats even where whole
    written: "Column | None" = None  # the same cells as labels, should a model expect labels

    @cached_property
    def missing(self) -> int:
        return int(np.count_nonzero(np.isnan(self.values)))

    @cached_property
    def varies(self) -> bool:
        low = np.fmin.reduce(self.values, initial=np.inf)
        return bool((self.values > low).any())

    @property
    def has_levels(self) -> bool:
        return self.kind in ("category", "text")

    @property
    def usable(self) -> bool:
        return not self.left_out

    def take(self, rows: Any) -> Self:
        return replace(self, values=self.values[rows], written=None)

    def texts(self, rows: slice = slice(None)) -> list[str]:
        """These rows as exact text; a missing value is empty."""
        values = self.values[rows].tolist()
        if self.has_levels:
            return ["" if math.isnan(v) else label_text(self.levels[int(v)]) for v in values]
        if self.kind == "date":
            return ["" if math.isnan(v) else date_text(v) for v in values]
        return number_texts(values, missing="")

    def raw(self) -> NDArray[Any]:
        """Floats with NaN, dates with NaT, or labels with None."""
        if self.has_levels:
            return np.array([*self.levels, None], dtype=object)[level_indices(self.values)]
        if self.kind == "date":
            with np.errstate(invalid="ignore"):
                return np.round(self.values * 86_400e6).astype("datetime64[us]")
        return self.values.copy()


def level_indices(values: Floats) -> Ints:
    """Values as indices, with -1 for a missing one: it picks an entry added to a table's end."""
    return np.where(np.isnan(values), -1, values).astype(np.intp)


def recoded(values: Floats, new: Sequence[float] | Floats) -> Floats:
    """Each level's index replaced by its entry in `new`."""
    return np.append(np.asarray(new, dtype=np.float64), np.nan)[level_indices(values)]


def category(name: str, labels: Sequence[Label | None], codes: Ints) -> Column:
    """Row i has `labels[codes[i]]`; code -1 and None are missing. Labels that differ only in
    spaces and letter case are one level, spelt as most rows spell it."""
    counts = np.bincount(codes + 1, minlength=len(labels) + 1)[1:]
    keys = [(fold(label) or None) if isinstance(label, str) else label for label in labels]
    spellings: dict[Label, Label] = {}
    for i in np.argsort(-counts, kind="stable").tolist():
        key, label = keys[i], labels[i]
        if key is not None and label is not None and counts[i]:
            spellings.setdefault(key, tidy(label) if isinstance(label, str) else label)
    order = sorted(spellings, key=lambda key: label_order(spellings[key]))
    place: dict[Label | None, float] = {key: i for i, key in enumerate(order)}
    values = np.array([place.get(key, np.nan) for key in keys] + [np.nan])[codes]
    return Column(name, "category", values, tuple(spellings[key] for key in order))


def as_category(column: Column) -> Column:
    """The column with one level for each distinct value that occurs, sorted."""
    values = column.values
    if column.has_levels:
        used = np.bincount(level_indices(values) + 1, minlength=len(column.levels) + 1)[1:] > 0
        levels = tuple(level for level, kept in zip(column.levels, used, strict=True) if kept)
        return Column(column.name, "category", recoded(values, np.cumsum(used) - 1.0), levels)
    distinct, codes = _distinct(values)
    labels = distinct.tolist()
    if column.kind == "date":
        labels = [date_text(days) for days in labels]
    elif not column.floats and is_whole(distinct):
        labels = [int(label) for label in labels]
    return Column(column.name, "category", codes, tuple(labels))


def _distinct(values: Floats) -> tuple[Floats, Floats]:
    """The sorted distinct values, and each row's index among them."""
    low, high = (values.min(), values.max()) if len(values) else (np.nan, np.nan)
    if -1024 < low <= high < 1024 and is_whole(values):  # counting is far quicker than sorting
        shifted = values - low
        offsets = shifted.astype(np.intp)
        used = np.bincount(offsets) > 0
        codes = shifted if used.all() else (np.cumsum(used) - 1.0)[offsets]
        return np.flatnonzero(used) + low, codes
    present = ~np.isnan(values)
    distinct = np.unique(values[present])
    return distinct, np.where(present, np.searchsorted(distinct, values), np.nan)


def is_whole(values: Floats) -> bool:
    """Whether every value that is not missing is a whole number."""
    return not any((np.floor(part) < part).any() for part in (values[:64], values))


def number_in(label: Label) -> float | None:
    if isinstance(label, str):
        return float(label) if PLAIN_NUMBER.fullmatch(label) else None
    return float(label)


def column_from(name: str, values: Any) -> Column:
    """A column from typed values: a 1-D array or list of numbers, labels, dates and None."""
    array = values if isinstance(values, np.ndarray) else np.array(values, dtype=object)
    if isinstance(array, np.ma.MaskedArray):
        column = column_from(name, array.data[~np.ma.getmaskarray(array)])
        spread = np.full(len(array), np.nan)
        spread[~np.ma.getmaskarray(array)] = column.values
        return replace(column, values=spread)
    match array.dtype.kind:
        case "f" | "i" | "u":
            numbers = array.astype(np.float64, copy=False)
            return Column(name, "number", numbers, floats=array.dtype.kind == "f")
        case "b":
            return category(name, [False, True], array.astype(np.intp))
        case "M":
            since = array.astype("datetime64[us]") - np.datetime64(EPOCH)
            return Column(name, "date", since / np.timedelta64(1, "D"))
        case "m":
            return Column(name, "number", array.astype("m8[us]") / np.timedelta64(1, "s"))
        case "O" | "U" | "S" | "T":
            return _from_objects(name, array.tolist())
    raise InputError(f"{quoted(name)} holds {array.dtype} values. Give real numbers or text.")


def _from_objects(name: str, cells: list[Any]) -> Column:
    try:
        distinct = {cell: i for i, cell in enumerate(dict.fromkeys(cells))}
    except TypeError:
        raise InputError(
            f"{quoted(name)} has a list or an array in a cell. Give one number or label a cell."
        ) from None
    codes = np.fromiter(map(distinct.__getitem__, cells), np.intp, len(cells))
    labels = [_label(name, cell) for cell in distinct]
    types = {type(label) for label in labels if label is not None}
    if types <= {int, float}:
        numbers = np.array(labels, dtype=np.float64)[codes]
        return Column(name, "number", numbers, floats=float in types)
    if types == {datetime}:
        days = [np.nan if label is None else days_from(label) for label in labels]
        return Column(name, "date", np.array(days)[codes])
    if str in types and any(isinstance(label, float) and label % 1 for label in labels):
        for label in labels:
            if isinstance(label, str) and number_in(label.strip()) is None:
                raise InputError(
                    f"{quoted(name)} has {quoted(label)} among its numbers. "
                    "Correct it, or give None for a missing value."
                )
    if types != {bool}:
        labels = [None if label is None else label_text(label) for label in labels]
    return category(name, labels, codes)


def _label(name: str, cell: Any) -> Any:
    """The cell as None, bool, int, float, str or datetime."""
    if isinstance(cell, np.datetime64):
        cell = cell.astype("datetime64[us]")
    if isinstance(cell, np.generic):
        cell = cell.item()
    if cell is None or type(cell).__name__ in ("NAType", "NaTType"):  # pandas' missing values
        return None
    if isinstance(cell, bytes):
        cell = cell.decode(errors="replace")
    if isinstance(cell, str):
        return str(cell) if cell.strip() else None
    if isinstance(cell, date):
        return datetime.fromisoformat(cell.isoformat())
    if isinstance(cell, bool):
        return cell
    if isinstance(cell, complex | tuple):
        raise InputError(f"{quoted(name)} holds {cell!r:.40}. Give real numbers or text.")
    if not hasattr(cell, "__float__"):
        return str(cell)
    try:
        number = float(cell)
    except OverflowError:
        return math.inf
    return None if math.isnan(number) else int(cell) if isinstance(cell, int) else number


def days_from(moment: datetime) -> float:
    """Days from 1970, in UTC if the moment has a time zone."""
    return (moment - (EPOCH if moment.utcoffset() is None else _EPOCH_UTC)) / _DAY


def distinct_names(names: Sequence[str]) -> list[str]:
    """`c3` for an unnamed third column, and `x_2` for a second `x`."""
    taken, seen = set(names), set()
    result = []
    for position, name in enumerate(names, 1):
        if not name or name in seen:
            stem, copy = name or f"c{position}", 1
            name = stem
            while name in taken:
                copy += 1
                name = f"{stem}_{copy}"
            taken.add(name)
        seen.add(name)
        result.append(name)
    return result


def name_key(name: str) -> str:
    """What `Body Mass` and `body_mass` share."""
    return re.sub(r"[\s_]+", "", fold(name))
