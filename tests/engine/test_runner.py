"""The runner of the servers' background jobs."""

import threading
from queue import SimpleQueue

from docedit.engine.runner import OwnFaultError, Runner
from docedit.job import Job
from docedit.models.base import Progress
from docedit.proposals.outcome import CANCELLED


def until_cancelled(job):
    while not threading.Event().wait(0.01):
        job.report(Progress("waiting"))


def test_a_key_runs_one_job_at_a_time_and_is_free_once_that_is_cancelled():
    runner = Runner(log="The log")
    first = runner.start("a.md", Job(), until_cancelled)
    other = runner.start("b.md", Job(), until_cancelled)
    assert runner.start("a.md", Job(), until_cancelled) is None
    runner.cancel("a.md")
    assert (str(first.result), other.is_running) == (CANCELLED, True)
    second = runner.start("a.md", Job(), until_cancelled)
    runner.stop()
    assert [str(job.result) for job in (other, second)] == [CANCELLED, CANCELLED]


def test_a_bug_is_reported_with_where_its_details_are(capsys):
    runner, ended = Runner(log="The log"), SimpleQueue()
    runner.start("a.md", Job(), lambda job: {}["missing"], ended.put)
    result = ended.get()
    assert isinstance(result, OwnFaultError)
    assert str(result) == "docedit met a fault of its own (KeyError). The log has the details."
    assert "KeyError: 'missing'" in capsys.readouterr().err
    assert not runner.is_running("a.md")
