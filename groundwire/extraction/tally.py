"""An answer from what each of many documents says: code filters, counts, sums and ranks."""

import json
from collections.abc import Sequence
from decimal import Decimal
from itertools import combinations
from math import isclose
from typing import Any

import regex

from groundwire.extraction.candidates import OWN, Candidate, Proposal
from groundwire.extraction.merging import merged
from groundwire.fields import Field, Schema
from groundwire.generation.branches import branches_of, definitions_for
from groundwire.generation.job import ANSWER, Job
from groundwire.generation.spelling import parse, plain
from groundwire.generation.target import Target
from groundwire.language.numbers import numbers_in
from groundwire.language.words import keys_of
from groundwire.schemas.claims import Citation, Claim
from groundwire.schemas.drafts import Draft, Located, Note, with_notes
from groundwire.schemas.results import Coverage
from groundwire.schemas.surveys import OF_FIGURES, Finding, Survey
from groundwire.verification.formulas import DOUBTED, spelled

KEEP, VALUE = "answer_is_yes", "value"

_COUNTING = regex.compile(r"\b(?:count|many|n|num|number of)\b|^number$")
_ANY_ROLE = {"answer", "result", "results", "value", "values"}
_NAMED_FOR = {
    "truth": {"any", "all"},
    "count": {"total"},
    "figure": {"total", "sum", "mean", "average", "max", "min", "highest", "lowest", "amount"},
    "name": {"file", "filename", "document", "name", "summary", "text"},
    "names": {"files", "filenames", "documents", "names", "items"},
}
_NUMBERS = {"integer", "number"}
# Of a document that does not count, only the whole reading says so.
_BY_SILENCE = 0.8
_MOST_NAMED = 50


def can_fill(survey: Survey, target: Target | None, question: str) -> bool:
    """Whether a tally gives each field of the schema, and no two the same thing."""
    fields = [*branches_of(target).values()] if target else []
    roles = [_role(each, survey) for each in fields]
    taken, asked = keys_of(survey["value"] or ""), keys_of(f"{question} {survey['keep'] or ''}")
    # What is taken from a document is neither its name nor a count of documents.
    about = {
        "figure": taken,
        "names": asked | taken if survey["total"] == "list" else asked - taken,
    }

    def is_meant(field: Field, role: str) -> bool:
        if not field.names or role == "records" or (role == "count" and _is_a_count(field)):
            return True
        if role == "count" and "integer" not in field.types:
            return False
        words = set(field.names[-1].lower().split()) - _ANY_ROLE - _NAMED_FOR[role]
        return not words or bool(keys_of(" ".join(words)) & about.get(role, asked - taken))

    return (
        len(set(roles)) == len(roles)
        and all(role and is_meant(each, role) for each, role in zip(fields, roles, strict=True))
        and schema_for_each(survey, target) is not None
    )


def _role(field: Field, survey: Survey) -> str | None:
    if field.item:
        return "records" if field.item.members else "names" if _is_text(field.item) else None
    if "boolean" in field.types:
        return "truth" if survey["keep"] else None
    if _NUMBERS.intersection(field.types):
        return "figure" if survey["total"] in OF_FIGURES and not _is_a_count(field) else "count"
    return "name" if _is_text(field) else None


def _is_text(field: Field) -> bool:
    return "string" in field.types and not (field.choices or field.formats)


def _is_a_count(field: Field) -> bool:
    return any(_COUNTING.search(name.lower()) for name in field.names[-1:])


def schema_for_each(survey: Survey, target: Target | None) -> Schema | None:
    """None if there is nothing to ask a document, or more than one thing to take from it."""
    fields = [*branches_of(target).values()] if target else []
    records = [each.item for each in fields if each.item and each.item.members]
    value: Any = {"type": "string"} if survey["value"] and survey["total"] == "list" else None
    if survey["total"] in OF_FIGURES:
        value = {"type": "number"}
    if records[1:] or (records and survey["total"] in OF_FIGURES):
        return None
    value = records[0].schema if records else value
    asked = {KEEP: ({"type": "boolean"}, survey["keep"])} if survey["keep"] else {}
    asked |= {VALUE: (value, value_question(survey))} if value else {}
    properties = {
        key: {"anyOf": [schema, {"type": "null"}], "description": words}
        for key, (schema, words) in asked.items()
    }
    body = {"type": "object", "properties": properties, "required": list(properties)}
    whole = body | definitions_for(body, target.json_schema if target else {})
    return whole if properties else None


def value_question(survey: Survey) -> str:
    wanted = survey["value"] or ""
    return f"What is the {wanted}?" if wanted and not wanted.endswith(("?", "？")) else wanted


class Tally:
    """Of the findings of all documents that could be read."""

    def __init__(
        self, survey: Survey, findings: Sequence[Finding], names: dict[str, str], coverage: Coverage
    ) -> None:
        self._survey, self._names, self._coverage = survey, names, coverage
        self.sources: list[Any] = []
        self._kept = [self._renumbered(each) for each in findings if each["counts"]]
        self._is_refuted = any(not each["counts"] for each in findings)
        if survey["total"] in OF_FIGURES:
            self._kept = [each for each in self._kept if _value(each) is not None]
        if survey["total"] in ("max", "min"):
            self._kept.sort(key=_value, reverse=survey["total"] == "max")

    def draft(self, job: Job) -> Draft:
        """With every value's claim noted. `job` has this tally's sources."""
        quotes = [_place(each[0]) for each in map(_citations, self._kept) if each]
        if job.target is None:
            sentence = self._sentence()
            reply = {"answer": sentence, "evidence": list(map(job.words_of, quotes))}
            draft = job.composed(
                reply, [{**q, "path": f"/evidence/{n}"} for n, q in enumerate(quotes)]
            )
            draft = with_notes(draft, {ANSWER: self._noted(sentence, self._figure(None)[1])})
        else:
            fields = branches_of(job.target).values()
            draft = merged([Proposal([e for f in fields for e in self._filling(f)], quotes)], job)
        # A count of none has nothing to quote.
        lacks_quotes = not quotes and (draft["fault"] or {}).get("path", "").startswith("/evidence")
        return {**draft, "fault": None} if lacks_quotes else draft

    def _filling(self, field: Field) -> list[Candidate]:
        if field.item:
            return [Candidate(field, []), *(self._item(each, field.item) for each in self._kept)]
        value: Any
        if "boolean" in field.types:
            value, formula = self._truth(), None
        elif _NUMBERS.intersection(field.types):
            figure, formula = self._figure(field)
            value = None if figure is None else parse(spelled(figure))
        elif self._survey["total"] in ("max", "min"):
            value, formula = next(map(self._name, self._kept), None), self._figure(None)[1]
        else:
            value, formula = self._sentence(), self._figure(None)[1]
        own = [_place(cited) for each in self._kept[:1] for cited in _citations(each)[:1]]
        notes = {OWN: self._noted(plain(value), formula)}
        return [] if value is None else [Candidate(field, value, own, notes=notes)]

    def _item(self, finding: Finding, item: Field) -> Candidate:
        own = [_place(each) for each in _citations(finding)[:1]]
        if not item.members:
            value = _value(finding) if self._survey["total"] == "list" else None
            value = self._name(finding) if value is None else value
            claim = _claim(value, [finding], None)
            return Candidate(
                item, value, own, notes={OWN: Note(claim=claim.model_dump(mode="json"))}
            )
        at = f"/{VALUE}"
        quotes: list[Located] = [
            {**each, "path": each["path"].removeprefix(ANSWER + at)}
            for each in finding["quotes"]
            if each["path"].startswith(ANSWER + at) and each["path"].endswith("/quote")
        ]
        claims = (each for each in finding["claims"] if each["path"].startswith(at))
        notes = {each["path"].removeprefix(at): Note(claim=each) for each in claims}
        return Candidate(item, parse(finding["answer"])[VALUE], quotes, notes=notes)

    def _figure(self, field: Field | None) -> tuple[Decimal | None, str]:
        total = self._survey["total"]
        if total not in OF_FIGURES or (field and _is_a_count(field)):
            names = ", ".join(
                json.dumps(self._name(each), ensure_ascii=False) for each in self._kept
            )
            return Decimal(len(self._kept)), f"count({names})"
        terms: list[Decimal] = list(map(_value, self._kept))
        formula = f"{total}({', '.join(map(str, terms))})"
        if not terms or total in ("max", "min"):
            return next(iter(terms), None), formula
        return sum(terms, Decimal()) / (len(terms) if total == "mean" else 1), formula

    def _truth(self) -> bool:
        return not self._is_refuted if self._survey["total"] == "all" else bool(self._kept)

    def _sentence(self) -> str:
        total, count = self._survey["total"], len(self._kept)
        if total in OF_FIGURES and (figure := self._figure(None)[0]) is not None:
            is_ranking = total in ("max", "min")
            of = self._name(self._kept[0]) if is_ranking else f"{total} of {count:,} documents"
            return f"{spelled(figure)} ({of})."
        said = [
            self._name(each) + ("" if _value(each) is None else f" ({_value(each)})")
            for each in self._kept
        ]
        most = len(said) if total == "list" else _MOST_NAMED
        listed = ", ".join(said[:most]) + (f" and {count - most:,} more" if count > most else "")
        verdict = ("Yes. " if self._truth() else "No. ") if total in ("any", "all") else ""
        share = f"{count:,} of {self._coverage.documents:,} documents"
        return f"{verdict}{share}: {listed}." if said else f"{verdict}{share}."

    def _noted(self, value: Any, formula: str | None) -> Note:
        # One document that counts settles "any", and one that does not settles "all".
        is_settled = isinstance(value, bool) and value == (self._survey["total"] != "all")
        claim = _claim(value, self._kept, formula)
        reason = self._against(value)
        if not (self._coverage.complete or is_settled):
            known = f"{self._coverage.read:,} of {self._coverage.documents:,}"
            reason = f"Only {known} documents are accounted for, and the others may change it."
        if reason:
            changes = {"verdict": "unsupported", "confidence": DOUBTED, "reason": reason}
            claim = claim.model_copy(update=changes)
        return Note(claim=claim.model_dump(mode="json"))

    def _against(self, value: Any) -> str | None:
        if self._survey["total"] not in OF_FIGURES:
            return None
        units = {
            figure.unit
            for each in self._kept
            for cited in _citations(each)
            for figure in numbers_in(cited.quote)
            if figure.unit and isclose(figure.value, _value(each))
        }
        if not all(a.converts_to(b) and a.size == b.size for a, b in combinations(units, 2)):
            return "The documents give their figures in different currencies or units."
        first = list(map(_value, self._kept[:2]))
        is_tied = self._survey["total"] in ("max", "min") and first[1:] == first[:1]
        return (
            "Several documents tie." if is_tied and self._kept and isinstance(value, str) else None
        )

    def _name(self, finding: Finding) -> str:
        return self._names.get(finding["url"]) or finding["url"]

    def _renumbered(self, finding: Finding) -> Finding:
        first = len(self.sources)
        self.sources += ({**source, "score": None} for source in finding["sources"])

        def moved(places: Sequence[Any]) -> list[Any]:
            return [{**each, "source": each["source"] + first} for each in places]

        claims = [{**claim, "citations": moved(claim["citations"])} for claim in finding["claims"]]
        return {**finding, "quotes": moved(finding["quotes"]), "claims": claims}


def _value(finding: Finding) -> Any:
    return json.loads(finding["answer"], parse_float=Decimal, parse_int=Decimal).get(VALUE)


def _citations(finding: Finding) -> list[Citation]:
    cited = (Citation(**each) for claim in finding["claims"] for each in claim["citations"][:1])
    return list({(each.source, each.start): each for each in cited}.values())


def _place(cited: Citation) -> Located:
    return Located(path=OWN, source=cited.source, start=cited.start, end=cited.end)


def _claim(value: Any, findings: Sequence[Finding], formula: str | None) -> Claim:
    """It is no surer than the least sure of its parts, and unchecked if one of them is."""
    parts = [claim["confidence"] for each in findings for claim in each["claims"]]
    is_checked = None not in parts
    return Claim(
        path="",
        value=value,
        verdict="supported" if is_checked else "unchecked",
        confidence=min(parts, default=_BY_SILENCE) if is_checked else None,
        reason=None if is_checked else "Not every document's part in it was checked.",
        citations=[cited for each in findings for cited in _citations(each)],
        formula=formula,
    )
