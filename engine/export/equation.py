"""The fitted equation, in the user's own names and units."""

import math
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from sketchfit.engine.data.cells import date_text
from sketchfit.engine.export.anatomy import Anatomy, WeightedSum
from sketchfit.engine.export.fitted import Fitted
from sketchfit.engine.export.notation import POWER, SUM, Latex, Notation, Piece
from sketchfit.engine.prediction.stages import Activate
from sketchfit.engine.typedefs import Floats

# Raw powers that cancel by more than this are written as powers of (x − centre).
MOST_CANCELLATION = 1e6
_MOST_CANCELLATION_WHEN_ROUNDED = 1e3
_MOST_NESTED_LAYERS = 4


def equation_lines(
    fitted: Fitted, digits: int | None = None, most_terms: int | None = None, latex: bool = True
) -> list[str]:
    """The equation: a line for each score, then any that define its symbols.

    Numbers get more than `digits` where rounding would spoil the sum. With `most_terms`, long
    sums are cut short, and weights that the equation names by a symbol are not listed.
    """
    return list(_Equation(fitted, (Latex if latex else Notation)(digits), most_terms).lines())


def equation_latex(
    fitted: Fitted, digits: int | None = None, most_terms: int | None = None, most_lines: int = 3
) -> str:
    """The first lines of the equation as one LaTeX formula."""
    lines = list(islice(_Equation(fitted, Latex(digits), most_terms).lines(), most_lines + 1))
    if len(lines) > most_lines:
        lines[most_lines - 1 :] = [lines[most_lines - 1] + r"\qquad\cdots"]
    rows = r" \\ ".join(f"{{}}{line}" for line in lines)  # after \\, a [ would open an option
    return lines[0] if len(lines) == 1 else rf"\begin{{array}}{{l}}{rows}\end{{array}}"


def latex_document(fitted: Fitted) -> str:
    """A whole document, with every number in full."""
    equation = _Equation(fitted, Latex(), None)
    body = "\n\n".join(
        textwrap.fill(
            rf"$\displaystyle {line}$".replace(", ", r",\allowbreak{} "),
            100,
            break_long_words=False,
            break_on_hyphens=False,
        )
        for line in [*equation.lines(), *equation.conventions()]
    )
    # pdfLaTeX has no letters for most scripts, and would stop at one. Show its code instead.
    stand_ins = "".join(
        rf"\ifPDFTeX\DeclareUnicodeCharacter{{{ord(c):04X}}}{{[U+{ord(c):04X}]}}\fi" + "\n"
        for c in sorted(set(body))
        if ord(c) > 0xFF and c not in "‘’"
    )
    return _DOCUMENT.replace("STAND-INS\n", stand_ins).replace("BODY", body)


_DOCUMENT = r"""\documentclass{article}
\usepackage{amsmath,iftex}
\ifPDFTeX\usepackage[T1]{fontenc}\fi
STAND-INS
\begin{document}
\raggedright\setlength{\parskip}{1ex}

BODY

\end{document}
"""
_DEFINITIONS = {
    "sigmoid": r"\sigma(z) = 1/(1 + e^{-z})",
    "softmax": r"\mathrm{softmax}(z)_k = e^{z_k}/\sum_j e^{z_j}",
    "vote": r"\text{A score above 0 is a vote for its first class. The most votes win.}",
    "relu": r"\mathrm{relu}(z) = \max(z, 0)",
    "leaky-relu": r"\mathrm{lrelu}(z) = \max(z, 0.01z)",
    "gelu": r"\mathrm{gelu}(z) = \frac{z}{2}(1 + \tanh(\sqrt{2/\pi}\,(z + 0.044715z^3)))",
}
_FUNCTIONS = {"sigmoid": "σ", "leaky-relu": "lrelu", "sine": "sin", "linear": ""}


class _Equation:
    def __init__(self, fitted: Fitted, notation: Notation, most_terms: int | None) -> None:
        self.model, self.write, self.most_terms = Anatomy(fitted), notation, most_terms

    def lines(self) -> Iterator[str]:
        if self.model.has_coefficients:
            yield from self._sums()
            return
        yield from self._kernel() if self.model.kernel else self._network()
        yield self._inputs()
        if self.most_terms is None:
            yield from self._numbers()

    def conventions(self) -> Iterator[str]:
        """What the functions mean, and how raw values are read. In LaTeX only."""
        model, write = self.model, self.write
        used = {model.link, *(stage.name for stage in model.every(Activate))}
        yield from (text for name, text in _DEFINITIONS.items() if name in used)
        if any(feature.levels for feature in model.predictor.features):
            yield r"[\cdots]\text{ is 1 where it holds, and otherwise 0.}"
        for feature, fill in zip(model.predictor.features, model.encode.fills, strict=True):
            value = write.name(feature.levels[int(fill)]) if feature.levels else self._text(fill)
            if feature.kind == "date":
                value += rf"\text{{ days from 1970, or {date_text(float(fill))}}}"
            yield rf"\text{{If missing, }}{write.name(feature.name)} = {value}"

    def _sums(self) -> Iterator[str]:
        model, write = self.model, self.write
        form = model.weighted_sum(
            _MOST_CANCELLATION_WHEN_ROUNDED if write.digits else MOST_CANCELLATION
        )
        precise = self._precise(model.cancellation if form.centres is None else 1)
        for row, (name, other) in zip(form.coefficients, model.contrasts(True), strict=True):
            used = np.flatnonzero(row)
            total = Piece("0")
            for place, j in enumerate(used[: self.most_terms]):
                term = precise.number(row[j])
                if j:
                    size = write.operation("mul", precise.number(abs(row[j])), self._term(form, j))
                    term = write.operation("neg", size) if row[j] < 0 else size
                total = write.operation("add", total, term) if place else term
            text = total.text + (
                f" + {write.more}" if len(used[: self.most_terms]) < len(used) else ""
            )
            if model.link == "softmax":
                odds = write.quotient(
                    *(Piece(self._chance(label or "")) for label in (name, other))
                )
                yield f"{write.call('ln', odds.text)} = {text}"
            else:
                yield self._linked(text, name, other)

    def _term(self, form: WeightedSum, position: int) -> Piece:
        program = form.programs[position - 1]
        # A wave's frequency or a bump's centre needs more digits the further x is from 0.
        sizes = [abs(token) for token in program if not isinstance(token, str) and token]
        columns = [int(t[1:]) for t in program if isinstance(t, str) and t.startswith("$")]
        reach = max([*sizes, *np.abs(self.model.fills[columns]).tolist(), 1]) / min([*sizes, 1])
        return self._precise(reach).formula(program, lambda j: self._column(j, form.centres))

    def _column(self, j: int, centres: Floats | None = None) -> Piece:
        name, level = self.model.columns[j]
        write = self.write
        piece = write.variable(name)
        if level is not None:
            piece = Piece(f"[{piece.text} = {write.name(level)}]")
        if centres is None or not centres[j]:
            return piece
        divisor = (self.model.mapping or self.model.scale).divisor[j]
        centre = self._precise(10 * abs(float(centres[j]) / float(divisor))).number(centres[j])
        return write.operation("sub", piece, centre)

    def _kernel(self) -> Iterator[str]:
        kernel, write = self.model.kernel, self.write
        assert kernel
        vector, gamma = write.indexed("v", "i"), write.number(kernel.gamma)
        dot = Piece("u" + write.times + vector, SUM if kernel.name == "linear" else POWER)
        inner = write.operation("mul", gamma, dot)
        if kernel.coef0:
            inner = write.operation("add", inner, write.number(kernel.coef0))
        distance = Piece(write.pick("‖u − vᵢ‖²", r"\|u - v_{i}\|^{2}"))
        similarity = {
            "linear": dot,
            "polynomial": write.operation("pow", inner, write.number(kernel.degree)),
            "sigmoid": write.operation("tanh", inner),
            "rbf": write.operation(
                "exp", write.operation("neg", write.operation("mul", gamma, distance))
            ),
        }[kernel.name]
        count, bias = len(kernel.vectors), self.model.layers[0].bias
        total = write.pick("Σ ", rf"\sum_{{i=1}}^{{{count}}} ")
        total += write.operation("mul", Piece(write.indexed("w", "i")), similarity).text
        start = self._text(bias[0]) if len(bias) == 1 else "b"
        yield self._all_linked(f"{start} + {total}")

    def _network(self) -> Iterator[str]:
        write, signal, hidden = self.write, "u", self.model.every(Activate)
        lines = []
        for k, stage in enumerate([*hidden, None], 1):
            signal = f"{write.product(write.indexed('W', k), signal)} + {write.indexed('b', k)}"
            if stage:
                function = _FUNCTIONS.get(stage.name, stage.name)
                signal = write.call(function, signal) if function else write.bracket(signal)
                if len(hidden) >= _MOST_NESTED_LAYERS:
                    lines.append(f"{write.indexed('h', k)} = {signal}")
                    signal = write.indexed("h", k)
        yield self._all_linked(signal)
        yield from reversed(lines)

    def _inputs(self) -> str:
        scale, write, count = self.model.scale, self.write, len(self.model.programs)
        shown = count if self.most_terms is None else min(count, max(2, self.most_terms // 2))
        items = []
        for j in range(shown):
            piece = self._column(j, scale.shift)
            if scale.divisor[j] != 1:
                piece = write.quotient(piece, write.number(scale.divisor[j]))
            items.append(piece.text)
        items += [write.more] * (shown < count)
        return f"u = {write.listing(items) if count > 1 else items[0]}"

    def _numbers(self) -> Iterator[str]:
        write, kernel = self.write, self.model.kernel
        if kernel:
            (layer,) = self.model.layers
            yield f"b = {self._vector(layer.bias)}"
            for i, (vector, weights) in enumerate(
                zip(kernel.vectors, layer.weights.T, strict=True)
            ):
                yield f"{write.indexed('v', i + 1)} = {self._vector(vector)}"
                yield f"{write.indexed('w', i + 1)} = {self._vector(weights)}"
            return
        for k, layer in enumerate(self.model.layers, 1):
            for row, weights in enumerate(layer.weights, 1):
                yield f"{write.indexed('W', k)}[{row}] = {self._vector(weights)}"
            yield f"{write.indexed('b', k)} = {self._vector(layer.bias)}"

    def _all_linked(self, scores: str) -> str:
        """One line for all the scores, which `scores` gives as a vector."""
        write, contrasts = self.write, self.model.contrasts(against_last=False)
        if len(contrasts) == 1:
            return self._linked(scores, *contrasts[0])
        most = self.most_terms and max(3, self.most_terms // 2)
        names = [self._output(*contrast) for contrast in contrasts[:most]]
        names += [write.more] * (len(names) < len(contrasts))
        scores = write.call("softmax", scores) if self.model.link == "softmax" else scores
        return f"{write.listing(names)} = {scores}"

    def _linked(self, score: str, name: str, other: str | None) -> str:
        function = {"exp": "exp", "sigmoid": "σ"}.get(self.model.link)
        value = self.write.call(function, score) if function else score
        return f"{self._output(name, other)} = {value}"

    def _output(self, name: str, other: str | None) -> str:
        write = self.write
        if self.model.link == "vote":
            against = write.pick(" vs ", r"\text{ vs }")
            return write.call("score", write.name(name) + against + write.name(other or ""))
        return self._chance(name) if self.model.predictor.classes else write.name(name)

    def _chance(self, label: str) -> str:
        return f"P({self.write.name(label)})"

    def _vector(self, values: Floats) -> str:
        texts = [self._text(value) for value in values.tolist()]
        return texts[0] if len(texts) == 1 else self.write.listing(texts)

    def _text(self, value: float) -> str:
        return self.write.number(value).text

    def _precise(self, cancellation: float) -> Notation:
        """The notation with a digit more for each one that a subtraction will lose."""
        if self.write.digits is None:
            return self.write
        lost = int(math.log10(min(max(cancellation, 1), 1e17)))
        return replace(self.write, digits=min(17, self.write.digits + lost))
