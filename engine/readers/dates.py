"""Dates as people write them, as days from 1970."""

import re
from datetime import datetime

import numpy as np

from sketchfit.engine.data.columns import column_from, days_from
from sketchfit.engine.typedefs import Floats

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, len(name))
}
_TIME = (
    r"(?:(?:,? |T)(?P<hour>\d\d?):(?P<rest>\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?P<half>[ap]m)?"
    r" ?(?P<zone>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?)?"
)
_ISO_LINES = re.compile(
    r"(?:[1-9]\d{3}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?Z?)?\n)++", re.ASCII
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_FORMS = [
    re.compile(form + _TIME, re.IGNORECASE | re.ASCII)
    for form in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        r"(?P<day>\d\d?)(?P<either>[-/])(?P<month>\d\d?)(?P=either)" + _YEAR,
        r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4}|(?<=\d\d\.\d\d\.)\d\d)",
        r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- ]?(?P<month>[a-z]{3,9})[.,]?[- ]?" + _YEAR,
        r"(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? " + _YEAR,
        r"(?P<year>[12]\d{3})-(?P<month>\d\d)",
        r"(?P<month>[a-z]{3,9})[- ](?P<year>\d{4})",
    )
]


def parse_date(cell: str) -> tuple[float | None, float | None] | None:
    """The date if the day comes first and if the month does; the two differ only for 1/2/2024."""
    if not 6 <= len(cell) <= 40:
        return None
    if cell[4] == "-" and cell[7:8] == "-":
        try:
            days = days_from(datetime.fromisoformat(cell))
            return days, days
        except ValueError:
            pass
    if quarter := re.fullmatch("([12][0-9]{3})[- ]?Q([1-4])", cell):
        return parse_date(f"{quarter[1]}-{3 * int(quarter[2]) - 2:02}-01")
    for form in _FORMS:
        if match := form.fullmatch(cell):
            parts = match.groupdict()
            day, month = parts.get("day") or "1", parts["month"]
            day_first = _days(parts, month, day)
            month_first = _days(parts, day, month) if parts.get("either") else day_first
            return None if day_first is None and month_first is None else (day_first, month_first)
    return None


def iso_days(cells: list[str]) -> Floats | None:
    """All the cells at once, if each is a plain ISO date or time, as a long log's are."""
    parts = []
    for start in range(0, len(cells), 20_000):
        some = cells[start : start + 20_000]
        if not _ISO_LINES.fullmatch("\n".join(some) + "\n"):
            return None
        try:
            moments = np.array([cell.removesuffix("Z") for cell in some], dtype="datetime64[us]")
        except ValueError:
            return None
        parts.append(column_from("", moments).values)
    return np.concatenate(parts)


def _days(parts: dict[str, str], month: str, day: str) -> float | None:
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year < 69 else 1900  # as POSIX reads them
    hour = int(parts["hour"] or 0)
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"].lower() == "pm")
    zone = parts["zone"] if (parts["zone"] or "Z")[0] in "+-" else ""
    number = int(month) if month.isdigit() else _MONTHS.get(month.lower(), 0)
    text = f"{year:04}-{number:02}-{int(day):02}T{hour:02}:{parts['rest'] or '00'}{zone}"
    try:
        return days_from(datetime.fromisoformat(text))
    except ValueError:
        return None
