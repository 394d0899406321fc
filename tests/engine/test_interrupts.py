import signal
import threading
import time
from queue import Empty, SimpleQueue

import pytest

from docedit.job import Cancelled, CancelToken, in_parallel
from docedit.waiting import take


@pytest.fixture
def ctrl_c():
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: signal.pthread_kill(threading.get_ident(), signal.SIGINT)
    signal.signal(signal.SIGINT, previous)


def test_ctrl_c_ends_a_parallel_run_when_a_worker_receives_the_signal(ctrl_c):
    token, gave_up = CancelToken(), []

    def work(item):
        # Until the main thread is waiting for a result.
        time.sleep(0.3)
        if item == 0:
            ctrl_c()
        try:
            take(SimpleQueue(), timeout=10, on_silence=token.check)
        except Empty:
            gave_up.append(item)

    with pytest.raises(KeyboardInterrupt):
        list(in_parallel(work, [0, 1], 2, token))
    assert not gave_up
    with pytest.raises(Cancelled):
        token.check()


def test_a_wait_ends_at_its_time_out():
    with pytest.raises(Empty):
        take(SimpleQueue(), timeout=0.1)
