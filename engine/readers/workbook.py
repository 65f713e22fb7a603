"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from itertools import islice
from pathlib import Path

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from sketchfit.engine.data.cells import fold, listed, quoted
from sketchfit.engine.data.table import ReadingOptions, Table
from sketchfit.engine.errors import InputError
from sketchfit.engine.readers.body import Body
from sketchfit.engine.readers.damage import damage_reported
from sketchfit.engine.readers.grid import Cell, check_size
from sketchfit.engine.readers.layout import HEAD_ROWS, find_layout
from sketchfit.engine.readers.roles import table_from_grid
from sketchfit.engine.readers.rows import Row, is_blank
from sketchfit.engine.typedefs import Progress


def read_workbook(path: Path, options: ReadingOptions, progress: Progress) -> Table:
    # Given an open file, calamine goes by the content and not by the extension.
    with path.open("rb") as file, damage_reported("workbook"):
        book = CalamineWorkbook.from_filelike(file)
    with book:
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets]
        others: list[str] = []
        if options.sheet is not None:
            sheet = _load(book, _named(options.sheet, names))
        else:
            shown = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
            sheet, others = _first_table(book, shown or names, progress)
    check_size(sheet.height, sheet.width)
    rows = _rows(sheet, options.skip_rows or 0)
    head = list(islice(rows, HEAD_ROWS))
    layout = find_layout(head, options.header, pinned=options.skip_rows is not None)
    if others:
        layout.notes.insert(
            0, f"Read the sheet {quoted(sheet.name)}. There is also {listed(others)}."
        )
    body = Body(layout)
    body.add(head[layout.start :])
    while block := list(islice(rows, 1 + 20_000 // layout.width)):
        body.add(block)
        progress(min(0.9, 0.3 + 0.6 * block[-1].line / sheet.height))
    found = replace(options, sheet=sheet.name, skip_rows=layout.skipped_lines, delimiter=None)
    return replace(table_from_grid(path.name, body.grid(), found, progress), sheets=tuple(names))


def _named(wanted: str, names: list[str]) -> str:
    known = {str(number): name for number, name in enumerate(names, 1)}
    known |= {fold(name): name for name in names}
    if fold(wanted) not in known:
        raise InputError(f"There is no sheet {quoted(wanted)}. The sheets are {listed(names)}.")
    return known[fold(wanted)]


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    with damage_reported("workbook"):
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _first_table(
    book: CalamineWorkbook, names: list[str], progress: Progress
) -> tuple[CalamineSheet, list[str]]:
    """The first sheet that is not just a cover or notes, and the others that have content."""
    best, best_numbers, filled = None, -1, []
    for name in names:
        progress(0.1)
        if best_numbers >= 20:  # a real table; the rest need not be loaded
            filled.append(name)
            continue
        sheet = _load(book, name)
        cells = [cell for row in islice(_rows(sheet, 0), HEAD_ROWS) for cell in row.cells]
        numbers = sum(isinstance(cell, float) for cell in cells) + len(cells) // 20
        if cells:
            filled.append(name)
            if best is None or numbers > 2 * best_numbers:
                best, best_numbers = sheet, numbers
    if best is None:
        raise InputError("Every sheet is empty. Choose another file.")
    return best, [name for name in filled if name != best.name]


def _rows(sheet: CalamineSheet, skip: int) -> Iterator[Row]:
    if sheet.start is None:
        return
    for line, values in enumerate(sheet.iter_rows(), 1):
        cells = [value if type(value) is float else _cell(value) for value in values]
        if line > skip and not is_blank(cells):
            yield Row(line, cells)


def _cell(value: object) -> Cell:
    if isinstance(value, timedelta):
        return value.total_seconds()
    return float(value) if type(value) is int else str(value)
