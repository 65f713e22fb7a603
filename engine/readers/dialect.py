"""How the lines of a text table split into cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

from sketchfit.engine.errors import InputError
from sketchfit.engine.readers.layout import Row
from sketchfit.engine.readers.numbers import parse_number

SPACES = " "  # as a delimiter: any run of spaces and tabs
DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": SPACES, "whitespace": SPACES}
DELIMITER_NAMES |= {"comma": ",", "semicolon": ";", "pipe": "|"}

_QUOTED = re.compile(r'"[^"]*"')
_COMMENT_LINE = re.compile(r"^(?:#|%|//).*\n?", re.MULTILINE)
_NUMBERS_APART = re.compile(r"[-+.\deE]*\d\.?(?: +[-+]?\.?\d[-+.\deE]*)+")


def find_delimiter(head: str) -> str:
    lines = [
        line for line in _QUOTED.sub("q", _COMMENT_LINE.sub("", head)).split("\n") if line.strip()
    ]
    lines = lines[:200] or head.split("\n")[:200]
    lines = [line[:2000] for line in lines[len(lines) // 3 :][-30:]]  # below any titles
    common = [mark for mark in "\t;,|" if 2 * sum(mark in line for line in lines) > len(lines)]
    if len(common) > 1:
        from clevercsv import Detector

        dialect = Detector().detect("\n".join(lines), delimiters=common)
        found = dialect and dialect.delimiter
        # Commas beside another delimiter, and only ever between digits, are part of numbers.
        in_numbers = not any(re.search(r"(?<!\d),|,(?!\d)", line) for line in lines)
        common = [found] if found and not (found == "," and in_numbers) else common
    spaced, count = Counter(len(line.split()) for line in lines).most_common(1)[0]
    aligned = spaced > 1 and count >= 0.7 * len(lines)
    if not common:
        absent = [mark for mark in "\t;,|" if mark in lines[0]]
        numeric = any(parse_number(cell) for cell in lines[-1].split())
        return absent[0] if absent else SPACES if aligned and numeric else ","
    cells = [cell.strip() for line in lines for cell in line.split(common[0])]
    run_together = sum(1 for c in cells if _NUMBERS_APART.fullmatch(c) and not parse_number(c))
    return SPACES if aligned and 2 * run_together > len(lines) else common[0]


def split_rows(block: str, first_line: int, delimiter: str) -> Iterator[Row]:
    lines: Iterator[str] = io.StringIO(block)
    if delimiter == SPACES:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    # A quote in a comment opens nothing.
    lines = (
        line.replace('"', "'") if line.startswith(("# ", "% ")) and line.count('"') % 2 else line
        for line in lines
    )
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = first_line
    try:
        for cells in reader:
            following = first_line + reader.line_num
            if following > line + 1:
                _check_quotes(cells, line, delimiter)
            yield Row(line, list(cells))
            line = following
    except csv.Error:
        raise _open_quote(line) from None


def _check_quotes(cells: list[str], line: int, delimiter: str) -> None:
    """A cell may span lines, but one that holds whole rows comes of a quote left open."""
    for position, cell in enumerate(cells):
        first, *inner = cell.split("\n")
        if inner and delimiter != SPACES and len(cells) > 1:
            ends_row = first.count(delimiter) >= len(cells) - 1 - position
            if ends_row and inner[0].count(delimiter) >= max(
                1, position if len(inner) == 1 else len(cells) - 1
            ):
                raise _open_quote(line)
        elif len(inner) > 1:
            raise _open_quote(line)


def _open_quote(line: int) -> InputError:
    return InputError(
        f"Line {line:,} opens a quote that is not closed, or has a cell too long to read. "
        "Close or remove the quote."
    )
