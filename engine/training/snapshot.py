"""A run at one step, and all that can be said of it. Each answer is worked out when asked for."""

import math
import warnings
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from sketchfit.engine.export.fitted import Fitted
from sketchfit.engine.prediction.predictor import Predictor, run_stages
from sketchfit.engine.solvers.state import Outcome, State
from sketchfit.engine.training.findings import Finding, common_findings
from sketchfit.engine.training.learner import Learner
from sketchfit.engine.training.metrics import classification_metrics, regression_metrics
from sketchfit.engine.typedefs import Floats

Status = Literal["running", "converged", "step-limit", "stopped", "diverged"]
Side = Literal["train", "test"]


class Snapshot(Fitted):
    def __init__(self, learner: Learner[Any], state: State, at_limit: bool) -> None:
        self.learner, self.state, self.at_limit = learner, state, at_limit
        self.model, self.problem, self.step = learner.model, learner.problem, state.step
        self.settings = self.model.values()
        self._scores: dict[Side, Floats] = {}

    def __repr__(self) -> str:
        return f"<{self.model.title}, {self.status} at step {self.step:,}>"

    @cached_property
    def predictor(self) -> Predictor:  # type: ignore[override]
        return self.learner.predictor(self.state)

    @cached_property
    def outcome(self) -> Outcome | None:
        return self.learner.outcome(self.state, self.at_limit)

    @property
    def status(self) -> Status:
        if self.outcome is None:
            return "step-limit" if self.at_limit else "running"
        return self.outcome if self.outcome in ("converged", "diverged") else "stopped"

    @cached_property
    def costs(self) -> tuple[float, float]:
        """Train and test."""
        return self.learner.costs(self.state)

    @property
    def sources(self) -> tuple[Path, ...]:
        return self.problem.data.sources

    @property
    def sides(self) -> list[Side]:
        return ["train", "test"] if len(self.problem.test_rows) else ["train"]

    def scores(self, side: Side) -> Floats:
        """What goes into the link, for each row of `problem.train` or `problem.test`."""
        if side not in self._scores:
            stages = self.predictor.stages[len(self.problem.stages) : -1]
            self._scores[side] = run_stages(stages, getattr(self.problem, side).x)
        return self._scores[side]

    def answers(self, side: Side) -> Floats:
        answers: Floats = getattr(self.problem, side).y
        return answers

    def predictions(self, side: Side) -> np.ndarray[Any, Any]:
        """Values, or indexes into `problem.classes`: comparable with `answers`."""
        return self.predictor.choose(self.scores(side))

    def predict(self, rows: Any) -> np.ndarray[Any, Any]:
        self._warn_if_diverged()
        return super().predict(rows)

    def predict_proba(self, rows: Any) -> Floats:
        self._warn_if_diverged()
        return super().predict_proba(rows)

    def _warn_if_diverged(self) -> None:
        # A learner's own check finds divergence only at the step limit, and may be slow.
        if (self.state.outcome == "diverged" or self.at_limit) and self.status == "diverged":
            message = f"These predictions are of no use. {self.findings[0].message}"
            warnings.warn(message, stacklevel=3)

    @property
    def unseen_rows(self) -> int:
        """Held-out rows of a class that has no training row."""
        return len(self.problem.data) - len(self.problem.train_rows) - len(self.problem.test_rows)

    @cached_property
    def headline(self) -> tuple[float, float]:
        """Train and test accuracy, or RMSE: the cheapest of the metrics. NaN with no test rows."""
        figures = [math.nan, math.nan]
        for i, side in enumerate(self.sides):
            y, predicted = self.answers(side), self.predictions(side)
            if self.problem.classes is None:
                figures[i] = regression_metrics(y, predicted)["rmse"]
            else:
                figures[i] = int(np.sum(y == predicted)) / (len(y) + i * self.unseen_rows)
        return figures[0], figures[1]

    @cached_property
    def metrics(self) -> dict[Side, dict[str, Any]]:
        if self.problem.classes is None:
            return {
                side: regression_metrics(self.answers(side), self.predictions(side))
                for side in self.sides
            }
        return {
            side: classification_metrics(
                self.answers(side).astype(np.intp),
                self.scores(side),
                self.predictor.link,
                self.unseen_rows if side == "test" else 0,
            )
            for side in self.sides
        }

    @cached_property
    def findings(self) -> list[Finding]:
        """The gravest first. A healthy run has none."""
        return self.learner.findings(self) + common_findings(self)

    @cached_property
    def description(self) -> dict[str, Any]:
        """The model's own part of the report, such as its coefficients."""
        with np.errstate(all="ignore"):  # what overflows is reported as missing
            return self.learner.describe(self)

    @cached_property
    def report(self) -> dict[str, Any]:  # type: ignore[override]
        problem, data = self.problem, self.problem.data
        trained = len(problem.train_rows)
        report: dict[str, Any] = _strict_json(
            {
                "model": self.model.name,
                "task": data.task,
                "status": self.status,
                "steps": self.step,
                "cost": self.costs[0],
                "rows": {
                    "read": data.rows_read or len(data),
                    "train": trained,
                    "test": len(data) - trained,
                },
                "features": data.feature_names,
                "target": data.target,
                **({} if problem.classes is None else {"classes": problem.classes}),
                **self.description,
                "chosen": self.learner.chosen(self.state),
                "metrics": self.metrics,
                "findings": [{"code": f.code, "message": f.message} for f in self.findings],
                "notes": data.notes,
            }
        )
        return report


def _strict_json(value: Any) -> Any:
    """Plain lists and numbers, with None for a number that is not finite."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _strict_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict_json(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
