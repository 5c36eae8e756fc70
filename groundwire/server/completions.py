"""A result as a chat completion, with its citations as annotations and after prose."""

import json
import re
from collections.abc import Mapping
from typing import Any, Literal
from urllib.parse import quote

from pydantic import BaseModel, Field

from groundwire.generation.prose import marks_in
from groundwire.schemas.results import Citation, Result

MODEL = "groundwire"
SOURCES_HEADING = "\n\nSources:\n\n"

_URL_SIGNS = "%/:?#@!$&'()*+,;="


class UrlCitation(BaseModel):
    start_index: int
    end_index: int
    url: str
    title: str


class Annotation(BaseModel):
    type: Literal["url_citation"] = "url_citation"
    url_citation: UrlCitation


class Reply(BaseModel):
    role: Literal["assistant"] = "assistant"
    content: str | None
    refusal: str | None = Field(None, description="Set when the sources do not answer.")
    annotations: list[Annotation] = []


class Choice(BaseModel):
    index: int = 0
    message: Reply
    finish_reason: Literal["stop"] = "stop"


class Tokens(BaseModel):
    prompt_tokens: int
    completion_tokens: int
    total_tokens: int


class Completion(BaseModel):
    id: str
    object: Literal["chat.completion"] = "chat.completion"
    created: int
    model: str
    choices: list[Choice]
    usage: Tokens
    groundwire: Result[Any] = Field(description="The whole result, with quotes and verdicts.")


def completion_of(result: Result[Any], heading: Mapping[str, Any], typed: bool) -> Completion:
    read, written = result.usage.input_tokens, result.usage.output_tokens
    usage = Tokens(prompt_tokens=read, completion_tokens=written, total_tokens=read + written)
    choice = Choice(message=_reply(result, typed))
    return Completion(**heading, choices=[choice], usage=usage, groundwire=result)


def _reply(result: Result[Any], typed: bool) -> Reply:
    if result.status == "no_evidence":
        # Chat front ends show only the content, and a program would parse it as the answer.
        return Reply(content=None if typed else result.text, refusal=result.text)
    if not typed:
        return _prose(result)
    content = json.dumps(result.output, ensure_ascii=False)
    cited = {each.url: each for each in result.citations}.values()
    annotations = [_annotation(result, each, 0, len(content)) for each in cited]
    return Reply(content=content, annotations=annotations)


def _prose(result: Result[Any]) -> Reply:
    """Front ends take [2] for the second address among the annotations, so it is made that."""
    cited = {str(each.source + 1): each for each in result.citations}
    numbers: dict[str, int] = {}
    content, annotations, done = "", [], 0
    for marks in marks_in(result.text) if cited else ():
        content, done = content + result.text[done : marks.start()], marks.end()
        citations = (cited[old] for old in re.findall(r"\d+", marks[0]) if old in cited)
        for url, citation in {each.url: each for each in citations}.items():
            start = len(content)
            content += f"[{numbers.setdefault(url, len(numbers) + 1)}]"
            annotations.append(_annotation(result, citation, start, len(content)))
    return Reply(
        content=content + result.text[done:] + _sources(result, numbers), annotations=annotations
    )


def _sources(result: Result[Any], numbers: Mapping[str, int]) -> str:
    """Some front ends show no annotations, and none shows a quote."""
    entries = []
    for url, number in numbers.items():
        cited = [each for each in result.citations if each.url == url]
        title = _as_text(result.sources[cited[0].source].title)
        place = f"<{quote(url, _URL_SIGNS)}>" if re.match("https?://", url) else _as_text(url)
        # A file's title has its name already.
        entries.append(f"[{number}] " + (title if place in title else f"{title} {place}".strip()))
        entries += dict.fromkeys(
            f'> "{_as_text(each.quote)}"' + (f" (page {each.page})" if each.page else "")
            for each in cited
        )
    return SOURCES_HEADING + "\n\n".join(entries) if entries else ""


def _as_text(words: str) -> str:
    """On one line, and with nothing that Markdown would make a link, a picture or a tag of."""
    return re.sub(r"[\\`*\[\]<]", r"\\\g<0>", " ".join(words.split()))


def _annotation(result: Result[Any], citation: Citation, start: int, end: int) -> Annotation:
    title = result.sources[citation.source].title or citation.url
    place = UrlCitation(start_index=start, end_index=end, url=citation.url, title=title)
    return Annotation(url_citation=place)
