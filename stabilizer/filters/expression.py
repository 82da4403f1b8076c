"""Evaluating FFmpeg's arithmetic expressions, as far as sizes, positions and angles need them.

Python's parser reads them, and the tree is walked here. Nothing is ever executed.
"""

import ast
import math
import operator
import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import Any

from ..core.errors import SettingsError
from ..settings.values import did_you_mean

MAX_LENGTH = 300
_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.Pow: math.pow, ast.USub: operator.neg, ast.UAdd: operator.pos,
}  # fmt: skip
_FUNCTIONS: dict[str, Callable[..., float]] = {
    "min": min, "max": max, "abs": abs, "floor": math.floor, "ceil": math.ceil, "trunc": math.trunc,
    "round": lambda x: math.copysign(math.floor(abs(x) + 0.5), x), "sqrt": math.sqrt, "pow": math.pow,
    "mod": operator.mod, "gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le,
    "eq": operator.eq, "if_": lambda test, yes, no=0: yes if test else no, "sin": math.sin, "cos": math.cos,
    "tan": math.tan, "atan": math.atan, "exp": math.exp, "log": math.log, "hypot": math.hypot,
}  # fmt: skip
_CONSTANTS = {"PI": math.pi, "E": math.e, "PHI": (1 + 5**0.5) / 2}
_SEED = "random seed"  # among the variables, where no expression can name it


def evaluate(text: str, variables: Mapping[str, float], seed: float = 0) -> float:
    """The value of an expression. Raises SettingsError if it has none, or a huge one.

    `random(x)` depends only on x and the `seed`, so that frames can be filtered in any order.
    """
    try:
        value = _evaluate_node(_parse(text), {**variables, _SEED: seed})
    except SettingsError:
        raise
    except (ArithmeticError, ValueError, TypeError):
        value = math.nan
    if not abs(value) < 1e9:
        raise SettingsError(f"{text} has no usable value")
    return value


@lru_cache(64)  # some are evaluated for every frame
def _parse(text: str) -> ast.expr:
    python = re.sub(r"(?<![\w.])0+(?=\d)", "", text.strip())  # Python refuses leading zeros
    python = re.sub(r"\bif\b", "if_", python).replace("^", "**")
    try:
        if len(text) > MAX_LENGTH or not re.fullmatch(r"[\w .,()*/+^-]+", text, re.ASCII):
            raise SyntaxError
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(python, mode="eval").body
    except (SyntaxError, MemoryError, RecursionError):
        raise SettingsError(f"{text!r} is not an expression") from None


def _evaluate_node(node: ast.expr, variables: Mapping[str, float], check_only: bool = False) -> float:
    """The value of a tree. With `check_only`, its syntax and names are checked and nothing is computed."""

    def apply(function: Callable[..., float], *operands: ast.expr) -> float:
        values = [_evaluate_node(each, variables, check_only) for each in operands]
        return 1.0 if check_only else float(function(*values))

    match node:
        case ast.Constant(value=int() | float() as number):
            return 1.0 if check_only else float(number)
        case ast.Name(id=name):
            if name not in (known := {**variables, **_CONSTANTS}):
                names = [each for each in variables if each != _SEED] or _CONSTANTS
                raise SettingsError(f"there is no variable {name!r}; {did_you_mean(name, names)}")
            return float(known[name])
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return apply(_OPERATORS[type(op)], left, right)
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return apply(_OPERATORS[type(op)], operand)
        case ast.Call(ast.Name(id="random"), [operand], []):
            return apply(lambda x: Random(f"{x} {variables[_SEED]:.6f}").random(), operand)
        case ast.Call(ast.Name(id=name), operands, []):
            if name not in _FUNCTIONS:
                raise SettingsError(
                    f"there is no function {name!r}; {did_you_mean(name, _FUNCTIONS).replace('if_', 'if')}"
                )
            return apply(_FUNCTIONS[name], *operands)
    raise SettingsError(f"{ast.unparse(node)!r} is not an expression")


@dataclass(frozen=True)
class Expression:
    """The value type of an option that is an expression, evaluated once the frame's size is known."""

    variables: tuple[str, ...]

    @property
    def allowed(self) -> str:
        return "an expression in " + ", ".join(self.variables)

    def accept(self, value: Any) -> str:
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise TypeError
        _evaluate_node(_parse(str(value)), dict.fromkeys(self.variables, 1), check_only=True)
        return str(value).strip()
