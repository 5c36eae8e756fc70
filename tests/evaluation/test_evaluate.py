import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from groundwire import Cited
from groundwire.cli import main
from groundwire.errors import InputError, UsageError
from groundwire.evaluation import evaluate
from tests.standins.chat import chat_server
from tests.standins.search import Tavily, page

HEIGHTS = {"Alder": 101, "Birch": 202, "Cedar": 303, "Dogwood": 404}
PLAIN = {"reranker": "off", "subquestions": 0, "hops": 1, "retries": 0, "top_n": 1}
PLAIN["verifier"] = "off"


def save(name, records):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))


def fact(name):
    return f"{name} rises {HEIGHTS[name]} m <b>& *more*."


def case(name, **changes):
    question = {"question": f"How tall is {name}?", "answers": [str(HEIGHTS[name])]}
    return {"id": name, **question, "relevant": [name.lower()]} | changes


def asked(call):
    return re.search(r"How tall is (\w+)", call.prompt)[1]


def reader(call):
    name = asked(call)
    if fact(name) not in call.prompt:
        return {"answer": None, "evidence": []}
    return {"answer": HEIGHTS[name], "evidence": [fact(name)]}


@pytest.fixture
def chat():
    save("corpus.jsonl", ({"id": n.lower(), "title": "Tall", "text": fact(n)} for n in HEIGHTS))
    save("questions.jsonl", map(case, HEIGHTS))
    with chat_server(reader) as server:
        yield server


def measure(chat, questions="questions.jsonl", schema=int, **options):
    return evaluate(
        questions, schema, **PLAIN | chat.settings | {"corpus": "corpus.jsonl"} | options
    )


def ids(report):
    return [one.id for one in report.questions]


def test_every_kind_of_outcome_is_counted(chat):
    save(
        "questions.jsonl",
        [*map(case, ["Alder", "Cedar", "Dogwood"]), case("Birch", relevant=["birch", "cedar"])],
    )
    faults = {
        "Birch": {"answer": 2020, "evidence": ["Birch rises"]},
        "Cedar": {"answer": None, "evidence": []},
        "Dogwood": {"answer": 404, "evidence": ["Invented words"]},
    }
    chat.script = lambda call: faults.get(asked(call)) or reader(call)
    report = measure(chat)
    assert {name: (got.count, got.total) for name, got in report if hasattr(got, "total")} == {
        "accuracy": (1, 4),
        "accuracy_when_answered": (1, 2),
        "exact_match": (1, 4),
        "close": (1, 4),
        "close_when_answered": (1, 2),
        "abstained": (1, 4),
        "failed": (1, 4),
        "quotes_verbatim": (2, 2),
        "quotes_hold_answer": (1, 2),
        "all_relevant_found": (2, 3),
    }
    assert report.recall == pytest.approx(2.5 / 3)
    assert (report.usage.calls, report.usage.searches) == (4, 4)
    assert fact("Alder") in report.progress_file.read_text()

    chat.script, chat.calls = reader, []
    again = measure(chat)
    assert (list(map(asked, chat.calls)), again.resumed, again.accuracy.count) == (
        ["Dogwood"],
        3,
        2,
    )


@pytest.mark.parametrize(("old", "new"), [("rises 101", "rises 707"), ("1.html", "2.html")])
def test_quotes_are_checked_against_the_corpus_itself(chat, old, new):
    passages = [{"id": n.lower(), "text": fact(n).replace(" ", " \n")} for n in HEIGHTS]
    save("corpus.jsonl", passages)
    report = measure(chat)
    assert report.quotes_verbatim.count == 4
    # The snippet changes with its citation, so the result still agrees with itself.
    report.progress_file.write_text(report.progress_file.read_text().replace(old, new))
    assert [one.id for one in measure(chat).questions if not one.quotes_verbatim] == ["Alder"]


CITED = {"properties": {"quote": {"type": "string", "x-quote": True}, "value": {"type": "integer"}}}


@pytest.mark.parametrize("schema", [Cited[int], {"type": "object", **CITED}])
def test_a_cited_value_is_graded_without_its_quote(chat, schema):
    chat.script = lambda call: {"answer": {"quote": fact(asked(call)), "value": 101}}
    report = measure(chat, schema=schema)
    assert [one.id for one in report.questions if one.right] == ["Alder"]


def test_prose_is_graded_without_its_source_numbers(chat):
    save("questions.jsonl", [case("Alder", answers=["1"]), case("Birch")])
    chat.script = lambda call: {
        "answer": [{"quote": fact(asked(call)), "statement": f"It is {HEIGHTS[asked(call)]} m."}]
    }
    graded = {one.id: (one.answer, one.right) for one in measure(chat, schema=None).questions}
    assert graded == {"Alder": ("It is 101 m.", False), "Birch": ("It is 202 m.", True)}


def test_limit_and_skip_divide_one_shuffle_whatever_the_files_order(chat):
    first = ids(measure(chat, limit=2))
    save("questions.jsonl", map(case, reversed(HEIGHTS)))
    rest, whole = ids(measure(chat, skip=2)), ids(measure(chat))
    assert first + rest == whole
    assert (sorted(whole), len(chat.calls)) == (list(HEIGHTS), 4)
    assert ids(measure(chat, seed=1)) != whole


def test_hidden_passages_are_hidden_from_their_own_question_alone(chat):
    assert measure(chat).accuracy.count == 4
    report = measure(chat, hide_relevant=True, top_n=5, concurrency=4)
    assert (report.abstained.count, report.recall) == (4, None)
    for one in report.questions:
        assert set(one.shown) == {name.lower() for name in HEIGHTS if name != one.id}


def test_answers_are_never_mixed_across_settings_or_corpora(chat):
    measure(chat, progress_file="kept.jsonl")
    with pytest.raises(InputError, match="another top_n"):
        measure(chat, progress_file="kept.jsonl", top_n=2)
    assert measure(chat, progress_file="kept.jsonl", top_n=2, restart=True).resumed == 0
    assert [measure(chat).resumed, measure(chat).resumed] == [0, 4]
    save("corpus.jsonl", ({"id": name.lower(), "text": "Nothing tall."} for name in HEIGHTS))
    assert measure(chat).accuracy.count == 0


def test_a_corrected_gold_answer_is_graded_without_asking_again(chat):
    measure(chat)
    save("questions.jsonl", [case("Alder", answers=["7"]), case("Birch")])
    assert (measure(chat).accuracy.count, len(chat.calls)) == (1, 4)


def test_docs_are_named_by_path_and_a_change_to_them_is_noticed(chat):
    Path("docs/trees").mkdir(parents=True)
    Path("docs/trees/é a.txt").write_text(fact("Alder"))
    Path("q.csv").write_text(
        'Question;Answer;Relevant\nHow tall is Alder?;"[101, 1]";trees/é a.txt\n'
    )
    report = measure(chat, "q.csv", corpus=None, docs="docs")
    assert (report.accuracy.count, report.recall) == (1, 1)
    Path("docs/trees/é a.txt").write_text("Alder fell.")
    assert measure(chat, "q.csv", corpus=None, docs="docs").abstained.count == 1


def test_web_pages_are_named_by_url(chat):
    save("questions.jsonl", [case("Alder", relevant=["https://a.org/alder", "https://a.org/b"])])
    with Tavily([page(fact("Alder"), "https://a.org/alder")]) as web:
        report = measure(chat, corpus=None, search_url=web.url, retrieve="always")
    assert (report.accuracy.count, report.recall, report.quotes_verbatim) == (1, 0.5, None)


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"answers": []}, {}, "Row 1 .* has no answer"),
        ({"answers": {"text": ["101"]}}, {}, "texts or lists of texts"),
        ({"relevant": ["elm"]}, {}, "no such passage"),
        ({"relevant": []}, {"hide_relevant": True}, "no relevant passage"),
        ({}, {"hide_relevant": True, "cache": "cache.db"}, "bring hidden passages back"),
        ({}, {"hide_relevant": True, "corpus": None}, "only from a corpus"),
        ({}, {"docs": "."}, "not both"),
        ({}, {"skip": 1}, "No question is left"),
        ({}, {"limit": 0}, "at least 1"),
    ],
)
def test_wrong_usage_asks_nothing(chat, changes, options, message):
    save("questions.jsonl", [case("Alder", **changes)])
    with pytest.raises(UsageError, match=message):
        measure(chat, **options)
    assert not chat.calls


def test_the_command_prints_figures_or_json(chat):
    Path("int.json").write_text('{"type": "integer"}')
    flags = [f"--{name.replace('_', '-')}={v}" for name, v in (PLAIN | chat.settings).items()]
    arguments = ["eval", "questions.jsonl", "--corpus=corpus.jsonl", "--schema=int.json", *flags]
    run = CliRunner().invoke(main, arguments)
    assert run.exit_code == 0
    assert re.match(r"Right +100.0%  4 of 4, 95% interval 51.0% to 100.0%\n", run.stdout)
    chat.script = lambda _: {"answer": "tall"}
    run = CliRunner().invoke(main, [*arguments, "--json", "--restart"])
    assert (run.exit_code, json.loads(run.stdout)["failed"]["count"]) == (1, 4)
