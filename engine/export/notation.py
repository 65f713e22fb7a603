"""Three ways to write a formula: as LaTeX, as a line of plain text, and as numpy code."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from sketchfit.engine.data.cells import label_text, tidy
from sketchfit.engine.maths.formulas import Program, fold

# How tightly a piece holds together. It needs brackets where a tighter one is wanted.
SUM, NEGATIVE, PRODUCT, POWER, ATOM = range(5)


class Piece(NamedTuple):
    text: str
    binding: int = ATOM


@dataclass(frozen=True)
class Notation:
    """Plain Unicode text. The other notations change what they must."""

    digits: int | None = None  # significant; None is all of them

    minus: ClassVar[str] = "−"
    times: ClassVar[str] = "·"
    more: ClassVar[str] = "…"

    def pick(self, text: str, latex: str) -> str:
        return text

    def name(self, name: str) -> str:
        """Text from the user's data."""
        return tidy("".join(c if c.isprintable() else " " for c in name))

    def variable(self, name: str) -> Piece:
        """A column's name, which must not pass for a number or hide in a product."""
        text = self.name(name)
        return Piece(text if re.fullmatch(r"[^\W\d][\w .]*", text) else f"‘{text}’")

    def bracket(self, text: str) -> str:
        return f"({text})"

    def call(self, function: str, argument: str) -> str:
        return f"{function}({argument})"

    def indexed(self, symbol: str, index: int | str) -> str:
        return symbol + str(index).translate(str.maketrans("0123456789ik", "₀₁₂₃₄₅₆₇₈₉ᵢₖ"))

    def power(self, base: str, exponent: Piece) -> str:
        if re.fullmatch("−?[0-9]+", exponent.text):
            return base + exponent.text.translate(str.maketrans("0123456789−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"))
        return f"{base}^{self.tight(exponent, ATOM)}"

    def product(self, left: str, right: str) -> str:
        return left + self.times + right

    def quotient(self, top: Piece, bottom: Piece) -> Piece:
        binding = NEGATIVE if top.binding == NEGATIVE else PRODUCT
        return Piece(f"{self.tight(top, NEGATIVE)}/{self.tight(bottom, POWER)}", binding)

    def magnitude(self, value: float) -> Piece:
        turns = round(value / math.pi) if 3 < value < 1e4 else 0
        if turns and math.isclose(value, turns * math.pi, rel_tol=4e-16):
            pi = self.pick("π", r"{\pi}")
            return Piece(pi) if turns == 1 else Piece(f"{turns}{pi}", PRODUCT)
        if not math.isfinite(value):
            return Piece(self.pick("∞", r"\infty") if value > 0 else "?")
        rounded = float(f"{value:.{self.digits}g}") if self.digits else value
        text = f"{value:.{self.digits}g}" if self.digits and rounded >= 1e6 else label_text(rounded)
        mantissa, _, exponent = text.partition("e")
        if not exponent:
            return Piece(text)
        scale = self.power("10", self.number(int(exponent), exact=True))
        return Piece(mantissa + self.pick("×", r" \times ") + scale, PRODUCT)

    def number(self, value: float, exact: bool = False) -> Piece:
        size = Piece(str(abs(value))) if exact else self.magnitude(abs(float(value)))
        return Piece(self.minus + size.text, NEGATIVE) if value < 0 else size

    def tight(self, piece: Piece, binding: int) -> str:
        return piece.text if piece.binding >= binding else self.bracket(piece.text)

    def operation(self, name: str, first: Piece, second: Piece | None = None) -> Piece:
        if second is None:
            if name == "neg":
                return Piece(self.minus + self.tight(first, PRODUCT), NEGATIVE)
            return Piece(self.call(self.function_name(name), first.text), POWER)
        if name in ("add", "sub"):
            sign = "+" if name == "add" else self.minus
            if second.binding == NEGATIVE:  # x − −2 reads better as x + 2
                sign = self.minus if name == "add" else "+"
                second = Piece(second.text.removeprefix(self.minus), PRODUCT)
            return Piece(f"{first.text} {sign} {self.tight(second, PRODUCT)}", SUM)
        if name == "div":
            return self.quotient(first, second)
        if name == "pow":
            return Piece(self.power(self.tight(first, ATOM), second), POWER)
        if first.text == "1":
            return second
        text = self.product(self.tight(first, NEGATIVE), self.tight(second, PRODUCT))
        return Piece(text, NEGATIVE if first.binding == NEGATIVE else PRODUCT)

    def function_name(self, name: str) -> str:
        return "ln" if name == "log" else name

    def formula(self, program: Program, column: Callable[[int], Piece]) -> Piece:
        return fold(program, column, self.number, self.operation)

    def listing(self, items: Sequence[str]) -> str:
        return self.bracket(", ".join(items))


_GREEK = dict(
    zip(
        "αβγδεζηθικλμµνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ",
        re.findall(
            r"\w+",
            "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu mu nu xi pi rho "
            "sigma tau upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi "
            "Omega",
        ),
        strict=True,
    )
)
# Characters that TeX or MathML would act on, and Greek letters, are written as symbols.
_SYMBOLS = {
    **{character: "\\" + character for character in "_%&#${}"},
    **{character: character for character in "<>|"},
    **{"\\": r"\backslash", "^": r"\wedge", "~": r"\sim"},
    **{letter: "\\" + command for letter, command in _GREEK.items()},
}
_SYMBOL = re.compile(f"([{re.escape(''.join(_SYMBOLS))}])")


class Latex(Notation):
    """Only what both LaTeX with amsmath and the window's typesetter understand."""

    minus = "-"
    times = r" \cdot "
    more = r"\cdots"

    def pick(self, text: str, latex: str) -> str:
        return latex

    def name(self, name: str) -> str:
        name = super().name(unicodedata.normalize("NFC", name))
        if letter := re.fullmatch(r"([A-Za-z])([0-9]*)", name):
            return self.indexed(letter[1], letter[2]) if letter[2] else name
        parts = (
            f"{{{_SYMBOLS[part]}}}" if part in _SYMBOLS else rf"\text{{{part}}}"
            for part in filter(None, _SYMBOL.split(name))
        )
        return "{" + ("".join(parts) or "?") + "}"

    def variable(self, name: str) -> Piece:
        is_number = re.fullmatch(r"[-+.\d]+", name)
        return Piece(self.name(f"‘{name}’" if is_number else name))

    def bracket(self, text: str) -> str:
        # LaTeX cannot break a line inside brackets that grow.
        return rf"\left({text}\right)" if r"\frac" in text and len(text) < 300 else f"({text})"

    def call(self, function: str, argument: str) -> str:
        if function == "sqrt":
            return rf"\sqrt{{{argument}}}"
        if function == "abs":
            return rf"\left|{argument}\right|"
        known = {"σ": r"\sigma", "log10": r"\log_{10}"}
        return known.get(function, rf"\mathrm{{{function}}}") + self.bracket(argument)

    def indexed(self, symbol: str, index: int | str) -> str:
        return f"{symbol}_{{{index}}}"

    def power(self, base: str, exponent: Piece) -> str:
        return f"{base}^{{{exponent.text}}}"

    def product(self, left: str, right: str) -> str:
        # Two words, or anything and then a number, would run together.
        unclear = right[0].isdigit() or (right.startswith("{\\text") and not left[-1].isdigit())
        return left + (self.times if unclear else r"\,") + right

    def quotient(self, top: Piece, bottom: Piece) -> Piece:
        return Piece(rf"\frac{{{top.text}}}{{{bottom.text}}}", POWER)


class Numpy(Notation):
    minus = "-"
    times = " * "

    def magnitude(self, value: float) -> Piece:
        return Piece(repr(value))

    def function_name(self, name: str) -> str:
        return f"np.{name}"

    def power(self, base: str, exponent: Piece) -> str:
        return f"{base} ** {self.tight(exponent, POWER)}"

    def operation(self, name: str, first: Piece, second: Piece | None = None) -> Piece:
        if name == "mul" and second and second.binding == PRODUCT:
            second = Piece(second.text, SUM)  # brackets keep the order of rounding
        if name in ("div", "pow") and second and "[" not in first.text + second.text:
            first = Piece(f"np.float64({first.text})")  # Python's own floats raise on overflow
        return super().operation(name, first, second)
