"""Every array of a model, as a file for `numpy.load`. Nothing in it is pickled."""

import io
import json
from typing import Any

import numpy as np

from sketchfit.engine.export.anatomy import label_array, stage_labels, stage_values
from sketchfit.engine.export.fitted import Fitted


def npz_bytes(fitted: Fitted) -> bytes:
    predictor, labels = fitted.predictor, stage_labels(fitted.predictor.stages)
    arrays: dict[str, Any] = {
        "features": [feature.name for feature in predictor.features],
        "kinds": [feature.kind for feature in predictor.features],
        **{f"levels_{j}": f.levels for j, f in enumerate(predictor.features) if f.levels},
        "target": predictor.target,
        **({} if predictor.classes is None else {"classes": label_array(predictor.classes)}),
        "stages": labels,
    }
    for label, stage in zip(labels, predictor.stages, strict=True):
        for name, value in stage_values(stage).items():
            is_ragged = name == "programs"
            arrays[f"{label}_{name}"] = [json.dumps(p) for p in value] if is_ragged else value
    for name, kind in (("terms", str), ("coefficients", float), ("std_errors", float)):
        if name in fitted.description:
            arrays[name] = np.array(fitted.description[name], kind)
    np.savez_compressed(file := io.BytesIO(), allow_pickle=False, **arrays)
    return file.getvalue()
