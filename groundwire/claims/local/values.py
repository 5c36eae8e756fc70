"""A value that the sources have is judged by whether the reader picks it as the answer."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from math import log

from groundwire.claims import wording
from groundwire.claims.cutting import Assertion
from groundwire.claims.evidence import Evidence, Line, Passage, fitting, without_twins
from groundwire.claims.local.clauses import cells_of, fit, is_doubted, narrowed
from groundwire.claims.local.findings import Finding, Trial, odds, share_missing
from groundwire.claims.local.inquiry import MOST_CHARACTERS, Inquiry
from groundwire.claims.local.statements import examine_paraphrase
from groundwire.claims.mentions import Mention, Sought
from groundwire.claims.words import keys_of

_MOST_PLACES = 3
_MOST_FELLOWS = 50
_QUOTE_BONUS = 0.3


def examine_value(assertion: Assertion, inquiry: Inquiry) -> Finding:
    sought = Sought.of(assertion)
    if mentions := sought.mentions(inquiry.evidence.lines):
        finding = _mentioned(assertion, sought, mentions, inquiry)
        return (
            replace(finding, excuse="It is only a unit.")
            if wording.is_measure(assertion)
            else finding
        )
    if not sought.keys or (sought.figures and len(sought.keys) < 3):
        return Finding(lacking=f"No source has {sought.text[:80]}.")
    return examine_paraphrase(assertion, sought, inquiry)


def _mentioned(
    assertion: Assertion, sought: Sought, mentions: list[Mention], inquiry: Inquiry
) -> Finding:
    evidence, question = inquiry.evidence, wording.as_question(assertion)
    asked = wording.keys_asked(assertion)
    places = _likeliest(assertion, mentions, evidence)
    passage = _beside_rivals(places, asked, evidence)
    mentions = [each for each in mentions if each.line in places and each.line in passage.lines]
    reading = inquiry.read(question, passage.text)

    def picked(found: Iterable[Mention]) -> float:
        return reading.chance_of(passage.place(*mention) for mention in found)

    chosen = max(mentions, key=lambda it: log(picked([it]) + 1e-6) + 16 * fit(it, asked, evidence))
    # The other items of its list are no rivals.
    fellows = (Sought.of(each) for each in inquiry.answers[question][:_MOST_FELLOWS])
    allied = [mention for each in fellows for mention in each.mentions(passage.lines)]
    own, rivals = picked(mentions), 1 - reading.no_answer - picked([*mentions, *allied])
    line, match = chosen.line, fit(chosen, asked, evidence)
    statement = wording.as_statement(assertion, sought.text if sought.keys else chosen.text)
    inference = inquiry.infer(Passage([*evidence.before(line), narrowed(chosen)]).text, statement)
    names = wording.names_asked(assertion)
    signals = {
        "read": odds(own, reading.no_answer + rivals),
        "over_rivals": odds(own, rivals),
        "entailed": odds(inference.entailment),
        "contradicted": inference.contradiction,
        "match": match,
        "outmatched": max(fit(cell, asked, evidence) for cell in cells_of(passage.lines)) - match,
        "names_missing": share_missing(names, line.keys | evidence.around(line)),
        "doubted": is_doubted(chosen, question),
    }
    reason = "The sources have this value, but do not give it as the answer to this."
    if signals["doubted"]:
        reason = "The source denies this value, or gives it only as a plan or as past."
    elif rivals > max(own, reading.no_answer):
        start, end, _ = reading.best()[0]
        reason = f'The sources seem to give "{passage.text[start:end][:80]}" for this.'
    kind = "answer" if wording.answers_the_question(assertion) else "field"
    # The reader picks one answer, though a list has many, and a source many names.
    if assertion.member or (kind == "field" and assertion.fields in (("name",), ("title",))):
        siblings = (Sought.of(replace(assertion, value=it)) for _, it in assertion.siblings)
        near = [*evidence.before(line), *places]
        kind, signals["backed"] = "member", any(each.mentions(near) for each in siblings)
    return Finding([Trial(kind, signals, reason)], [line])


def _likeliest(assertion: Assertion, mentions: Sequence[Mention], evidence: Evidence) -> list[Line]:
    quoted = set(evidence.quoted(assertion.quote))
    siblings = (keys_of(str(value)) for _, value in assertion.siblings)
    matches = evidence.matches(wording.keys_asked(assertion).union(*siblings))
    lines = sorted(
        dict.fromkeys(mention.line for mention in mentions),
        key=lambda line: -matches[line.index] - _QUOTE_BONUS * (line in quoted),
    )
    return list(islice(without_twins(lines), _MOST_PLACES))


def _beside_rivals(places: list[Line], asked: frozenset[str], evidence: Evidence) -> Passage:
    """The lines that fit the question best are read too, so that a better answer can win."""
    rivals = evidence.ranked(asked)[:30]
    leads = [each for line in places for each in evidence.before(line)]
    order = [*places[:2], *rivals[:1], *leads[:1], *places, *leads, *rivals]
    return Passage(fitting(order, MOST_CHARACTERS))
