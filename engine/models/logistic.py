"""Logistic regression: a weighted sum of terms is the log-odds of a class.

    two classes     P(second class) = σ(b + Σ wⱼ·φⱼ(x))
    K classes       P(class k) = exp(zₖ)/Σ exp(z), with a weighted sum zₖ for each class

The covariance of the weights is the inverse Hessian of the summed log loss.
"""

from typing import Annotated, Any, ClassVar, Literal, cast

from sketchfit.engine.data.dataset import Dataset
from sketchfit.engine.models.basis import BasisLearner, BasisModel
from sketchfit.engine.models.diagnosis import MOST_FOR_A_HESSIAN
from sketchfit.engine.models.weighted import SOLVER
from sketchfit.engine.solvers.newton import inverse_hessian_root
from sketchfit.engine.solvers.optimisers import Optimiser
from sketchfit.engine.solvers.state import WeightState
from sketchfit.engine.training.model import TASK
from sketchfit.engine.training.snapshot import Snapshot


class LogisticRegression(BasisModel):
    name = "logistic"
    views = ("coefficients", "surface", "working")
    title = "logistic regression"
    watchable: ClassVar = {"solver": "gd", "rate_share": 0.1}
    speed = 20

    task: Annotated[Literal["classification"], TASK] = "classification"
    solver: Annotated[Literal["auto", Optimiser, "newton", "lbfgs"], SOLVER] = "auto"

    def _bind(self, data: Dataset) -> "LogisticLearner":
        return LogisticLearner(self, data)


class LogisticLearner(BasisLearner):
    cost_name = "Log loss"

    def describe(self, snapshot: Snapshot) -> dict[str, Any]:
        entries, objective = super().describe(snapshot), self.objective
        state = cast(WeightState, snapshot.state)
        if not (objective.l1 or objective.l2):
            entries["log_likelihood"] = -snapshot.costs[0] * objective.rows
        if len(state.weights) <= MOST_FOR_A_HESSIAN and self.has_standard_errors(snapshot):
            root = inverse_hessian_root(objective, state.weights) / objective.rows**0.5
            entries["std_errors"] = self.standard_errors(root)
        return entries
