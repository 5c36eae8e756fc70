"""A claim, as the terminal shows it."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from groundwire.cli.terminal import one_line, show

if TYPE_CHECKING:
    from groundwire.schemas.claims import Citation, Claim


def show_claim(claim: Claim) -> None:
    confidence = "" if claim.confidence is None else f" {claim.confidence:.0%}"
    verdict = f"{'withheld, ' * claim.withheld}{claim.verdict}{confidence}"
    show(one_line(f"{verdict}: {claim.path} {json.dumps(claim.value, ensure_ascii=False)}"))
    if claim.reason:
        show(f"    {one_line(claim.reason)}")
    if claim.formula:
        show(f"    Computed as {one_line(claim.formula)}")
    for citation in claim.citations if claim.withheld and claim.rivals else ():
        show(f"      {quoted(citation)}")  # The answer's sources leave this side out.
    for rival in claim.rivals:
        value = json.dumps(rival.value, ensure_ascii=False)
        show(f"    Another source gives {one_line(value)}")
        for citation in rival.citations:
            show(f"      {quoted(citation)}")


def quoted(citation: Citation) -> str:
    page = f", page {citation.page}" if citation.page else ""
    date = f", published {citation.published:%Y-%m-%d}" if citation.published else ""
    return one_line(f'"{citation.quote}" ({citation.url}{page}{date})')
