"""An email: who wrote to whom and when, its body, and the files attached to it."""

import re
from binascii import a2b_base64, a2b_qp
from collections.abc import Iterator
from email import policy
from email.message import EmailMessage, MIMEPart
from email.parser import BytesFeedParser
from itertools import groupby, islice
from operator import itemgetter
from typing import Any, cast

from groundwire.documents.dating import moment
from groundwire.documents.html import html_parts
from groundwire.documents.parts import File, Heading, Part, Published, Title, stopping
from groundwire.documents.plain import paragraphs
from groundwire.documents.text import declared
from groundwire.runtime.threads import checkpoint

_HEADERS = ("From", "Sender", "Reply-To", "To", "Cc", "Bcc", "Date", "Subject")
_BYTES_AT_ONCE = 100_000
_ENCODED_WORD = re.compile(rb"=\?([^?*\s]+)[^?\s]*\?([bq])\?([^?]*)\?=", re.IGNORECASE)
_BETWEEN_WORDS = re.compile(rb"(?<=\?=)\s+(?==\?)")


def read(file: File) -> Iterator[Part | File]:
    yield from _message(_parsed(file), file)


def read_body(file: File) -> Iterator[Part]:
    """Of a web archive, which has the form of a mail."""
    bodies = (part for part in _leaves(_parsed(file)) if part.get_content_maintype() == "text")
    for body in islice(bodies, 1):
        yield from _body(body, file)


class _Tolerant(policy.EmailPolicy):
    """Python's parser raises on some malformed headers. Those are left as they are written."""

    def header_fetch_parse(self, name: str, value: str) -> Any:
        checkpoint()
        try:
            return super().header_fetch_parse(name, value)
        except Exception:  # It raises IndexError, AttributeError and more.
            return value


def _parsed(file: File) -> EmailMessage:
    content = file.content.removeprefix(b"\xef\xbb\xbf").lstrip()
    parser = BytesFeedParser(policy=_Tolerant())
    for start in stopping(range(0, len(content), _BYTES_AT_ONCE)):
        parser.feed(content[start : start + _BYTES_AT_ONCE])
    return cast(EmailMessage, parser.close())


def _header(message: EmailMessage, name: str, mail: File) -> str:
    """As it is written. Parsing it as addresses would lose those after a semicolon."""
    values = (str(value) for key, value in message.raw_items() if key.lower() == name.lower())
    raw = ", ".join(values).encode("utf-8", "surrogateescape")
    labels = (declared(part.get_content_charset()) for part in message.walk())
    texts = []
    for label, pieces in groupby(_pieces(_BETWEEN_WORDS.sub(b"", raw)), itemgetter(0)):
        content = b"".join(piece for _, piece in pieces)  # A letter may be split between words.
        if not label and content.isascii() and b"\x1b" not in content:
            texts.append(content.decode())
            continue
        # Raw bytes are most likely in the encoding of the body.
        legacy = (each for each in labels if each and not each.lower().startswith(("utf", "ascii")))
        encoding = declared(label) or next(legacy, mail.encoding)
        texts.append(File(mail.place, content, encoding).text() if content else "")
    return " ".join("".join(texts).split())


def _pieces(header: bytes) -> Iterator[tuple[str | None, bytes]]:
    """Each with the label of its encoding, if it has one."""
    done = 0
    for word in _ENCODED_WORD.finditer(header):
        if word.start() > done:
            yield None, header[done : word.start()]
        done = word.end()
        try:
            quoted = word[2].lower() == b"q"
            content = a2b_qp(word[3], header=True) if quoted else a2b_base64(word[3] + b"==")
        except ValueError:
            yield None, word[0]
        else:
            yield word[1].decode("latin-1").lower(), content
    yield None, header[done:]


def opening(headers: dict[str, str]) -> Iterator[Part]:
    yield from (Title(headers["Subject"]), Heading(0, headers["Subject"]))
    yield Published(moment(headers["Date"]))
    yield "\n".join(f"{name}: {text}" for name, text in headers.items() if text)


def _message(message: EmailMessage, file: File) -> Iterator[Part | File]:
    yield from opening({name: _header(message, name, file) for name in _HEADERS})
    for part in sorted(_leaves(message), key=_is_forwarded):
        kind, name = part.get_content_maintype(), part.get_filename()
        if _is_forwarded(part):
            yield from _message(part.get_content(), file)
        elif kind == "text" and not name:  # The body, which may go on after a picture.
            yield from _body(part, file)
        elif not _is_ornament(part):
            yield _as_file(part, name or "unnamed", file)


def _leaves(part: MIMEPart) -> Iterator[MIMEPart]:
    """Of alternatives only one is read: the one that shows most."""
    if part.get_content_maintype() != "multipart":
        yield part
    elif part.get_content_subtype() == "alternative":
        shown = [each for each in part.iter_parts() if each.get_body(("html",)) is not None]
        for each in (shown or list(part.iter_parts()))[:1]:
            yield from _leaves(each)
    else:
        yield from (leaf for each in part.iter_parts() for leaf in _leaves(each))


def _is_forwarded(part: MIMEPart) -> bool:
    return part.get_content_type() == "message/rfc822"


def _is_ornament(part: MIMEPart) -> bool:
    """A picture within the body, such as a logo, or a digital signature."""
    is_shown = part.get_content_maintype() == "image" and not part.is_attachment()
    return (is_shown and "Content-ID" in part) or part.get_content_subtype().endswith("-signature")


def _as_file(part: MIMEPart, name: str, mail: File) -> File:
    content = cast(bytes, part.get_payload(decode=True) or b"")
    return File(name, content, declared(part.get_content_charset()) or mail.encoding)


def _body(body: MIMEPart, mail: File) -> Iterator[Part]:
    text = _as_file(body, mail.place, mail).text()
    if str(body.get_param("delsp")).lower() == "yes":  # A line may then end within a word.
        text = re.sub(r" \n(?:>+ ?)?", "", text)
    return (
        html_parts(text, mail._replace(folder=None))
        if body.get_content_subtype() == "html"
        else paragraphs(text)
    )
