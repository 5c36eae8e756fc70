"""The value of a model's expression, in decimals. It is parsed and walked, and never run."""

import ast
import operator
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

import regex
from dateutil.relativedelta import relativedelta

from groundwire.validator.violation import pointer, steps_of

LONGEST_EXPRESSION = 4000

Operand = Decimal | date | str

_QUOTED = r"""(?:"[^"]*"|'[^']*')(*SKIP)(*FAIL)|"""
_REFERENCE = regex.compile(r"""\b(sum|count|mean|min|max)\(\s*["']?(/[^()"']*?)["']?\s*\)""")
# From how a model or a report writes a sum to how it is shown.
_TIDYING = [
    (r"(?<=\d),(?=\d{3}\b)|\p{Sc}|^\s*=", ""),
    (r"[−–]", "-"),
    (r"[×·]", "*"),
    (r"÷", "/"),
    (r"[\[{]", "("),
    (r"[\]}]", ")"),
    (r"\s+", " "),
]
# And from that to Python's syntax.
_READING = [
    (r"\b(\d{4}-\d\d-\d\d)\b", r"date('\1')"),
    (r"\b(\d+) ?(day|week|month|year)s?\b", r"\2s(\1)"),
    (r"([\d.]+) ?(thousand|million|billion)s?\b", r"\2(\1)"),
    (r"([\d.]+) ?%", r"percent(\1)"),
    (r"\^", "**"),
]
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Any] = {
    "sum": lambda *terms: sum(terms, Decimal()),
    "mean": lambda *terms: sum(terms, Decimal()) / len(terms),
    "count": lambda *terms: Decimal(len(terms)),
    "min": lambda *terms: min(terms),
    "max": lambda *terms: max(terms),
    "abs": abs,
    "round": lambda number, places=0: round(number, int(places)),
    "percent": lambda number: number / 100,
    "thousand": lambda number: number * 10**3,
    "million": lambda number: number * 10**6,
    "billion": lambda number: number * 10**9,
    "days": lambda number: relativedelta(days=int(number)),
    "weeks": lambda number: relativedelta(weeks=int(number)),
    "months": lambda number: relativedelta(months=int(number)),
    "years": lambda number: relativedelta(years=int(number)),
}


class Computed(NamedTuple):
    expression: str
    """As it is shown."""
    value: Decimal | date
    operands: list[Operand]
    """Those that it spells out."""
    paths: list[str]
    """Those of the answer's own values that it takes."""


def refers_to_the_answer(expression: str) -> bool:
    return bool(_REFERENCE.search(expression))


def computed(expression: str, answer: Any = None) -> Computed | None:
    """None if it is no expression, or has no value, or is only a figure."""
    if not 0 < len(expression) <= LONGEST_EXPRESSION:
        return None
    shown = _rewritten(_REFERENCE.sub(r'\1("\2")', expression), _TIDYING).strip()
    walk = _Walk(_rewritten(shown, _READING), answer)
    try:
        tree = ast.parse(walk.source, mode="eval").body
        value = walk.value_of(tree)
    except (SyntaxError, ValueError, TypeError, LookupError, ArithmeticError, RecursionError):
        return None
    if not isinstance(value, Decimal | date) or not walk.operations:
        return None
    return Computed(_REFERENCE.sub(r"\1(\2)", shown), value, walk.operands, walk.paths)


def _rewritten(text: str, rules: list[tuple[str, str]]) -> str:
    for pattern, replacement in rules:
        text = regex.sub(_QUOTED + pattern, replacement, text)
    return text


class _Walk:
    def __init__(self, source: str, answer: Any) -> None:
        self.source, self._answer = source, answer
        self.operands: list[Operand] = []
        self.paths: list[str] = []
        self.operations = 0

    def value_of(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(int() | float()):
                spelled = self.source.encode()[node.col_offset : node.end_col_offset].decode()
                return self._operand(Decimal(spelled))
            case ast.Call(ast.Name("date"), [ast.Constant(str(day))]):
                return self._operand(date.fromisoformat(day))
            case ast.UnaryOp(sign, operand):
                return _OPERATORS[type(sign)](self.value_of(operand))
            case ast.BinOp(left, sign, right):
                self.operations += 1
                result = _OPERATORS[type(sign)](self.value_of(left), self.value_of(right))
                return Decimal(result.days) if isinstance(result, timedelta) else result
            case ast.Call(ast.Name(name), arguments, []):
                self.operations += name in ("sum", "mean", "count", "min", "max")
                terms = (term for each in arguments for term in self._terms(each, name == "count"))
                return _FUNCTIONS[name](*terms)
        raise ValueError

    def _terms(self, node: ast.expr, are_counted: bool) -> list[Any]:
        match node:
            case ast.Constant(str(path)) if path.startswith("/"):
                found = dict(_matches(self._answer, steps_of(path), ""))
                self.paths += found
                return [each if are_counted else Decimal(str(each)) for each in found.values()]
            case ast.Constant(str(name)) if are_counted:
                return [self._operand(name)]
        return [self.value_of(node)]

    def _operand(self, operand: Operand) -> Operand:
        self.operands.append(operand)
        return operand


def _matches(data: Any, steps: list[str], at: str) -> Iterator[tuple[str, Any]]:
    """A list stands for its items, with or without a star, and a cited value for its value."""
    if isinstance(data, dict) and data.keys() == {"quote", "value"}:
        inner = f"{at}/value" if isinstance(data["value"], dict | list) else at
        yield from _matches(data["value"], steps[steps[:1] == ["value"] :], inner)
    elif isinstance(data, list):
        for index, item in enumerate(data):
            yield from _matches(item, steps[steps[:1] in (["*"], [""]) :], f"{at}/{index}")
    elif steps and data is not None:
        yield from _matches(data[steps[0]], steps[1:], at + pointer(steps[:1]))
    elif data is not None:
        yield at, data
