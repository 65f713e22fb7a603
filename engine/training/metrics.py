"""How well predictions match the answers."""

import math
from typing import Any

import numpy as np

from sketchfit.engine.maths.losses import log_probabilities
from sketchfit.engine.prediction.stages import Link
from sketchfit.engine.typedefs import Floats, Ints


def regression_metrics(y: Floats, predicted: Floats) -> dict[str, Any]:
    with np.errstate(all="ignore"):
        errors = predicted - y
        mse, variance = float(errors @ errors) / len(y), float(y.var())
    return {
        "mse": mse,
        "rmse": math.sqrt(mse),
        "mae": float(np.abs(errors).mean()),
        "r2": 1 - mse / variance if variance and y.min() < y.max() else None,
    }


def confusion_matrix(y: Ints, predicted: Ints, classes: int) -> Ints:
    """A row per true class, and a column per predicted class."""
    return np.bincount(y * classes + predicted, minlength=classes**2).reshape(classes, classes)


def classification_metrics(y: Ints, scores: Floats, link: Link, unseen: int = 0) -> dict[str, Any]:
    """`unseen` further rows, of classes that the model never met, count as wrong.

    With two classes, precision, recall and AUC are the second's. With more they are plain means
    over the classes, each against the rest.
    """
    gives_probabilities = link.name != "vote"
    outputs = log_probabilities(scores) if gives_probabilities else link.apply(scores)
    count = outputs.shape[1]
    confusion = confusion_matrix(y, outputs.argmax(axis=1), count)
    right, actual, called = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    judged = [1] if count == 2 else np.flatnonzero(actual + called).tolist()
    ranking = ranking_scores(scores, outputs)
    areas = [area_under_roc(y == k, ranking[:, k]) for k in judged if 0 < actual[k] < len(y)]
    metrics = {
        "accuracy": int(right.sum()) / (len(y) + unseen),
        "precision": float(np.mean((right / np.maximum(called, 1))[judged])),
        "recall": float(np.mean((right / np.maximum(actual, 1))[judged])),
        "auc": float(np.mean(areas)) if areas else None,
        "confusion": confusion.tolist(),
    }
    if gives_probabilities:
        metrics["log_loss"] = -float(outputs[np.arange(len(y)), y].mean())
    return metrics


def ranking_scores(scores: Floats, outputs: Floats) -> Floats:
    """Per class, a number that rises with the model's belief in it."""
    return np.hstack([-scores, scores]) if scores.shape[1] == 1 else outputs


def area_under_roc(positive: np.ndarray, scores: Floats) -> float:
    """The chance that a positive row outscores a negative one, with a tie as half."""
    negatives, positives = np.sort(scores[~positive]), np.sort(scores[positive])
    below = np.searchsorted(negatives, positives, "left")
    not_above = np.searchsorted(negatives, positives, "right")
    return float((below + not_above).mean() / 2 / len(negatives))
