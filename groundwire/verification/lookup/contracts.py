"""Values that a running text names: by a defined term, by a role, or as its own parties or term."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, takewhile

import regex

from groundwire.language.definitions import defined_by
from groundwire.language.figures import Figure
from groundwire.language.lexicon import pattern_of
from groundwire.language.proper_names import has_legal_form, names_within
from groundwire.schemas.places import Span
from groundwire.verification.evidence import Line
from groundwire.verification.lookup.entries import Entry, quantities_in, words_of
from groundwire.verification.mentions import Mention

PARTY, TERM = "party", "term"

_NEAR_ITS_TERM = 40
_PREAMBLE = 4000
_A_MONTH = 28 * 86400
_DESCRIBED = regex.compile(
    r",? (?:an?|with|having|whose|who|which|located|residing|of(?= \d)|on behalf|(?:and )?its)\b"
    r"|,? ?\((?!\p{Lu}\S*\) \p{Lu})|['’]s\b"
)
# "A Delaware Corporation" is a kind of firm, and "the Company" a term for one.
_NO_NAME_FOLLOWS = regex.compile(r"(?<=(?i:\b(?:an?|this|of|at|in|its|said)) |[“\"(]|\bthe )")
_ROLE = regex.compile(
    r",? as (?:the )?(?P<role>\p{L}+(?: (?!and\b)\p{L}+){0,2}?)(?=[,.;]| and| for| \(|$)"
)


def named_in(line: Line) -> Iterator[Entry]:
    yield from _defined(line)
    done = 0
    for role in _ROLE.finditer(line.text) if " as " in line.text else ():
        for name in _described(line, Span(done, role.start()))[:1]:
            yield Entry(name, role["role"], "definition")
        done = role.end()
    if pattern_of("itself").search(line.text):
        yield from _terms(line)


def parties_in(lines: Sequence[Line]) -> list[Entry]:
    """Those that a document's opening says it is between, or else the firms that it nicknames."""
    lengths = takewhile(lambda length: length < _PREAMBLE, accumulate(len(e.text) for e in lines))
    opening = lines[: len([*lengths]) + 1]
    terms = {each.term.casefold() for line in opening for each in defined_by(line.text)}

    def is_a_name(name: Mention) -> bool:
        words = name.text.casefold()
        is_a_term = words in terms or " of the " in words or words.startswith("board of")
        return not is_a_term and (has_legal_form(name.text) or " " in words)

    listed = ([*filter(is_a_name, _between(line))] for line in opening)
    firms = ([*_nicknamed(line)] for line in opening)
    found = next(filter(None, listed), None) or next(filter(None, firms), [])
    return [Entry(name, PARTY, "definition") for name in found]


def _between(line: Line) -> Iterator[Mention]:
    """The name after "between", and each that follows an "and" or a closing bracket."""
    among = pattern_of("between").search(line.text)
    starts = regex.compile(rf"(?<=(?:{pattern_of('and').pattern}|\)[,;]?|^) ?(?:the )?)", regex.I)
    is_preamble = among and pattern_of("agreeing").search(line.text, 0, among.start())
    rest = line.text[among.end() :].lstrip(" :") if among and is_preamble else ""
    for start, end in names_within(rest):
        is_aside = rest.count("(", 0, start) > rest.count(")", 0, start)
        if starts.match(rest, start) and not is_aside:
            yield Mention(line, *Span(start, end).moved(len(line.text) - len(rest)))


def _nicknamed(line: Line) -> Iterator[Mention]:
    if regex.search(r"\([^()]*[“\"]", line.text):
        found = _described(line, Span(0, len(line.text)))
        yield from (each for each in found if has_legal_form(each.text))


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
            names = _described(line, Span(among.end() if among else start, end))
        yield from (Entry(name, term, "definition") for name in names[:1])


def _terms(line: Line) -> Iterator[Entry]:
    done = 0
    for figure in quantities_in(line, Span(0, len(line.text))):
        is_period = isinstance(figure, Figure) and figure.kind == "duration" and figure.unit
        if is_period and figure.start >= done and figure.unit.size >= _A_MONTH:  # type: ignore[union-attr]
            words = words_of(line, figure)
            lead, done = line.text[done : words.start].rpartition(";")[2], words.end
            is_notice = "notice" in line.text[done : done + 30] or "surviv" in lead[-80:]
            if all(pattern_of(key).search(lead) for key in ("itself", "lasting")) and not is_notice:
                yield Entry(words, TERM, "definition", figure, is_whole=False)


def _names(line: Line, span: Span) -> list[Mention]:
    found = (Span(*each).moved(span.start) for each in names_within(span.of(line.text)))
    dated = [range(each.start, each.end) for each in line.dates]
    return [Mention(line, *e) for e in found if not any(e.start in each for each in dated)]


def _described(line: Line, span: Span) -> list[Mention]:
    """The names that stand at its end, or right before words that describe them."""
    ends = {each.start() for each in _DESCRIBED.finditer(line.text, *span)} | {span.end}
    found = (each for each in _names(line, span) if {each.end, each.end + 1} & ends)
    return [
        each
        for each in found
        if not _NO_NAME_FOLLOWS.match(line.text, each.start)
        or (has_legal_form(each.text) and not regex.search(r"(?i)\ban? $", line.text[: each.start]))
    ]
