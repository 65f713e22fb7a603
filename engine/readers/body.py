"""The rows below the header, gathered into a grid. A broken row stops the reading."""

from collections.abc import Iterable

import numpy as np

from sketchfit.engine.data.cells import counted
from sketchfit.engine.errors import InputError
from sketchfit.engine.readers.extra_rows import SUMMARY, drop_extra_rows
from sketchfit.engine.readers.grid import Cell, Gatherer, Grid, check_size
from sketchfit.engine.readers.layout import Layout
from sketchfit.engine.readers.rows import Row, is_blank, is_comment, shape_of
from sketchfit.engine.typedefs import Ints

MOST_FOOTER_LINES = 50


class Body:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.columns = [Gatherer() for _ in range(layout.width)]
        self._lines: list[Ints] = [np.empty(0, np.int32)]
        self._count = 0
        self._comments = 0
        self._misfits: list[Row] = []  # a footer, unless more data follows

    def fitting(self, rows: Iterable[Row]) -> list[tuple[Cell, ...]]:
        """Count these rows in, and return the cells of each column for the caller to add."""
        width, least = self.layout.width, self.layout.least_width
        kept, lines = [], []
        for row in rows:
            cells = row.cells
            if is_comment(cells, width):
                self._comments += 1
                continue
            if len(cells) != width or self._misfits:
                if is_blank(cells):
                    continue
                if self._misfits or len(cells) < least or not is_blank(cells[width:]):
                    self._set_aside(row)
                    continue
                cells = [*cells, *[""] * width][:width]
            kept.append(cells)
            lines.append(row.line)
        self._count_in(np.array(lines, np.int32))
        return list(zip(*kept, strict=True))

    def add(self, rows: Iterable[Row]) -> None:
        for column, cells in zip(self.columns, self.fitting(rows), strict=False):
            column.add_cells(cells)

    def add_lines(self, lines: Ints) -> None:
        """Count in rows whose cells the caller adds to `columns` itself."""
        if self._misfits:
            raise self._broken()
        self._count_in(lines)

    def grid(self) -> Grid:
        notes = list(self.layout.notes)
        if self._comments:
            notes.append(f"Skipped {counted(self._comments, 'comment line')}.")
        if self._misfits:
            first = self._misfits[0]
            notes.append(f"Skipped the footer from line {first.line:,}: {first.shown}.")
        columns = [column.cells() for column in self.columns]
        self.columns = []
        grid = Grid(
            self.layout.names, columns, np.concatenate(self._lines), notes, self.layout.declared
        )
        drop_extra_rows(grid)
        return grid

    def _count_in(self, lines: Ints) -> None:
        self._lines.append(lines)
        self._count += len(lines)
        check_size(self._count, self.layout.width)

    def _set_aside(self, row: Row) -> None:
        self._misfits.append(row)
        shape = "".join(map(shape_of, row.cells)).strip()
        first = next(text for text in [*row.texts, "-"] if text)
        labelled = first.endswith(":") or SUMMARY.fullmatch(first)
        prose = len(shape) == 1 or " " in first or self.layout.width > 2 * len(shape) > 4
        remark = shape.startswith("w") and prose and "v" not in shape
        sentence = shape.startswith("ww") and shape.count("w") > 2 * shape.count("v") + 1
        count = len(shape) == 1 and first.startswith("(")  # "(150 rows)"
        if not (labelled or remark or sentence or count) or len(self._misfits) > MOST_FOOTER_LINES:
            raise self._broken()
        if len(self._misfits) > 1 and len(shape) == self.layout.width > 1 and not labelled:
            raise self._broken()

    def _broken(self) -> InputError:
        row = self._misfits[0]
        return InputError(
            f"Line {row.line:,} has {counted(len(row.cells), 'field')} where the table has "
            f"{self.layout.width}: {row.shown}. Mend or remove that line; a cell that contains the "
            "delimiter needs quotes. If the table was misjudged, set --delimiter or --skip-rows."
        )
