import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from groundwire.cli import main
from tests.standins.chat import failure
from tests.standins.search import page
from tests.standins.world import NULL, QUESTION, QUOTE, URL, answer


@pytest.fixture
def run(world):
    def invoke(*more):
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in world.settings().items()]
        arguments = ["ask", QUESTION, *flags, *more]
        return CliRunner().invoke(main, arguments, catch_exceptions=False, color=True)

    return invoke


def test_the_answer_goes_to_stdout_and_progress_to_stderr(world, run):
    world.say(answer(5), answer("634 m"))
    done = run()
    assert done.exit_code == 0
    assert done.stdout == f'634 m [1]\n\n[1] Tokyo Skytree\n    {URL}\n    "{QUOTE}"\n'
    assert all(each in done.stderr for each in ("Searching", "Try 1 dropped", "Route: search"))


@pytest.mark.parametrize("schema", ["height.json", "towers:Height", "towers.py:Height"])
def test_json_with_a_schema_from_a_file_or_code(world, run, tmp_path, monkeypatch, schema):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "height.json").write_text('{"type": "integer"}', encoding="utf-8-sig")
    (tmp_path / "towers.py").write_text("Height = int")
    world.say(answer(634))
    result = json.loads(run("--schema", schema, "--json").stdout)
    assert (result["status"], result["output"]) == ("answered", 634)


@pytest.mark.parametrize(
    ("reply", "flags", "status", "said"),
    [
        (NULL, [], 3, "No answer was found"),
        (failure(401), [], 1, "OPENAI_API_KEY"),
        (NULL, ["--top-n=0"], 2, "top_n"),
        (NULL, ["--schema=missing.json"], 2, "missing.json"),
        (NULL, ["--schema=no_such_module:Thing"], 2, "module:Class"),
        (NULL, ["--docs=missing"], 2, "missing"),
    ],
)
def test_exit_status_and_a_sentence(world, run, reply, flags, status, said):
    world.say(reply)
    done = run(*flags)
    assert done.exit_code == status and said in done.output


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_control_characters_never_reach_the_terminal(world, run, flags):
    evil = "\x1b]0;owned\x07\x9b2J\u202e"
    world.search.results = [page(f"{QUOTE} {evil}", title=evil)]
    world.say({evil: 1}, answer(f"634 m {evil}"))
    done = run(*flags)
    assert "634 m" in done.stdout
    assert not any(part in done.output for part in ("\x1b]", "\x07", "\x9b", "\u202e"))


def test_help_loads_nothing_heavy():
    code = (
        "import sys; from groundwire.cli import main; main(['--help'], standalone_mode=False);"
        "print({'pydantic', 'langchain_core', 'numpy', 'rich'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "train-reranker" in done.stdout and done.stdout.endswith("set()\n")
