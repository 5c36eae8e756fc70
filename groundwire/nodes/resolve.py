"""Closes a turn: fills the resource fields, and writes the result."""

import json
import re
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage

from groundwire.generation.filling import fill
from groundwire.generation.job import attempts
from groundwire.run import Run
from groundwire.runtime.events import warn
from groundwire.schemas.drafts import Located
from groundwire.schemas.results import Citation, Result
from groundwire.schemas.state import Ranked, State, Update

_NO_EVIDENCE = "The sources do not answer this question."
_CODE_OR_MARK = re.compile(
    r"(?<!`)(`++).+?(?<!`)\1(?!`)|(?<![^\s.。])(?:\[(?:\d+|uncited)\])+", re.DOTALL
)


async def resolve(state: State, run: Run) -> Update:
    answered = state["outcome"] == "answered"
    output, plain, text, citations = None, None, _NO_EVIDENCE, []
    if answered:
        draft = state["drafts"][-1]
        citations = _citations(draft["quotes"], state["sources"])
        # The live object is lost where a thread is resumed, and is never kept on a server.
        output = state.get("output")
        if output is None:
            output = await run.job(state).build(draft)
        if run.target:
            plain = run.target.plain(output)
            text = plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)
            await fill(output, run.resources)
        else:
            output, text = _prose(output, citations)
            plain = output
    elif objection := run.writer.objection(state["sources"]):
        warn(objection)
    result = Result[Any].model_validate(
        {
            "question": state["asked"],
            "status": "answered" if answered else "no_evidence",
            "output": plain,
            "text": text,
            "route": state["route"],
            "cache_match": state["cache_match"],
            "sources": state["sources"],
            "citations": citations,
            "attempts": attempts(state["drafts"]),
        }
    )
    return {
        "result": result.model_dump(mode="json"),
        "output": output,
        "messages": [AIMessage(_message(text, citations))],
    }


def _citations(quotes: Sequence[Located], sources: Sequence[Ranked]) -> list[Citation]:
    citations = []
    for quote in quotes:
        source = sources[quote["source"]]
        # The evidence list backs the whole answer, and a field named quote the object around it.
        path = re.sub(r"^/evidence/.*|^/answer|/quote$", "", quote["path"])
        words = source["text"][quote["start"] : quote["end"]]
        place = {**quote, "path": path, "url": source["url"], "quote": words}
        if (citation := Citation.model_validate(place)) not in citations:
            citations.append(citation)
    return citations


def _prose(answer: str | list[dict[str, Any]], citations: Sequence[Citation]) -> tuple[str, str]:
    """The answer as plain prose, and with the number of each statement's source."""

    def marks(path: str) -> str:
        numbers = sorted({each.source + 1 for each in citations if each.path == path})
        return "".join(f"[{number}]" for number in numbers)

    def marked(statement: str, path: str) -> str:
        return f"{_unmistakable(statement.strip())} {marks(path) or '[uncited]'}"

    if isinstance(answer, str):
        return answer.strip(), marked(answer, "") if citations else answer.strip()
    plain = " ".join(each["statement"].strip() for each in answer)
    return plain, " ".join(marked(each["statement"], f"/{n}") for n, each in enumerate(answer))


def _unmistakable(statement: str) -> str:
    """Only code numbers the sources, so the model's own " [3]" is set as code, if it is not."""
    fence = max(re.findall("`+", statement), default="") + "`"
    return _CODE_OR_MARK.sub(lambda m: m[0] if m[1] else f"{fence}{m[0]}{fence}", statement)


def _message(text: str, citations: Sequence[Citation]) -> str:
    links = sorted({(each.source + 1, each.url) for each in citations})
    return "\n\n".join([text, *(f"[{number}] {url}" for number, url in links)])
