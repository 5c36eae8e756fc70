"""A result or a table, given as JSON data, as a notebook shows it."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

Data = dict[str, Any]

_LIVE_LINK = re.compile(r"(https?|file)://", re.IGNORECASE)
# Direction overrides would reorder what follows them, and a lone surrogate cannot be sent at all.
_UNSHOWABLE = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_TEMPLATES = Environment(
    loader=PackageLoader("groundwire.review", "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render_result(result: Data) -> str:
    sources = [
        (source, [citation for citation in result["citations"] if citation["source"] == index])
        for index, source in enumerate(result["sources"])
    ]
    page = _TEMPLATES.get_template("result.html.jinja").render(
        result=result,
        as_json=partial(json.dumps, ensure_ascii=False),
        cited=[(one, _stretches(one["text"], quotes)) for one, quotes in sources if quotes],
        uncited=[(one, _stretches(one["text"], [])) for one, quotes in sources if not quotes],
        is_live=_LIVE_LINK.match,
    )
    return _UNSHOWABLE.sub("\ufffd", page)


def render_table(
    columns: Sequence[str],
    rows: Sequence[Sequence[tuple[str, str | None, str]]],
    tally: str,
    more: int,
    errors: Mapping[str, int],
) -> str:
    """A cell is its text, its mark and its evidence. `more` rows are not shown."""
    template = _TEMPLATES.get_template("table.html.jinja")
    page = template.render(columns=columns, rows=rows, tally=tally, more=more, errors=errors)
    return _UNSHOWABLE.sub("\ufffd", page)


def _stretches(text: str, citations: Sequence[Data]) -> Iterator[tuple[str, list[str]]]:
    """The text, cut wherever a quote starts or ends, with the fields that each piece backs."""
    cuts = {0, len(text)}.union(*((one["start"], one["end"]) for one in citations))
    for start, end in pairwise(sorted(cuts)):
        paths = [one["path"] for one in citations if one["start"] <= start < one["end"]]
        yield text[start:end], paths
