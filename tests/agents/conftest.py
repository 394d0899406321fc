"""An MCP client that is called synchronously, and stand-ins for the system's schedulers."""

import json
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from tests.steps.world import PATIENCE, World

CRONTAB = """
table = home / "crontab"
if (home / f"crontab{sys.argv[1]}-fails").exists():
    sys.exit("crontab: Permission denied")
if sys.argv[1:] == ["-"]:
    table.write_bytes(sys.stdin.buffer.read())
elif table.exists():
    sys.stdout.buffer.write(table.read_bytes())
else:
    sys.exit("no crontab for me")
"""
LAUNCHCTL = """
loaded = home / "loaded"
if sys.argv[1] == "bootout":
    sys.exit(loaded.unlink() if loaded.exists() else "No such process")
if loaded.exists() or (home / "launchctl-fails").exists():
    sys.exit("Bootstrap failed: 5")
loaded.write_bytes(Path(sys.argv[3]).read_bytes())
"""


class Agent:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return self._portal.call(self._client.list_tools).tools

    def call(self, tool, **arguments):
        self.result = self._portal.call(self._client.call_tool, tool, arguments)
        self.text = self.result.content[0].text
        return self.result

    def data(self, tool, **arguments):
        assert not self.call(tool, **arguments).is_error, self.text
        assert json.loads(self.text) == self.result.structured_content
        return self.result.structured_content

    def refusal(self, tool, **arguments):
        assert self.call(tool, **arguments).is_error, self.text
        return self.text


@contextmanager
def connected(folder, env, command=("docedit", "mcp")):
    server = StdioServerParameters(command=command[0], args=list(command[1:]), env=env, cwd=folder)
    client = Client(server, read_timeout_seconds=PATIENCE)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Agent(portal, client)


def with_stand_ins(world, home):
    """The real schedulers are not on this PATH."""
    folder = home / "bin"
    folder.mkdir()
    (folder / "docedit").symlink_to(Path(sys.executable).with_name("docedit"))
    for name, script in (("crontab", CRONTAB), ("launchctl", LAUNCHCTL)):
        opening = f"#!{sys.executable}\nimport sys\nfrom pathlib import Path\nhome = Path({str(home)!r})"
        (folder / name).write_text(opening + script)
        (folder / name).chmod(0o755)
    world.env["PATH"] = str(folder)


def snapshot(folder):
    """Every folder, link and file, with its bytes and mode."""
    return {
        path: (path.lstat().st_mode, path.is_file() and path.read_bytes())
        for path in folder.rglob("*")
        if path != folder / "docedit"
    }


def write_transcript(claude_folder, working_folder, *said, name="first"):
    path = claude_folder / "projects" / "any" / f"{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    shared = {"type": "user", "sessionId": name, "cwd": str(working_folder), "timestamp": "2026-03-01T10:00:00Z"}
    records = (
        shared | {"uuid": f"{name}-{number}", "parentUuid": f"{name}-{number - 1}" if number else None}
        for number in range(len(said))
    )
    turns = ({"message": {"role": "user", "content": words}} for words in said)
    path.write_text("".join(json.dumps(record | turn) + "\n" for record, turn in zip(records, turns, strict=True)))
    return path


def run_hook(world, home, event, **fields):
    """As Claude Code would: the installed line, through a shell."""
    (group,) = json.loads((home / ".claude" / "settings.json").read_text())["hooks"][event]
    world.write(home / "hook.sh", group["hooks"][0]["command"])
    given = {"cwd": str(world.folder), "hook_event_name": event} | fields
    return world.run(f"/bin/sh {home / 'hook.sh'}", json.dumps(given).encode())


@pytest.fixture
def world(tmp_path, home):
    with World(tmp_path) as world:
        yield world


@pytest.fixture
def agent(world):
    (world.folder / ".git").mkdir()
    return world.enter_context(connected(world.folder, world.env))
