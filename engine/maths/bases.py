"""Basis functions: the terms φ(x) whose weighted sum a linear model learns."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement, product

import numpy as np

from sketchfit.engine.maths.formulas import Program, column
from sketchfit.engine.typedefs import Floats

Powers = tuple[tuple[int, int], ...]  # (column, power) pairs


@dataclass(frozen=True)
class Term:
    name: str
    program: Program
    powers: Powers = ()  # for a product of powers


def plain(name: str, index: int) -> Term:
    return Term(name, (column(index),), ((index, 1),))


def monomials(names: Sequence[str], columns: Sequence[int], degree: int) -> list[Term]:
    """Every product of 2 to `degree` of these columns: x1², x1·x2, x2², x1³, …"""
    terms = []
    for total in range(2, degree + 1):
        for factors in combinations_with_replacement(columns, total):
            powers = tuple(Counter(factors).items())
            program: Program = ()
            for j, power in powers:
                factor = (column(j), float(power), "pow") if power > 1 else (column(j),)
                program = (*program, *factor, "mul") if program else factor
            name = "*".join(names[j] + (f"^{power}" if power > 1 else "") for j, power in powers)
            terms.append(Term(name, program, powers))
    return terms


def wave_name(function: str, harmonic: int, name: str, period: float) -> str:
    return f"{function}({f'{harmonic}·' if harmonic > 1 else ''}2π·{name}/{period:.6g})"


def waves(name: str, index: int, harmonics: int, period: float, cosines: bool) -> list[Term]:
    """sin(2πkx/period) for k = 1 … harmonics, each followed by its cosine if asked."""
    return [
        Term(
            wave_name(function, k, name, period),
            (2 * math.pi * k / period, column(index), "mul", function),
        )
        for k in range(1, harmonics + 1)
        for function in (("sin", "cos") if cosines else ("sin",))
    ]


def period_of(values: Floats) -> float:
    """One period spans the data and one gap more, so that its two ends do not meet."""
    distinct = np.unique(values)
    if len(distinct) < 2:
        return 1.0
    return float(np.ptp(distinct)) * len(distinct) / (len(distinct) - 1)


def bumps(name: str, index: int, count: int, values: Floats, width: float | None) -> list[Term]:
    """exp(−(x − c)²/2w²) for evenly spaced centres c. By default w is their spacing."""
    low, span = float(values.min()), float(np.ptp(values)) or 1.0
    spacing = span / max(count - 1, 1)
    centres = [low + k * spacing for k in range(count)] if count > 1 else [low + span / 2]
    width = width or spacing
    digits = 3 + max(0, math.ceil(math.log10((abs(low) + span) / spacing)) - 1)
    return [
        Term(
            f"bump({name} at {centre:.{digits}g})",
            (-0.5, column(index), centre, "sub", width, "div", 2.0, "pow", "mul", "exp"),
        )
        for centre in centres
    ]


@np.errstate(all="ignore")  # in extreme units a coefficient may be too large to write down
def unmapping(terms: Sequence[Term], shift: Floats, divisor: Floats) -> Floats:
    """The matrix that turns a polynomial in u = (x − shift)/divisor into the same one in x.

    Row and column 0 are the intercept. Each (x − s)ᵖ opens out by the binomial theorem.
    """
    position = {term.powers: i for i, term in enumerate(terms, 1)} | {(): 0}
    matrix = np.zeros((len(position), len(position)))
    for powers, source in position.items():
        for kept in product(*(range(power + 1) for _, power in powers)):
            pairs = list(zip(powers, kept, strict=True))
            matrix[position[tuple((j, k) for (j, _), k in pairs if k)], source] = math.prod(
                math.comb(power, k)
                * (-shift[j] / divisor[j]) ** (power - k)
                * (1 / divisor[j]) ** k
                for (j, power), k in pairs
            )
    return matrix
