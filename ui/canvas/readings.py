"""Values and predictions as text, and typed text as values."""

from contextlib import suppress
from datetime import datetime

import numpy as np

from sketchfit.engine.data.cells import (
    PLAIN_NUMBER,
    date_text,
    fold,
    label_text,
    listed,
    quoted,
    tidy,
)
from sketchfit.engine.data.columns import days_from
from sketchfit.engine.data.dataset import Dataset, Feature
from sketchfit.engine.data.limits import MAX_MAGNITUDE
from sketchfit.engine.errors import InputError
from sketchfit.engine.frames import Frame
from sketchfit.engine.typedefs import Floats


def shortened(text: str, most: int) -> str:
    text = tidy(text[: 4 * most])
    return text if len(text) <= most else text[: most - 1] + "…"


def value_text(feature: Feature, value: float) -> str:
    """Exact, and empty for a missing value."""
    if np.isnan(value):
        return ""
    if feature.kind == "category":
        return feature.levels[int(value)]
    return date_text(float(value)) if feature.kind == "date" else label_text(float(value))


def prediction_text(frame: Frame, data: Dataset, x: Floats) -> str:
    """What the model on show says of one row of features; empty if there is no such model."""
    if frame.snapshot is None or frame.snapshot.problem.data.features != data.features:
        return ""
    predictor = frame.snapshot.predictor
    with np.errstate(all="ignore"):
        scores = predictor.scores(x[None])
        if not np.isfinite(scores).all():
            return "not defined here"
        outputs = predictor.link.apply(scores)[0]
    if predictor.classes is None:
        return f"{outputs[0]:.6g}"
    name = shortened(label_text(predictor.classes[int(outputs.argmax())]), 30)
    return f"{name} ({outputs.max():.1%})" if predictor.has_probabilities else name


def typed_value(feature: Feature, text: str) -> float:
    """The value that the user means. Nothing, or a question mark, is a missing one."""
    text = tidy(text).replace("−", "-")
    levels = [fold(level) for level in feature.levels]
    if fold(text) in levels:
        return levels.index(fold(text))
    if text in ("", "?"):
        return np.nan
    if feature.kind == "category":
        wanted = f"one of {listed(list(feature.levels))}"
    elif feature.kind == "date":
        with suppress(ValueError):
            return days_from(datetime.fromisoformat(text))
        wanted = "a date such as 2024-12-31"
    elif not PLAIN_NUMBER.fullmatch(text):
        wanted = "a number such as -1.5"
    elif abs(float(text)) > MAX_MAGNITUDE:
        wanted = f"within ±{MAX_MAGNITUDE:g}"
    else:
        return float(text)
    raise InputError(f"{quoted(feature.name)} must be {wanted}, not {quoted(text)}.")
