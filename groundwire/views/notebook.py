"""A result as a notebook shows it."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Any

from jinja2 import Environment, StrictUndefined, Template

from groundwire.schemas.results import Citation, Result

_LIVE_LINK = re.compile(r"(https?|file)://", re.IGNORECASE)
# Direction overrides would reorder what follows them, and a lone surrogate cannot be sent at all.
_UNSHOWABLE = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def render_result(result: Result[Any]) -> str:
    prose = isinstance(result.output, str | None)
    sources = [
        (source, [citation for citation in result.citations if citation.source == index])
        for index, source in enumerate(result.sources)
    ]
    page = _template().render(
        result=result,
        prose=prose,
        answer=result.text if prose else _as_json(result),
        cited=[(source, _stretches(source.text, quotes)) for source, quotes in sources if quotes],
        uncited=[(source, _stretches(source.text, [])) for source, quotes in sources if not quotes],
        is_live=_LIVE_LINK.match,
    )
    return _UNSHOWABLE.sub("\ufffd", page)


def _as_json(result: Result[Any]) -> str:
    output = result.model_dump(mode="json", include={"output"})["output"]
    return json.dumps(output, indent=2, ensure_ascii=False)


def _stretches(text: str, citations: Sequence[Citation]) -> Iterator[tuple[str, list[str]]]:
    """The text, cut wherever a quote starts or ends, with the fields that each piece backs."""
    cuts = {0, len(text)}.union(*((citation.start, citation.end) for citation in citations))
    for start, end in pairwise(sorted(cuts)):
        paths = [one.path or "the answer" for one in citations if one.start <= start < one.end]
        yield text[start:end], paths


@cache
def _template() -> Template:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(
        files("groundwire.views").joinpath("result.html.jinja").read_text("utf-8")
    )
