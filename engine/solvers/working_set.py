"""SMO on any number of rows, for one machine after another, in rounds:

1. choose a working set: every row but those at a bound that no pair would move them from;
2. take SMO steps among those, which costs less the fewer they are;
3. spread what changed to the residuals of the rows left out.

The first round has every row, and is plain SMO. Most problems end within it. The last round is
always followed by a test of every row.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from sketchfit.engine.solvers.dual import Dual
from sketchfit.engine.solvers.gram import Gram
from sketchfit.engine.solvers.kernel_cache import aligned, empty_cache, is_wide
from sketchfit.engine.solvers.smo import Move, Subproblem, take_steps
from sketchfit.engine.solvers.state import State
from sketchfit.engine.typedefs import Bools, Floats, Ints

_ALWAYS_WHOLE = 200  # rows
_FIRST_REVIEW = 500  # steps
# Work is counted in rough nanoseconds, never timed, so that it divides the same way every time.
_SLICE = 2e6
_OVERHEAD = 3e4
# A margin thinner than this share of the data's radius is lost in rounding.
_THINNEST_MARGIN = 1e-6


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
    round_began: int = 0
    round_ends: int = 0  # at this step, unless it is then found better to go on
    spread_rows: int = 0
    last_machine: int = -1  # the one that `last_move` was in, if any
    last_move: Floats = field(default_factory=lambda: np.zeros(len(Move._fields)))


class Smo:
    def __init__(self, gram: Gram, duals: Sequence[Dual], tolerance: float) -> None:
        self.gram, self.duals, self.tolerance = gram, duals, tolerance
        # Single precision halves the cost of wide data. It is used if it is lost in the tolerance.
        self.single = is_wide(gram) and duals[0].C * gram.single_rounding() < tolerance / 4
        self._part: tuple[int, Gram] | None = None
        self._subproblem_kept: tuple[tuple[int, bytes], Subproblem] | None = None
        self._residuals_kept: tuple[SmoState, int, Floats] | None = None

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
        work, goal = 0.0, state.step + steps
        objectives: list[Floats] = [np.zeros(0)]
        while work < _SLICE and state.step < goal and state.outcome is None:
            state.progress = 0.5
            if state.phase == "choose":
                work += self._choose(state)
            elif state.phase == "step":
                taken, step_work = self._step(state, goal - state.step)
                objectives.append(taken)
                work += step_work
            else:
                work += self._spread(state, state.residuals)
            work += _OVERHEAD
        if state.outcome:
            state.progress, self._subproblem_kept = 0.0, None
        costs = np.full((sum(map(len, objectives)), 2), np.nan)
        costs[:, 0] = np.concatenate(objectives)
        return costs

    def residuals(self, state: SmoState) -> Floats:
        """Every residual, up to date. The state is left as it is."""
        if state.phase == "choose":
            return state.residuals
        kept = self._residuals_kept  # each view of a step asks for them
        if kept is None or kept[0] is not state or kept[1] != state.step:
            ahead, residuals = SmoState(**vars(state)), state.residuals.copy()
            while ahead.phase != "choose":
                self._spread(ahead, residuals)
            self._residuals_kept = kept = state, state.step, residuals
        return kept[2]

    def rounding(self, beta: Floats) -> float:
        """A violation so small that the step to mend it would be lost in β's last digit."""
        return 2e-15 * float(np.abs(beta).max()) * self.gram.largest

    def _choose(self, state: SmoState) -> float:
        dual = self.duals[state.machine]
        beta, residuals = state.beta[dual.span], state.residuals[dual.span]
        hard = math.isinf(dual.C)
        radius = math.sqrt(self._gram_of(state.machine).largest) if hard else 0.0
        if hard and dual.widest_margin(beta, residuals) <= _THINNEST_MARGIN * radius:
            state.outcome = "inseparable"
            return 0.0
        rising, falling = dual.directions(beta, residuals)
        # `take_steps` ranks residuals by all but their last few digits.
        blur = 2e-14 * len(beta) * abs(float(rising.max()))
        tolerance = max(self.tolerance, blur, self.rounding(beta))
        if rising.max() - falling.min() <= tolerance:
            self._next_machine(state)
            return 0.0
        state.round_began, state.round_ends = state.step, state.step + _FIRST_REVIEW
        if hard:
            state.round_ends = state.step + 16 + (state.step - state.machine_began) // 8
            self._pull_apart(state)
            rising, falling = dual.directions(beta, residuals)
        state.working = np.flatnonzero(_in_play(rising, falling) | (len(beta) <= _ALWAYS_WHOLE))
        state.working_residuals, state.beta_before = residuals[state.working], beta[state.working]
        state.phase, state.round_tolerance = "step", tolerance / 1.1
        return 10 * len(beta)

    def _next_machine(self, state: SmoState) -> None:
        if state.machine + 1 == len(self.duals):
            state.outcome = "converged"
        else:
            state.machine, state.machine_began = state.machine + 1, state.step

    def _pull_apart(self, state: SmoState) -> None:
        """With no bound on α, give β its best length, Σα/‖w‖² times what it has.

        If the classes overlap, the dual falls for ever. Pairs alone would take millions of steps
        to show that; this way α grows geometrically, and the margin soon proves to be nothing.
        """
        dual = self.duals[state.machine]
        beta, residuals = state.beta[dual.span], state.residuals[dual.span]
        total = float(np.abs(beta).sum())
        factor = total / dual.squared_norm(beta, residuals) if total else 1.0
        if not 0.5 < factor < 1.2:
            before = dual.objective(beta, residuals)
            dual.stretch(beta, residuals, factor)
            state.objective += dual.objective(beta, residuals) - before

    def _step(self, state: SmoState, most: int) -> tuple[Floats, float]:
        problem, size = self._subproblem(state), len(state.working)
        step_work, load_work = _step_work(size), size * self.gram.value_work
        most = min(most, state.round_ends - state.step, 1 + int(_SLICE / step_work))
        places = self.duals[state.machine].span.start + state.working
        beta, objectives = state.beta[places], np.empty(most)
        residuals = problem.table[3, :size]
        residuals[:] = state.working_residuals
        taken, loads, optimal = take_steps(
            *(problem, beta, residuals, state.round_tolerance, state.objective),
            *(objectives, state.last_move, 1 + int(_SLICE / load_work)),
        )
        if taken:
            state.working_residuals[:] = residuals
            state.beta[places], state.objective = beta, float(objectives[taken - 1])
            state.last_move[:2] = state.working[state.last_move[:2].astype(int)]
            state.step, state.progress, state.last_machine = state.step + taken, 0.0, state.machine
        if optimal or (state.step == state.round_ends and self._worth_choosing_again(state)):
            state.phase = "spread"
        elif state.step == state.round_ends:
            state.round_ends += state.step - state.round_began
        return objectives[:taken], taken * step_work + loads * load_work

    def _worth_choosing_again(self, state: SmoState) -> bool:
        """Once more work has gone on idle rows than a new round would cost."""
        dual, working = self.duals[state.machine], state.working
        beta, residuals = state.beta[dual.span], state.residuals[dual.span].copy()
        if math.isinf(dual.C) or self.rounding(beta) > 2 * state.round_tolerance:
            return True
        residuals[working] = state.working_residuals
        active = int(_in_play(*dual.directions(beta, residuals)[:, working]).sum())
        # Even with none idle, some of the rows left out may by now be needed.
        idle = max(len(working) - active, (len(working) < len(beta)) * len(working) / 8)
        wasted = (state.step - state.round_began) * (_step_work(idle) - _step_work(0))
        moved = int((beta[working] != state.beta_before).sum())
        spreading = (len(beta) - len(working)) * self.gram.work(moved)
        # The rows that move next must be worked out again, in the working set and outside it.
        reloading = len(beta) * self.gram.work(int(dual.free(beta).sum()))
        return wasted > spreading + reloading + 5 * _OVERHEAD

    def _spread(self, state: SmoState, all_residuals: Floats) -> float:
        """r ← r − K·Δβ, for the next slice of the rows left out."""
        span, gram = self.duals[state.machine].span, self._gram_of(state.machine)
        residuals, work = all_residuals[span], 0.0
        residuals[state.working] = state.working_residuals
        left_out = len(residuals) - len(state.working)
        if left_out:
            change = state.beta[span][state.working] - state.beta_before
            moved = np.flatnonzero(change)
            count = max(64, int(_SLICE / gram.work(len(moved))))
            rows = np.delete(np.arange(len(residuals)), state.working)[state.spread_rows :][:count]
            residuals[rows] -= gram.times(state.working[moved], change[moved], rows)
            state.spread_rows, work = state.spread_rows + count, len(rows) * gram.work(len(moved))
        if state.spread_rows >= left_out:
            state.phase, state.spread_rows = "choose", 0
            state.working = np.arange(0)
            state.working_residuals, state.beta_before = np.zeros(0), np.zeros(0)
        return work

    def _gram_of(self, machine: int) -> Gram:
        part = self._part
        if part is None or part[0] != machine:
            self._part = part = machine, self.gram.among(self.duals[machine].rows)
        return part[1]

    def _subproblem(self, state: SmoState) -> Subproblem:
        key, kept = (state.machine, state.working.tobytes()), self._subproblem_kept
        if kept is None or kept[0] != key:
            dual, rows = self.duals[state.machine], state.working
            gram = self._gram_of(state.machine).among(rows)
            table = aligned(4, len(rows))
            table[0, : len(rows)] = gram.diagonal()
            cache = empty_cache(gram, np.float32 if self.single else np.float64)
            problem = Subproblem(cache, dual.low[rows], dual.high[rows], dual.epsilon, table)
            self._subproblem_kept = kept = key, problem
        return kept[1]


def _step_work(rows: float) -> float:
    return 60 + 0.6 * rows


def _in_play(rising: Floats, falling: Floats) -> Bools:
    """The rows that are part of some pair that is not optimal, or that are free."""
    playing: Bools = (rising >= falling.min()) | (falling <= rising.max())
    return playing
