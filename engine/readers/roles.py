"""Which columns are worth learning from, and which only number, name or describe the rows."""

import re
from dataclasses import replace

import numpy as np

from sketchfit.engine.data.cells import counted, listed, quoted
from sketchfit.engine.data.columns import Column, distinct_names, is_whole
from sketchfit.engine.data.limits import MAX_MAGNITUDE
from sketchfit.engine.data.matching import has_huge
from sketchfit.engine.data.table import ReadingOptions, Table
from sketchfit.engine.errors import InputError
from sketchfit.engine.readers.decimals import decimal_marks
from sketchfit.engine.readers.grid import Grid
from sketchfit.engine.readers.kinds import MOST_LEVELS, declared_category, read_column
from sketchfit.engine.readers.orange import Declaration
from sketchfit.engine.typedefs import Progress

# The column in which saved points keep their side of the hold-out.
SIDES_NAME, SIDES = "hold-out", ("train", "test")

_ID_NAME = re.compile(r"(?i:(?:^|[\W_])(?:id|uuid|guid)$|^id[\W_])|[a-z](?:Id|ID)$")
_INDEX_NAME = re.compile(
    r"|#|unnamed: ?\d+|__index_level_\d+__|(?:s|sl|sr|serial)\W*no\.?|no\.?|nr\.?|obs|idx|index"
    r"|row[\W_]*(?:s|id|no\.?|num|number|names?|index)?",
    re.IGNORECASE,
)
_REMARK_NAME = re.compile(r"comments?|notes?|remarks?|description", re.IGNORECASE)


def table_from_grid(name: str, grid: Grid, options: ReadingOptions, progress: Progress) -> Table:
    """`options` are those in effect so far; the decimal mark is settled here."""
    given = grid.names or [""] * len(grid.columns)
    kept = [j for j, cells in enumerate(grid.columns) if given[j] or cells.filled().any()]
    given, grid.columns = [given[j] for j in kept], [grid.columns[j] for j in kept]
    marks = (
        [options.decimal] * len(kept) if options.decimal else decimal_marks(grid, options.delimiter)
    )
    if "," in marks and not options.decimal:
        grid.notes.append("Read commas in numbers as decimal marks.")
    names = distinct_names(given)
    columns: list[Column] = []
    target = None
    for j, column_name, mark in zip(kept, names, marks, strict=True):
        progress(0.9 + 0.1 * len(columns) / len(kept))
        cells = grid.columns.pop(0)  # so that they are freed as soon as their values are made
        declared = grid.declared.get(j, Declaration())
        if declared.labels:
            column = declared_category(cells, column_name)
        else:
            column = read_column(grid, cells, column_name, mark, options.day_first)
        if declared.target and target is None:
            target = column_name
        elif declared.left_out:
            column = replace(column, left_out=declared.left_out)
        columns.append(column)
    if renamed := [new for old, new in zip(given, names, strict=True) if old and old != new]:
        grid.notes.append(f"Numbered the names that repeat: {listed(renamed, 5)}.")
    if _ends_in_sums(columns):  # with no label to go by, it could still be data
        grid.notes.append(
            f"Line {grid.lines[-1]:,} equals the sum of the rows above, and was kept. "
            "If it is a total, remove it."
        )
    if grid.names is None:
        # In a short or narrow table with no header, 1, 2, 3 is more likely x than a row number.
        large = len(grid.lines) >= 20 and len(names) > 3
        given = [""] * large + names[large:]
    decimal = None if len(set(marks)) != 1 else marks[0]
    options = replace(options, decimal=decimal, header=grid.names is not None)
    return replace(table_from(name, columns, grid.notes, given, options), stated_target=target)


def table_from(
    name: str,
    columns: list[Column],
    notes: list[str] | None = None,
    given_names: list[str] | None = None,
    options: ReadingOptions | None = None,
) -> Table:
    """`given_names` are the file's own, so empty for a column that it left unnamed."""
    if not columns or not len(columns[0].values):
        raise InputError("There are no rows of data. Check the file, --sheet and --skip-rows.")
    notes = list(notes or [])
    for j, given in enumerate(given_names or [column.name for column in columns]):
        columns[j] = _with_role(_finite(columns[j], notes), given, first=j == 0)
    held_out, last = None, columns[-1]
    if (
        last.name == SIDES_NAME
        and len(columns) > 1
        and not last.missing
        and last.has_levels
        and set(last.levels) <= set(SIDES)
    ):
        held_out = columns.pop().raw() == SIDES[1]
        notes.append(f"Held out the {counted(int(held_out.sum()), 'row')} marked as test.")
    return Table(
        name, tuple(columns), tuple(notes), options=options or ReadingOptions(), held_out=held_out
    )


def _ends_in_sums(columns: list[Column]) -> bool:
    numbers = [column.values for column in columns if column.kind == "number"]
    if len(numbers) < 2 or len(numbers[0]) < 5:
        return False
    with np.errstate(all="ignore"):
        return all(v[-1] and np.isclose(np.nansum(v[:-1]) / v[-1], 1) for v in numbers)


def _finite(column: Column, notes: list[str]) -> Column:
    values = column.values
    if not has_huge(values):
        return column
    huge = np.abs(values) > MAX_MAGNITUDE
    found = (
        f"{quoted(column.name)} has {counted(int(huge.sum()), 'value')} infinite or beyond "
        f"±{MAX_MAGNITUDE:g}, the first in row {np.argmax(huge) + 1:,}."
    )
    notes.append(f"{found} Such values count as missing.")
    fault = f"{found} Correct the cell or leave it empty."
    return replace(column, values=np.where(huge, np.nan, values), fault=fault)


def _with_role(column: Column, given_name: str, first: bool) -> Column:
    values = column.values
    present = len(values) - column.missing
    if column.left_out:
        return column
    if not present:
        return replace(column, left_out="no values")
    named_as_id = bool(_ID_NAME.search(given_name))
    numbers_rows = bool(_INDEX_NAME.fullmatch(given_name))
    if column.kind == "number" and (named_as_id or numbers_rows) and is_whole(values):
        if len(values) > 1 and (np.diff(values) == 1).all():
            return replace(column, kind="index", left_out="row numbers")
        distinct = len(np.unique(values))
        shuffled_index = first and distinct == len(values) > 4 and given_name != "index"
        if shuffled_index or (named_as_id and distinct > min(20, max(2, present - 1))):
            return replace(column, left_out="identifiers")
    if column.kind != "category":
        return column
    distinct = len(column.levels)
    if distinct > MOST_LEVELS or distinct == present > 5 or (distinct > max(20, present / 2)):
        return replace(column, kind="text", left_out="identifiers or free text")
    wordy = sum(str(level).count(" ") for level in column.levels) > 2 * distinct
    if (named_as_id and distinct > 20) or (wordy and _REMARK_NAME.fullmatch(given_name)):
        return replace(column, kind="text", left_out="identifiers or free text")
    if distinct == 1 and len(values) > 1:
        return replace(column, left_out="only one label")
    return column
