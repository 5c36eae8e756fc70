"""The passages that questions are asked of, and the ids by which `relevant` names them."""

import html
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from filelock import FileLock
from langchain_core.documents import Document

from groundwire.documents.reading import find_documents
from groundwire.errors import InputError
from groundwire.retrieval.documents import DocumentSearch
from groundwire.retrieval.protocol import Search
from groundwire.runtime.events import warn
from groundwire.runtime.folders import data_folder
from groundwire.spreadsheets import as_text, read_table
from groundwire.spreadsheets.table_writer import writing

_LAYOUT_VERSION = 1


def read_corpus(path: Path) -> dict[str, tuple[str, str]]:
    """Each passage's title and text, by its id."""
    table = read_table(path, ["text"])
    text, ids, title = table.column("text"), table.find("id"), table.find("title")
    passages: dict[str, tuple[str, str]] = {}
    for number, row in enumerate(table.rows, 1):
        name = (as_text(row[ids]) if ids else "") or str(number)
        if name in passages:
            raise InputError(f"{path} has two passages with the id {name!r}. Rename one.")
        passages[name] = as_text(row[title]) if title else "", as_text(row[text])
    if not passages:
        raise InputError(f"{path} has no passages.")
    return passages


def lay_out_corpus(path: Path) -> tuple[Path, dict[str, str], dict[str, str]]:
    """A docs folder with a file for each passage, each one's id by its URL, and its text by id.

    The files are HTML, which escaping makes exact, and are named by number, since a name with
    letters would be taken for a title.
    """
    passages = read_corpus(path)
    pages = {name: _page(title, text) for name, (title, text) in passages.items()}
    if empty := sum(not text for _, text in passages.values()):
        warn(f"Passages in {path} that have no text, and so cannot be found: {empty}.")

    digest = sha256(ascii(pages).encode()).hexdigest()[:32]
    folder = (data_folder() / "corpora").resolve() / f"v{_LAYOUT_VERSION}-{digest}"
    files = {folder / f"{number}.html": name for number, name in enumerate(pages, 1)}
    draft = folder.with_suffix(".draft")
    with writing(folder), FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            draft.mkdir(exist_ok=True)
            for file, name in files.items():
                (draft / file.name).write_text(pages[name], "utf-8", errors="replace")
            draft.rename(folder)
    ids = {file.as_uri(): name for file, name in files.items()}
    return folder, ids, {name: text for name, (_, text) in passages.items()}


def _page(title: str, text: str) -> str:
    paragraphs = (f"<p>{html.escape(part)}</p>" for part in re.split(r"\n\s*\n", text))
    return f"<title>{html.escape(title)}</title>\n" + "\n".join(paragraphs)


def document_ids(docs: object, search: DocumentSearch) -> dict[str, str]:
    """By URL. A document's id is its path within the folder, or else its name."""
    if not (isinstance(docs, Path) and (folder := docs.expanduser().resolve()).is_dir()):
        return {url: name or url for url, name in search.library.holdings.file_names.items()}
    files = find_documents(folder).paths
    return {file.as_uri(): file.relative_to(folder).as_posix() for file in files}


@dataclass(eq=False)
class SearchWithout:
    """A retriever that leaves some passages out, so that all questions can share one index."""

    search: Search
    ids: Mapping[str, str]
    hidden: Collection[str]

    async def ainvoke(self, query: str) -> list[Document]:
        return [
            Document(snippet["text"], metadata={"url": snippet["url"], "title": snippet["title"]})
            for snippet in await self.search.search(query, "months")
            if self.ids.get(snippet["url"]) not in self.hidden
        ]
