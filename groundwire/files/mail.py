"""An email: who wrote to whom and when, and its body."""

from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import EmailMessage, MIMEPart
from typing import cast

from groundwire.files.html import html_parts
from groundwire.files.parts import File, Heading, Part, Title
from groundwire.files.plain import paragraphs
from groundwire.files.text import decode
from groundwire.runtime.events import warn

_HEADERS = ("From", "To", "Cc", "Date", "Subject")


def read(file: File) -> Iterator[Part]:
    content = file.content.removeprefix(b"\xef\xbb\xbf").lstrip()
    yield from _parts(message_from_bytes(content, policy=policy.default), file)


def _parts(message: EmailMessage, file: File) -> Iterator[Part]:
    subject = str(message["Subject"] or "")
    yield from (Title(subject), Heading(0, subject))
    yield "\n".join(f"{name}: {message[name]}" for name in _HEADERS if message[name])
    if body := message.get_body(("html", "plain")):
        yield from _body(body, file)
    for attached in message.iter_attachments():
        if attached.get_content_type() == "message/rfc822":
            yield from _parts(attached.get_content(), file)
        elif name := attached.get_filename():
            warn(f"The attachment {name} of {file.place} is not read. Save it as a file.")
        elif attached.get_content_maintype() == "text":  # The text goes on after a picture.
            yield from _body(attached, file)


def _body(body: MIMEPart, file: File) -> Iterator[Part]:
    content = cast(bytes, body.get_payload(decode=True))
    text = decode(content, file.place, body.get_content_charset() or file.encoding)
    text = "\n".join(text.splitlines())
    return html_parts(text) if body.get_content_subtype() == "html" else paragraphs(text)
