"""Text files in whatever encoding they were saved."""

from pathlib import Path

import chardet

from groundwire.errors import InputError

MAX_FILE_BYTES = 100_000_000


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is over {MAX_FILE_BYTES // 10**6} MB. Split it up.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def read_text(path: Path) -> str:
    data = read_bytes(path)
    try:
        return data.decode(chardet.detect(data, max_bytes=MAX_FILE_BYTES)["encoding"] or "utf-8")
    except UnicodeError as error:
        raise InputError(f"{path} is not text. Save it as UTF-8.") from error
