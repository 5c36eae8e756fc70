"""Checksums of an index's files. tantivy checks none, and on damage it may panic or find less."""

import json
import zlib
from pathlib import Path

_FILE = ".seal"
_BLOCK_BYTES = 1 << 20


def write_checksums(folder: Path) -> None:
    sums = {file.name: _checksum(file) for file in folder.glob("[!.]*")}
    (folder / _FILE).write_text(json.dumps(sums))


def outline(folder: Path) -> set[tuple[str, int, int]]:
    """Its files' sizes and times, which show at no cost that somebody has touched it."""
    try:
        found = ((file.name, file.stat()) for file in folder.glob("[!.]*"))
        return {(name, status.st_size, status.st_mtime_ns) for name, status in found}
    except OSError:
        return set()


def has_checksums(folder: Path) -> bool:
    return (folder / _FILE).exists()


def is_intact(folder: Path) -> bool:
    """Files that came later do not count: they are of an update that was never made."""
    try:
        sums = json.loads((folder / _FILE).read_bytes())
        return all(_checksum(folder / name) == sums[name] for name in sums)
    except (OSError, ValueError, TypeError):
        return False


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            checksum = zlib.crc32(block, checksum)
    return checksum
