"""How much a server takes on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    body_bytes: int = 10_000_000
    upload_bytes: int = 100_000_000
    files: int = 50
    silence_seconds: float = 60
    """The longest pause while a body arrives."""
    running: int | None = None
    """Questions at work at once, in each queue. Unset, it suits the model."""
    pending: int = 256
    """Requests at work or waiting for their turn. One more is refused."""
