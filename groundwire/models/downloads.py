"""Files from the model hub, through its own client, which takes a while to import."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any, TypeVar

from groundwire.runtime.events import emit
from groundwire.runtime.threads import checkpoint

T = TypeVar("T")

_THREAD = "groundwire-download"
_MEGABYTES_PER_REPORT = 50


def list_files(name: str) -> list[str]:
    from huggingface_hub import constants, is_offline_mode, model_info, snapshot_download

    if is_offline_mode():
        return files_in(Path(snapshot_download(name, allow_patterns="config.json")))
    info = _watched(name, lambda _: model_info(name, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT))
    return [file.rfilename for file in info.siblings or ()]


def download(repository: str, files: list[str]) -> Path:
    from huggingface_hub import hf_hub_download

    paths = _watched(
        repository, lambda bar: [hf_hub_download(repository, f, tqdm_class=bar) for f in files]
    )
    return Path(paths[0]).parents[files[0].count("/")]


def files_in(folder: Path) -> list[str]:
    return [file.relative_to(folder).as_posix() for file in folder.rglob("*")]


def explain(error: Exception) -> str:
    from huggingface_hub import errors, is_offline_mode

    if is_offline_mode() and isinstance(error, errors.LocalEntryNotFoundError):
        return "it is not on disk, and HF_HUB_OFFLINE is set. Unset that once, or name a folder"
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in (401, 403, 404):
        return f"it is no folder, and the hub answers {status}. Check the name, or set HF_TOKEN"
    cause = f"{type(error).__name__}: {str(error).strip()}".splitlines()[0].rstrip(".")
    return f"{cause}. Its first use needs the hub and free disk space, or else name a folder"


def _watched(name: str, transfer: Callable[[Any], T]) -> T:
    """The hub's client retries and resumes, but cannot be stopped. So it runs in a thread that
    nothing waits for, which rules out `snapshot_download`: Python joins that one's pool at exit.
    """
    from huggingface_hub.utils.tqdm import tqdm

    received: list[float] = []
    sizes: list[float] = []
    outcome: Future[T] = Future()

    class Meter(tqdm):
        def __init__(self, *_: Any, total: int | None = None, initial: int = 0, **__: Any) -> None:
            sizes.append(total or 0)
            received.append(initial)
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
    reported = -_MEGABYTES_PER_REPORT
    while not wait([outcome], timeout=0.2).done:
        checkpoint()
        done, total = int(sum(received) / 1e6), int(max(sum(sizes), sum(received)) / 1e6)
        if total >= _MEGABYTES_PER_REPORT and done >= reported + _MEGABYTES_PER_REPORT:
            reported, message = done, f"Downloading {name}: {done:,} of {total:,} MB"
            emit({"type": "loading", "message": message, "value": {"done": done, "total": total}})
    return outcome.result()


def _from_another_thread(record: logging.LogRecord) -> bool:
    return record.threadName != _THREAD
