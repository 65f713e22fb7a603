"""Where the table is among a file's first rows: below its titles, header and units."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

from sketchfit.engine.data.cells import counted, label_text, quoted, restored, tidy
from sketchfit.engine.errors import InputError
from sketchfit.engine.readers.dates import parse_date
from sketchfit.engine.readers.grid import Cell, check_size
from sketchfit.engine.readers.numbers import is_missing_number, parse_number

HEAD_ROWS = 200

_COMMENT = re.compile(r"\s*(?:(?:#+|//)(?:\s(?!of )|$)|%+$)")
_UNIT = re.compile(
    r"[(\[].*[)\]]|[-–—%‰$€£¥#1]|units?:?|°.?|deg\w*|(?:[kcmµμnd]?(?:m|g|l|s|mol)|[km]?(?:pa|hz|wh?|v|a|j|n)"
    r"|hpa|m?bar|psi|in|ft|mi|lbs?|oz|t|ha|k|c|f|h|hrs?|min|sec|days?|years?|yrs?|y|d|pp[mb]|rpm|mph"
    r"|mpg|hp|db|usd|eur|gbp|count|pcs|mmhg|bpm|[ymd/.-]{6,10}|hh:mm(?::ss)?)\^?[23²³]?|\S{1,6}/\S{1,6}",
    re.IGNORECASE,
)


class Row(NamedTuple):
    line: int
    cells: list[Cell]

    @property
    def texts(self) -> list[str]:
        return [tidy(label_text(cell)) for cell in self.cells]

    @property
    def shown(self) -> str:
        return quoted(" ".join(self.texts))


@dataclass
class Layout:
    start: int  # how many of the rows come before the data
    width: int
    least_width: int  # without the empty columns at the right
    names: list[str] | None = None
    skipped_lines: int = 0  # above the header, or above the data if there is none
    notes: list[str] = field(default_factory=list)


def shape_of(cell: Cell) -> str:
    """One letter: a value (number or date), a word, a missing marker, or a space for nothing."""
    if not isinstance(cell, str):
        return "v"
    cell = cell.strip()
    if not cell:
        return " "
    if is_missing_number(cell):
        return "m"
    return "v" if parse_number(cell) or parse_date(cell) else "w"


def is_comment(cells: list[Cell], width: int) -> bool:
    """`#FF0000`, `# of rooms` and `% fat` may begin a row; `# see below` does not."""
    first = cells[0] if cells else ""
    if not isinstance(first, str) or not first.lstrip().startswith(("#", "%", "//")):
        return False
    return len(cells) != width or bool(_COMMENT.match(first))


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
    head = _Head(rows)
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
    if layout.names and layout.start < len(rows) - 1 and head.is_units(layout.start):
        layout.notes.append(f"Skipped the units on line {rows[layout.start].line}.")
        layout.start += 1
    if layout.names is not None:
        _fit_names(layout, layout.names, rows[layout.start :])
    return layout


class _Head:
    """The first rows, and which of their columns hold values rather than words."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self.shapes = ["".join(map(shape_of, row.cells)) for row in rows]
        plain = [
            s for s, row in zip(self.shapes, rows, strict=True) if not is_comment(row.cells, 0)
        ]
        plain = [s for s in plain if "v" in s and len(s) > 1] or plain or self.shapes
        widths = Counter(map(len, plain))
        named = next((len(s) for s in self.shapes if len(s) > 1 and set(s) == {"w"}), 0)
        self.width = max(widths, key=lambda width: (widths[width], width == named, width))
        self.comments = [is_comment(row.cells, self.width) for row in rows]
        body = [s for s in plain if len(s) == self.width]
        self.least_width = max(len(shape.rstrip()) for shape in body)
        body = body[len(body) // 3 :] if len(body) > 2 else body[-1:]
        columns = ["".join(column) for column in zip(*body, strict=True)]
        self.value_columns = [j for j, c in enumerate(columns) if c.count("v") > c.count("w")]
        self.used = sum(1 for column in columns if column.strip())

    def in_value_columns(self, i: int) -> str:
        shape = self.shapes[i]
        return "".join(shape[j] for j in self.value_columns if j < len(shape))

    def filled(self, i: int) -> int:
        return len(self.shapes[i].replace(" ", ""))

    def is_data(self, i: int) -> bool:
        shape = self.in_value_columns(i)
        return shape.count("v") > shape.count("w") and self.is_wide(i)

    def is_wide(self, i: int) -> bool:
        return not self.comments[i] and 2 * self.filled(i) > self.used

    def is_names(self, i: int) -> bool:
        if self.comments[i] or (self.filled(i) < 2 <= self.used and self.shapes[i] != " w"):
            return False
        shape = self.shapes[i] if len(self.shapes[i]) != self.width else self.in_value_columns(i)
        # "x,2020" names two columns; "about 5,12.3" is data with a bad cell.
        pairs = zip(self.rows[i].texts, self.shapes[i], strict=True)
        measured = any(kind == "v" and not text.isdigit() for text, kind in pairs)
        wordy = shape.count("w") >= max(1, shape.count("v") + measured)
        return wordy and 2 * self.filled(i) >= self.used

    def is_units(self, i: int) -> bool:
        texts = [text for text in self.rows[i].texts if text]
        units = sum(1 for text in texts if _UNIT.fullmatch(text))
        values = self.in_value_columns(i)
        return "w" in values and "v" not in values and 2 * units > len(texts)

    def first_table_row(self) -> int:
        """The first row that is not a title, a comment or a `Key: value` pair."""
        count = len(self.rows)
        data = next((i for i in range(count) if self.is_data(i)), count)
        # In a narrow table, "Samples,150" looks like data until a real header follows it.
        for i in range(data, min(count - 1, 40)):
            if self.is_names(i) and self.is_data(i + 1):
                repeated = any(row.cells == self.rows[i].cells for row in self.rows[:i])
                gap = self.rows[i].line > self.rows[i - 1].line + 1
                keyed = 0 in self.value_columns or self.rows[i - 1].texts[0].endswith(":")
                if not repeated and (gap or keyed):
                    data = i + 1
                break
            if self.filled(i) > 2 or not self.shapes[i].startswith("w"):
                break
        names = [i for i in range(data) if self.is_names(i)]
        fitting = [i for i in names if len(self.shapes[i]) >= self.least_width]
        if names:
            # The fullest row that is not units; of equals, the lowest with no numbers in it.
            return max(
                fitting or names,
                key=lambda i: (
                    i == names[0] or not self.is_units(i),
                    self.filled(i),
                    not self.in_value_columns(i).strip("w "),
                    i,
                ),
            )
        return next((i for i in range(count) if not self.is_title(i)), 0)

    def is_title(self, i: int) -> bool:
        shape = self.shapes[i]
        if self.comments[i] or (shape.strip() == "w" and self.used > 1):
            return True
        return len(shape) < self.least_width and shape.startswith("w") and not self.is_data(i)

    def is_header(self, i: int) -> bool:
        if self.is_names(i) or self.is_numbered_header(i):
            return True
        if self.value_columns:
            return False
        # In a table of words, a label turns up again in its column and a name does not.
        below = [row.texts for row in self.rows[i + 1 :]]
        recurs = any(
            t and t in row[j : j + 1] for j, t in enumerate(self.rows[i].texts) for row in below
        )
        return not recurs

    def is_numbered_header(self, i: int) -> bool:
        """Columns named 0, 1, 2, as pandas writes them, or by year."""
        texts = self.rows[i].texts
        places = [j for j, shape in enumerate(self.shapes[i]) if shape == "v"]
        if len(places) < 2 or not all(re.fullmatch("[0-9]{1,4}", texts[j]) for j in places):
            return False
        numbers = [int(texts[j]) for j in places]
        below = [t for row in self.rows[i + 1 :] for t in row.texts[places[0] : places[-1] + 1]]
        steps = {b - a for a, b in pairwise(numbers)}
        if 1900 <= numbers[0] <= 2100 and steps in ({1}, {5}, {10}):
            return bool(below) and not any(re.fullmatch(r"(19|20)\d\d", t) for t in below[:3])
        if steps != {1} or numbers[0] != 0:
            return False
        fractions = sum(1 for text in below if not text.lstrip("-").isdigit())
        sure = len(places) > 3 or (len(places) > 2 and max(map(len, below), default=0) > 8)
        named = bool(self.in_value_columns(i).strip("v")) and "m" not in self.shapes[i]
        return named or (sure and 2 * fractions > len(below))

    def names(self, i: int) -> list[str]:
        """The header's names. A row of group names above it settles blank and repeated ones."""

        names = [restored(text) for text in self.rows[i].texts]
        if not i or self.comments[i - 1] or self.filled(i - 1) < 2:
            return names
        counts, group = Counter(names), ""
        for j, (name, above) in enumerate(zip(names, self.rows[i - 1].texts, strict=False)):
            group = above or group
            if not name or counts[name] > 1:
                names[j] = f"{group} {name}".strip() if name else above
        return names

    def names_in_comment(self, i: int) -> list[str] | None:
        """`# x,y`, as numpy and gnuplot write a header."""
        texts = self.rows[i].texts
        if not self.comments[i] or self.width < 2:
            return None
        if texts[0] == "#" and len(texts) == self.width:  # the name of a column of row numbers
            return texts if set(self.shapes[i]) == {"w"} else None
        texts[0] = texts[0].lstrip("#%/ ")
        texts = texts if texts[0] else texts[1:]
        fits = len(texts) == self.width and all(shape_of(text) == "w" for text in texts)
        return texts if fits else None


def _fit_names(layout: Layout, names: list[str], body: list[Row]) -> None:
    """Names are matched to columns only where there is one way to do it."""
    count = max((j + 1 for j, name in enumerate(names) if name), default=0)
    if not body:
        layout.width = layout.least_width = len(names)
    elif len(names) == layout.least_width - 1 and _are_row_names([r.texts[0] for r in body]):
        layout.names = ["", *names, *[""] * (layout.width - layout.least_width)]  # as R writes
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
    if all(shape_of(cell) == "w" for cell in cells):
        return len(set(cells)) == len(cells) > 2
    return cells == [str(number) for number in range(1, len(cells) + 1)]
