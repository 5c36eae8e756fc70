"""An answer in prose, which the model writes as one text or as statements with quotes."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from groundwire.schemas.claims import Citation, Claim, Rival

Prose = str | list[dict[str, Any]]

_CODE_OR_MARK = re.compile(
    r"(?<!`)(`++).+?(?<!`)\1(?!`)|(?<![\w`)\[\]])(?:\[(?:\d+|uncited)\])+", re.DOTALL
)


def plain_prose(answer: Prose) -> str:
    if isinstance(answer, str):
        return answer.strip()
    return " ".join(each["statement"].strip() for each in answer)


def numbered(answer: Prose, citations: Sequence[Citation]) -> str:
    """With the number of each statement's source after it."""
    if isinstance(answer, str):
        return _marked(answer, {each.source for each in citations}) if citations else answer.strip()
    sources = defaultdict(set)
    for citation in citations:
        sources[citation.path].add(citation.source)
    return " ".join(_marked(each["statement"], sources[f"/{n}"]) for n, each in enumerate(answer))


def marks_in(text: str) -> list[re.Match[str]]:
    """Each run of source numbers that `numbered` has put into the text, such as [1][3]."""
    return [m for m in _CODE_OR_MARK.finditer(text) if not m[1] and m[0] != "[uncited]"]


def _marked(statement: str, sources: set[int]) -> str:
    # Only code numbers the sources, so the model's own " [3]" is set as code, if it is not.
    fence = max(re.findall("`+", statement), default="") + "`"
    own = _CODE_OR_MARK.sub(lambda m: m[0] if m[1] else f"{fence}{m[0]}{fence}", statement.strip())
    marks = "".join(f"[{source + 1}]" for source in sorted(sources))
    return f"{own} {marks or '[uncited]'}"


def sources_differ(claims: Sequence[Claim]) -> str:
    """What the others say, each with its source's number and date. Empty if they all agree."""

    def said(side: Claim | Rival) -> str:
        numbers = dict.fromkeys(f"[{each.source + 1}]" for each in side.citations)
        day = max(filter(None, (each.published for each in side.citations)), default=None)
        return f"“{side.value}” {''.join(numbers)}" + (f" ({day:%Y-%m-%d})" if day else "")

    parts = [
        f"The sources differ: {' against '.join([said(claim), *map(said, claim.rivals)])}."
        if claim.withheld
        else f"The sources differ, and others say {' or '.join(map(said, claim.rivals))}."
        for claim in claims
        if claim.rivals
    ]
    return " ".join(parts)
