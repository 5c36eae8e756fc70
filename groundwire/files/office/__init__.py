"""Word, PowerPoint and Excel files, each a zip of XML."""

import io
from zipfile import ZipFile

from groundwire.errors import InputError
from groundwire.files.parts import File

MAX_UNPACKED_BYTES = 500_000_000
MAX_XML_BYTES = 100_000_000  # As a tree, XML takes ten times its size.

SHIFTS = {"superscript": 1, "subscript": -1}

_OLD_OR_ENCRYPTED = b"\xd0\xcf\x11\xe0"


def package(file: File) -> io.BytesIO:
    """The file, once it is known to unpack to a bearable size."""
    if file.content.startswith(_OLD_OR_ENCRYPTED):
        raise InputError(
            f"{file.place} needs a password, or is in the format of Office 2003. "
            "Save a copy without one, in today's format."
        )
    content = io.BytesIO(file.content)
    members = ZipFile(content).infolist()
    xml = [each for each in members if each.filename.endswith((".xml", ".rels"))]
    for some, limit, what in ((members, MAX_UNPACKED_BYTES, ""), (xml, MAX_XML_BYTES, " of XML")):
        if sum(each.file_size for each in some) > limit:
            raise OverflowError(f"it unpacks to over {limit // 10**6} MB{what}")
    return content
