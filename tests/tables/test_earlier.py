"""Whatever would lose rows or answers keeps the earlier files, and says where."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from groundwire import evaluate
from groundwire.cli import main
from tests.release.scene import FOUNDING, TEMPLATE, flags, know_firms


@pytest.fixture
def batch(world):
    know_firms(world)
    Path("year.json").write_text(json.dumps(FOUNDING))

    def run(firms, *more, output="out.csv"):
        Path("in.csv").write_text("company\n" + "".join(f"Firm{n}\n" for n in firms))
        given = ["in.csv", "--question", TEMPLATE, "--schema=year.json", "-o", output, *more]
        ended = CliRunner().invoke(main, ["batch", *given, *flags(world.settings())])
        assert ended.exit_code == 0, ended.output
        return ended.stderr

    return run


@pytest.mark.parametrize("more", [[], ["--restart"], ["--restart", "--question=Is {company} old?"]])
@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_shorter_input_costs_neither_the_table_nor_its_answers(batch, world, more, suffix):
    batch([0, 2, 3], output=f"out.{suffix}")
    table = Path(f"out.{suffix}").read_bytes()
    assert f"out.earlier-1.{suffix}" in batch([2], *more, output=f"out.{suffix}")
    assert Path(f"out.earlier-1.{suffix}").read_bytes() == table
    world.chat.calls.clear()
    batch([0, 2, 3], output=f"out.earlier-1.{suffix}")
    assert world.chat.calls == []


def test_one_copy_never_replaces_another(batch):
    Path("out.csv").write_text("precious")
    batch([0, 2], "--overwrite")
    assert "out.earlier-2.csv" in batch([0])
    assert Path("out.earlier-1.csv").read_text() == "precious"


def test_more_rows_or_another_order_need_no_copy(batch):
    batch([0, 2])
    batch([3, 2, 0])
    assert not list(Path().glob("*earlier*"))


def test_a_restart_keeps_the_answers_of_an_evaluation(world, caplog):
    know_firms(world)
    Path("q.csv").write_text("question,answer\nWhen was Firm0 founded?,1900\n")
    for restart in (False, True):
        evaluate("q.csv", FOUNDING, progress_file="p.jsonl", restart=restart, **world.settings())
    assert "p.earlier-1.jsonl" in caplog.text
    kept = evaluate("q.csv", FOUNDING, progress_file="p.earlier-1.jsonl", **world.settings())
    assert kept.resumed == 1
