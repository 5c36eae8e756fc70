"""What could fill a slot, each with the chance that it does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import regex

from groundwire.claims import wording
from groundwire.claims.evidence import Line, Passage
from groundwire.claims.mentions import Mention, Sought
from groundwire.claims.words import keys_of
from groundwire.models.entailment import Entailment
from groundwire.reading.layout import headline, laid_out
from groundwire.reading.slots import Slot
from groundwire.reading.spans import items, value_at
from groundwire.reading.windows import Window, longest

LIKELY = 0.5

_LAID_OUT = 0.9
_SPANS = 3
_MOST_CHOICES = 12
_PICKED = 0.3
_CAPITALISED = regex.compile(r"\p{Lu}\w*")
_DENIED = regex.compile(r"(?:\b(?:not|no|non|never)|n[’']t)[\s-](?:\w+ )?$", regex.IGNORECASE)
_ALIAS = regex.compile(r"\([^()]*?[“\"]([^”\"]+)")


@dataclass(frozen=True)
class Candidate:
    value: Any
    line: Line
    chance: float
    """Over 1 where the text has the very value."""
    mention: Mention | None = None
    """The very words, unless the value only follows from the line."""


def candidates(slot: Slot, windows: Sequence[Window]) -> list[Candidate]:
    if slot.kind == "boolean":
        return list(_truths(slot, windows[:2]))
    if slot.kind == "choice":
        return _choices(slot, windows)
    lines = list(dict.fromkeys(line for window in windows for line in window.passage.lines))
    labelled = [([each], _LAID_OUT) for each in laid_out(slot, lines)]
    read = [each for window in windows for each in window.answers(_SPANS)]
    spans = labelled if labelled and slot.many else labelled + read
    spans += [([each], LIKELY) for each in headline(lines) if slot.is_own_name]
    found = [
        Candidate(given[0], item.line, chance, given[1])
        for parts, chance in spans
        for item in (
            chain(*(items(slot, each) for each in parts)) if slot.many else [longest(parts)]
        )
        if (given := value_at(slot, item))
    ]
    if slot.is_own_name:
        return _as_asked(slot, lines) + [each for each in found if not str(each.value).islower()]
    return _names_among(slot, found, windows) if slot.many and slot.kind == "string" else found


def _as_asked(slot: Slot, lines: Sequence[Line]) -> list[Candidate]:
    """ "How tall is the Orvane?" has the name itself, unless it asks for another thing's."""
    name = wording.subject_of(slot.about)
    if not name or wording.answers_the_question(slot.about):
        return []
    mentions = Sought.of(replace(slot.about, value=name)).mentions(lines)
    return [Candidate(name, each.line, 2, each) for each in mentions[:1]]


def _names_among(slot: Slot, found: list[Candidate], windows: Sequence[Window]) -> list[Candidate]:
    """In a list of names, other words only describe them, and ("Buyer") only stands for one."""
    aliases = {name.casefold() for w in windows for name in _ALIAS.findall(w.passage.text)}
    names = [each for each in found if not each.value[0].islower()]
    if not (slot.asks_for_names or any(each.chance > LIKELY for each in names)):
        return found
    return [each for each in names if each.value.casefold() not in aliases]


def _choices(slot: Slot, windows: Sequence[Window]) -> list[Candidate]:
    """One that the text names outranks any guess. Else the reader's words may imply it."""
    named = [
        Candidate(option, mention.line, 1 + window.chance_of(mention), mention)
        for option in slot.about.choices
        for window in windows
        for mention in Sought.of(replace(slot.about, value=option)).mentions(window.passage.lines)
        if _stands_alone(mention)
    ]
    answers = [(*each, window) for window in windows for each in window.best() if each[1] > _PICKED]
    if not answers or any(each.chance > 1 + _PICKED for each in named):
        return named
    mention, picked, window = max(answers, key=lambda each: each[1])
    options = slot.about.choices[:_MOST_CHOICES]
    statements = (wording.as_statement(slot.about, wording.spelt(each)) for each in options)
    inferences = Entailment().infer([(window.passage.text, each) for each in statements])
    return named + [
        Candidate(option, mention.line, inference.entailment * (1 + picked) / 2, mention)
        for option, inference in zip(options, inferences, strict=True)
    ]


def _stands_alone(mention: Mention) -> bool:
    """Whether it is neither denied nor the middle of a name, as in Raja Indian Cuisine."""
    before, after = mention.line.text[: mention.start], mention.line.text[mention.end :]
    beside = [*before.split()[1:][-1:], *after.split()[:1]]
    in_a_name = len(beside) == 2 and all(map(_CAPITALISED.match, [*beside, mention.text]))
    return not (in_a_name and before[-2:-1].isalpha()) and not _DENIED.search(before)


def _truths(slot: Slot, windows: Sequence[Window]) -> Iterator[Candidate]:
    """Saying that it is so and that it is not, since the model is loose with either alone."""
    yes = wording.as_proposition(slot.about)
    no, negated = regex.subn(r"\b(is|are|was|were|can|will)\b", r"\1 not", yes, count=1)
    no = no if negated else f"It is not true that {yes}"
    keys = keys_of(yes)
    for passage in (window.passage for window in windows):
        for_yes, for_no = Entailment().infer([(passage.text, yes), (passage.text, no)])
        pro = for_yes.entailment + for_no.contradiction
        contra = for_no.entailment + for_yes.contradiction
        yield Candidate(pro > contra, _closest(passage, keys), min(abs(pro - contra) * 0.7, 1))


def _closest(passage: Passage, keys: frozenset[str]) -> Line:
    return max(passage.lines, key=lambda line: len(line.keys & keys))
