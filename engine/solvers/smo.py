"""Sequential minimal optimisation: solve the SVM's dual two variables at a time.

    minimise    ½βᵀKβ − yᵀβ + ε‖β‖₁      with  Σβ = 0  and  low ≤ β ≤ high

For classes, y = ±1, ε = 0 and β = y·α with 0 ≤ α ≤ C. For regression, −C ≤ β ≤ C. The residual
r = y − Kβ is how fast the objective falls as a β rises. To keep Σβ = 0, a step raises one βᵢ and
lowers another βⱼ by the same amount:

    δ = (rᵢ − rⱼ) / η      with  η = Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ,  cut short where either meets a bound

i has the highest residual of those that can rise, and j is the partner that gains most. At the
optimum no residual that can rise is above one that can fall. K is [rows, rows]; the rest [rows].
"""

from typing import NamedTuple

import numpy as np

from sketchfit.engine.maths.compiled import compiled
from sketchfit.engine.solvers.kernel_cache import KernelCache, load_rows, use_slot
from sketchfit.engine.typedefs import Floats

_LARGEST = 2**63 - 1


class Subproblem(NamedTuple):
    """The rows that SMO may move."""

    kernel: KernelCache
    low: Floats
    high: Floats
    epsilon: float
    table: Floats  # rows for the diagonal of K, both directions, and the residuals


class Move(NamedTuple):
    """What one step saw and did. The β's and residuals are those before it."""

    i: float
    j: float
    beta_i: float
    beta_j: float
    residual_i: float
    residual_j: float
    curvature: float  # η
    delta: float


@compiled
def take_steps(
    problem: Subproblem,
    beta: Floats,
    residuals: Floats,
    tolerance: float,
    objective: float,
    objectives: Floats,
    last_move: Floats,
    most_loads: int,
) -> tuple[int, int, bool]:
    """Step until `objectives` is full, enough kernel rows are loaded, or the rows are optimal.

    Return the number of steps, the number of loads, and whether the rows were found optimal.
    """
    kernel, low, high, epsilon, table = problem
    count, loads = len(beta), 0
    diagonal, rise, fall = table[0, :count], table[1, :count], table[2, :count]
    mark_directions(beta, low, high, epsilon, rise, fall)
    for step in range(len(objectives)):
        i, lowest = _extremes(residuals, rise, fall)
        top, bottom = residuals[i] + rise[i], residuals[lowest] + fall[lowest]
        optimal = not top - bottom > tolerance
        if optimal or loads >= most_loads:
            return step, loads, optimal
        if kernel.slot_of[i] < 0:
            loads += _load(kernel, i, residuals, rise, fall, (top + bottom) / 2)
        row_i = kernel.values[use_slot(kernel, i)]
        j = _best_partner(top, residuals, fall, row_i, diagonal, diagonal[i])
        if kernel.slot_of[j] < 0:
            loads += _load(kernel, j, residuals, rise, fall, (top + bottom) / 2)
        row_j = kernel.values[use_slot(kernel, j)]

        slope = top - (residuals[j] + fall[j])
        curvature = diagonal[i] + diagonal[j] - 2 * row_i[j]
        # ε‖β‖₁ has a corner at zero, so a step ends there too.
        ceiling = 0.0 if beta[i] < 0 else high[i]
        floor = 0.0 if beta[j] > 0 else low[j]
        delta = slope / _positive(curvature, diagonal[i] + diagonal[j])
        delta = min(delta, ceiling - beta[i], beta[j] - floor)
        move = (float(i), float(j), beta[i], beta[j], residuals[i], residuals[j], curvature, delta)
        for place in range(len(move)):
            last_move[place] = move[place]

        new_i, new_j = _moved(beta[i], delta, ceiling), _moved(beta[j], -delta, floor)
        # By the changes as rounded, not by δ, or millions of steps would drift away from β.
        _update_residuals(residuals, new_i - beta[i], row_i, new_j - beta[j], row_j)
        beta[i], beta[j] = new_i, new_j
        rise[i], fall[i] = _directions(beta[i], low[i], high[i], epsilon)
        rise[j], fall[j] = _directions(beta[j], low[j], high[j], epsilon)
        objective -= delta * (slope - delta * curvature / 2)
        objectives[step] = objective
    return len(objectives), loads, False


@compiled
def mark_directions(
    beta: Floats, low: Floats, high: Floats, epsilon: float, rise: Floats, fall: Floats
) -> None:
    for k in range(len(beta)):
        rise[k], fall[k] = _directions(beta[k], low[k], high[k], epsilon)


@compiled
def _directions(beta: float, low: float, high: float, epsilon: float) -> tuple[float, float]:
    """What to add to a residual when β is to rise, and to fall: ∓ε, or ∓∞ if it cannot."""
    rise = -np.inf if beta >= high else epsilon if beta < 0 else -epsilon
    fall = np.inf if beta <= low else -epsilon if beta > 0 else epsilon
    return rise, fall


@compiled
def _extremes(residuals: Floats, rise: Floats, fall: Floats) -> tuple[int, int]:
    """The highest residual that can rise, and the lowest that can fall."""
    highest, lowest, mask = -_LARGEST, _LARGEST, _mask(len(residuals))
    for k in range(len(residuals)):
        highest = max(highest, _ranked(residuals[k] + rise[k], k, mask))
        lowest = min(lowest, _ranked(residuals[k] + fall[k], k, mask))
    return highest & mask, lowest & mask


@compiled
def _best_partner(
    top: float, residuals: Floats, fall: Floats, row: Floats, diagonal: Floats, own: float
) -> int:
    """An uncut step gains (rᵢ − rⱼ)²/2η."""
    best, mask = -_LARGEST, _mask(len(residuals))
    for k in range(len(residuals)):
        slope = top - (residuals[k] + fall[k])
        curvature = _positive(own + diagonal[k] - 2 * row[k], own + diagonal[k])
        best = max(best, _ranked(slope * abs(slope) / curvature, k, mask))
    return best & mask


@compiled
def _update_residuals(
    residuals: Floats, change_i: float, row_i: Floats, change_j: float, row_j: Floats
) -> None:
    for k in range(len(residuals)):
        residuals[k] -= change_i * row_i[k] + change_j * row_j[k]


@compiled
def _load(
    kernel: KernelCache, row: int, residuals: Floats, rise: Floats, fall: Floats, middle: float
) -> int:
    """Work out a kernel row. With it come others that are likely to be asked for soon."""
    wanted, count, mask = kernel.wanted, 1, _mask(len(residuals))
    wanted[0], shares = row, len(wanted) - 1
    for share in range(shares):
        first, last = len(rise) * share // shares, len(rise) * (share + 1) // shares
        worst = 0
        for k in range(np.uint64(first), np.uint64(last)):
            above, below = residuals[k] + rise[k] - middle, middle - residuals[k] - fall[k]
            rank = _ranked(above if above > below else below, int(np.int64(k)), mask)
            worst = max(worst, rank if kernel.slot_of[k] < 0 else 0)
        if worst > mask and worst & mask != row:
            wanted[count] = worst & mask
            count += 1
    load_rows(kernel, wanted[:count])
    return count


@compiled
def _positive(curvature: float, size: float) -> float:
    """η is 0 for a repeated point and can be negative for the sigmoid: then run to a bound."""
    least = 1e-14 * abs(size) + 1e-100
    return curvature if curvature > least else least


@compiled
def _moved(beta: float, change: float, bound: float) -> float:
    """Land exactly on the bound, or rounding would leave a false support vector."""
    return bound if abs(bound - beta) <= abs(change) * (1 + 1e-12) else beta + change


@compiled
def _mask(count: int) -> int:
    """The bits that any of `count` positions fits in."""
    mask = 1
    while mask < count:
        mask = 2 * mask + 1
    return mask


@compiled
def _ranked(value: float, position: int, mask: int) -> int:
    """An integer that sorts as `value` does, with `position` in its last bits.

    The compiler can search many integers at once for the largest, but not floats for its place.
    """
    bits: int = np.float64(value).view(np.int64)  # type: ignore[assignment]
    return ((bits ^ ((bits >> 63) & _LARGEST)) & ~mask) | position
