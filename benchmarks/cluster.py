"""A table on one Dask worker and on two, each with one thread.

python -m benchmarks.cluster [ROWS] [SECONDS]

The model is a stand-in that takes SECONDS for each call, as a hosted one would. Every process is on
this machine, so the figures show what the cluster adds to a row, and not what more cores give.
"""

import sys
import time
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.standins.cluster import dask_cluster
from tests.standins.world import running_world
from tests.tables.office import Office


def seconds_for(office: Office, **options: object) -> float:
    office.extract(None, limit=6, **options)  # A worker's first row imports Groundwire.
    began = time.monotonic()
    assert set(office.extract(None, **options).statuses) == {"answered"}
    return time.monotonic() - began


def main() -> None:
    rows, delay = (int(sys.argv[1]), float(sys.argv[2])) if sys.argv[2:] else (40, 1.0)
    with TemporaryDirectory() as folder, chdir(folder), running_world() as world:
        office, world.chat_delay = Office(world), delay
        for number in range(4, rows + 1):
            Path(f"contracts/{number}.txt").write_text(f"The buyer is Buyer{number}.")
        alone = seconds_for(office, concurrency=1)
        print(f"No cluster, a row at a time: {alone:.1f} s")
        for workers in (1, 2):
            with dask_cluster(workers) as (address, _):
                seconds = seconds_for(office, cluster=address)
            print(f"Workers: {workers}. {seconds:.1f} s, {alone / seconds:.2f} times as fast")


if __name__ == "__main__":
    main()
