"""Every command, flag, exit status, column and JSON field of the release. Additions are welcome."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from groundwire.cli import main
from tests.release.scene import DATA, FOUNDING, TEMPLATE, flags, json_lines, know_firms
from tests.standins.chat import failure
from tests.standins.world import QUESTION

CHAT = "model base-url strategy retries timeout stall-timeout max-tokens"
SETTINGS = (
    f"{CHAT} resume no-resume context-tokens retrieve subquestions hops search search-url docs "
    "include-domains exclude-domains cache cache-size refresh no-refresh reranker top-n embedder"
)
FLAGS = {
    "ask": f"schema json {SETTINGS}",
    "batch": f"question schema output concurrency restart overwrite {SETTINGS}",
    "eval": "corpus hide-relevant schema limit skip seed concurrency progress-file restart json "
    + SETTINGS,
    "cache stats": "json cache",
    "cache list": "limit json cache",
    "cache forget": "all cache",
    "cache prune": "cache cache-size",
    "train-reranker": "output questions base queries queries-corpus negatives epochs "
    f"learning-rate seed concurrency overwrite {CHAT}",
}


def has(data, names):
    return set(names.split()) <= set(data)


def invoke(*arguments):
    return CliRunner().invoke(main, list(arguments), catch_exceptions=False)


@pytest.fixture
def run(world):
    know_firms(world)
    Path("year.json").write_text(json.dumps(FOUNDING))
    Path("in.csv").write_text("company\nFirm0\nFirm1\n#N/A\n")
    return lambda command, *more: invoke(
        command, "--schema=year.json", *flags(world.settings()), *more
    )


@pytest.mark.parametrize("command", FLAGS)
def test_the_flags(command):
    shown = invoke(*command.split(), "-h").stdout.replace(",", " ").split()
    assert {f"--{flag}" for flag in FLAGS[command].split()} <= set(shown)


def test_the_version():
    assert "version" in invoke("--version").stdout


def test_ask(run, world):
    ended = run("ask", "When was Firm0 founded?")
    assert ended.exit_code == 0 and "https://firms.example/0" in ended.stdout
    assert json.JSONDecoder().raw_decode(ended.stdout)[0] == {"year": 1900}
    data = json.loads(run("ask", "When was Firm0 founded?", "--json").stdout)
    assert data["output"] == {"year": 1900}
    assert has(data, "question status text route cache_match sources citations attempts usage")
    Path("release_models.py").write_text("Year = dict[str, int]")
    for name in ("release_models:Year", "release_models.py:Year"):
        assert run("ask", "When was Firm0 founded?", "--schema", name).exit_code == 0
    assert run("ask", "When was Firm1 founded?").exit_code == 3
    assert run("ask", "When was Firm0 founded?", "--top-n=0").exit_code == 2
    world.replies["answer"] = lambda _: failure(401)
    ended = run("ask", "When was Firm0 founded?")
    assert (ended.exit_code, ended.stdout) == (1, "")


def test_batch(run, world):
    batch = ("batch", "in.csv", "--question", TEMPLATE)
    ended = run(*batch, "-o", "out.csv", "--concurrency=2")
    assert ended.exit_code == 0
    assert ended.stdout.splitlines()[0] == "out.csv: 1 answered, 1 no_evidence, 1 skipped"
    header, *rows = csv.reader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert header[:6] == ["company", "year", "status", "sources", "quotes", "error"]
    evidence = ["https://firms.example/0", "Firm0 was founded in 1900."]
    assert rows[0][:6] == ["Firm0", "1900", "answered", *evidence, ""]

    Path("out.jsonl").write_text("Something else")
    assert run(*batch, "--output=out.jsonl").exit_code == 2
    assert run(*batch, "--output=out.jsonl", "--overwrite").exit_code == 0
    first = json_lines("out.jsonl")[0]
    assert [first[name] for name in header[1:6]] == [
        1900,
        "answered",
        *([text] for text in evidence),
        None,
    ]

    world.replies["answer"] = lambda _: {"answer": "long ago"}
    assert run(*batch, "-o", "out.csv").exit_code == 0
    assert run(*batch, "-o", "out.csv", "--restart", "--retries=0").exit_code == 1
    Path("in.csv").write_text("company\nFirm1\n")
    assert run(*batch, "-o", "none.tsv").exit_code == 3


def test_ctrl_c_ends_batch_with_130(run, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("rich.progress.Progress.start", interrupt)
    assert run("batch", "in.csv", "--question", TEMPLATE, "-o", "out.csv").exit_code == 130


def test_eval(run, world):
    Path("q.csv").write_text("id,question,answers,relevant\na,When was Firm0 founded?,1900,p0\n")
    Path("corpus.csv").write_text("id,title,text\np0,A,Firm0 was founded in 1900.\np1,B,Rain.\n")
    options = ["--corpus=corpus.csv", "--limit=1", "--skip=0", "--seed=1", "--concurrency=1"]
    ended = run("eval", "q.csv", "--json", "--progress-file=progress.jsonl", *options)
    report = json.loads(ended.stdout)
    assert (ended.exit_code, report["accuracy"]["share"], report["recall"]) == (0, 1, 1)
    assert has(report["accuracy"], "count total share low high")
    assert has(
        report,
        "accuracy_when_answered abstained failed quotes_verbatim quotes_hold_answer usage warnings "
        "all_relevant_found median_answer_length median_seconds resumed progress_file",
    )
    assert has(
        report["questions"][0],
        "id question answers status answer error right quotes quotes_verbatim quotes_hold_answer "
        "shown recall seconds",
    )
    world.replies["answer"] = lambda _: {"answer": None, "evidence": []}
    hidden = json.loads(run("eval", "q.csv", "--json", "--hide-relevant", *options).stdout)
    assert hidden["abstained"]["count"] == 1
    world.replies["answer"] = lambda _: {"answer": "long ago"}
    assert run("eval", "q.csv", "--restart", "--retries=0", *options).exit_code == 1


def test_cache(clock):
    def cache(*arguments):
        ended = invoke("cache", *arguments, "--cache=cache.sqlite")
        assert ended.exit_code == 0
        return json.loads(ended.stdout) if "--json" in arguments else ended.stdout

    shutil.copy(DATA / "cache.sqlite", ".")
    assert has(cache("stats", "--json"), "location questions expired snippets")
    (entry,) = cache("list", "--limit=1", "--json")
    assert has(entry, "question freshness snippets retrieved_at expires_at")
    assert QUESTION in cache("forget", QUESTION)
    assert "0 questions" in cache("prune", "--cache-size=9")
    assert "2 questions" in cache("forget", "--all")
