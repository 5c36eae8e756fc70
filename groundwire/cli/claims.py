"""A claim, as the terminal shows it."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from groundwire.cli.terminal import one_line, show

if TYPE_CHECKING:
    from groundwire.schemas.claims import Claim


def show_claim(claim: Claim) -> None:
    confidence = "" if claim.confidence is None else f" {claim.confidence:.0%}"
    verdict = f"{'withheld, ' * claim.withheld}{claim.verdict}{confidence}"
    show(one_line(f"{verdict}: {claim.path} {json.dumps(claim.value, ensure_ascii=False)}"))
    if claim.reason:
        show(f"    {one_line(claim.reason)}")
