"""Names lead from one page to the next: a film's page names its director, who has a page too."""

import regex

from groundwire.backends.search.terms import terms
from groundwire.schemas.evidence import Snippet

_NAME = r"\p{Lu}[\w'’&/.-]*(?:(?: (?:of|the|de|von|van|&))* [\p{Lu}\d][\w'’&/.-]*)*+"
_LONGEST_NAME = regex.compile(rf"{_NAME}(?: and {_NAME})*")
_SIDE = rf"(?:the )?[\"“]?\b{_NAME}[\"”]?"
_PAIR = regex.compile(rf"({_SIDE})(?:,? (?:and|or|versus|vs\.?) ({_SIDE})|(*SKIP)(*FAIL))")
_SENTENCE_START = regex.compile(r"(?<=^|\n|[.!?]\s)")
_AFTER_SUBJECT = regex.compile(r" \(|, | [>|–—-] ")
_WORD = regex.compile(r"(?V1)\p{Han}|[\w--\p{Han}]+")


def each_alone(question: str) -> list[str]:
    """A question about "A and B" or "A or B", asked of each."""
    pair = _PAIR.search(question)
    if pair is None:
        return []
    return [question[: pair.start()] + name + question[pair.end() :] for name in pair.groups()]


def other_names(snippet: Snippet) -> list[str]:
    """The names in a snippet, but for its page's own. They are told by their capitals."""
    own, text = set(terms(snippet["title"])), snippet["text"]
    names = (
        found[0].rstrip(".")
        for found in _LONGEST_NAME.finditer(text)
        if " " in found[0] or not _SENTENCE_START.match(text, found.start())
    )
    return [name for name in dict.fromkeys(names) if not own.issuperset(terms(name))]


def mentions(text: str, snippet: Snippet) -> bool:
    """Whether a text names the subject of the snippet's page."""
    subject = _subject(snippet)
    return bool(subject.strip()) and subject in _words(text)


def points_to(snippet: Snippet, other: Snippet) -> bool:
    return _subject(snippet) != _subject(other) and mentions(snippet["text"], other)


def _subject(snippet: Snippet) -> str:
    """A title without its qualifier, section or site: "Vertigo (film) - Wikipedia" is Vertigo."""
    return _words(_AFTER_SUBJECT.split(snippet["title"])[0])


def _words(text: str) -> str:
    return f" {' '.join(_WORD.findall(text))} "
