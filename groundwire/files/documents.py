"""Markdown, text, HTML and PDF files, as the words that a reader would see."""

import io
import logging
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from groundwire.errors import InputError
from groundwire.files.markup import Section, html_sections, markdown_sections, unwrap
from groundwire.files.text import read_bytes, read_text
from groundwire.runtime.events import warn

MAX_DOCUMENT_CHARACTERS = 10_000_000
MAX_NESTING = 5000

_BLANK_LINE = re.compile(r"\n\s*\n")
_CONTAINER = re.compile(
    r"<(/?)(?:div|span|section|article|blockquote|[uod]l|su[bp])\b", re.IGNORECASE
)
_LIST_ITEM = re.compile(r"([-*•]|\d+[.)])\s")
_WRAPPED_BYTES = 40

# pypdf logs each repair that it makes, which Python would print to the terminal.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Document:
    title: str
    sections: list[Section]

    @property
    def text(self) -> str:
        """The paragraphs, with a blank line between them."""
        return "\n\n".join(text for section in self.sections for text in section.paragraphs)


def find_documents(folder: Path) -> list[Path]:
    """Every document under `folder`, in order, but for hidden ones and `node_modules`."""

    def unlisted(error: OSError) -> None:
        warn(f"{error.filename} cannot be read: {error.strerror}.")

    found: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=unlisted):
        folders[:] = [name for name in folders if name[0] != "." and name != "node_modules"]
        paths = (Path(parent, name) for name in names if name[0] != ".")
        found += (path for path in paths if path.suffix.lower() in _READERS)
    return sorted(found, key=str)


def read_document(path: Path) -> Document:
    """The title is the document's own, or else a file name that has letters."""
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise InputError(f"{path} is not a document. Use one of {', '.join(_READERS)}.")
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises where access is denied.
        raise InputError(f"{path} cannot be read: it is not a file that can be opened.")
    title, sections = reader(path)
    if not any(section.paragraphs for section in sections):
        raise InputError(f"{path} holds no text. Remove it, or save it again with its text.")
    name = path.stem if any(map(str.isalpha, path.stem)) else ""
    return Document(title or name, sections)


def _within_limit(path: Path, characters: int) -> None:
    if characters > MAX_DOCUMENT_CHARACTERS:
        raise InputError(f"{path} has over {MAX_DOCUMENT_CHARACTERS:,} characters. Split it up.")


def _decoded(path: Path) -> str:
    text = read_text(path)
    _within_limit(path, len(text))
    return "\n".join(text.splitlines())


def _markup(path: Path) -> str:
    """An HTML parser takes time in the square of a page's depth."""
    text = _decoded(path)
    depths = accumulate(-1 if closes else 1 for closes in _CONTAINER.findall(text))
    if max(depths, default=0) > MAX_NESTING:
        raise InputError(f"{path} nests over {MAX_NESTING:,} elements deep. Close its tags.")
    return text


def _paragraphs(text: str) -> Iterator[str]:
    """A line break stays only where it is meant: after a short line, or before a list item."""
    for block in _BLANK_LINE.split(text):
        runs: list[list[str]] = []
        for line in filter(None, map(str.strip, block.splitlines())):
            full = runs and len(runs[-1][-1].encode(errors="replace")) >= _WRAPPED_BYTES
            if not full or _LIST_ITEM.match(line):
                runs.append([])
            runs[-1].append(line)
        if runs:
            yield "\n".join(unwrap("\n".join(run)) for run in runs)


def _read_plain(path: Path) -> tuple[str, list[Section]]:
    return "", [Section((), list(_paragraphs(_decoded(path))))]


def _read_pdf(path: Path) -> tuple[str, list[Section]]:
    from pypdf import PdfReader
    from pypdf.errors import FileNotDecryptedError

    content = read_bytes(path)
    pages: list[str] = []
    characters = 0
    try:
        pdf = PdfReader(io.BytesIO(content))
        title = str(pdf.metadata.title or "") if pdf.metadata else ""
        for page in pdf.pages:
            pages.append(page.extract_text().strip())
            characters += len(pages[-1])
            _within_limit(path, characters)
    except InputError:
        raise
    except FileNotDecryptedError as error:
        raise InputError(f"{path} needs a password. Save a copy without one.") from error
    except Exception as error:  # A damaged file can make pypdf raise nearly anything.
        raise InputError(f"{path} cannot be read as a PDF: {error}.") from error
    if not characters:
        raise InputError(f"{path} holds no text. If it is a scan, run OCR on it.")
    return title.strip(), [Section((), list(_paragraphs("\n".join(pages))))]


def _read_markdown(path: Path) -> tuple[str, list[Section]]:
    return markdown_sections(_markup(path))


def _read_html(path: Path) -> tuple[str, list[Section]]:
    return html_sections(_markup(path))


_READERS: dict[str, Callable[[Path], tuple[str, list[Section]]]] = {
    ".md": _read_markdown,
    ".markdown": _read_markdown,
    ".mdx": _read_markdown,
    ".txt": _read_plain,
    ".rst": _read_plain,
    ".html": _read_html,
    ".htm": _read_html,
    ".pdf": _read_pdf,
}
