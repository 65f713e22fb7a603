"""Linear regression: y ≈ b + Σ wⱼ·φⱼ(x), by least squares.

If y is that sum plus Gaussian noise of deviation σ, least squares is also maximum likelihood:

    σ̂² = SSE/m         log-likelihood = −(m/2)·(log(2πσ̂²) + 1)
    s² = SSE/(m − p)    standard errors = √diag(s²·(XᵀX)⁻¹)
"""

import math
from typing import Annotated, Any, ClassVar, Literal

import numpy as np

from sketchfit.engine.data.dataset import Dataset
from sketchfit.engine.errors import InputError
from sketchfit.engine.models.basis import BasisLearner, BasisModel
from sketchfit.engine.models.weighted import COST, Cost, affine
from sketchfit.engine.prediction.stages import Link, Stage
from sketchfit.engine.settings import Setting
from sketchfit.engine.solvers.backprop import Rows
from sketchfit.engine.solvers.state import WeightState
from sketchfit.engine.training.model import TASK
from sketchfit.engine.training.snapshot import Snapshot


class LinearRegression(BasisModel):
    name = "linear"
    views = (
        *("terms", "optimum", "bands", "floor"),
        *("coefficients", "surface", "path", "log-scale", "working"),
    )
    title = "linear regression"
    watchable: ClassVar = {"solver": "gd", "rate_share": 0.1}
    speed = 10

    task: Annotated[Literal["regression"], TASK] = "regression"
    cost: Annotated[Cost, COST] = "mse"
    log_target: Annotated[
        bool,
        Setting(
            "Log of the target",
            "Fit a line to log y, which is the curve y = k·e^(cx).",
            live=False,
            group="advanced",
        ),
    ] = False

    def _bind(self, data: Dataset) -> "LinearLearner":
        if self.log_target and (bad := np.flatnonzero(data.y <= 0)).size:
            raise InputError(
                f"{data.target} is {data.y[bad[0]]:g} in row {data.ids[bad[0]]:,}, but its log "
                "needs every value above 0. Remove that row, or fit the target itself."
            )
        return LinearLearner(self, data)


class LinearLearner(BasisLearner):
    model: LinearRegression

    def rows(self) -> tuple[Rows, Rows]:
        train, test = super().rows()
        if self.model.log_target:
            return Rows(train.x, np.log(train.y)), Rows(test.x, np.log(test.y))
        return train, test

    def stages(self, state: WeightState) -> tuple[Stage, ...]:
        return affine(self.layer(state)), Link("exp" if self.model.log_target else "identity")

    def describe(self, snapshot: Snapshot) -> dict[str, Any]:
        entries, y = super().describe(snapshot), self.objective.train.y
        if self.model.log_target:
            (coefficients,) = entries["coefficients"]
            rates = coefficients[self.objective.intercept :]
            with np.errstate(over="ignore"):
                entries["k"] = np.exp(coefficients[0]) if self.objective.intercept else 1.0
            entries["c"] = rates[0] if len(rates) == 1 else rates

        errors = snapshot.scores("train")[:, 0] - y
        sse, rows = float(errors @ errors), len(y)
        entries["sigma_ml"] = math.sqrt(sse / rows)
        if sse:
            entries["log_likelihood"] = -rows / 2 * (math.log(2 * math.pi * sse / rows) + 1)
        if not self.objective.intercept and y.any():
            entries["r2_uncentred"] = 1 - sse / float(y @ y)
        spare_rows = rows - len(self.term_names)
        if spare_rows > 0 and self.has_standard_errors(snapshot):
            entries["sigma"] = math.sqrt(sse / spare_rows)
            entries["std_errors"] = self.standard_errors(
                entries["sigma"] * self.objective.design.inverse_root()
            )
        return entries
