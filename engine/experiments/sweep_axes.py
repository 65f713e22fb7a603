"""What a sweep can vary, and the values to try."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from sketchfit.engine.data.dataset import Dataset
from sketchfit.engine.errors import InputError
from sketchfit.engine.models.overrides import parsed
from sketchfit.engine.settings import Declaration, Setting, declarations, typed
from sketchfit.engine.training.model import Model

MOST_VALUES = 100
# Not a setting of any model: varying it gives a learning curve.
POINTS = Declaration(
    "points", "whole", None, (), False, Setting("Training points", "How many rows each fit sees.")
)


@dataclass(frozen=True)
class Axis:
    declared: Declaration
    values: tuple[Any, ...]

    @property
    def name(self) -> str:
        return self.declared.name

    @property
    def texts(self) -> list[str]:
        return [typed(value).replace(",", "x") for value in self.values]


def variables(model: Model) -> dict[str, Declaration]:
    """All that can be varied, the model's own settings first."""
    able = [
        declared
        for declared in declarations(type(model)).values()
        if declared.kind not in ("text", "numbers") and declared.name != "task"
    ]
    able.sort(key=lambda declared: (declared.setting.group != "model", declared.kind == "choice"))
    return {declared.name: declared for declared in (*able, POINTS)}


def axis_for(model: Model, data: Dataset, folds: int, name: str, text: str = "") -> Axis:
    """From values such as `0.1, 1, 10`, `1..9` or, for layers, `4, 8x8`. None gives the usual."""
    known = variables(model)
    if name not in known:
        raise InputError(f"{model.name} cannot vary {name!r}. Choose from {', '.join(known)}.")
    declared = known[name]
    if not text.strip():
        rows = fewest_training_rows(data, folds)
        return Axis(
            declared, _counts(data, rows) if declared is POINTS else _usual(declared, model)
        )
    words: list[str] = []
    for word in text.replace(",", " ").split():
        if span := re.fullmatch(r"(\d{1,9})\.\.(\d{1,9})", word):
            words += map(str, range(int(span[1]), int(span[2]) + 1)[: MOST_VALUES + 1])
        else:
            words.append(word.replace("x", ",") if declared.kind == "wholes" else word)
    if not 0 < len(words) <= MOST_VALUES:
        raise InputError(f"Give {name} from 1 to {MOST_VALUES} values, with commas between them.")
    return Axis(declared, tuple(dict.fromkeys(parsed(declared, word) for word in words)))


def fewest_training_rows(data: Dataset, folds: int) -> int:
    """The rows that are left to train on when the largest fold is taken out."""
    return int(np.sum(~data.held_out)) * (folds - 1) // max(folds, 1)


def _counts(data: Dataset, rows: int) -> tuple[int, ...]:
    least = max(2, min(rows, max(rows // 30, 2 * len(data.classes or "ab"))))
    return tuple(np.unique(np.geomspace(least, max(rows, 2), 8).round().astype(int)).tolist())


def _usual(declared: Declaration, model: Model) -> tuple[Any, ...]:
    setting = declared.setting
    if declared.kind == "choice":
        return tuple(choice for choice in declared.choices if choice != "formula")
    if declared.kind == "switch":
        return False, True
    if declared.kind == "wholes":
        return (1,), (2,), (4,), (8,), (16,), (8, 8), (16, 16)
    if setting.slider is None:
        if declared.kind == "whole":
            return tuple(range(5))
        return tuple((getattr(model, declared.name) or 1.0) * 2.0**power for power in range(-2, 3))
    low, high = setting.slider
    if setting.log:
        # Whole powers of ten, with threes between them if that would be too few.
        powers = np.log10(high / low)
        values = np.geomspace(low, high, round(powers * (1 if powers > 4 else 2)) + 1)
        digits = 1
    else:
        values, digits = np.linspace(low, high, 15 if high - low == 14 else 8), 2
    rounded = [float(f"{value:.{digits}g}") for value in values]
    return tuple(dict.fromkeys(map(round, rounded) if declared.kind == "whole" else rounded))
