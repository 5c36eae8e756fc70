"""Small models from the hub or a folder, made ready for onnxruntime once."""

import fnmatch
import hashlib
import re
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock

from groundwire.errors import GroundwireError, ModelError, SettingsError, missing_extra
from groundwire.models.downloads import download, explain, files_in, list_files
from groundwire.models.tasks import EIGHT_BIT_TASKS, ONNX_FILE, Task
from groundwire.runtime.events import emit
from groundwire.runtime.folders import models_folder
from groundwire.runtime.threads import holding

FLASHRANK_NAMES = (
    "ce-esci-MiniLM-L12-v2",
    "miniReranker_arabic_v1",
    "ms-marco-MiniLM-L-12-v2",
    "ms-marco-MultiBERT-L-12",
    "ms-marco-TinyBERT-L-2-v2",
    "rank-T5-flan",
)

_LAYOUT = "v3"
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)
_FLASHRANK_REPOSITORY = "prithivida/flashrank"
_FLASHRANK_LISTWISE = "rank_zephyr_7b_v1_full"
_NEEDED = ("config.json", "tokenizer.json", "tokenizer_config.json")
_TOKEN_MAP = "special_tokens_map.json"
_FOR_EMBEDDING = ("1_Pooling/config.json", "sentence_bert_config.json")
_VOCABULARIES = ("vocab.json", "merges.txt", "vocab.txt")
_FOR_CHAT = ("chat_template.jinja", "generation_config.json")
_COMPANIONS = (*_NEEDED, _TOKEN_MAP, *_FOR_EMBEDDING, *_FOR_CHAT)
# The file that transformers looks for, and the ending of the shards that it may list.
_WEIGHTS = {
    "model.safetensors": None,
    "model.safetensors.index.json": ".safetensors",
    "pytorch_model.bin": None,
}


def onnx_folder(name: str, task: Task) -> Path:
    """A folder with `model.onnx` and its tokenizer, for a hub name, FlashRank name or folder."""
    local = _local_folder(name)
    if local and all((local / file).is_file() for file in (ONNX_FILE, *_NEEDED)):
        return local
    return prepared(name, f"{task}-{_LAYOUT}", lambda target: _prepare(name, local, target, task))


def prepared_path(name: str, kind: str) -> Path:
    local = _local_folder(name)
    return models_folder() / kind / (_fingerprint(local) if local else name.replace("/", "--"))


def prepared(name: str, kind: str, make: Callable[[Path], None]) -> Path:
    """The folder that `make` fills, once. It is renamed at the end, so one that exists is whole."""
    with _failing_as_model_error(name):
        ready = prepared_path(name, kind)
        if ready.exists():
            return ready
        ready.parent.mkdir(parents=True, exist_ok=True)
        emit({"type": "loading", "message": f"Preparing {name}, which happens only once"})
        with holding(FileLock(f"{ready}.lock")):
            work = Path(f"{ready}.partial")
            shutil.rmtree(work, ignore_errors=True)
            try:
                if not ready.exists():
                    make(work / "model")
                    (work / "model").rename(ready)
            finally:
                shutil.rmtree(work, ignore_errors=True)
        return ready


def files_of(name: str) -> list[str]:
    """The files of a folder, of a download whose weights are whole, or else of the repository."""
    with _failing_as_model_error(name):
        folder = _local_folder(name) or downloaded(name)
        return files_in(folder) if folder else list_files(name)


def folder_with(name: str, files: list[str]) -> Path:
    """A folder that holds these of a model's files, and its tokenizer and configuration."""
    with _failing_as_model_error(name):
        folder = _local_folder(name) or downloaded(name)
        return folder or download(name, [*_among(list_files(name), _COMPANIONS), *files])


def weights_folder(name: str) -> Path:
    """A folder that transformers loads, for a hub name or a folder."""
    with _failing_as_model_error(name):
        return _local_folder(name) or folder_with(name, _weights(files_of(name)))


def has_weights(files: list[str]) -> bool:
    return not _WEIGHTS.keys().isdisjoint(files)


def require_extra(purpose: str, *packages: str) -> None:
    if not all(map(find_spec, ("torch", "transformers", *packages))):
        raise missing_extra(purpose)


def copy_companions(source: Path, target: Path) -> None:
    """The files that a model needs beside its weights."""
    from groundwire.models.conversion.vocabulary import write_tokenizer

    target.mkdir(parents=True, exist_ok=True)
    (target / _TOKEN_MAP).write_text("{}")  # FlashRank needs one; transformers 5 writes none.
    for file in _COMPANIONS:
        if (source / file).is_file():
            (target / file).parent.mkdir(exist_ok=True)
            shutil.copyfile(source / file, target / file)
    if _lacking(target) == ["tokenizer.json"]:
        write_tokenizer(source, target / "tokenizer.json")
    if missing := _lacking(target):
        raise ModelError(f"it has no {', '.join(missing)}")


def copy_graph(graph: Path, target: Path) -> None:
    """Its weights may lie beside it, in files that it knows by name."""
    shutil.copyfile(graph, target)
    for data in graph.parent.glob(f"{graph.name}?data*"):
        shutil.copyfile(data, target.with_name(data.name))


def downloaded(name: str) -> Path | None:
    """The weights' main file is downloaded last, so that all else is there if it is."""
    from huggingface_hub import try_to_load_from_cache

    for main in _WEIGHTS:
        found = try_to_load_from_cache(name, main)
        if isinstance(found, str) and not _lacking(Path(found).parent):
            return Path(found).parent
    return None


def _lacking(folder: Path) -> list[str]:
    return [file for file in _NEEDED if not (folder / file).is_file()]


def _local_folder(name: str) -> Path | None:
    path = Path(name).expanduser()
    if name and path.is_dir():
        return path.resolve()
    if not _HUB_NAME.fullmatch(name):
        raise SettingsError(f"{name!r} is neither a folder nor a model's hub name.")
    return None


def _fingerprint(folder: Path) -> str:
    """Changes with the files, so that a model that is trained again is exported again."""
    files = sorted([*folder.glob("*"), *folder.glob("onnx/*")])
    stamps = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return f"{folder.name}-{hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]}"


@contextmanager
def _failing_as_model_error(name: str) -> Iterator[None]:
    try:
        yield
    except SettingsError:
        raise
    except Exception as error:  # The hub, its HTTP client and its storage share no base class.
        cause = str(error) if isinstance(error, GroundwireError) else explain(error)
        raise ModelError(f"The model {name} cannot be loaded: {cause.rstrip('.')}.") from error


def _prepare(name: str, local: Path | None, target: Path, task: Task) -> None:
    from groundwire.models.conversion.encoders import convert

    source = local or _fetch(name, target.with_name("archive"), task)
    copy_companions(source, target)
    graph = _own_onnx(source)
    if graph and not (task in EIGHT_BIT_TASKS and _convertible(source)):
        copy_graph(graph, target / ONNX_FILE)
    elif _convertible(source):
        convert(source, target, task)
    else:
        _export(name, source, target, task)


def _own_onnx(folder: Path) -> Path | None:
    graphs = [folder / ONNX_FILE, folder / "onnx" / ONNX_FILE, *sorted(folder.glob("*.onnx"))]
    return next((graph for graph in graphs if graph.is_file()), None)


def _convertible(folder: Path, files: Sequence[str] = ()) -> bool:
    """Whether it needs no torch, once it has the hub's `files` too."""
    from groundwire.models.conversion.encoders import knows

    names = [*files, *(file.name for file in folder.iterdir())]
    return bool(fnmatch.filter(names, "model*.safetensors")) and knows(folder)


def _export(name: str, source: Path, target: Path, task: Task) -> None:
    require_extra(f"{name} has no ONNX file, and making one")
    emit({"type": "loading", "message": f"Exporting {name} to ONNX"})
    # Loading and tracing change torch's global state, which a model in another thread relies on.
    command = [sys.executable, "-P", "-m", "groundwire.models.export", source, target, task]
    ended = subprocess.run(list(map(str, command)), capture_output=True, errors="replace")
    if ended.returncode:
        raise ModelError(ended.stderr.strip().rpartition("\n")[2] or "its export was killed")


def _fetch(name: str, scratch: Path, task: Task) -> Path:
    if name == _FLASHRANK_LISTWISE:
        raise SettingsError(f"{name} is a listwise ranker. Choose a cross-encoder.")
    if name in FLASHRANK_NAMES:
        archive = f"{name}.zip"
        with zipfile.ZipFile(download(_FLASHRANK_REPOSITORY, [archive]) / archive) as packed:
            packed.extractall(scratch)
        return scratch / name
    files = list_files(name)
    vocabularies = () if "tokenizer.json" in files else _VOCABULARIES
    folder = download(name, ["config.json", *_among(files, (*_COMPANIONS[1:], *vocabularies))])
    convertible = _convertible(folder, files)
    graphs = _among(files, (ONNX_FILE, f"onnx/{ONNX_FILE}"))
    # A repository's own graph has 32-bit weights, which would take four times the memory.
    if graphs and not (convertible and task in EIGHT_BIT_TASKS):
        return download(name, [file for file in files if file.startswith(graphs[0])])
    if not convertible:
        require_extra(f"{name} has no ONNX file, and making one")
    return download(name, _weights(files))


def _among(files: list[str], wanted: tuple[str, ...]) -> list[str]:
    return [file for file in wanted if file in files]


def _weights(files: list[str]) -> list[str]:
    for main, ending in _WEIGHTS.items():
        if main in files:
            return [*(fnmatch.filter(files, f"model*-of-*{ending}") if ending else ()), main]
    raise ModelError("it has no weights that transformers reads")
