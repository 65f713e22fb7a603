"""Orange's header: under the names, a row of types and then a row of roles."""

import re
from dataclasses import dataclass

_TYPE = re.compile(r"c|continuous|d|discrete|s|string|text|t|time|numeric|categorical")
_TARGET = {"c", "class"}
_NOT_FEATURES = _TARGET | {"m", "meta", "i", "ignore", "w", "weight"}


@dataclass(frozen=True)
class Declaration:
    """What a file says of one column."""

    labels: bool = False
    target: bool = False
    left_out: str = ""


def are_types(texts: list[str]) -> bool:
    """A type may also be a list of levels with spaces between them."""
    named = [text for text in texts if text and " " not in text]
    return bool(named) and all(map(_TYPE.fullmatch, named))


def are_roles(texts: list[str]) -> bool:
    flags = [flag for text in texts for flag in text.split()]
    known = all(flag in _NOT_FEATURES or "=" in flag for flag in flags)
    # A full row of single letters is data.
    return known and ("" in texts or any(len(flag) > 1 for flag in flags))


def declarations(types: list[str], roles: list[str]) -> dict[int, Declaration]:
    declared = {}
    for j, kind in enumerate(types):
        flags = set(roles[j].split()) if j < len(roles) else set()
        unused = flags & _NOT_FEATURES or kind in ("s", "string", "text")
        declared[j] = Declaration(
            labels=kind in ("d", "discrete", "categorical") or " " in kind,
            target=bool(flags & _TARGET),
            left_out="marked in the file as not a feature" if unused else "",
        )
    return declared
