"""Reads the `goldfish` folder of one project: facts from small.md, and sessions from large.md."""

import re
from collections.abc import Iterator
from pathlib import Path

from docedit.memory.importers import markdown
from docedit.memory.importers.entries import HOME, TITLE, ImportedTurn, fact_entry, key_of, moment
from docedit.memory.sessions.model import ASSISTANT
from docedit.text.regex import lazy_regex

SOURCE = "goldfish"
FILES = ("small.md", "medium.md", "large.md")
_SESSION_ID = lazy_regex(r"Session:? +([\w-]+)\.\.\.")
_DATE = lazy_regex(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d)?")
_PASSING = lazy_regex(r"recent work|recent$|(?:current )?status(?::|$)", re.IGNORECASE)
_FILES = lazy_regex(r"^\*\*Files touched:\*\*\n((?:- .*\n?)*)", re.MULTILINE)
_TOOLS = lazy_regex(r"^\*\*Tools:\*\*(.*)", re.MULTILINE)
_BOOKKEEPING = lazy_regex(r"^(?:\*\*(?:Date|Messages):\*\*|\*Raw transcript in).*", re.MULTILINE)
_TEMPLATE = lazy_regex(r"^(?:# .*|\*Full session transcripts.*|\(No sessions yet\)|---)$", re.MULTILINE)


def stub_id(session_id: str) -> str:
    """Goldfish keeps only the outline of a Claude Code session, under the start of its id."""
    return f"{SOURCE}-{session_id[:8]}"


def read(path: Path) -> Iterator[ImportedTurn]:
    home = path.parent.parent if path.parent.name.lower() == SOURCE else path.parent
    notebook, time = f"{SOURCE}-notes-{key_of(home):x}", path.stat().st_mtime
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = (line.replace("\u00a0", " ").rstrip() + "\n" for line in file)
        if path.name.lower() != "large.md":
            yield ImportedTurn(notebook, key_of(notebook, HOME), time, HOME, str(home))
            yield ImportedTurn(notebook, key_of(home.name, TITLE), time, TITLE, f"Goldfish notes on {home.name}")
            yield from _notes(notebook, time, "".join(lines), are_facts=path.name.lower() == "small.md")
            return
        for heading, text in markdown.sections(lines):
            named = _SESSION_ID.match(heading)
            name = stub_id(named[1]) if named else f"{SOURCE}-{key_of(home.name, heading):x}"
            yield ImportedTurn(name, key_of(name, HOME), time, HOME, str(home))
            dated = _DATE.search(f"{heading}\n{text[:200]}")
            yield from _session(name, moment(dated and dated[0], time), text if heading else _TEMPLATE.sub("", text))


def _notes(name: str, time: float, text: str, are_facts: bool) -> Iterator[ImportedTurn]:
    """A status or an account of past work is no fact, and is kept as a session that can be searched."""
    for section, said in markdown.statements(text):
        if are_facts and not _PASSING.match(section) and not _PASSING.match(said):
            yield fact_entry(name, time, markdown.fact_under(section, said, SOURCE))
        else:
            yield ImportedTurn(
                name, key_of(SOURCE, section, said), time, ASSISTANT, f"{section}: {said}".removeprefix(": ")
            )


def _session(name: str, time: float, text: str) -> Iterator[ImportedTurn]:
    for place, (speaker, said) in enumerate(
        markdown.dialogue(_BOOKKEEPING.sub("", _TOOLS.sub("", _FILES.sub("", text))))
    ):
        yield ImportedTurn(name, key_of(name, place, said), time, speaker, said)
    # Goldfish does not say what was done to a file.
    for file in re.findall(r"^- `(.+)`", "".join(_FILES.findall(text)), re.MULTILINE):
        yield ImportedTurn(name, key_of(name, "file", file), time, "read", file)
    for tool in re.findall(r"[\w:.-]+", " ".join(_TOOLS.findall(text))):
        yield ImportedTurn(name, key_of(name, "tool", tool), time, "other", "", tool)
