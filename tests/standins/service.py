"""Groundwire's own server on a loopback port, in a thread or a process."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import groundwire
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


def environment_with(settings):
    """For a process that runs this copy of Groundwire with these settings."""
    variables = {f"GROUNDWIRE_{name.upper()}": str(value) for name, value in settings.items()}
    return os.environ | variables | {"PYTHONPATH": str(Path(groundwire.__file__).parents[1])}


@contextmanager
def serving_command(settings, log, *flags):
    """Yields the address that `groundwire serve` prints, and its process."""
    command = [sys.executable, "-c", "from groundwire.cli import main; main()", "serve", "--port=0"]
    with subprocess.Popen(
        [*command, *flags],
        env=environment_with(settings),
        stdout=subprocess.PIPE,
        stderr=log,
        text=True,
    ) as process:
        try:
            yield process.stdout.readline().split()[-1], process
        finally:
            process.terminate()


def events_in(text):
    """The name and data of each server-sent event."""
    blocks = [block.split("\n") for block in text.split("\n\n") if block.startswith("event: ")]
    return [(name[7:], json.loads(data.removeprefix("data: "))) for name, data in blocks]


def until(happened, seconds=20):
    end = time.monotonic() + seconds
    while not happened():
        assert time.monotonic() < end, "It never happened."
        time.sleep(0.005)
