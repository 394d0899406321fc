"""The facts of a project and of its vault. A vault's have ids such as `work:3`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from docedit.errors import DoceditError, UsageError
from docedit.memory import forget
from docedit.memory.api.access import Access
from docedit.memory.db.store import Store, open_store
from docedit.memory.items import files, queries, service, upkeep, vault
from docedit.memory.items.conflicts import Conflict, Keep
from docedit.memory.items.format import MalformedError
from docedit.memory.items.model import REPOSITORY, Item, Ref
from docedit.memory.items.service import Saved, TypedFact
from docedit.memory.learn import proposals
from docedit.memory.projects import project_at, vault_folder
from docedit.memory.recall import search
from docedit.memory.secrets import redact
from docedit.memory.sessions import queries as session_queries
from docedit.memory.sessions.hidden import HiddenPassage
from docedit.memory.tiers.service import lines_by_hand
from docedit.project.folder import PROJECT_FOLDER
from docedit.storage.files import explained

if TYPE_CHECKING:
    from docedit.memory.recall.semantic import Encoder


class ChangedError(DoceditError):
    """A fact is no longer as it was shown, so nothing was done to it."""

    def __init__(self, item: Item) -> None:
        super().__init__(f"Memory {item.id} was changed elsewhere, so nothing was done. Look at it again.")
        self.item = item


class Forgotten(NamedTuple):
    done: forget.Forgetting
    # How many were spared, because they had changed since they were shown.
    changed: int
    # Facts in force with the same text, in the project or its vault.
    copies: list[Item]
    # Facts that the forgotten ones had superseded.
    restorable: list[Item]
    # The sentences of the transcripts that state these facts, or any that were forgotten before.
    passages: list[HiddenPassage]
    # Sentences for the user, on where the words may still be.
    elsewhere: list[str]


class Settled(NamedTuple):
    # None if both were kept.
    superseded: Item | None
    # Sentences for the user, on copies of the superseded fact.
    notes: list[str]


class Items:
    def __init__(self, access: Access) -> None:
        self._access = access

    def all(self) -> list[Item]:
        """Whatever their state, the project's first."""
        with self._access.read() as store:
            return vault.all_items(store)

    def in_use(self) -> list[Item]:
        return [item for item in self.all() if item.in_force]

    def get(self, item_id: str) -> Item:
        with self._access.read() as store:
            return vault.get(store, item_id)

    def path_of(self, item: Item) -> Path:
        with self._access.read() as store:
            return files.path_of(vault.holder(store, item.vault), item.file)

    def next_id(self) -> int:
        with self._access.read() as store:
            return files.highest_number(store) + 1

    def search(self, query: str, limit: int, encoder: "Encoder | None" = None, *, retired: bool = False) -> list[Item]:
        """The best of the project's, then the best of the vault's."""
        with self._access.read() as store:
            found = (search.search_items(memory, query, encoder, retired=retired) for memory in store.with_vault())
            seen = vault.as_seen_here(store, (item for items in found for item in items[:limit]))
            return [item for item in seen if retired or item.in_force]

    def encode(self, encoder: "Encoder") -> None:
        """Work out the vectors for search by meaning now, so that an edit need not."""
        from docedit.memory.recall.semantic import encode_items

        with self._access.read() as store:
            encode_items(store, encoder)

    def add(self, draft: TypedFact) -> Saved:
        item = draft.to_item()
        with self._access.write(create=True) as store:
            return service.add(store, item)

    def revise(self, ref: Ref, draft: TypedFact) -> Saved:
        with self._access.write() as store:
            return service.revise(store, _as_shown(store, ref), draft)

    def replace_file(self, item: Item, before: str, after: str) -> Saved:
        """Text that cannot be saved is kept in a file, which the error names."""
        try:
            with self._access.write() as store:
                return service.replace_file(store, item, before, after)
        except MalformedError as error:
            with open_store(self._access.project, "write") as store:
                holder = vault.holder(store, item.vault)
                draft, path = holder.path(f"draft-{item.file}"), files.path_of(holder, item.file)
                holder.write_file(draft, redact(after))
            advice = f"Your text is in {draft}; correct it and move it to {path}."
            raise DoceditError(f"Not saved: {error}. {advice}") from error

    def restore(self, ref: Ref) -> Saved:
        with self._access.write() as store:
            return service.restore(store, _as_shown(store, ref))

    def promote(self, item_ids: Sequence[str]) -> list[tuple[Item, Saved]]:
        """Copy facts to the vault. Returns each with its copy."""
        if not (name := project_at(self._access.project).vault):
            raise UsageError("This project is in no vault. Put it in one with: docedit memory init --vault NAME")
        items = list(map(self.get, item_ids))
        for item in items:
            if not item.in_force:
                raise DoceditError(f"Memory {item.id} is {item.state}. Promote one that `docedit memory list` shows.")
        with explained(f"make the vault {name}"):
            vault_folder(name).mkdir(mode=0o700, parents=True, exist_ok=True)
        with open_store(vault_folder(name), "create", vault_name=name):
            pass
        with self._access.write() as store:
            # Its session, and what was said there, stay the project's own.
            copies = [item._replace(session="", quote="", conflicts_with=(), agrees_with=()) for item in items]
            # To promote a fact is to approve it.
            copies = [copy._replace(source="user-told") if copy.source == REPOSITORY else copy for copy in copies]
            return [
                (item, service.add(vault.holder(store, name), copy)) for item, copy in zip(items, copies, strict=True)
            ]

    def conflicts(self) -> list[Conflict]:
        with self._access.read() as store:
            return service.open_conflicts(store)

    def settle(self, old: Ref, new: Ref, keep: Keep) -> Settled:
        with self._access.write() as store:
            loser = service.settle(store, Conflict(_as_shown(store, old), _as_shown(store, new)), keep)
            copies = vault.in_force_with_text(store, loser.text) if loser else []
        return Settled(loser, list(map(_note_on_copy, copies)))

    def forget(self, refs: Sequence[Ref]) -> Forgotten:
        with self._access.write() as store:
            present = []
            for name in {ref.vault for ref in refs}:
                present += vault.in_files(store, name, {ref.file for ref in refs if ref.vault == name})
            shown = set(refs)
            unchanged = [item for item in present if item.ref in shown]
            done = forget.forget(store, unchanged)
            ids = {item.id for item in done.items}
            superseded = (item for memory in store.with_vault() for item in queries.superseded(memory))
            return Forgotten(
                done,
                changed=len(present) - len(unchanged),
                copies=vault.in_force_with_text(store, *(item.text for item in done.items)),
                restorable=[item for item in superseded if item.superseded_by in ids],
                passages=forget.passages_to_erase(store),
                elsewhere=_other_places(store, done.items) if done.items else [],
            )

    def unforget(self, forgotten: Forgotten) -> int:
        """Returns how many came back."""
        with self._access.write() as store:
            return forget.unforget(store, forgotten.done)

    def maintain(self, kinds: Sequence[str] | None, *, dry_run: bool = False) -> list[upkeep.Chore]:
        """With no `kinds`, the upkeep that is due."""
        with self._access.read() if dry_run else self._access.write() as store:
            return upkeep.maintain(store, kinds or upkeep.due(store), dry_run=dry_run)


def _as_shown(store: Store, ref: Ref) -> Item:
    found = vault.in_files(store, ref.vault, [ref.file])
    if not found:
        raise DoceditError("This memory was forgotten or moved meanwhile. To keep its text, add it as a new one.")
    if found[0].ref != ref:
        raise ChangedError(found[0])
    return found[0]


def _note_on_copy(copy: Item) -> str:
    where = (
        "It is no longer used here, but the vault's other projects get it." if copy.vault else "It is still recalled."
    )
    return f"Memory {copy.id} has the superseded text. {where} To drop it: docedit memory forget {copy.id}"


def _other_places(store: Store, forgotten: list[Item]) -> list[str]:
    """Where the words are, or may be, that forgetting leaves alone."""
    texts = {f"the waiting proposal {item.text!r}": item.text for item in proposals.waiting(store).values()}
    texts |= {f"your own lines in {path}": text for path, text in lines_by_hand(store).items()}
    places = [f"The words also stand in {place}." for place in forget.still_holding(store, forgotten, texts)]
    hidden = (session_queries.load(store, name) for name in session_queries.with_hidden_passages(store))
    if tools := sorted({session.source for session in hidden} - {""}):
        places.append(f"The files that they were imported from ({', '.join(tools)}) are not changed.")
    data = store.project / PROJECT_FOLDER
    if logs := [str(path) for path in (data / "history.db", data / "replies") if path.exists()]:
        places.append(f"They may also be in {' and '.join(logs)}, where `docedit prune` deletes old edits.")
    if (store.project / ".git").exists() and not all(item.vault for item in forgotten):
        places.append("If the fact was ever committed, git's history keeps it.")
    return places
