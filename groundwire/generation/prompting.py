"""Sources as a prompt shows them: as data, in blocks that they cannot leave."""

import re
from collections.abc import Sequence

from groundwire.schemas.evidence import Snippet


def quoted_sources(sources: Sequence[Snippet]) -> str:
    return "\n".join(
        f"<source>\nTitle: {inert(source['title'])}\n{inert(source['text'])}\n</source>"
        for source in sources
    )


def inert(text: str) -> str:
    """A page cannot close its own block, or spell a chat template's control token."""
    return re.sub(r"<(?=\s*/?\s*source|\|)", "‹", text, flags=re.IGNORECASE)
