"""Numbers as people write them: 1,234.5 and 1.234,5, (12) and 12-, $3 and 39.1 mm."""

import re
import unicodedata
from typing import NamedTuple

from sketchfit.engine.data.cells import PLAIN_NUMBER

_ERRORS = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV", "#WERT!"}
# Missing in any column. Letter case matters here, since "Na" is sodium and "None" is an answer.
MISSING_LABELS = _ERRORS | {"", "?", ".", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null"}
MISSING_LABELS |= {"<NA>", "NaT", "\\N"}
_MISSING_NUMBERS = {marker.casefold() for marker in MISSING_LABELS} | {
    *("none", "nil", "missing", "unknown", "n.a.", "n.a", "n.d.", "nd", "n/d", "-nan"),
    *("-", "--", "---", "–", "—", "−", "..", "...", "…", ":", "*", "??"),
}

_CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽]|(?:USD|EUR|GBP|CHF|JPY|INR|CAD|AUD) "
_WRITTEN = re.compile(
    rf"(?P<sign>[+-]?) ?(?P<before>{_CURRENCY})? ?(?P<late_sign>[+-]?)"
    r"(?P<digits>(?:[0-9]{1,3}(?:[ '’][0-9]{3})+(?![0-9])|[0-9]|[.,][0-9])[0-9.,]*)"
    r"(?:[eEdD](?P<power>[+-][0-9]+)|[eE](?P<bare_power>[0-9]+))?(?P<minus>-?)"
    r"(?P<after> ?(?:[%‰$€£¥₹₩₽\"]"
    r"|°? ?[^\W\d_]{1,12}(?:(?<=[a-z])[23])?(?:/[^\W\d_]{1,6}[23]?)?\.?|°))?"
)
# For each decimal mark, the digits that make sense with it. Indian grouping is 12,34,567.
_VALID = {
    ".": re.compile(r"(?:[0-9]*|[1-9][0-9]{0,2}(?:,[0-9]{2,3})*,[0-9]{3})(?:\.[0-9]*)?"),
    ",": re.compile(r"(?:[0-9]*|[1-9][0-9]{0,2}(?:\.[0-9]{3})+)(?:,[0-9]+)?"),
}


class Written(NamedTuple):
    """A number under either decimal mark; None where it makes no sense with that mark."""

    with_point: float | None
    with_comma: float | None
    unit: str = ""  # with a space in front if it stood apart from the digits

    def value(self, decimal: str) -> float | None:
        return self.with_point if decimal == "." else self.with_comma


def is_missing_number(cell: str) -> bool:
    return cell.casefold() in _MISSING_NUMBERS


def parse_number(cell: str) -> Written | None:
    if PLAIN_NUMBER.fullmatch(cell):
        value = float(cell)
        if "." not in cell:
            return Written(value, value)
        if cell[-4:-3] != ".":  # only three digits after it could make the point a thousands mark
            return Written(value, None)
    if len(cell) > 60:
        return None
    cell = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("–", "-")
    if cell.startswith("(") and cell.endswith(")"):  # an accountant's negative
        cell = "-" + cell[1:-1]
    parts = _WRITTEN.fullmatch(cell)
    if parts is None:
        return None
    sign = parts["sign"] + parts["late_sign"] + parts["minus"]
    digits = re.sub("[ '’]", "", parts["digits"])
    power = parts["power"] or parts["bare_power"] or "0"
    point, comma = (
        float(f"{sign}{digits.replace(thousands, '').replace(',', '.')}e{power}")
        if len(sign) < 2 and _VALID[decimal].fullmatch(digits)
        else None
        for decimal, thousands in (".,", ",.")
    )
    if point is None and comma is None:
        return None
    if digits != parts["digits"] and None not in (point, comma):  # 1 234,567 has its marks already
        point, comma = (None, comma) if "," in digits else (point, None if "." in digits else comma)
    before = (parts["before"] or "").strip()
    return Written(point, comma, (before and " " + before) + (parts["after"] or ""))
