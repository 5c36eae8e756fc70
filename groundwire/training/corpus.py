"""The corpus, cut into the snippets that a reranker meets when it serves."""

import random
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple, TypeVar

from groundwire.documents.reading import find_documents, read_document
from groundwire.errors import InputError
from groundwire.retrieval.snippets import cut, snippets_of, stated, tidy_title, with_file_name
from groundwire.retrieval.snippets import passage as as_served
from groundwire.runtime.events import warn
from groundwire.schemas.evidence import Snippet
from groundwire.spreadsheets import as_text, folded, read_table
from groundwire.text import encodable

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

HELD_OUT_SHARE = 0.25
_FEWEST_BYTES = 100
_DOCUMENT_COLUMNS = ("document", "document_id", "doc_id", "title")


class Passage(NamedTuple):
    """`record` is the id of the row, or the path of the file, that it was cut from."""

    text: str
    record: str
    document: str = ""
    discipline: str = ""
    title: str = ""

    @property
    def snippet(self) -> Snippet:
        return Snippet(url=self.record, title=self.title, text=self.text, retrieved_at=0, place=0)

    @property
    def shown(self) -> str:
        """As a reranker reads it when it serves: under its title."""
        return as_served(self.snippet)

    @property
    def askable(self) -> bool:
        return len(self.text.encode()) >= _FEWEST_BYTES


def read_corpus(path: Path) -> list[Passage]:
    """Each text once, so that none can be both trained and tested on."""
    passages = _filed(path) if path.is_dir() else _tabled(path)
    disciplines: dict[str, str] = {}
    documents: dict[str, str] = {}
    distinct: dict[str, Passage] = {}
    for text, record, document, discipline, title in passages:
        # A name that is spelled in several ways goes by the first.
        document = documents.setdefault(folded(document), document)
        discipline = disciplines.setdefault(folded(discipline), discipline)
        distinct.setdefault(text, Passage(text, record, document, discipline, title))
    if not any(passage.askable for passage in distinct.values()):
        raise InputError(
            f"{path} has no text to train on. It needs paragraphs of {_FEWEST_BYTES} bytes or more."
        )
    return list(distinct.values())


def read_records(path: Path) -> list[Passage]:
    """The passages of a corpus that labelled queries refer to, which needs no disciplines."""
    if path.is_dir():
        return list(_from_files(path.resolve(), find_documents(path).paths))
    table = read_table(path, ("id", "text"))
    ids, texts = table.column("id"), table.column("text")
    titles = table.find("title")
    return [
        Passage(text, as_text(row[ids]), title=_title(row, titles))
        for row in table.rows
        for text in _cut(row[texts])
    ]


def hold_out(passages: list[Passage], seed: int) -> set[str]:
    """The documents kept for the test: a share of each discipline, but never all of it."""
    held: set[str] = set()
    askable = (passage for passage in passages if passage.askable)
    # A document that spans disciplines is decided once, under one of them.
    home = {passage.document: passage.discipline for passage in askable}
    for discipline, documents in grouped(sorted(home), home.__getitem__).items():
        if len(documents) == 1:
            warn(f"{discipline} has only one document, so it is trained on but not tested.")
            continue
        count = max(1, round(HELD_OUT_SHARE * len(documents)))
        held.update(random.Random(f"{seed} {discipline}").sample(documents, count))
    if not held:
        raise InputError(
            "No discipline has two documents, so none can be held out for the test. "
            "Rows with the same document, or else the same title, count as one."
        )
    return held


def in_turns(passages: Iterable[Passage], seed: int) -> list[Passage]:
    """A passage of each document in turn, so that a long document does not crowd out the rest."""
    shuffled = list(passages)
    random.Random(seed).shuffle(shuffled)
    documents = grouped(shuffled, lambda passage: passage.document).values()
    return [passage for turn in zip_longest(*documents) for passage in turn if passage]


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def _cut(cell: object) -> Iterator[str]:
    return (" ".join(text.split()) for text in cut(as_text(cell)))


def _title(row: Mapping[str, object], column: str | None) -> str:
    return tidy_title(as_text(row[column])) if column else ""


def _tabled(path: Path) -> Iterator[Passage]:
    table = read_table(path, ("text", "discipline"))
    texts, disciplines = table.column("text"), table.column("discipline")
    naming = [column for name in _DOCUMENT_COLUMNS if (column := table.find(name))]
    titles, unnamed = table.find("title"), 0
    for number, row in enumerate(table.rows, 1):
        discipline = encodable(" ".join(as_text(row[disciplines]).split()))
        document = encodable(next(filter(None, (as_text(row[column]) for column in naming)), ""))
        unnamed += bool(not document and as_text(row[texts]))
        for text in _cut(row[texts]):
            if not discipline:
                raise InputError(f"{path} gives no discipline for {text[:60]!r}. Fill it in.")
            yield Passage(text, "", document or f"row {number}", discipline, _title(row, titles))
    if unnamed:
        warn(
            f"{unnamed} of {len(table.rows)} rows name no document or title, so each counts as a "
            "document. If some are parts of one, name it in each, or the test will be too easy."
        )


def _filed(folder: Path) -> Iterator[Passage]:
    folder = folder.resolve()
    found = find_documents(folder)
    files = found.paths
    for warning in found.warnings:
        warn(warning)
    inside = [file for file in files if file.parent != folder]
    if files and not inside:
        raise InputError(f"{folder} has no subfolders. Move its files into one per discipline.")
    if loose := len(files) - len(inside):
        warn(f"Files in no discipline's subfolder of {folder} are left out: {loose}.")
    return _from_files(folder, inside)


def _from_files(folder: Path, files: list[Path]) -> Iterator[Passage]:
    for file in files:
        name = encodable(file.relative_to(folder).as_posix())
        try:
            document = read_document(file)
        except InputError as error:
            warn(f"{error} It is left out.")
            continue
        for warning in document.warnings:
            warn(warning)
        for snippet in snippets_of(document, name):
            text = " ".join(stated(snippet).split())
            title = with_file_name(snippet["title"], name)
            yield Passage(text, name, name, name.split("/")[0], title)
