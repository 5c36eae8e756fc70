"""Labelled values within a paragraph's lines: after a colon, under one, or by a tick box."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import regex

from groundwire.runtime.threads import stoppably
from groundwire.schemas.places import Span

LONGEST_VALUE = 200

_LINE = regex.compile(r"\S[^\r\n]*")
_WORD = r"[\p{L}\p{N}(#№%&/][\p{L}\p{M}\p{N}()#№°º%&/'’._@-]{0,29}"
_LABEL = regex.compile(
    rf"(?:^(?:[-*•] +)?|[;|,，；] ?|\t| {{2}})[* ]{{0,3}}"
    rf"(?P<label>(?=[^:：]{{0,8}}\p{{L}}){_WORD}(?: {_WORD}){{0,5}})"
    r"\*{0,2} ?(?::(?!//)(?!(?<=\d:)\d)|：)\*{0,2}"
)
_BOX = regex.compile(r"[☐□❏❑◻]|\[ ?\]|(?P<ticked>[☒☑✅⊠]|\[[xX✓✔]\])")
_EDGES = " \t\xa0*;|,，；"


class Found(NamedTuple):
    label: Span | None
    value: Span
    ticked: bool | None = None


def labelled_in(text: str) -> Iterator[Found]:
    """In the order of their values."""
    waiting: Span | None = None  # A label that has nothing after it on its own line.
    asked: Span | None = None  # One that only tick boxes can answer.
    for line in stoppably(_LINE.finditer(text)):
        whole = Span(*line.span())
        if options := list(_options(text, whole, waiting or asked)):
            waiting, asked = None, options[0].label
            yield from options
            continue
        labels = list(_LABEL.finditer(line[0])) if ":" in line[0] or "：" in line[0] else []
        if waiting and not labels and len(line[0]) <= LONGEST_VALUE:
            yield Found(waiting, _trimmed(text, whole))
        waiting, asked = None, whole if line[0].endswith("?") else None
        if not labels or labels[0].start():
            continue
        for found, following in pairwise([*labels, None]):
            assert found
            label = Span(*found.span("label")).moved(whole.start)
            end = following.start() if following else len(line[0])
            value = _trimmed(text, Span(found.end(), end).moved(whole.start))
            waiting = None if value.of(text) else label
            if 0 < len(value.of(text)) <= LONGEST_VALUE:
                yield Found(label, value)


def has_box(text: str) -> bool:
    return bool(_BOX.search(text))


def _options(text: str, line: Span, label: Span | None) -> Iterator[Found]:
    """Each option follows its box, unless the line ends in a box."""
    if not (boxes := list(_BOX.finditer(text, *line))):
        return
    edges = [line.start, *(edge for box in boxes for edge in box.span()), line.end]
    between = [_trimmed(text, Span(*pair)) for pair in zip(edges[::2], edges[1::2], strict=True)]
    lead = between[0]
    if not between[-1].of(text):
        asked = regex.match(r".*[:：?\t]", lead.of(text))
        lead = Span(lead.start, lead.start + (asked.end() if asked else 0))
        between = [lead, _trimmed(text, Span(lead.end, between[0].end)), *between[1:-1]]
    if any(map(str.isalpha, lead.of(text))):
        label = Span(lead.start, lead.start + len(lead.of(text).rstrip(":： \t")))
    for box, option in zip(boxes, between[1:], strict=True):
        if len(option.of(text)) <= LONGEST_VALUE and (option.of(text) or label):
            yield Found(
                label, option if option.of(text) else Span(*box.span()), bool(box["ticked"])
            )


def _trimmed(text: str, span: Span) -> Span:
    return span.stripped(text, _EDGES)
