"""Fields without a schema file, a file's one type, and indexing ahead."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from groundwire import SchemaError, ask
from groundwire.cli import main
from groundwire.cli.schema import load_schema
from groundwire.retrieval import vectors
from tests.documents.test_pdf import lines, write_pdf
from tests.release.scene import flags
from tests.standins.service import environment_with
from tests.standins.world import QUESTION, QUOTE, answer


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_fields_need_no_file_and_ask_prints_the_page(world):
    write_pdf(Path("tower.pdf"), lines("Towers of the world."), lines(QUOTE))
    values = {"height": 634, "name": "Tokyo Skytree", "kind": "tower"}
    world.replies["answer"] = lambda call: answer(values)
    fields = [
        "--field=height:number:In metres: to the tip",
        "--field=name",
        "--field=kind:tower|mast",
    ]
    given = [*fields, *flags(world.settings(hops=1))]
    assert values.items() <= json.loads(run("extract", "tower.pdf", *given).stdout).items()
    assert "In metres: to the tip" in str(world.calls()[0].body)
    assert f'"{QUOTE}" (page 2)' in run("ask", QUESTION, "--docs=tower.pdf", *given).stdout


@pytest.mark.parametrize(
    ("schema", "fields", "said"),
    [
        (None, ["total:money"], "The types are text, number"),
        (None, ["total", "total:number"], "a name of its own"),
        (None, [":number"], "a name of its own"),
        ("a.json", ["total"], "not both"),
        ("gone.py", [], "does not exist"),
    ],
)
def test_a_wrong_field_is_refused_with_the_cure(schema, fields, said):
    with pytest.raises(SchemaError, match=said):
        load_schema(schema, fields)


def test_a_python_file_gives_its_one_type_or_lists_them(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    code = "from pydantic import BaseModel\nclass Line(BaseModel):\n    price: float\n"
    Path("one_invoice.py").write_text(f"{code}class Invoice(BaseModel):\n    lines: list[Line]\n")
    Path("two_kinds.py").write_text(f"{code}class Receipt(BaseModel):\n    total: float\n")
    assert load_schema("one_invoice.py").__name__ == "Invoice"
    with pytest.raises(SchemaError, match=r"two_kinds\.py:Line, two_kinds\.py:Receipt"):
        load_schema("two_kinds.py")


def test_after_index_a_question_finds_every_vector_made(world, monkeypatch):
    monkeypatch.setattr(vectors, "AWAITED_ON_DISK", 0)
    Path("shelf").mkdir()
    for number in range(40):
        Path(f"shelf/{number}.txt").write_text(f"Mast {number} is red." if number else QUOTE)
    done = run("index", "shelf")
    assert done.stdout == "Documents indexed: 40. Passages: 40.\n"
    assert "Passages: 32 of 40" in done.stderr
    world.say(answer("634 metres"))
    assert ask(QUESTION, docs="shelf", **world.settings(context_tokens=200)).warnings == []
    assert run("index", "shelf/0.txt").exit_code == 2


def test_no_librarys_own_warning_reaches_the_terminal():
    Path("noisy.py").write_text(
        "import logging, warnings\n"
        "warnings.warn('Raw one')\n"
        "logging.getLogger('bare').warning('Raw two')\n"
        "logging.getLogger('own').addHandler(logging.StreamHandler())\n"
        "logging.getLogger('own').warning('Raw three')\n"
    )
    command = [sys.executable, "-c", "from groundwire.cli import main; main()"]
    command += ["ask", QUESTION, "--schema=noisy.py"]

    def said(**variables):
        environment = environment_with({}) | variables
        return subprocess.run(command, env=environment, capture_output=True, text=True).stderr

    assert said(PYTHONWARNINGS="").startswith("Error: noisy.py defines no")
    assert said(PYTHONWARNINGS="default").count("Raw t") == 2
