"""small.md: what to know before anything else, and a manifest that says what the other tiers hold and cost."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from docedit.errors import DoceditError
from docedit.harness.request import prompt
from docedit.memory.db.store import Store
from docedit.memory.items import queries, vault
from docedit.memory.items.model import CONCEPTS, DECISIONS, REPOSITORY, TODO, WORKFLOW, Item
from docedit.memory.projects import project_at
from docedit.memory.secrets import redact
from docedit.memory.sessions.conversations import Activity, commonest, topic_counts
from docedit.memory.sessions.queries import SavedConversation
from docedit.memory.terms import abridged
from docedit.memory.tiers.page import TOP, TierPage, plain, words_in
from docedit.project.files import project_file
from docedit.storage.files import read_text
from docedit.text.regex import lazy_regex
from docedit.text.source import Source

MOST_WORDS = 500
_CONTEXT, _DECISIONS, _CONCEPTS, _CONVENTIONS, _WORKFLOW, _TODO, _NOTES, _RECENT = _HEADINGS = (
    "## Quick Context",
    "## Key Decisions",
    "## Key Concepts",
    "## Conventions",
    "## Workflow",
    "## To Do",
    "## Other Facts",
    "## Recent Work",
)
_BY_CATEGORY = {DECISIONS: _DECISIONS, CONCEPTS: _CONCEPTS, WORKFLOW: _WORKFLOW, TODO: _TODO}
_MOST_PER_CATEGORY = 40
_LONGEST_FACT = 400
_RECENT_SESSIONS = 3
# For the last two lines: how much was left out, and the stamp.
_RESERVED_WORDS = 20
_LONGEST_DESCRIPTION = 200
_MOST_NAMED = 6
# By the name of a file in the project's folder, or the suffix of one that a session edited.
_STACK = {
    "Python": "pyproject.toml setup.py requirements.txt .py",
    "TypeScript": "tsconfig.json .ts .tsx",
    "JavaScript": "package.json .js .jsx .mjs",
    "Rust": "cargo.toml .rs",
    "Go": "go.mod .go",
    "Java": "pom.xml build.gradle .java",
    "Kotlin": "build.gradle.kts .kt",
    "Ruby": "gemfile .rb",
    "PHP": "composer.json .php",
    "Swift": "package.swift .swift",
    "C#": ".cs",
    "C or C++": "cmakelists.txt .c .cc .cpp",
    "SQL": ".sql",
    "Docker": "dockerfile compose.yaml docker-compose.yml",
    "MkDocs": "mkdocs.yml",
    "Markdown": ".md",
}
_SIGNS = {sign: name for name, signs in _STACK.items() for sign in signs.split()}
Manifest = dict[str, dict[str, Any]]

TIERS = ("small", "medium", "large")
_BYTES_PER_TOKEN = 4
_SESSIONS_FOR_TOPICS = 5
_MOST_RECENT_TOPICS = 10
_MOST_TOPICS = 40
_NOT_TEXT_IN_YAML = lazy_regex(r"(?:on|off|yes|no|true|false|null)$|\d|.*[^\w-]")


def small_page(store: Store) -> TierPage:
    return TierPage(store.path("small.md"), _HEADINGS)


def render_small(store: Store, page: TierPage, history: Activity, manifest: Manifest) -> str:
    """If the text differs from the file's, `manifest` is given its new size and time."""
    project = project_at(store.project)
    counts = f"Sessions: {history.total:,} | Messages: {history.messages:,}"
    if history.latest:
        counts += f" | Last: {history.latest[0].started}"
    if project.vault:
        counts += f" | Vault: {project.vault}"
    title = f"# {plain(project.name)}"
    medium, large = (rounded(manifest["tokens"][name]) for name in ("medium", "large"))
    hotwords = f'"remember" adds medium.md ({medium} tokens). "ultra remember" searches large.md ({large}).'
    facts = _facts(store)
    sections = facts | {
        _CONTEXT: _context(store, project.description, history),
        _RECENT: list(map(_recent_line, history.latest[:_RECENT_SESSIONS])),
    }
    room = MOST_WORDS - _RESERVED_WORDS - sum(map(words_in, [title, counts, hotwords, _manifest_block(manifest)]))
    kept = page.fitted(sections, room)
    listed = sum(len(kept[heading]) for heading in facts if heading not in (_CONTEXT, _RECENT))
    if left_out := vault.count_current(store) - listed:
        kept[_NOTES].append(f"- {left_out:,} more: `docedit memory list`")
    _warn_of_gone_citations(store, page)

    def rendered() -> str:
        return page.rendered({TOP: [title, "", counts, "", _manifest_block(manifest), "", hotwords], **kept})

    if rendered() != page.raw:
        # The file states its own size. From zero, the figure only rises until it is true.
        note_size(manifest, "small", 0, store.now)
        while (tokens := len(rendered().encode()) // _BYTES_PER_TOKEN) != manifest["tokens"]["small"]:
            manifest["tokens"]["small"] = tokens
    return rendered()


def manifest_of(store: Store, history: Activity) -> Manifest:
    """With the tiers as their files now are."""
    # The latest session first, so that older ones cannot crowd it out.
    recent = commonest(topic_counts(history.latest[:1]), 3)
    recent += commonest(topic_counts(history.latest[:_SESSIONS_FOR_TOPICS]), _MOST_RECENT_TOPICS)
    recent = list(dict.fromkeys(recent))[:_MOST_RECENT_TOPICS]
    every = list(dict.fromkeys([*recent, *commonest(history.topics, _MOST_TOPICS)]))[:_MOST_TOPICS]
    sessions = {"total": history.total, "this_week": history.this_week, "pending_inbox": history.total_waiting}
    manifest: Manifest = {"tokens": {}, "updated": {}, "topics": {"recent": recent, "all": every}, "sessions": sessions}
    for name in TIERS:
        path = store.path(f"{name}.md")
        size, modified = (path.stat().st_size, path.stat().st_mtime) if path.exists() else (0, store.now)
        note_size(manifest, name, size, modified)
    return manifest


def note_size(manifest: Manifest, tier: str, size: int, modified: float) -> None:
    manifest["tokens"][tier] = size // _BYTES_PER_TOKEN
    manifest["updated"][tier] = datetime.fromtimestamp(int(modified)).isoformat()


def rounded(tokens: int) -> str:
    if tokens < 1000:
        return str(tokens)
    size, unit = (tokens / 1e6, "M") if tokens >= 999_500 else (tokens / 1e3, "k")
    return f"{size:.1f}{unit}" if size < 9.95 else f"{size:.0f}{unit}"


def _warn_of_gone_citations(store: Store, page: TierPage) -> None:
    for item_id in sorted(page.cited_by_hand):
        if not any(item.in_force for item in vault.with_id(store, item_id)):
            path = store.path("small.md")
            store.warnings.append(f"A line of yours in {path} cites memory {item_id}, which is gone. Delete it there.")


def _facts(store: Store) -> dict[str, list[str]]:
    """The weightiest under each heading."""
    items = []
    for memory in store.with_vault():
        items += queries.strongest_decisions(memory, _MOST_PER_CATEGORY)
        for category in queries.category_counts(memory):
            items += queries.strongest(memory, category, _MOST_PER_CATEGORY)
    sections: dict[str, list[str]] = {heading: [] for heading in _HEADINGS}
    for item in sorted(
        set(vault.not_overridden(store, items)), key=lambda item: (-item.weight, -item.created, item.id)
    ):
        until = f" (until {item.valid_until})" if item.valid_until else ""
        text = plain(abridged(item.text, _LONGEST_FACT))
        if item.source == REPOSITORY:
            text = prompt("memory/recalled-unreviewed.md").format(text=text)
        sections[_heading(item)].append(f"- {text}{until} (memory {item.id})")
    return sections


def _heading(item: Item) -> str:
    if item.category in _BY_CATEGORY:
        return _BY_CATEGORY[item.category]
    if item.signal == "decision":
        return _DECISIONS
    return _CONVENTIONS if item.standing else _NOTES


def _context(store: Store, description: str, history: Activity) -> list[str]:
    edited = [name for conversation in history.latest[:50] for name in conversation.outline.edited]
    fields = {
        "Description": description or _description(store.project),
        "Stack": ", ".join(_stack(store.project, edited)),
        "Status": abridged(history.status, 240),
        "Key files": ", ".join(abridged(name, 60) for name, _ in Counter(edited).most_common(4)),
    }
    return [f"- **{label}:** {plain(value)}" for label, value in fields.items() if value]


def _description(project: Path) -> str:
    """The README's first paragraph of prose, if the file may be sent to a model at all."""
    for name in (path.name for path in project.iterdir() if path.name.casefold() == "readme.md"):
        with suppress(DoceditError):
            for paragraph in Source(read_text(project_file(project, name, project))[:8000]).text.split("\n\n"):
                prose = " ".join(line for line in paragraph.split("\n") if not line.startswith("#")).strip()
                if prose.lstrip("*_")[:1].isalpha() and "===" not in prose:
                    return abridged(redact(prose), _LONGEST_DESCRIPTION)
    return ""


def _stack(project: Path, edited: Iterable[str]) -> list[str]:
    signs = [*sorted(path.name for path in project.iterdir()), *(Path(name).suffix for name in edited)]
    found = Counter(name for sign in signs if (name := _SIGNS.get(sign.casefold())))
    return [name for name, _ in found.most_common(_MOST_NAMED)]


def _recent_line(conversation: SavedConversation) -> str:
    line = f"- **{conversation.started}:** {plain(abridged(conversation.title, 100))}"
    return f"{line} (taken back)" if conversation.withdrawn else line


def _manifest_block(manifest: Manifest) -> str:
    lines = ["<!--MANIFEST"]
    for group, fields in manifest.items():
        lines += [f"{group}:", *(f"  {name}: {_yaml(value)}" for name, value in fields.items())]
    return "\n".join([*lines, "-->"])


def _yaml(value: object) -> str:
    if not isinstance(value, list):
        return str(value)
    # A topic is made of letters, digits and hyphens, so quotes around it need no escapes.
    topics = (f'"{topic}"' if _NOT_TEXT_IN_YAML.match(topic) else topic for topic in value)
    return f"[{', '.join(topics)}]"
