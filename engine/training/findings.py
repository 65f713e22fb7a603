"""What went wrong with a run, in its own numbers, with a fix. These apply to every model."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from sketchfit.engine.training.snapshot import Snapshot


@dataclass(frozen=True)
class Fix:
    label: str  # for a button: "Use 0.5"
    settings: Mapping[str, Any]
    restart: bool = False  # the weights are past saving
    drop_features: tuple[str, ...] = ()


@dataclass(frozen=True)
class Finding:
    code: str
    message: str
    fix: Fix | None = None


def listed(names: Iterable[object], most: int = 6) -> str:
    """Names as in a sentence: "a, b and c"."""
    words = [str(name) for name in names]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def common_findings(snapshot: "Snapshot") -> list[Finding]:
    checks = (_overfit, _constant_columns, _unseen_classes)
    return [finding for check in checks if (finding := check(snapshot))]


def overfits(snapshot: "Snapshot") -> bool:
    if not len(snapshot.problem.test.y) or not snapshot.step or snapshot.status == "diverged":
        return False
    return _errors_grow(snapshot) if snapshot.problem.classes is None else _mistakes_grow(snapshot)


def _overfit(snapshot: "Snapshot") -> Finding | None:
    if not overfits(snapshot):
        return None
    train, test = snapshot.headline
    if snapshot.problem.classes is None:
        errors = f"RMSE is {train:.3g} on the training rows but {test:.3g} held out"
    else:
        errors = f"{1 - train:.0%} of the training rows are wrong, but {1 - test:.0%} held out"
    return Finding("overfit", f"Overfitting: {errors}.", snapshot.learner.simpler)


def _errors_grow(snapshot: "Snapshot") -> bool:
    train, test = snapshot.headline
    spread, rows = float(snapshot.answers("train").std()), len(snapshot.problem.test.y)
    if test > max(10 * train, 0.03 * spread, 1e-9 * abs(snapshot.answers("train")[0])):
        return True
    # A few test rows can differ from the rest by chance, so they must differ by more.
    margin = math.sqrt(2 + 20 / rows)
    if not test > max(margin * train, math.hypot(train, 0.3 * spread)):
        return False
    # One outlier among them is no proof, so the typical row must be worse too.
    typical = [
        np.median(np.abs(snapshot.predictions(side) - snapshot.answers(side)))
        for side in snapshot.sides
    ]
    return bool(test > 2 * margin * train or typical[1] > margin * typical[0])


def _mistakes_grow(snapshot: "Snapshot") -> bool:
    """Whether the held-out rows do much worse, and by three times what chance would explain."""
    train, test = snapshot.headline
    trained, held = len(snapshot.problem.train.y), len(snapshot.problem.test.y)
    overall = (train * trained + test * held) / (trained + held)
    chance = math.sqrt(overall * (1 - overall) * (1 / trained + 1 / held))
    return train - test > max(0.15, 3 * chance)


def _constant_columns(snapshot: "Snapshot") -> Finding | None:
    problem = snapshot.problem
    names = [problem.terms[j].name for j in np.flatnonzero(problem.constant).tolist()]
    # The blank border of an image is no fault.
    if not names or problem.data.image_shape:
        return None
    features = tuple(name for name in problem.data.feature_names if name in names)
    droppable = len(features) == len(names) < len(problem.data.features)
    return Finding(
        "constant-column",
        f"Nothing can be learned from {listed(names)}: the same in every training row.",
        Fix("Leave out", {}, drop_features=features) if droppable else None,
    )


def _unseen_classes(snapshot: "Snapshot") -> Finding | None:
    data, slots = snapshot.problem.data, snapshot.problem.slots
    if data.classes is None or not snapshot.unseen_rows:
        return None
    names = [data.classes[slot] for slot in np.setdiff1d(data.y.astype(int), slots)]
    return Finding(
        "unseen-class",
        f"No training row is of class {listed(names)}, so its held-out rows count as wrong.",
    )
