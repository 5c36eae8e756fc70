"""What a paper concludes. Its aim repeats a question's words, and so is found in its place."""

from collections.abc import Sequence

import regex

from groundwire.documents.model import Document
from groundwire.language.sentences import sentence_spans
from groundwire.retrieval.snippets import holding
from groundwire.schemas.evidence import Snippet

_LAST_SENTENCES = 3
_LONGEST = 1200
# OpenAlex keeps no paragraphs, and often no colon after a section's name.
_NAMED = r"(?:^|(?<=[.)] )|(?<=\n))(?i:{})(?:\s*[:.]\s*|\s+(?=\p{{Lu}}))"
_CONCLUDING = regex.compile(
    _NAMED.format(
        r"(?:\w+(?:['’]s?| and) ?)?conclusions?(?:(?: and |/)\w+(?: \w+)??)?|interpretation"
    )
)
_AFTERWORD = regex.compile(
    _NAMED.format(r"funding|key ?words|level of evidence|(?:\w+ ){0,2}registration(?: number)?")
    + r"|©|\bCopyright\b"
)


def conclusion_of(abstract: str) -> str:
    """The section of that name, or else the last few sentences."""
    named = [*_CONCLUDING.finditer(abstract)]
    text = abstract[named[-1].end() :] if named else abstract
    text = text[: end.start()] if (end := _AFTERWORD.search(text, 1)) else text
    spans = [*sentence_spans(text)]
    spans = spans[:_LAST_SENTENCES] if named else spans[-_LAST_SENTENCES:]
    while spans[1:] and spans[-1][1] - spans[0][0] > _LONGEST:
        spans.pop(-1 if named else 0)
    return text[spans[0][0] : spans[-1][1]][:_LONGEST] if spans else ""


def conclusions_to(chosen: Sequence[Snippet]) -> list[Snippet]:
    """That of the best paper, unless it has been chosen too."""
    return [
        holding(best, Document(text, []))
        for best in chosen[:1]
        if (text := best.get("conclusion")) and not any(text in each["text"] for each in chosen)
    ]
