"""A value that the sources have is judged by whether the reader picks it as the answer."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from math import log

import regex

from groundwire.language.dates import Date
from groundwire.language.words import Word, keys_of
from groundwire.verification import wording
from groundwire.verification.absence import absent_figure
from groundwire.verification.cutting import Assertion
from groundwire.verification.evidence import (
    Evidence,
    Line,
    Passage,
    fitting,
    indices_of,
    without_twins,
)
from groundwire.verification.local.cells import examine_cell, examine_stated, kind_of
from groundwire.verification.local.clauses import (
    fit,
    is_at_another_rate,
    is_doubted,
    is_labelled,
    says_none,
)
from groundwire.verification.local.findings import Finding, Trial, odds, weighed
from groundwire.verification.local.foreign import examine_foreign
from groundwire.verification.local.inquiry import MOST_CHARACTERS, Inquiry
from groundwire.verification.local.statements import examine_paraphrase
from groundwire.verification.lookup import LIKELY
from groundwire.verification.mentions import Mention, Quantity, Sought

_FIELD_CHARACTERS = 700
_MOST_PLACES = 3
_MOST_FELLOWS = 50
_MOST_DENIALS = 200
_QUOTE_BONUS = 0.3
_WORTH_OF_FIT = 16


def examine_value(assertion: Assertion, inquiry: Inquiry, is_english: bool = True) -> Finding:
    sought = inquiry.sought(assertion)
    kind = kind_of(assertion, sought)
    anywhere = inquiry.index.mentions(sought, _keys_around(assertion))
    mentions = [each for each in anywhere if inquiry.owners.allows(assertion, each.line)]
    if anywhere and not mentions:
        return Finding(lines=[anywhere[0].line], lacking="It stands under another item's name.")
    wanted = f"{wording.label_of(assertion)}; {assertion.question or ''}"
    if mentions and all(is_at_another_rate(each, wanted) for each in mentions):
        return Finding(lines=[mentions[0].line], lacking="It is given for another length of time.")
    if mentions:
        mentions += _through_terms(mentions, inquiry)
        finding = examine_cell(assertion, mentions, inquiry) or (
            _mentioned(assertion, mentions, inquiry)
            if is_english
            else examine_foreign(assertion, kind, mentions, inquiry.evidence)
        )
        if finding.trials and not finding.rival and weighed(finding)[0] < LIKELY:
            finding = examine_stated(assertion, mentions, inquiry) or finding
        excuse = "It is only a unit." if wording.is_measure(assertion) else finding.excuse
        return replace(finding, excuse=excuse)
    if not is_english:
        absent = absent_figure(
            assertion, inquiry.evidence.best(_keys_around(assertion), 3), inquiry.index
        )
        return Finding(lacking=absent, excuse=None if absent else "It may be a translation.")
    finding = Finding(lacking=f"No source has {sought.text[:80]}.")
    if sought.keys and (not sought.figures or len(sought.keys) > 2):
        finding = examine_paraphrase(assertion, sought, inquiry)
    if sought.mentions(inquiry.evidence.titles):
        return replace(finding, excuse="It stands only in a source's title.")
    # Nought is also what a writer puts for a number that it lacks, so the words must be there.
    asked = wording.keys_asked(assertion) - wording.names_asked(assertion)
    near = inquiry.evidence.best(asked, _MOST_DENIALS) if assertion.value == 0 else []
    if any(line.keys & asked and says_none(line) for line in near):
        return replace(finding, excuse="The sources seem to say that there is none.")
    return finding


def _through_terms(mentions: Sequence[Mention], inquiry: Inquiry) -> list[Mention]:
    """Where a text speaks of "the Maturity Date", it speaks of the date that this stands for."""
    terms = {
        entry.label
        for line, start, end in mentions[:_MOST_PLACES]
        for entry in inquiry.lookup.entries(line)
        if entry.origin == "definition" and entry.mention.start < end and start < entry.mention.end
    }
    defining = {each.line for each in mentions}
    uses = (
        each for term in terms for each in inquiry.index.mentions(Sought.in_text(term), most=20)
    )
    return [each for each in uses if each.text in terms and each.line not in defining]


def _mentioned(assertion: Assertion, mentions: list[Mention], inquiry: Inquiry) -> Finding:
    evidence, question = inquiry.evidence, wording.as_question(assertion)
    asked, lines = wording.keys_asked(assertion), _likeliest(assertion, mentions, evidence)
    room = MOST_CHARACTERS if wording.answers_the_question(assertion) else _FIELD_CHARACTERS
    passage = _beside_rivals(lines, asked, evidence, room)
    mentions = [each for each in mentions if each.line in lines and each.line in passage.lines]
    reading = inquiry.read(question, passage.text)

    def promise(mention: Mention) -> float:
        picked = reading.chance_of([passage.place(*mention)])
        return log(picked + 1e-6) + _WORTH_OF_FIT * fit(mention, asked, evidence)

    here = [passage.place(*each) for each in mentions]
    # The other items of its list are no rivals.
    fellows = map(inquiry.sought, inquiry.answers.get(question, [])[:_MOST_FELLOWS])
    allied = here + [passage.place(*e) for each in fellows for e in each.mentions(passage.lines)]
    alike = list(_alike(inquiry.sought(assertion), passage.lines, asked))
    own, chosen = reading.chance_of(here), max(mentions, key=promise)
    rivals = reading.chance_of(allied + [passage.place(*each) for each in alike])
    rivals -= reading.chance_of(allied)
    signals = {
        "read": odds(own, 1 - reading.chance_of(allied)),
        "over_rivals": odds(own, rivals),
        "rival_read": rivals,
        "labelled": _labelled(assertion, mentions, alike),
        "doubted": is_doubted(chosen, question),
    }
    reason = "The sources have this value, but do not give it as the answer to this."
    rival = None
    if signals["doubted"]:
        reason = "The source denies this value, or gives it only as a plan or as past."
    elif rivals > max(own, reading.no_answer):
        start, end, _ = reading.best()[0]
        reason = f'The sources seem to give "{passage.text[start:end][:80]}" for this.'
        offsets = ((line, passage.place(line, 0, 0)[0]) for line in passage.lines)
        inside = (
            Mention(e, start - at, end - at)
            for e, at in offsets
            if at <= start < end <= at + len(e.text)
        )
        rival = next(inside, None)
    if (kind := _kind(assertion)) == "member":
        signals["backed"] = _is_backed(assertion, [*evidence.before(chosen.line), *lines], inquiry)
    return Finding([Trial(kind, signals, reason)], [chosen.line], rival=rival)


def _kind(assertion: Assertion) -> str:
    """The reader picks one answer, though a list has many, and a source many names."""
    if assertion.member:
        return "member"
    if wording.answers_the_question(assertion):
        return "answer"
    return "member" if assertion.fields in (("name",), ("title",)) else "field"


def _labelled(assertion: Assertion, own: Sequence[Mention], rivals: Sequence[Mention]) -> int:
    """1 if a form has the value under the field's name, and -1 if it has only others there."""
    label = keys_of(wording.label_of(assertion))
    item = keys_of(assertion.subject if assertion.siblings else "")
    for sign, mentions in ((1, own), (-1, rivals)):
        if any(is_labelled(each, label) and item <= each.line.keys for each in mentions):
            return sign
    return 0


def _is_backed(name: Assertion, lines: Sequence[Line], inquiry: Inquiry) -> bool:
    """Whether a name heads its source, or stands by something that the answer says of it."""
    heads = not name.member and not all(map(inquiry.evidence.before, lines))
    facts = inquiry.about[str(name.value)][:_MOST_FELLOWS]
    return heads or any(inquiry.sought(each).mentions(lines) for each in facts)


def _alike(sought: Sought, lines: Sequence[Line], asked: frozenset[str]) -> Iterator[Mention]:
    """What could stand in the value's place: a date for a date, a name for a name, and so on."""
    for line in lines:
        parts: Iterable[Quantity | Word]
        if address := regex.fullmatch(r"\S+?(@|\.\p{L}+/)\S*", sought.text):
            found = regex.finditer(rf"\S*{regex.escape(address[1][-1])}\S*", line.text)
            parts = (Word(*each.span(), each[0]) for each in found)
        elif not sought.figures:
            keys, named = line.keys - asked, sought.text[:1].isupper()
            words = (each for each in line.words if each.key in keys and each.key[0].isalpha())
            parts = (each for each in words if line.text[each.start].isupper() or not named)
        elif isinstance(date := sought.figures[0], Date):
            parts = (each for each in line.dates if each.is_a_time == date.is_a_time)
        else:
            parts = line.numbers
        yield from (Mention(line, each.start, each.end) for each in parts)


def _keys_around(assertion: Assertion) -> frozenset[str]:
    siblings = (keys_of(str(value)) for _, value in assertion.siblings)
    return wording.keys_asked(assertion).union(*siblings)


def _likeliest(assertion: Assertion, mentions: Sequence[Mention], evidence: Evidence) -> list[Line]:
    quoted = set(evidence.quoted(assertion))
    lines = list(dict.fromkeys(mention.line for mention in mentions))
    matches = evidence.matches(_keys_around(assertion), indices_of(lines))
    fits = dict(zip(lines, matches, strict=True))
    lines.sort(key=lambda line: -fits[line] - _QUOTE_BONUS * (line in quoted))
    # A text says what a thing is where it first names it.
    first = min((e for e in lines if e.source == lines[0].source), key=lambda e: e.index)
    return list(islice(without_twins(dict.fromkeys([lines[0], first, *lines])), _MOST_PLACES))


def _beside_rivals(
    places: list[Line], asked: frozenset[str], evidence: Evidence, room: int
) -> Passage:
    """The lines that fit the question best are read too, so that a better answer can win."""
    rivals = evidence.best(asked, 30)
    leads = [each for line in places for each in evidence.before(line)]
    order = [*places[:2], *rivals[:1], *leads[:1], *places, *leads, *rivals]
    return Passage(fitting(order, room))
