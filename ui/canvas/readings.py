"""Values and predictions in words."""

import numpy as np

from sketchfit.engine.data.cells import date_text, label_text
from sketchfit.engine.data.dataset import Dataset, Feature
from sketchfit.engine.frames import Frame
from sketchfit.engine.typedefs import Floats
from sketchfit.ui.canvas.axes import shortened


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
