"""How the lines of a text table split into cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

from sketchfit.engine.errors import InputError
from sketchfit.engine.readers.numbers import parse_number
from sketchfit.engine.readers.rows import Row

SPACES = " "  # as a delimiter: any run of spaces and tabs
DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": SPACES, "whitespace": SPACES}
DELIMITER_NAMES |= {"comma": ",", "semicolon": ";", "pipe": "|"}

_QUOTED = re.compile(r'"[^"]*"')
_COMMA_NUMBERS = re.compile(r"(?P<name>[^\W\d][^,;\t\n]*\n)?(?:-?\d++(?:,\d++)?+\n*+)++")
_COMMENT_LINE = re.compile(r"^(?:#|%|//).*\n?", re.MULTILINE)
_NUMBERS_APART = re.compile(r"[-+.\deE]*\d\.?(?: +[-+]?\.?\d[-+.\deE]*)+")


def find_delimiter(head: str, decimal: str | None) -> str:
    one_column = _COMMA_NUMBERS.fullmatch(head[:2000].rpartition("\n")[0] or head)
    if (
        one_column
        and decimal != "."
        and (decimal or (one_column["name"] and " " not in one_column["name"]))
    ):
        return ";"
    lines = [
        line for line in _QUOTED.sub("q", _COMMENT_LINE.sub("", head)).split("\n") if line.strip()
    ]
    lines = lines[:200] or head.split("\n")[:200]
    lines = [line[:2000] for line in lines[len(lines) // 3 :][-30:]]  # below any titles
    common = [mark for mark in "\t;,|" if 2 * sum(mark in line for line in lines) > len(lines)]
    if len(common) > 1:
        from clevercsv import Detector

        dialect = Detector().detect("\n".join(lines).replace("\0", ""), delimiters=common)
        found = dialect and dialect.delimiter
        # Commas beside another delimiter, and only ever between digits, are part of numbers.
        in_numbers = not any(re.search(r"(?<!\d),|,(?!\d)", line) for line in lines)
        common = [found] if found and not (found == "," and in_numbers) else common
    spaced, count = Counter(len(line.split()) for line in lines).most_common(1)[0]
    aligned = spaced > 1 and count >= 0.7 * len(lines)
    if not common:
        absent = [mark for mark in "\t;,|" if mark in lines[0]]
        numeric = 2 * sum(any(map(parse_number, line.split())) for line in lines) >= len(lines)
        return absent[0] if absent else SPACES if aligned and numeric else ","
    cells = [cell.strip() for line in lines for cell in line.split(common[0])]
    run_together = sum(1 for c in cells if _NUMBERS_APART.fullmatch(c) and not parse_number(c))
    return SPACES if aligned and 2 * run_together > len(lines) else common[0]


def split_rows(block: str, first_line: int, delimiter: str) -> Iterator[Row]:
    lines = [_prepared(line, delimiter) for line in io.StringIO(block)]
    parse = partial(csv.reader, delimiter=delimiter, skipinitialspace=True)
    reader = parse(lines)
    start = 0
    try:
        for cells in reader:
            if reader.line_num > start + 1:
                # A cell may span lines, but so would every row after a quote that was left open.
                next(parse(lines[start : reader.line_num], strict=True))
                if any(cell.startswith((delimiter, "\n")) and "\n" in cell for cell in cells):
                    raise csv.Error
            yield Row(first_line + start, list(cells))
            start = reader.line_num
    except csv.Error:
        raise InputError(
            f"Line {first_line + start:,} opens a quote that is not closed, or has a cell too long "
            "to read. Close or remove the quote."
        ) from None


def _prepared(line: str, delimiter: str) -> str:
    # In a comment, or where spaces divide the cells, a quote never reaches the next line.
    if (delimiter == SPACES or line.startswith(("# ", "% "))) and line.count('"') % 2:
        line = line.replace('"', "'")
    return line.replace("\t", " ").strip() + "\n" if delimiter == SPACES else line
