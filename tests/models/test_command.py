import os
import select
import shlex
import subprocess
import sys
from itertools import count

import pytest

from docedit.harness.request import Message, Request
from docedit.models import programs
from docedit.models.base import ModelError, Options
from docedit.models.choose import choose_model
from tests.models.conftest import REQUEST
from tests.models.loopback import KEY


def run(command_line, request=REQUEST, on_progress=lambda _: None):
    return choose_model(f"command:{command_line}", Options()).complete(request, on_progress)


def shell(script, *arguments):
    return shlex.join(["sh", "-c", script, "sh", *map(str, arguments)])


@pytest.fixture
def hurried(monkeypatch):
    """Each look at the clock finds it 100 seconds later."""
    monkeypatch.setattr(programs, "monotonic", count(step=100).__next__)


def test_a_large_prompt_and_reply_pass_as_utf8_whatever_the_locale(monkeypatch):
    monkeypatch.setenv("LANG", "C")
    request = Request("system", (Message("user", "Größe 🐧\r\n" * 50_000),))
    completion = run("cat", request)
    assert completion.text == request.as_text()
    assert completion.usage.estimated


def test_no_shell_reads_the_arguments():
    assert run("echo '$HOME  x' ; * | `id`").text == "$HOME  x ; * | `id`\n"


@pytest.mark.parametrize(
    ("command_line", "cause"),
    [
        (shell("echo a reply; seq 9999 >&2; echo out of credit >&2; exit 3"), r"status 3 \(….*9999 out of credit\)"),
        (shell("kill -9 $$"), "signal 9"),
        ("true", "empty"),
        (r"printf '\377'", "not UTF-8"),
        (shell("head -c 10000001 /dev/zero; sleep 60"), "10 MB"),
    ],
)
def test_failures_name_their_cause(command_line, cause):
    with pytest.raises(ModelError, match=cause):
        run(command_line)


def test_a_script_without_an_interpreter_line_is_explained(tmp_path):
    script = tmp_path / "model"
    script.write_text("echo hello")
    script.chmod(0o755)
    with pytest.raises(ModelError, match="#!"):
        run(shlex.quote(str(script)))


def test_keys_in_the_arguments_or_the_environment_are_not_shown(monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", KEY)
    line = shell('echo "$@" $SOME_API_KEY >&2; false', "--key", "hunter2", "--token=swordfish", "plain")
    assert choose_model(f"command:{line}", Options()).name == "command:sh"
    with pytest.raises(ModelError, match=r"--key \[hidden\] --token=\[hidden\] plain \[hidden\]"):
        run(line)


def test_silence_times_out(hurried):
    with pytest.raises(ModelError, match="nothing for 300 s"):
        run("sleep 60")


def test_output_keeps_the_time_out_away(tmp_path, monkeypatch):
    # Time is the number of lines written, at 200 s a line: far past the limit in all, never between two.
    written = [0]

    def let_it_go_on(step):
        written[0] = step.done // 2
        (tmp_path / str(written[0])).touch()

    monkeypatch.setattr(programs, "monotonic", lambda: written[0] * 200)
    script = 'for n in 1 2 3; do echo $n; until [ -e "$1/$n" ]; do sleep 0.01; done; done'
    assert run(shell(script, tmp_path), on_progress=let_it_go_on).text == "1\n2\n3\n"


@pytest.fixture
def lingering(tmp_path):
    """A command with a child, both of which must be gone when the test ends."""
    # A FIFO reaches its end only when every process that holds it is gone.
    os.mkfifo(tmp_path / "alive")
    with os.fdopen(os.open(tmp_path / "alive", os.O_RDONLY | os.O_NONBLOCK), "rb") as alive:
        yield shell('exec 3>"$1"; sleep 60 & echo started; wait', tmp_path / "alive")
        assert select.select([alive], [], [], 30)[0] and alive.read() == b""


def test_ctrl_c_ends_the_command_and_its_children(lingering):
    def interrupt(step):
        if step.activity == "writing":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(lingering, on_progress=interrupt)


def test_a_program_that_nobody_watches_is_stopped_with_its_children(lingering, monkeypatch, tmp_path):
    # Time passes only once the child is there.
    started, later = tmp_path / "started", count(step=100)
    monkeypatch.setattr(programs, "monotonic", lambda: started.exists() and next(later))
    words = shlex.split(lingering)
    words[2] = words[2].replace("echo started", f"touch {started}")
    with pytest.raises(programs.ProgramError, match="sh took more than 30 s"):
        programs.Program(words).output("")


def test_a_command_does_not_outlive_an_abandoned_worker(lingering):
    script = """
import sys, threading
from docedit.harness.request import Request
from docedit.models.choose import Options, choose_model

started = threading.Event()
arguments = (Request("system", ()), lambda step: step.done and started.set())
threading.Thread(target=choose_model(sys.argv[1], Options()).complete, args=arguments, daemon=True).start()
started.wait()
"""
    subprocess.run([sys.executable, "-c", script, f"command:{lingering}"], check=True, timeout=30)


def test_a_temporary_folder_that_cannot_be_written_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "gone"))
    with pytest.raises(ModelError, match="TMPDIR"):
        run("cat")
