"""Facts that a group of projects share. A vault is a memory of its own, in the user's folder."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path

from docedit.errors import UsageError
from docedit.memory import catalog
from docedit.memory.index import sync_items
from docedit.memory.item import Item, slug
from docedit.memory.likeness import fingerprint
from docedit.memory.projects import project_at
from docedit.memory.store import has_memory, opened
from docedit.project.folder import user_folder
from docedit.storage.files import explained


def vault_name(written: str) -> str:
    name = unicodedata.normalize("NFKC", written).casefold().strip()
    if not name or name != slug(name):
        raise UsageError(f"A vault's name is a few letters, digits and hyphens, unlike {written!r}. Try `work`.")
    return name


def vault_folder(name: str) -> Path:
    return _vaults() / vault_name(name)


def made_vault(name: str) -> Path:
    with explained(f"make the vault {name}"):
        vault_folder(name).mkdir(mode=0o700, parents=True, exist_ok=True)
    return vault_folder(name)


def vault_of(project: Path) -> Path | None:
    """The folder of the project's vault, once anything was promoted to it."""
    name = project_at(project).vault
    return folder if name and has_memory(folder := vault_folder(name)) else None


def shared(holder: Path, item: Item) -> Item:
    """With the id that projects know it by: `work:3` if the holder is that vault."""
    if holder.parent != _vaults():
        return item
    others = tuple(f"{holder.name}:{other}" for other in item.conflicts_with)
    return item._replace(id=f"{holder.name}:{item.id}", conflicts_with=others)


def shared_items(project: Path, *, retired: bool = False) -> list[Item]:
    """The facts in the project's vault."""
    if not (vault := vault_of(project)):
        return []
    with opened(vault) as store:
        sync_items(store)
        return [shared(vault, item) for item in catalog.everything(store) if retired or item.in_force]


def holders(project: Path) -> list[Path]:
    """The memories that serve a project: its own, and its vault's."""
    return [project, vault] if (vault := vault_of(project)) else [project]


def not_among(items: Iterable[Item], own: Iterable[Item]) -> list[Item]:
    known = {fingerprint(item.text) for item in own}
    return [item for item in items if fingerprint(item.text) not in known]


def holder_of(project: Path, item_id: str) -> tuple[Path, str]:
    """The project or its vault, and the id there."""
    name, colon, rest = item_id.partition(":")
    if not colon:
        return project, item_id
    if (vault := vault_of(project)) and vault.name == name.casefold():
        return vault, rest
    raise UsageError(f"There is no memory {item_id} in this project's vault. `docedit memory list` shows the ids.")


def _vaults() -> Path:
    return user_folder() / "vaults"
