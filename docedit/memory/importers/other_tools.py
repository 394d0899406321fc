"""Reads what Puffin, Goldfish and co-cli keep, in their present formats and in earlier ones.

Puffin has a history, editor sessions and resources, in JSON. Goldfish has facts in small.md and sessions in large.md.
co-cli has memories and notes on the user, in Markdown. A reader raises ValueError, saying what is wrong with the file.
"""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from docedit.memory.importers import entries
from docedit.memory.importers.claude_text import own_words
from docedit.memory.importers.entries import ImportedTurn, fact_entry, key_of, moment, objects_in, text_at
from docedit.memory.items import format
from docedit.memory.items.model import CONCEPTS, CONVENTIONS, DECISIONS, WORKFLOW, Item, likely_category, tag_names
from docedit.memory.sessions.model import ASSISTANT, CLAUDE_CODE, USER
from docedit.storage.files import read_text
from docedit.text.regex import lazy_regex
from docedit.text.source import Source

PUFFIN, GOLDFISH, COCLI = "puffin", "goldfish", "co-cli"

# Puffin
_PUFFIN_FOLDER = ".puffin"
_PUFFIN_KEY = rb'"(?:documentPath|prompts|conversationText)"\s*:'
_Object = dict[str, Any]

# Goldfish
_GOLDFISH_FILES = ("small.md", "medium.md", "large.md")
_SESSION_ID = lazy_regex(r"Session:? +([\w-]+)\.\.\.")
_DATE = lazy_regex(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d)?")
_PASSING = lazy_regex(r"recent work|recent$|(?:current )?status(?::|$)", re.IGNORECASE)
_TOUCHED = lazy_regex(r"^\*\*Files touched:\*\*\n((?:- .*\n?)*)", re.MULTILINE)
_TOOLS = lazy_regex(r"^\*\*Tools:\*\*(.*)", re.MULTILINE)
_BOOKKEEPING = lazy_regex(r"^(?:\*\*(?:Date|Messages):\*\*|\*Raw transcript in).*", re.MULTILINE)
_TEMPLATE = lazy_regex(r"^(?:# .*|\*Full session transcripts.*|\(No sessions yet\)|---)$", re.MULTILINE)

# co-cli
_COCLI_FOLDERS = (".co-cli", "co-cli")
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

# Markdown
_HEADING = lazy_regex(r"(#{1,6}) +(.*)")
_BULLET = lazy_regex(r"(?:[-*+]|\d+[.)]) +(?:\[[ xX]\] +)?")
_HIDDEN_TEXT = lazy_regex(r"\A---\n.*?\n---(?=\n|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL)
# Counts, rules, footers and the blanks of a new project's template.
_NO_FACT = lazy_regex(r"(?:Sessions|Tokens): |[-*_]{3,}$|\*[^*].*\*$|\(.*\)$|.*\[To be determined\]$", re.IGNORECASE)
_SPEAKER = lazy_regex(
    r"^(?:#{2,4} +|\*\*)?(user|human|first message|assistant|claude)(?:\*\*:|:\*\*|:|\*\*$|(?<=\w) *$)",
    re.IGNORECASE | re.MULTILINE,
)
_FILING = {
    "decision": (DECISIONS, "decision"),
    "concept": (CONCEPTS, "context"),
    "convention": (CONVENTIONS, "preference"),
    "workflow": (WORKFLOW, "pattern"),
    "preference": ("", "preference"),
}


class OtherFileError(ValueError):
    """The file is JSON, but holds no sessions."""


def tool_of(file: Path) -> str | None:
    """The tool that wrote a file which was found in a folder, if it is one to import."""
    name, folder = file.name.lower(), file.parent
    if name.endswith((".json", ".jsonl")) and _is_cocli_folder(folder):
        # Its sessions, logs and settings.
        return None
    if name.endswith(".jsonl"):
        # Beside its projects, Claude Code keeps a list of prompts that is no transcript.
        return None if name == "history.jsonl" and (folder / "projects").is_dir() else CLAUDE_CODE
    if name.endswith(".json"):
        is_puffins = folder.name in ("sessions", "resources") or _PUFFIN_FOLDER in file.parts
        return PUFFIN if is_puffins or name == "history.json" or _starts_with_sign(file, _PUFFIN_KEY) else None
    if name in _GOLDFISH_FILES:
        tiers = sum((folder / tier).is_file() for tier in _GOLDFISH_FILES)
        return GOLDFISH if folder.name.lower() == GOLDFISH or tiers > 1 else None
    return COCLI if _is_cocli_memory(file) else None


def tool_of_named(file: Path) -> str | None:
    """A file that the user named needs no further sign."""
    if file.name.lower() in _GOLDFISH_FILES:
        return GOLDFISH
    return {".json": PUFFIN, ".md": COCLI}.get(file.suffix.lower())


def _starts_with_sign(file: Path, sign: bytes) -> bool:
    """Whether the pattern occurs near the start of the file, if that can be read."""
    try:
        with file.open("rb") as opened:
            return bool(re.search(sign, opened.read(2000), re.MULTILINE))
    except OSError:
        return False


def _home(name: str, time: float, folder: Path) -> ImportedTurn:
    return ImportedTurn(name, key_of(name, entries.HOME), time, entries.HOME, str(folder))


# Puffin


def _read_puffin(path: Path) -> Iterator[ImportedTurn]:
    try:
        given = json.loads(read_text(path).removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not JSON ({error})") from None
    time = path.stat().st_mtime
    match given:
        case {"branches": dict(branches)}:
            found = _puffin_history(objects_in(list(branches.values())), time)
        case {"branches": list(branches)}:
            found = _puffin_history(objects_in(branches), time)
        case {"documentPath": _, "responses": list(responses)}:
            found = _puffin_editor_session(given, objects_in(responses), time)
        case {"conversationText": str(text)}:
            name, time = f"{PUFFIN}-{given.get('id') or key_of(text)}", moment(given.get("timestamp"), time)
            found = (_puffin_entry(name, str(place), time, *turn) for place, turn in enumerate(_dialogue(text)))
        case _:
            raise OtherFileError("it is neither Puffin's history nor one of its editor sessions")
    home = next((folder.parent for folder in path.parents if folder.name == _PUFFIN_FOLDER), None)
    for entry in found:
        if entry.text:
            if home:
                yield _home(entry.conversation, entry.time, home)
            yield entry


def _puffin_history(branches: list[_Object], time: float) -> Iterator[ImportedTurn]:
    """A thread is a session: a prompt without a parent, and all that follow from it."""
    threads: dict[str, str] = {}
    for branch in branches:
        for asked in objects_in(branch.get("prompts")):
            own = f"{key_of(asked.get('id'), asked.get('timestamp'), asked.get('content')):x}"
            name = threads.get(str(asked.get("parentId")), f"{PUFFIN}-{own}")
            threads[str(asked.get("id") or own)] = name
            time = moment(asked.get("timestamp"), time)
            yield _puffin_entry(name, own, time, USER, text_at(asked, "content"))
            response = asked.get("response")
            reply = response if isinstance(response, dict) else {"content": response}
            files = reply.get("filesModified")
            for file in files if isinstance(files, list) else []:
                yield _puffin_entry(
                    name, own, time, "edit", text_at(file, "path") if isinstance(file, dict) else str(file)
                )
            yield _puffin_entry(name, own, time, ASSISTANT, text_at(reply, "content"))


def _puffin_editor_session(session: _Object, responses: list[_Object], time: float) -> Iterator[ImportedTurn]:
    document = text_at(session, "documentPath")
    name = f"{PUFFIN}-editor-{key_of(document, session.get('createdAt')):x}"
    time = moment(session.get("createdAt"), time)
    yield _puffin_entry(name, "", time, entries.DOCUMENT, document)
    # The newest is listed first.
    responses.reverse()
    for response in sorted(responses, key=lambda given: moment(given.get("timestamp"), 0)):
        own, time = str(response.get("id") or response.get("timestamp")), moment(response.get("timestamp"), time)
        yield _puffin_entry(name, own, time, USER, text_at(response, "prompt"))
        yield _puffin_entry(name, own, time, "edit", document)
        yield _puffin_entry(
            name, own, time, ASSISTANT, text_at(response, "summary") or text_at(response, "fullResponse")
        )
        for place, question in enumerate(objects_in(response.get("questions"))):
            asked = text_at(question, "question") or text_at(question, "text")
            yield _puffin_entry(name, f"{own} {place}", time, ASSISTANT, asked)
            yield _puffin_entry(name, f"{own} {place}", time, USER, text_at(question, "answer"))


def _puffin_entry(name: str, record: str, time: float, kind: str, text: str) -> ImportedTurn:
    return ImportedTurn(
        name, key_of(name, record, kind, text), time, kind, text.strip(), "Edit" if kind == "edit" else ""
    )


# Goldfish


def goldfish_id(session_id: str) -> str:
    """Goldfish keeps only the outline of a Claude Code session, under the start of its id."""
    return f"{GOLDFISH}-{session_id[:8]}"


def _read_goldfish(path: Path) -> Iterator[ImportedTurn]:
    home = path.parent.parent if path.parent.name.lower() == GOLDFISH else path.parent
    notebook, time = f"{GOLDFISH}-notes-{key_of(home):x}", path.stat().st_mtime
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = (line.replace("\u00a0", " ").rstrip() + "\n" for line in file)
        if path.name.lower() != "large.md":
            yield _home(notebook, time, home)
            yield ImportedTurn(
                notebook, key_of(home.name, entries.TITLE), time, entries.TITLE, f"Goldfish notes on {home.name}"
            )
            yield from _goldfish_notes(notebook, time, "".join(lines), are_facts=path.name.lower() == "small.md")
            return
        for heading, text in _sections(lines):
            named = _SESSION_ID.match(heading)
            name = goldfish_id(named[1]) if named else f"{GOLDFISH}-{key_of(home.name, heading):x}"
            yield _home(name, time, home)
            dated = _DATE.search(f"{heading}\n{text[:200]}")
            yield from _goldfish_session(
                name, moment(dated and dated[0], time), text if heading else _TEMPLATE.sub("", text)
            )


def _goldfish_notes(name: str, time: float, text: str, are_facts: bool) -> Iterator[ImportedTurn]:
    """A status or an account of past work is no fact, and is kept as a session that can be searched."""
    for section, said in _statements(text):
        if are_facts and not _PASSING.match(section) and not _PASSING.match(said):
            yield fact_entry(name, time, _fact_under(section, said, GOLDFISH))
        else:
            yield ImportedTurn(
                name, key_of(GOLDFISH, section, said), time, ASSISTANT, f"{section}: {said}".removeprefix(": ")
            )


def _goldfish_session(name: str, time: float, text: str) -> Iterator[ImportedTurn]:
    for place, (speaker, said) in enumerate(_dialogue(_BOOKKEEPING.sub("", _TOOLS.sub("", _TOUCHED.sub("", text))))):
        yield ImportedTurn(name, key_of(name, place, said), time, speaker, said)
    # Goldfish does not say what was done to a file.
    for file in re.findall(r"^- `(.+)`", "".join(_TOUCHED.findall(text)), re.MULTILINE):
        yield ImportedTurn(name, key_of(name, "file", file), time, "read", file)
    for tool in re.findall(r"[\w:.-]+", " ".join(_TOOLS.findall(text))):
        yield ImportedTurn(name, key_of(name, "tool", tool), time, "other", "", tool)


# co-cli


def _is_cocli_folder(folder: Path) -> bool:
    return ".co-cli" in folder.parts or any(_has_profile(above) for above in (folder, folder.parent))


def _is_cocli_memory(file: Path) -> bool:
    """Whether a file that was found in a folder is one of those that `read` takes."""
    name, folder = file.name.lower(), file.parent
    within = any(part in _COCLI_FOLDERS for part in folder.parts[-3:]) or _has_profile(folder.parent)
    if name == _PROFILE:
        return folder.name in _COCLI_FOLDERS or _has_profile(folder)
    if name == _CONTEXT and folder.name == "knowledge":
        return within or (folder / "memories").is_dir()
    if not name.endswith(".md") or folder.name not in _MEMORY_FOLDERS:
        return False
    is_numbered = folder.name == "memories" and bool(re.match(r"\d+-", name))
    return within or is_numbered or _starts_with_sign(file, rb"^(?:memory|artifact)_kind:")


def _read_cocli(path: Path) -> Iterator[ImportedTurn]:
    text, time = read_text(path), path.stat().st_mtime
    own_folder = path.parent.parent if _has_profile(path.parent.parent) else path.parent
    home = next((folder.parent for folder in path.parents if folder.name in _COCLI_FOLDERS), own_folder)
    name = f"{COCLI}-{key_of(home):x}"
    if path.name.lower() in (_PROFILE, _CONTEXT):
        items = [_fact_under(*statement, COCLI) for statement in _statements(Source(text).text)]
    else:
        fields, body = format.split(text)
        kind = (fields.text("memory_kind") or fields.text("artifact_kind") or fields.text("kind")).casefold()
        if kind in _READING_MATTER:
            yield from _cocli_article(home, fields, body, time)
            return
        # While its ids were numbers, co-cli's format was that of docedit's items.
        is_numbered = not fields.text("id") or fields.text("id").isdecimal()
        items = [
            format.parse(text, "0", time) if is_numbered and kind in ("", "memory") else _cocli_fact(kind, fields, body)
        ]
    yield _home(name, time, home)
    yield from (fact_entry(name, time, item) for item in items if item.in_force)


def _cocli_fact(kind: str, fields: format.Fields, text: str) -> Item:
    signal = _SIGNALS.get(kind, "context")
    source = "user-told" if fields.text("source_type") in ("", "manual") else "detected"
    return Item(text, likely_category(text), signal, tag_names([signal, COCLI, *fields.list("tags")]), source)


def _cocli_article(home: Path, fields: format.Fields, text: str, time: float) -> Iterator[ImportedTurn]:
    """It becomes a session, which can be searched and is never recalled as a rule."""
    name = f"{COCLI}-article-{key_of(home, fields.text('id') or text):x}"
    time = moment(fields.text("created_at") or fields.text("created"), time)
    yield _home(name, time, home)
    if title := fields.text("title"):
        yield ImportedTurn(name, key_of(name, entries.TITLE, title), time, entries.TITLE, title)
    yield ImportedTurn(name, key_of(name, text), time, ASSISTANT, text)


def _has_profile(folder: Path) -> bool:
    """The variable CO_HOME can give co-cli's folder any name."""
    return (folder / "USER.md").is_file() and (folder / "memory").is_dir()


# Notes and dialogues in Markdown


def _statements(text: str) -> Iterator[tuple[str, str]]:
    """Each bullet or paragraph, after the heading of its section. A lower heading becomes part of it."""
    section = topic = ""
    lines: list[str] = []
    fenced = False
    closing_fence = "```" if text.count("```") % 2 else ""
    for line in [*_HIDDEN_TEXT.sub("", text).replace("\u00a0", " ").splitlines(), closing_fence, ""]:
        bare = line.strip()
        fenced ^= bare.startswith("```")
        heading, bullet = (None, None) if fenced else (_HEADING.match(line), _BULLET.match(line))
        # The numbered steps under a lower heading only make sense together.
        is_step = bool(bullet and topic and line[0].isdigit())
        if lines and not fenced and (heading or not bare or (bullet and not is_step)):
            yield section, " ".join([f"{topic}:", *lines] if topic else lines).replace("**", "")
            lines = []
        if heading and len(heading[1]) > 2:
            topic = heading[2].strip()
        elif heading:
            section, topic = heading[2].strip() if len(heading[1]) == 2 else "", ""
        elif bare and (fenced or not _NO_FACT.match(bare)):
            lines.append(bare[bullet.end() :] if bullet and not is_step else bare)


def _fact_under(section: str, text: str, tool: str) -> Item:
    if text.startswith(("<<<<<<< ", ">>>>>>> ")):
        raise ValueError("it holds an unresolved git conflict")
    category, signal = next((filing for word, filing in _FILING.items() if word in section.lower()), ("", "context"))
    return Item(text, category or likely_category(text), signal, (signal, tool))


def _dialogue(text: str) -> Iterator[tuple[str, str]]:
    """Turns as (speaker, text). What no label gives to the user is not taken for theirs."""
    opening, *labelled = _SPEAKER.split(text)
    for label, said in [(ASSISTANT, opening), *zip(labelled[::2], labelled[1::2], strict=True)]:
        if label.lower() in (ASSISTANT, "claude"):
            speaker, words = ASSISTANT, said
        else:
            speaker, words = USER, own_words(re.sub(r"(?m)^> ?", "", said.strip()))
        if words := words.strip().removesuffix("---").strip():
            yield speaker, words


def _sections(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each heading that opens a session, with the text under it. Other headings may be part of what was said."""
    heading, body = "", list[str]()
    for line in lines:
        if re.match(r"#{2,3} +(?:Session\b(?! History)|\d{4}-\d\d-\d\d)", line, re.IGNORECASE):
            yield heading, "".join(body)
            heading, body = line.strip("# \n"), []
        else:
            body.append(line)
    yield heading, "".join(body)


READERS = {PUFFIN: _read_puffin, GOLDFISH: _read_goldfish, COCLI: _read_cocli}
