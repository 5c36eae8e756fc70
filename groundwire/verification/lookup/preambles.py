"""Whom a contract is between, and as what. Its opening says so, on one line or on many."""

from bisect import bisect
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise, takewhile
from typing import NamedTuple

import regex

from groundwire.language.clauses import begins_with_itself
from groundwire.language.definitions import defined_by
from groundwire.language.lexicon import pattern_of
from groundwire.language.proper_names import has_legal_form, leading_name, without_full_stop
from groundwire.schemas.places import Span
from groundwire.verification.evidence import Line
from groundwire.verification.lookup.definitions import DESCRIBED, ROLE, described
from groundwire.verification.mentions import Mention

_LONGEST, _LONGEST_NAME, _HEAD_LINES = 2000, 100, 30
_A_WHOLE_LEAD = 20
_ASIDE = regex.compile(r"[(（](?:[^()（）]|(?R))*+[)）]")
_ENDS = regex.compile(r"(?:[\p{Ll}\d]{4}|[)”\"])\.[”\"]?$")
_NO_PART_OF_A_NAME = regex.compile(
    r"[_\[“\"]|^\d{3}|^[Aa]n? |(?i:\b(?:from|to|hereto|in|on|by|as|or|each|any|our|other|shall)\b)"
    r"| of the "
)
_LOWER_CASE = regex.compile(r"(?<!\S)(?!(?:of|de|del|van|von|der|la|e|plc)\b)\p{Ll}+(?![^\s,])")
_INTRODUCED = regex.compile(r",? an? | ?\((?:the |[^()]*[“\"])")
# Such an "and" may be one within a description: "a firm of England and Wales".
_AMID_WORDS = regex.compile(r"(?<=\b\p{Ll}{3,}\b[^()\n]*[\w.] and )")
# "The balance between" may be one of any two things.
_SOMETHING = regex.compile(r"(?r)\b(?:the|an?) (?:\p{Ll}+ ){1,2}$")
_NAME_AND_NAME = regex.compile(
    r"(?P<left>\p{Lu}[\w'’-]*(?: \p{Lu}[\w'’-]*)*) and (?P<right>\p{Lu}[^()\n]*)"
    r"(?P<aside>\([^()]*)?"
)


class Party(NamedTuple):
    name: Mention
    roles: list[str]


def parties_in(lines: Sequence[Line], opening: int) -> list[Party]:
    """`opening` counts the lines of its first page. A table of contents may come after them."""
    terms = {e.term.casefold() for line in lines[:opening] for e in defined_by(line.text)}
    found = []
    for number, line in enumerate(lines):
        if among := pattern_of("between").search(line.text):
            lead = line.text[: among.start()]
            if len(lead) < _A_WHOLE_LEAD:
                lead = " ".join([*(each.text for each in lines[max(number - 1, 0) : number]), lead])
            is_on_top = number < min(opening, _HEAD_LINES) and not _is_recited(lines[: number + 1])
            is_own = begins_with_itself(lead)
            if is_own or (is_on_top and _has_a_title(lead)):
                parties = [*_listed(_passage(lines[number:]), among.end(), terms)]
                if _SOMETHING.search(lead) and not any(map(_is_evident, parties)):
                    continue
                if is_own and len(parties) > 1:
                    return parties
                found.append(parties)
    return max(found, key=len, default=None) or _in_a_letter(lines[:opening])


def _has_a_title(lead: str) -> bool:
    """A report only speaks of "the agreement between" two firms."""
    kinds = [each[0] for each in pattern_of("instruments").finditer(lead)]
    return bool(kinds) and not (kinds[-1].islower() and regex.search(r"(?i)\b(?:the|an?) ", lead))


def _is_evident(party: Party) -> bool:
    return bool(party.roles) or has_legal_form(party.name.text)


def _is_recited(lines: Sequence[Line]) -> bool:
    return any(pattern_of("recitals").match(line.text) for line in lines)


def _passage(lines: Sequence[Line]) -> list[Line]:
    """As far as its sentence goes."""
    taken = list(lines[:1])
    for line in takewhile(lambda each: not pattern_of("recitals").match(each.text), lines[1:40]):
        has_ended = _ENDS.search(taken[-1].text) and not _joint().match(f"\n{line.text}\n")
        if has_ended or sum(len(each.text) for each in taken) > _LONGEST:
            break
        taken.append(line)
    return taken


def _listed(lines: Sequence[Line], start: int, terms: Collection[str]) -> Iterator[Party]:
    """A name may follow "between" and each joint. What comes up to the next name is about it."""
    text = "\n".join(line.text for line in lines)
    offsets = [0, *accumulate(len(line.text) + 1 for line in lines)]
    bare = _ASIDE.sub(_blanked, text)
    is_shouted = text[start - 1].isupper() or (
        text[start : start + 30].isupper() and "and" not in bare
    )
    joints = (e for e in _joint().finditer(bare, start) if is_shouted or e[0] != " AND ")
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
        if (name := _name(text[at:end], terms)) and stands_out(name, at)
    ]
    abouts = [text[e.end : after.start] for e, after in pairwise([*named, Span(len(text), 0)])]
    for place, about, following in zip(named, abouts, [*abouts[1:], ""], strict=False):
        # Of three or more, two with only "and" between them share what follows.
        about = following if about == " and " and len(named) > 2 else about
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


def _blanked(aside: regex.Match[str]) -> str:
    """It stays known for a party's number, or for a nickname."""
    filling = '"' if regex.search('[“"]', aside[0]) else "."
    return aside[0] if len(aside[0]) <= len("(iii)") else f"({filling * (len(aside[0]) - 2)})"


def _name(text: str, terms: Collection[str]) -> str | None:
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
    if own.casefold() in terms and not has_legal_form(own):
        return name if regex.match(r",? an? ", text[len(name) :]) else None
    return name if " " in own or _INTRODUCED.match(text, len(name)) else None


def _in_a_letter(lines: Sequence[Line]) -> list[Party]:
    """It has no "between". Firms head it, and its first sentence gives them short names."""
    found: list[Mention] = []
    for line in lines[:_HEAD_LINES]:
        if regex.search(r"\([^()]*[“\"]", line.text):
            bare = _ASIDE.sub(_blanked, line.text)
            names = (e for e in described(line, Span(0, len(bare))) if bare[e.start] not in '."')
            if firms := [e for e in names if has_legal_form(e.text) and _name(e.text, ())]:
                return [Party(each, []) for each in (*firms, *found)]
        elif has_legal_form(line.text) and _name(line.text, ()) == line.text:
            found.append(Mention(line, 0, len(line.text)))
    return []


@cache
def _joint() -> regex.Pattern[str]:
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
