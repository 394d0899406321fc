"""Adding, changing, superseding and restoring the facts of a project and of its vault, whose ids are like `work:3`."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from docedit.errors import DoceditError, UsageError
from docedit.memory.db import refusals
from docedit.memory.db.store import Store
from docedit.memory.items import files, format, model, queries, vault
from docedit.memory.items.claims import may_repeat, topic_of
from docedit.memory.items.conflicts import FactConflict, Keep, conflicts_among
from docedit.memory.items.model import Item, Ref, category_name, likely_category, tag_names
from docedit.memory.projects import project_at
from docedit.memory.secrets import SecretHider, redact
from docedit.memory.sessions import queries as session_queries
from docedit.memory.terms import identity
from docedit.storage.files import read_text

_LONGEST = 2000


class ChangedError(DoceditError):
    """A fact is no longer as it was shown, so nothing was done to it."""

    def __init__(self, item: Item) -> None:
        super().__init__(f"Memory {item.id} was changed elsewhere, so nothing was done. Look at it again.")
        self.item = item


class Saved(NamedTuple):
    item: Item
    # False where the very same text was known already, and that item was reinforced.
    is_new: bool
    # Other facts that it may contradict, or may only repeat.
    contradicts: list[Item]
    repeats: list[Item]


@dataclass(frozen=True)
class Settled:
    # The id of the fact that lost. None if both were kept.
    superseded: str | None
    # Sentences for the user, on copies of the superseded fact.
    notes: list[str]


class TypedFact(NamedTuple):
    """A fact as a person types it."""

    text: str
    category: str | None = None
    signal: str | None = None
    tags: Sequence[str] = ()
    until: date | None = None

    @property
    def holds_secret(self) -> bool:
        return redact(self.text) != self.text

    def to_item(self, old: Item | None = None) -> Item:
        """Raises UsageError, though not over what stays as it was in `old`."""
        text = self.text.strip()
        if not text:
            raise UsageError("The fact is empty. Write what is to be remembered.")
        if len(text) > _LONGEST and not (old and text == old.text):
            raise UsageError(
                f"A memory is one fact of 1 to {_LONGEST} characters. Make a longer text a --context file."
            )
        if self.category is not None and not category_name(self.category):
            raise UsageError("A category's name needs a letter or a digit. Name it like release_process.")
        hide = SecretHider()
        # So that a tag which repeats a secret of the text is known.
        hide(text)
        tags = tag_names([self.signal or "", *map(hide, self.tags)])
        item = Item(
            text,
            category=category_name(hide(self.category)) if self.category else likely_category(text),
            signal=next((tag for tag in tags if tag in model.SIGNALS), ""),
            tags=tags,
            valid_until=self.until.isoformat() if self.until else "",
        )
        if item.state == "expired" and not (old and item.valid_until == old.valid_until):
            raise UsageError(f"{item.valid_until} has passed, so the fact would never be recalled. Give a later day.")
        return item


def add(store: Store, item: Item) -> Saved:
    """Store the fact, unless the very same text is in force already."""
    hide = SecretHider()
    item = item._replace(text=hide(item.text), quote=hide(item.quote), tags=tuple(map(hide, item.tags)))
    if known := duplicate_of(store, item):
        queries.reinforce(store, known)
        _restate(store, known, item.stated or store.now)
        return _saved(store, known, is_new=False)
    try:
        stored = files.create(store, item)
    except format.MalformedError as error:
        raise _unstorable(error) from error
    welcome_back(store, [item.text])
    return _saved(store, stored, is_new=True)


def revise(store: Store, ref: Ref, draft: TypedFact) -> Saved:
    """Rewrite what differs in the draft. The rest of the file stays as it is."""
    item = _as_shown(store, ref)
    new = draft.to_item(item)
    before = read_text(files.path_of(store, item))
    try:
        after = before if new.text == item.text else format.with_text(before, new.text)
        fields: dict[str, object] = {}
        # A file that names no category takes one from its text, which may have changed.
        if new.category != format.parse(after, item.file, store.now).category:
            fields["category"] = new.category
        if new.signal != item.signal:
            fields["auto_category"] = new.signal
        if new.signal != item.signal or new.topic_tags != item.topic_tags:
            fields["tags"] = new.tags
        if new.valid_until != item.valid_until:
            fields["valid_until"] = new.valid_until
        return _replace_file(store, item, before, format.with_fields(after, fields))
    except format.MalformedError as error:
        raise _unstorable(error) from error


def replace_file(store: Store, item: Item, before: str, after: str) -> Saved:
    """Text that cannot be saved is kept in a file, which the error names."""
    try:
        return _replace_file(store, item, before, after)
    except format.MalformedError as error:
        holder = store.holder(item.vault)
        draft = holder.path(f"draft-{item.file}")
        holder.write_file(draft, redact(after))
        advice = f"Your text is in {draft}; correct it and move it to {files.path_of(store, item)}."
        raise DoceditError(f"Not saved: {error}. {advice}") from error


def restore(store: Store, ref: Ref) -> Saved:
    """Put a superseded or archived fact back in force. If what replaced it stands, the two conflict again."""
    item = _as_shown(store, ref)
    if item.vault and item.superseded_by:
        # Where the project superseded a vault's fact, its own copy records that.
        item = next((copy for copy in queries.with_text(store, item.text) if copy.status == "superseded"), item)
    if item.status == "active":
        advice = f" Give it a later day with: docedit memory edit {item.id}" if item.state == "expired" else ""
        raise DoceditError(f"Memory {item.id} is {item.state}, not superseded or archived.{advice}")
    if item._replace(status="active").state == "expired":
        raise DoceditError(
            f"Memory {item.id} held until {item.valid_until}. First change that: docedit memory edit {item.id}"
        )
    holder = store.holder(item.vault)
    if same := duplicate_of(holder, item):
        raise DoceditError(f"Memory {same.id} says the same and is in force, so there is nothing to restore.")
    files.set_fields(store, item, status="", superseded_by="")
    welcome_back(holder, [item.text])
    restored = files.reread(store, item)
    for winner in vault.with_id(store, item.superseded_by) if item.status == "superseded" else ():
        if winner.in_force and winner not in contradicted_by(store, restored):
            # A model saw this conflict, which the wording does not show.
            is_winner_newer = winner.vault == restored.vault and winner.number > restored.number
            flagged, other = (winner, restored) if is_winner_newer else (restored, winner)
            files.set_fields(store, flagged, conflicts_with=[*flagged.conflicts_with, other.id])
    return _saved(store, restored, is_new=True)


def promote(store: Store, item_ids: Sequence[str]) -> list[tuple[Item, Saved]]:
    """Copy facts to the vault. Returns each with its copy."""
    if not (name := project_at(store.project).vault):
        raise UsageError("This project is in no vault. Put it in one with: docedit memory init --vault NAME")
    items = [vault.get(store, item_id) for item_id in item_ids]
    for item in items:
        if not item.in_force:
            raise DoceditError(f"Memory {item.id} is {item.state}. Promote one that `docedit memory list` shows.")
    # Its session, and what was said there, stay the project's own.
    copies = [item._replace(session="", quote="", conflicts_with=(), agrees_with=()) for item in items]
    # To promote a fact is to approve it.
    copies = [copy._replace(source="user-told") if copy.source == model.REPOSITORY else copy for copy in copies]
    return [(item, add(store.make_vault(name), copy)) for item, copy in zip(items, copies, strict=True)]


def conflicts(store: Store) -> list[FactConflict]:
    """Within the project, within its vault, and between the two."""
    return conflicts_among(vault.all_items(store))


def settle(store: Store, old_ref: Ref, new_ref: Ref, keep: Keep) -> Settled:
    """A project never changes its vault's fact for the sake of one of its own. It keeps a superseded copy."""
    shown = _as_shown(store, old_ref), _as_shown(store, new_ref)
    if not conflicts_among(shown):
        raise ChangedError(shown[0])
    old, new = (files.reread(store, side) for side in shown)
    # The one whose file records the choice.
    recorder, other = (old, new) if new.vault and not old.vault else (new, old)
    fields: dict[str, object] = {"conflicts_with": _without(recorder.conflicts_with, other)}
    if keep == "both":
        fields["agrees_with"] = [*recorder.agrees_with, other.id]
    files.set_fields(store, recorder, **fields)
    if keep == "both":
        return Settled(None, [])
    winner, loser = (new, old) if keep == "new" else (old, new)
    if loser.vault != recorder.vault:
        copy = loser._replace(status="superseded", superseded_by=winner.id, conflicts_with=())
        loser = files.create(store.holder(recorder.vault), copy)
    else:
        files.set_fields(store, loser, status="superseded", superseded_by=winner.id)
    return Settled(loser.id, list(map(_note_on_copy, vault.in_force_with_text(store, loser.text))))


def duplicate_of(store: Store, item: Item) -> Item | None:
    """The item in force with the same text, for a period that is no shorter."""
    return next((old for old in queries.with_text(store, item.text) if old.in_force and old.lasts_through(item)), None)


def welcome_back(store: Store, texts: Sequence[str]) -> None:
    """The user wants these facts, even if they once rejected or forgot them."""
    if refusals.lift_refusals(store, texts):
        session_queries.reindex(store, session_queries.with_hidden_passages(store))


def _replace_file(store: Store, item: Item, before: str, after: str) -> Saved:
    """Raises MalformedError, with the file untouched, also if it no longer reads `before`."""
    holder = store.holder(item.vault)
    if read_text(files.path_of(store, item)) != before:
        raise format.MalformedError("the file was changed meanwhile")
    if after != before:
        files.write(holder, item.file, redact(after))
    revised = files.reread(store, item)
    if identity(revised.text) != identity(item.text):
        _drop_verdicts(store, revised)
        _restate(store, files.reread(store, revised), store.now)
        welcome_back(holder, [revised.text])
    return _saved(store, revised, is_new=True)


def contradicted_by(store: Store, item: Item) -> list[Item]:
    """The facts that this one, or this proposal, may contradict."""
    if not item.file:
        item = item._replace(topic=topic_of(item.text), stated=store.now)
    related = [other for memory in store.with_vault() for other in queries.on_topic(memory, item.topic)]
    related += [other for name in item.conflicts_with for other in vault.with_id(store, name)]
    related += [other for memory in store.with_vault() for other in queries.naming(memory, item)]
    related += queries.with_text(store, *(other.text for other in related if other.vault))
    conflicts = conflicts_among(vault.as_seen_here(store, dict.fromkeys([item, *related])))
    return [conflict.old if conflict.new == item else conflict.new for conflict in conflicts if item in conflict]


def repeated_by(store: Store, item: Item) -> list[Item]:
    """The facts that this one, or this proposal, may only say again."""
    alike = [other for other in queries.on_topic(store, topic_of(item.text)) if may_repeat(item.text, other.text)]
    named = [other for other in vault.with_id(store, item.repeats) if other.in_force] if item.repeats else []
    return [other for other in dict.fromkeys([*named, *alike]) if other.id != item.id]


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


def _saved(store: Store, item: Item, *, is_new: bool) -> Saved:
    holder = store.holder(item.vault)
    [item] = vault.as_seen_here(store, [files.reread(store, item)])
    return Saved(item, is_new, contradicted_by(store, item), repeated_by(holder, item) if is_new else [])


def _restate(store: Store, item: Item, moment: float) -> None:
    if contradicted_by(store, item):
        # The file says when, so that a team's other clones agree on which of the two is the new one.
        files.set_fields(store, item, stated=model.iso_time(moment))
    queries.note_approval(store.holder(item.vault), item, moment)


def _drop_verdicts(store: Store, item: Item) -> None:
    """What a model or the user said of the old text does not hold for the new."""
    if item.conflicts_with or item.agrees_with:
        files.set_fields(store, item, conflicts_with=[], agrees_with=[])
    for memory in store.with_vault():
        for other in queries.naming(memory, item):
            conflicts, agreed = _without(other.conflicts_with, item), _without(other.agrees_with, item)
            files.set_fields(memory, other, conflicts_with=conflicts, agrees_with=agreed)


def _without(ids: Sequence[str], item: Item) -> list[str]:
    return [item_id for item_id in ids if item_id not in item.names]


def _unstorable(error: format.MalformedError) -> UsageError:
    return UsageError(f"This cannot be stored: {error}. Reword it.")
