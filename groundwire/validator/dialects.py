"""The three regular expression languages that schemas come in, each with its own engine."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from groundwire.validator.limits import PATTERN_SECONDS
from groundwire.validator.violation import Fault

Search = Callable[[str], object]

ESCAPE = (
    r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\[pPxuUN]\{[^}]*\}|\\[pPc]\w"
    r"|\\x[0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8}|\\[\s\S]"
)
_ECMA_CLASS = r"\[(?:\\[\s\S]|[^\]\\])*\]"
_ECMA_SETS = {
    r"\d": "0-9",
    r"\D": r"\x00-/:-\U0010ffff",
    r"\w": "0-9A-Z_a-z",
    r"\W": r"\x00-/:-@\[-\^`{-\U0010ffff",
    r"\s": r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff",
    r"\S": r"\x00-\x08\x0e-\x1f!-\x9f\xa1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e"
    r"\u2030-\u205e\u2060-\u2fff\u3001-\ufefe\uff00-\U0010ffff",
}
_ECMA_TOKENS = {
    ".": r"[^\n\r\u2028\u2029]",
    "$": r"\Z",
    "[]": "(?!)",
    "[^]": r"[\s\S]",
    r"\b": r"(?a:\b)",
    r"\B": r"(?a:\B)",
    **{escape: f"[{members}]" for escape, members in _ECMA_SETS.items()},
}


class Dialect(NamedTuple):
    character_class: str  # how far a [...] reaches
    atom: Callable[[str], Search]  # compiles a pattern for one character
    whole: Callable[[str], Search]  # raises ValueError if the pattern is malformed
    newline_before_end: bool = False


def _timed(source: str) -> Search:
    import regex

    try:
        compiled = regex.compile(source, regex.VERSION0, cache_pattern=False)
    except regex.error as error:
        raise ValueError(str(error)) from None

    def search(text: str) -> object:
        try:
            return compiled.search(text, timeout=PATTERN_SECONDS)
        except TimeoutError:
            raise Fault("limit", "a shorter string: its pattern took too long to check") from None

    return search


def _ecma_escape(token: str) -> str:
    if token.startswith(r"\u{"):
        return rf"\U{int(token[3:-1], 16):08x}"
    if token.startswith(r"\u") and len(token) == 12:
        pair = bytes.fromhex(token.replace(r"\u", ""))
        return pair.decode("utf-16-be")
    if token.startswith(r"\c") and len(token) == 3:
        return rf"\x{ord(token[2]) % 32:02x}"
    return rf"\g{token[2:]}" if token.startswith(r"\k<") else token


def _ecma_class(token: str) -> str:
    members = re.findall(rf"{ESCAPE}|[\s\S]", token[1:-1])
    written = []
    for at, member in enumerate(members):
        beside_a_set = any(m in _ECMA_SETS for m in members[max(at - 1, 0) : at + 2])
        if member == "[" or (member == "-" and beside_a_set):
            written.append("\\" + member)
        else:
            written.append(_ECMA_SETS.get(member) or _ecma_escape(member))
    return f"[{''.join(written)}]"


def _ecma(source: str) -> Search:
    def translated(match: re.Match[str]) -> str:
        token = match[0]
        if token == "{":  # `regex` would read a{i} as a fuzzy match
            return r"\{"
        if token == "." and source.startswith("(?s)"):
            return token
        return _ECMA_TOKENS.get(token) or (_ecma_class if token[0] == "[" else _ecma_escape)(token)

    return _timed(
        re.sub(rf"\\k<\w+>|{ESCAPE}|{_ECMA_CLASS}|[.$]|\{{(?![\d,]+\}})", translated, source)
    )


def _rust(source: str) -> Search:
    import pydantic_core

    schema = pydantic_core.core_schema.str_schema(pattern=source, regex_engine="rust-regex")
    try:
        return pydantic_core.SchemaValidator(schema).isinstance_python
    except pydantic_core.SchemaError as error:
        raise ValueError(str(error)) from None


def _python(source: str) -> Search:
    # `re` cannot be given a time limit. `regex` can, and is sure to agree with it on ASCII only.
    search = _timed(source)
    return lambda text: search(text) or not text.isascii()


def _nesting_class(depth: int) -> str:
    inner = f"|{_nesting_class(depth - 1)}" if depth else ""
    return rf"\[\^?+\]?+(?:\\[\s\S]|[^\[\]\\]{inner})*+\]"


ECMA = Dialect(_ECMA_CLASS, _ecma, _ecma)
RUST = Dialect(_nesting_class(3), _rust, _rust)
PYTHON = Dialect(
    r"\[\^?+\]?+(?:\\[\s\S]|[^\]\\])*\]",
    lambda source: re.compile(source).search,
    _python,
    newline_before_end=True,
)
