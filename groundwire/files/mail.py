"""An email: who wrote to whom and when, its body, and the files attached to it."""

import re
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import EmailMessage, MIMEPart
from typing import cast

from groundwire.files.html import html_parts
from groundwire.files.parts import File, Heading, Part, Title
from groundwire.files.plain import paragraphs
from groundwire.files.text import declared

_HEADERS = ("From", "To", "Cc", "Date", "Subject")


def read(file: File) -> Iterator[Part | File]:
    content = file.content.removeprefix(b"\xef\xbb\xbf").lstrip()
    yield from _message(message_from_bytes(content, policy=policy.default), file)


def _message(message: EmailMessage, file: File) -> Iterator[Part | File]:
    subject = str(message["Subject"] or "")
    yield from (Title(subject), Heading(0, subject))
    yield "\n".join(f"{name}: {message[name]}" for name in _HEADERS if message[name])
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
    return html_parts(text) if body.get_content_subtype() == "html" else paragraphs(text)
