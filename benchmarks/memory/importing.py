"""Time and peak memory of `docedit memory import`: python -m benchmarks.memory.importing [MEGABYTES [SHAPE…]]"""

import json
import os
import random
import sqlite3
import sys
import tempfile
import uuid
from contextlib import closing
from itertools import accumulate, count
from pathlib import Path

from benchmarks.measure import cost_of

MOST_MEGABYTES = 200
LEAST_COUNTED_BYTES = 2000
# For each shape: the bytes in a file, then the characters in a prompt, a reply and a tool's output.
SHAPES = {
    "many-files": (40_000, 150, 500, 3000),
    # One exchange in each file. Each counts as LEAST_COUNTED_BYTES, so 200 MB makes 100,000 sessions.
    "small-sessions": (1, 150, 500, 0),
    "one-file": (None, 150, 500, 3000),
    "prose": (None, 2000, 6000, 0),
    "short-turns": (None, 40, 120, 0),
    "tool-output": (5_000_000, 100, 200, 200_000),
    "long-lines": (None, 8_500_000, 100, 0),
    "one-line": (None, 100, 100, 0),
}


class Writer:
    """Made-up words, with frequencies that follow Zipf's law, in records as Claude Code writes them."""

    def __init__(self, project):
        self.chance, self.project, self.session, self.parent = random.Random(0), str(project), None, None
        words = ["".join(self.chance.choices("abcdefghilmnoprstu", k=self.chance.randint(2, 9))) for _ in range(20_000)]
        words[5:400:20] = [f"{word}." for word in words[5:400:20]]
        words[100:104] = "doesn't", "`code`", "—", "🙂"
        weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
        self.pool = " ".join(self.chance.choices(words, cum_weights=weights, k=200_000))

    def text(self, size):
        start = self.chance.randrange(len(self.pool) - min(size, 500_000))
        return self.pool[start : start + size] if size < 500_000 else (self.pool * 8)[:size]

    def new_id(self):
        return str(uuid.UUID(int=self.chance.getrandbits(128)))

    def line(self, speaker, *blocks):
        record = {"parentUuid": self.parent, "isSidechain": False, "cwd": self.project, "sessionId": self.session}
        self.parent = self.new_id()
        record |= {"type": speaker, "message": {"role": speaker, "content": blocks}, "uuid": self.parent}
        return json.dumps(record | {"timestamp": "2026-01-05T10:00:00.000Z"}, ensure_ascii=False).encode() + b"\n"

    def exchange(self, prompt, reply, output):
        yield self.line("user", {"type": "text", "text": self.text(prompt)})
        if output:
            call, given = self.new_id(), {"command": f"pytest {self.text(20)}"}
            yield self.line("assistant", {"type": "tool_use", "id": call, "name": "Bash", "input": given})
            result = {"tool_use_id": call, "content": self.text(output), "is_error": self.chance.random() < 0.1}
            yield self.line("user", {"type": "tool_result", **result})
        yield self.line("assistant", {"type": "text", "text": self.text(reply)})


def generate(folder, project, shape, size):
    """Returns the number of messages."""
    per_file, *sizes = SHAPES[shape]
    writer, messages = Writer(project), 0
    for number in count():
        writer.session, writer.parent = writer.new_id(), None
        with (folder / f"{number}.jsonl").open("wb") as file:
            if shape == "one-line":
                file.writelines(
                    [b'{"type": "user", "message": {"content": "', *[b"x" * 1000] * (size // 1000), b'"}}\n']
                )
            while not messages or file.tell() < min(size, per_file or size):
                file.writelines(writer.exchange(*sizes))
                messages += 2
            if (size := size - max(file.tell(), LEAST_COUNTED_BYTES)) <= 0:
                return messages
    return messages


def measure(shape, megabytes):
    """The cost of the first import, and of one that finds nothing new."""
    with tempfile.TemporaryDirectory() as scratch:
        project, transcripts = Path(scratch, "project"), Path(scratch, ".claude/projects/project")
        (project / ".docedit").mkdir(parents=True)
        transcripts.mkdir(parents=True)
        # In a process of its own, since a child's peak memory starts at its parent's.
        if not (child := os.fork()):
            Path(scratch, "messages").write_text(str(generate(transcripts, project, shape, megabytes * 10**6)))
            os._exit(0)
        os.waitpid(child, 0)
        command = [str(Path(sys.executable).with_name("docedit")), "memory", "import"]
        costs = [cost_of(command, project, {"PATH": os.defpath, "HOME": scratch}) for _ in range(2)]
        with closing(sqlite3.connect(project / ".docedit/memory/index.db")) as index:
            indexed = index.execute("SELECT count(*) FROM turns").fetchone()[0]
        assert indexed == int(Path(scratch, "messages").read_text()), f"{indexed} messages were indexed"
        return costs


def main(megabytes="200", *shapes):
    peaks = []
    for shape in shapes or SHAPES:
        (quarter, _), (whole, again) = measure(shape, int(megabytes) // 4), measure(shape, int(megabytes))
        peaks.append(whole.megabytes)
        print(
            f"{shape}: {whole.cpu:.1f} s of CPU ({whole.wall:.0f} s in all), {whole.cpu / quarter.cpu:.1f} times that "
            f"of a quarter; peak {whole.megabytes:.0f} MB; again {again.cpu:.2f} s",
            flush=True,
        )
    if max(peaks) >= MOST_MEGABYTES:
        raise SystemExit(f"The peak should be under {MOST_MEGABYTES} MB.")


if __name__ == "__main__":
    main(*sys.argv[1:])
