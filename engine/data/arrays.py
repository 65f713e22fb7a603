"""Arrays, lists and data frames from Python callers, as datasets and as rows to predict."""

from typing import Any

import numpy as np

from sketchfit.engine.data.dataset import Dataset, Feature
from sketchfit.engine.typedefs import Floats, Task


def dataset_from(X: Any, y: Any, task: Task | None) -> Dataset:
    """The caller's rows as a dataset. A C-ordered float64 `X` is shared, not copied."""
    y = np.asarray(y)
    x = np.asarray(X, dtype=np.float64).reshape(len(y), -1)
    names = ["x"] if x.shape[1] == 1 else [f"x{j + 1}" for j in range(x.shape[1])]
    features = tuple(map(Feature, names))
    if task is None:
        whole = y.dtype.kind != "f" or bool(np.all(y == np.round(y)))
        few = y.dtype.kind in "UO" or (whole and len(np.unique(y)) <= 20)
        task = "classification" if few else "regression"
    if task == "regression":
        return Dataset.of(features, "y", None, x, y)
    classes, codes = np.unique(y, return_inverse=True)
    return Dataset.of(features, "y", tuple(classes.tolist()), x, codes)


def inputs_from(rows: Any, features: tuple[Feature, ...]) -> Floats:
    """The caller's raw rows as a matrix like `Dataset.x`."""
    return np.asarray(rows, dtype=np.float64).reshape(-1, len(features))
