"""Which language a text is in, told by its script and its commonest words."""

from collections import Counter, defaultdict
from functools import cache

import regex

from groundwire.language.lexicon import ENGLISH, languages

OTHER = "other"
"""A language that has no file."""

# Of the large languages in Latin script that have none.
_OTHERS = """il di è della che gli um uma não em é da och är att på og er jest się nie w
na je kto se ve bir yang dan của là ja az"""
_SAMPLE = 20_000
_LEAST_OF_A_SCRIPT = 0.3
_WORD = regex.compile(r"(?<![\w.@/-])\p{L}+(?![\w@/]|\.\w)")
_OPENING = regex.compile(r"(?<=(?:^|[.!?\n])[\s¿¡\"“]{0,3})")
# Any language may quote a name in another, such as Rio de Janeiro or The Lord of the Rings.
_INSIDE_A_NAME = regex.compile(
    r"(?<=\w \p{Lu}\p{Ll}+)(?: (?:of|the|de|del|la|van|von))+(?= \p{Lu})"
)


def language_of(text: str) -> str | None:
    """A key of `languages()`, or `OTHER`. None where it is unsure, as of a table or a name."""
    text = text[:_SAMPLE]
    if not text.isascii() and (code := _by_script(text)):
        return code
    text, votes = _INSIDE_A_NAME.sub("", text), Counter[str]()
    shouted = text.isupper() or text.istitle()
    for found in _WORD.finditer(text):
        if codes := _owners().get(found[0].lower()):
            is_opening = found[0][1:].islower() and _OPENING.match(text, found.start())
            if found[0].islower() or is_opening or (shouted and found[0][2:]):
                votes.update(dict.fromkeys(codes, 60 // len(codes)))
    (code, most), (_, second) = [*votes.most_common(2), ("", 0), ("", 0)][:2]
    # A stray word or two, in an address or a list of names, make no language.
    is_enough = most >= 60 and (code == ENGLISH or most >= len(text) / 4)
    return code if is_enough and most > second else None


def may_be_english(text: str) -> bool:
    return language_of(text) in (ENGLISH, None)


def _by_script(text: str) -> str | None:
    letters = len(regex.findall(r"\p{L}", text))
    foreign = "".join(regex.findall(r"[^\P{L}\p{Latin}]", text))
    if len(foreign) <= _LEAST_OF_A_SCRIPT * letters:
        return None
    for code, language in languages().items():
        script = language.entry("script")
        if script and len(regex.findall(rf"\p{{{script}}}", foreign)) > 0.9 * len(foreign):
            return code
    return OTHER


@cache
def _owners() -> dict[str, list[str]]:
    owners = defaultdict(list)
    lists = {code: language.words("common") for code, language in languages().items()}
    for code, words in (lists | {OTHER: _OTHERS.split()}).items():
        for word in words:
            owners[word].append(code)
    return dict(owners)
