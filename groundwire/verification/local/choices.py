"""An enum's member or a boolean need not stand in a source, so it is judged by entailment."""

from dataclasses import replace

from groundwire.language.words import keys_of
from groundwire.models.entailment import Inference
from groundwire.verification import wording
from groundwire.verification.cutting import Assertion
from groundwire.verification.evidence import Line, Passage, fitting
from groundwire.verification.local.clauses import fit, is_doubted, is_unticked, tick_after
from groundwire.verification.local.findings import Finding, Trial, odds, share_missing
from groundwire.verification.local.inquiry import MOST_CHARACTERS, Inquiry
from groundwire.verification.local.ticks import truth_by_boxes
from groundwire.verification.mentions import Mention, Sought

_MOST_CHOICES = 30
_MOST_MENTIONS = 200
_BY_A_BOX = 0.95


def examine_choice(assertion: Assertion, inquiry: Inquiry) -> Finding:
    evidence, asked = inquiry.evidence, wording.keys_asked(assertion)
    statement = wording.as_statement(assertion, wording.spelt(assertion.value))
    mentions = inquiry.index.mentions(inquiry.sought(assertion), asked)
    if mentions and all(map(is_unticked, mentions)):
        return Finding(lines=[mentions[0].line], lacking="Its box is not ticked.")
    lines, inference = _inferred(assertion, statement, inquiry)

    def named(option: object) -> float:
        """Over 1 if a line affirms the option, by how well that line fits the question."""
        found = inquiry.index.mentions(Sought.of(replace(assertion, value=option)), asked)
        ticked = (each for each in found[:_MOST_MENTIONS] if not is_unticked(each))
        sure = (each for each in ticked if not is_doubted(each, statement))
        return max((1 + fit(each, asked, evidence) for each in sure), default=0)

    others = [each for each in assertion.choices[:_MOST_CHOICES] if each != assertion.value]
    own, rival = named(assertion.value), max(map(named, others), default=0)
    signals = {
        "entailed": odds(inference.entailment),
        "contradicted": inference.contradiction,
        "named": own > 0,
        "rival_named": rival > own,
    }
    reason = "The sources point to another choice." if rival else "The sources do not state it."
    excuse = reason if not rival and wording.is_classification(assertion) else None
    return Finding([Trial("choice", signals, reason)], lines, excuse=excuse)


def examine_truth(assertion: Assertion, truth: bool, inquiry: Inquiry) -> Finding:
    own = (line for line in inquiry.evidence.lines if line.cells)
    if boxes := truth_by_boxes(assertion, (e for e in own if inquiry.owners.allows(assertion, e))):
        if boxes.truth == truth:
            return Finding(lines=[boxes.line], chance=_BY_A_BOX)
        return Finding(lines=[boxes.line], lacking="The tick boxes do not say so.")
    proposition = wording.as_proposition(assertion)
    lines, (yes, no, _) = _inferred(assertion, proposition, inquiry)
    # A terse name such as `pets` makes a poor sentence, so the words around it are heeded too.
    label, found = keys_of(wording.label_of(assertion)), keys_of(Passage(lines).text)
    words = [Mention(line, w.start, w.end) for line in lines for w in line.words if w.key in label]
    denied = any(is_doubted(each, proposition) for each in words)
    if len(ticks := {tick for each in words if (tick := tick_after(each)) is not None}) == 1:
        denied = not ticks.pop()
        yes, no = not denied, denied
    pro, contra = (yes, no) if truth else (no, yes)
    worded = (1 - share_missing(label, found)) * (1 if denied != truth else -1) if words else 0
    signals = {"for": pro, "against": contra, "worded_so": worded}
    # Of a text about something else, the model says that it contradicts.
    touched = found & keys_of(proposition) - keys_of(wording.subject_of(assertion))
    settled = touched and (contra > 0.5 or (truth and denied))
    trial = Trial("truth", signals, "The sources say the opposite.")
    return Finding([trial], lines, excuse=None if settled else "The sources do not settle it.")


def _inferred(
    assertion: Assertion, statement: str, inquiry: Inquiry
) -> tuple[list[Line], Inference]:
    keys = wording.keys_asked(assertion) | keys_of(statement)
    lines = fitting(inquiry.evidence.covering(keys, 2), MOST_CHARACTERS)
    return lines, inquiry.infer(Passage(lines).text, statement)
