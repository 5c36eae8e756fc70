"""The names in a list of parties: where each begins and ends, and what it is called."""

from bisect import bisect
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import regex

from groundwire.language.definitions import defined_by
from groundwire.language.lexicon import pattern_of
from groundwire.language.proper_names import has_legal_form, leading_name, without_full_stop
from groundwire.schemas.places import Span
from groundwire.verification.evidence import Line
from groundwire.verification.lookup.definitions import DESCRIBED, ROLE
from groundwire.verification.mentions import Mention

_LONGEST_NAME = 100
_ASIDE = regex.compile(r"[(（](?:[^()（）]|(?R))*+[)）]")
_NO_PART_OF_A_NAME = regex.compile(
    r"[_\[“\"]|^\d{3}|^(?:[Aa]n?|c/o) "
    r"|(?i:\b(?:from|to|hereto|in|on|by|as|or|each|any|our|other|shall)\b)| of the "
)
_LOWER_CASE = regex.compile(r"(?<!\S)(?!(?:of|de|del|van|von|der|la|e|plc)\b)\p{Ll}+(?![^\s,])")
_INTRODUCED = regex.compile(r",? an? | ?\((?:the |[^()]*[“\"])")
# Such an "and" may be one within a description: "a firm of England and Wales".
_AMID_WORDS = regex.compile(r"(?<=\b\p{Ll}{3,}\b[^()\n]*[\w.] and )")
# From here on it is about someone else: `, a subsidiary of Tarn Mills Inc. (the "Parent")`.
_ANOTHER = regex.compile(
    r"(?:(?<=[”\"]\)[^\d()]*) (?:of|is)| agent for) \p{Lu}[^\s,]*(?: \p{Lu}\S*|, \p{Lu}\w+\.)+ \("
)
_NAME_AND_NAME = regex.compile(
    r"(?:c/o )?"
    r"(?P<left>\p{Lu}[\w'’-]*(?: \p{Lu}[\w'’-]*)*) and (?P<right>\p{Lu}[^()\n]*)"
    r"(?P<aside>\([^()]*)?"
)


class Party(NamedTuple):
    name: Mention
    roles: list[str]


def listed_in(lines: Sequence[Line], start: int, terms: Collection[str]) -> Iterator[Party]:
    """A name may follow "between" and each joint. What comes up to the next name is about it."""
    text = "\n".join(line.text for line in lines)
    offsets = [0, *accumulate(len(line.text) + 1 for line in lines)]
    bare = without_asides(text)
    is_shouted = text[start - 1].isupper() or (
        text[start : start + 30].isupper() and "and" not in bare
    )
    joints = (e for e in joint().finditer(bare, start) if is_shouted or e[0] != " AND ")
    starts = _without_those_within_names(text, [start, *(e.end() for e in joints)], terms)
    places = [*dict.fromkeys(_after_fillers(text, each) for each in starts)]
    ends = [*starts[1:], len(text)]

    def stands_out(name: str, at: int) -> bool:
        is_introduced = _INTRODUCED.match(text, at + len(name))
        # "Wales" is introduced too, in `a firm of England and Wales (the "Buyer")`.
        is_named = is_introduced and (" " in name or text.count(name) > 1)
        return bool(
            is_named or has_legal_form(name) or not _AMID_WORDS.match(text[start:], at - start)
        )

    named = [
        Span(at, at + len(name))
        for at in places
        for end in [next((each for each in ends if each > at), len(text))]
        if (name := name_in(text[at:end], terms)) and stands_out(name, at)
    ]
    abouts = [text[e.end : after.start] for e, after in pairwise([*named, Span(len(text), 0)])]
    for place, about, following in zip(named, abouts, [*abouts[1:], ""], strict=False):
        # Of three or more, two with only "and" between them share what follows.
        about = following if about == " and " and len(named) > 2 else about
        about = _ANOTHER.split(about)[0]
        number = bisect(offsets, place.start) - 1
        roles = [*(e["role"] for e in ROLE.finditer(about)), *(e.term for e in defined_by(about))]
        yield Party(Mention(lines[number], *place.moved(-offsets[number])), roles)


def _without_those_within_names(text: str, starts: list[int], terms: Collection[str]) -> list[int]:
    """The "and" of "Birch and Finch LLP" parts nobody, as long as another does."""
    kept = starts[:1]
    for start, end in pairwise([*starts[1:], len(text)]):
        pair = _NAME_AND_NAME.match(text, _after_fillers(text, kept[-1]), end)
        is_the_only = len(kept) == 1 and end == len(text)
        if is_the_only or not (pair and pair.start("right") == start and _is_one_firm(pair, terms)):
            kept.append(start)
    return kept


def _is_one_firm(pair: regex.Match[str], terms: Collection[str]) -> bool:
    left, right = pair["left"], leading_name(pair["right"])
    are_several = pattern_of("together").search(pair["aside"] or "") or left.casefold() in terms
    return _is_a_firm(right) and not (are_several or _is_a_firm(left))


def _is_a_firm(name: str) -> bool:
    return has_legal_form(name) or bool(pattern_of("trades").search(name))


def _after_fillers(text: str, at: int) -> int:
    return _filler().match(text, at).end()  # type: ignore[union-attr]


def without_asides(text: str) -> str:
    """Of the same length, so that places in it are places in the text."""
    return _ASIDE.sub(_blanked, text)


def _blanked(aside: regex.Match[str]) -> str:
    """It stays known for a party's number, or for a nickname."""
    filling = '"' if regex.search('[“"]', aside[0]) else "."
    return aside[0] if len(aside[0]) <= len("(iii)") else f"({filling * (len(aside[0]) - 2)})"


def name_in(text: str, terms: Collection[str]) -> str | None:
    """The one that the text begins with, if it does."""
    first = regex.split(rf"[\n;]| (?i:{pattern_of('and').pattern})\W*$", text)[0]
    name = leading_name(DESCRIBED.split(first[:_LONGEST_NAME], maxsplit=1)[0].rstrip(", "))
    name = without_full_stop(name)
    own = regex.sub(r"(?i)^the ", "", name)
    if not regex.search(r"\p{Lu}|\.\p{L}", own) or _NO_PART_OF_A_NAME.search(own):
        return None
    if _LOWER_CASE.search(regex.sub(" and ", " ", own)) or pattern_of("instruments").search(own):
        return None
    if pattern_of("legal_forms").fullmatch(own):
        return None
    if all(part in terms for part in own.casefold().split(" and ")) and " and " in own:
        return None
    if own.casefold() in terms and not has_legal_form(own):
        return name if regex.match(r",? an? ", text[len(name) :]) else None
    return name if " " in own or _INTRODUCED.match(text, len(name)) else None


@cache
def joint() -> regex.Pattern[str]:
    return regex.compile(
        rf"[\s-](?i:{pattern_of('and').pattern})[\s:,-](?!(?i:co|company|sons|associates)\b)"
        r"|\)[,;]|\"\) (?=\p{Lu})|\n(?=\(?\w\) |Party \w:)"
    )


@cache
def _filler() -> regex.Pattern[str]:
    words = "|".join(pattern_of(key).pattern for key in ("and", "between"))
    return regex.compile(
        rf"(?:[\s:,-]|\(?\w{{1,3}}\) |\d\. |Party \w:|(?i:{words})|the (?=\p{{Lu}}))*"
    )
