"""One server and one set of stand-ins for a file's tests, unless a test needs other settings."""

from contextlib import ExitStack

import httpx
import pytest

from groundwire.server.app import create_app
from groundwire.server.service import Service
from tests.standins.service import serving_app
from tests.standins.world import World, running_world


def service_in(world, limits=None, **changes):
    return Service(world.settings(**{"read_pages": False, "verifier": "model"} | changes), limits)


@pytest.fixture(scope="module")
def shared():
    with (
        running_world() as world,
        serving_app(create_app(service_in(world))) as address,
        httpx.Client(base_url=address, timeout=60) as client,
    ):
        yield world, client


@pytest.fixture
def world(shared):
    world = shared[0]
    world.replies = World().replies
    world.chat.calls.clear()
    return world


@pytest.fixture
def client(shared):
    return shared[1]


@pytest.fixture
def serve(world):
    """Starts another server, and gives a client of it."""
    with ExitStack() as stack:

        def start(limits=None, token=None, **changes):
            app = create_app(service_in(world, limits, **changes), token)
            address = stack.enter_context(serving_app(app))
            return stack.enter_context(httpx.Client(base_url=address, timeout=60))

        yield start
