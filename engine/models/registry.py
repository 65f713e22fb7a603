"""Every model, by name. A new one is a file beside this and a line here."""

from typing import Any

from sketchfit.engine.errors import InputError
from sketchfit.engine.models.linear import LinearRegression
from sketchfit.engine.models.logistic import LogisticRegression
from sketchfit.engine.models.network import NeuralNetwork
from sketchfit.engine.models.rbf import RBFNetwork
from sketchfit.engine.models.svm import SVM
from sketchfit.engine.training.model import Model
from sketchfit.engine.typedefs import Task

MODELS: dict[str, type[Model]] = {
    model.name: model
    for model in (
        LinearRegression,
        LogisticRegression,
        SVM,
        RBFNetwork,
        NeuralNetwork,
    )
}


def create_model(name: str, settings: dict[str, Any]) -> Model:
    if name not in MODELS:
        raise InputError(f"There is no model named {name!r}. The models are {', '.join(MODELS)}.")
    return MODELS[name](**settings)


def models_for(task: Task) -> list[type[Model]]:
    """The models that can do a task. The first is its default."""
    return [model for model in MODELS.values() if task in model.tasks()]


def watchable(model: type[Model], task: Task) -> Model:
    """The model as the window starts it."""
    return model(**model.watchable, task=task)
