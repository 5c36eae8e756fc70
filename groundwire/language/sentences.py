"""Where a text's sentences end."""

from collections.abc import Iterator

import regex

from groundwire.language.lexicon import listed

_ABBREVIATION = rf"\b(?:\p{{Lu}}|{'|'.join(map(regex.escape, listed('abbreviations')))})"
_ORDINAL = rf"(?<=\b\d\d?\.) (?:{'|'.join(listed('after_ordinals'))})\b"
_ITEM_NUMBER = r"^[ \t]{0,8}[\d.]{1,8}"
_CLOSING = r"""(?:["'\p{Pe}\p{Pf}]|\[\w{1,4}\]|\^\d{1,3}){0,4}+"""  # Footnotes' marks too.
_OPENING = r"""["'\p{Ps}\p{Pi}¿¡]{0,2}[\p{Lu}\p{Lo}]"""
_NICKNAME = r"""\s++\((?:\p{Ll}+,? ){0,6}["“]"""
# A line is a sentence, as a table's row is, unless it plainly runs on into the next.
_WRAP = (
    r"(?<=[,，、]\r?|\b(?:the|an?|of|in|on|at|to|by|for|from|with|and|or)\r?)\n(?![-*•|\r\n])"
    r"|(?:(?<=[^\n]{40})\n|\n(?=[^\n]*[.!?](?!\S)))(?![\w ]{1,30}:)[ \t]*\p{Ll}"
)
_END = regex.compile(
    rf"(?:\.(?<!(?:{_ABBREVIATION}|{_ITEM_NUMBER})\.)(?!{_ORDINAL})|[!?؟।])"
    rf"(?!{_NICKNAME}){_CLOSING}(?=\s++{_OPENING})"
    rf"|[。！？]++{_CLOSING}|(?=\n)(?!{_WRAP}|{_NICKNAME})\n|\Z",
    regex.MULTILINE,
)


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each sentence starts and ends, without the spaces around it."""
    start = 0
    for end in _END.finditer(text):
        if sentence := text[start : end.end()].lstrip():
            start = end.end() - len(sentence)
            yield start, start + len(sentence.rstrip())
        start = end.end()


def sentences_of(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]
