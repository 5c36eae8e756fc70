"""Word, PowerPoint and Excel files, each a zip of XML."""

import io
import re
from zipfile import ZipFile

from groundwire.documents.parts import File
from groundwire.errors import InputError
from groundwire.runtime.threads import checkpoint

MAX_UNPACKED_BYTES = 500_000_000
MAX_XML_BYTES = 100_000_000  # As a tree, XML takes ten times its size.

PAGE_NUMBER = re.compile(r"(?:page|of|[\W\d])*", re.IGNORECASE)
SHIFTS = {"superscript": 1, "subscript": -1}

_OLD_OR_ENCRYPTED = b"\xd0\xcf\x11\xe0"
_STRICT = re.compile(rb"""(?<=["'])http://purl\.oclc\.org/ooxml/(\w+)/""")
_TRANSITIONAL = rb"http://schemas.openxmlformats.org/\1/2006/"


class _Stoppable(io.BytesIO):
    """The libraries read as they parse, so each read is a chance to stop them."""

    def read(self, size: int | None = -1) -> bytes:
        checkpoint()
        return super().read(size)


def package(file: File) -> io.BytesIO:
    """The file, once it is known to unpack to a bearable size."""
    if file.content.startswith(_OLD_OR_ENCRYPTED):
        raise InputError(
            f"{file.place} needs a password, or is in the format of Office 2003. "
            "Save a copy without one, in today's format."
        )
    members = ZipFile(io.BytesIO(file.content)).infolist()
    xml = [each for each in members if each.filename.endswith((".xml", ".rels"))]
    for some, limit, what in ((members, MAX_UNPACKED_BYTES, ""), (xml, MAX_XML_BYTES, " of XML")):
        if sum(each.file_size for each in some) > limit:
            raise OverflowError(f"it unpacks to over {limit // 10**6} MB{what}")
    return transitional(file.content)


def transitional(content: bytes) -> io.BytesIO:
    """The libraries cannot open Strict Open XML, which is the same under other namespaces."""
    given = ZipFile(_Stoppable(content))
    if "_rels/.rels" not in given.namelist() or not _STRICT.search(given.read("_rels/.rels")):
        return _Stoppable(content)
    with ZipFile(translated := _Stoppable(), "w") as made:
        for name in dict.fromkeys(given.namelist()):
            part, is_xml = given.read(name), name.endswith((".xml", ".rels"))
            made.writestr(name, _STRICT.sub(_TRANSITIONAL, part) if is_xml else part)
    return translated
