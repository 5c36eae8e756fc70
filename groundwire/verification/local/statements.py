"""A sentence, or a value in other words, is judged by whether it follows from its best lines."""

from math import log1p

import regex

from groundwire.language.sentences import sentences_of
from groundwire.language.words import keys_of, names_in, tidy
from groundwire.models.entailment import Inference
from groundwire.verification import wording
from groundwire.verification.cutting import Assertion
from groundwire.verification.evidence import Line, Passage, fitting
from groundwire.verification.local.figures import compare_figures, has_other_figure
from groundwire.verification.local.findings import Finding, Trial, odds, share_missing
from groundwire.verification.local.inquiry import MOST_CHARACTERS, Inquiry
from groundwire.verification.local.relevance import answering
from groundwire.verification.mentions import Sought

_PART_END = regex.compile(r";|,? (?:and|but|while|where|which|who|after|before)\b|, (?=\w+ing\b)")
_MOST_LINES = 6
_LONGEST_WORD = 25
_COPIED = Inference(entailment=1, contradiction=0, neutral=0)


def examine_prose(assertion: Assertion, inquiry: Inquiry, is_english: bool) -> Finding:
    sentences = sentences_of(tidy(str(assertion.value)))
    tried = [_statement(assertion, sentence, inquiry) for sentence in sentences]
    trials = [trial for trial, _ in tried]
    lines = list(dict.fromkeys(line for _, lines in tried for line in lines))
    if wording.answers_the_question(assertion) and not is_english:
        chances = answering(wording.as_question(assertion), inquiry.evidence)
        answers = {
            tidy(str(each.value)) for each in inquiry.answers[wording.as_question(assertion)]
        }
        if len(answers) == 1:  # Of several, one may only explain another.
            return Finding(trials, lines, chance=sum(chances.get(line, 0) for line in lines))
    elif wording.answers_the_question(assertion) and wording.is_open_question(assertion.question):
        trials.append(_relevance(wording.as_question(assertion), inquiry))
    return Finding(trials, lines)


def examine_paraphrase(assertion: Assertion, sought: Sought, inquiry: Inquiry) -> Finding:
    """Most of its statement's words are the question's, so only the value's own are counted."""
    trial, lines = _statement(assertion, wording.as_statement(assertion, sought.text), inquiry)
    found = keys_of(Passage(lines).text)
    names = keys_of(" ".join(regex.findall(r"\p{Lu}\w+", sought.text)))
    signals = {
        "entailed": trial.signals["entailed"],
        "words_missing": share_missing(sought.keys, found),
        "names_missing": len(names) > 1 and bool(names - found),
    }
    reason = "No source has this value, or says the same in other words."
    # The model has no sense of figures, or of words too long to be any.
    if compare_figures(sought.text, lines, lines[0].title).absent or any(
        key.isdigit() or len(key) > _LONGEST_WORD for key in sought.keys - found
    ):
        return Finding(lines=lines, lacking=reason)
    return Finding([Trial("paraphrase", signals, reason)], lines)


def _statement(assertion: Assertion, statement: str, inquiry: Inquiry) -> tuple[Trial, list[Line]]:
    evidence, keys = inquiry.evidence, keys_of(statement)
    wanted = keys | wording.names_asked(assertion)
    best, *further = evidence.covering(keys, _MOST_LINES, wanted)
    more = (each for each in evidence.best(wanted, 12) if each.source == best.source)
    lines = fitting([best, *further, *evidence.before(best), *more], MOST_CHARACTERS)
    cited = [line for line in (best, *further) if line in lines]
    compared = compare_figures(statement, lines, " ".join(each.title for each in lines))
    # The model misses what a sentence leans on if it is alone, and is led astray if it is not.
    premises = dict.fromkeys(Passage(each).text for each in (lines, cited))
    inferences = [_COPIED]
    if statement != best.text:
        inferences = [inquiry.infer(premise, compared.statement) for premise in premises]
    contradiction = min(each.contradiction for each in inferences)
    found = keys_of(Passage(lines).text)
    words = frozenset(key for key in keys_of(compared.statement) if not key.isdigit())
    parts = [keys_of(part) & words for part in _PART_END.split(compared.statement)]
    strangers = names_in(statement) - found
    # Much the same sentence with another figure or name in it is the commonest fault of all.
    likeness = 1 - share_missing(words, best.keys | keys_of(best.title))
    renamed = bool(strangers and names_in(best.text) - keys)
    signals = {
        "entailed": odds(max(each.entailment for each in inferences)),
        "contradicted": odds(contradiction),
        "swapped": (renamed or has_other_figure(compared.statement, best)) * likeness**2,
        "words_missing": log1p(len(words - found)),
        "part_missing": max((share_missing(e, found) for e in parts if len(e) > 1), default=0),
        "names_missing": log1p(len(strangers)),
        "figures_absent": bool(compared.absent),
        "bounds_broken": bool(compared.broken),
        "figures_agree": compared.agreeing > 0 and not (compared.absent or compared.broken),
        # The model believes too little of a long statement that rests on several sentences.
        "lines_needed": log1p(len(further)),
        "length": log1p(len(words)),
    }
    reason = "The sources do not say all of this."
    if wrong := [*compared.broken, *compared.absent]:
        reason = f"The evidence does not bear out {wrong[0]}."
    elif contradiction > 0.5:
        reason = "The sources say otherwise."
    return Trial("statement", signals, reason), cited


def _relevance(question: str, inquiry: Inquiry) -> Trial:
    """Of the answer as a whole, since a sentence may only explain the one before it."""
    evidence = inquiry.evidence
    answer = " ".join(tidy(str(each.value)) for each in inquiry.answers[question])
    asked, said = keys_of(question), keys_of(answer)
    backing = evidence.covering(said, 3)
    passage = Passage(fitting([*backing, *evidence.best(asked, 30)], MOST_CHARACTERS)).text
    reading, title = inquiry.read(question, passage), backing[0].title
    given = sum(
        probability
        for start, end, probability in reading.best(8)
        if share_missing(keys_of(passage[start:end]), said) <= 0.4
    )
    alone = inquiry.read(question, (f"{title}: " * bool(title) + answer)[:MOST_CHARACTERS])
    signals = {
        "answers": odds(1 - alone.no_answer),
        "gives_the_span": odds(given, 1 - reading.no_answer - given),
        "answerable": odds(1 - reading.no_answer),
        "question_missing": share_missing(asked, said | keys_of(title)),
    }
    return Trial("relevance", signals, "It does not answer the question.")
