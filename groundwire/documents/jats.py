"""A paper in JATS, the XML of journals. It differs from HTML mostly in its tags' names."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from groundwire.documents.html import html_parts
from groundwire.documents.model import Document
from groundwire.documents.parts import File, Part
from groundwire.documents.reading import document_of
from groundwire.documents.xml import name_of, tree_of

_AS_IN_HTML = {"p", "sub", "sup", "table", "thead", "tbody", "tr", "td", "th"}
_RENAMED = {
    **dict.fromkeys(["sec", "abstract", "body", "table-wrap", "fig", "caption", "fn"], "div"),
    **{"list": "ul", "list-item": "li", "break": "br", "bold": "b", "strike": "s"},
}
# Other papers' titles would be taken for this one's findings.
_LEFT_OUT = ("ref-list", "tex-math", "object-id", "supplementary-material")


def read_article(content: bytes, name: str) -> Document:
    file = File(name, content)
    return document_of(file, _parts(file), is_a_page=True)


def _runs_into_a_word(mark: Any) -> bool:
    """Then it is printed raised, and would otherwise make another number."""
    before = mark.getparent().text if mark.getprevious() is None else mark.getprevious().tail
    return (mark.text or "").isdigit() and (before or "")[-1:].isalnum()


def _parts(file: File) -> Iterator[Part]:
    article, page = tree_of(file.content), etree.Element("html")
    etree.strip_elements(article, *_LEFT_OUT, with_tail=False)
    page.extend(article.xpath("front//abstract | body | floats-group"))
    for node in page.iterdescendants():
        tag = name_of(node)
        if tag == "xref" and _runs_into_a_word(node):
            tag = "sup"
        node.tag = tag if tag in _AS_IN_HTML else _RENAMED.get(tag, "span")
    yield from html_parts(etree.tostring(page, method="html", encoding="unicode"), file)
