"""The Python examples in the README and the manual. A page's examples are one program."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from groundwire.server.app import create_app
from groundwire.server.service import Service
from tests.standins.service import serving_app
from tests.standins.world import QUESTION, QUOTE, URL

PROJECT = Path(__file__).parents[1]
SERVER = "http://127.0.0.1:8000"

# What a page's program must print, and what must hold of its variables at the end.
PRINTED = {
    "README": [f"634.0 {QUOTE} {URL}", "11 /floors an integer"],
    "batch": ["634.0 {'answered': 1}"],
    "server": ["metres=634", URL],
    "training": ["All held-out"],
    "validator": ["type at byte 31 in /floors: expected an integer"],
}
HOLDS = {
    "architecture": lambda names: names["state"]["result"]["status"] == "answered",
    "eval": lambda names: names["report"].accuracy.share == 1,
    "schemas": lambda names: names["person"].born == 634,
    "training": lambda names: names["ranker"].session,
}
MARKS = {"training": [pytest.mark.slow], "verify": [pytest.mark.slow, pytest.mark.ci]}

MISUSES = """
from groundwire import ask

ask("Why?", retires=1)
ask("Why?", verifier="locale")
ask("Why?", int).output + 1
"""


def program_of(page):
    """The page with all but its examples blanked, so that errors name the page's own lines."""
    parts = re.split(r"(?ms)^```python\n(.*?)^```", page.read_text(encoding="utf-8"))
    prose, examples = parts[::2], [*parts[1::2], ""]
    return "".join(
        "\n" * (text.count("\n") + 1) + example
        for text, example in zip(prose, examples, strict=True)
    )


PAGES = {
    page.stem: page
    for page in (PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md")))
    if program_of(page).strip()
}


def any_answer(call):
    """Fills whatever schema it is asked for, from the one sentence that all sources hold."""
    root = call.body["tools"][0]["function"]["parameters"]

    def filled(schema, name=""):
        if "$ref" in schema:
            return filled(root["$defs"][schema["$ref"].rpartition("/")[2]], name)
        if "anyOf" in schema or "enum" in schema:
            return filled(schema["anyOf"][0], name) if "anyOf" in schema else schema["enum"][0]
        match schema.get("type"):
            case "object":
                return {key: filled(part, key) for key, part in schema["properties"].items()}
            case [_, "null"]:
                return None
            case "array":
                return [filled(schema["items"], name)]
            case "string":
                return QUOTE if name in ("quote", "evidence", "statement") else "Tokyo Skytree"
        return 634

    if "Passage: " in call.prompt:
        words = call.prompt.rpartition("Passage: ")[2].split()
        return {"question": "How do {} and {} affect {} in {}?".format(*words[2::4])}
    return filled(root)


@pytest.fixture
def scene(world, monkeypatch):
    """The settings and the files that the examples take for granted."""
    for name, value in world.settings(retrieve="auto", subquestions=3, verifier="auto").items():
        monkeypatch.setenv(f"GROUNDWIRE_{name.upper()}", str(value))
    world.say(answer=any_answer, rewrite=lambda call: {"question": "When did the Skytree open?"})
    Path("handbook").mkdir()
    Path("handbook/towers.md").write_text(QUOTE)
    Path("corpus.jsonl").write_text(json.dumps({"id": "p1", "text": QUOTE}))
    Path("questions.jsonl").write_text(json.dumps({"question": QUESTION, "answers": ["634"]}))


@pytest.mark.parametrize("name", [pytest.param(n, marks=MARKS.get(n, ())) for n in PAGES])
def test_a_pages_examples_run(name, scene, capsys):
    program, names = program_of(PAGES[name]), {"__name__": "__main__"}
    if "papers.csv" in program:
        corpus = PROJECT / "tests/release/data/training/corpus.jsonl"
        program = program.replace("papers.csv", shutil.copy(corpus, "papers.jsonl"))
    with ExitStack() as stack:
        if SERVER in program:
            address = stack.enter_context(serving_app(create_app(Service({}))))
            program = program.replace(SERVER, address)
        exec(compile(program, PAGES[name], "exec"), names)

    shown = re.findall(r"```\n\n```text\n(.*?)```", PAGES[name].read_text("utf-8"), re.DOTALL)
    expected = shown if name == "verify" else PRINTED.get(name, [])
    assert expected or name in HOLDS, "Say in PRINTED or HOLDS what this page's examples give."
    printed = capsys.readouterr().out
    assert [text for text in expected if text not in printed] == [], printed
    assert name not in HOLDS or HOLDS[name](names)


@pytest.mark.slow
@pytest.mark.ci
def test_mypy_accepts_the_examples_and_no_misuse(tmp_path):
    programs = {f"example_{name}.py": program_of(page) for name, page in PAGES.items()}
    for file, program in {**programs, "misuses.py": MISUSES}.items():
        Path(file).write_text(program, encoding="utf-8")
    # In the project, for its options and the cache that plain `mypy` has left.
    ended = subprocess.run(
        [sys.executable, "-m", "mypy", *tmp_path.glob("*.py")],
        cwd=PROJECT,
        capture_output=True,
        text=True,
    )
    errors = re.findall(r"(\w+)\.py:(\d+): error", ended.stdout)
    assert sorted(set(errors)) == [("misuses", line) for line in "456"], ended.stdout + ended.stderr
