"""What could fill a blank, each with the chance that it does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import regex

from groundwire.documents.model import Cell
from groundwire.extraction.reader.blanks import Blank
from groundwire.extraction.reader.values import items, value_at
from groundwire.extraction.reader.windows import Window, longest
from groundwire.language.words import keys_of
from groundwire.models.entailment import entailment_for
from groundwire.verification import wording
from groundwire.verification.evidence import Line, Passage
from groundwire.verification.local.ticks import truth_by_boxes
from groundwire.verification.mentions import Mention, Sought

LIKELY = 0.5

_SPANS = 3
_MOST_CHOICES = 12
_PICKED = 0.3
_CAPITALISED = regex.compile(r"\p{Lu}\w*")
_DENIED = regex.compile(r"(?:\b(?:not|no|non|never)|n[’']t)[\s-](?:\w+ )?$", regex.IGNORECASE)
_ALIAS = regex.compile(r"\([^()]*?[“\"]([^”\"]+)")


@dataclass(frozen=True)
class Guess:
    value: Any
    line: Line
    chance: float
    """Over 1 where the text has the very value."""
    mention: Mention | None = None
    """The very words, unless the value only follows from the line."""
    cell: Cell | None = None
    """Where it is quoted by its cell alone."""
    is_labelled: bool = False
    """Whether its label leaves no doubt, so that it may fill another field too."""


def guesses(blank: Blank, windows: Sequence[Window]) -> list[Guess]:
    if blank.kind == "boolean":
        lines = [line for window in windows for line in window.passage.lines]
        if boxes := truth_by_boxes(blank.about, lines):
            return [] if boxes.truth is None else [Guess(boxes.truth, boxes.line, 1)]
        return list(_truths(blank, windows[:2]))
    if blank.kind == "choice":
        return _choices(blank, windows)
    lines = list(dict.fromkeys(line for window in windows for line in window.passage.lines))
    spans = [each for window in windows for each in window.answers(_SPANS)]
    spans += [([each], LIKELY) for each in _headline(lines) if blank.is_own_name]
    found = [
        Guess(given[0], item.line, chance, given[1])
        for parts, chance in spans
        for item in (
            chain(*(items(blank, each) for each in parts)) if blank.many else [longest(parts)]
        )
        if (given := value_at(blank, item))
    ]
    if blank.is_own_name:
        return _as_asked(blank, lines) + [each for each in found if not str(each.value).islower()]
    return _names_among(blank, found, windows) if blank.many and blank.kind == "string" else found


def _headline(lines: Sequence[Line]) -> list[Mention]:
    """A text's first line, if it is only a name, as a CV's is."""
    firsts = (line for line in lines[:1] if line.start == 0 and line.index == 0)
    name = r"(?:\p{Lu}[\p{Ll}.'’-]\S* ){1,3}\p{Lu}\p{Ll}\S*[^\s.]"
    return [Mention(line, 0, len(line.text)) for line in firsts if regex.fullmatch(name, line.text)]


def _as_asked(blank: Blank, lines: Sequence[Line]) -> list[Guess]:
    """ "How tall is the Orvane?" has the name itself, unless it asks for another thing's."""
    name = wording.subject_of(blank.about)
    if not name or wording.answers_the_question(blank.about):
        return []
    mentions = Sought.of(replace(blank.about, value=name)).mentions(lines)
    return [Guess(name, each.line, 2, each) for each in mentions[:1]]


def _names_among(blank: Blank, found: list[Guess], windows: Sequence[Window]) -> list[Guess]:
    """In a list of names, other words only describe them, and ("Buyer") only stands for one."""
    aliases = {name.casefold() for w in windows for name in _ALIAS.findall(w.passage.text)}
    names = [each for each in found if not each.value[0].islower()]
    if not (blank.asks_for_names or any(each.chance > LIKELY for each in names)):
        return found
    return [each for each in names if each.value.casefold() not in aliases]


def _choices(blank: Blank, windows: Sequence[Window]) -> list[Guess]:
    """One that the text names outranks any guess. Else the reader's words may imply it."""
    named = [
        Guess(option, mention.line, 1 + window.chance_of(mention), mention)
        for option in blank.about.choices
        for window in windows
        for mention in Sought.of(replace(blank.about, value=option)).mentions(window.passage.lines)
        if _stands_alone(mention)
    ]
    answers = [(*each, window) for window in windows for each in window.best() if each[1] > _PICKED]
    if not answers or any(each.chance > 1 + _PICKED for each in named):
        return named
    mention, picked, window = max(answers, key=lambda each: each[1])
    options = blank.about.choices[:_MOST_CHOICES]
    statements = (wording.as_statement(blank.about, wording.spelt(each)) for each in options)
    inferences = entailment_for(window.passage.text).infer(
        [(window.passage.text, e) for e in statements]
    )
    return named + [
        Guess(option, mention.line, inference.entailment * (1 + picked) / 2, mention)
        for option, inference in zip(options, inferences, strict=True)
    ]


def _stands_alone(mention: Mention) -> bool:
    """Whether it is neither denied nor the middle of a name, as in Raja Indian Cuisine."""
    before, after = mention.line.text[: mention.start], mention.line.text[mention.end :]
    beside = [*before.split()[1:][-1:], *after.split()[:1]]
    in_a_name = len(beside) == 2 and all(map(_CAPITALISED.match, [*beside, mention.text]))
    return not (in_a_name and before[-2:-1].isalpha()) and not _DENIED.search(before)


def _truths(blank: Blank, windows: Sequence[Window]) -> Iterator[Guess]:
    """Saying that it is so and that it is not, since the model is loose with either alone."""
    yes = wording.as_proposition(blank.about)
    no, negated = regex.subn(r"\b(is|are|was|were|can|will)\b", r"\1 not", yes, count=1)
    no = no if negated else f"It is not true that {yes}"
    keys = keys_of(yes)
    for passage in (window.passage for window in windows):
        for_yes, for_no = entailment_for(passage.text).infer(
            [(passage.text, yes), (passage.text, no)]
        )
        pro = for_yes.entailment + for_no.contradiction
        contra = for_no.entailment + for_yes.contradiction
        yield Guess(pro > contra, _closest(passage, keys), min(abs(pro - contra) * 0.7, 1))


def _closest(passage: Passage, keys: frozenset[str]) -> Line:
    return max(passage.lines, key=lambda line: len(line.keys & keys))
