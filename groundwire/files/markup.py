"""HTML and Markdown as headed sections of plain paragraphs."""

import re
from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import NamedTuple

import regex
from selectolax.lexbor import LexborHTMLParser, LexborNode

from groundwire.files.bare_tags import render

_UNSEEN = (
    "head, script, style, noscript, template, nav, svg, [hidden], a.headerlink, del, s, strike, "
    'body [style*="display:none" i], body [style*="display: none" i]'
)
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_LINES = {"li", "dt", "dd", "br", "tr", "ul", "ol", "dl"}
_BLOCKS = {
    *("p", "div", "section", "article", "aside", "main", "header", "footer", "blockquote"),
    *("figure", "figcaption", "caption", "details", "summary", "address", "form", "hr", "table"),
}
_SPACES = re.compile(r"\s+")
_WRAP_IN_CJK = regex.compile(r"(?<=[\p{scx=Han}\p{Hiragana}\p{Katakana}，；：])\n(?=\p{scx=Han})")
_READS_THE_SAME_UNRAISED = re.compile(r"st|nd|rd|th|\W*")
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w-]+:)(.*?)\n---[ \t]*(?:\n|$)", re.DOTALL)
_FRONT_TITLE = re.compile(r"^title:(.+)", re.MULTILINE)


class Section(NamedTuple):
    """Within a paragraph, each list item and each line of code has a line of its own."""

    headings: tuple[str, ...]  # The outermost first.
    paragraphs: list[str]


class _Heading(NamedTuple):
    level: int
    text: str


def unwrap(text: str) -> str:
    """One line, without a space where Chinese or Japanese was wrapped."""
    return _SPACES.sub(" ", _WRAP_IN_CJK.sub("", text))


def markdown_sections(markdown: str) -> tuple[str, list[Section]]:
    """The title, if the document has one, and the sections."""
    front = _FRONT_MATTER.match(markdown)
    named = _FRONT_TITLE.search(front[1]) if front else None
    body = markdown[front.end() :] if front else markdown
    title, sections = html_sections(render(body))
    return named[1].strip(" \"'") if named else title, sections


def html_sections(html: str) -> tuple[str, list[Section]]:
    """The title, if the page has one, and the sections."""
    page = LexborHTMLParser(html)
    title = _words(page.css_first("head > title"))
    for unseen in reversed(page.css(_UNSEEN)):
        unseen.decompose()
    for shifted in reversed(page.css("sup, sub")):
        shifted.replace_with(_raised(shifted) if shifted.tag == "sup" else _lowered(shifted))
    for listing in page.css('ol:not([reversed]):not([type]), ol:not([reversed])[type="1"]'):
        _number(listing)
    tops = page.css("h1")
    return title or _words(tops[0] if len(tops) == 1 else None), list(_sections(page.body))


def _raised(node: LexborNode) -> str:
    """Run into its neighbours, a power or a footnote's mark would make another number."""
    text = _words(node)
    link = node.parent.attributes.get("href") if node.parent else None
    if node.css_first("a") or (link or "").startswith("#") or text.startswith("["):
        return f"[{text.strip('[]')}]"
    if _READS_THE_SAME_UNRAISED.fullmatch(text):
        return text
    plain = text.lstrip("-−").isalnum() and not (node.next and node.next.text()[:1].isalnum())
    return f"^{text}" if plain else f"^({text})"


def _lowered(node: LexborNode) -> str:
    """H2O is written as people search for it; only digits that would join a number are marked."""
    text, before = _words(node), node.prev.text()[-1:] if node.prev else ""
    return f"_{text}" if text[:1].isdigit() and (not before or before.isdigit()) else text


def _number(listing: LexborNode) -> None:
    number = _integer(listing, "start", 1)
    for item in (child for child in listing.iter() if child.tag == "li"):
        number = _integer(item, "value", number)
        parts = item.traverse(include_text=True)
        if first := next((part for part in parts if (part.text_content or "").strip()), None):
            first.insert_before(f"{number}. ")
        number += 1


def _integer(node: LexborNode, attribute: str, default: int) -> int:
    value = node.attributes.get(attribute) or ""
    return int(value) if re.fullmatch(r"-?\d{1,9}", value) else default


def _sections(body: LexborNode | None) -> Iterator[Section]:
    """A heading with nothing under it is a statement, so it becomes a paragraph."""
    path: list[_Heading] = []
    paragraphs: list[str] = []
    pieces: list[str] = []

    def end_paragraph() -> None:
        lines = (" ".join(line.split()) for line in "".join(pieces).split("\n"))
        if paragraph := "\n".join(filter(None, lines)):
            paragraphs.append(paragraph)
        pieces.clear()

    for part in chain(_parts(body), [_Heading(0, "")]):
        if isinstance(part, str):
            pieces.append(part)
            continue
        end_paragraph()
        if part is None:
            continue
        headings = tuple(heading.text for heading in path)
        if paragraphs:
            yield Section(headings, paragraphs.copy())
        elif path and part.level <= path[-1].level:
            yield Section(headings[:-1], [headings[-1]])
        paragraphs.clear()
        path = [heading for heading in path if heading.level < part.level]
        path += [part] if part.text else []


def _parts(body: LexborNode | None) -> Iterator[str | _Heading | None]:
    """Text and headings in reading order, with None between paragraphs."""
    waiting: list[LexborNode | str | None] = [body]  # A stack, as pages nest too deep to recurse.
    while waiting:
        node = waiting.pop()
        if not isinstance(node, LexborNode):
            yield node
        elif node.is_text_node:
            yield unwrap(node.text_content or "")
        elif node.tag in _HEADINGS:
            yield _Heading(int(node.tag[1]), _words(node))
        elif node.tag == "pre":
            yield from ("\n", node.text(), None)
        elif node.tag == "table" and (rows := _labelled_rows(node)):
            for row in rows:
                yield from (None, row, None)
        else:
            edge = None if node.tag in _BLOCKS else _edge_within_paragraph(node)
            waiting += [edge, *reversed(list(node.iter(include_text=True))), edge]


def _edge_within_paragraph(node: LexborNode) -> str:
    if node.tag in ("td", "th"):
        return " "
    return "\n" if node.tag in _LINES else ""


def _labelled_rows(table: LexborNode) -> list[str]:
    """Each cell after its column's name, since a row must make sense away from its table."""
    rows = [
        [cell for cell in row.iter() if cell.tag in ("td", "th")]
        for group in table.iter()
        for row in group.iter()
        if row.tag == "tr"
    ]
    if len(rows) < 2 or any(cell.tag != "th" for cell in rows[0][1:]) or len(rows[0]) < 2:
        return []
    if any(cell.attributes.keys() & {"colspan", "rowspan"} for row in rows for cell in row):
        return []  # Counting cells would put values under the wrong names.
    names = [_words(cell) for cell in rows[0]]
    labelled = [_words(child) for child in table.iter() if child.tag == "caption"]
    for row in rows[1:]:
        cells = zip_longest(names, map(_words, row), fillvalue="")
        labelled.append("; ".join(f"{n}: {value}" if n else value for n, value in cells if value))
    return labelled


def _words(node: LexborNode | None) -> str:
    if node is None:
        return ""
    pieces = (
        part.text_content or "" if part.is_text_node else " " * (part.tag in _LINES | _BLOCKS)
        for part in node.traverse(include_text=True)
    )
    return " ".join("".join(pieces).split())
