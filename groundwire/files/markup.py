"""HTML and Markdown as headed sections of plain paragraphs."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

import regex
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser, LexborNode

_UNSEEN = "head, script, style, noscript, template, nav, svg, [hidden], a.headerlink"
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_LINES = {"li", "dt", "dd", "br", "tr", "ul", "ol", "dl"}
_BLOCKS = {
    *("p", "div", "section", "article", "aside", "main", "header", "footer", "blockquote"),
    *("figure", "figcaption", "caption", "details", "summary", "address", "form", "hr", "table"),
}
_SPACES = re.compile(r"\s+")
_WRAP_IN_CJK = regex.compile(r"(?<=[\p{scx=Han}\p{Hiragana}\p{Katakana}，；：])\n(?=\p{scx=Han})")
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w-]+:)(.*?)\n---[ \t]*(?:\n|$)", re.DOTALL)
_FRONT_TITLE = re.compile(r"^title:(.+)", re.MULTILINE)


class Section(NamedTuple):
    """Within a paragraph, each list item and each line of code has a line of its own."""

    heading: str
    paragraphs: list[str]


def unwrap(text: str) -> str:
    """One line, without a space where Chinese or Japanese was wrapped."""
    return _SPACES.sub(" ", _WRAP_IN_CJK.sub("", text))


def markdown_sections(markdown: str) -> tuple[str, list[Section]]:
    """The title, if the document has one, and the sections."""
    front = _FRONT_MATTER.match(markdown)
    named = _FRONT_TITLE.search(front[1]) if front else None
    body = markdown[front.end() :] if front else markdown
    title, sections = html_sections(MarkdownIt("commonmark").enable("table").render(body))
    return named[1].strip(" \"'") if named else title, sections


def html_sections(html: str) -> tuple[str, list[Section]]:
    """The title, if the page has one, and the sections."""
    page = LexborHTMLParser(html)
    title = _words(page.css_first("head > title"))
    for unseen in reversed(page.css(_UNSEEN)):
        unseen.decompose()
    sections = [Section("", [])]
    pieces: list[str] = []

    def end_paragraph() -> None:
        lines = (" ".join(line.split()) for line in "".join(pieces).split("\n"))
        if paragraph := "\n".join(filter(None, lines)):
            sections[-1].paragraphs.append(paragraph)
        pieces.clear()

    for part in _parts(page.body):
        if part is None:
            end_paragraph()
        elif isinstance(part, Section):
            end_paragraph()
            sections.append(part)
        else:
            pieces.append(part)
    end_paragraph()
    title = title or _words(page.css_first("h1"))
    return title, [section for section in sections if section.paragraphs]


def _parts(body: LexborNode | None) -> Iterator[str | Section | None]:
    """Text in reading order, with a new section at each heading and None between paragraphs."""
    waiting: list[LexborNode | str | None] = [body]  # A stack, as pages nest too deep to recurse.
    while waiting:
        node = waiting.pop()
        if not isinstance(node, LexborNode):
            yield node
        elif node.is_text_node:
            yield unwrap(node.text_content or "")
        elif node.tag in _HEADINGS:
            yield Section(_words(node), [])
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
