"""A small picture of each example once trained, as marks in a square from 0 to `SIDE`.

They are drawn beforehand, by scripts/thumbnails.py, so that showing them trains nothing.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np

from sketchfit.engine import marks

FILE = Path(__file__).with_name("thumbnails.json")
SIDE = 500


def thumbnails() -> dict[str, list[marks.Mark]]:
    stored = json.loads(FILE.read_text(encoding="utf-8"))
    return {name: [_mark(**fields) for fields in drawn] for name, drawn in stored.items()}


def _mark(kind: str, colour: Any = None, **fields: Any) -> marks.Mark:
    for name in fields.keys() & {"x", "y", "boxes", "strength", "which"}:
        fields[name] = np.array(fields[name], int if name == "which" else float)
    if colour is not None:
        fields["colour"] = marks.Series(*colour) if isinstance(colour, list) else colour
    mark: marks.Mark = getattr(marks, kind)(**fields)
    return mark
