import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from groundwire.cli import main


def run(*arguments, cache="cache.db"):
    return CliRunner().invoke(main, ["cache", *arguments, "--cache", cache])


@pytest.fixture(autouse=True)
def filled(opened, clock, snippet):
    cache = opened("cache.db")
    cache.store("What is the price of gold?", "web", "minutes", [snippet("a")])
    cache.store("How tall is Everest?", "web", "months", [snippet("b"), snippet("c")])
    cache.settle()
    clock.advance(minutes=5)
    cache.store("谁\x1b[2J\n赢了", "web", "days", [snippet("d")])
    cache.close()
    clock.advance(hours=2)


def test_stats():
    facts = json.loads(run("stats", "--json").stdout)
    location = str(Path("cache.db").absolute())
    assert facts == {"location": location, "questions": 3, "expired": 1, "snippets": 4}
    assert "questions  3" in run("stats").stdout


def test_list_shows_the_fresh_newest_first_one_a_line():
    assert run("list").stdout.splitlines()[1:] == [
        "    2 h     22 h         1  谁[2J 赢了",
        "    2 h     30 d         2  How tall is Everest?",
    ]
    limited = run("list", "--json", "--limit", "1")
    assert [row["expires_at"] for row in json.loads(limited.stdout)] == [
        "2031-03-15T12:05:00+00:00"
    ]
    assert "1 more" in limited.stderr


def test_forget():
    assert run("forget", "what is the height of Everest").stdout == "Forgot: How tall is Everest?\n"
    assert "No cached question" in run("forget", "How tall is Everest?").stderr
    assert run("forget", "--all").stdout == "Forgot 2 questions.\n"


@pytest.mark.parametrize("arguments", [[], [""], ["Everest", "--all"]])
def test_forget_needs_a_question_or_all(arguments):
    assert run("forget", *arguments).exit_code == 2
    assert "questions  3" in run("stats").stdout


def test_prune():
    assert run("prune").stdout == "Removed 1 question.\n"
    assert run("prune", "--cache-size", "1").stdout == "Removed 1 question.\n"
    assert "Everest" not in run("list").stdout


def test_errors_are_sentences():
    Path("notes.txt").write_text("Not a cache. " * 20)
    broken, off = run("stats", cache="notes.txt"), run("stats", cache="off")
    assert (broken.exit_code, off.exit_code) == (1, 2)
    assert "move it away" in broken.stderr
    assert "The cache is off" in off.stderr
