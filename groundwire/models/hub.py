"""Small models from the hub or a folder, made ready for onnxruntime once."""

import fnmatch
import hashlib
import logging
import shutil
import subprocess
import sys
import threading
import zipfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock

from groundwire.errors import GroundwireError, ModelError, SettingsError, missing_extra
from groundwire.models.tasks import EIGHT_BIT_TASKS, ONNX_FILE, Task
from groundwire.runtime.events import emit
from groundwire.runtime.folders import models_folder
from groundwire.runtime.threads import checkpoint, holding

T = TypeVar("T")

FLASHRANK_NAMES = (
    "ce-esci-MiniLM-L12-v2",
    "miniReranker_arabic_v1",
    "ms-marco-MiniLM-L-12-v2",
    "ms-marco-MultiBERT-L-12",
    "ms-marco-TinyBERT-L-2-v2",
    "rank-T5-flan",
)

_LAYOUT = "v2"
_THREAD = "groundwire-download"
_MEGABYTES_PER_REPORT = 50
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
        folder = _local_folder(name) or _downloaded(name)
        return _files_in(folder) if folder else _list_files(name)


def folder_with(name: str, files: list[str]) -> Path:
    """A folder that holds these of a model's files, and its tokenizer and configuration."""
    with _failing_as_model_error(name):
        folder = _local_folder(name) or _downloaded(name)
        return folder or _download(name, [*_among(_list_files(name), _COMPANIONS), *files])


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


def _downloaded(name: str) -> Path | None:
    """The weights' main file is downloaded last, so that all else is there if it is."""
    from huggingface_hub import try_to_load_from_cache

    for main in _WEIGHTS:
        found = try_to_load_from_cache(name, main)
        if isinstance(found, str) and not _lacking(Path(found).parent):
            return Path(found).parent
    return None


def _files_in(folder: Path) -> list[str]:
    return [file.relative_to(folder).as_posix() for file in folder.rglob("*")]


def _lacking(folder: Path) -> list[str]:
    return [file for file in _NEEDED if not (folder / file).is_file()]


def _local_folder(name: str) -> Path | None:
    from huggingface_hub.errors import HFValidationError
    from huggingface_hub.utils._validators import validate_repo_id

    path = Path(name).expanduser()
    if name and path.is_dir():
        return path.resolve()
    try:
        validate_repo_id(name)
    except HFValidationError:
        raise SettingsError(f"{name!r} is neither a folder nor a model's hub name.") from None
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
        cause = str(error) if isinstance(error, GroundwireError) else _explain(error)
        raise ModelError(f"The model {name} cannot be loaded: {cause.rstrip('.')}.") from error


def _explain(error: Exception) -> str:
    from huggingface_hub import errors, is_offline_mode

    if is_offline_mode() and isinstance(error, errors.LocalEntryNotFoundError):
        return "it is not on disk, and HF_HUB_OFFLINE is set. Unset that once, or name a folder"
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in (401, 403, 404):
        return f"it is no folder, and the hub answers {status}. Check the name, or set HF_TOKEN"
    cause = f"{type(error).__name__}: {str(error).strip()}".splitlines()[0].rstrip(".")
    return f"{cause}. Its first use needs the hub and free disk space, or else name a folder"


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
        with zipfile.ZipFile(_download(_FLASHRANK_REPOSITORY, [archive]) / archive) as packed:
            packed.extractall(scratch)
        return scratch / name
    files = _list_files(name)
    vocabularies = () if "tokenizer.json" in files else _VOCABULARIES
    folder = _download(name, ["config.json", *_among(files, (*_COMPANIONS[1:], *vocabularies))])
    convertible = _convertible(folder, files)
    graphs = _among(files, (ONNX_FILE, f"onnx/{ONNX_FILE}"))
    # A repository's own graph has 32-bit weights, which would take four times the memory.
    if graphs and not (convertible and task in EIGHT_BIT_TASKS):
        return _download(name, [file for file in files if file.startswith(graphs[0])])
    if not convertible:
        require_extra(f"{name} has no ONNX file, and making one")
    return _download(name, _weights(files))


def _among(files: list[str], wanted: tuple[str, ...]) -> list[str]:
    return [file for file in wanted if file in files]


def _weights(files: list[str]) -> list[str]:
    for main, ending in _WEIGHTS.items():
        if main in files:
            return [*(fnmatch.filter(files, f"model*-of-*{ending}") if ending else ()), main]
    raise ModelError("it has no weights that transformers reads")


def _list_files(name: str) -> list[str]:
    from huggingface_hub import constants, is_offline_mode, model_info, snapshot_download

    if is_offline_mode():
        return _files_in(Path(snapshot_download(name, allow_patterns="config.json")))
    info = _watched(name, lambda _: model_info(name, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT))
    return [file.rfilename for file in info.siblings or ()]


def _download(repository: str, files: list[str]) -> Path:
    from huggingface_hub import hf_hub_download

    paths = _watched(
        repository, lambda bar: [hf_hub_download(repository, f, tqdm_class=bar) for f in files]
    )
    return Path(paths[0]).parents[files[0].count("/")]


def _watched(name: str, transfer: Callable[[Any], T]) -> T:
    """The hub's client retries and resumes, but cannot be stopped. So it runs in a thread that
    nothing waits for, which rules out `snapshot_download`: Python joins that one's pool at exit.
    """
    from huggingface_hub.utils.tqdm import tqdm

    received: list[float] = []
    outcome: Future[T] = Future()

    class Meter(tqdm):
        def __init__(self, *_: Any, **__: Any) -> None:
            super().__init__(disable=True)  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            received.append(n or 0)

    def run() -> None:
        try:
            outcome.set_result(transfer(Meter))
        except Exception as error:
            outcome.set_exception(error)

    # The hub client logs every retry, and advice to sign in. A failure is raised all the same.
    for handler in logging.getLogger("huggingface_hub").handlers:
        handler.addFilter(_from_another_thread)
    threading.Thread(target=run, name=_THREAD, daemon=True).start()
    reported = 0
    while not wait([outcome], timeout=0.2).done:
        checkpoint()
        if (megabytes := int(sum(received) / 1e6)) >= reported + _MEGABYTES_PER_REPORT:
            reported = megabytes
            emit({"type": "loading", "message": f"Downloading {name}: {megabytes} MB"})
    return outcome.result()


def _from_another_thread(record: logging.LogRecord) -> bool:
    return record.threadName != _THREAD
