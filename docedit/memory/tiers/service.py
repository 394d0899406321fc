"""Reads and writes the tiers.

A change to memory writes them all. A plain edit does not, which keeps it quick, so a read works out what they would
now hold and leaves the files alone.
"""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

from docedit.errors import DoceditError
from docedit.memory.db.store import Store, refuse_private_in_git
from docedit.memory.items import files as item_files
from docedit.memory.items.upkeep import write_summaries
from docedit.memory.patterns.service import save_pending
from docedit.memory.projects import has_memory, memory_folder
from docedit.memory.sessions import queries as session_queries
from docedit.memory.sessions.conversations import Activity, history_of
from docedit.memory.tiers.large import own_lines, render_large, without_openings
from docedit.memory.tiers.medium import inbox_page, medium_page, render_inbox, render_medium
from docedit.memory.tiers.page import without_stamp
from docedit.memory.tiers.small import Manifest, manifest_of, note_size, render_small, small_page
from docedit.project.folder import real_path
from docedit.storage.files import read_text, replacing

_MOST_BYTES_IN_MEMORY = 10_000_000


class TierSnapshot(NamedTuple):
    history: Activity
    manifest: Manifest
    # Of small and medium, unless the file could not be read.
    texts: dict[str, str]


def snapshot(store: Store) -> TierSnapshot:
    """A file that cannot be read is named in `store.warnings`."""
    history = history_of(store)
    manifest = manifest_of(store, history)
    texts: dict[str, str] = {}
    if has_memory(store.project):
        with _warning(store):
            if _is_large_behind(store):
                note_size(manifest, "large", sum(len(line.encode()) for line in render_large(store)), store.now)
        with _warning(store):
            page = medium_page(store)
            texts["medium"] = render_medium(store, page, history)
            if texts["medium"] != page.raw:
                note_size(manifest, "medium", len(texts["medium"].encode()), store.now)
        with _warning(store):
            texts["small"] = render_small(store, small_page(store), history, manifest)
    return TierSnapshot(history, manifest, texts)


def existing_snapshot(store: Store) -> TierSnapshot:
    """The manifest and the history, as the tiers would now state them. Raises DoceditError if there is no memory."""
    _require_memory(store)
    return snapshot(store)


def read_tier(store: Store, name: str) -> Iterator[str]:
    """Its lines as it would now be written, each with its line feed, less docedit's own bookkeeping."""
    if name == "large":
        return _lines_in(open_large(store))
    text = existing_snapshot(store).texts.get(name) or read_text(store.path(f"{name}.md"))
    return (f"{line}\n" for line in without_stamp(text).rstrip("\n").split("\n"))


def open_large(store: Store) -> IO[bytes]:
    """The file, or a temporary one if that is behind."""
    _require_memory(store)
    if not _is_large_behind(store):
        return store.path("large.md").open("rb")
    file = SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY)  # noqa: SIM115
    for line in render_large(store):
        file.write(line.encode())
    file.seek(0)
    return file


def small_as_last_written(project: Path) -> str:
    """For when the memory is busy or damaged, and so cannot be opened."""
    refuse_private_in_git(project)
    path = memory_folder(project) / "small.md"
    # Through a link, a clone could have any file sent to the model.
    return without_stamp(read_text(path)) if real_path(path) == path and path.is_file() else ""


def lines_by_hand(store: Store) -> dict[Path, str]:
    """What a person wrote in each tier, which docedit never removes."""
    found = {}
    for name, page in (("small", small_page), ("medium", medium_page), ("inbox", inbox_page)):
        with _warning(store):
            found[store.path(f"{name}.md")] = "\n".join(page(store).own_lines)
    with _warning(store):
        found[store.path("large.md")] = "\n".join(own_lines(store))
    return found


def refresh(store: Store) -> None:
    """Write all that is made from the items and sessions. A tier that cannot be read is left as it is."""
    if not has_memory(store.project):
        return
    store.remove_leftovers()
    item_files.take_number(store, item_files.highest_number(store))
    write_summaries(store)
    save_pending(store)
    with _warning(store):
        if _is_large_behind(store):
            with replacing(store.path("large.md")) as file:
                file.writelines(render_large(store))
            session_queries.set_behind(store, "large", False)
    history, _, texts = snapshot(store)
    with _warning(store):
        texts["inbox"] = render_inbox(inbox_page(store), history)
    for name, text in texts.items():
        path = store.path(f"{name}.md")
        if not path.exists() or path.read_bytes() != text.encode():
            store.write_file(path, text)
            # The manifest gives this as the time.
            os.utime(path, (store.now, store.now))


def _require_memory(store: Store) -> None:
    if not has_memory(store.project):
        raise DoceditError(f"{store.project} has no memory yet. Start one with `docedit memory init`.")


def _lines_in(large: IO[bytes]) -> Iterator[str]:
    with io.TextIOWrapper(large, encoding="utf-8-sig", errors="replace") as file:
        yield from without_openings(file)


def _is_large_behind(store: Store) -> bool:
    return session_queries.is_behind(store, "large") or not store.path("large.md").exists()


@contextmanager
def _warning(store: Store) -> Iterator[None]:
    try:
        yield
    except DoceditError as error:
        if (warning := f"Not brought up to date: {error}") not in store.warnings:
            store.warnings.append(warning)
