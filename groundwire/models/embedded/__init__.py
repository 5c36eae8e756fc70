"""The embedded model: run in this process, and steered so that it cannot break the schema."""

from groundwire.models.embedded.chat import LocalChat

__all__ = ["LocalChat"]
