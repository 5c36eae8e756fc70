"""The bytes of each token. Decoding tokens singly would garble characters that span several."""

import re
from collections.abc import Callable

from tokenizers import Tokenizer

from groundwire.text import encodable

_BYTE_TOKEN = re.compile(r"<0x([0-9A-F]{2})>")


class Vocabulary:
    def __init__(self, tokenizer: Tokenizer) -> None:
        added = tokenizer.get_added_tokens_decoder()
        byte_level = "ByteLevel" in repr(tokenizer.decoder)
        decode = _byte_level() if byte_level else _sentencepiece
        self.pieces: dict[int, bytes] = {
            token: decode(name)
            for name, token in tokenizer.get_vocab().items()
            if token not in added
        }
        """Control tokens have no entry, so they are never written."""
        self.escapes = [token for token, piece in self.pieces.items() if b"\\" in piece]
        self._tokens = {piece: token for token, piece in self.pieces.items()}
        self._longest = max(map(len, self._tokens))
        controls = [re.escape(token.content) for token in added.values() if token.special]
        self._controls = re.compile("|".join(controls) or "(?!)")

    def spell(self, text: bytes) -> list[int] | None:
        """Few tokens whose bytes are exactly `text`, or None if the vocabulary lacks a byte."""
        tokens, at = [], 0
        while at < len(text):
            starts = (text[at:end] for end in range(min(at + self._longest, len(text)), at, -1))
            piece = next((start for start in starts if start in self._tokens), None)
            if piece is None:
                return None
            tokens.append(self._tokens[piece])
            at += len(piece)
        return tokens

    def inert(self, text: str) -> str:
        """Text that spells no control token, so that it cannot end its turn and open another."""
        text = encodable(text)
        return self._controls.sub(lambda control: f"{control[0][0]} {control[0][1:]}", text)


def _byte_level() -> Callable[[str], bytes]:
    """Byte-level BPE writes a printable byte as itself, and the others from U+0100 on."""
    printable = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
    moved = dict(enumerate((byte for byte in range(256) if byte not in printable), 0x100))
    return lambda name: name.translate(moved).encode("latin-1")


def _sentencepiece(name: str) -> bytes:
    if byte := _BYTE_TOKEN.fullmatch(name):
        return bytes.fromhex(byte[1])
    return name.replace("▁", " ").encode()
