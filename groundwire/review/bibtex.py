"""Papers as BibTeX entries."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote

_ESCAPES = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "#$%&_"},
        # BibTeX counts a brace even after a backslash.
        **{"{": r"\textbraceleft{}", "}": r"\textbraceright{}", "\\": r"\textbackslash{}"},
        **{"~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
        **{"<": r"\textless{}", ">": r"\textgreater{}"},
    }
)
_NO_PERSONS_NAME = re.compile(
    r",|\band\b|^others$|\b(?:Group|Consortium|Collaboration|Team)\b", re.I
)
_IN_AN_ADDRESS = "/:;()[]<>@!*'+,=?&#%"


def bibtex(works: Mapping[str, Mapping[str, Any]]) -> str:
    """`works` are by their addresses."""
    entries, keys = [], Counter[str]()
    for url, work in works.items():
        keys[key := _key(work)] += 1
        key += f"-{keys[key]}" if keys[key] > 1 else ""
        fields = "".join(f"  {name} = {{{text}}},\n" for name, text in _fields(url, work) if text)
        entries.append(f"@{'article' if work['venue'] else 'misc'}{{{key},\n{fields}}}\n")
    return "\n".join(entries)


def _fields(url: str, work: Mapping[str, Any]) -> Iterator[tuple[str, object]]:
    names = (f"{{{_text(e)}}}" if _NO_PERSONS_NAME.search(e) else _text(e) for e in work["authors"])
    yield "author", " and ".join(names)
    yield "title", work["title"] and f"{{{_text(work['title'])}}}"  # So that its capitals stay.
    yield "journal", _text(work["venue"] or "")
    yield "year", work["year"]
    # These two are read letter for letter, and so cannot be escaped.
    yield "doi", quote(work["doi"] or "", _IN_AN_ADDRESS)
    yield "url", quote(url, _IN_AN_ADDRESS)


def _text(text: str) -> str:
    return " ".join(text.split()).translate(_ESCAPES)


def _key(work: Mapping[str, Any]) -> str:
    """Such as muller2019sleep."""

    def words(text: str) -> list[str]:
        letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
        return re.findall(r"[a-z]+", letters.lower())

    surname = words("".join(work["authors"][:1]))[-1:] or ["paper"]
    subject = [word for word in words(work["title"] or "") if len(word) > 3][:1]
    return "".join([*surname, str(work["year"] or ""), *subject])
