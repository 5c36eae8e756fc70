"""Labelled values within a paragraph's lines: after a label, under one, or by a tick box."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from groundwire.documents.headers import is_figure
from groundwire.language.dates import dates_in
from groundwire.language.lexicon import pattern_of
from groundwire.runtime.threads import stoppably
from groundwire.schemas.places import Span

LONGEST_VALUE = 200
MOST_FORM_ROWS = 30

_LINE = regex.compile(r"\S[^\r\n]*")
_WORD = r"[\p{L}\p{N}(#№%&/][\p{L}\p{M}\p{N}()#№°º%&/'’._@-]{0,29}"
_LABEL = regex.compile(
    rf"(?:^(?:[-*•] +)?|[;|,，；] ?|\t| {{2}})[* ]{{0,3}}"
    rf"(?P<label>(?=[^:：]{{0,8}}\p{{L}}){_WORD}(?: {_WORD}){{0,5}})"
    r"\*{0,2} ?(?::(?!//)(?!(?<=\d:)\d)|：)\*{0,2}"
)
_NAME = regex.compile(r"\p{L}[\p{L}\p{M}#№°º.'’/-]{0,24}(?: [\p{L}\p{M}#№°º.'’/-]{1,24}){0,3}")
_REFERENCE = regex.compile(r"#?(?=(?:\D*\d){3})[A-Za-z\d/._-]+")
_LONGEST_BARE = 32
_BOX = regex.compile(r"[☐□❏❑◻]|\[ ?\]|(?P<ticked>[☒☑✅⊠]|\[[xX✓✔]\])")
_EDGES = " \t\xa0*;|,，；"


class Found(NamedTuple):
    label: Span | None
    value: Span
    ticked: bool | None = None


def labelled_in(text: str, opens_with_label: bool = False) -> Iterator[Found]:
    """In the order of their values."""
    waiting: Span | None = None  # A label that has nothing after it on its own line.
    asked: Span | None = None  # One that only tick boxes can answer.
    named: Span | None = None  # A few words that are a label only if a bare value follows.
    is_free = True  # Whether a line follows nothing that it may go on with.
    for line in stoppably(_LINE.finditer(text)):
        whole = Span(*line.span())
        if options := list(_options(text, whole, waiting or asked or named)):
            waiting, asked, named = None, options[0].label, None
            yield from options
            continue
        labels = list(_LABEL.finditer(line[0])) if ":" in line[0] or "：" in line[0] else []
        label = waiting or (named if named and is_bare_value(line[0]) else None)
        is_value = label and not labels and len(line[0]) <= LONGEST_VALUE
        if is_value:
            yield Found(label, _trimmed(text, whole))
        named = whole if is_free and not is_value and _NAME.fullmatch(line[0]) else None
        waiting, asked = None, whole if line[0].endswith("?") else None
        is_free = bool(is_value or labels)
        if (opens_with_label and not whole.start) or (named and is_of_a_party(line[0])):
            waiting = whole.stripped(text, " :：")
        elif labels and not labels[0].start():
            *given, (label, value, _) = _after(labels, text, whole)
            waiting = None if value.of(text) else label
            given.append(Found(label, value))
            yield from (each for each in given if 0 < len(each.value.of(text)) <= LONGEST_VALUE)


def _after(labels: list[regex.Match[str]], text: str, line: Span) -> Iterator[Found]:
    ends = [*(found.start() for found in labels[1:]), line.end - line.start]
    for found, end in zip(labels, ends, strict=True):
        value = _trimmed(text, Span(found.end(), end).moved(line.start))
        yield Found(Span(*found.span("label")).moved(line.start), value)


def is_bare_value(line: str) -> bool:
    """An amount, a date or a reference, and nothing else."""
    if len(line) > _LONGEST_BARE or not any(map(str.isdigit, line)):
        return False
    is_a_date = (each.end - each.start == len(line) for each in dates_in(line))
    return bool(_REFERENCE.fullmatch(line)) or is_figure(line) or any(is_a_date)


def is_of_a_party(line: str) -> bool:
    return bool(pattern_of("addressed").fullmatch(line.rstrip(":： ")))


def are_fields(cells: Sequence[str]) -> bool:
    """Whether a table's cells are a form's boxes, each of which holds a value with its label."""
    firsts = [next(labelled_in(text), None) for text in cells if text]
    return 2 * sum(bool(e and e.label and not e.label.start) for e in firsts) > len(firsts)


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
