"""Users' formulas, parsed into programs of a few known operations. Nothing is run as Python.

A program is in postfix order: x·log(x) is ("$0", "$0", "log", "mul"), where "$0" is column 0.
"""

import ast
import math
import re
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NoReturn, TypeVar

import numpy as np

from sketchfit.engine.errors import InputError
from sketchfit.engine.typedefs import Floats

Program = tuple[str | float, ...]
Value = TypeVar("Value")

MAX_LENGTH = 2000
# Each is also the name of the numpy function.
FUNCTIONS = ("sin", "cos", "tan", "tanh", "exp", "log", "log10", "sqrt", "abs", "sign", "floor")
OPERATORS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div", ast.Pow: "pow"}
_CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}
_SPELLINGS = {"^": "**", "·": "*", "×": "*", "−": "-", "²": "**2", "³": "**3"}


def column(index: int) -> str:
    return f"${index}"


def fold(
    program: Program,
    on_column: Callable[[int], Value],
    on_number: Callable[[float], Value],
    on_operation: Callable[..., Value],
) -> Value:
    """Walk a program, calling `on_operation(name, *operands)`. Every use of one is such a walk."""
    stack: list[Value] = []
    for token in program:
        if not isinstance(token, str):
            stack.append(on_number(token))
        elif token.startswith("$"):
            stack.append(on_column(int(token[1:])))
        else:
            count = 2 if token in OPERATORS.values() else 1
            stack[-count:] = [on_operation(token, *stack[-count:])]
    (result,) = stack
    return result


def evaluate(program: Program, x: Floats) -> Floats:
    """The formula's value on each row; NaN or infinite where it is undefined."""
    with np.errstate(all="ignore"):
        value: Any = fold(program, lambda j: x[:, j], np.float64, _calculate)
    return np.broadcast_to(value, len(x))


def _calculate(name: str, *operands: Any) -> Any:
    return _OPERATIONS[name](*operands)


def _power(base: Any, exponent: Any) -> Any:
    # Multiplying is many times faster than the general power.
    if np.ndim(exponent) == 0 and exponent in range(2, 65):
        half = _power(base * base, exponent // 2) if exponent > 3 else base * base
        return half * base if exponent % 2 else half
    return np.power(base, exponent)


_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in FUNCTIONS},
    **{"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide},
    **{"pow": _power, "neg": np.negative},
}


def parse(text: str, columns: Sequence[str]) -> list[tuple[str, Program]]:
    """Each comma-separated formula in `text`, as typed and as a program over these columns."""
    if not text.strip():
        raise InputError(f"Type a formula over the columns, such as sin({columns[0]}).")
    if len(text) > MAX_LENGTH:
        raise InputError(f"A formula may have at most {MAX_LENGTH:,} characters.")
    try:
        return _Parser(text.strip(), columns).terms()
    except (RecursionError, MemoryError):
        raise InputError("The formula is nested too deeply. Split it into terms.") from None


class _Parser:
    def __init__(self, text: str, columns: Sequence[str]) -> None:
        self.text, self.columns = text, list(columns)
        # Column names may hold anything, so each becomes a plain identifier before parsing.
        # `origins` leads from each character of that source back to what the user typed.
        # A name such as "2" must be quoted, or x^2 would mean something else.
        names = sorted(filter(None, columns), key=len, reverse=True)
        quoted = "|".join(map(re.escape, names))
        bare = "|".join(re.escape(name) for name in names if re.search(r"[^\d.\s+*/^(),-]", name))
        tokens = rf"[`'\"]({quoted})[`'\"]|(?<![\w.])({bare or '(?!)'})(?![^\W²³]|\s*\()|."
        self.source, self.origins = "", list[int]()
        for match in re.finditer(tokens, text, flags=re.DOTALL):
            name, token = match[1] or match[2], match[0]
            if name:
                token = f"_column{self.columns.index(name)}"
            elif token.isspace():
                token = " "
            elif token == "π":
                token = "pi"
            elif token in _SPELLINGS:
                token = _SPELLINGS[token]
            elif not re.fullmatch(r"[A-Za-z0-9_.,+*/()-]", token):
                self.refuse(f"{token!r} has no meaning here", match.start())
            self.source += token
            self.origins += [match.start()] * len(token)
        self.origins.append(len(text))

    def terms(self) -> list[tuple[str, Program]]:
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(self.source, mode="eval").body
        except SyntaxError as error:
            at = min(error.offset - 1, len(self.source)) if error.offset else len(self.source)
            self.refuse("check the brackets, and write * for times", self.origins[at])
        terms = tree.elts if isinstance(tree, ast.Tuple) and tree.elts else [tree]
        return [(self.typed(term), self.program(term)) for term in terms]

    def typed(self, node: ast.expr) -> str:
        return self.text[self.origins[node.col_offset] : self.origins[node.end_col_offset or 0]]

    def program(self, node: ast.expr) -> Program:
        match node:
            case ast.Constant(int(value) | float(value)) if abs(value) < 1e300:
                return (float(value),)
            case ast.Name(name) if name.startswith("_column") and self.typed(node) != name:
                return (column(self.column_index(node, name)),)
            case ast.Name(name) if name in _CONSTANTS:
                return (_CONSTANTS[name],)
            case ast.UnaryOp(ast.USub(), operand):
                return (*self.program(operand), "neg")
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.program(operand)
            case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
                return (*self.program(left), *self.program(right), OPERATORS[type(operator)])
            case ast.Call(ast.Name(name), [operand], []) if name in (*FUNCTIONS, "ln"):
                return (*self.program(operand), "log" if name == "ln" else name)
            case ast.Call():
                reason = f"the functions, each of one value, are {', '.join(FUNCTIONS)}"
            case ast.Name():
                reason = f"the columns are {', '.join(self.columns[:12])}"
            case _:
                reason = "use numbers, columns, functions and + - * / ^"
        self.refuse(f"{self.typed(node)!r} is not known; {reason}", self.origins[node.col_offset])

    def column_index(self, node: ast.expr, identifier: str) -> int:
        digits = identifier.removeprefix("_column")
        if not digits.isdigit() or self.typed(node).strip("`'\"") not in self.columns:
            self.refuse("write * for times", self.origins[node.col_offset])
        return int(digits)

    def refuse(self, reason: str, position: int) -> NoReturn:
        line = re.sub(r"\s", " ", self.text)
        raise InputError(
            f"The formula goes wrong at character {position + 1}: {reason}.\n"
            f"  {line}\n  {' ' * position}^"
        )
