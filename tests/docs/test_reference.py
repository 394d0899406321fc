"""The manual against the command line's own `--help`."""

import re
from pathlib import Path

import click

from docedit.cli.group import docedit
from docedit.proposals.outcome import Outcome
from tests.docs.pages import DOCS, check_page

OPENING = """# Command reference

What `docedit COMMAND --help` prints. The [guide](guide.md) shows the common tasks.
"""


def contexts(command=docedit, name="docedit", parent=None):
    context = click.Context(command, parent, name, terminal_width=110, **command.context_settings)
    yield context
    for child in command.list_commands(context) if isinstance(command, click.Group) else ():
        if not (subcommand := command.get_command(context, child)).hidden:
            yield from contexts(subcommand, child, context)


def test_the_reference_is_what_help_prints():
    sections = (f"\n## {context.command_path}\n\n```text\n{context.get_help()}\n```\n" for context in contexts())
    check_page("reference.md", OPENING + "".join(sections))


def test_every_command_in_the_manual_exists_with_its_options():
    known = {context.command_path: context for context in contexts()}
    text = "\n".join(page.read_text(encoding="utf-8") for page in (DOCS.parent / "README.md", *DOCS.glob("*.md")))
    quoted = re.findall(r"(?:`|^\$ )(docedit [a-z][^`\n#'\"]*)", text, re.MULTILINE)
    assert len(quoted) > 20
    for line in quoted:
        words = line.split()
        context = known.get(" ".join(words[:3])) or known.get(" ".join(words[:2]))
        assert context or words[1] == "hook", line
        options = (
            {name for parameter in context.command.get_params(context) for name in parameter.opts} if context else ()
        )
        assert set(re.findall(r"--[a-z-]+", line)) <= set(options), line


def test_the_manual_lists_each_key_of_an_outcome():
    manual = (Path(__file__).parents[2] / "docs/commands.md").read_text(encoding="utf-8")
    table = manual.partition("| Key | Value |")[2].partition("\n\n")[0]
    listed = {key for row in table.splitlines()[2:] for key in re.findall(r"`(\w+)`", row.split("|")[1])}
    assert listed == set(Outcome(file="a.md", status="done").to_report())
