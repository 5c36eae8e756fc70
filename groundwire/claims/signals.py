"""What the reader, the entailment model and code each make of an assertion.

A value that the sources have is judged by whether the reader picks it as the answer. One of a few
choices, a sentence or a paraphrase is judged by whether it follows from its best lines. Each way
gives named signals, which `weights.json` turns into a confidence.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import islice
from math import log, log1p

import regex

from groundwire.claims import wording
from groundwire.claims.cutting import Assertion
from groundwire.claims.evidence import Evidence, Line, Passage, Place, fitting, without_twins
from groundwire.claims.figures import compare_figures
from groundwire.claims.mentions import Mention, Sought
from groundwire.claims.words import is_english, keys_of, names_in, tidy
from groundwire.models.entailment import Entailment, Inference
from groundwire.models.reader import Reader, Reading
from groundwire.text import sentences_of

Signals = dict[str, float]

# What one claim may cost: the characters that a model reads, and how often.
_READ_CHARACTERS = 1100
_PREMISE_CHARACTERS = 900
_MOST_PLACES = 3
_MOST_PARTS = 3
_MOST_CHOICES = 30

_DOUBT = regex.compile(
    r"(?:\b(?:not|never|no longer|neither|nor|instead of|rather than|unlike|except|without)\b"
    r"|n[’']t\b)(?! (?:only|to exceed|exceed|\w+ than))"
    r"|\b(?:non-|plan(?:s|ned)?\b|propos|intend|expect|hop(?:e|ing)|aim(?:s|ed)?\b|would\b|might\b"
    r"|original(?:ly)?\b|initially|former|previous|rumou?r|forecast|target|scheduled|due to be"
    r"|(?:was|were) to\b|considered\b|reject|cancel|abandon|denie[sd]|declined|withdr[ae]w)",
    regex.IGNORECASE,
)
_CLAUSE_END = regex.compile(r"[;:,] |\b(?:but|and|although|though|while|whereas|which|however)\b")
_PART_END = regex.compile(r";|,? (?:and|but|while|where|which|who|after|before)\b|, (?=\w+ing\b)")


@dataclass(frozen=True)
class Finding:
    """With no tests, code has settled it: it is absent from the sources, or cannot be checked."""

    reason: str
    """What is to be said if it fails."""
    lines: Sequence[Line] = ()
    tests: dict[str, Signals] = field(default_factory=dict)
    refutable: bool = True
    """False where failing shows only that the models cannot tell."""


class Examiner:
    """For one answer. `examine` blocks, and may be called from several threads."""

    def __init__(self, assertions: Sequence[Assertion], evidence: Evidence) -> None:
        self._evidence = evidence
        self._fellows: dict[str, list[Assertion]] = defaultdict(list)
        """The assertions that answer each question together, as a list's items do."""
        for assertion in assertions:
            self._fellows[wording.as_question(assertion)].append(assertion)
        self._read = cache(lambda question, text: self._reader.read(question, [text])[0])

    @cached_property
    def _reader(self) -> Reader:
        return Reader()

    @cached_property
    def _entailment(self) -> Entailment:
        return Entailment()

    def examine(self, assertion: Assertion) -> Finding:
        asked = _keys_asked(assertion)
        best = self._evidence.ranked(asked | keys_of(str(assertion.value)))[:3]
        own = [assertion.question or "", str(assertion.value) * wording.is_prose(assertion)]
        if not all(map(is_english, [*own, " ".join(line.text for line in best)])):
            return Finding("The local verifier reads only English.", refutable=False)
        if not best:
            return Finding("The sources have no text.")
        if wording.truth_of(assertion) is not None or assertion.choices:
            finding = self._choice(assertion, asked)
        elif wording.is_prose(assertion):
            finding = self._prose(assertion)
        else:
            finding = self._value(assertion, asked)
        if wording.is_judgement(assertion):
            return replace(finding, reason="It is a summary or an opinion.", refutable=False)
        return finding

    def _value(self, assertion: Assertion, asked: frozenset[str]) -> Finding:
        sought = Sought.of(assertion)
        if mentions := sought.mentions(self._evidence.lines):
            return self._mentioned(assertion, mentions, asked)
        if not sought.keys or (sought.figures and len(sought.keys) < 3):
            return Finding(f"No source has {sought.text[:80]}.")
        # It may be in other words. What it adds to the question is what has to be found.
        finding = self._statement(assertion, wording.as_statement(assertion, sought.text))
        found = frozenset().union(*(each.keys | keys_of(each.title) for each in finding.lines))
        signals = {
            "entailed": finding.tests["statement"]["entailed"],
            "value_missing": len(sought.keys - found) / len(sought.keys),
            "names_missing": len(names_in(f"a {sought.text}") - found) / len(sought.keys),
            "figures_absent": finding.tests["statement"]["figures_absent"],
        }
        reason = "No source has this value, or says the same in other words."
        return Finding(reason, finding.lines, {"paraphrase": signals})

    def _mentioned(
        self, assertion: Assertion, mentions: list[Mention], asked: frozenset[str]
    ) -> Finding:
        evidence, question = self._evidence, wording.as_question(assertion)
        places = self._likeliest(assertion, mentions, asked)
        mentions = [mention for mention in mentions if mention.line in places]
        # The lines that fit the question best are read too, so that a better answer can win.
        rivals = evidence.ranked(asked)[:30]
        leads = [each for line in places for each in evidence.before(line)]
        order = [*places[:2], *rivals[:1], *leads[:1], *places, *leads, *rivals]
        passage = Passage(fitting(order, _READ_CHARACTERS))
        mentions = [mention for mention in mentions if mention.line in passage.lines]
        reading = self._read(question, passage.text)

        def where(found: Iterable[Mention]) -> list[Place]:
            return [passage.place(*mention) for mention in found]

        def fit(mention: Mention) -> float:
            picked = reading.chance_of(where([mention])) + 1e-6
            return log(picked) / 4 + self._clause_match(*mention, asked) * 4

        chosen = max(mentions, key=fit)
        line, own = chosen.line, reading.chance_of(where(mentions))
        fellows = [each for each in self._fellows[question] if each is not assertion][:50]
        taken = [m for each in fellows for m in Sought.of(each).mentions(passage.lines)]
        other = 1 - reading.no_answer - reading.chance_of(where([*mentions, *taken]))
        premise = Passage([*evidence.before(line), replace(line, text=_clause(*chosen, wide=True))])
        sought = Sought.of(assertion)
        said = sought.text if sought.keys else chosen.text
        inference = self._infer(premise.text, wording.as_statement(assertion, said))
        match = self._clause_match(*chosen, asked)
        names = _names_asked(assertion)
        signals = {
            "read": _odds(own, reading.no_answer + other),
            "over_rivals": _odds(own, other),
            "entailed": _odds(inference.entailment),
            "contradicted": inference.contradiction,
            "match": match,
            "outmatched": max(self._best_clause(passage.lines, asked) - match, 0),
            "names_missing": _share(names, line.keys | evidence.around(line)),
            "doubted": _is_doubted(chosen, question),
        }
        reason = "The sources have this value, but do not give it as the answer to this."
        if signals["doubted"]:
            reason = "The source denies this value, or gives it only as a plan or as past."
        elif other > max(own, reading.no_answer):
            start, end, _ = reading.best()[0]
            reason = f'The sources seem to give "{passage.text[start:end][:80]}" for this.'
        test = "answer" if wording.answers_the_question(assertion) else "field"
        return Finding(reason, [line], {test: signals}, not wording.is_measure(assertion))

    def _likeliest(
        self, assertion: Assertion, mentions: Sequence[Mention], asked: frozenset[str]
    ) -> list[Line]:
        evidence = self._evidence
        quoted = set(evidence.quoted(assertion.quote))
        keys = asked.union(*(keys_of(str(value)) for _, value in assertion.siblings))
        lines = sorted(
            dict.fromkeys(mention.line for mention in mentions),
            key=lambda line: -evidence.match(line, keys) - 0.3 * (line in quoted),
        )
        return list(islice(without_twins(lines), _MOST_PLACES))

    def _clause_match(self, line: Line, start: int, end: int, keys: frozenset[str]) -> float:
        return self._evidence.match(replace(line, text=_clause(line, start, end)), keys)

    def _best_clause(self, lines: Sequence[Line], keys: frozenset[str]) -> float:
        return max(
            self._clause_match(line, *cell.span(), keys)
            for line in lines
            for cell in regex.finditer("[^;]+", line.text)
        )

    def _choice(self, assertion: Assertion, asked: frozenset[str]) -> Finding:
        evidence, truth = self._evidence, wording.truth_of(assertion)
        if truth is None:
            statement = wording.as_statement(assertion, wording.spelt(assertion.value))
            options = [assertion.value, *assertion.choices[:_MOST_CHOICES]]
        else:
            statement, options = wording.as_proposition(assertion), []
        keys = asked | keys_of(statement)
        lines = fitting(evidence.covering(keys, 2), _PREMISE_CHARACTERS)
        inference = self._infer(Passage(lines).text, statement)
        if truth is not None:
            return self._truth(assertion, truth, inference, lines)

        def named(option: object) -> float:
            """How well the best line that affirms this option fits the question."""
            found = Sought.of(replace(assertion, value=option)).mentions(evidence.lines)
            sure = (each for each in found[:200] if not _is_doubted(each, statement))
            return max((1 + self._clause_match(*each, asked) for each in sure), default=0)

        own = named(assertion.value)
        rival = max((named(each) for each in options if each != assertion.value), default=0)
        signals = {
            "entailed": _odds(inference.entailment),
            "contradicted": inference.contradiction,
            "named": own > 0,
            "rival_named": rival > own,
        }
        refutable = len(assertion.choices) > 1 and (rival > 0 or inference.contradiction > 0.5)
        reason = "The sources point to another choice."
        if not refutable:
            reason = "The sources neither state this choice nor rule it out."
        return Finding(reason, lines, {"choice": signals}, refutable)

    def _truth(
        self, assertion: Assertion, truth: bool, inference: Inference, lines: list[Line]
    ) -> Finding:
        pro, contra = inference[:2] if truth else inference[1::-1]
        signals = {"for": pro, "against": contra}
        refutable = contra > 0.5
        reason = "The sources say the opposite." if refutable else "The sources do not settle it."
        return Finding(reason, lines, {"truth": signals}, refutable)

    def _prose(self, assertion: Assertion) -> Finding:
        """Several sentences in one value are as sound as the one that follows least."""
        findings = [self._statement(assertion, each) for each in _sentences(assertion)]
        weakest = min(findings, key=lambda finding: finding.tests["statement"]["entailed"])
        lines = list(dict.fromkeys(line for finding in findings for line in finding.lines))
        finding = replace(weakest, lines=lines)
        if wording.answers_the_question(assertion) and wording.is_open_question(assertion.question):
            return replace(finding, tests=finding.tests | {"relevance": self._relevance(assertion)})
        return finding

    def _statement(self, assertion: Assertion, statement: str) -> Finding:
        evidence, keys = self._evidence, keys_of(statement)
        wanted = keys | _names_asked(assertion)
        covering = evidence.covering(wanted, 6)
        lines = fitting([*covering, *evidence.before(covering[0])], _PREMISE_CHARACTERS)
        premise = Passage(lines)
        compared = compare_figures(statement, lines, " ".join(each.title for each in lines))
        whole = self._infer(premise.text, compared.statement)
        found = keys_of(premise.text)
        words = frozenset(key for key in keys_of(compared.statement) if not key.isdigit())
        parts = [keys_of(part) & words for part in _PART_END.split(compared.statement)]
        signals = {
            "entailed": _odds(whole.entailment),
            "contradicted": _odds(whole.contradiction),
            "words_missing": _share(words, found),
            "part_missing": max(_share(part, found) for part in parts if part or len(parts) == 1)
            if any(parts)
            else 0,
            "names_missing": log1p(len(names_in(statement) - found)),
            "figures_absent": bool(compared.absent),
            "bounds_broken": bool(compared.broken),
            "figures_agree": compared.agreeing > 0 and not compared.absent and not compared.broken,
            "lines_needed": log(len(covering)),
            "length": log1p(len(words)),
            "doubted": bool(_DOUBT.search(covering[0].text)) != bool(_DOUBT.search(statement)),
        }
        reason = "The sources do not say all of this."
        if wrong := [*compared.broken, *compared.absent]:
            reason = f"The evidence does not bear out {wrong[0]}."
        elif whole.contradiction > 0.5:
            reason = "The sources say otherwise."
        cited = [line for line in covering if line in lines]
        return Finding(reason, cited, {"statement": signals})

    def _relevance(self, assertion: Assertion) -> Signals:
        """Of the answer as a whole, since a sentence may only explain the one before it."""
        question = wording.as_question(assertion)
        answer = " ".join(tidy(str(each.value)) for each in self._fellows[question])
        asked, said = keys_of(question), keys_of(answer)
        backing = self._evidence.covering(said, 3)
        lines = [*backing, *self._evidence.ranked(asked)[:30]]
        passage = Passage(fitting(lines, _READ_CHARACTERS))
        reading = self._read(question, passage.text)
        given = self._given(reading, passage.text, said)
        title = backing[0].title
        alone = self._read(question, (f"{title}: " * bool(title) + answer)[:_READ_CHARACTERS])
        return {
            "answers": _odds(1 - alone.no_answer),
            "gives_the_span": _odds(given, 1 - reading.no_answer - given),
            "answerable": _odds(1 - reading.no_answer),
            "question_missing": _share(asked, said | keys_of(title)),
            "sentences": log(len(sentences_of(answer)) or 1),
        }

    @staticmethod
    def _given(reading: Reading, text: str, said: frozenset[str]) -> float:
        spans = reading.best(8)
        return sum(p for start, end, p in spans if _share(keys_of(text[start:end]), said) <= 0.4)

    def _infer(self, premise: str, statement: str) -> Inference:
        return self._entailment.infer([(premise, statement)])[0]


def _sentences(assertion: Assertion) -> list[str]:
    text = tidy(str(assertion.value))
    return sentences_of(text) or [text]


def _keys_asked(assertion: Assertion) -> frozenset[str]:
    return keys_of(f"{wording.as_question(assertion)} {wording.label_of(assertion)}")


def _names_asked(assertion: Assertion) -> frozenset[str]:
    return keys_of(assertion.subject) or names_in(assertion.question or "")


def _clause(line: Line, start: int, end: int, wide: bool = False) -> str:
    """A row is narrowed to its first cell and the cell that holds `start:end`."""
    text = line.text
    if not regex.search(r"; [^;]{1,60}: ", text):
        return text
    first, last = text.rfind(";", 0, start) + 1, f"{text};".find(";", end)
    return f"{text.partition(';')[0]};{text[first:last]}" if first else text[:last]


def _is_doubted(mention: Mention, asked: str) -> bool:
    """Whether the mention's clause denies it or only plans it, where that is not what is asked."""
    before = _CLAUSE_END.split(mention.line.text[: mention.start])[-1]
    after = _CLAUSE_END.split(mention.line.text[mention.end :])[0]
    near = " ".join([*before.split()[-9:], *after.split()[:4]])
    return bool(_DOUBT.search(near)) and not _DOUBT.search(asked)


def _share(keys: frozenset[str], found: frozenset[str]) -> float:
    """Of the keys, the share that is missing."""
    return len(keys - found) / len(keys) if keys else 0


def _odds(chance: float, against: float | None = None) -> float:
    """Log-odds, flattened where a model is surer than it has any right to be."""
    against = 1 - chance if against is None else against
    return max(-8, min(8, log((max(chance, 0) + 1e-9) / (max(against, 0) + 1e-9)))) / 4
