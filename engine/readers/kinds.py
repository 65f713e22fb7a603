"""What a column of cells holds: numbers, dates or labels."""

import math
import re
from collections import Counter
from dataclasses import replace

import numpy as np

from sketchfit.engine.data.cells import (
    PLAIN_NUMBER,
    counted,
    date_text,
    fold,
    label_text,
    listed,
    quoted,
    unwrapped,
)
from sketchfit.engine.data.columns import Column, category, is_whole, level_indices
from sketchfit.engine.data.selection import MOST_NUMBERED_CLASSES
from sketchfit.engine.readers.dates import iso_days, parse_date
from sketchfit.engine.readers.grid import MANY_WORDS, Cells, Grid
from sketchfit.engine.readers.numbers import MISSING_LABELS, is_missing_number
from sketchfit.engine.typedefs import Floats, Label

MOST_LEVELS = 200
MOST_STRAY_SHARE = 0.1
_MULTIPLIERS = {"k", "m", "b", "bn", "mn", "mio", "thousand", "million", "billion"}


def read_column(
    grid: Grid, cells: Cells, name: str, decimal: str, day_first: bool | None
) -> Column:
    """What is assumed or skipped on the way is added to the grid's notes."""
    if not cells.words:
        return Column(name, "number", cells.numbers)
    if cells.number_share > 0.5:
        column = _numbers(grid, cells, name, decimal)
    elif not cells.typed_count and all(map(is_missing_number, cells.words)):
        column = Column(name, "number", cells.numbers)
    else:
        column = _dates(grid, cells, name, day_first)
    if column is None:
        return _mixed(grid, cells, name) or labels(cells, name)
    if column.has_levels or all(map(PLAIN_NUMBER.fullmatch, cells.words)):
        return column
    # Few distinct values may be labels in another file: "None" beside 1 and 2, or "5 kg".
    few = len(cells.words) <= MOST_LEVELS and len(np.unique(cells.numbers[-5000:])) <= MOST_LEVELS
    return replace(column, written=labels(cells, name, set())) if few else column


def labels(cells: Cells, name: str, missing: set[str] | None = None) -> Column:
    """The cells as a category, whatever they look like."""
    if missing is None:
        missing = MISSING_LABELS if "+" in cells.words else MISSING_LABELS | {"-", "--", "—", "–"}
    texts = [None if word in missing else unwrapped(word) for word in cells.words]
    codes = np.full(len(cells.numbers), -1)
    codes[cells.rows] = cells.codes
    if cells.typed_count:
        typed = ~np.isnan(cells.numbers)
        distinct, places = np.unique(cells.numbers[typed], return_inverse=True)
        codes[typed] = len(texts) + places
        texts += map(label_text, distinct.tolist())
    if len(texts) > MANY_WORDS:  # too many to be a category, so not worth comparing and sorting
        kept = [math.nan if text is None else i for i, text in enumerate(texts)]
        return Column(
            name, "category", np.array([*kept, math.nan])[codes], tuple(t or "" for t in texts)
        )
    found: list[Label | None] = list(texts)
    if all(text is None or text.casefold() in ("true", "false") for text in texts):
        found = [None if text is None else text.casefold() == "true" for text in texts]
    return category(name, found, codes)


def declared_category(cells: Cells, name: str) -> Column:
    """Labels such as 0 and 1 stay numbers, as they would be in a CSV file."""
    column = labels(cells, name, {"?", "~"})
    if not all(re.fullmatch(r"0|-?[1-9][0-9]{0,14}", str(level)) for level in column.levels):
        return column
    return category(name, [int(level) for level in column.levels], level_indices(column.values))


def _numbers(grid: Grid, cells: Cells, name: str, decimal: str) -> Column | None:
    units: Counter[str] = Counter({"": cells.typed_count} if cells.typed_count else {})
    for number, count in zip(cells.written, cells.counts.tolist(), strict=True):
        if number:
            units[number.unit] += count
    named = {unit.strip() for unit in units} - {""}
    unit = ""
    if len(named) == 1:
        unit = named.pop()
        # Beside bare numbers, "5more" is a label and "2 k" is not 2.
        attached = " " + unit not in units and unit.isalpha()
        multiplies = fold(unit) in _MULTIPLIERS and not (unit == "m" and not attached)
        if "" in units and (attached or multiplies or unit == "%"):
            unit = ""
    per_word = [
        n.value(decimal) if n and n.unit.strip() in ("", unit) else None for n in cells.written
    ]
    column = _with_strays(grid, cells, Column(name, "number", cells.spread(per_word)), per_word)
    if column is not None and unit:
        grid.notes.append(f"Read {quoted(name)} as numbers in {unit}.")
    if column is None and len(named) > 1 and len({n[:2] for n in cells.written if n}) > 10:
        fault = f"{quoted(name)} mixes the units {listed(sorted(named), 4)}. Write it in one unit."
        return _unreadable(grid, cells, name, fault)
    return column


def _dates(grid: Grid, cells: Cells, name: str, day_first: bool | None) -> Column | None:
    first = [word for word in cells.words[:20] if not is_missing_number(word)]
    if cells.typed_count or 2 * sum(1 for word in first if parse_date(word)) <= len(first):
        return None
    if (days := iso_days(cells.words)) is not None:
        return Column(name, "date", cells.spread(days))
    dates = [parse_date(word) or (None, None) for word in cells.words]
    by_day, by_month = ([date[order] for date in dates] for order in (0, 1))
    if day_first is None and by_day != by_month:
        day_first = by_day.count(None) < by_month.count(None)
        only_one_way = {date.index(None) for date in dates if date.count(None) == 1}
        monthly = [_are_month_starts(by_day), _are_month_starts(by_month)]
        if not only_one_way and any(monthly):
            day_first = monthly[0]
            grid.notes.append(f"Read the dates in {quoted(name)} as the first of each month.")
        elif len(only_one_way) != 1:
            word, line = grid.cite(cells, next(i for i, d in enumerate(dates) if d[0] != d[1]))
            fault = (
                f"The dates in {quoted(name)}, such as {quoted(word)} on line {line:,}, could have "
                "the day or the month first. Say which with --day-first or --month-first."
            )
            return _unreadable(grid, cells, name, fault)
    per_word = by_day if day_first else by_month
    return _with_strays(grid, cells, Column(name, "date", cells.spread(per_word)), per_word)


def _are_month_starts(days: list[float | None]) -> bool:
    """More than a year of them is a monthly series, not twelve days of every January."""
    dates = [date_text(day) for day in days if day is not None]
    return len(dates) > 12 and all(date.endswith("-01") for date in dates)


def _with_strays(
    grid: Grid, cells: Cells, column: Column, per_word: list[float | None]
) -> Column | None:
    """A few cells that are not values count as missing, and are named. More make it labels."""
    strays = [
        i
        for i, value in enumerate(per_word)
        if value is None and not is_missing_number(cells.words[i])
    ]
    if not strays:
        return column
    count = int(cells.counts[strays].sum())
    values = column.values[~np.isnan(column.values)]
    if _could_be_labels(values):
        if count > len(strays) or len(values) < 10 or count > MOST_STRAY_SHARE * len(values):
            return None
    elif count > max(1, MOST_STRAY_SHARE * (count + len(values))):
        return None
    word, line = grid.cite(cells, strays[0])
    found = (
        f"{quoted(column.name)} has {quoted(word)} on line {line:,}, which is not a {column.kind}"
    )
    others = f" and {counted(count - 1, 'other cell')}" if count > 1 else ""
    grid.notes.append(f"{found}. Counted it{others} as missing.")
    return replace(column, fault=f"{found}. Correct the cell or leave it empty.")


def _mixed(grid: Grid, cells: Cells, name: str) -> Column | None:
    """Measurements among too much text to skip, such as "<0.1", are not labels either."""
    if cells.number_share < 0.25:
        return None
    plain = [None if n is None or n.unit else n.with_point or n.with_comma for n in cells.written]
    values = cells.spread(plain)
    values = values[~np.isnan(values)]
    strays = np.flatnonzero(~cells.markers & [n is None or bool(n.unit) for n in cells.written])
    too_few = len(values) < (10 if is_whole(values) else 3)
    if too_few or _could_be_labels(values) or not len(strays):
        return None
    word, line = grid.cite(cells, int(strays[0]))
    fault = (
        f"{quoted(name)} mixes numbers with text, such as {quoted(word)} on line {line:,}. "
        "To use it, correct or empty those cells."
    )
    return _unreadable(grid, cells, name, fault)


def _could_be_labels(values: Floats) -> bool:
    """Like the 0, 1 and 2 beside "3+"."""
    distinct = len(np.unique(values[:10_000]))
    repeats = distinct <= min(MOST_NUMBERED_CLASSES, 0.7 * len(values))
    return len(values) < 2 or (repeats and is_whole(values))


def _unreadable(grid: Grid, cells: Cells, name: str, fault: str) -> Column:
    grid.notes.append(fault)
    return replace(labels(cells, name), kind="text", left_out="unclear values", fault=fault)
