"""The answer with no key: the reader finds the values, and code puts them into the schema's shape.

The embedded chat model is loaded only for what has to be composed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import regex

from groundwire.accounting import Usage
from groundwire.claims.cutting import cut
from groundwire.claims.local import LocalVerifier
from groundwire.claims.mentions import Mention
from groundwire.claims.wording import is_open_question, polished
from groundwire.claims.words import is_english
from groundwire.generation.job import Job
from groundwire.generation.recital import recite
from groundwire.generation.spelling import parse, spell
from groundwire.models.chat.integrations import mention_unused_key
from groundwire.reading.candidates import LIKELY
from groundwire.reading.proposing import propose
from groundwire.reading.slots import Slot, nested, slots_of, written
from groundwire.reading.windows import Windows, read
from groundwire.roles.follow_up import instructions
from groundwire.roles.parts import InParts, joined, lacking, only
from groundwire.roles.planners import SECOND_QUESTION
from groundwire.runtime.threads import in_thread
from groundwire.schemas.drafts import Draft
from groundwire.schemas.state import Reading, State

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
        readable = all(map(is_english, texts)) and not instructions(state["messages"], job.settings)
        # After a fault, such as a broken pattern, it takes the model to mend the value.
        if readable and not failed:
            if job.target:
                return await self._typed(job, state)
            single = is_open_question(state["asked"]) and not SECOND_QUESTION.search(state["asked"])
            if single and (reply := await _prose(state)):
                return await recite(spell(reply), job)
        return await self.composer.write(job, state, failed)

    async def _typed(self, job: Job, state: State) -> Draft:
        assert job.target
        fields = slots_of(job.target.json_schema, None if self.extracting else state["asked"])
        slots = [slot for each in fields.values() for slot in each or ()]
        if not slots:
            return await self.composer.write(job, state, [])
        readings = state["readings"] or [Reading(fields=None, sources=[*range(len(job.sources))])]
        found = parse(spell(await in_thread(_filled, slots, readings, state)))
        rest = [name for name, each in fields.items() if name and each is None]
        if found["answer"] is not None and None not in fields:
            # The sources are on the subject, and one value more would save the whole answer.
            rest = list(dict.fromkeys([*rest, *lacking(found["answer"], job.target.json_schema)]))
        composed = await self.composer.parts(job, state, only(readings, rest), [])
        return await joined([found, *composed], job)


def _filled(slots: Sequence[Slot], readings: Sequence[Reading], state: State) -> dict[str, Any]:
    def sources(slot: Slot) -> set[int]:
        own = (r for r in readings if r["fields"] is None or slot.keys[0] in r["fields"])
        return {source for reading in own for source in reading["sources"]}

    proposals = propose(slots, Windows(state["sources"]), {s.keys: sources(s) for s in slots})
    answer = nested({slot.keys: written(slot, proposals[slot.keys]) for slot in slots})
    quotes = dict.fromkeys(each.quote for found in proposals.values() for each in found)
    return {"answer": answer, "evidence": list(quotes)}


async def _prose(state: State) -> dict[str, Any] | None:
    """The sentence that holds the answer. None if it may take more than a sentence to give one."""
    windows, question = await in_thread(Windows, state["sources"]), polished(state["asked"])
    if words := await in_thread(_likeliest, question, windows, len(state["sources"])):
        # The verifier will find the sentence true, so the words that answer are put to it first.
        short = cut(words.text, None, question)
        claims = await LocalVerifier().check(short, state["sources"], Usage())
        if all(each.confidence is None or each.confidence >= _CREDIBLE for each in claims):
            return {"answer": [{"statement": words.line.text, "quote": windows.quote(words.line)}]}
    # Asked for a fact that the reader cannot find, the chat model mostly gives a wrong one.
    return None if _EXPLAIN.search(question) and windows.is_on_the_subject() else {"answer": None}


def _likeliest(question: str, windows: Windows, sources: int) -> Mention | None:
    runs = windows.choose(question, range(sources))
    spans = (span for window in read(question, runs) for span in window.best())
    answers = [(windows.weighed(chance, words.line), words) for words, chance in spans]
    chance, words = max(answers, key=lambda answer: answer[0], default=(0, None))
    return words if chance >= LIKELY else None
