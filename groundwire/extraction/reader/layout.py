"""What a form, a table or a letterhead says with no sentence, and so the reader cannot find."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

from groundwire.extraction.reader.blanks import Blank
from groundwire.language.words import keys_of
from groundwire.verification.evidence import Line
from groundwire.verification.mentions import Mention
from groundwire.verification.wording import label_of

_CELL = regex.compile(r"(?:^|; )([^:;]{1,60}): ([^;]+)")
_LONGEST_HEADING = 40
_FORMS = {
    r"\be ?mail\b": r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
    r"\b(?:(?:tele)?phone|mobile)\b": r"\+\d[\d ().-]{7,}\d|\(?\b\d{3}\)?[ .-]\d{3}[ .-]\d{4}\b",
    r"\b(?:url|web ?site)\b": r"(?:https?://|www\.)[^\s|<>()]*[\w/]",
}


def laid_out(blank: Blank, lines: Sequence[Line]) -> list[Mention]:
    """What bears the field's own name or has its form. Of several, the reader must choose."""
    name = label_of(blank.about)
    label, cells = keys_of(name), list(_labelled(lines))
    found = (
        [value for keys, value in cells if label and keys == label]
        or [value for keys, value in cells if label and keys > label and len(keys - label) == 1]
        or list(_of_its_form(name, lines))
    )
    return found if blank.many or len({each.text for each in found}) == 1 else []


def _labelled(lines: Sequence[Line]) -> Iterator[tuple[frozenset[str], Mention]]:
    for line in lines:
        for cell in _CELL.finditer(line.text):
            yield keys_of(cell[1]), Mention(line, *cell.span(2))
    for heading, line in pairwise(lines):
        is_bare = len(heading.text) < _LONGEST_HEADING and not line.text.endswith(".")
        if is_bare and line.index == heading.index + 1 and not _CELL.match(heading.text):
            yield heading.keys, Mention(line, 0, len(line.text))


def _of_its_form(name: str, lines: Sequence[Line]) -> Iterator[Mention]:
    for form in (form for names, form in _FORMS.items() if regex.search(names, name, regex.I)):
        for line in lines:
            yield from (Mention(line, *each.span()) for each in regex.finditer(form, line.text))


def headline(lines: Sequence[Line]) -> list[Mention]:
    """A text's first line, if it is only a name, as a CV's is."""
    firsts = (line for line in lines[:1] if line.start == 0 and line.index == 0)
    name = r"(?:\p{Lu}[\p{Ll}.'’-]\S* ){1,3}\p{Lu}\p{Ll}\S*[^\s.]"
    return [Mention(line, 0, len(line.text)) for line in firsts if regex.fullmatch(name, line.text)]
