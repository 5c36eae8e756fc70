"""Mail addresses, account numbers and other codes, which are the same in every language."""

from collections.abc import Iterable

import regex

from groundwire.language.dates import dates_in
from groundwire.language.words import pieces_of
from groundwire.verification.evidence import Line
from groundwire.verification.index import Index

_ADDRESS = regex.compile(r"(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)+")
_URL = regex.compile(
    r"(?:https?://|\bwww\.)[^\s<>\"]*[\w/]"
    r"|^[a-z\d-]+(?:\.[a-z\d-]+)*\.(?:com|org|gov|edu|example)(?:/\S*)?$",
    regex.IGNORECASE,
)
_IBAN = regex.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?\d{1,3})?\b")
_SMALL_IBAN = regex.compile(_IBAN.pattern, regex.IGNORECASE)
# A word of small letters is no part of a code, unless it is hexadecimal.
_CODE = regex.compile(
    r"[A-Z\d+#(][A-Z\d ()/._:-]{3,60}|[a-f\d-]{16,64}|[a-z]{1,5}[-_]?\d[\d_-]{4,}"
)
_PHONE = regex.compile(r"\(?[+0][\d ()/.-]{7,}")
# These may be written quite otherwise: as $1.2 million, the third quarter, or a year and a half.
_QUANTITY = regex.compile(
    r"(?:[A-Z]{1,4} |USD|EUR|GBP)?\+?(?:[1-9]\d{0,5}|[1-9]\d*000|\d+\.\d+|\d{1,3}(?:[ .]\d{3})+)"
    r"(?: ?[A-Z]{1,4})?(?: ?[/-] ?[1-9]\d{0,3})?"
    r"|(?:(?:FY|CY|[QHW]\d\d?|(?:19|20)\d\d|\d\d)(?![\d])[ /-]?){1,3}|P(?:T?\d+[YMWDHS])+"
    r"|(?:19|20)\d\d[01]\d[0-3]\d|(?:UTC|GMT).*"
)
_SPELT_AT = regex.compile(r" ?[\[({]at[\])}] ?| at | ?@ ?", regex.IGNORECASE)
_SPELT_DOT = regex.compile(r" ?[\[({]dot[\])}] ?| dot ", regex.IGNORECASE)
_FEWEST_DIGITS = 3
_LONGEST_COUNTRY_CODE = 3


def is_identifier(text: str) -> bool:
    digits = len(regex.findall(r"\d", text))
    coded = digits >= _FEWEST_DIGITS and _CODE.fullmatch(text) and not _QUANTITY.fullmatch(text)
    return bool(coded) and not any(each.start == 0 for each in dates_in(text))


def identifiers_in(text: str) -> list[str]:
    """The text, if it is one. Within other words, only those whose shape leaves no doubt."""
    if is_identifier(text.upper() if _SMALL_IBAN.fullmatch(text) else text):
        return [text]
    accounts = [each for each in _IBAN.findall(text) if len(regex.findall(r"\d", each)) > 9]
    return [*_ADDRESS.findall(text), *_URL.findall(text), *accounts]


def is_written(identifier: str, index: Index) -> bool:
    if _URL.fullmatch(identifier):
        bare = regex.sub(r"(?i)^(?:https?://)?(?:www\.)?|/$", "", identifier)
        own = regex.compile(rf"(?i)[/.]{regex.escape(bare)}(?![\w.-])")
        return bool(index.spelling(bare)) or any(map(own.search, index.evidence.urls))
    if "@" in identifier:
        return _has_address(identifier, index)
    if index.spelling(identifier):
        return True
    if _PHONE.fullmatch(identifier):
        return any(index.spelling(each, open_start=True) for each in _national(identifier))
    # A writer may put a prefix before a number that stands alone: INV-4471 for invoice 4471.
    number = regex.sub(r"^\D+", "", identifier)
    alone = regex.compile(rf"(?<![\w/-]){regex.escape(number)}(?![\w/-])")
    return any(alone.search(line.text) for line in index.spelling(number))


def _national(phone: str) -> list[str]:
    """The number without what may be its country's code, or the noughts that are dialled first."""
    digits = "".join(pieces_of(phone.replace("(0)", "")))
    abroad = phone.lstrip("(").startswith(("+", "00"))
    lengths = range(_LONGEST_COUNTRY_CODE + 1 if abroad else 1)
    return [digits.lstrip("0")[length:] for length in lengths]


def _has_address(address: str, index: Index) -> bool:
    """With its own dots and nothing more at either end, though perhaps broken or spelt out."""
    signs = " ?".join(map(regex.escape, address))
    whole = regex.compile(rf"(?<![\p{{Latin}}\d_+-]|\w\.){signs}(?![a-z\d-]|\.[a-z])", regex.I)
    spelt = address.replace("@", " at ")

    def has(lines: Iterable[Line]) -> bool:
        following = index.evidence.lines
        for line in lines:
            text = " ".join(
                [line.text, *(e.text for e in following[line.index + 1 : line.index + 2])]
            )
            if whole.search(text) or whole.search(_SPELT_DOT.sub(".", _SPELT_AT.sub("@", text))):
                return True
        return False

    return any(has(index.spelling(each)) for each in (address, spelt, spelt.replace(".", " dot ")))
