"""A message that Outlook saved."""

from collections.abc import Iterator
from typing import Any

from oxmsg import Message

from groundwire.documents.dating import moment
from groundwire.documents.html import html_parts
from groundwire.documents.mail import opening
from groundwire.documents.model import Gap
from groundwire.documents.parts import File, Part
from groundwire.documents.plain import paragraphs

_RECIPIENT_TYPE, _CONTENT_ID = 0x0C15, 0x3712
_ROLES = {1: "To", 2: "Cc", 3: "Bcc"}


def read(file: File) -> Iterator[Part | File]:
    message = Message.load(file.content)
    headers = {"From": message.sender or ""}
    for number, role in _ROLES.items():
        own = (
            e
            for e in message.recipients
            if (e.properties.int_prop_value(_RECIPIENT_TYPE) or 1) & 3 == number
        )
        headers[role] = ", ".join(map(_address, own))
    # Only the header has the sender's own time of day.
    sent = day.isoformat(" ", "minutes") if (day := moment(message.sent_date)) else ""
    headers |= {"Date": message.message_headers.get("Date") or sent, "Subject": message.subject}
    yield from opening(headers)
    if html := message.html_body:
        yield from html_parts(html, file._replace(folder=None))
    elif message.body is not None:
        yield from paragraphs(message.body.replace("\r\n", "\n"))
    else:
        yield Gap(f"The body of {file.place} is not read. Save the message as eml.")
    for attached in message.attachments:
        name, kind = attached.file_name or "unnamed", attached.mime_type or ""
        if not attached.attached_by_value:
            yield Gap(f"A message or a link that is attached to {file.place} is not read.")
        elif not (kind.startswith("image/") and attached.properties.str_prop_value(_CONTENT_ID)):
            yield File(name, attached.file_bytes or b"", file.encoding)


def _address(recipient: Any) -> str:
    name, address = recipient.name, recipient.email_address
    return f"{name} <{address}>" if name and address and name != address else name or address
