from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from groundwire.errors import GroundwireError, ModelError
from groundwire.models.embedder import open_embedder
from groundwire.models.hub import onnx_folder
from groundwire.runtime.events import listening
from groundwire.schemas.settings import Settings

DEFAULT = Settings().embedder


@pytest.fixture
def folder():
    copy = Path("model").absolute()
    copy.mkdir()
    for file in onnx_folder(DEFAULT, "embed").glob("*.*"):
        (copy / file.name).symlink_to(file.resolve())
    return copy


def test_vectors_have_unit_length_and_meaning():
    vectors = open_embedder(DEFAULT).embed(["A cat purrs.", "Kittens purr.", "Tax law \ud800", ""])

    assert (vectors.dtype, vectors.shape) == (np.float32, (4, 384))
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert vectors[0] @ vectors[1] > 0.6 > 0.3 > vectors[0] @ vectors[2]


def test_threads_share_one_load(folder):
    events = []

    def embed(text):
        with listening(events.append):
            return open_embedder(str(folder)).embed([text])

    with ThreadPoolExecutor(4) as pool:
        vectors = np.vstack(list(pool.map(embed, "abcd")))

    assert [event["type"] for event in events] == ["loading"]
    assert np.allclose(vectors, open_embedder(DEFAULT).embed(list("abcd")), atol=1e-5)


def test_a_model_that_pools_by_its_first_token_is_run_so(folder):
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling" / "config.json").write_text('{"pooling_mode_cls_token": true}')
    first, mean = (open_embedder(name).embed(["A cat."])[0] for name in (str(folder), DEFAULT))
    assert first @ mean < 0.95


@pytest.mark.parametrize(
    ("text", "reads"),
    [("Où est Zürich?", True), ("1 + 1", True), ("北京的人口", False), ("Где Москва?", False)],
)
def test_the_default_reads_only_latin_script(text, reads):
    assert open_embedder(DEFAULT).reads(text) is reads


def test_an_unread_script_gets_no_neighbours(opened, snippet):
    cache = opened("cache.db", embedder=DEFAULT)
    cache.store(
        "北京的人口是多少", "web", "days", [snippet("北京有两千万人。"), snippet("Beijing is big.")]
    )
    cache.settle()

    assert cache.nearest("上海的天气", "web", "days", 5) == []
    assert [found["text"] for found in cache.nearest("Beijing", "web", "days", 5)] == [
        "Beijing is big."
    ]


def test_a_broken_model_is_named(folder):
    (folder / "model.onnx").unlink()
    (folder / "model.onnx").write_text("half a download")
    with pytest.raises(ModelError, match="cannot be loaded"):
        open_embedder(str(folder)).embed(["a"])


def test_a_missing_folder_fails_only_when_used(tmp_path):
    embedder = open_embedder(str(tmp_path / "absent"))
    with pytest.raises(GroundwireError, match="absent"):
        embedder.embed(["a"])


def test_langchain_embeddings_are_named_by_their_model(embeddings):
    kind = type(embeddings)
    names = [open_embedder(one).name for one in (kind("a"), kind("a"), kind("b"))]
    assert names[0] == names[1] != names[2]
    assert np.allclose(np.linalg.norm(open_embedder(embeddings).embed(["a", "b c"]), axis=1), 1)
