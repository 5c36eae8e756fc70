"""What `serve` and `mcp` share: the extra that they need, and their log."""

import logging
from importlib.util import find_spec

from groundwire.cli.terminal import one_line, printable
from groundwire.errors import SettingsError


def prepare_to_serve(command: str) -> None:
    if not all(map(find_spec, ("fastapi", "mcp", "python_multipart", "uvicorn"))):
        raise SettingsError(
            f"groundwire {command} needs FastAPI, uvicorn and mcp. "
            "Install the extra: groundwire[serve]."
        )
    handler = logging.StreamHandler()
    handler.setFormatter(_Lines())
    # Below warnings, HTTP clients log whole addresses, which may hold a password.
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("groundwire").setLevel(logging.INFO)


class _Lines(logging.Formatter):
    """One line a record, whatever a client or a model has put in it."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        from groundwire.server.guard import request_id

        message = printable(one_line(record.message))
        return f"{self.formatTime(record)} {record.levelname} [{request_id.get()}] {message}"
