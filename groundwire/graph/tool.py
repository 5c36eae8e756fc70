"""Groundwire as a tool of anyone's agent."""

import json
from collections import defaultdict
from itertools import chain
from typing import Any, Unpack

from langchain_core.tools import BaseTool, StructuredTool, ToolException
from pydantic import BaseModel, Field

from groundwire.errors import InputError
from groundwire.generation.target import target_for
from groundwire.graph.asking import Options, aask
from groundwire.runtime.loop import run_sync
from groundwire.schemas.results import Result
from groundwire.schemas.settings import Keywords, load_settings

_NOT_SETTINGS = Options.__optional_keys__ - Keywords.__optional_keys__
_DESCRIPTION = (
    "Answers one factual question from {sources}. Each value is checked against a quoted source. "
    "If the status is no_evidence, the sources do not say."
)


class _Question(BaseModel):
    question: str = Field(
        description="A whole question that is understood without the conversation."
    )


def as_tool(
    schema: Any = None,
    *,
    name: str = "groundwire",
    description: str | None = None,
    **options: Unpack[Options],
) -> BaseTool:
    """A LangChain tool that takes a question. The keywords are those of `ask`.

    The agent reads the answer with its quotes, and the tool message's `artifact` is the whole
    result as JSON data.
    """
    given: dict[str, Any] = dict(options)
    settings = load_settings(**{n: v for n, v in given.items() if n not in _NOT_SETTINGS})
    if schema is not None:
        target_for(schema)  # A bad one is better refused now than in the middle of an agent's run.

    async def arun(question: str) -> tuple[str, dict[str, Any]]:
        try:
            result = await aask(question, schema, **given)
        except InputError as error:  # The agent wrote the question, and can mend it.
            raise ToolException(str(error)) from error
        return for_the_agent(without_withheld(result)), result.model_dump(mode="json")

    def run(question: str) -> tuple[str, dict[str, Any]]:
        return run_sync(arun(question))

    sources = "the web" if isinstance(settings.search, str) and not settings.docs else "documents"
    return StructuredTool(
        name=name,
        description=description or _DESCRIPTION.format(sources=sources),
        args_schema=_Question,
        func=run,
        coroutine=arun,
        response_format="content_and_artifact",
        handle_tool_error=True,
    )


def without_withheld(result: Result[Any]) -> Result[Any]:
    """An agent uses whatever it is shown. So it learns where a value was withheld, but not which,
    nor the reasons, tries and quotes that would give it away."""
    if not any(claim.withheld for claim in result.claims):
        return result.model_copy(update={"warnings": list(map(headline, result.warnings))})
    hidden: dict[str, Any] = {
        "value": None,
        "citations": [],
        "reason": "The sources do not bear it out.",
    }
    claims = [c.model_copy(update=hidden) if c.withheld else c for c in result.claims]
    used: dict[int, set[tuple[int, int]]] = defaultdict(set)
    for citation in chain(*(claim.citations for claim in claims)):
        used[citation.source].add((citation.start, citation.end))
    citations = [
        each
        for each in result.citations
        if any(start < each.end and each.start < end for start, end in used[each.source])
    ]
    warnings = list(map(headline, result.warnings))
    told = {"claims": claims, "citations": citations, "warnings": warnings, "attempts": []}
    return result.model_copy(update=told)


def headline(message: str) -> str:
    """Its further lines list the tries that failed, with what they said."""
    return message.partition("\n")[0]


def for_the_agent(result: Result[Any]) -> str:
    """Short, since the agent pays for it in every later step."""
    data = result.model_dump(mode="json")
    told = {
        "status": result.status,
        "answer": data["output"],
        "citations": [
            c.model_dump(include={"path", "quote", "url", "page"}, exclude_none=True)
            for c in result.citations
        ],
        "unchecked": [c.path for c in result.claims if c.verdict == "unchecked" and not c.withheld],
        "warnings": result.warnings,
    }
    return json.dumps(
        {key: value for key, value in told.items() if value != []}, ensure_ascii=False
    )
