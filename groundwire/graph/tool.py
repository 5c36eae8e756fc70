"""Groundwire as a tool of anyone's agent."""

import json
from collections import defaultdict
from collections.abc import Collection
from itertools import chain
from typing import Any, Unpack

from langchain_core.tools import BaseTool, StructuredTool, ToolException
from pydantic import BaseModel, Field

from groundwire import fields
from groundwire.errors import InputError
from groundwire.generation.target import target_for
from groundwire.generation.withholding import ancestry
from groundwire.graph.asking import Options, aask
from groundwire.runtime.loop import run_sync
from groundwire.schemas.claims import Citation, Claim, Rival
from groundwire.schemas.results import Result
from groundwire.schemas.settings import Keywords, load_settings

_NOT_SETTINGS = Options.__optional_keys__ - Keywords.__optional_keys__
_NOT_BORNE_OUT = "The sources do not bear it out."
_MOST_UNREAD = 10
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
    shown = None if result._schema is None else target_for(result._schema).json_schema
    root = fields.root_field(shown)
    known = {path for c in result.claims if not c.withheld for path in ancestry(c.path)}

    def hidden(claim: Claim) -> Claim:
        told: dict[str, Any] = {"value": None, "citations": [], "formula": None, "rivals": []}
        told |= {"path": _declared(claim.path, root, known), "reason": _NOT_BORNE_OUT}
        if claim.verdict == "disputed":  # Each side has its source, and none passes as the answer.
            sides = [Rival(value=claim.value, citations=claim.citations), *claim.rivals]
            told |= {"rivals": sides, "reason": claim.reason}
        return claim.model_copy(update=told)

    claims = [hidden(claim) if claim.withheld else claim for claim in result.claims]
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


def _declared(path: str, field: fields.Field, known: Collection[str]) -> str:
    """As far as it leads by the schema's names. A free key is the model's own, like a value."""
    reached = ""
    for step in path.split("/")[1:]:
        key = step.replace("~1", "/").replace("~0", "~")
        is_item = (step.isdecimal() or step == "-") and (field.item or not any(field.forms))
        is_wrapping = step == "value" and field.is_cited
        if not (is_item or is_wrapping or key in field.members or f"{reached}/{step}" in known):
            break
        reached += f"/{step}"
        field = field if is_wrapping else field.item_at(0) if is_item else field.member(key)
    return reached


def headline(message: str) -> str:
    """Its further lines list the tries that failed, with what they said."""
    return message.partition("\n")[0]


def for_the_agent(result: Result[Any]) -> str:
    """Short, since the agent pays for it in every later step."""

    def cited(citation: Citation) -> dict[str, Any]:
        told = citation.model_dump(include={"path", "quote", "url", "page"}, exclude_none=True)
        work, published = result.sources[citation.source].work, citation.published
        return _given(
            **told, published=published and f"{published:%Y-%m-%d}", paper=work and str(work)
        )

    def rivals(claim: Claim) -> list[dict[str, Any]]:
        return [
            {"value": r.value, "citations": list(map(cited, r.citations))} for r in claim.rivals
        ]

    claims, coverage = result.claims, result.coverage
    unread = coverage.unread if coverage and not coverage.complete else []
    told = _given(
        citations=list(map(cited, result.citations)),
        unchecked=[c.path for c in claims if c.verdict == "unchecked" and not c.withheld],
        formulas={c.path: c.formula for c in claims if c.formula},
        disputed={c.path: rivals(c) for c in claims if c.verdict == "disputed"},
        rivals={c.path: rivals(c) for c in claims if c.rivals and c.verdict != "disputed"},
        coverage=coverage and coverage.model_dump(exclude={"unread"}),
        unread=[each.model_dump() for each in unread[:_MOST_UNREAD]],
        warnings=result.warnings,
    )
    answer = {"status": result.status, "answer": result.model_dump(mode="json")["output"]}
    return json.dumps(answer | told, ensure_ascii=False, default=str)


def _given(**parts: Any) -> dict[str, Any]:
    return {name: part for name, part in parts.items() if part not in (None, [], {})}
