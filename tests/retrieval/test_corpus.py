import os
import subprocess
import sys

import pytest

from groundwire.errors import SearchError, SettingsError
from groundwire.retrieval import corpus, cut_documents, documents, index, library, open_search
from groundwire.runtime import events
from groundwire.runtime.folders import data_folder
from groundwire.schemas.settings import Settings
from tests.retrieval.conftest import Topics


@pytest.fixture
def docs(tmp_path):
    folder = tmp_path / "my docs"
    folder.mkdir()
    (folder / "tower.md").write_text("# Skytree\n\n## Size\n\nIt is 634 metres tall.")
    (folder / "cafe.txt").write_text("The café opens at nine.", "utf-8")
    return folder


@pytest.fixture
def reads(monkeypatch):
    names, read = [], cut_documents.read_document

    def noting(path, *more):
        names.append(path.name)
        return read(path, *more)

    monkeypatch.setattr(cut_documents, "read_document", noting)
    return names


def backend(docs):
    """As another process would open it."""
    library._of_folders.clear()
    return open_search(Settings(docs=docs, search="searxng", embedder=Topics()))


async def texts(search, query):
    await search.scope()
    return [snippet["text"] for snippet in await search.search(query, "months")]


async def test_a_snippet_is_found_by_its_title_and_names_its_file(docs):
    [snippet] = await backend(docs).search("skytree", "months")
    assert snippet["url"] == (docs / "tower.md").as_uri()
    assert (snippet["title"], snippet["text"]) == (
        "Skytree > Size (tower.md)",
        "It is 634 metres tall.",
    )


@pytest.mark.parametrize("query", ["OPENING", "CAFE", 'NOT -nine AND url:("*', "ｎｉｎｅ\ud83d"])
async def test_a_query_is_words_in_any_form_and_never_syntax(docs, query):
    assert await texts(backend(docs), query) == ["The café opens at nine."]


@pytest.mark.parametrize("query", ["zebra", "*", "", "kind:file"])
async def test_no_match_finds_nothing(docs, query):
    assert await texts(backend(docs), query) == []


@pytest.mark.parametrize("title", ["Handbook", "A very long title " * 20])
async def test_sections_are_told_apart_by_their_parent_headings(docs, title):
    parts = "## Germany\n### Leave\nStaff get 30 days.\n## France\n### Leave\nStaff get 25 days."
    (docs / "staff.md").write_text(f"# {title}\n{parts}")
    best, *_ = await backend(docs).search("leave in France", "months")
    assert best["text"] == "Staff get 25 days."
    assert best["title"].startswith(title[:50]) and best["title"].endswith(
        " > France > Leave (staff.md)"
    )


async def test_a_file_without_text_costs_a_warning(docs, warnings):
    (docs / "app.html").write_text("<script>start()</script>")
    assert len(await texts(backend(docs), "skytree")) == 1
    assert "app.html holds no text" in warnings[0]


async def test_chinese(docs):
    (docs / "桥.md").write_text("海上的大桥于2008年通车。\n\n上海的人口约为2400万。", "utf-8")
    assert (await texts(backend(docs), "上海有多少人？"))[0] == "上海的人口约为2400万。"


async def test_the_index_and_the_scope_follow_the_files(docs):
    search = backend(docs)
    scopes = [await search.scope()]
    cafe, before = docs / "cafe.txt", (docs / "cafe.txt").stat()
    cafe.write_text("The café opens at five.", "utf-8")
    os.utime(cafe, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert await texts(search, "opens") == ["The café opens at five."]
    scopes.append(await search.scope())
    cafe.rename(docs / "bar.txt")
    scopes.append(await search.scope())
    (docs / "bar.txt").unlink()
    assert await texts(search, "opens") == []
    assert len({*scopes, await search.scope()}) == 4


async def test_a_later_run_reads_only_what_was_touched(docs, reads):
    scope = await backend(docs).scope()
    os.utime(docs / "tower.md", (1, 1))
    later = backend(docs)
    assert await later.scope() == scope
    assert reads == ["cafe.txt", "tower.md", "tower.md"]
    assert len(await texts(later, "skytree cafe")) == 2


async def test_an_unreadable_file_is_named_every_time(docs, warnings):
    (docs / "broken.pdf").write_bytes(b"no")
    search = backend(docs)
    for each in (search, search, backend(docs)):
        assert len(await texts(each, "skytree")) == 1
    assert len(warnings) == 3 and all("broken.pdf" in warning for warning in warnings)


async def test_a_folder_with_nothing_to_search_is_an_error(tmp_path):
    search = backend(tmp_path / "docs")
    with pytest.raises(SettingsError, match="does not exist"):
        await search.scope()
    (tmp_path / "docs").mkdir()
    with pytest.raises(SettingsError, match="no document to read"):
        await search.scope()
    (tmp_path / "docs" / "broken.pdf").write_bytes(b"no")
    with pytest.raises(SearchError, match=r"broken\.pdf"):
        await search.scope()


@pytest.mark.parametrize(
    "part", ["meta.json", "*.fast", "*.idx", "*.store", "records.json", ".seal"]
)
async def test_a_damaged_index_is_made_again_with_one_warning(docs, warnings, part):
    running = backend(docs)
    await running.scope()
    [file] = data_folder().glob(f"indexes/*/{part}")
    file.write_bytes(b"\xff" * 20 + file.read_bytes()[20:])
    for search in (running, backend(docs)):
        assert len(await texts(search, "skytree")) == 1
    assert len(warnings) == 1 and "damaged" in warnings[0]


async def test_an_index_that_cannot_be_saved_is_kept_in_memory(docs, warnings):
    (data_folder() / "indexes").write_text("A file in the way.")
    assert len(await texts(backend(docs), "skytree")) == 1
    assert "read again on each run" in warnings[0]


async def test_another_version_leaves_the_index_alone(docs, monkeypatch):
    scope = await backend(docs).scope()
    [meta] = data_folder().glob("indexes/*/meta.json")
    stored = meta.read_bytes()
    for module in (documents, corpus):
        monkeypatch.setattr(module, "VERSION", index.VERSION + 1)
    assert await backend(docs).scope() != scope
    assert meta.read_bytes() == stored and len(list(data_folder().glob("indexes/*/"))) == 2


async def test_an_interrupted_update_is_finished_by_the_next(docs, monkeypatch, warnings):
    search = backend(docs)
    await search.scope()
    (docs / "cafe.txt").write_text("It opens at six.")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(index, "terms", lambda _: 1 / 0)
        await search.scope()
    assert await texts(search, "opens") == ["It opens at six."]
    assert warnings == []


async def test_what_was_read_before_an_interruption_is_not_read_again(docs, reads, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(corpus, "checkpoint", lambda: 1 / (1 - len(reads)))
        await backend(docs).scope()
    assert len(await texts(backend(docs), "skytree cafe")) == 2
    assert reads == ["cafe.txt", "tower.md"]


async def test_an_index_that_nobody_uses_is_pruned(docs):
    await backend(docs).scope()
    [used] = data_folder().glob("indexes/*/")
    unused, recent = (used.with_name(f"v2-{name}") for name in "ab")
    unused.mkdir(), recent.mkdir()
    for folder in (used, unused):
        os.utime(folder, (1, 1))
    await backend(docs).scope()
    assert set(data_folder().glob("indexes/*/")) == {used, recent}


async def test_files_that_are_passed_over_are_counted(docs, warnings):
    for name in ("a.zip", "b.zip", "terms.xlsx.progress"):
        (docs / name).touch()
    await backend(docs).scope()
    assert len(warnings) == 1 and "(2 .zip)" in warnings[0]


async def test_long_reading_shows_its_progress(docs, monkeypatch):
    monkeypatch.setattr(events, "_QUIET_SECONDS", 0)
    heard = []
    with events.listening(heard.append):
        await backend(docs).scope()
    assert "Reading documents: 50%" in [event["message"] for event in heard]


WRITER = """
import asyncio, pathlib, sys
from groundwire.schemas.settings import Settings
from groundwire.retrieval import open_search
docs, name = pathlib.Path(sys.argv[1]), sys.argv[2]
search = open_search(Settings(docs=docs))
for turn in range(5):
    (docs / f"{name}{turn}.txt").write_text(f"Note by {name}.")
    asyncio.run(search.scope())
    assert len(asyncio.run(search.search(name, "days", by_meaning=False))) == turn + 1
"""


@pytest.mark.slow
def test_processes_share_one_index(docs):
    command = [sys.executable, "-c", WRITER, docs]
    writers = [subprocess.Popen([*command, n], stderr=subprocess.PIPE) for n in ("ann", "bo", "cy")]
    assert [writer.communicate()[1] for writer in writers] == [b""] * 3
