"""HTML, as a reader sees it."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from groundwire.documents.html.dates import published
from groundwire.documents.html.looks import remove_unseen
from groundwire.documents.html.nesting import check_nesting
from groundwire.documents.labelled import LONGEST_VALUE, MOST_FORM_ROWS, are_fields
from groundwire.documents.numbering import numeral
from groundwire.documents.parts import (
    File,
    Grid,
    GridCell,
    Heading,
    Labelled,
    Part,
    Published,
    Title,
    lowered,
    raised,
)
from groundwire.documents.text import declared
from groundwire.documents.unseen import warn_of_unseen
from groundwire.documents.wrapping import unwrap
from groundwire.runtime.threads import checkpoint

# A page whose label can be read this way is not in UTF-16, whatever it says.
_CHARSET = re.compile(r"""<meta[^>]+charset=["' ]*+(?!utf-?16)([\w:.-]+)""", re.IGNORECASE)


def _styled(tags: str, *rules: str) -> str:
    spellings = {spelling for rule in rules for spelling in (rule, rule.replace(":", ": "))}
    return ", ".join(f'{tags}[style*="{spelling}" i]' for spelling in sorted(spellings))


_NOT_TEXT = "head, script, style, noscript, template, nav, svg, a.headerlink, rt, rp, annotation"
# Companies' filings lift a footnote's mark by its position.
_RAISED = f"sup, msup > :first-child + *, {_styled('', 'vertical-align:super')}, " + _styled(
    ':is(span, font)[style*="relative" i]', ";top:-", " top:-"
)
_FIELDS = "input:not([type=hidden i], [type=password i], [type=submit i]), select"
_LAYOUT = "table, h1, h2, h3, pre"  # A table that holds these arranges a page, not data.
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_LINES = {"li", "dt", "dd", "br", "tr", "ul", "ol", "dl"}
_BLOCKS = {
    *("p", "div", "section", "article", "aside", "main", "header", "footer", "blockquote"),
    *("figure", "figcaption", "caption", "details", "summary", "address", "form", "hr", "table"),
    *("td", "th"),
}
_APART = _LINES | _BLOCKS
_MOST_COLUMNS = 1000


def read(file: File) -> Iterator[Part]:
    yield from html_parts(html_of(file), file)


def html_of(file: File) -> str:
    label = _CHARSET.search(file.content[:2048].decode("latin-1"))
    return file._replace(encoding=file.encoding or declared(label[1] if label else None)).text()


def html_parts(html: str, file: File) -> Iterator[Part]:
    """`file` is the one that holds this HTML, or that it was made from."""
    page = visible_page(html, file)
    del html
    yield Published(published(page))
    yield from page_parts(page, page.body)


def visible_page(html: str, file: File) -> LexborHTMLParser:
    check_nesting(html)
    page = LexborHTMLParser(html)
    if remove_unseen(page, file):
        warn_of_unseen(file.place)
    return page


def page_parts(page: LexborHTMLParser, body: LexborNode | None) -> Iterator[Part]:
    yield Title(_words(page.css_first("head > title")))
    if body is None:
        return
    for other in within(body, _NOT_TEXT):
        other.decompose()
    for shifted in within(body, f"sub, msub > :first-child + *, {_RAISED}"):
        shifted.replace_with(_shifted(shifted))
    for below in body.css("mfrac > :first-child + *"):
        below.insert_before("/")
    for field in within(body, _FIELDS):
        field.replace_with(f" {_entered(field)} ")
    for listing in body.css("ol:not([reversed])"):
        _number(listing)
    tops = body.css("h1")
    yield Title(_words(tops[0] if len(tops) == 1 else None))
    pieces: list[str] = []
    for piece in _pieces(body):
        if isinstance(piece, str):
            pieces.append(piece)
            continue
        lines = (" ".join(line.split()) for line in "".join(pieces).split("\n"))
        yield "\n".join(filter(None, lines))
        pieces.clear()
        if piece is not None:
            yield piece


def within(body: LexborNode, selector: str) -> Iterator[LexborNode]:
    """The innermost first, and each once, so that none is touched after it is removed."""
    found = {node.mem_id: node for node in body.css(selector) if node.mem_id != body.mem_id}
    for node in reversed(found.values()):
        checkpoint()
        yield node


def _shifted(node: LexborNode) -> str:
    text = _words(node)
    if node.tag == "sub" or (node.parent and node.parent.tag == "msub"):
        return lowered(text, node.prev.text() if node.prev else "")
    link = node.parent.attributes.get("href") if node.parent else None
    if node.css_first("a") or (link or "").startswith("#"):
        return f"[{text.strip('[]')}]"
    return raised(text, node.next.text() if node.next else "")


def _entered(field: LexborNode) -> str:
    if field.tag == "select":
        return _words(field.css_first("option[selected]"))
    if (field.attributes.get("type") or "").lower() in ("checkbox", "radio"):
        return "☒" if "checked" in field.attributes else "☐"
    return field.attributes.get("value") or ""


def _number(listing: LexborNode) -> None:
    number = _integer(listing, "start", 1)
    for item in (child for child in listing.iter() if child.tag == "li"):
        checkpoint()
        number = _integer(item, "value", number)
        parts = item.traverse(include_text=True)
        if first := next((part for part in parts if (part.text_content or "").strip()), None):
            first.insert_before(f"{numeral(number, listing.attributes.get('type') or '1')}. ")
        number += 1


def _integer(node: LexborNode, attribute: str, default: int) -> int:
    value = node.attributes.get(attribute) or ""
    return int(value) if re.fullmatch(r"-?\d{1,9}", value) else default


def _pieces(body: LexborNode) -> Iterator[str | Heading | Grid | Labelled | None]:
    """In reading order, with None between paragraphs."""
    waiting: list[LexborNode | str | None] = [None, body]  # Pages nest too deep to recurse.
    while waiting:
        checkpoint()
        node = waiting.pop()
        if not isinstance(node, LexborNode):
            yield node
        elif node.is_text_node:
            yield unwrap(node.text_content or "")
        elif node.tag in _HEADINGS:
            yield Heading(int(node.tag[1]), _words(node))
        elif node.tag == "dl" and (pairs := _pairs(node)):
            yield from pairs
        elif node.tag == "pre":
            yield from ("\n", node.text(), None)
        elif node.tag == "table" and (table := _table(node)):
            yield table
        else:
            edge = None if node.tag in _BLOCKS else "\n" * (node.tag in _LINES)
            waiting += [edge, *reversed(list(node.iter(include_text=True))), edge]


def _pairs(listing: LexborNode) -> list[Labelled]:
    """Of a list of terms, if each has one short value."""
    items = [
        e for child in listing.iter() for e in (child.iter() if child.tag == "div" else [child])
    ]
    if [item.tag for item in items] != ["dt", "dd"] * (len(items) // 2):
        return []
    cells = [GridCell(_words(item)) for item in items]
    if not all(0 < len(cell.text) <= LONGEST_VALUE for cell in cells):
        return []
    return list(map(Labelled, zip(cells[::2], cells[1::2], strict=True)))


def _table(table: LexborNode) -> Grid | None:
    groups = sorted(table.iter(), key=lambda group: group.tag == "tfoot")
    if any(group.css_first(_LAYOUT) for group in groups):
        return None
    rows: list[list[GridCell]] = []
    for group in groups:
        lines = [row for row in group.iter() if row.tag == "tr"]
        rows += (
            [
                _cell(cell, group.tag == "thead", len(rows) < 5, len(lines) - number)
                for cell in row.iter()
                if cell.tag in ("td", "th")
            ]
            for number, row in enumerate(lines)
        )
    caption = " ".join(_words(group) for group in groups if group.tag == "caption")
    if not rows or max(map(len, rows)) < 2:
        return None
    if len(rows) <= MOST_FORM_ROWS and are_fields([_words(e, "\n") for e in table.css("td, th")]):
        return None
    return Grid(rows, caption)


def _cell(cell: LexborNode, in_head: bool, near_top: bool, rows_left: int) -> GridCell:
    checkpoint()
    text = _words(cell)
    heads = in_head or cell.tag == "th"
    heads = heads or (near_top and text == _words(cell.css_first("b, strong")))
    if not cell.attributes:
        return GridCell(text, heads)
    across = min(max(_integer(cell, "colspan", 1), 1), _MOST_COLUMNS)
    return GridCell(text, heads, across, min(_integer(cell, "rowspan", 1) or rows_left, rows_left))


def _words(node: LexborNode | None, between_lines: str = " ") -> str:
    if node is None:
        return ""
    if (
        (only := node.child) and only.is_text_node and not only.next
    ):  # As in most of a table's cells.
        return unwrap(only.text_content or "").strip()
    pieces = (
        part.text_content or "" if part.is_text_node else "\0" * (part.tag in _APART)
        for part in node.traverse(include_text=True)
    )
    lines = (unwrap(line).strip() for line in "".join(pieces).split("\0"))
    return between_lines.join(filter(None, lines))
