"""Finding users' documents, and reading them as the words that a person would see."""

import glob
import os
import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from groundwire.documents.assembly import assembled
from groundwire.documents.dating import stated_date
from groundwire.documents.model import Document, Gap
from groundwire.documents.parts import File, Heading, Page, Part, Published, Title
from groundwire.documents.text import read_bytes
from groundwire.errors import GroundwireError, InputError
from groundwire.runtime.events import withholding
from groundwire.text import encodable

# Each is a module of this package with a function `read`, imported when it is first needed.
_READERS = {
    **dict.fromkeys([".md", ".markdown", ".mdx"], "markdown"),
    **dict.fromkeys([".txt", ".rst"], "plain"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    ".pdf": "pdf",
    **dict.fromkeys([".docx", ".docm", ".dotx"], "office.word"),
    **dict.fromkeys([".pptx", ".pptm"], "office.slides"),
    **dict.fromkeys([".xlsx", ".xlsm"], "office.sheets"),
    **dict.fromkeys([".csv", ".tsv"], "delimited"),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], "json_data"),
    **dict.fromkeys([".odt", ".ods"], "office.open_document"),
    **dict.fromkeys([".png", ".jpg", ".jpeg", ".tif", ".tiff"], "photo"),
    ".doc": "office.converted",
    ".xls": "office.old_sheets",
    ".rtf": "rtf",
    ".xml": "xml",
    ".eml": "mail",
    ".msg": "outlook",
}
# Programs export other formats under the old names of Word and Excel, which open them all.
_DISGUISED = {
    ".doc": {rb"\{\\rtf": "rtf", b"PK": "office.word", b"<": "html", b"MIME-": "mail"},
    ".xls": {b"PK": "office.sheets", rb"<(?!\?xml)": "html", rb"[^\0\n]{3}[^\0\n]*\t": "delimited"},
}
_PLACEHOLDER_TITLE = re.compile(
    r"\W*(?:untitled|unknown|none|title|(?:word )?document|(?:powerpoint )?presentation|slide)"
    r"(?: document)?[\W\d]*|microsoft \w+ - .*|.*\.(?:docx?|xlsx?|pptx?|pdf|html?|dvi|indd|txt)",
    re.IGNORECASE,
)

Place = str | os.PathLike[str]


def reading_version() -> str:
    """For the key of whatever stores documents. Raise it with any change to how they are read."""
    return "6" + "-ocr" * bool(find_spec("rapidocr")) + "-doc" * bool(shutil.which("soffice"))


def is_drawn(path: Path) -> bool:
    """Whether it has pages that can be drawn, on which its words have boxes."""
    return _READERS.get(path.suffix.lower()) in ("pdf", "photo")


def read_document(path: Path, encoding: str | None = None, pictures: bool = False) -> Document:
    """With `pictures`, a line stands for each page's picture, and no scan counts as unread."""
    _format_named(str(path))
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises where access is denied.
        raise InputError(f"{path} cannot be read: it is not a file that can be opened.")
    file = File(str(path), read_bytes(path), encoding, path.parent, pictures)
    return document_of(file, _with_attachments(file, _reader(file)(file)))


def _format_named(place: str) -> str:
    if (name := _READERS.get(Path(place).suffix.lower())) is None:
        raise InputError(f"{place} is not a document. Save it as one of {', '.join(_READERS)}.")
    return name


def _reader(file: File) -> Callable[[File], Iterable[Part | File]]:
    start = file.content[:2000].removeprefix(b"\xef\xbb\xbf").lstrip()
    disguises = _DISGUISED.get(Path(file.place).suffix.lower(), {}).items()
    real = (name for opening, name in disguises if re.match(opening, start))
    module = import_module(f"groundwire.documents.{next(real, _format_named(file.place))}")
    read: Callable[[File], Iterable[Part | File]] = module.read
    return read


def _with_attachments(file: File, parts: Iterable[Part | File]) -> Iterator[Part]:
    """A file within a file is read under its name. If it cannot be, the rest still is."""
    for part in parts:
        if not isinstance(part, File):
            yield part
            continue
        attached = part._replace(place=f"{file.place} > {part.place}")
        try:
            read = _reader(attached)
            with _explained(attached):
                inner = list(_with_attachments(attached, read(attached)))
            document_of(attached, inner)  # One that is empty or too large is refused here.
        except InputError as error:
            yield Gap(f"An attachment is left out. {error}")
            continue
        yield Heading(1, f"Attachment {part.place}")
        for each in inner:
            if not isinstance(each, Title | Published):
                yield each._replace(level=each.level + 2) if isinstance(each, Heading) else each
        yield from (Page(None), Heading(1, ""))


def document_of(file: File, parts: Iterable[Part], is_a_page: bool = False) -> Document:
    """`parts` is lazy, so the reader's faults and warnings arise here."""
    with withholding() as events, _explained(file):
        document = assembled(parts, file.place)
    warnings = [encodable(event["message"]) for event in events if event["type"] == "warning"]
    warnings += (gap.reason for gap in document.gaps)
    if not document.blocks:
        cure = " ".join(warnings) or "Remove it, or save it again with its text."
        raise InputError(f"{file.place} holds no text. {cure}")
    name, title = Path(encodable(file.place)), document.title
    if not title or _PLACEHOLDER_TITLE.fullmatch(title):
        title = name.stem if any(map(str.isalpha, name.stem)) else ""
    published = document.published or stated_date(document, is_a_page)
    told = tuple(dict.fromkeys(warnings))
    return replace(document, title=title, name=name.name, published=published, warnings=told)


@contextmanager
def _explained(file: File) -> Iterator[None]:
    try:
        yield
    except GroundwireError:
        raise
    except OverflowError as error:
        raise InputError(f"{file.place} is too large: {error}. Split it up.") from error
    except Exception as error:  # A damaged file can make a parser raise nearly anything.
        raise InputError(
            f"{file.place} cannot be read: it is damaged, or is not what its name says "
            f"({str(error)[:200]}). Save it again."
        ) from error


@dataclass
class Found:
    """`stamps` has each document's absolute path, with a value that changes when the file does."""

    stamps: dict[str, str] = field(default_factory=dict)
    passed_over: dict[str, str] = field(default_factory=dict)
    """Files of other kinds and folders that cannot be listed, each with the reason."""
    warnings: list[str] = field(default_factory=list)

    @property
    def paths(self) -> list[Path]:
        return [Path(path) for path in self.stamps]


def find_documents(places: Place | Iterable[Place]) -> Found:
    """The documents in any mix of files, folders and globs, in order and each once."""
    found = Found()
    files: set[str] = set()
    for place in [places] if isinstance(places, str | os.PathLike) else places:
        for path in _matches(place, found.warnings):
            files.update(_walk(path, found) if Path(path).is_dir() else [path])
    others: Counter[str] = Counter()
    for path in sorted(files):
        _, dot, ending = path.rpartition(os.sep)[2].rpartition(".")
        suffix = f".{ending.lower()}" if dot else "no suffix"
        if suffix in _READERS:
            found.stamps[path] = _stamp(path)
        else:
            others[suffix] += 1
            found.passed_over[path] = f"Files of its kind ({encodable(suffix)}) cannot be read."
    if others:
        kinds = ", ".join(f"{count} {kind}" for kind, count in others.most_common(12))
        found.warnings.append(
            f"Files of kinds that cannot be read are passed over: {others.total()} "
            f"({encodable(kinds)}). Save any that matter as PDF, docx, xlsx or text."
        )
    return found


def files_in(docs: object) -> list[Path]:
    """Those that the `docs` setting names. It may hold other things too."""
    places = docs if isinstance(docs, tuple) else (docs,)
    return find_documents(each for each in places if isinstance(each, Path)).paths


def _matches(place: Place, warnings: list[str]) -> list[str]:
    """A name such as `report [final].pdf` is a glob only if there is no such file."""
    path = os.path.expanduser(place)  # noqa: PTH111 - Path raises for an unknown user.
    if os.path.exists(path):  # noqa: PTH110 - Path raises where access is denied.
        given = Path(path)  # A link to a file keeps its name, which tells its format.
        return [str(given.resolve() if given.is_dir() else given.parent.resolve() / given.name)]
    if not re.search(r"[*?[]", path):
        raise InputError(f"{place} does not exist. Name a file, a folder or a glob.")
    matches = [Path(match) for match in glob.glob(path, recursive=True)]  # noqa: PTH207
    if not matches:
        warnings.append(f"No file matches {place}.")
    if not path.endswith(("/", os.sep)):  # Else "*" would take in what "**" is for.
        matches = [match for match in matches if not match.is_dir()] or matches
    folders = {parent: parent.resolve() for parent in {match.parent for match in matches}}
    return [str(folders[each.parent] / each.name) for each in matches if _shown(each.name)]


def _walk(folder: str, found: Found) -> Iterable[str]:
    def unlisted(error: OSError) -> None:
        found.passed_over[error.filename] = f"{error.filename} cannot be read: {error.strerror}."
        found.warnings.append(found.passed_over[error.filename])

    for parent, folders, names in os.walk(folder, onerror=unlisted):
        folders[:] = filter(_shown, folders)
        yield from (f"{parent.rstrip(os.sep)}{os.sep}{name}" for name in names if _shown(name))


def _shown(name: str) -> bool:
    """Office keeps a `~$` file beside each one that is open, and a table its progress."""
    hidden = name.startswith((".", "~$")) or name.endswith(".progress")
    return not hidden and name not in ("node_modules", "__MACOSX")


def _stamp(path: str) -> str:
    """The change time shows new permissions, and a copy that kept its source's older date."""
    try:
        status = os.stat(path)  # noqa: PTH116 - Making a Path takes longer than this.
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
