"""The forms that `docs` takes, and what each leaves behind."""

import io
from pathlib import Path

import pytest
from click.testing import CliRunner
from langchain_core.documents import Document

from groundwire import ask
from groundwire.cli import main
from groundwire.errors import SettingsError
from groundwire.retrieval.documents import DocumentSearch
from groundwire.runtime.folders import data_folder
from groundwire.schemas.settings import Settings
from tests.standins.world import NULL

NOTE = Document("The note is about rent.", metadata={"source": "mail/note.txt", "page": 4})


@pytest.fixture
def sources(world, topics):
    world.replies["answer"] = lambda call: NULL
    for name in ("a/lease.txt", "a/deed.md", "b/lease.txt", "b/one, two.txt"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(f"The file {name} is about rent.")
    settings = world.settings(cache="cache.db", embedder=topics)
    return lambda docs, **more: ask("What rent?", int, docs=docs, **settings, **more).sources


@pytest.mark.parametrize(
    "docs, titles",
    [
        ("a/lease.txt", {"lease (lease.txt)"}),
        (Path("a"), {"lease (lease.txt)", "deed (deed.md)"}),
        ("*/lease.txt", {"lease (a/lease.txt)", "lease (b/lease.txt)"}),
        (NOTE, {"note.txt"}),
        (["a", "a/deed.md", NOTE], {"lease (lease.txt)", "deed (deed.md)", "note.txt"}),
    ],
)
def test_each_form_is_read_and_the_model_is_told_the_files_name(world, sources, docs, titles):
    assert sorted(source.title for source in sources(docs)) == sorted(titles)
    assert all(f"Title: {title}" in world.calls()[0].prompt for title in titles)


def test_a_loaders_pages_are_one_document(sources):
    loaded = {"source": "x.pdf", "total_pages": 2}
    pages = [Document(f"Rent {n}.", metadata=loaded | {"page": n}) for n in range(2)]
    found = [(each.url, each.page, each.text) for each in sources(pages)]
    assert found == [("x.pdf", 1, "Rent 0."), ("x.pdf", 2, "Rent 1.")]


@pytest.mark.parametrize("docs", [NOTE, "a/lease.txt", ["a/lease.txt", "b/lease.txt"]])
def test_files_and_texts_leave_nothing_on_disk(sources, docs):
    assert sources(docs, cache_scope="ann")
    assert [each.name for each in data_folder().iterdir()] == ["models"]
    assert not Path("cache.db").exists()


def test_an_upload_beside_a_folder_reaches_no_other_caller_and_no_file(sources):
    assert len(sources(["a", Document("The secret rent is 5.")])) == 3
    assert len(sources("a")) == 2
    assert "secret" not in str(sources(["a", NOTE]))
    assert b"secret" not in b"".join(file.read_bytes() for file in Path().glob("cache.db*"))


def test_a_file_or_a_text_that_changed_is_read_again(sources):
    text = Document("The rent is 5.")
    docs = ["a/lease.txt", text]
    sources(docs)
    text.page_content = "The rent is 6."
    Path("a/lease.txt").write_text("The rent is 77.")
    assert {source.text for source in sources(docs)} == {"The rent is 6.", "The rent is 77."}


@pytest.mark.parametrize(
    "docs, message",
    [
        ([], "it is empty"),
        ("Some text.\nMore text.", r"Document\(text\)"),
        (5, "must be a file"),
        ("https://example.org/a.pdf", "download a URL first"),
        (io.StringIO("The rent is 6."), "must be a file"),
        ("absent.pdf", "does not exist"),
        ("*.pdf", "No file matches"),
    ],
)
def test_what_names_no_document_is_refused(sources, docs, message):
    with pytest.raises(SettingsError, match=message):
        sources(docs)


def test_the_flag_may_repeat(world, sources):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in world.settings().items()]
    docs = ["--docs", "a/deed.md", "--docs", "b/one, two.txt"]
    CliRunner().invoke(main, ["ask", "What rent?", *docs, *flags], catch_exceptions=False)
    assert all(name in world.calls()[0].prompt for name in ("deed.md", "one, two.txt"))


def test_each_file_that_is_not_read_whole_has_its_reason(topics):
    folder = Path("deeds").absolute()
    folder.mkdir()
    (folder / "whole.txt").write_text("The rent is due in May.")
    (folder / "damaged.docx").write_text("not a Word file")
    (folder / "call.mp3").touch()
    (folder / "part.eml").write_text(
        "Content-Type: multipart/mixed; boundary=b\n\n--b\n\nSee the deed.\n--b\n"
        'Content-Disposition: attachment; filename="deed.pdf"\n\nnot a PDF\n--b--\n'
    )
    for _ in ("read", "from the index"):
        holdings = DocumentSearch(Settings(docs=folder, embedder=topics)).library.holdings
        reasons = {Path(url).name: reason for url, reason in holdings.unread.items()}
        assert reasons.keys() == {"damaged.docx", "call.mp3", "part.eml"}
        assert "deed.pdf" in reasons["part.eml"] and ".mp3" in reasons["call.mp3"]
        assert {Path(url).name for url in holdings.records} == {"whole.txt", "part.eml"}
        del holdings
