"""What a model must be able to do with a dataset for the run, the window and the exports."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from sketchfit.engine.prediction.predictor import Predictor
from sketchfit.engine.prediction.stages import Stage
from sketchfit.engine.solvers.state import Outcome, State
from sketchfit.engine.training.findings import Finding, Fix
from sketchfit.engine.training.problem import Problem
from sketchfit.engine.typedefs import Floats

if TYPE_CHECKING:
    from sketchfit.engine.training.model import Model
    from sketchfit.engine.training.snapshot import Snapshot

LearnerState = TypeVar("LearnerState", bound=State)


class Learner(ABC, Generic[LearnerState]):
    """A model bound to one dataset. It holds caches at most: all that changes is in the state.

    The same model and data always give a learner that does the same arithmetic. That is what lets
    the timeline drop a learner, and later replay any step from a checkpoint.
    """

    model: "Model"
    problem: Problem
    step_limit: int
    cost_name = "Cost"

    @abstractmethod
    def start(self) -> LearnerState: ...

    @abstractmethod
    def advance(self, state: LearnerState, steps: int) -> Floats:
        """As `Solver.advance`."""

    @abstractmethod
    def carry(self, old: Any, state: LearnerState) -> LearnerState | None:
        """A new state that goes on from an `old` learner's, of the same kind and classes.

        None means that the shapes differ, so training starts again.
        """

    @abstractmethod
    def costs(self, state: LearnerState) -> tuple[float, float]:
        """The train and the test cost."""

    @abstractmethod
    def stages(self, state: LearnerState) -> tuple[Stage, ...]:
        """From the problem's scaled terms to the prediction, ending in a `Link`."""

    def predictor(self, state: LearnerState) -> Predictor:
        problem = self.problem
        stages = (*problem.stages, *self.stages(state))
        data = problem.data
        return Predictor(data.features, data.target, problem.classes, stages, self.model.precision)

    def outcome(self, state: LearnerState, at_limit: bool) -> Outcome | None:
        """Why training ended, after any check that is too slow for the solver's own loop."""
        return state.outcome

    def chosen(self, state: LearnerState) -> dict[str, Any]:
        """The value taken for each setting that can be automatic."""
        return {"steps": self.step_limit}

    def describe(self, snapshot: "Snapshot") -> dict[str, Any]:
        """This model's own entries in the report."""
        return {}

    def findings(self, snapshot: "Snapshot") -> list[Finding]:
        """The troubles that are particular to this model."""
        return []

    @cached_property
    def simpler(self) -> Fix | None:
        """What to offer when it overfits."""
        return None
