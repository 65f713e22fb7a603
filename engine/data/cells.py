"""Single cells as text: how they are written, compared and kept harmless in a spreadsheet."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from pydantic_core import to_json

from sketchfit.engine.typedefs import Label

EPOCH = datetime(1970, 1, 1)
PLAIN_NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")

# Apostrophes count as well, so that `restored` can tell the user's from the one `inert` adds.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠].)", re.DOTALL)


def inert(text: str) -> str:
    """`text` as a CSV cell that a spreadsheet shows and does not run. Numbers stay numbers."""
    return "'" + text if _FORMULA.match(text) and not PLAIN_NUMBER.fullmatch(text) else text


def restored(cell: str) -> str:
    """The text that `inert` made this cell from."""
    return cell[1:] if cell.startswith("'") and inert(cell[1:]) == cell else cell


def csv_text(rows: Iterable[Sequence[Label | None]]) -> str:
    """Rows as CSV, in which no text can run as a spreadsheet formula."""
    lines = []
    for row in rows:
        # With its default line ending, the writer quotes cells that hold either kind of break.
        csv.writer(line := io.StringIO()).writerow(
            inert(cell) if isinstance(cell, str) else cell for cell in row
        )
        lines.append(line.getvalue()[:-2] + "\n")
    return "".join(lines)


def csv_cell(label: Label) -> str:
    return csv_text([[label]])[:-1]


def csv_of_columns(columns: Sequence[tuple[str, list[str]]]) -> str:
    """Named columns, whose cells are each a number or made by `csv_cell`."""
    header, cells = zip(*columns, strict=True)
    lines = map(",".join, zip(*cells, strict=True)) if len(cells) > 1 else cells[0]
    return csv_text([header]) + "\n".join([*lines, ""])


def unwrapped(cell: str) -> str:
    """A name or label without the guard that `inert` adds, or single quotes around it."""
    return cell[1:-1] if len(cell) > 2 and cell[0] == cell[-1] == "'" else restored(cell)


def tidy(text: str) -> str:
    """With single spaces inside and none around."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\0", "").split())


def fold(text: str) -> str:
    """What two spellings of one label share when only spaces and letter case differ."""
    return tidy(unicodedata.normalize("NFKC", text)).casefold()


def label_text(label: Label) -> str:
    """Exact, and with no needless `.0`."""
    return repr(label).removesuffix(".0") if isinstance(label, float) else str(label)


def number_texts(values: list[float], missing: str = "NaN") -> list[str]:
    """As `label_text` writes each, but several times quicker."""
    text = to_json(values).decode()[1:-1] + ","
    return text.replace(".0,", ",").replace("NaN", missing).split(",")[: len(values)]


def date_text(days: float) -> str:
    """Days from 1970 in ISO 8601, with a time only where there is one."""
    try:
        moment = EPOCH + timedelta(days=days)
    except OverflowError:
        return label_text(days)
    return moment.isoformat(" ").removesuffix(" 00:00:00")


def quoted(text: str) -> str:
    """A cell or name as messages show it."""
    text = tidy(text[:200])
    return f"“{text}”" if len(text) <= 60 else f"“{text[:57]}…”"


def listed(texts: list[str], most: int = 12) -> str:
    shown = ", ".join(map(quoted, texts[:most]))
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
