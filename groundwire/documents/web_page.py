"""A fetched page's main text, without the menus, banners and lists of links around it."""

import re
from collections.abc import Iterator
from email.message import Message

from selectolax.lexbor import LexborNode

from groundwire.documents import html, plain
from groundwire.documents.html.dates import published
from groundwire.documents.model import Document
from groundwire.documents.parts import File, Part, Published
from groundwire.documents.reading import document_of
from groundwire.documents.text import declared
from groundwire.errors import InputError
from groundwire.runtime.threads import checkpoint

_AROUND = (
    "script, style, nav, aside, footer, dialog, button, select, input, [aria-hidden=true], "
    "[role=navigation], [role=banner], [role=contentinfo], [role=complementary], [role=dialog]"
)
_NAMED_AROUND = re.compile(
    r"(?:^|[\s_-])(?:cookies?|consent|sidebar|breadcrumbs?|navbar|navbox|menu|footer|share|related"
    r"|newsletter|comments|advert\w*|ads?|editsection)(?:$|[\s_-])",
    re.IGNORECASE,
)


def read_web_page(content: bytes, content_type: str, name: str) -> Document:
    header = Message()
    header["Content-Type"] = content_type or "text/html"
    kind = header.get_content_type()
    file = File(name, content, declared(header.get_content_charset()))
    if content.startswith(b"%PDF-"):
        from groundwire.documents import pdf

        return document_of(file, pdf.read(file, ocr=False))
    if kind in ("text/html", "application/xhtml+xml"):
        return document_of(file, _main_parts(file), is_a_page=True)
    if kind.startswith("text/"):
        return document_of(file, plain.read(file))
    raise InputError(f"{name} is {kind}, not a page, a PDF or text.")


def _main_parts(file: File) -> Iterator[Part]:
    page = html.visible_page(html.html_of(file), file)
    yield Published(published(page))
    if page.body is None:
        return
    for node in html.within(page.body, _AROUND):
        node.decompose()
    whole = _size(page.body)
    marked = [node for node in page.css("main, article, [role=main]") if _size(node) > whole / 2]
    main = marked[0] if marked else page.body
    for node in html.within(main, "div, section, header, ul, span[class]"):
        # A wrapper of the whole text may well be called "with-sidebar".
        if _is_around(node) and _size(node) < whole / 2:
            node.decompose()
    yield from html.page_parts(page, main)


def _is_around(node: LexborNode) -> bool:
    if _NAMED_AROUND.search(f"{node.id or ''} {node.attributes.get('class') or ''}"):
        return True
    links = node.css("a[href]") if node.tag in ("ul", "header") else []
    return len(links) > 2 and sum(map(_size, links)) > 0.8 * _size(node)


def _size(node: LexborNode) -> int:
    checkpoint()
    return len(node.text(strip=True))
