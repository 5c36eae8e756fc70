"""The embedded model: run in this process, and steered so that it cannot break the schema."""

from groundwire.backends.local.chat import LocalChat

__all__ = ["LocalChat"]
