"""SMO on any number of rows, for one machine after another, in rounds:

1. choose a working set: a few hundred rows that are furthest from optimal;
2. take SMO steps among them, which needs only their own small block of the kernel matrix;
3. spread what changed to the residuals of all the other rows.

A small problem is its own working set, so it is plain SMO.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from sketchfit.engine.solvers.dual import Dual
from sketchfit.engine.solvers.gram import Gram
from sketchfit.engine.solvers.smo import Move, Subproblem, take_steps
from sketchfit.engine.solvers.state import State
from sketchfit.engine.typedefs import Floats, Ints

_WHOLE = 600  # up to this many rows are one working set
_SIZE = 256
# A round ends when its worst violation has fallen to this share.
_ROUND_GOAL = 0.1
# Work is counted in rough nanoseconds, never timed, so that it divides the same way every time.
_SLICE = 3e6
_OVERHEAD = 3e4
# A margin thinner than this share of the data's radius is lost in rounding.
THINNEST_MARGIN = 1e-6


@dataclass(kw_only=True)
class SmoState(State):
    beta: Floats  # of every machine, end to end
    residuals: Floats  # as they were when the round began, until it is spread
    objective: float = 0.0  # summed over the machines
    machine: int = 0
    machine_began: int = 0  # the step
    phase: Literal["choose", "step", "spread"] = "choose"
    working: Ints = field(default_factory=lambda: np.arange(0))  # places in the machine's rows
    working_residuals: Floats = field(default_factory=lambda: np.zeros(0))
    beta_before: Floats = field(default_factory=lambda: np.zeros(0))  # of the working set
    round_tolerance: float = 0.0
    round_ends: int = 0  # at this step, at the latest
    spread_rows: int = 0
    last_machine: int = -1  # the one that `last_move` was in, if any
    last_move: Floats = field(default_factory=lambda: np.zeros(len(Move._fields)))


class Smo:
    def __init__(self, gram: Gram, duals: Sequence[Dual], tolerance: float) -> None:
        self.gram, self.duals, self.tolerance = gram, duals, tolerance
        self._part: tuple[int, Gram] | None = None
        self._block: tuple[tuple[int, bytes], Subproblem] | None = None

    def start(self, beta: Floats | None = None, residuals: Floats | None = None) -> SmoState:
        """At zero, or at any feasible β."""
        y = np.concatenate([dual.y for dual in self.duals])
        if beta is None:
            return SmoState(beta=np.zeros(len(y)), residuals=y)
        if residuals is None:
            residuals = y
            for machine, dual in enumerate(self.duals):
                support = np.flatnonzero(beta[dual.span])
                gram = self._gram_of(machine)
                residuals[dual.span] -= gram.times(support, beta[dual.span][support])
        objective = sum(d.objective(beta[d.span], residuals[d.span]) for d in self.duals)
        return SmoState(beta=beta, residuals=residuals, objective=objective)

    def advance(self, state: SmoState, steps: int) -> Floats:
        """As `Solver.advance`. The dual has no counterpart on held-out rows."""
        work, goal, objectives = 0.0, state.step + steps, [np.zeros(0)]
        while work < _SLICE and state.step < goal and state.outcome is None:
            state.progress = 0.5
            if state.phase == "choose":
                work += self._choose(state)
            elif state.phase == "step":
                step_work = 30 + len(state.working) / 2
                most = min(goal - state.step, int(_SLICE / step_work))
                objectives.append(self._step(state, most))
                work += len(objectives[-1]) * step_work
            else:
                work += self._spread(state, state.residuals)
            work += _OVERHEAD
        if state.outcome:
            state.progress = 0.0
        costs = np.full((sum(map(len, objectives)), 2), np.nan)
        costs[:, 0] = np.concatenate(objectives)
        return costs

    def residuals(self, state: SmoState) -> Floats:
        """Every residual, up to date. The state is left as it is."""
        if state.phase == "choose":
            return state.residuals
        ahead = SmoState(**vars(state))
        residuals = state.residuals.copy()
        while ahead.phase != "choose":
            self._spread(ahead, residuals)
        return residuals

    def _choose(self, state: SmoState) -> float:
        dual = self.duals[state.machine]
        beta, residuals = state.beta[dual.span], state.residuals[dual.span]
        rising, falling = dual.directions(beta, residuals)
        violation = float(rising.max() - falling.min())
        # `take_steps` ranks residuals by their first 12 digits.
        tolerance = max(self.tolerance, 1e-11 * abs(float(rising.max())))
        if violation <= tolerance:
            self._next_machine(state)
            return 0.0
        state.round_ends = state.step + 100 * len(beta) + 100_000
        if math.isinf(dual.C) and beta.any() and self._pull_apart(state):
            rising, falling = dual.directions(beta, residuals)
        if math.isinf(dual.C):
            state.round_ends = state.step + 16 + (state.step - state.machine_began) // 8
        if state.outcome:
            return 0.0
        if len(beta) <= _WHOLE:
            state.working, state.round_tolerance = np.arange(len(beta)), tolerance / 1.1
        else:
            kept = state.working[dual.free(beta[state.working])]
            state.working = _worst_rows(rising, falling, kept)
            state.round_tolerance = max(tolerance / 1.1, _ROUND_GOAL * violation)
        state.working_residuals, state.beta_before = residuals[state.working], beta[state.working]
        state.phase = "step"
        return 10 * len(beta) + len(state.working) * self.gram.work(len(state.working))

    def _next_machine(self, state: SmoState) -> None:
        if state.machine + 1 == len(self.duals):
            state.outcome = "converged"
        else:
            state.machine, state.machine_began = state.machine + 1, state.step
            state.working = np.arange(0)

    def _pull_apart(self, state: SmoState) -> bool:
        """With no bound on α, give β its best length, Σα/‖w‖² times what it has.

        If the classes overlap, the dual falls for ever. Pairs alone would take millions of steps
        to show that; this way α grows geometrically, and the margin soon proves to be nothing.
        """
        dual = self.duals[state.machine]
        beta, residuals = state.beta[dual.span], state.residuals[dual.span]
        radius = math.sqrt(self._gram_of(state.machine).diagonal().max())
        if dual.widest_margin(beta, residuals) <= THINNEST_MARGIN * radius:
            state.outcome = "inseparable"
            return False
        factor = float(np.abs(beta).sum()) / dual.squared_norm(beta, residuals)
        if 0.5 < factor < 1.2:
            return False
        before = dual.objective(beta, residuals)
        dual.stretch(beta, residuals, factor)
        state.objective += dual.objective(beta, residuals) - before
        return True

    def _step(self, state: SmoState, most: int) -> Floats:
        places = self.duals[state.machine].span.start + state.working
        beta, objectives = state.beta[places], np.empty(min(most, state.round_ends - state.step))
        taken = take_steps(
            *(self._subproblem(state), beta, state.working_residuals, state.round_tolerance),
            *(state.objective, objectives, state.last_move, np.empty((2, len(beta)))),
        )
        if taken:
            state.beta[places], state.objective = beta, float(objectives[taken - 1])
            state.last_move[:2] = state.working[state.last_move[:2].astype(int)]
            state.step, state.progress, state.last_machine = state.step + taken, 0.0, state.machine
        if taken < most:
            state.phase = "spread"
        return objectives[:taken]

    def _spread(self, state: SmoState, all_residuals: Floats) -> float:
        """r ← r − K·Δβ, for the next slice of rows."""
        span, gram = self.duals[state.machine].span, self._gram_of(state.machine)
        residuals, work = all_residuals[span], 0.0
        if len(state.working) == len(residuals):
            residuals[:], state.spread_rows = state.working_residuals, len(residuals)
        else:
            change = state.beta[span][state.working] - state.beta_before
            moved = np.flatnonzero(change)
            row_work = gram.work(len(moved)) + 1
            rows = slice(state.spread_rows, state.spread_rows + max(64, int(_SLICE / row_work)))
            residuals[rows] -= gram.times(state.working[moved], change[moved], rows)
            state.spread_rows, work = rows.stop, len(residuals[rows]) * row_work
        state.phase = "spread"
        if state.spread_rows >= len(residuals):
            state.phase, state.spread_rows = "choose", 0
        return work

    def _gram_of(self, machine: int) -> Gram:
        part = self._part
        if part is None or part[0] != machine:
            self._part = part = machine, self.gram.among(self.duals[machine].rows)
        return part[1]

    def _subproblem(self, state: SmoState) -> Subproblem:
        key, block = (state.machine, state.working.tobytes()), self._block
        if block is None or block[0] != key:
            dual, rows = self.duals[state.machine], state.working
            kernel = self._gram_of(state.machine).block(rows)
            limits = dual.low[rows], dual.high[rows], dual.epsilon
            self._block = block = key, Subproblem(kernel, kernel.diagonal().copy(), *limits)
        return block[1]


def _worst_rows(rising: Floats, falling: Floats, kept: Ints) -> Ints:
    """Free rows of the last round, which stop the rounds undoing each other, and the worst."""
    kept = kept[-(_SIZE // 2) :]
    rising[kept], falling[kept] = -np.inf, np.inf
    count = (_SIZE - len(kept)) // 2
    highest = np.argpartition(rising, -count)[-count:]
    lowest = np.argpartition(falling, count)[:count]
    fresh = np.zeros(len(rising), bool)
    fresh[highest] = fresh[lowest] = True
    fresh[kept] = False
    return np.concatenate([kept, np.flatnonzero(fresh)])
