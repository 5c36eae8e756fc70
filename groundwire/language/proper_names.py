"""Where the name of a firm or a person begins and ends."""

from collections.abc import Iterator
from functools import cache

import regex

from groundwire.language.lexicon import NOT_IN_A_WORD, listed

Place = tuple[int, int]

_WORD = r"(?:\p{Ll}{0,2}\p{Lu}|\d+\p{Sc}? ?(?=\p{Lu}))[\w&'’./-]*"
_LINK = r"(?:&|of|of the|de|del|van|von|der|la|e)"
# A place is part of "Orvane Corporation of America", but not of "Orvane Ltd of Leith".
_OF_A_PLACE = regex.compile(r"(?<=(?i:corporation|company)) (?i:of)(?: \p{Lu}\p{L}+){1,2}")
_AFTER_A_NAME = regex.compile(r"[,;|(（]| [-–·•] | \d{2}| \S*[@:]")


def has_legal_form(text: str) -> bool:
    return bool(_legal_form().search(text))


def leading_name(text: str) -> str:
    """Without the address, the number or the role that follows it."""
    if form := _legal_form().search(text, endpos=90):
        rest = _OF_A_PLACE.match(text, form.end())
        return without_full_stop(text[: (rest or form).end()])
    return _AFTER_A_NAME.split(text, maxsplit=1)[0].strip()


def names_within(text: str) -> Iterator[Place]:
    """In a sentence, each run of words with capitals."""
    for found in _run().finditer(text):
        yield found.start(), found.start() + len(without_full_stop(found[0]))


def without_full_stop(name: str) -> str:
    """That of "Inc." stays."""
    return regex.sub(r"['’]s$|(?<=\p{L}{5}|\b(?:LLC|LLP|GmbH|PLC|plc|AG|KG))\.$", "", name)


def _forms() -> str:
    spellings = {e for form in listed("legal_forms") for e in (form, form.upper(), form.title())}
    ordered = sorted({*spellings, "plc"}, key=lambda form: (-len(form), form))
    return rf"(?:(?:{'|'.join(map(regex.escape, ordered))}){NOT_IN_A_WORD}\.?)"


@cache
def _legal_form() -> regex.Pattern[str]:
    forms = _forms()
    return regex.compile(
        rf"(?<=[\p{{L}})][ ,.]{{1,3}}|\p{{Han}}){forms}(?:[ ,&]{{0,3}}{forms})*(?! ?(?i:no|reg)\b)"
    )


@cache
def _run() -> regex.Pattern[str]:
    return regex.compile(
        rf"(?<![\w.'’-])(?!AND\b){_WORD}(?: (?!AND\b)(?:{_LINK} )?{_WORD}"
        rf"|(?:, {_WORD})? (?:and|AND|&) (?={_forms()})"
        rf"{_WORD}|, ?{_forms()}| \(\p{{Lu}}[\p{{L}}.]*\)(?= \p{{Lu}})"
        r"|, (?:[JS]r|Ph\.D|M\.D)\b\.?)*"
    )
