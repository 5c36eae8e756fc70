import json

import pytest
from click.testing import CliRunner

from groundwire import InputError, ScriptedModel, evaluate
from groundwire.cli import main
from groundwire.evaluation.coverage import coverage
from groundwire.evaluation.fields import score_fields
from groundwire.evaluation.matching import is_exact, same_value, word_f1
from tests.standins.world import NULL, answer, verdicts

SCHEMA = {
    "type": "object",
    "properties": {"law": {"type": ["string", "null"]}, "parties": {"type": "array"}},
}


def write(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.mark.parametrize(
    ("said", "exact", "f1"),
    [("The Mill Bridge.", True, 1), ("old Mill Bridge", False, 0.8), ("ferry", False, 0)],
)
def test_exact_match_and_f1(said, exact, f1):
    assert (is_exact(said, ["x", "mill bridge"]), word_f1(said, ["x", "mill bridge"])) == (
        exact,
        f1,
    )


@pytest.mark.parametrize(
    ("value", "gold", "same"),
    [
        ("State of Oregon", "Oregon", True),
        ("two years", "2 years", True),
        (12.0, 12, True),
        (False, "no", True),
        ("Lorne & Harwick, Incorporated", "Lorne and Harwick Inc.", True),
        ("3 out of 5", "5 out of 5", False),
        ("2021-03-04", "2021-04-03", False),
        ("the laws of the State of Oregon", "Oregon", False),
    ],
)
def test_which_values_match(value, gold, same):
    assert same_value(value, gold) is same


def test_items_count_singly_and_once():
    output = {"parties": ["Ada", "Ada", "Tom"], "law": "Ohio", "open": False, "unjudged": 1}
    scores = score_fields(output, {"parties": ["Tom", "Ada", "Eve"], "law": None, "open": False})
    assert {name: (s.right, s.given, s.expected, s.filled) for name, s in scores.items()} == {
        "parties": (2, 3, 3, 0),
        "law": (0, 1, 0, 1),
        "open": (1, 1, 1, 0),
    }


def test_coverage_falls_as_confidence_rises():
    points = coverage([(0.55, False), (None, False), (0.75, True), (0.99, True)], questions=5)
    assert [(p.min_confidence, p.answered, p.right) for p in points] == [
        (0.5, 0.8, 0.5),
        (0.7, 0.4, 1),
        (0.95, 0.2, 1),
    ]


def test_each_row_is_extracted_from_its_own_document(tmp_path):
    (tmp_path / "a.txt").write_text("Ada Lorne agrees to this under the law of Ohio.")
    gold = {"law": "Ohio", "parties": ["Ada Lorne"]}
    rows = (
        {"file": "a.txt", "answer": gold},
        {"text": "Tom Lorne signs for the ferry.", "answer": {"law": None, "parties": ["Tom"]}},
    )
    model = ScriptedModel(gold)
    report = evaluate(write(tmp_path / "gold.jsonl", *rows), SCHEMA, model=model, reranker="off")
    assert (report.accuracy.count, report.fields["law"].filled, report.all_fields.f1) == (
        1,
        1,
        4 / 7,
    )
    assert sorted("Ohio." in prompt for prompt in model.prompts) == [False, True]


def test_a_missing_document_is_named_before_any_call(tmp_path):
    with pytest.raises(InputError, match=r"Row 1 .* gone\.pdf|gone\.pdf"):
        evaluate(
            write(tmp_path / "gold.jsonl", {"file": "gone.pdf", "answer": {"law": "Ohio"}}), SCHEMA
        )


def test_the_command_prints_the_curve_and_draws_it(world, tmp_path, monkeypatch):
    for name, value in world.settings(verifier="model", min_confidence=0).items():
        monkeypatch.setenv(f"GROUNDWIRE_{name.upper()}", str(value))
    said = {"tall": answer("634 metres"), "old": answer("1999"), "wide": NULL}
    world.replies |= {
        "answer": lambda call: said[call.last_message.split("Question: How ")[1].split("?")[0]],
        "verify": verdicts("1999"),
    }
    write(tmp_path / "q.jsonl", *({"question": f"How {word}?", "answer": "634"} for word in said))
    run = CliRunner().invoke(main, ["eval", "q.jsonl", "--plot", "curve.svg"])
    assert [line.split() for line in run.stdout.splitlines()[-2:]] == [
        ["0", "66.7%", "50.0%"],
        ["0.95", "33.3%", "100.0%"],
    ]
    assert "<svg" in (tmp_path / "curve.svg").read_text()
