import json
import logging
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from flashrank import Ranker

from groundwire.errors import ModelError
from groundwire.models.hub import onnx_folder
from groundwire.models.reranker import open_reranker
from tests.standins.models import DEFAULT_RERANKER

QUESTION = "How tall is the Tokyo Skytree?"
TEXTS = ["Cats purr when content. " * 9, "The Tokyo Skytree is 634 metres tall.", "Tokyo is big."]


@pytest.fixture
def reranker():
    return open_reranker(DEFAULT_RERANKER)


def test_scores_are_plain_floats_in_the_order_given(reranker):
    cats, tower, city = json.loads(json.dumps(reranker.scores(QUESTION, TEXTS)))
    assert 1 >= tower > 0.9 > city > cats >= 0


def test_it_runs_through_flashrank_and_leaves_logging_alone(monkeypatch):
    ranked, rerank, handlers = [], Ranker.rerank, list(logging.root.handlers)
    monkeypatch.setattr(Ranker, "rerank", lambda *given: ranked.append(1) or rerank(*given))
    open_reranker(DEFAULT_RERANKER).scores(QUESTION, TEXTS)
    assert (len(ranked), logging.root.handlers) == (len(TEXTS), handlers)


@pytest.mark.slow
def test_scores_agree_with_torch(reranker):
    import transformers

    model = transformers.AutoModelForSequenceClassification.from_pretrained(DEFAULT_RERANKER)
    tokenizer = transformers.AutoTokenizer.from_pretrained(DEFAULT_RERANKER)
    logits = model(**tokenizer([QUESTION] * 3, TEXTS, padding=True, return_tensors="pt")).logits
    expected = logits.sigmoid().flatten().tolist()
    assert reranker.scores(QUESTION, TEXTS) == pytest.approx(expected, rel=1e-3)


def test_awkward_texts_are_scored(reranker):
    assert reranker.scores(QUESTION, []) == []
    assert len(reranker.scores("why " * 600, ["", "\ud800", "word " * 1_000_000])) == 3


def test_it_loads_once_and_serves_many_threads(reranker):
    def score(_):
        opened = open_reranker(DEFAULT_RERANKER)
        return opened.encoder, opened.scores(QUESTION, TEXTS)

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(score, range(4))) == [score(0)] * 4


@pytest.mark.parametrize(
    ("text", "read"), [(QUESTION, True), ("Où est la tour?", True), ("东京的天空树有多高？", False)]
)
def test_it_knows_which_scripts_it_was_made_for(reranker, text, read):
    assert reranker.reads(text) is read


def test_a_half_written_model_is_an_error(tmp_path):
    source = onnx_folder(DEFAULT_RERANKER, "rerank")
    folder = shutil.copytree(source, tmp_path / "half", ignore=shutil.ignore_patterns("model.*"))
    (folder / "model.onnx").write_bytes((source / "model.onnx").read_bytes()[:5000])
    with pytest.raises(ModelError, match="cannot be loaded"):
        open_reranker("half")


def test_an_embedder_is_not_taken_for_a_reranker():
    with pytest.raises(ModelError, match="not a cross-encoder"):
        open_reranker(str(onnx_folder("Xenova/all-MiniLM-L6-v2", "embed")))
