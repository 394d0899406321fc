"""A page for each category, written from its items without a model."""

from collections import Counter

from docedit.memory.db import state
from docedit.memory.db.store import Store
from docedit.memory.items import queries
from docedit.memory.items.model import DAY, Item
from docedit.memory.terms import terms
from docedit.text.words import one_line

FORMAT_VERSION = 1
_MOST_LISTED = 40
_RESTING_DAYS = 30
_TOPICS = 12
_HEADER = f"<!-- docedit summary, version {FORMAT_VERSION}. Written from ../items: make changes there. -->\n"


def write_summaries(store: Store) -> None:
    pages = {f"{name}.md": _page(store, name, count) for name, count in queries.category_counts(store).items()}
    folder = store.make_folder("categories")
    for path in folder.glob("*.md"):
        old = "" if path.is_symlink() else path.read_text(encoding="utf-8", errors="replace")
        if old == pages.get(path.name):
            del pages[path.name]
        elif path.name not in pages and old.startswith("<!-- docedit summary"):
            path.unlink()
    for name, page in pages.items():
        store.write_file(folder / name, page)


def is_resting(item: Item, moment: float) -> bool:
    """A summary gives only the topic of such an item. Recall still finds it."""
    return not item.standing and moment - item.touched > _RESTING_DAYS * DAY


def _page(store: Store, category: str, count: int) -> str:
    items = queries.strongest(store, category, _MOST_LISTED * 5)
    last_compressed = state.get_mark(store, "weekly")
    leading = [item for item in items if not is_resting(item, last_compressed)][:_MOST_LISTED]
    lines = [f"# {category.replace('_', ' ').capitalize()}", ""]
    for item in sorted(leading, key=lambda item: item.number):
        until = f", until {item.valid_until}" if item.valid_until else ""
        lines.append(f"- {one_line(item.text)} ({item.id}{until})")
    if count > len(leading):
        topics = Counter(topic for item in items if item not in leading for topic in _topics(item))
        about = ", ".join(topic for topic, _ in topics.most_common(_TOPICS))
        lines.append(f"- {count - len(leading)} older or weaker, about: {about}")
    return _HEADER + "\n" + "\n".join(lines) + "\n"


def _topics(item: Item) -> list[str]:
    return item.topic_tags or list(dict.fromkeys(terms(item.text)))
