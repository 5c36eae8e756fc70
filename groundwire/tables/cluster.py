"""Rows on Dask's workers. Each is sent with its documents, so the workers need no shared disk."""

import asyncio
import os
import pickle
import secrets
import shutil
import sys
import sysconfig
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any, NamedTuple

from groundwire.backends import forget_documents
from groundwire.documents.reading import files_in
from groundwire.documents.text import read_bytes
from groundwire.errors import GroundwireError, InputError, SettingsError
from groundwire.models.chat import model_name
from groundwire.runtime.events import warn, withholding
from groundwire.runtime.loop import run_sync
from groundwire.runtime.threads import in_thread
from groundwire.schemas.results import Result
from groundwire.schemas.settings import Settings
from groundwire.tables.answers import relocated
from groundwire.tables.asking import InProcess, about_one_document
from groundwire.tables.requests import Request
from groundwire.tables.runner import MAX_CONCURRENCY, DocumentError

_PATIENCE_SECONDS = 30


class Parcel(NamedTuple):
    """Files by their paths within `root`, which is the caller's folder that holds them all."""

    root: Path
    contents: dict[str, bytes]

    @classmethod
    def of(cls, files: Sequence[Path]) -> "Parcel":
        root = Path(os.path.commonpath([file.parent for file in files] or [Path()]))
        return cls(root, {file.relative_to(root).as_posix(): read_bytes(file) for file in files})

    def unpacked(self, folder: Path) -> tuple[Path, ...]:
        for name, content in self.contents.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return tuple(folder / name for name in self.contents)


class Shared(NamedTuple):
    """What all rows of a run have in common. `options` are pickled keywords of `ask`."""

    run: str
    options: bytes
    docs: Parcel


class OnCluster:
    """Answers rows as `InProcess` does. `threads` is how many the workers take at once."""

    def __init__(self, client: Any, shared: Shared) -> None:
        self.threads = min(sum(client.nthreads().values()), MAX_CONCURRENCY)
        self._executor = client.get_executor(pure=False)
        # As a task's result, it is sent once, and is made again if its worker dies.
        self._shared = client.submit(
            pickle.loads, pickle.dumps(shared), key=f"groundwire-{shared.run}"
        )
        self._schemas: dict[int, bytes] = {}

    async def __call__(self, request: Request, schema: Any, refresh: bool) -> Result[Any]:
        if id(schema) not in self._schemas:
            self._schemas[id(schema)] = _pickled(schema)
        try:
            own = await in_thread(Parcel.of, request.docs)
        except InputError as error:
            raise DocumentError(about_one_document(str(error), request.docs)) from error
        task = pickle.dumps((replace(request, docs=()), own, self._schemas[id(schema)], refresh))
        try:
            ended = await asyncio.wrap_future(self._executor.submit(_answer, self._shared, task))
        except asyncio.CancelledError:
            if (ours := asyncio.current_task()) and ours.cancelling():
                raise
            raise SettingsError("The cluster is gone. Run it again to do what is left.") from None
        if isinstance(ended, tuple):
            raise ended[0] from ended[1]
        result = Result[Any].model_validate_json(ended)
        for warning in result.warnings:
            warn(warning)
        return result


@contextmanager
def on_cluster(address: str, settings: Settings, resources: Any) -> Iterator[OnCluster]:
    try:
        from distributed import Client
    except ImportError:
        raise SettingsError("cluster needs Dask. Install the extra: groundwire[cluster].") from None

    # Keys stay here. A worker uses those of its own environment.
    options = {name: value for name, value in settings if not name.endswith("api_key")}
    if settings.model is None and settings.api_key:
        options["model"] = model_name(settings)
    held = settings.docs if isinstance(settings.docs, tuple) else ()
    options |= {"docs": [each for each in held if not isinstance(each, Path)]}
    options |= {"resources": resources}
    shared = Shared(secrets.token_hex(8), _pickled(options), Parcel.of(files_in(settings.docs)))
    try:
        client = Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise SettingsError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, _PATIENCE_SECONDS)
        except TimeoutError:
            raise SettingsError(f"The cluster at {address} has no worker. Start one.") from None
        try:
            yield OnCluster(client, shared)
        finally:
            with suppress(OSError, RuntimeError):  # The cluster may be gone.
                client.run(_end, shared.run, on_error="ignore")


def _pickled(value: Any) -> bytes:
    """With the code of the caller's own modules, which the workers do not have."""
    import cloudpickle

    installed = (*sysconfig.get_paths().values(), str(Path(__file__).parents[1]))
    own = {
        module
        for module in list(sys.modules.values())
        if (file := vars(module).get("__file__")) and not file.startswith(installed)
        if sys.modules.get(module.__name__) is module
    }
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(value))
    except (pickle.PicklingError, TypeError) as error:
        raise SettingsError(
            f"The schema, a setting or a resource cannot be sent to the workers: {error}. "
            "Name models and services by their addresses, or leave out cluster."
        ) from None
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)


# All that follows runs on a worker.

_loaded = lru_cache(16)(pickle.loads)  # So that a schema is compiled once.
_runs: dict[str, InProcess] = {}
_unpacking = Lock()


def _answer(shared: Shared, task: bytes) -> str | tuple[Exception, BaseException | None]:
    """A failure is returned with its cause, since Dask would log a raised one with the files."""
    from distributed import get_worker

    request, own, schema, refresh = pickle.loads(task)
    home = Path(get_worker().local_directory).resolve()
    with _unpacking:
        answering = _begun(shared, home / shared.run)
    with TemporaryDirectory(dir=home) as folder, withholding():
        files = own.unpacked(Path(folder))
        places = {Path(folder): own.root, home / shared.run: shared.docs.root}
        try:
            result = run_sync(answering(replace(request, docs=files), _loaded(schema), refresh))
        except GroundwireError as error:
            error.args = (_as_at_home(str(error), places),)
            return error, error.__cause__ and Exception(repr(error.__cause__))
        finally:
            forget_documents(files)
    result = relocated(result, lambda url: _as_at_home(url, places))
    result.warnings = [_as_at_home(warning, places) for warning in result.warnings]
    return result.model_dump_json()


def _begun(shared: Shared, folder: Path) -> InProcess:
    if shared.run not in _runs:
        options = pickle.loads(shared.options)
        docs = [*([folder] if shared.docs.unpacked(folder) else []), *options["docs"]]
        _runs[shared.run] = InProcess(options | {"docs": docs or None})
    return _runs[shared.run]


def _end(run: str, dask_worker: Any) -> None:
    _runs.pop(run, None)
    shutil.rmtree(Path(dask_worker.local_directory, run), ignore_errors=True)


def _as_at_home(text: str, places: Mapping[Path, Path]) -> str:
    for here, there in places.items():
        uri = there.resolve().as_uri().rstrip("/")
        text = text.replace(here.as_uri(), uri).replace(str(here), str(there))
    return text
