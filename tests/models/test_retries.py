import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from threading import Event

import pytest

from docedit.models import failure
from docedit.models.base import ModelError, Options
from docedit.models.choose import choose_model
from tests.models.conftest import REQUEST
from tests.models.loopback import Loopback, Raw, Refuse, Say, Silence


@pytest.mark.parametrize("trouble", [Refuse(429), Refuse(529), Say("half", ending="error"), Say("x", ending="dropped")])
def test_passing_trouble_is_retried_from_scratch(serve, provider, trouble):
    session = serve(provider, trouble, "whole")
    assert session.ask().text == "whole"
    (notice,) = session.notices
    assert "attempt 2 of 4" in notice


def test_waits_double_and_the_fourth_failure_is_final(serve, clock):
    times = []
    session = serve("openai", lambda _: times.append(clock.now) or Refuse(503, "down"))
    with pytest.raises(ModelError, match=r"HTTP 503: down.*after 4 attempts"):
        session.ask()
    assert len(times) == 4 and clock.now == times[-1]
    for attempt, longest in enumerate([1, 2, 4]):
        assert 0.75 * longest <= times[attempt + 1] - times[attempt] <= longest


class Noon(datetime):
    @classmethod
    def now(cls, tz=None):
        return datetime(2030, 1, 1, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "17"}, 17),
        ({"retry-after": "120"}, 120),
        ({"retry-after": "17", "retry-after-ms": "2500"}, 2.5),
        ({"retry-after": "Tue, 01 Jan 2030 12:00:45 GMT"}, 45),
        ({"retry-after": "Tue, 01 Jan 2030 11:00:00 GMT"}, 0),
        ({"retry-after": "soon"}, pytest.approx(0.875, abs=0.125)),
        ({"retry-after": "nan"}, pytest.approx(0.875, abs=0.125)),
    ],
)
def test_retry_after_is_honoured(serve, clock, monkeypatch, headers, seconds):
    monkeypatch.setattr(failure, "datetime", Noon)
    serve("anthropic", Refuse(429, headers=headers), "ok").ask()
    assert clock.now == seconds


def test_geminis_retry_info_is_honoured(serve, clock):
    details = [{"@type": "QuotaFailure"}, {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "31s"}]
    serve("gemini", Raw(json.dumps({"error": {"code": 429, "details": details}}).encode(), 429), "ok").ask()
    assert clock.now == 31


def test_a_wait_beyond_the_cap_fails_at_once(serve, clock):
    with pytest.raises(ModelError, match=r"3600 s.*120 s at most"):
        serve("openai", Refuse(429, headers={"retry-after": "3600"}), "ok").ask()
    assert clock.now == 0


def test_a_rate_limit_holds_back_the_other_threads(serve, clock):
    limited, other_done = Event(), Event()

    def pause_at_the_notice(step):
        if step.notice:
            limited.set()
            assert other_done.wait(30)

    session = serve("openai", Refuse(429, headers={"retry-after": "20"}), lambda _: f"asked at {clock.now}")
    with ThreadPoolExecutor() as pool:
        first = pool.submit(session.model.complete, REQUEST, pause_at_the_notice)
        assert limited.wait(30)
        second = session.ask()
        other_done.set()
    assert second.text == first.result().text == "asked at 20.0"
    assert session.progress[0].activity == "waiting 20 s to try again"


@pytest.mark.parametrize(
    ("refusal", "message"),
    [
        (Refuse(401), r"Check \w+_API_KEY"),
        (Refuse(404), "no such model"),
        (Refuse(429, "insufficient_quota"), "billing"),
        (Refuse(400, "prompt is too long"), "context window"),
        (Refuse(500, "the request exceeds the available context size"), "context window"),
        (Refuse(503, headers={"x-should-retry": "false"}), "overloaded"),
    ],
)
def test_lasting_trouble_is_not_retried(serve, provider, refusal, message):
    session = serve(provider, refusal, "ok", window=8192)
    with pytest.raises(ModelError, match=message):
        session.ask()
    assert len(session.requests) == 1


def test_an_error_page_is_shortened_and_cannot_drive_the_terminal(serve):
    with pytest.raises(ModelError) as caught:
        serve("openai", Raw(b"\x1b[2J{oops}\xff\n" + b"x" * 200_000, 400)).ask()
    assert "{oops}" in str(caught.value) and "\x1b" not in str(caught.value) and len(str(caught.value)) < 1000


def test_silence_times_out_without_a_retry(serve, provider):
    session = serve(provider, Silence(), timeout=0.05)
    with pytest.raises(ModelError, match=r"nothing for 0\.05 s.*--timeout"):
        session.ask()
    assert not session.notices


def test_a_stopped_server_on_this_machine_fails_at_once(provider, monkeypatch, clock):
    with Loopback(provider) as server:
        for variable, value in server.env.items():
            monkeypatch.setenv(variable, value)
    model = choose_model(server.spec, Options())
    assert model.window() is None
    with pytest.raises(ModelError, match=f"server is running.*{server.wire.address_variable}"):
        model.complete(REQUEST, lambda _: None)
    assert clock.now == 0
