import json
import subprocess
import sys
from collections import Counter
from functools import partial

import pytest
from click.testing import CliRunner

from groundwire.cli import main
from groundwire.errors import InputError, ModelError, RetriesExhaustedError, SettingsError
from groundwire.models import hub
from groundwire.training import TrainingReport, run, train_reranker
from groundwire.training.workspace import open_workspace
from tests.standins.chat import failure


@pytest.fixture
def output(tmp_path):
    return tmp_path / "trained"


@pytest.fixture
def start(write_corpus, output, chat):
    """For runs that end before the training, and so need no torch."""
    corpus = write_corpus(Law=12, Art=4)
    return partial(train_reranker, corpus=corpus, output=output, questions=16, **chat.settings)


@pytest.fixture
def train(start, tiny_base):
    return partial(start, base=tiny_base)


def interrupt_training(stage, done, total):
    if stage == "Training":
        raise KeyboardInterrupt


def samples_in(output):
    return [json.loads(line) for line in (output / "samples.jsonl").read_text().splitlines()]


@pytest.mark.slow
def test_the_command_trains_evenly_and_keeps_the_test_apart(write_corpus, chat, tiny_base, output):
    corpus = write_corpus(Law=20, Art=4, Tiny=1)
    (output.parent / "queries.csv").write_text("Question;Relevant\nacid basin?;Law-0-0, Art-1-2\n")
    flags = ["--questions", 36, "--base", tiny_base, "--queries", "queries.csv", "--output", output]
    flags += ["--model", "stand-in", "--base-url", chat.url]
    ended = CliRunner().invoke(main, ["train-reranker", str(corpus), *map(str, flags)])

    assert ended.exit_code == 0, ended.output
    samples = samples_in(output)
    assert Counter(each["discipline"] for each in samples) == {"Law": 12, "Art": 12, "Tiny": 6}
    assert "Tiny ran short, with 6 of its 12" in ended.stderr
    assert all(stage in ended.stderr for stage in ("Writing", "Mining", "Training", "Testing"))
    assert all(row in ended.stdout for row in ("Law", "Art", "All held-out", "Your queries"))

    rows = map(json.loads, corpus.read_text().splitlines())
    titles = {f"{row['title']}: {row['text']}": row["title"] for row in rows}
    seen = {False: set(), True: set()}
    for each in samples:
        assert each["negatives"]
        assert each["positive"] not in each["negatives"]
        seen[each["held_out"]] |= {titles[text] for text in (each["positive"], *each["negatives"])}
    assert seen[True]
    assert not seen[True] & seen[False]

    card = (output / "README.md").read_text()
    assert all(fact in card for fact in ("model-written, by stand-in", "corpus.jsonl", "Seed: 0"))
    assert (output / "report.png").read_bytes().startswith(b"\x89PNG")
    assert TrainingReport.model_validate_json((output / "report.json").read_text()).labelled


@pytest.mark.slow
def test_the_folder_is_served_without_torch_and_by_stock_flashrank(train, output):
    train()
    script = """
import logging, sys
sys.modules.update(torch=None, transformers=None, onnx=None)
from groundwire.models.reranker import open_reranker
ours, = open_reranker("trained").scores("Who?", ["Nobody."])
assert not logging.root.handlers
import flashrank
flashrank.Config.model_file_map["trained"] = "model.onnx"
request = flashrank.RerankRequest("Who?", [{"text": "Nobody."}])
assert abs(flashrank.Ranker("trained", cache_dir=".").rerank(request)[0]["score"] - ours) < 1e-4
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (0, "")


@pytest.mark.slow
def test_an_interrupted_run_pays_for_nothing_twice_and_ends_the_same(
    train, chat, output, tmp_path, monkeypatch
):
    train(output=tmp_path / "unbroken")
    paid, ask = len(chat.calls), chat.script
    chat.calls.clear()
    chat.script = lambda call: ask(call) if len(chat.calls) <= 5 else failure(401)
    with pytest.raises(ModelError):
        train(concurrency=1)
    with (output / ".work/questions.jsonl").open("a") as journal:
        journal.write('\n{"cut sho')

    chat.script, chat.calls = ask, []
    monkeypatch.setattr("groundwire.training.fit.CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        train(on_progress=interrupt_training)
    heard = []
    train(on_progress=lambda *progress: heard.append(progress))

    assert len(chat.calls) == paid - 5
    assert [done for stage, done, _ in heard if stage == "Training"] == [2, 3]
    for name in ("samples.jsonl", "model.safetensors"):
        assert (output / name).read_bytes() == (tmp_path / "unbroken" / name).read_bytes()


@pytest.mark.slow
def test_a_finished_model_is_replaced_only_on_request_and_only_at_the_end(train, chat, output):
    train()
    weights, paid = (output / "model.safetensors").read_bytes(), len(chat.calls)
    with pytest.raises(InputError, match="--overwrite"):
        train()
    with pytest.raises(KeyboardInterrupt):
        train(overwrite=True, epochs=2, on_progress=interrupt_training)
    assert (output / "model.safetensors").read_bytes() == weights

    train(overwrite=True, epochs=2)
    assert (output / "model.safetensors").read_bytes() != weights
    assert len(chat.calls) == paid


@pytest.mark.parametrize(("allowed", "quantised"), [(101, True), (-101, False)])
@pytest.mark.slow
def test_quantising_depends_on_its_cost(train, output, monkeypatch, allowed, quantised):
    monkeypatch.setattr(run, "MOST_QUANTISATION_COST", allowed)
    report = train()
    assert report.quantised is quantised
    assert (b"MatMulInteger" in (output / "model.onnx").read_bytes()) is quantised
    assert report.export_difference < 1e-4


@pytest.mark.slow
def test_dropped_questions_are_replaced_within_their_discipline(train, chat, output):
    ask = chat.script
    bad = [{"question": "What is this passage about?"}, "No JSON here."]
    chat.script = lambda call: bad.pop() if bad else ask(call)
    report = train(retries=0, concurrency=1, strategy="prompt")
    assert report.dropped == {"leans on the passage": 1, "no usable reply": 1}
    assert Counter(each["discipline"] for each in samples_in(output)) == {"Law": 8, "Art": 8}

    chat.calls.clear()
    assert train(overwrite=True).dropped == report.dropped
    assert chat.calls == []


def test_a_model_that_never_answers_is_given_up_on_early(start, chat):
    chat.script = lambda call: {"question": 7}
    with pytest.raises(RetriesExhaustedError):
        start(questions=80, retries=0, concurrency=1)
    assert len(chat.calls) == 20


def test_only_bad_questions_are_an_error_and_no_model(start, chat, output):
    chat.script = lambda call: {"question": "What is this passage about?"}
    with pytest.raises(ModelError, match=r"too few good questions.*leans on the passage"):
        start(questions=4)
    assert not (output / "model.onnx").exists()


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"corpus.jsonl": '{"text": "Words."}'}, {}, "no column 'discipline'"),
        ({"corpus.jsonl": '{"text": "", "discipline": "Law"}'}, {}, "no text to train on"),
        ({"corpus.jsonl": ""}, {}, "empty"),
        ({"trained/thesis.txt": "Mine."}, {"overwrite": True}, "not a training run"),
        ({"trained": "A file."}, {}, "not a training run"),
        ({"trained/.work/version": "9"}, {"overwrite": True}, "format '9'"),
        ({"q.csv": "question,relevant\nWho?,x"}, {"queries": "q.csv"}, "no text of that id"),
        ({}, {"questions": 3}, "at least 4 questions"),
        ({}, {"epochs": 0}, "epochs is wrong"),
        ({}, {"base": "ms-marco-TinyBERT-L-2-v2"}, "no weights to train"),
        ({}, {"base": "trained"}, "is the base too"),
        ({}, {"modle": "x"}, "no setting 'modle'"),
    ],
)
def test_bad_input_is_refused_before_any_work(start, chat, tmp_path, files, options, message):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises((InputError, SettingsError), match=message):
        start(**options)
    assert chat.calls == []
    assert sorted(tmp_path.rglob("*")) == before


def test_a_missing_extra_is_named(start, monkeypatch):
    monkeypatch.setattr(hub, "find_spec", lambda _: None)
    with pytest.raises(SettingsError, match=r"groundwire\[local\]"):
        start()


def test_an_english_base_is_not_trained_on_chinese(start, tmp_path):
    rows = [f"{'这座塔是东京最高的建筑。' * 5}{number},建筑" for number in range(4)]
    (tmp_path / "zh.csv").write_text("\n".join(["text,discipline", *rows]), encoding="utf-8")
    with pytest.raises(SettingsError, match="multilingual base"):
        start(corpus="zh.csv")


def test_two_runs_do_not_share_a_folder(start, output):
    with open_workspace(output), pytest.raises(InputError, match="Another run"):
        start()
