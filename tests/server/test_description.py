"""Requests that schemathesis makes up from the OpenAPI description, valid and not."""

import subprocess
import sys

import pytest

from tests.standins.world import QUESTION, QUOTE, answer

# A tiny timeout, or a schema that the stand-in does not meet, rightly gets 502 or 504.
CONFIG = """
[checks.not_a_server_error]
expected-statuses = ["2xx", "3xx", "4xx", "502", "504"]
"""


@pytest.mark.slow
def test_no_request_gets_a_500(world, serve, tmp_path, caplog):
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    (tmp_path / "tower.txt").write_text(QUOTE)
    client = serve(docs=tmp_path / "tower.txt")
    world.say(answer=lambda call: answer("634 m"), rewrite=lambda call: {"question": QUESTION})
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
    assert "A request failed" not in caplog.text, "A stream ended in an internal error."
