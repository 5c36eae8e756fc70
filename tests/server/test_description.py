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
# A run each: in one run of both, schemathesis 4.32 fails in its own generator.
@pytest.mark.parametrize("phase", ["coverage", "fuzzing"])
def test_no_request_gets_a_500(world, serve, tmp_path, caplog, phase):
    caplog.set_level("INFO", "groundwire.server")
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    (tmp_path / "tower.txt").write_text(QUOTE)
    client = serve(docs=tmp_path / "tower.txt")
    world.say(answer=lambda call: answer("634 m"), rewrite=lambda call: {"question": QUESTION})
    run = subprocess.run(
        [
            *(sys.executable, "-m", "schemathesis.cli", "run"),
            str(client.base_url.join("/openapi.json")),
            "--checks=not_a_server_error,status_code_conformance,response_schema_conformance",
            f"--phases=examples,{phase}",
            "--max-examples=100",
            "--seed=1",
            "--continue-on-failure",
        ],
        capture_output=True,
        text=True,
    )
    print(run.stdout)
    assert run.returncode == 0, run.stderr
    for path in ("/ask", "/extract", "/verify", "/v1/chat/completions"):
        assert f"{path!r} 200" in caplog.text, f"No request to {path} was valid."
    assert "A request failed" not in caplog.text, "A stream ended in an internal error."
