"""A valid try, revised by its claims: without what is withheld, and with the quotes that hold."""

import json
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, pairwise
from typing import Any

from groundwire.generation.citing import citation
from groundwire.generation.job import ANSWER, Job
from groundwire.generation.spelling import parse, put, spell, value_at
from groundwire.generation.withholding import Remains, ancestry, withhold
from groundwire.language.sentences import sentence_spans
from groundwire.runtime.threads import checkpoint, in_thread, stoppably
from groundwire.schemas.claims import Citation, Claim, Rival
from groundwire.schemas.drafts import Draft, Located
from groundwire.schemas.places import Span
from groundwire.validator import Violation
from groundwire.verification.cutting import Assertion, cut, cut_prose
from groundwire.verification.formulas import DOUBTED, formula_at

_MOST_QUOTES = 8


async def assertions_in(draft: Draft, job: Job, question: str | None) -> list[Assertion]:
    backing, notes = _by_backed_path(draft["quotes"]), draft.get("notes", {})

    def located(assertion: Assertion) -> Assertion:
        nearest = next(filter(None, map(backing.get, ancestry(assertion.path))), [])
        own = notes.get(ANSWER + assertion.path, {})
        row = own if assertion.row is None else notes.get(ANSWER + assertion.row, {})
        return replace(
            assertion,
            located=tuple(nearest[:_MOST_QUOTES]),
            spans=(*row.get("spans", ()), *own.get("spans", ())),
            mapping=row.get("mapping"),
            formula=formula_at(assertion.path, draft),
        )

    return list(map(located, await _assertions(draft, job, question)))


async def _assertions(draft: Draft, job: Job, question: str | None) -> list[Assertion]:
    """Those of the model's own JSON. What the caller's code makes of it is the caller's."""
    answer = json.loads(job.form.answer_in(draft["text"]))
    if job.target:
        found = await in_thread(cut, answer, job.target.field, question)
        if all(each.declared for each in found):
            return found
        # Most types drop a key that they do not know, and then nothing is claimed by it.
        kept = {each.value for each in cut(job.target.plain(await job.build(draft)), None, None)}
        return [each for each in found if each.declared or each.value in kept]
    if isinstance(answer, str):
        sentences = [each.strip() for each in _sentences(answer)]
        return cut_prose(sentences, question) if sentences[1:] else cut(answer, None, question)
    stated = cut_prose([each["statement"] for each in answer], question)
    return [replace(a, quote=b.get("quote") or "") for a, b in zip(stated, answer, strict=True)]


def backed_path(quote_path: str) -> str:
    """The evidence list backs the whole answer, and a field named quote the object around it."""
    return re.sub(r"^/evidence/.*|^/answer|/quote$", "", quote_path)


def citation_of(quote: Located, sources: Sequence[Any]) -> Citation:
    span = Span(quote["start"], quote["end"])
    return citation(backed_path(quote["path"]), sources, quote["source"], span)


def with_winners(
    draft: Draft, claims: Sequence[Claim], assertions: Sequence[Assertion], job: Job
) -> tuple[Draft, list[Claim]]:
    """With a rival's value wherever one has won. If the schema refuses it, neither is given."""
    ruled = []
    for claim, assertion in zip(claims, assertions, strict=True):
        if claim.value != assertion.value:
            reply = parse(draft["text"])
            _overwrite(reply, claim, assertion)
            if job.target is None or _is_valid(reply["answer"], job):
                draft = {**draft, "text": spell(reply)}
            else:
                reason = (
                    f"A better source gives {spell(claim.value)[:80]}, which the schema refuses."
                )
                claim = assertion.judged(DOUBTED, [], reason)
        ruled.append(claim)
    return draft, ruled


def _overwrite(reply: dict[str, Any], claim: Claim, assertion: Assertion) -> None:
    at = ANSWER + claim.path
    if assertion.prose and isinstance(reply["answer"], str):
        at, value = ANSWER, reply["answer"].replace(assertion.value, str(claim.value))
    elif isinstance(value_at(reply, at), dict):
        at, value = at + ("/statement" if assertion.prose else "/value"), claim.value
    else:
        value = claim.value
    put(reply, at, value)


def revise(draft: Draft, claims: Sequence[Claim], job: Job) -> tuple[Draft | None, list[Claim]]:
    """None in place of the draft if no answer is left. All paths are then as the answer is."""
    answer = parse(job.form.answer_in(draft["text"]))
    as_sentences = job.target is None and isinstance(answer, str) and len(claims) > 1
    reply = {"answer": _sentences(answer) if as_sentences else answer}
    quotes, unbacked = _requote(reply, draft, claims, job)
    backing, alone = _by_backed_path(quotes), len(claims) == 1
    claims = [_with_own_quotes(claim, backing, unbacked, alone, job) for claim in claims]

    def fits(value: Any) -> bool:
        checkpoint()
        return value != [] and (job.target is None or _is_valid(value, job))

    doubted = {claim.path for claim in claims if claim.withheld} | unbacked
    remains = withhold(reply["answer"], doubted, fits)
    claims = [_after(remains, claim) for claim in claims]
    if remains.value is None:
        return None, claims
    text = spell("".join(remains.value) if as_sentences else remains.value)
    text = f'{{"answer": {text}}}' if job.form.wrapped else text
    kept = [_moved(q, remains) for q in quotes if not remains.lacks(backed_path(q["path"]))]
    return {**draft, "text": text, "quotes": kept + _further(claims, kept), "notes": {}}, claims


def _requote(
    reply: dict[str, Any], draft: Draft, claims: Sequence[Claim], job: Job
) -> tuple[list[Located], set[str]]:
    """Puts the verifier's words in place of a quote that is invented or beside the point.

    Gives the quotes that now stand, and the paths of the values left with only an invented one.
    """
    under: dict[str, list[Claim]] = defaultdict(list)
    for claim in claims:
        for path in () if claim.withheld else ancestry(claim.path):
            under[path].append(claim)
    real = {quote["path"]: quote for quote in draft["quotes"]}
    quotes, unbacked = [], set()

    @cache
    def resting(path: str) -> _Places | None:
        """None if one of its claims has no words of its own, and so may rest on any."""
        cited = (e for claim in under[path] for e in claim.citations)
        places = _Places((each.source, each.start, each.end) for each in cited)
        return places if all(map(_is_cited, under[path])) else None

    for path in stoppably([*real, *draft.get("misquoted", ())]):
        backed, quote = under[backed_path(path)], real.get(path)
        better = next((each.citations[0] for each in backed if _is_cited(each)), None)
        places = resting(backed_path(path))
        if quote and (not better or not places or places.touch(*_place_of(quote))):
            quotes.append(quote)
        elif path.startswith(ANSWER):
            # Any real words will do for a value that is about to go, so that the rest can be tried.
            put(reply, path, better.quote if better else job.sources[0]["text"])
            if better:
                quotes.append(_located(path, better))
            else:
                unbacked.add(backed_path(path))
    return quotes, unbacked


def _is_cited(claim: Claim) -> bool:
    return claim.verdict == "supported" and bool(claim.citations)


def _place_of(quote: Located) -> tuple[int, int, int]:
    return quote["source"], quote["start"], quote["end"]


class _Places:
    """Ranges of sources. A long list has thousands of them, and as many quotes to hold to them."""

    def __init__(self, places: Iterable[tuple[int, int, int]]) -> None:
        ordered = sorted(places)
        self._starts = [(source, start) for source, start, _ in ordered]
        self._furthest = [*accumulate(((source, end) for source, _, end in ordered), max)]

    def touch(self, source: int, start: int, end: int) -> bool:
        before = bisect_left(self._starts, (source, end))
        return before > 0 and self._furthest[before - 1] > (source, start)


def _with_own_quotes(
    claim: Claim, backing: dict[str, list[Located]], unbacked: set[str], alone: bool, job: Job
) -> Claim:
    """What nobody has judged still shows the writer's quote, if it is plain which that is."""
    if claim.verdict != "unchecked":
        return claim
    paths = [path for path in ancestry(claim.path) if path or alone]
    if unbacked.intersection(ancestry(claim.path)):
        return claim.model_copy(update={"withheld": True, "reason": "Its quote is in no source."})
    own = [citation_of(q, job.sources) for path in paths for q in backing[path]]
    return claim.model_copy(update={"citations": claim.citations or own})


def _after(remains: Remains, claim: Claim) -> Claim:
    path = remains.moved.get(claim.path, claim.path)
    is_in_place = path == claim.path and all(each.path == path for each in claim.citations)
    if is_in_place and not (claim.rivals or remains.lacks(path)):
        return claim

    def moved(citations: Sequence[Citation]) -> list[Citation]:
        return [each.model_copy(update={"path": path}) for each in citations]

    rivals = [Rival(value=each.value, citations=moved(each.citations)) for each in claim.rivals]
    changes: dict[str, Any] = {"path": path, "citations": moved(claim.citations), "rivals": rivals}
    if remains.lacks(claim.path) and not claim.withheld:
        changes |= {"withheld": True, "reason": "It cannot stand without a withheld value."}
    return claim.model_copy(update=changes)


def _moved(quote: Located, remains: Remains) -> Located:
    if not quote["path"].startswith(ANSWER):
        return quote
    return {**quote, "path": ANSWER + remains.moved[quote["path"].removeprefix(ANSWER)]}


def _further(claims: Sequence[Claim], quotes: Sequence[Located]) -> list[Located]:
    """The verifier's words for each value that none of the writer's quotes backs."""
    backing = {at: _Places(map(_place_of, own)) for at, own in _by_backed_path(quotes).items()}
    return [
        _located(ANSWER + claim.path, cited)
        for claim in stoppably(claims)
        if not claim.withheld and _is_cited(claim)
        if not any(
            backing[path].touch(each.source, each.start, each.end)
            for path in ancestry(claim.path)
            if path in backing
            for each in claim.citations
        )
        for cited in claim.citations
    ]


def _by_backed_path(quotes: Sequence[Located]) -> dict[str, list[Located]]:
    backing = defaultdict(list)
    for quote in quotes:
        backing[backed_path(quote["path"])].append(quote)
    return backing


def _located(path: str, cited: Citation) -> Located:
    return Located(path=path, source=cited.source, start=cited.start, end=cited.end)


def _is_valid(value: Any, job: Job) -> bool:
    assert job.target
    validator = job.target.compiled(job.resources).validator(each["text"] for each in job.sources)
    try:
        validator.feed(spell(value).encode(errors="replace"))
        validator.finish()
    except Violation:
        return False
    return True


def _sentences(text: str) -> list[str]:
    """Each with the space after it, so that joined they are the text again."""
    starts = [start for start, _ in sentence_spans(text)]
    return [text[start:end] for start, end in pairwise([0, *starts[1:], len(text)])]
