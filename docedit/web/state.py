"""What the page keeps between launches: the author's choices, open reviews, and typing that could not be saved.

It lies in the user's folder. A project may be a stranger's clone, and a browser's storage is tied to a port.
"""

import json
import os
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel

from docedit.errors import DoceditError
from docedit.project.folder import user_folder
from docedit.project.settings import Think
from docedit.storage.database import locked
from docedit.storage.files import explained, write_private

_FORMAT_VERSION = 1


class _Stored(BaseModel):
    version: int = _FORMAT_VERSION


class PageLayout(BaseModel):
    theme: Literal["system", "light", "dark"] = "system"
    preview: bool = False
    panel: bool = True
    folder: bool = True


class Choices(_Stored):
    # Newest first, like `models`.
    recent: list[str] = []
    model: str | None = None
    models: list[str] = []
    think: Think | None = None
    context: list[str] = []
    layout: PageLayout = PageLayout()
    # By the file or folder of a call, its entry and each change: the verdicts so far on edits that are under review.
    reviews: dict[str, dict[int, dict[int, bool]]] = {}
    # By entry: the files that were unticked in the review of an instruction over a folder.
    left_out: dict[int, list[str]] = {}

    def verdicts(self, entry: int) -> dict[int, bool] | None:
        """None unless it is under review. Its file may have another name by now."""
        return next((reviews[entry] for reviews in self.reviews.values() if entry in reviews), None)

    def end_review(self, entry: int) -> None:
        for name, reviews in list(self.reviews.items()):
            reviews.pop(entry, None)
            if not reviews:
                del self.reviews[name]


class Draft(_Stored):
    file: str
    # Raw, unlike `text`.
    base: str
    text: str


Stored = TypeVar("Stored", bound=_Stored)


class State:
    """For one project. Safe to use from several threads and processes."""

    def __init__(self, project: Path) -> None:
        self.folder = user_folder() / "editor" / _digest(os.fspath(project))
        self.choices_file = self.folder / "choices.json"
        # A fault shows at the launch.
        with self.changing():
            pass

    def choices(self) -> Choices:
        return self._read(self.choices_file, Choices) if self.choices_file.exists() else Choices()

    @contextmanager
    def changing(self) -> Iterator[Choices]:
        with self._locked():
            choices = self.choices()
            yield choices
            _write(self.choices_file, choices)

    def keep_draft(self, draft: Draft, owner: str) -> None:
        with self._locked():
            _write(self._draft_file(draft.file, owner), draft)

    def drop_draft(self, file: str, owner: str) -> None:
        with self._explained():
            self._draft_file(file, owner).unlink(missing_ok=True)

    def draft(self, file: str, owner: str) -> Draft | None:
        return self._read(self._draft_file(file, owner), Draft) if self.has_draft(file, owner) else None

    def has_draft(self, file: str, owner: str) -> bool:
        with self._explained():
            return self._draft_file(file, owner).exists()

    def free_drafts(self, file: str, live: Collection[str]) -> set[Path]:
        """Those that belong to none of the `live` owners, whose tabs are still open."""
        with self._explained():
            drafts = set(self.folder.glob(f"draft-{_digest(file)}-*.json"))
        return drafts - {self._draft_file(file, owner) for owner in live}

    def take_draft(self, file: str, owner: str, earlier: str | None, live: Collection[str]) -> Draft | None:
        """A free draft, which becomes `owner`'s: that of the tab's `earlier` owner, or for a new tab the newest."""
        with self._locked():
            drafts = self.free_drafts(file, live)
            if earlier:
                drafts &= {self._draft_file(file, earlier)}
            newest = max(drafts, key=lambda draft: draft.stat().st_mtime_ns, default=None)
            return self._read(newest.replace(self._draft_file(file, owner)), Draft) if newest else None

    def _draft_file(self, file: str, owner: str) -> Path:
        return self.folder / f"draft-{_digest(file)}-{_digest(owner)}.json"

    def _read(self, file: Path, kind: type[Stored]) -> Stored:
        with self._explained():
            data = file.read_bytes()
        try:
            stored = json.loads(data)
            if (version := _Stored.model_validate(stored).version) > _FORMAT_VERSION:
                raise DoceditError(
                    f"{file} has version {version}, and this docedit reads up to {_FORMAT_VERSION}. Upgrade docedit."
                )
            return kind.model_validate(stored)
        except ValueError as error:
            raise DoceditError(f"{file} is damaged. Move it away, and the editor starts anew.") from error

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with self._explained():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with locked(self.folder / "lock"):
                yield

    def _explained(self) -> AbstractContextManager[None]:
        return explained(f"keep the editor's state in {self.folder}")


def _write(file: Path, value: _Stored) -> None:
    # Unlike pydantic's, this encoder takes a file's name that is not valid Unicode.
    write_private(file, json.dumps(value.model_dump(), indent=1))


def _digest(name: str) -> str:
    return sha256(name.encode(errors="surrogatepass")).hexdigest()[:16]
