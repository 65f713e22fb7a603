"""The SVM bound to a dataset: its machines, and the way from their β to predictions."""

import math
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from sketchfit.engine.data.dataset import Dataset
from sketchfit.engine.data.limits import check_memory
from sketchfit.engine.errors import InputError
from sketchfit.engine.models import svm_findings
from sketchfit.engine.models.svm_restart import warm_start
from sketchfit.engine.models.svm_workings import Machine, Pair, last_pair
from sketchfit.engine.prediction.stages import Affine, Kernel, Link, Stage
from sketchfit.engine.solvers.dual import Dual
from sketchfit.engine.solvers.gram import Gram
from sketchfit.engine.solvers.state import Outcome
from sketchfit.engine.solvers.working_set import Smo, SmoState
from sketchfit.engine.training.findings import Finding, Fix
from sketchfit.engine.training.learner import Learner
from sketchfit.engine.training.problem import prepare
from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.engine.typedefs import Floats, Ints

if TYPE_CHECKING:
    from sketchfit.engine.models.svm import SVM

_USUAL_TOLERANCE = 1e-3
# A problem small enough to check by hand is solved to every digit that is shown.
_FEW_ROWS, _FINE_TOLERANCE = 100, 1e-8
_FINEST_TOLERANCE = 1e-12
_LARGEST_KERNEL_VALUE = 1e200


class SvmLearner(Learner[SmoState]):
    model: "SVM"
    cost_name = "Dual objective"

    def __init__(self, model: "SVM", data: Dataset) -> None:
        self.model, self.problem = model, prepare(data, model.scale, keep_constants=True)
        x, y = self.problem.train
        classes = self.problem.classes
        self.hard = model.hard_margin and classes is not None and model.kernel != "sigmoid"
        self.C = math.inf if self.hard else model.C
        variance = float(x.var())
        self.usual_gamma = 1 / (x.shape[1] * variance) if variance > 1e-300 else 1.0
        self.gamma = model.gamma or self.usual_gamma
        self.step_limit = max(10**7, 100 * len(y)) if model.steps is None else model.steps
        automatic = _FINE_TOLERANCE if len(y) <= _FEW_ROWS else _USUAL_TOLERANCE
        self.tol = automatic if model.tol is None else model.tol
        # Moving the origin changes only b, and saves the digits that a large mean would take.
        self.origin = x.mean(axis=0) if model.kernel == "linear" else np.zeros(x.shape[1])
        self.level = 0.0 if classes else float(y.mean())
        self.spread = 1.0 if classes else float(y.std()) or 1.0
        self.pairs = list(combinations(range(len(classes)), 2)) if classes else []
        self.duals = self._pairwise_duals() if classes else [self._regression_dual()]
        tolerance = max(self.tol * min(1.0, self.spread), _FINEST_TOLERANCE * self.spread)
        self.solver = Smo(self._gram(), self.duals, tolerance)

    def start(self) -> SmoState:
        return self.solver.start()

    def advance(self, state: SmoState, steps: int) -> Floats:
        costs = self.solver.advance(state, steps)
        if self.tol == 0 and state.outcome == "converged":
            # Asked never to stop early, it takes steps that have nothing left to move.
            idle = min(steps - len(costs), 2**15)
            state.outcome, state.step, state.last_machine = None, state.step + idle, -1
            return np.concatenate([costs, np.tile(self.costs(state), (idle, 1))])
        return costs

    def carry(self, old: "SvmLearner", state: SmoState) -> SmoState | None:
        return warm_start(old, state, self)

    def costs(self, state: SmoState) -> tuple[float, float]:
        return state.objective, math.nan

    def machines(self, state: SmoState) -> list[Machine]:
        """Each machine's α, slacks, bias and objectives, in the order of the scores."""
        residuals = self.solver.residuals(state)
        pairs: list[tuple[int, int] | None] = [*self.pairs] or [None]
        return [
            Machine(dual, pair, state.beta[dual.span], residuals[dual.span])
            for dual, pair in zip(self.duals, pairs, strict=True)
        ]

    def objectives(self, state: SmoState) -> tuple[float, float]:
        """The primal and the dual value, summed over the machines. The optimum lies between."""
        machines = self.machines(state)
        return sum(m.primal for m in machines), sum(m.dual_value for m in machines)

    def support(self, state: SmoState) -> Ints:
        """The training rows that are a support vector of any machine."""
        used = np.zeros(len(self.problem.train.y), bool)
        for dual in self.duals:
            used[dual.rows[state.beta[dual.span] != 0]] = True
        return np.flatnonzero(used)

    def last_pair(self, state: SmoState) -> Pair | None:
        """The step that led to this state; None at the start and straight after a change."""
        return last_pair(self, state)

    def kernel(self, rows: Ints) -> Kernel:
        """The kernel between any scaled point and these training rows."""
        model = self.model
        vectors = self.problem.train.x[rows]
        return Kernel(model.kernel, vectors, self.gamma, model.coef0, model.degree)

    def stages(self, state: SmoState) -> tuple[Stage, ...]:
        link = Link("vote" if self.pairs else "identity")
        bias = np.array([machine.bias for machine in self.machines(state)]) + self.level
        if self.model.kernel == "linear":
            weights = np.array([self.weights(dual, state) for dual in self.duals])
            return Affine(weights, bias - weights @ self.origin), link
        support = self.support(state)
        if not len(support):
            support = np.arange(1)  # with no weight: a stage cannot be empty
        weights = np.zeros((len(self.duals), len(support)))
        for row, dual in zip(weights, self.duals, strict=True):
            beta = state.beta[dual.span]
            row[np.searchsorted(support, dual.rows[beta != 0])] = beta[beta != 0]
        return self.kernel(support), Affine(weights, bias), link

    def weights(self, dual: Dual, state: SmoState) -> Floats:
        """w = Σβᵢxᵢ for the linear kernel, in training units."""
        return state.beta[dual.span] @ self.solver.gram.among(dual.rows).right

    def outcome(self, state: SmoState, at_limit: bool) -> Outcome | None:
        if state.outcome is None and at_limit and self.tol:
            if any(machine.violation > self.solver.tolerance for machine in self.machines(state)):
                return None
        elif state.outcome != "converged":
            return state.outcome
        allowed = max(self.tol, _USUAL_TOLERANCE) * self.spread
        return "stalled" if self.solver.rounding(state.beta) > allowed else "converged"

    def chosen(self, state: SmoState) -> dict[str, Any]:
        gamma = {"gamma": self.gamma} if self.model.applies("gamma") else {}
        return {**gamma, "tol": self.tol, "steps": self.step_limit}

    def describe(self, snapshot: Snapshot) -> dict[str, Any]:
        state: Any = snapshot.state
        primal, dual = self.objectives(state)
        description: dict[str, Any] = {
            "support_vectors": len(self.support(state)),
            "dual_objective": 0.0 - dual,
            "primal_objective": primal,
            "duality_gap": max(primal - dual, 0.0),
        }
        if (classes := self.problem.classes) and len(classes) > 2:
            description["class_pairs"] = [[classes[a], classes[b]] for a, b in self.pairs]
        if self.model.kernel == "linear":
            layer: Any = snapshot.predictor.stages[-2]
            coefficients = self.problem.to_user_units(np.column_stack([layer.bias, layer.weights]))
            description["terms"] = ["1", *self.problem.term_names]
            description["coefficients"] = coefficients + 0.0  # no "-0"
        return description

    def findings(self, snapshot: Snapshot) -> list[Finding]:
        return svm_findings.findings(self, snapshot)

    @cached_property
    def simpler(self) -> Fix:
        return svm_findings.simpler(self)

    def _pairwise_duals(self) -> list[Dual]:
        y = self.problem.train.y
        what = f"A machine for each of {len(self.pairs):,} pairs of classes"
        check_memory(len(self.pairs) * len(y), what, "Use fewer classes, or another model.")
        duals, first = [], 0
        for earlier, later in self.pairs:
            rows = np.flatnonzero((y == earlier) | (y == later))
            positive, span = y[rows] == later, slice(first, first + len(rows))
            low, high = np.where(positive, 0.0, -self.C), np.where(positive, self.C, 0.0)
            duals.append(Dual(rows, span, 2.0 * positive - 1, low, high, self.C, 0.0))
            first = span.stop
        return duals

    def _regression_dual(self) -> Dual:
        y = self.problem.train.y - self.level
        high, epsilon = np.full(len(y), self.C), self.model.epsilon
        return Dual(np.arange(len(y)), slice(0, len(y)), y, -high, high, self.C, epsilon)

    def _gram(self) -> Gram:
        model, x = self.model, self.problem.train.x
        if self.hard and model.kernel == "polynomial" and model.coef0 < 0:
            raise InputError(
                "A polynomial kernel with a negative offset has no margin to make hard. "
                "Set --coef0 to 0 or more, or use a soft margin."
            )
        x = x - self.origin if model.kernel == "linear" else x
        gram = Gram.of(model.kernel, x, self.gamma, model.coef0, model.degree)
        if not gram.largest <= _LARGEST_KERNEL_VALUE:
            raise InputError(
                "The kernel's values are too large to work with. "
                "Scale the inputs (--scale standard), or lower --gamma or --degree."
            )
        return gram
