"""The answer with no key: the reader finds the values, and code puts them into the schema's shape.

The embedded chat model is loaded only for what has to be composed.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

from groundwire.accounting import Usage
from groundwire.extraction.candidates import Proposal
from groundwire.extraction.merging import lacking, merged
from groundwire.extraction.parts import InParts, only
from groundwire.extraction.reader.blanks import Blank, blanks_of
from groundwire.extraction.reader.guesses import LIKELY
from groundwire.extraction.reader.proposing import propose
from groundwire.extraction.reader.windows import Windows, read
from groundwire.generation.job import Job
from groundwire.generation.prompting import instructions
from groundwire.language.identify import may_be_english
from groundwire.models.chat.integrations import mention_unused_key
from groundwire.runtime.threads import in_thread
from groundwire.schemas.drafts import Draft
from groundwire.schemas.state import Part, State
from groundwire.verification.cutting import cut
from groundwire.verification.local import LocalVerifier
from groundwire.verification.mentions import Mention
from groundwire.verification.wording import SECOND_QUESTION, is_open_question, polished

# Lower than for a short answer, since a sentence may be right where those words fall short.
_CREDIBLE = 0.3
_EXPLAIN = regex.compile(
    r"(?i)\b(?:why|how (?:do|does|did|is|are|was|were|can|should|to)|happens?|differen\w+)\b"
)


@dataclass(frozen=True)
class ReaderWriter:
    composer: InParts
    extracting: bool
    reconsiders = False

    async def write(self, job: Job, state: State, failed: Sequence[Draft]) -> Draft:
        await in_thread(mention_unused_key)
        texts = [state["asked"], " ".join(each["text"][:500] for each in state["sources"][:5])]
        readable = all(map(may_be_english, texts)) and not instructions(
            state["messages"], job.settings
        )
        # After a fault, such as a broken pattern, it takes the model to mend the value.
        if readable and not failed:
            if job.target:
                return await self._typed(job, state)
            single = is_open_question(state["asked"]) and not SECOND_QUESTION.search(state["asked"])
            if single and (draft := await _prose(job, state)):
                return draft
        return await self.composer.write(job, state, failed)

    async def _typed(self, job: Job, state: State) -> Draft:
        assert job.target
        root, question = job.target.field, None if self.extracting else state["asked"]
        is_record = sum("properties" in form for form in root.forms) == 1 and not root.is_cited
        fields = [*root.members.values()] if is_record else [root]
        blanks = {field: blanks_of(field, question) for field in fields}
        readable = [blank for each in blanks.values() for blank in each or ()]
        if not readable:
            return await self.composer.write(job, state, [])
        parts = state["readings"] or [Part(fields=None, sources=[*range(len(job.sources))])]
        found = await in_thread(_proposal, readable, parts, state)
        rest = [field.path[0] for field, each in blanks.items() if each is None]
        if found.candidates and is_record:
            # The sources are on the subject, and one value more would save the whole answer.
            rest = list(dict.fromkeys([*rest, *lacking([found], job)]))
        composed = await self.composer.proposals(job, state, only(parts, rest), [])
        return merged([found, *composed], job)


def _proposal(blanks: Sequence[Blank], parts: Sequence[Part], state: State) -> Proposal:
    def sources(blank: Blank) -> set[int]:
        own = (p for p in parts if p["fields"] is None or blank.field.path[0] in p["fields"])
        return {source for part in own for source in part["sources"]}

    return Proposal(propose({blank: sources(blank) for blank in blanks}, Windows(state["sources"])))


async def _prose(job: Job, state: State) -> Draft | None:
    """The sentence that holds the answer. None if it may take more than a sentence to give one."""
    windows, question = await in_thread(Windows, state["sources"]), polished(state["asked"])
    if words := await in_thread(_likeliest, question, windows, len(state["sources"])):
        # The verifier will find the sentence true, so the words that answer are put to it first.
        short = cut(words.text, None, question)
        claims = await LocalVerifier().check(short, state["sources"], Usage())
        if all(each.confidence is None or each.confidence >= _CREDIBLE for each in claims):
            quote = windows.quote(words.line, "/answer/0/quote")
            statement = {"statement": words.line.text, "quote": job.words_of(quote)}
            return job.composed({"answer": [statement]}, [quote])
    # Asked for a fact that the reader cannot find, the chat model mostly gives a wrong one.
    if _EXPLAIN.search(question) and windows.is_on_the_subject():
        return None
    return job.composed({"answer": None}, [])


def _likeliest(question: str, windows: Windows, sources: int) -> Mention | None:
    runs = windows.choose(question, range(sources))
    spans = (span for window in read(question, runs) for span in window.best())
    answers = [(windows.weighed(chance, words.line), words) for words, chance in spans]
    chance, words = max(answers, key=lambda answer: answer[0], default=(0, None))
    return words if chance >= LIKELY else None
