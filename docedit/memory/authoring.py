"""Facts that a person types, corrects or forgets, in the terminal or on the page."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from docedit.errors import UsageError
from docedit.memory import catalog, itemfile, keeping, shelf, vaults
from docedit.memory.index import sync_items
from docedit.memory.item import SIGNALS, Item, category_name, likely_category, tag_names
from docedit.memory.itemfile import MalformedError
from docedit.memory.redaction import redact_own_keys
from docedit.memory.store import Store, opened
from docedit.storage.files import read_text

_LONGEST = 2000


def drafted(
    text: str,
    category: str | None,
    signal: str | None,
    tags: Sequence[str],
    until: date | None,
    old: Item | None = None,
) -> Item:
    """Raises UsageError, though not over what stays as it was in `old`."""
    text = text.strip()
    if not 0 < len(text) <= _LONGEST and not (old and text == old.text):
        raise UsageError(f"A memory is one fact of 1 to {_LONGEST} characters. Make a longer text a --context file.")
    if category is not None and not category_name(category):
        raise UsageError("A category's name needs a letter or a digit. Name it like release_process.")
    named = tag_names([signal or "", *map(redact_own_keys, tags)])
    item = Item(
        text,
        category_name(redact_own_keys(category)) if category else likely_category(text),
        next((tag for tag in named if tag in SIGNALS), ""),
        named,
        valid_until=until.isoformat() if until else "",
    )
    if item.state == "expired" and not (old and item.valid_until == old.valid_until):
        raise UsageError(f"{item.valid_until} has passed, so the fact would never be recalled. Give a later day.")
    return item


def holds_secret(text: str) -> bool:
    return redact_own_keys(text) != text


def add(store: Store, draft: Item) -> keeping.Kept:
    try:
        return keeping.keep(store, draft)
    except MalformedError as error:
        raise _unstorable(error) from error


def revise(store: Store, item: Item, draft: Item) -> None:
    """Rewrite what differs in the draft. The rest of the file stays as it is."""
    before = read_text(shelf.path_of(store, item))
    try:
        after = before if draft.text == item.text else itemfile.with_text(before, draft.text)
        fields: dict[str, object] = {}
        # A file that names no category takes one from its text, which may have changed.
        if draft.category != itemfile.parse(after, item.file, store.now).category:
            fields["category"] = draft.category
        if draft.signal != item.signal:
            fields["auto_category"] = draft.signal
        if draft.signal != item.signal or topics(draft) != topics(item):
            fields["tags"] = draft.tags
        if draft.valid_until != item.valid_until:
            fields["valid_until"] = draft.valid_until
        replace_file(store, item, before, itemfile.with_fields(after, fields))
    except MalformedError as error:
        raise _unstorable(error) from error


def replace_file(store: Store, item: Item, before: str, after: str) -> None:
    """Without its secrets. Raises MalformedError, with the file untouched, also if it no longer reads `before`."""
    if read_text(shelf.path_of(store, item)) != before:
        raise MalformedError("the file was changed meanwhile")
    if after != before:
        shelf.rewrite(store, item, redact_own_keys(after))


def still_recalled(project: Path, forgotten: Sequence[Item]) -> list[Item]:
    """A promoted fact is in the project and in its vault, and either copy goes on being recalled."""
    copies = []
    for holder in vaults.holders(project):
        with opened(holder) as store:
            sync_items(store)
            copies += [vaults.shared(holder, item) for one in forgotten if (item := catalog.duplicate_of(store, one))]
    return copies


def topics(item: Item) -> list[str]:
    """Its tags, less the one that repeats its signal."""
    return [tag for tag in item.tags if tag != item.signal]


def _unstorable(error: MalformedError) -> UsageError:
    return UsageError(f"This cannot be stored: {error}. Reword it.")
