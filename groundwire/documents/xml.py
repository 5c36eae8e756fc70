"""XML. Records are read as JSON's are, and an element with running text as a paragraph."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from lxml import etree

from groundwire.documents.json_data import parts_of
from groundwire.documents.parts import File, Part, stopping
from groundwire.documents.text import declared
from groundwire.errors import InputError

_DECLARATION = re.compile(r"""\s*<\?xml[^>]*?(?:encoding=["']([\w.-]+)[^>]*)?\?>""")
_OF_THE_FORMAT = "{http://www.w3.org/2001/XMLSchema-instance}"
_ENCODED = re.compile(r"[A-Za-z\d+/=\r\n]{1000,}")  # As a file within an electronic invoice is.


def read(file: File) -> Iterator[Part]:
    label = _DECLARATION.match(file.content[:200].decode("latin-1"))
    text = file._replace(encoding=file.encoding or declared(label and label[1])).text()
    start = found.end() if (found := _DECLARATION.match(text)) else 0
    try:
        root = tree_of(text[start:].encode("utf-8", "replace"))
    except etree.XMLSyntaxError as error:
        raise InputError(f"{file.place} is not well-formed XML: {error.msg[:200]}.") from None
    yield from parts_of(_data(root))


def tree_of(content: bytes) -> Any:
    """Nothing that it refers to is fetched or opened."""
    parser = etree.XMLParser(
        resolve_entities="internal", no_network=True, remove_comments=True, remove_pis=True
    )
    return etree.fromstring(content, parser)


def name_of(node: Any) -> str:
    return str(node.tag).rpartition("}")[2]


def _data(node: Any) -> Any:
    named = ((key, text) for key, text in node.items() if not key.startswith(_OF_THE_FORMAT))
    record: dict[str, Any] = {key.rpartition("}")[2]: text for key, text in named}
    if not len(node) or any((text or "").strip() for text in (node.text, *(e.tail for e in node))):
        text = "".join(node.itertext()).strip()
        text = "" if _ENCODED.fullmatch(text) else " ".join(text.split())
        if text and record:
            return f"{text} ({', '.join(' '.join(pair) for pair in record.items())})"
        return text or record or ""
    children: dict[str, list[Any]] = defaultdict(list)
    for child in stopping(node):
        children[name_of(child)].append(_data(child))
    for name, values in children.items():
        are_texts = all(isinstance(value, str) for value in values)
        many = [{name: value} for value in values] if are_texts else values
        record[name] = many if values[1:] else values[0]
    return record
