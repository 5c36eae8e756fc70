"""A real Dask scheduler on loopback, with workers in processes and folders of their own."""

import subprocess
import sys
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryDirectory

from distributed import LocalCluster

from tests.standins.service import environment_with, until


@contextmanager
def dask_cluster(workers, threads=1):
    """Yields the scheduler's address, and the workers' processes."""
    with ExitStack() as stack:
        quiet = {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
        cluster = LocalCluster(n_workers=0, host="127.0.0.1", protocol="tcp", **quiet)
        address, processes = stack.enter_context(cluster).scheduler_address, []
        for _ in range(workers):
            folder = stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
            command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny"]
            command += ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
            command += [f"--nthreads={threads}", f"--local-directory={folder}"]
            environment = environment_with({})
            process = subprocess.Popen(
                command, cwd=folder, env=environment, stderr=subprocess.DEVNULL
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            processes.append(process)
        until(lambda: len(cluster.scheduler.workers) == workers, 120)
        yield address, processes
