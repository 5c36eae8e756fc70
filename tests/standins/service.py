"""Groundwire's own server on a loopback port, in a thread."""

import json
import threading
import time
from contextlib import contextmanager

from groundwire.server.listening import address_of, listen, server_for


@contextmanager
def serving_app(app):
    """Yields the address. On leaving, it shuts down as on a signal."""
    server = server_for(app)
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield address_of(listener)
        finally:
            server.should_exit = True
            thread.join(30)


def events_in(text):
    """The name and data of each server-sent event."""
    blocks = [block.split("\n") for block in text.split("\n\n") if block.startswith("event: ")]
    return [(name[7:], json.loads(data.removeprefix("data: "))) for name, data in blocks]


def until(happened, seconds=20):
    end = time.monotonic() + seconds
    while not happened():
        assert time.monotonic() < end, "It never happened."
        time.sleep(0.005)
