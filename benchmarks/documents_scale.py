"""What documents cost to index, and what it costs to find that a large folder has not changed.

Takes a folder of PDFs. Each measure runs in a new process, with an empty cache folder.
"""

import argparse
import asyncio
import os
import resource
import shutil
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pypdfium2

from groundwire.retrieval import open_search
from groundwire.schemas.settings import Settings


def timed(folder: Path, times: int) -> None:
    search = open_search(Settings(docs=folder))
    for turn in range(times):
        wall, cpu = time.perf_counter(), time.process_time()
        asyncio.run(search.scope())
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"  question {turn + 1}: {cpu:.2f} s of CPU, {wall:.2f} s, {peak:.0f} MB", flush=True)
    assert asyncio.run(search.search("the rate", "months", by_meaning=False))


def in_a_new_process(title: str, folder: Path, times: int = 1) -> None:
    print(title, flush=True)
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        process.submit(timed, folder, times).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdfs", type=Path)
    parser.add_argument("--pages", type=int, nargs="*", default=[1000, 10_000])
    parser.add_argument("--files", type=int, default=10_000)
    given = parser.parse_args()
    lengths = {pdf: len(pypdfium2.PdfDocument(pdf)) for pdf in sorted(given.pdfs.glob("*.pdf"))}
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        for wanted in given.pages:
            folder, pages, copies = Path(scratch, f"pages-{wanted}"), 0, 0
            folder.mkdir()
            while pages < wanted:
                pdf = list(lengths)[copies % len(lengths)]
                shutil.copy(pdf, folder / f"{copies}.pdf")
                pages, copies = pages + lengths[pdf], copies + 1
            in_a_new_process(f"Indexing {pages} pages in {copies} PDFs", folder)
        for number in range(given.files):
            file = Path(scratch, "files", str(number // 100), f"{number}.txt")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"The rate for item {number} is {number % 97} per cent.")
        if given.files:
            in_a_new_process(f"Indexing {given.files} files", Path(scratch, "files"))
            in_a_new_process("The same files, unchanged", Path(scratch, "files"), times=3)


if __name__ == "__main__":
    main()
