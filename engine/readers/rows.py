"""A row as it was split, and what its cells look like."""

import re
from typing import NamedTuple

from sketchfit.engine.data.cells import label_text, quoted, tidy
from sketchfit.engine.readers.dates import parse_date
from sketchfit.engine.readers.grid import Cell
from sketchfit.engine.readers.numbers import is_missing_number, parse_number

RULES = ("---", "===", ":--")  # how a line drawn across a table begins
_COMMENT = re.compile(r"\s*(?:(?:#+|//)(?:\s(?!of )|$)|%+$)")


class Row(NamedTuple):
    line: int
    cells: list[Cell]

    @property
    def texts(self) -> list[str]:
        return [tidy(label_text(cell)) for cell in self.cells]

    @property
    def shown(self) -> str:
        return quoted(" ".join(self.texts))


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
    start = cells[1] if first == "" and len(cells) > 1 else first  # Markdown begins with a bar
    if isinstance(start, str) and start.startswith(RULES):
        return not "".join(map(str, cells)).strip("-=+: ")
    if not isinstance(first, str) or not first.lstrip().startswith(("#", "%", "//")):
        return False
    return len(cells) != width or bool(_COMMENT.match(first))


def is_blank(cells: list[Cell]) -> bool:
    return not any(not isinstance(cell, str) or cell.strip() for cell in cells)
