"""Reads co-cli's memories and its notes on the user, in its present format and in earlier ones."""

import re
from collections.abc import Iterator
from pathlib import Path

from docedit.memory.importers import markdown
from docedit.memory.importers.entries import HOME, TITLE, ImportedTurn, fact_entry, key_of, moment, starts_with_sign
from docedit.memory.items import format
from docedit.memory.items.model import Item, likely_category, tag_names
from docedit.memory.sessions.model import ASSISTANT
from docedit.storage.files import read_text
from docedit.text.source import Source

SOURCE = "co-cli"
_FOLDERS = (".co-cli", "co-cli")
_MEMORY_FOLDERS = ("memory", "memories", "knowledge")
# USER.md took the place of context.md. Each holds many facts.
_PROFILE, _CONTEXT = "user.md", "context.md"
# The signal for each kind of memory. Any other kind is context.
_SIGNALS = {
    **dict.fromkeys(("rule", "preference", "user"), "preference"),
    "feedback": "correction",
    "decision": "decision",
}
# Saved web pages and stories, which are no facts of the user's.
_READING_MATTER = ("article", "reference", "canon")


def is_own_folder(folder: Path) -> bool:
    return ".co-cli" in folder.parts or any(_has_profile(above) for above in (folder, folder.parent))


def is_memory(file: Path) -> bool:
    """Whether a file that was found in a folder is one of those that `read` takes."""
    name, folder = file.name.lower(), file.parent
    within = any(part in _FOLDERS for part in folder.parts[-3:]) or _has_profile(folder.parent)
    if name == _PROFILE:
        return folder.name in _FOLDERS or _has_profile(folder)
    if name == _CONTEXT and folder.name == "knowledge":
        return within or (folder / "memories").is_dir()
    if not name.endswith(".md") or folder.name not in _MEMORY_FOLDERS:
        return False
    is_numbered = folder.name == "memories" and bool(re.match(r"\d+-", name))
    return within or is_numbered or starts_with_sign(file, rb"^(?:memory|artifact)_kind:")


def read(path: Path) -> Iterator[ImportedTurn]:
    """Raises ValueError, saying what is wrong with the file."""
    text, time = read_text(path), path.stat().st_mtime
    own_folder = path.parent.parent if _has_profile(path.parent.parent) else path.parent
    home = next((folder.parent for folder in path.parents if folder.name in _FOLDERS), own_folder)
    name = f"{SOURCE}-{key_of(home):x}"
    if path.name.lower() in (_PROFILE, _CONTEXT):
        items = [markdown.fact_under(*statement, SOURCE) for statement in markdown.statements(Source(text).text)]
    else:
        fields, body = format.split(text)
        kind = (fields.text("memory_kind") or fields.text("artifact_kind") or fields.text("kind")).casefold()
        if kind in _READING_MATTER:
            yield from _article(home, fields, body, time)
            return
        # While its ids were numbers, co-cli's format was that of docedit's items.
        is_numbered = not fields.text("id") or fields.text("id").isdecimal()
        items = [format.parse(text, "0", time) if is_numbered and kind in ("", "memory") else _fact(kind, fields, body)]
    yield ImportedTurn(name, key_of(name, HOME), time, HOME, str(home))
    yield from (fact_entry(name, time, item) for item in items if item.in_force)


def _fact(kind: str, fields: format.Fields, text: str) -> Item:
    signal = _SIGNALS.get(kind, "context")
    source = "user-told" if fields.text("source_type") in ("", "manual") else "detected"
    return Item(text, likely_category(text), signal, tag_names([signal, SOURCE, *fields.list("tags")]), source)


def _article(home: Path, fields: format.Fields, text: str, time: float) -> Iterator[ImportedTurn]:
    """It becomes a session, which can be searched and is never recalled as a rule."""
    name = f"{SOURCE}-article-{key_of(home, fields.text('id') or text):x}"
    time = moment(fields.text("created_at") or fields.text("created"), time)
    yield ImportedTurn(name, key_of(name, HOME), time, HOME, str(home))
    if title := fields.text("title"):
        yield ImportedTurn(name, key_of(name, TITLE, title), time, TITLE, title)
    yield ImportedTurn(name, key_of(name, text), time, ASSISTANT, text)


def _has_profile(folder: Path) -> bool:
    """The variable CO_HOME can give co-cli's folder any name."""
    return (folder / "USER.md").is_file() and (folder / "memory").is_dir()
