"""small.md: what to know before anything else."""

import os
from collections import Counter
from collections.abc import Sequence

from docedit.memory import catalog, vaults
from docedit.memory.conversations import Conversation, latest_result
from docedit.memory.item import CONCEPTS, DECISIONS, TODO, WORKFLOW, Item
from docedit.memory.outline import abridged
from docedit.memory.projects import project_at
from docedit.memory.store import Store
from docedit.memory.tiers import about
from docedit.memory.tiers.files import BYTES_PER_TOKEN, rounded, tier_path
from docedit.memory.tiers.manifest import Manifest, manifest_block, manifest_of, moment
from docedit.memory.tiers.page import TOP, Page, plain, words_in
from docedit.storage.files import write_private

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


def write_small(store: Store, history: Sequence[Conversation]) -> None:
    path = tier_path(store, "small")
    page, manifest = Page(path, _HEADINGS), manifest_of(store, history)
    project = project_at(store.project)
    costs = {name: rounded(tokens) for name, tokens in manifest["tokens"].items()}
    last = f" | Last: {history[0].started}" if history else ""
    vault = f" | Vault: {project.vault}" if project.vault else ""
    top = [
        f"# {plain(project.name)}",
        f"Sessions: {len(history):,} | Messages: {sum(one.messages for one in history):,}{last}{vault}",
        f'"remember" adds medium.md ({costs["medium"]} tokens). "ultra remember" searches large.md ({costs["large"]}).',
    ]
    for item_id in sorted(page.cited_by_hand):
        if ":" not in item_id and not any(item.in_force for item in catalog.with_id(store, item_id)):
            store.warnings.append(f"A line of yours in {path} cites memory {item_id}, which is gone. Delete it there.")
    facts, total = _facts(store)
    sections = facts | {
        _CONTEXT: _context(store, project.description, history),
        _RECENT: [f"- **{one.started}:** {_subject(one)}" for one in history[:_RECENT_SESSIONS]],
    }
    block = manifest_block(manifest)
    kept = page.fitted(sections, MOST_WORDS - _RESERVED_WORDS - sum(map(words_in, [*top, block])))
    if left_out := total - sum(len(kept[heading]) for heading in facts if heading not in (_CONTEXT, _RECENT)):
        kept[_NOTES].append(f"- {left_out:,} more: `docedit memory list`")

    def rendered(manifest: Manifest) -> str:
        return page.rendered({TOP: [top[0], "", top[1], "", manifest_block(manifest), "", top[2]], **kept})

    if rendered(manifest) == page.raw:
        return
    manifest["updated"]["small"] = moment(store.now)
    # The file states its own size. From zero, the figure only rises until it is true.
    manifest["tokens"]["small"] = 0
    while (tokens := len((text := rendered(manifest)).encode()) // BYTES_PER_TOKEN) != manifest["tokens"]["small"]:
        manifest["tokens"]["small"] = tokens
    write_private(path, text)
    os.utime(path, (store.now, store.now))


def _facts(store: Store) -> tuple[dict[str, list[str]], int]:
    """The weightiest under each heading, and how many there are in all."""
    counts = catalog.categories(store)
    own = [item for category in counts for item in catalog.strongest(store, category, _MOST_PER_CATEGORY)]
    own = list(dict.fromkeys([*own, *catalog.decisions(store, _MOST_PER_CATEGORY)]))
    shared = [item for item in vaults.shared_items(store.project) if item.state == "active"]
    shared = vaults.not_among(shared, own)
    sections: dict[str, list[str]] = {heading: [] for heading in _HEADINGS}
    for item in sorted([*own, *shared], key=lambda item: (-item.weight, -item.created)):
        until = f" (until {item.valid_until})" if item.valid_until else ""
        sections[_heading(item)].append(f"- {plain(abridged(item.text, _LONGEST_FACT))}{until} (memory {item.id})")
    return sections, sum(counts.values()) + len(shared)


def _heading(item: Item) -> str:
    if item.category in _BY_CATEGORY:
        return _BY_CATEGORY[item.category]
    if item.signal == "decision":
        return _DECISIONS
    return _CONVENTIONS if item.standing else _NOTES


def _context(store: Store, description: str, history: Sequence[Conversation]) -> list[str]:
    edited = [name for one in history[:50] for name in one.outline.edited]
    fields = {
        "Description": description or about.description(store.project),
        "Stack": ", ".join(about.stack(store.project, edited)),
        "Status": abridged(latest_result(history), 240),
        "Key files": ", ".join(abridged(name, 60) for name, _ in Counter(edited).most_common(4)),
    }
    return [f"- **{label}:** {plain(value)}" for label, value in fields.items() if value]


def _subject(one: Conversation) -> str:
    subject = one.outline.subject or ", ".join(one.outline.edited) or "a session"
    return plain(abridged(subject, 100)) + " (taken back)" * one.withdrawn
