"""A value in a language that the reader does not know is judged by its sentence."""

from collections.abc import Sequence

from groundwire.language.words import keys_of
from groundwire.schemas.places import Span
from groundwire.verification import wording
from groundwire.verification.cutting import Assertion
from groundwire.verification.evidence import Evidence, Line
from groundwire.verification.local.findings import Finding
from groundwire.verification.local.relevance import answering
from groundwire.verification.lookup import LIKELY
from groundwire.verification.lookup.asks import Ask, Kind, asks_for
from groundwire.verification.lookup.entries import Entry, is_denied, quantities_in, words_of
from groundwire.verification.mentions import Mention

_SUREST = 0.95
_BESIDE_THE_POINT = 0.05


def examine_foreign(
    assertion: Assertion, kind: Kind, mentions: Sequence[Mention], evidence: Evidence
) -> Finding:
    """It holds if it is the sentence that answers, or the only figure of its kind there."""
    chances = answering(wording.as_question(assertion), evidence)
    mention = max(mentions, key=lambda each: chances.get(each.line, 0))
    line, chance = mention.line, min(chances.get(mention.line, 0), _SUREST)
    if chance < _BESIDE_THE_POINT and max(chances.values()) >= LIKELY and not assertion.member:
        return Finding(lines=[line], lacking="Another sentence of the sources answers this.")
    figures = [e for ask in asks_for(assertion, kind)[:1] for e in figures_for(ask, line)]
    is_the_figure = (
        len(figures) == 1 and figures[0].mention.start <= mention.start < figures[0].mention.end
    )
    if chance >= LIKELY and (is_the_figure or keys_of(mention.text) == line.keys):
        return Finding(lines=[line], chance=chance)
    return Finding(
        lines=[line], excuse="Outside English, only a label or a whole sentence can tell."
    )


def figures_for(ask: Ask, line: Line) -> list[Entry]:
    """Those of the right kind, less the ones that the question has itself."""
    found = (
        Entry(words_of(line, e), "", "sentence", e, is_whole=False)
        for e in quantities_in(line, Span(0, len(line.text)))
    )
    asked = keys_of(ask.words)
    new = (each for each in found if not keys_of(each.mention.text) <= asked)
    return [each for each in new if ask.admits(each) and not is_denied(each.mention)]
