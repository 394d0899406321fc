"""The folder, the scripted model and the last command of one scenario."""

import json
import os
import shlex
import subprocess
from contextlib import ExitStack

from pytest_bdd import parsers

from tests.models.loopback import Loopback
from tests.steps.forked import can_fork, run_forked

PATIENCE = 60


def step(pattern):
    """`pattern` is a regular expression in which `{name}` stands for quoted text."""
    return parsers.re(pattern.replace("{", '"(?P<').replace("}", '>.*?)"') + "$")


def holds(actual, expected):
    """Whether JSON has at least the expected keys, at any depth."""
    if isinstance(expected, dict):
        return all(holds(actual[key], value) for key, value in expected.items())
    if isinstance(expected, list):
        return len(actual) == len(expected) and all(map(holds, actual, expected))
    return actual == expected


def unescaped(text):
    return text.encode().decode("unicode_escape").encode("latin-1")


def changes(*operations, **more):
    return json.dumps({"summary": ["Edited"], "changes": list(operations), **more})


def replace(find, content, **more):
    return {"op": "replace", "find": find, "content": content, **more}


class World(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.env = dict(os.environ)
        self.server = None
        self.result = None
        # Each file's bytes as the author last left them.
        self.written = {}

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        self.written[name] = text if isinstance(text, bytes) else text.encode()
        path.write_bytes(self.written[name])

    def read(self, name="spec.md"):
        return (self.folder / name).read_bytes().decode()

    def type(self, old, new, name="spec.md"):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new, 1))

    def script(self, reply, provider="openai"):
        """Add a reply. Each is given once, in order, except that the last one repeats."""
        if self.server is None:
            self.server = self.enter_context(Loopback(provider, self._next_reply))
            self.env |= self.server.env | {"DOCEDIT_MODEL": self.server.spec}
            self.replies, self._last = [], None
        self.replies.append(reply)

    def _next_reply(self, request):
        self._last = self.replies.pop(0) if self.replies else self._last
        return self._last(request) if callable(self._last) else self._last

    @property
    def requests(self):
        return self.server.requests if self.server else []

    def start(self, command, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        child = self.enter_context(
            subprocess.Popen(shlex.split(command), cwd=self.folder, env=self.env, **pipes | options)
        )
        self.callback(child.kill)
        return child

    def finish(self, child, stdin=None):
        out, err = child.communicate(stdin, timeout=PATIENCE)
        return self.ended(child.returncode, (out or b"").decode(errors="surrogateescape"), err.decode())

    def ended(self, status, out, err):
        self.result = subprocess.CompletedProcess([], status, out, err)
        assert "Traceback" not in self.output, self.output
        return self.result

    def run(self, command, stdin=b""):
        if not can_fork(arguments := shlex.split(command), self.env):
            return self.finish(self.start(command), stdin)
        status, out, err = run_forked(arguments, self.folder, self.env, stdin, PATIENCE)
        return self.ended(status, out.decode(errors="surrogateescape"), err.decode())

    @property
    def output(self):
        return self.result.stdout + self.result.stderr
