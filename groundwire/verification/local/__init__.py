"""The verifier that needs no key: two small models in this process, and code."""

import os
from collections.abc import Sequence
from dataclasses import replace

from groundwire.accounting import Usage
from groundwire.language.identify import OTHER, language_of
from groundwire.language.lexicon import ENGLISH
from groundwire.language.words import keys_of
from groundwire.runtime.pacing import side_by_side
from groundwire.runtime.threads import in_thread
from groundwire.schemas.claims import Claim
from groundwire.verification import wording
from groundwire.verification.absence import absent_name
from groundwire.verification.cutting import Assertion
from groundwire.verification.evidence import Sources
from groundwire.verification.local.cells import examine_looked_up, kind_of
from groundwire.verification.local.choices import examine_choice, examine_truth
from groundwire.verification.local.findings import LACKING, Finding, weighed
from groundwire.verification.local.inquiry import Inquiry
from groundwire.verification.local.statements import examine_prose
from groundwire.verification.local.values import examine_value

_MAX_THREADS = 8


class LocalVerifier:
    async def check(
        self, assertions: Sequence[Assertion], sources: Sources, usage: Usage
    ) -> list[Claim]:
        inquiry = await in_thread(Inquiry, assertions, sources)
        cores = min(os.cpu_count() or 1, _MAX_THREADS)
        return await side_by_side(lambda each: in_thread(_claim, each, inquiry), assertions, cores)


def examine(assertion: Assertion, inquiry: Inquiry) -> Finding:
    value, prose = str(assertion.value), wording.is_prose(assertion)
    sought = inquiry.sought(assertion)
    if found := inquiry.rows.examine(assertion, sought, kind_of(assertion, sought)):
        return found
    best = inquiry.evidence.best(wording.keys_asked(assertion) | keys_of(value), 3)
    texts = assertion.question or "", value * prose, " ".join(line.text for line in best)
    languages = {*map(language_of, texts), *(line.conventions.language for line in best[:1])} - {
        None
    }
    if OTHER in languages:
        return Finding(excuse="The local verifier does not read this language.")
    if not best:
        return Finding(lacking="The sources have no text.")
    is_english = languages <= {ENGLISH}
    if (truth := wording.truth_of(assertion)) is not None:
        finding = examine_truth(assertion, truth, inquiry)
    elif assertion.choices:
        finding = examine_choice(assertion, inquiry)
    elif not prose:
        return _excused(assertion, examine_value(assertion, inquiry, is_english))
    else:
        finding = examine_looked_up(assertion, inquiry) or examine_prose(
            assertion, inquiry, is_english
        )
    if len(languages) > 1 or (not is_english and not prose):  # Its words need not be the source's.
        finding = replace(
            finding, excuse=finding.excuse or "It is in another language than its source."
        )
    return _excused(assertion, finding)


def _excused(assertion: Assertion, finding: Finding) -> Finding:
    if wording.is_judgement(assertion):
        return replace(finding, excuse="It is a summary or an opinion.")
    return finding


def _claim(assertion: Assertion, inquiry: Inquiry) -> Claim:
    finding = examine(assertion, inquiry)
    confidence, reason = weighed(finding)
    confidence = round(confidence, 3)
    citations = [
        inquiry.evidence.cite(
            line,
            assertion,
            finding.cell if finding.cell in line.cells and line.cells[0].column_headers else None,
        )
        for line in finding.lines
    ]
    if confidence >= 0.5 or finding.excuse:
        if absent := absent_name(assertion, finding.lines, inquiry.index):
            return assertion.judged(LACKING, citations, absent)
        if confidence < 0.5:
            return assertion.unchecked(finding.excuse)
    return assertion.judged(confidence, citations, reason if confidence < 0.5 else None)
