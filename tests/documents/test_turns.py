import threading
import time

import pytest

from groundwire.documents.pdf.turns import Turns
from groundwire.runtime.threads import Abandoned, stoppable


def test_turns_go_by_arrival_and_short_jobs_go_first():
    turns, served, threads = Turns(), [], []

    def work(name):
        with turns.turn(long_job=name.startswith("long")), turns.turn():
            served.append(name)

    with turns.turn():
        for name in ("long 1", "long 2", "short 1", "short 2"):
            threads.append(threading.Thread(target=work, args=[name]))
            threads[-1].start()
            while len(turns._waiting) < len(threads):
                time.sleep(0.001)
    work("long 3")
    for thread in threads:
        thread.join()
    assert served == ["short 1", "short 2", "long 1", "long 2", "long 3"]


def test_abandoned_work_leaves_the_queue():
    turns, left = Turns(), []

    def work():
        with pytest.raises(Abandoned), turns.turn():
            pass
        left.append(True)

    with turns.turn():
        thread = threading.Thread(target=stoppable(lambda: True).run, args=[work])
        thread.start()
        thread.join()
    with turns.turn(long_job=True):
        assert left
