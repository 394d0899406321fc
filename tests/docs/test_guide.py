"""Runs the transcripts of docs/guide.md. A Markdown block with a title is a file that the reader saves."""

import re
import shlex

import pexpect

from tests.docs.pages import DOCS, check_page
from tests.steps.world import PATIENCE, World, changes, replace

BLOCK = re.compile(r'^```(?:markdown title="(?P<file>.+?)"|console)\n(?P<text>.*?)^```$', re.MULTILINE | re.DOTALL)
REVIEW_PROMPT = "[s]end back: "
REPLIES = [
    changes(replace("reciept", "receipt"), summary=["Corrected the spelling of receipt"]),
    changes(markers=[{"marker": 1, "status": "asked", "questions": ["At what hour, and on which days?"]}]),
    changes(replace("early", "at seven every day"), summary=["Gave the opening hour"]),
    changes(
        replace("costs you a fine of one coin", "costs one coin", marker=1),
        replace("Dogs wait outside.", "Dogs are kindly asked to wait outside.", marker=2),
    ),
    '{"findings": []}',
    changes(replace("1.0", "2.0"), summary=["Updated the version"]),
]


def output_of(world, command):
    if "--review" not in command:
        world.run(command if command.startswith("docedit") else shlex.join(["sh", "-c", command]))
        return world.output
    env = world.env | {"TERM": "dumb"}
    with pexpect.spawn(command, cwd=world.folder, env=env, encoding="utf-8", timeout=PATIENCE) as child:
        shown = ""
        for answer in ("accept", "reject"):
            child.expect_exact(REVIEW_PROMPT)
            shown += child.before + child.after
            child.sendline(answer)
        return shown + child.read()


def transcripts(world, guide):
    """The guide, with what each of its commands really prints."""

    def run(block):
        if block["file"]:
            world.write(block["file"], block["text"])
            return block[0]
        commands = re.findall(r"^\$ (.*)", block["text"], re.MULTILINE)
        lines = "".join(f"$ {command}\n{output_of(world, command)}" for command in commands).splitlines()
        return "\n".join(["```console", *map(str.rstrip, lines), "```"])

    for reply in REPLIES:
        world.script(reply)
    return BLOCK.sub(run, guide)


def without_times(text):
    return re.sub(r"\d+\.\d s$|\d{4}-\d\d-\d\d \d\d:\d\d", "TIME", text, flags=re.MULTILINE)


def test_the_transcripts_are_what_docedit_prints(tmp_path):
    with World(tmp_path) as world:
        check_page("guide.md", transcripts(world, (DOCS / "guide.md").read_text(encoding="utf-8")), without_times)
