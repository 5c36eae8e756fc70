"""Whether two lines or two pages speak of one thing, as far as their words can tell."""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

import regex

from groundwire.language.words import keys_of
from groundwire.verification.amending import enacts
from groundwire.verification.evidence import Line
from groundwire.verification.mentions import Mention

_FEWEST_AROUND, _MOST_REWORDED = 3, 0.25
_COPIED, _FEWEST_COPIED = 0.85, 15
_MOST_WORDS_BY_A_FIGURE = 3
_QUALIFIED = r"(?i:{})(?:, | \()(\p{{Lu}}\p{{L}}+|(?<=\()\p{{L}}+)"


def in_its_place(own: Mention, line: Line) -> Mention | None:
    """What a line has instead of the value, if it differs in no other name or figure."""
    mine, theirs = own.line.words, line.words
    inside = [n for n, word in enumerate(mine) if word.start < own.end and own.start < word.end]
    matcher = SequenceMatcher(None, [e.key for e in mine], [e.key for e in theirs], autojunk=False)
    changes = [each[1:] for each in matcher.get_opcodes() if each[0] != "equal"]
    swap = next((e for e in changes if e[2] < e[3] and {e[0], e[1] - 1} <= set(inside)), None)
    if swap is None or len(mine) - len(inside) < _FEWEST_AROUND:
        return None
    others = [
        each.text[word.start]
        for change in changes
        if change is not swap
        for each, words in (
            (own.line, mine[slice(*change[:2])]),
            (line, theirs[slice(*change[2:])]),
        )
        for word in words
    ]
    if len(others) > _MOST_REWORDED * len(mine) or not all(map(str.islower, others)):
        return None
    words = theirs[max(swap[2] - swap[0] + inside[0], 0) : swap[3] + inside[-1] + 1 - swap[1]]
    return Mention(line, words[0].start, words[-1].end)


def is_copied(passage: Mapping[str, Any], page: frozenset[str]) -> bool:
    """Then it is on the page's subject, though it may not name it."""
    keys = keys_of(passage["text"])
    is_repeated = len(keys & page) >= max(_COPIED * len(keys), _FEWEST_COPIED)
    return is_repeated and keys_of(passage["title"]) <= page


def are_one_work(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    """Passages that the caller has cut from one text share its title."""
    is_own = not str(one["url"]).startswith("http") and one["url"] != other["url"]
    return is_own and bool(one["title"]) and one["title"] == other["title"]


def are_alike(one: Mention, other: Mention) -> bool:
    """A name rivals a name, and a figure one in the same unit."""

    def kind(words: Mention) -> object:
        line, start, end = words
        if len(regex.findall(r"\p{L}+", words.text)) > _MOST_WORDS_BY_A_FIGURE:
            return None
        figure = next((e for e in line.numbers if e.start < end and start < e.end), None)
        return figure and (figure.unit or "bare")

    kinds = {kind(one), kind(other)}
    return len(kinds) == 1 or (enacts(other.line) and "bare" in kinds and None not in kinds)


def are_namesakes(names: frozenset[str], texts: Sequence[str], value: str) -> bool:
    """As "Springfield, Ohio" and "Springfield (Oregon)" are, unless the state is what is asked."""
    pattern = _QUALIFIED.format(
        "|".join(rf"\b{regex.escape(name)}\w*" for name in names) or "(*FAIL)"
    )
    one, other = (set(regex.findall(pattern, text)) for text in texts)
    return (
        bool(one and other)
        and not any(a in texts[1] or a in value for a in one)
        and not any(b in texts[0] for b in other)
    )
