"""A page for each category, written from its items without a model."""

from collections import Counter

from docedit.memory import catalog
from docedit.memory.item import Item
from docedit.memory.store import Store, has_memory
from docedit.memory.terms import terms
from docedit.storage.files import write_private

FORMAT_VERSION = 1
LEADING = 40
_RESTING_DAYS = 30
_TOPICS = 12
_HEADER = f"<!-- docedit summary, version {FORMAT_VERSION}. Written from ../items: make changes there. -->\n"


def refresh_summaries(store: Store) -> None:
    if not has_memory(store.project):
        return
    pages = {f"{name}.md": _page(store, name, count) for name, count in catalog.categories(store).items()}
    folder = store.made_folder("categories")
    for path in folder.glob("*.md"):
        old = "" if path.is_symlink() else path.read_text(encoding="utf-8", errors="replace")
        if old == pages.get(path.name):
            del pages[path.name]
        elif path.name not in pages and old.startswith("<!-- docedit summary"):
            path.unlink()
    for name, page in pages.items():
        write_private(folder / name, page)


def is_resting(item: Item, moment: float) -> bool:
    """A summary gives only the topic of such an item. Recall still finds it."""
    return not item.standing and moment - item.touched > _RESTING_DAYS * catalog.DAY


def _page(store: Store, category: str, count: int) -> str:
    items = catalog.strongest(store, category, LEADING * 5)
    last_compressed = store.mark("weekly")
    leading = [item for item in items if not is_resting(item, last_compressed)][:LEADING]
    lines = [f"# {category.replace('_', ' ').capitalize()}", ""]
    for item in sorted(leading, key=lambda item: item.number):
        until = f", until {item.valid_until}" if item.valid_until else ""
        lines.append(f"- {' '.join(item.text.split())} ({item.id}{until})")
    if count > len(leading):
        topics = Counter(topic for item in items if item not in leading for topic in _topics(item))
        about = ", ".join(topic for topic, _ in topics.most_common(_TOPICS))
        lines.append(f"- {count - len(leading)} older or weaker, about: {about}")
    return _HEADER + "\n" + "\n".join(lines) + "\n"


def _topics(item: Item) -> list[str]:
    return [tag for tag in item.tags if tag != item.signal] or list(dict.fromkeys(terms(item.text)))
