"""The passage that says whom a contract is between, on one line or on many."""

from collections.abc import Sequence
from itertools import takewhile

import regex

from groundwire.language.clauses import MADE, begins_with_itself, cues_of, is_about_itself
from groundwire.language.definitions import defined_by
from groundwire.language.lexicon import pattern_of
from groundwire.language.proper_names import has_legal_form
from groundwire.schemas.places import Span
from groundwire.verification.evidence import Line
from groundwire.verification.lookup.definitions import described
from groundwire.verification.lookup.parties import Party, joint, listed_in, name_in, without_asides
from groundwire.verification.mentions import Mention

_LONGEST, _HEAD_LINES, _A_WHOLE_LEAD = 2000, 30, 20
_ARTICLE = regex.compile(r"\b(?:[Tt]he|[Aa]n?|that) ")
_ENDS = regex.compile(r"(?:[\p{Ll}\d]{4}|[)”\"])\.[”\"]?$")
# "The balance between" may be one of any two things.
_SOMETHING = regex.compile(r"(?r)\b(?:the|an?) (?:\p{Ll}+ ){1,2}$")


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
                parties = [*listed_in(_passage(lines[number:]), among.end(), terms)]
                is_an_opening = is_on_top or cues_of(MADE).search(lead)
                is_in_doubt = not is_an_opening or _SOMETHING.search(lead)
                if is_in_doubt and not any(map(_is_evident, parties)):
                    continue
                if is_own and len(parties) > 1:
                    return parties
                found.append(parties)
    return max(found, key=len, default=None) or _in_a_letter(lines[:opening])


def _has_a_title(lead: str) -> bool:
    """Its own has no article, as "the Rights Agreement between" two other firms does."""
    kind = pattern_of("instruments").search(lead)
    return bool(kind and (is_about_itself(lead) or not _ARTICLE.search(lead, 0, kind.start())))


def _is_evident(party: Party) -> bool:
    return bool(party.roles) or has_legal_form(party.name.text)


def _is_recited(lines: Sequence[Line]) -> bool:
    return any(pattern_of("recitals").match(line.text) for line in lines)


def _passage(lines: Sequence[Line]) -> list[Line]:
    """As far as its sentence goes."""
    taken = list(lines[:1])
    for line in takewhile(lambda each: not pattern_of("recitals").match(each.text), lines[1:40]):
        has_ended = _ENDS.search(taken[-1].text) and not joint().match(f"\n{line.text}\n")
        if has_ended or sum(len(each.text) for each in taken) > _LONGEST:
            break
        taken.append(line)
    return taken


def _in_a_letter(lines: Sequence[Line]) -> list[Party]:
    """It has no "between". Firms head it, and its first sentence gives them short names."""
    found: list[Mention] = []
    for line in lines[:_HEAD_LINES]:
        if regex.search(r"\([^()]*[“\"]", line.text):
            bare = without_asides(line.text)
            names = (e for e in described(line, Span(0, len(bare))) if bare[e.start] not in '."')
            if firms := [e for e in names if has_legal_form(e.text) and name_in(e.text, ())]:
                return [Party(each, []) for each in (*firms, *found)]
        elif has_legal_form(line.text) and name_in(line.text, ()) == line.text:
            found.append(Mention(line, 0, len(line.text)))
    return []
