"""Values that a running text names, by a defined term or by a role."""

from collections.abc import Iterator

import regex

from groundwire.language.definitions import defined_by
from groundwire.language.lexicon import pattern_of
from groundwire.language.proper_names import has_legal_form, names_within
from groundwire.schemas.places import Span
from groundwire.verification.evidence import Line
from groundwire.verification.lookup.entries import Entry, quantities_in, words_of
from groundwire.verification.mentions import Mention

DESCRIBED = regex.compile(
    r",? (?:an?|with|having|whose|who|which|located|residing|of(?= \d)|on behalf)\b"
    r"|,? (?:and |and/or )?its\b|,? ?\((?!\p{Lu}\S*\) \p{Lu})|['’]s\b"
)
ROLE = regex.compile(
    r"[, (]as (?:the )?(?P<role>\p{L}+(?: (?!and\b)\p{L}+){0,2}?)(?=[,.;)\n]| and| for| \(|$)"
)

_NEAR_ITS_TERM = 40
# "A Delaware Corporation" is a kind of firm, and "the Company" a term for one.
_NO_NAME_FOLLOWS = regex.compile(r"(?<=(?i:\b(?:an?|this|of|at|in|its|said)) |[“\"(]|\bthe )")


def defined_in(line: Line) -> Iterator[Entry]:
    yield from _defined(line)
    done = 0
    for role in ROLE.finditer(line.text) if "as " in line.text else ():
        end = len(line.text[: role.start()].rstrip(", "))
        names = described(line, Span(done, end))
        # After a comma, the last name may be a firm's town.
        firms = [e for e in names if has_legal_form(e.text) or e.end == role.start() == end]
        yield from (Entry(name, role["role"], "definition") for name in firms[-1:] or names[:1])
        done = role.end()


def _defined(line: Line) -> Iterator[Entry]:
    for term, start, end, follows in defined_by(line.text):
        found = quantities_in(line, Span(start, end))
        near = found if follows else [each for each in found if end - each.end < _NEAR_ITS_TERM]
        for quantity in near[:3] if follows else near[-1:]:
            yield Entry(words_of(line, quantity), term, "definition", quantity, is_whole=False)
        if follows:
            names = [each for each in _names(line, Span(start, end)) if each.start - start <= 4]
        else:
            among = pattern_of("between").search(line.text, start, end)
            names = described(line, Span(among.end() if among else start, end))
        yield from (Entry(name, term, "definition") for name in names[:1])


def _names(line: Line, span: Span) -> list[Mention]:
    found = (Span(*each).moved(span.start) for each in names_within(span.of(line.text)))
    dated = [range(each.start, each.end) for each in line.dates]
    return [Mention(line, *e) for e in found if not any(e.start in each for each in dated)]


def described(line: Line, span: Span) -> list[Mention]:
    """The names that stand at its end, or right before words that describe them."""
    ends = {each.start() for each in DESCRIBED.finditer(line.text, *span)} | {span.end}
    found = (each for each in _names(line, span) if {each.end, each.end + 1} & ends)
    return [
        each
        for each in found
        if not _NO_NAME_FOLLOWS.match(line.text, each.start)
        or (has_legal_form(each.text) and not regex.search(r"(?i)\ban? $", line.text[: each.start]))
    ]
