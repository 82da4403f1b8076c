"""FFmpeg's arithmetic, as far as sizes and places need it. Nothing is ever executed."""

import ast
import math
import operator
import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ..core.errors import SettingsError
from ..settings.values import nearest

LONGEST = 300
_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.Pow: math.pow, ast.USub: operator.neg, ast.UAdd: operator.pos,
}  # fmt: skip
_FUNCTIONS: dict[str, Callable[..., float]] = {
    "min": min, "max": max, "abs": abs, "floor": math.floor, "ceil": math.ceil, "trunc": math.trunc,
    "round": lambda x: math.copysign(math.floor(abs(x) + 0.5), x), "sqrt": math.sqrt, "pow": math.pow,
    "mod": operator.mod, "gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le,
    "eq": operator.eq, "if_": lambda test, yes, no=0: yes if test else no,
}  # fmt: skip


def evaluate(text: str, names: Mapping[str, float]) -> float:
    try:
        value = _value(_tree(text), names)
    except (ArithmeticError, ValueError, TypeError) as error:
        if isinstance(error, SettingsError):
            raise
        value = math.nan
    if not abs(value) < 1e9:
        raise SettingsError(f"{text} has no usable value")
    return value


def _tree(text: str) -> ast.expr:
    python = re.sub(r"\bif\b", "if_", re.sub(r"(?<![\w.])0+(?=\d)", "", text.strip())).replace("^", "**")
    try:
        if len(text) > LONGEST or not re.fullmatch(r"[\w .,()*/+^-]+", text, re.ASCII):
            raise SyntaxError
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(python, mode="eval").body
    except (SyntaxError, MemoryError, RecursionError):
        raise SettingsError(f"{text!r} is not an expression") from None


def _value(node: ast.expr, names: Mapping[str, float], check_only: bool = False) -> float:
    def apply(function: Callable[..., float], *operands: ast.expr) -> float:
        values = [_value(each, names, check_only) for each in operands]
        return 1.0 if check_only else float(function(*values))

    match node:
        case ast.Constant(value=int() | float() as number):
            return 1.0 if check_only else float(number)
        case ast.Name(id=name):
            if name not in names:
                raise SettingsError(f"there is no variable {name!r}; {nearest(name, names)}")
            return float(names[name])
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return apply(_OPERATORS[type(sign)], left, right)
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            return apply(_OPERATORS[type(sign)], operand)
        case ast.Call(ast.Name(id=name), operands, []):
            if name not in _FUNCTIONS:
                raise SettingsError(
                    f"there is no function {name!r}; {nearest(name, _FUNCTIONS).replace('if_', 'if')}"
                )
            return apply(_FUNCTIONS[name], *operands)
    raise SettingsError(f"{ast.unparse(node)!r} is not an expression")


@dataclass(frozen=True)
class Expression:
    """The kind of an option that is worked out once the picture's size is known."""

    names: tuple[str, ...]

    @property
    def allowed(self) -> str:
        return "an expression in " + ", ".join(self.names)

    def accept(self, value: Any) -> str:
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise TypeError
        _value(_tree(str(value)), dict.fromkeys(self.names, 1), check_only=True)
        return str(value).strip()
