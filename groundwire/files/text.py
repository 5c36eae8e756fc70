"""Text files in whatever encoding they were saved."""

from pathlib import Path

import chardet

from groundwire.errors import InputError
from groundwire.runtime.events import warn

MAX_FILE_BYTES = 100_000_000

# With every code page to choose from, a short Western text is taken for DOS, Thai or Czech.
_LIKELY_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{number}" for number in range(1250, 1258)),
    *("iso8859-1", "iso8859-15", "koi8-r", "mac-roman"),
    *("cp932", "euc-jp", "iso2022-jp", "gb18030", "big5", "euc-kr"),
)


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
    used = encoding or _guess(content)
    try:
        text = content.decode(used, "replace" if encoding else "strict")
    except UnicodeError as error:
        raise InputError(f"{place} is not text. Save it as UTF-8.") from error
    except LookupError as error:
        raise InputError(f"{place} cannot be read: {used!r} is not a known encoding.") from error
    if encoding and "\ufffd" in text:
        warn(f"{place} has bytes that are not {encoding}. Each is read as \ufffd.")
    elif not encoding and not used.lower().startswith(("utf", "ascii")):
        warn(f"{place} is not valid UTF-8, and is read as {used}. If that is wrong, set encoding.")
    return text.removeprefix("\ufeff")


def _guess(content: bytes) -> str:
    found = chardet.detect(content, max_bytes=MAX_FILE_BYTES, include_encodings=_LIKELY_ENCODINGS)
    return found["encoding"] or "utf-8"
