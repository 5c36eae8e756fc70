"""The structure of a regular expression. What one character matches is left to its dialect."""

from __future__ import annotations

import re
from math import prod
from typing import NamedTuple

from groundwire.validator.dialects import ESCAPE, Dialect


class Atom(NamedTuple):
    source: str


class Anchor(NamedTuple):
    at_end: bool


class Series(NamedTuple):
    parts: list[Node]


class Choice(NamedTuple):
    parts: list[Node]


class Repeat(NamedTuple):
    body: Node
    least: int
    most: int | None


Node = Atom | Anchor | Series | Choice | Repeat

EMPTY = Series([])
_COUNTS = {"*": (0, None), "+": (1, None), "?": (0, 1)}
_QUANTIFIER = r"[*+?]|\{(?:\d+,?\d*|,\d+)\}"
_GROUP = r"\((?:\?(?:[:=!>]|<[=!]|P?<\w+>))?"
# After a comment, a flag or a space in verbose mode, a count may repeat any group.
_HIDES_STRUCTURE = r"\(\?(?:#|[a-zA-Z-]*x[a-zA-Z-]*[:)]|[a-zA-Z][\w-]*\)|-\w+\))"
_LOOKAROUNDS = ("(?=", "(?!", "(?<=", "(?<!")


class Syntax:
    """A parsed pattern. Unless `exact`, the tree matches more than the pattern, never less."""

    def __init__(self, source: str, dialect: Dialect) -> None:
        flags = re.match(r"(?:\(\?[aisu]+\))*", source)
        self.flags = flags[0] if flags else ""
        self.exact = True
        self._dialect = dialect
        token = rf"{ESCAPE}|{dialect.character_class}|{_GROUP}|{_QUANTIFIER}|[\s\S]"
        self._tokens: list[str] = re.findall(token, source[len(self.flags) :])[::-1]
        self._understood = True
        tree = self._choice()
        self.compiled_size = _compiled_size(tree)
        if re.search(_HIDES_STRUCTURE, source[len(self.flags) :]):
            counts = re.findall(r"\{\s*(\d+)|\+", source)
            self.compiled_size = prod(int(count or 1) + 1 for count in counts) + len(source)
        self.tree = tree if self._understood else EMPTY
        self.exact &= self._understood

    def _take(self, token: str) -> bool:
        found = self._tokens[-1:] == [token]
        if found:
            self._tokens.pop()
        return found

    def _choice(self) -> Node:
        parts = [self._series()]
        while self._take("|"):
            parts.append(self._series())
        return Choice(parts)

    def _series(self) -> Node:
        parts = []
        while self._tokens and self._tokens[-1] not in ("|", ")"):
            parts.append(self._repeated(self._single(self._tokens.pop())))
        return Series(parts)

    def _repeated(self, node: Node) -> Node:
        while self._tokens and re.fullmatch(_QUANTIFIER, self._tokens[-1]):
            token = self._tokens.pop()
            self._take("?")
            # A second quantifier is possessive in one dialect, and a loop in another.
            self.exact &= not isinstance(node, Repeat)
            if token in _COUNTS:
                node = Repeat(node, *_COUNTS[token])
            else:
                least, comma, most = token[1:-1].partition(",")
                most = most if comma else least
                node = Repeat(node, int(least or 0), int(most) if most else None)
        return node

    def _single(self, token: str) -> Node:
        if token[0] == "(":
            body = self._choice()
            self._take(")")
            self.exact &= token not in (*_LOOKAROUNDS, "(?>")
            # Repeated no times, a look-around asks nothing but still has its size.
            return Repeat(body, 0, 0) if token in _LOOKAROUNDS else body
        if token in ("^", r"\A"):
            return Anchor(at_end=False)
        if token == "$" and self._dialect.newline_before_end:
            if self._tokens and self._tokens[-1] != "|" and set(self._tokens) != {")"}:
                self.exact = False
                return EMPTY
            return Series([Repeat(Atom("\n"), 0, 1), Anchor(at_end=True)])
        if token in ("$", r"\Z", r"\z"):
            return Anchor(at_end=True)
        if token in (r"\b", r"\B", r"\<", r"\>"):
            self.exact = False
            return EMPTY if token[1].isalpha() else Repeat(Atom(token[1]), 0, 1)
        if re.fullmatch(rf"{_QUANTIFIER}|[\[{{]|\\[0-9gkGKLmMRX]", token):
            self._understood = False  # a flag group, a back-reference, or the like
        return Atom(token)


def size(node: Node) -> int:
    """How many atoms there are once counted repeats are written out."""
    if isinstance(node, Repeat):
        return max(node.least, node.most or 0, 1) * size(node.body)
    if isinstance(node, Series | Choice):
        return sum(map(size, node.parts)) or 1
    return 1


def _compiled_size(node: Node) -> int:
    """An engine writes out the copies that are required, and one more for all that are not."""
    if isinstance(node, Repeat):
        return max(node.least + (node.most != node.least), 1) * _compiled_size(node.body)
    if isinstance(node, Series | Choice):
        return sum(map(_compiled_size, node.parts)) or 1
    return 1
