"""Plain text."""

import re
from collections.abc import Iterator

from groundwire.documents.parts import File, stopping
from groundwire.documents.wrapping import unwrap

_BLANK_LINE = re.compile(r"\n\s*\n")
_OWN_LINE = re.compile(r"(?:[-*•]|\d+[.)]|[A-Z][\w ]{0,24}:)\s|[|>]|.*\S(?:\t| {3})")
_BROKEN = re.compile(r"\w[-\xad]$")
_WRAPPED_BYTES = 40


def read(file: File) -> Iterator[str]:
    yield from paragraphs(file.text())


def paragraphs(text: str) -> Iterator[str]:
    """A line break stays where it is meant: after a short line, or before an item or a row."""
    for block in _BLANK_LINE.split(text):
        runs: list[list[str]] = []
        for line in filter(None, map(str.strip, stopping(block.splitlines()))):
            last = runs[-1][-1] if runs else ""
            full = len(last.encode(errors="replace")) >= _WRAPPED_BYTES or _BROKEN.search(last)
            if not full or _OWN_LINE.match(line):
                runs.append([])
            runs[-1].append(line)
        yield "\n".join(unwrap("\n".join(run)) for run in runs)
