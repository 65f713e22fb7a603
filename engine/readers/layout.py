"""Where the table is among a file's first rows: below its titles, header and units."""

from dataclasses import dataclass, field
from itertools import accumulate

from sketchfit.engine.data.cells import counted
from sketchfit.engine.errors import InputError
from sketchfit.engine.readers.grid import check_size
from sketchfit.engine.readers.head import Head
from sketchfit.engine.readers.orange import Declaration
from sketchfit.engine.readers.rows import Row, is_comment, shape_of

HEAD_ROWS = 200


@dataclass
class Layout:
    start: int  # how many of the rows come before the data
    width: int
    least_width: int  # without the empty columns at the right
    names: list[str] | None = None
    skipped_lines: int = 0  # above the header, or above the data if there is none
    notes: list[str] = field(default_factory=list)
    declared: dict[int, Declaration] = field(default_factory=dict)


def find_layout(rows: list[Row], header: bool | None, pinned: bool = False) -> Layout:
    """`rows` are the first that are not blank. If `pinned`, the user has said where they start."""
    # Enough to judge by: fewer rows of a wide table, and more where comments fill the top.
    spent = accumulate(
        0 if is_comment(row.cells, 0) else min(len(row.cells), 200) + 20 for row in rows
    )
    rows = rows[: sum(1 for cells in spent if cells < 25 * HEAD_ROWS)]
    if not rows:
        raise InputError("There are no rows to read. Check the file, --sheet and --skip-rows.")
    check_size(0, max(len(row.cells) for row in rows))
    head = Head(rows)
    first = 0 if pinned else head.first_table_row()
    top = (
        first
        if header and pinned
        else next((i for i in range(first, len(rows)) if not head.comments[i]), first)
    )
    layout = Layout(top, head.width, head.least_width)
    if (
        header is not False
        and top
        and not head.is_names(top)
        and (names := head.names_in_comment(top - 1))
    ):
        top, layout.names = top - 1, names
    elif header or (header is None and head.is_header(top)):
        layout.start, layout.names = top + 1, head.names(top)
        if header is None and "w" not in head.in_value_columns(top):
            layout.notes.append(
                f"Took line {rows[top].line} as the header. If it is data, use --no-header."
            )
    layout.skipped_lines = rows[top].line - 1
    if top:
        layout.notes.append(f"Skipped {counted(layout.skipped_lines, 'line')} above the table.")
    if layout.names:
        taken, layout.declared = head.declarations(layout.start)
        layout.start += taken
    if (
        layout.names
        and not layout.declared
        and layout.start < len(rows) - 1
        and head.is_units(layout.start)
    ):
        layout.notes.append(f"Skipped the units on line {rows[layout.start].line}.")
        layout.start += 1
    if layout.names is not None:
        _fit_names(layout, layout.names, rows[layout.start :])
    return layout


def _fit_names(layout: Layout, names: list[str], body: list[Row]) -> None:
    """Names are matched to columns only where there is one way to do it."""
    count = max((j + 1 for j, name in enumerate(names) if name), default=0)
    if not body:
        layout.width = layout.least_width = len(names)
    elif len(names) == layout.least_width - 1 and _are_row_names([r.texts[0] for r in body]):
        layout.names = ["", *names, *[""] * (layout.width - layout.least_width)]
    elif len(names) < layout.least_width or count > layout.width:
        layout.names = None
        layout.notes.append(
            f"The header has {counted(count, 'name')} but the rows have {layout.width} fields, so "
            "the columns are called c1, c2, … Correct the header to use its names."
        )
    else:
        layout.names = [*names, *[""] * layout.width][: layout.width]
        layout.least_width = max(layout.least_width, count)


def _are_row_names(cells: list[str]) -> bool:
    """R and pandas give the column of row names no name of its own."""
    if all(shape_of(cell) == "w" for cell in cells):
        return len(set(cells)) == len(cells) > 2
    return any(cells == [str(first + i) for i in range(len(cells))] for first in (0, 1))
