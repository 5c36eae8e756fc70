"""The work of an answer, cut by lines of the sources and branches of the schema.

Each cut is for a limit: what one prompt can hold, or what one reply can.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil

import regex

from groundwire.documents.blocks import is_total
from groundwire.documents.model import Block
from groundwire.documents.parts import is_picture_line
from groundwire.fields import Field
from groundwire.generation.branches import Path, reply_tokens
from groundwire.generation.pictures import MOST_IN_A_CALL
from groundwire.language.words import keys_of
from groundwire.schemas.places import Span
from groundwire.verification.evidence import Line

# Among more lists than this, a row is taken to belong only to one that it names.
FEW_LISTS = 3

_FIGURE = regex.compile(r"\d[\d.,]*")
_LINES_READ_TWICE = 3


@dataclass(frozen=True)
class Assignment:
    """One call of the model. Prose has no branches."""

    branches: tuple[Path, ...]
    lines: Sequence[Line]
    lead: Sequence[Line] = ()
    """Lines from elsewhere, without which these cannot be understood."""


@dataclass(frozen=True)
class Limits:
    """Of a prompt's sources in characters and, if a reply can be had in parts, of it in tokens."""

    room: int
    reply: int | None


def cut_up(whole: Assignment, fields: Mapping[Path, Field], limits: Limits) -> list[Assignment]:
    return [
        part
        for group in _groups(whole.branches, fields, limits.reply)
        for part in by_weight(
            replace(whole, branches=group), _loads(whole.lines, [fields[e] for e in group], limits)
        )
    ]


def by_weight(whole: Assignment, weights: Sequence[float]) -> list[Assignment]:
    """In even parts, none of which weighs much more than 1."""
    count, starts, carried = max(ceil(sum(weights)), 1), [0], 0.0
    share = sum(weights) / count
    for number, weight in enumerate(weights):
        if number > starts[-1] and carried + weight / 2 > share * len(starts):
            starts.append(number)
        carried += weight
    return [
        replace(whole, lines=whole.lines[start - _overlap(whole.lines, start, end) : end])
        for start, end in zip(starts, [*starts[1:], len(weights)], strict=True)
    ]


def is_table_row(line: Line) -> bool:
    return bool(line.cells and line.cells[0].table)


def is_plain_row(line: Line) -> bool:
    """A table's row that is not a total of others."""
    block = Block("row", Span(line.start, line.end), cells=line.cells)
    return is_table_row(line) and not is_total(block)


def spread(lines: Sequence[Line], count: int) -> Sequence[Line]:
    return lines[:: max(len(lines) // count, 1)][:count]


def _overlap(lines: Sequence[Line], start: int, end: int) -> int:
    """So that no item is cut in two. A table's row is one line."""
    return 0 if is_table_row(lines[start]) else min(_LINES_READ_TWICE, start, (end - start) // 4)


def _groups(
    branches: Sequence[Path], fields: Mapping[Path, Field], most: int | None
) -> Iterator[tuple[Path, ...]]:
    """Each group means reading the sources again, so only what every reply must spell counts."""
    group, tokens = list[Path](), 0
    for path in branches:
        own = len(path[-1]) // 4 + 3 if path and fields[path].item else reply_tokens(fields[path])
        if most and group and tokens + own > most:
            yield tuple(group)
            group, tokens = [], 0
        group.append(path)
        tokens += own
    yield tuple(group)


def share_of(line: Line, limits: Limits) -> float:
    """Of one prompt. Parts come out uneven, so a picture counts for more than its share."""
    if is_picture_line(line.text):
        return 1.5 / MOST_IN_A_CALL
    return (line.end - line.start + 1) / limits.room


def _loads(lines: Sequence[Line], fields: Sequence[Field], limits: Limits) -> list[float]:
    """The share of a call that each line takes, stretch by stretch by the tighter limit."""
    sizes = [share_of(line, limits) for line in lines]
    if not limits.reply:
        return sizes
    replies = [tokens / limits.reply for tokens in reply_sizes(lines, fields)]
    loads: list[float] = []
    size = reply = 0.0
    for own_size, own_reply in zip(sizes, replies, strict=True):
        before = max(size, reply)
        size, reply = size + own_size, reply + own_reply
        loads.append(max(size, reply) - before)
        if max(size, reply) >= 1:
            size = reply = 0
    return loads


def reply_sizes(lines: Sequence[Line], fields: Sequence[Field]) -> list[int]:
    """A guess at the tokens that the lists' items on each line will take."""
    lists = [field for field in fields if field.item]
    if len(lists) > FEW_LISTS:
        return list(_named_figures(lines, lists))
    figures = [bool(_FIGURE.search(line.text)) for line in lines]
    tokens = max(map(reply_tokens, lists), default=0)
    # In prose, a run of sentences that all have figures is likely a list.
    return [
        tokens * (is_table_row(line) or all(figures[max(number - 2, 0) : number + 3]))
        for number, line in enumerate(lines)
    ]


def _named_figures(lines: Sequence[Line], lists: Sequence[Field]) -> Iterator[int]:
    """Each figure once, in a table's row whose label and a list's name share most words."""
    names = [(keys_of(field.names[-1]), reply_tokens(field)) for field in lists]
    seen: set[str] = set()
    for line in lines:
        label = keys_of(line.cells[0].text) if is_table_row(line) else frozenset()
        fitting = (tokens for keys, tokens in names if 2 * len(keys & label) > len(keys | label))
        tokens = max(fitting, default=0)
        figures = {
            e for cell in line.cells[1:] if tokens for e in _FIGURE.findall(cell.text)
        } - seen
        seen |= figures
        yield tokens * len(figures)
