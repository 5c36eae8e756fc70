"""Text files in whatever encoding they were saved."""

from pathlib import Path

from charset_normalizer import from_bytes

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
    decoded = from_bytes(read_bytes(path)).best()
    if decoded is None:
        raise InputError(f"{path} is not text. Save it as UTF-8.")
    return str(decoded)
