"""Text files in whatever encoding they were saved."""

from pathlib import Path

import chardet
from chardet.output_names import PREFERRED_SUPERSET
from chardet.registry import lookup_encoding

from groundwire.errors import InputError
from groundwire.runtime.events import warn

MAX_FILE_BYTES = 100_000_000

# No option of chardet's takes UTF-8 with a stray byte for UTF-8.
# With every code page to choose from, a short Western text is taken for DOS, Thai or Czech.
_LIKELY_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{number}" for number in range(1250, 1258)),
    *("iso8859-1", "iso8859-15", "koi8-r", "mac-roman"),
    *("cp932", "euc-jp", "iso2022-jp", "gb18030", "big5", "euc-kr"),
)
_NO_GUESS = ("utf-8", "UTF-8-SIG", "UTF-16", "UTF-32")


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is over {MAX_FILE_BYTES // 10**6} MB. Split it up.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def read_text(path: Path, encoding: str | None = None) -> str:
    return decode(read_bytes(path), str(path), encoding)


def decode(content: bytes, place: str, encoding: str | None = None) -> str:
    """`encoding` takes the place of a guess. A folder that needs it holds Unicode files too."""
    found = chardet.detect(
        content, max_bytes=MAX_FILE_BYTES, include_encodings=_LIKELY_ENCODINGS, prefer_superset=True
    )["encoding"]
    used = found if not encoding or found in _NO_GUESS else encoding
    if used is None:
        raise InputError(f"{place} is not text. Save it as UTF-8.")
    try:
        text = content.decode(used, "replace")
    except (LookupError, UnicodeError) as error:
        raise InputError(f"{place} cannot be read: {used!r} is not a known encoding.") from error
    if not (encoding or content.isascii() or used.lower().startswith("utf")):
        warn(f"{place} is not valid UTF-8, and is read as {used}. If that is wrong, set encoding.")
    elif text.count("\ufffd") > content.count("\ufffd".encode()):
        warn(f"{place} has bytes that are not {used}. Each is read as \ufffd.")
    return text.removeprefix("\ufeff")


def declared(label: str | None) -> str | None:
    """What a page or an email means by a label: one that says Latin-1 has Windows' quotes too."""
    name = lookup_encoding(label) if label else None
    return PREFERRED_SUPERSET.get(name, name) if name else None
