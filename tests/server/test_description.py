"""Requests that schemathesis makes up from the OpenAPI description, valid and not."""

import subprocess
import sys

import pytest

from tests.standins.world import NULL, answer


@pytest.mark.slow
def test_no_request_gets_a_server_error(world, client):
    # The model must never fail, since that is rightly a 502. Null is a valid reply to any schema.
    world.say(
        answer=lambda call: NULL if '"evidence"' in str(call.body) else answer(None),
        rewrite=lambda call: {"question": "How tall is it?"},
    )
    run = subprocess.run(
        [
            *(sys.executable, "-m", "schemathesis.cli", "run"),
            str(client.base_url.join("/openapi.json")),
            "--checks=not_a_server_error,status_code_conformance,response_schema_conformance",
            "--max-examples=100",
            "--seed=1",
            "--continue-on-failure",
        ],
        capture_output=True,
        text=True,
    )
    print(run.stdout)
    assert run.returncode == 0, run.stderr
    assert world.calls(), "No request reached the model."
