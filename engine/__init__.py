"""The learning algorithms and everything they need. Nothing here imports Qt."""

from importlib import import_module
from typing import Any

# Imported when first asked for, so that one part of the engine does not load all the others.
_HOMES = {
    "LinearRegression": "models.linear",
    "LogisticRegression": "models.logistic",
    "SVM": "models.svm",
    "RBFNetwork": "models.rbf",
    "NeuralNetwork": "models.network",
    "load_model": "export.model_file",
    "read_table": "readers",
    "InputError": "errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
