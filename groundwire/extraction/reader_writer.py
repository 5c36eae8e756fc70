"""The answer with no key: small models find the values, and code puts them into the schema's shape.

The embedded chat model writes only what has to be composed, and only if it is on this machine.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import regex

from groundwire.accounting import Fault
from groundwire.errors import ModelNotChosenError
from groundwire.extraction.bearing import NO_VERDICT, bearing_on
from groundwire.extraction.candidates import Proposal
from groundwire.extraction.merging import lacking, merged
from groundwire.extraction.parts import InParts, only
from groundwire.extraction.reader.blanks import Blank, blanks_of
from groundwire.extraction.reader.guesses import LIKELY
from groundwire.extraction.reader.misses import tell_of_misses
from groundwire.extraction.reader.proposing import propose
from groundwire.extraction.reader.windows import Windows, read
from groundwire.extraction.table_rows import Rows, rows_of, taken
from groundwire.fields import Field
from groundwire.generation.job import Job
from groundwire.generation.prompting import instructions
from groundwire.language.identify import language_of, may_be_english
from groundwire.language.lexicon import ENGLISH
from groundwire.models.chat.integrations import mention_unused_key
from groundwire.models.protocols import Reranker
from groundwire.retrieval.scoring import Scorer
from groundwire.runtime.events import warn
from groundwire.runtime.threads import in_thread
from groundwire.schemas.drafts import Draft, Located
from groundwire.schemas.state import Part, State
from groundwire.verification.cutting import Assertion
from groundwire.verification.local import examine
from groundwire.verification.local.findings import weighed
from groundwire.verification.local.relevance import answering
from groundwire.verification.mentions import Mention
from groundwire.verification.wording import (
    SECOND_QUESTION,
    is_open_question,
    is_yes_or_no,
    polished,
)

# Lower than for a short answer, since a sentence may be right where those words fall short.
_CREDIBLE = 0.3
_DEEPEST = 3
_EXPLAIN = regex.compile(
    r"(?i)\b(?:why|how (?:do|does|did|is|are|was|were|can|should|to)|happens?|differen\w+)\b"
)


@dataclass(frozen=True)
class ReaderWriter:
    composer: InParts
    extracting: bool
    reranker: Callable[[], Reranker | None]
    reconsiders = False

    async def write(self, job: Job, state: State, failed: Sequence[Draft]) -> Draft:
        await in_thread(mention_unused_key)
        if state["sources"] and not instructions(state["messages"], job.settings) and not failed:
            if job.target:
                return await self._typed(job, state)
            if draft := await self._quoted(job, state):
                return draft
            if _is_single(state["asked"]) and (draft := await _prose(job, state)):
                return draft
        try:
            return await self.composer.write(job, state, failed)
        except ModelNotChosenError as error:
            is_plain = _is_single(state["asked"]) or is_yes_or_no(state["asked"])
            if not (failed or (state["sources"] and not job.target and is_plain)):
                raise
            broken = (
                failed
                and f"What was found does not fit the schema: {Fault(**failed[-1]['fault'] or {})}."
            )
            warn(f"{broken or 'No one sentence answers this.'} {error}")
            return job.composed({"answer": None}, [])

    async def _quoted(self, job: Job, state: State) -> Draft | None:
        """For a yes-or-no question. One that no source is clearly on is left to the chat model."""
        question, scorer = state["asked"], Scorer(self.reranker, {})
        if not (is_yes_or_no(question) and may_be_english(question)):
            return None
        if not (lines := await in_thread(bearing_on, question, state["sources"], scorer)):
            return None
        warn(NO_VERDICT)
        quotes = [Located(path="", source=e.source, start=e.start, end=e.end) for e in lines]
        return _said(job, [*zip((line.text for line in lines), quotes, strict=True)])

    async def _typed(self, job: Job, state: State) -> Draft:
        assert job.target
        root, question = job.target.field, None if self.extracting else state["asked"]
        is_record = sum("properties" in form for form in root.forms) == 1 and not root.is_cited
        fields = [*root.members.values()] if is_record else [root]
        plans = {field: _plan(field, question) for field in fields}
        if all(each is None for each in plans.values()):
            return await self.composer.write(job, state, [])
        parts = state["readings"] or [Part(fields=None, sources=[*range(len(job.sources))])]
        wanted = [each for plan in plans.values() for each in plan or ()]
        proposals = [await in_thread(_proposal, wanted, parts, state, question, self.reranker)]
        if rest := [field.path[0] for field, each in plans.items() if each is None]:
            try:
                proposals += await self.composer.proposals(job, state, only(parts, rest), [])
            except ModelNotChosenError as error:
                if set(rest) & set(lacking(proposals, job)):
                    raise
                warn(f"Nothing was written for {', '.join(rest)}. {error}")
        if proposals[0].candidates and is_record and (needed := lacking(proposals, job)):
            warn(
                f"Values were found, but none for {', '.join(needed)}, which the schema requires. "
                "Make that optional to get the others."
            )
        return merged(proposals, job)


def reads_whole(root: Field, is_one_document: bool) -> bool:
    """Whether to give it all the text: for a table's rows, or for the fields of one document."""
    plans = [_plan(each, None) for each in ([root] if root.item else root.members.values())]
    has_rows = any(isinstance(each, Rows) for plan in plans for each in plan or ())
    return has_rows or (is_one_document and bool(plans) and None not in plans and not root.is_cited)


def _plan(field: Field, question: str | None) -> list[Blank | Rows] | None:
    """None if some of it has to be composed."""
    if (blanks := blanks_of(field, question)) is not None:
        return [*blanks]
    if rows := rows_of(field):
        return [rows]
    if not field.members or field.item or field.is_cited or len(field.path) >= _DEEPEST:
        return None
    plans = [_plan(member, question) for member in field.members.values()]
    return None if None in plans else [each for plan in plans for each in plan or ()]


def _proposal(
    wanted: Sequence[Blank | Rows],
    parts: Sequence[Part],
    state: State,
    question: str | None,
    reranker: Callable[[], Reranker | None],
) -> Proposal:
    def sources(blank: Blank) -> set[int]:
        own = (p for p in parts if p["fields"] is None or blank.field.path[0] in p["fields"])
        return {source for part in own for source in part["sources"]}

    windows = Windows(state["sources"], reranker)
    blanks = {each: sources(each) for each in wanted if isinstance(each, Blank)}
    found = propose(blanks, windows)
    for rows in (each for each in wanted if isinstance(each, Rows)):
        found += taken(rows, windows, question)
    tell_of_misses(
        [*blanks], [each.item for each in wanted if isinstance(each, Rows)], found, windows
    )
    return Proposal(found)


def _is_single(question: str) -> bool:
    is_open = is_open_question(question) or not may_be_english(question)
    return is_open and not SECOND_QUESTION.search(question)


async def _prose(job: Job, state: State) -> Draft | None:
    """The cell or the sentence that holds the answer. None if it may take more than one."""
    windows, question = await in_thread(Windows, state["sources"]), polished(state["asked"])
    if found := await in_thread(_answer, question, windows, len(state["sources"])):
        return _said(job, [found])
    # Asked for a fact that the reader cannot find, the chat model mostly gives a wrong one.
    if _EXPLAIN.search(question) and windows.is_on_the_subject():
        return None
    return job.composed({"answer": None}, [])


def _said(job: Job, statements: Sequence[tuple[str, Located]]) -> Draft:
    quotes: list[Located] = [
        {**quote, "path": f"/answer/{number}/quote"} for number, (_, quote) in enumerate(statements)
    ]
    answer = [{"statement": text, "quote": job.words_of(quote)} for text, quote in statements]
    return job.composed({"answer": answer}, quotes)


def _answer(question: str, windows: Windows, sources: int) -> tuple[str, Located] | None:
    about, inquiry = Assertion("", "", question), windows.inquiry
    for entry, chance in inquiry.lookup.options(about, "text").ranked[:1]:
        if chance >= LIKELY and entry.cell:
            return entry.statement, windows.quote(
                entry.line, cell=entry.cell if entry.column else None
            )
    if {windows.language, language_of(question)} - {ENGLISH, None}:
        chances = answering(question, inquiry.evidence)
        likely = (line for line, chance in chances.items() if chance >= LIKELY)
        return next(((line.text, windows.quote(line)) for line in likely), None)
    if not (words := _likeliest(question, windows, sources)):
        return None
    # The verifier will find the sentence true, so the words that answer are put to it first.
    finding = examine(replace(about, value=words.text), inquiry)
    is_credible = finding.excuse or weighed(finding)[0] >= _CREDIBLE
    return (words.line.text, windows.quote(words.line)) if is_credible else None


def _likeliest(question: str, windows: Windows, sources: int) -> Mention | None:
    runs = windows.choose(question, range(sources))
    spans = (span for window in read(question, runs) for span in window.best())
    answers = [(windows.weighed(chance, words.line), words) for words, chance in spans]
    chance, words = max(answers, key=lambda answer: answer[0], default=(0, None))
    return words if chance >= LIKELY else None
