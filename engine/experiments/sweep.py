"""Cross-validation over one or two settings.

The training rows are dealt into k folds. Each fold is predicted by a model that was fitted, its
scaling and filling included, on the other k − 1. Held-out rows play no part, so they remain a fair
test of whatever the sweep chooses.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from sketchfit.engine.data.dataset import Dataset
from sketchfit.engine.errors import InputError
from sketchfit.engine.experiments.sweep_axes import POINTS, Axis, fewest_training_rows
from sketchfit.engine.models.overrides import overridden
from sketchfit.engine.training.model import Model
from sketchfit.engine.training.run import Run
from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.engine.typedefs import Floats, Ints, Progress

MOST_CELLS = 1000
DIVERGED = "Training diverged. Lower the learning rate, or scale the inputs."
Place = tuple[int, ...]  # an index along each axis


@dataclass(frozen=True)
class Cell:
    """The scores of one combination of values: accuracy, or RMSE."""

    place: Place
    train: float = math.nan
    validation: float = math.nan  # over every row, each predicted by the model that had not seen it
    folds: tuple[float, ...] = ()
    at_limit: bool = False  # some fit ran out of steps
    trouble: str = ""  # why there are no scores

    @property
    def spread(self) -> float:
        return float(np.std(self.folds)) if self.folds else math.nan


class Sweep:
    """`run` replaces `cells` as each is done, so another thread may read them meanwhile."""

    def __init__(
        self, model: Model, data: Dataset, axes: Sequence[Axis], folds: int = 5, quick: bool = False
    ) -> None:
        """With `quick`, slow descent gives way to a solver that reaches the same optimum."""
        self.model, self.axes, self.folds = model, tuple(axes), folds
        self.data = data.take(~data.held_out) if data.held_out.any() else data
        self.metric = "RMSE" if data.classes is None else "Accuracy"
        self._check()
        self.places: list[Place] = list(product(*(range(len(axis.values)) for axis in axes)))
        self.models = {place: self._model_at(place) for place in self.places}
        self.quick = quick and self._any_solver_would_do()
        self.cells: dict[Place, Cell] = {}

    def run(self, progress: Progress = lambda share: None) -> "Sweep":
        splits = deal(self.data, self.folds, self.model.seed)
        for done, place in enumerate(self.places):
            cell = self._score(place, splits, _part(progress, done, len(self.places)))
            self.cells = {**self.cells, place: cell}
        troubles = [cell.trouble for cell in self.cells.values()]
        if all(troubles) and DIVERGED not in troubles:
            raise InputError(troubles[0])
        progress(1.0)
        return self

    @property
    def best(self) -> Cell | None:
        """So far. Of equals, the first."""
        sign = 1 if self.data.classes is None else -1
        scored = [cell for cell in self.cells.values() if not cell.trouble]
        return min(scored, key=lambda cell: sign * cell.validation, default=None)

    @property
    def varies_settings(self) -> bool:
        """A learning curve alone offers nothing to choose."""
        return any(axis.declared is not POINTS for axis in self.axes)

    @property
    def start_matters(self) -> bool:
        """Whether carrying on from other weights might end elsewhere than these fits did."""
        return "solver" in self.model.values() and not self.quick

    def values_at(self, place: Place) -> dict[str, Any]:
        return {
            axis.name: axis.values[i]
            if axis.declared is POINTS
            else getattr(self.models[place], axis.name)
            for axis, i in zip(self.axes, place, strict=True)
        }

    @property
    def report(self) -> dict[str, Any]:
        """What `sketchfit sweep --json` prints."""

        def described(cell: Cell) -> dict[str, Any]:
            scores = {"train": cell.train, "validation": cell.validation, "spread": cell.spread}
            return {
                "settings": self.values_at(cell.place),
                **(dict.fromkeys(scores) if cell.trouble else scores),
                "folds": cell.folds,
                "step_limit_reached": cell.at_limit,
                "trouble": cell.trouble or None,
            }

        return {
            "model": self.model.name,
            "task": self.data.task,
            "metric": self.metric.lower(),
            "rows": len(self.data),
            "folds": self.folds,
            "vary": [axis.name for axis in self.axes],
            "results": [described(cell) for cell in self.cells.values()],
            "best": described(best) if (best := self.best) else None,
            "notes": self.data.notes,
        }

    def _check(self) -> None:
        names, rows = [axis.name for axis in self.axes], len(self.data)
        if len(names) not in (1, 2) or len(set(names)) < len(names):
            raise InputError("Vary one setting, or two different ones.")
        if (cells := math.prod(len(axis.values) for axis in self.axes)) > MOST_CELLS:
            raise InputError(f"That is {cells:,} combinations. Use at most {MOST_CELLS:,}.")
        if rows < 4:
            raise InputError("Cross-validation needs at least four training points. Add more.")
        if not 2 <= self.folds <= rows:
            raise InputError(f"Use from 2 to {rows:,} folds, the number of training rows.")
        most = fewest_training_rows(self.data, self.folds)
        for count in next((axis.values for axis in self.axes if axis.declared is POINTS), ()):
            if not (isinstance(count, int) and 2 <= count <= most):
                raise InputError(
                    f"With {self.folds} folds, use from 2 to {most:,} points, not {count}."
                )

    def _model_at(self, place: Place) -> Model:
        asked = {
            axis.name: axis.values[i]
            for axis, i in zip(self.axes, place, strict=True)
            if axis.declared is not POINTS
        }
        # Across a grid of kernels and gamma, gamma is idle in the linear kernel's row.
        idle = {
            axis.name: asked.pop(axis.name)
            for axis in self.axes
            if any(other.name in axis.declared.setting.when for other in self.axes)
        }
        model = overridden(type(self.model), self.model.values(), {**asked, "task": self.data.task})
        return model.changed(**idle)

    def _any_solver_would_do(self) -> bool:
        if "solver" not in self.model.values() or self.model.steps is not None:
            return False
        quickest = self.model.changed(solver="auto")
        about_solving = any(
            axis.name in ("solver", "steps", "tol", "precision")
            or "solver" in axis.declared.setting.when
            for axis in self.axes
        )
        return not (about_solving or quickest.applies("rate"))

    def _score(self, place: Place, splits: list[tuple[Ints, Ints]], progress: Progress) -> Cell:
        model = self.models[place].changed(solver="auto") if self.quick else self.models[place]
        count = self.values_at(place).get(POINTS.name)
        train, losses, at_limit = [], [], False
        for fold, (others, own) in enumerate(splits):
            rows = self.data.take(np.sort(others[:count]))
            if getattr(model, "early_stopping", False):
                rows = rows.hold_out(0.2, model.seed)  # it must not watch the rows that judge it
            try:
                fitted = train_watched(model, rows, _part(progress, fold, self.folds))
                if fitted.status == "diverged":
                    return Cell(place, trouble=DIVERGED)
                losses.append(self._losses(fitted, own))
            except InputError as error:
                return Cell(place, trouble=str(error))
            train.append(fitted.headline[0])
            at_limit |= fitted.status == "step-limit"
        validation = self._summed_up(np.concatenate(losses))
        if not validation < 1e150:
            return Cell(place, trouble="Some predictions are too large. Use a gentler model.")
        by_fold = tuple(map(self._summed_up, losses))
        return Cell(place, float(np.mean(train)), validation, by_fold, at_limit)

    def _losses(self, fitted: Snapshot, rows: Ints) -> Floats:
        """Each row's squared error, or 1 if its class is wrong."""
        predictor, y = fitted.predictor, self.data.y[rows]
        if not np.isfinite(scores := predictor.scores(self.data.x[rows])).all():
            raise InputError("A term is not defined on some rows. Change it, or remove them.")
        predicted = predictor.choose(scores)
        if self.data.classes is not None:
            return np.where(fitted.problem.slots[predicted] == y, 0.0, 1.0)
        with np.errstate(all="ignore"):
            squares: Floats = (predicted - y) ** 2
        return squares

    def _summed_up(self, losses: Floats) -> float:
        if self.data.classes is None:
            return math.sqrt(losses.mean())
        return float(len(losses) - losses.sum()) / len(losses)


def deal(data: Dataset, folds: int, seed: int) -> list[tuple[Ints, Ints]]:
    """Each fold's training and validation rows. Every fold has its share of each class.

    So has any opening stretch of a fold's training rows, which is what a learning curve takes.
    """
    random = np.random.default_rng(seed)
    shuffled = random.permutation(len(data))
    classes = np.zeros(len(data), int) if data.classes is None else data.y.astype(int)
    by_class = shuffled[np.argsort(classes[shuffled], kind="stable")]
    hands = np.arange(len(data)) % folds
    splits = []
    for fold in range(folds):
        others = by_class[hands != fold]
        labels = classes[others]
        rank = np.arange(len(others)) - np.searchsorted(labels, labels)
        mixed = np.lexsort((random.random(len(others)), rank / np.bincount(labels)[labels]))
        # The folds would otherwise all open with much the same rows.
        others = others[np.lexsort((random.random(len(others)), labels))]
        splits.append((others[mixed], np.sort(by_class[hands == fold])))
    return splits


def _part(progress: Progress, done: int, parts: int) -> Progress:
    return lambda share: progress((done + share) / parts)


def train_watched(model: Model, data: Dataset, progress: Progress) -> Snapshot:
    """Like `Model.fit`, but it can be followed and cancelled."""
    progress(0.0)
    run = Run(model, data, checkpoints=False)
    while not run.ended:
        run.work(run.last_step - run.step)
        progress(run.step / run.last_step)
    return run.now()
