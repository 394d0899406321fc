"""Plans a capture every five minutes, by cron or launchd, and its removal."""

import os
import plistlib
import re
import subprocess
from pathlib import Path

from docedit.agents import launch
from docedit.agents.install.plan import ConfigChange, ConfigPlan, read_if_present, rewrite
from docedit.errors import DoceditError

_MINUTES = 5
_CAPTURE = ("memory", "import", "--quiet")
_CRON_MARK = "# docedit memory schedule"
_OWN_LINE = re.compile(rf"^[ \t]*[^#\s].*{_CRON_MARK}[ \t\r]*$\n?", re.MULTILINE)
_LABEL = "docedit.capture"


def by_cron(remove: bool) -> ConfigPlan:
    line = "" if remove else _cron_line()
    table = _cron_table()
    ours = list(_OWN_LINE.finditer(table))
    old = "".join(found[0] for found in ours)
    if old == line:
        return ConfigPlan([])
    before, after = (table[: ours[0].start()], table[ours[0].start() :]) if ours else (table, "")
    if before and not before.endswith("\n"):
        before += "\n"
    revised = before + line + _OWN_LINE.sub("", after)
    return ConfigPlan([ConfigChange("Your crontab", old, line, lambda: _succeed("crontab", "-", text=revised))])


def by_launchd(remove: bool) -> ConfigPlan:
    path = Path.home() / "Library" / "LaunchAgents" / f"{_LABEL}.plist"
    old, new = read_if_present(path), None if remove else _launchd_job()
    if old == new:
        return ConfigPlan([])
    domain = f"gui/{os.getuid()}"

    def make() -> None:
        # This fails where the job is not loaded, which is as good.
        _run("launchctl", "bootout", f"{domain}/{_LABEL}")
        rewrite(path, old, new)
        try:
            if new:
                _succeed("launchctl", "bootstrap", domain, str(path))
        except DoceditError:
            # Otherwise the next run would find the file, and take the job for loaded.
            rewrite(path, new, old)
            if old:
                _run("launchctl", "bootstrap", domain, str(path))
            raise

    return ConfigPlan([ConfigChange(str(path), old or "", new or "", make)])


def _cron_line() -> str:
    launch.check()
    command = launch.shell_command(*_CAPTURE)
    if "\\" in command:
        raise DoceditError(f"A path in `{command}` holds a backslash, which cron would misread. Rename that folder.")
    # cron reads a bare % as a line break, even inside quotes.
    escaped = command.replace("%", r"\%")
    return f"*/{_MINUTES} * * * * {escaped} {_CRON_MARK}\n"


def _cron_table() -> str:
    listed = _run("crontab", "-l")
    if not listed.returncode:
        return os.fsdecode(listed.stdout)
    if b"no crontab" in listed.stderr.lower() and not listed.stdout:
        return ""
    raise DoceditError(
        f"Nothing was changed. `crontab -l` failed: {_complaint(listed)}. "
        "Make it work first; if you have no table yet, `crontab -e` starts one."
    )


def _launchd_job() -> str:
    launch.check()
    job = {
        "Label": _LABEL,
        "ProgramArguments": launch.arguments(*_CAPTURE),
        "EnvironmentVariables": launch.environment(),
        "StartInterval": _MINUTES * 60,
        "ProcessType": "Background",
    }
    return plistlib.dumps(job).decode()


def _run(*command: str, text: str = "") -> subprocess.CompletedProcess[bytes]:
    try:
        # "no crontab" is only recognised in English.
        return subprocess.run(command, input=os.fsencode(text), capture_output=True, env=os.environ | {"LC_ALL": "C"})
    except OSError as error:
        raise DoceditError(
            f"Cannot run {command[0]}: {error.strerror}. Install it, or have another scheduler run: "
            f"{launch.shell_command(*_CAPTURE)}"
        ) from error


def _succeed(*command: str, text: str = "") -> None:
    if (done := _run(*command, text=text)).returncode:
        raise DoceditError(f"Nothing was changed. {command[0]} refused: {_complaint(done)}. Mend that and run again.")


def _complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    return os.fsdecode(done.stderr).strip().rstrip(".") or f"exit status {done.returncode}"
