"""Keeps each page's findings between runs, in `.docedit/lint.json`, with all that they were worked out from.

No rule says what a check depends on. What it asks of the project is noted, and a new answer voids its findings.
"""

import json
import os
import sysconfig
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from docedit.checks.diagnostic import Diagnostic
from docedit.errors import DoceditError
from docedit.markdown.structure import MARKDOWN_SUFFIXES
from docedit.project.index import LinkIndex
from docedit.sites.files import Question
from docedit.sites.page import Page, name_key
from docedit.sites.site import Site
from docedit.storage.files import replacing
from docedit.storage.folder import PROJECT_FOLDER, private_folder, refuse_link
from docedit.text.digest import digest

_FILE_NAME = "lint.json"

# What may be asked about a path, besides the text of a page that is listed.
_Question = Literal[Question, "exists", "unlisted page"]


@dataclass
class PageRecord:
    # As in the link index.
    digest: str
    names: str
    # The findings that its text alone decides, and all its findings. None while they are not known.
    of_text: list[Diagnostic] | None = None
    found: list[Diagnostic] | None = None
    # Whether all its links are known to work.
    is_sound: bool = False
    # The keys of the names of the files that those two depend on.
    asked: list[str] = field(default_factory=list)


@dataclass
class _Stored:
    # Digests. The first is of docedit itself, so it is the format's version too, and of the settings.
    rules: str = ""
    listing: str = ""
    answers: dict[_Question, dict[str, str]] = field(default_factory=dict)
    pages: dict[str, PageRecord] = field(default_factory=dict)
    other_files: list[str] = field(default_factory=list)


class LintCache:
    """`pages` has a record for each page of the index, and holds nothing that may be out of date."""

    def __init__(self, index: LinkIndex, site: Site, settings: str) -> None:
        self._index, self._site, self._key_of = index, site, cache(name_key)
        attributes = [(path, site.files.text(path)) for path in site.files.named(r"\.gitattributes")]
        rules = _fingerprint([*_installed_files(), settings, attributes])
        roots = [(type(generator), generator.root) for generator in site.generators]
        listing = _fingerprint([roots, site.symlinks, list(index.unread)])
        old = self._load(rules) if index.is_kept else _Stored()
        is_same_site = old.listing == listing and all(
            self._answer(question, path) == answer
            for question, answers in old.answers.items()
            for path, answer in answers.items()
        )
        self.pages: dict[str, PageRecord] = {}
        changed_names = {name for path in old.pages.keys() - index.entries for name in old.pages[path].names.split(" ")}
        changed_names.update(map(name_key, set(old.other_files).symmetric_difference(index.other_files)))
        for path, entry in index.entries.items():
            record = old.pages.get(path)
            if record is None or record.digest != entry.digest.hex():
                changed_names.update(entry.names.split(" "), record.names.split(" ") if record else ())
                record = PageRecord(entry.digest.hex(), entry.names)
            self.pages[path] = record
        for record in self.pages.values():
            if not is_same_site or not changed_names.isdisjoint(record.asked):
                record.found, record.is_sound, record.asked = None, False, []
        self._stored = _Stored(rules, listing, old.answers if is_same_site else {}, self.pages, index.other_files)
        self._pages_read = set[str]()

    def watched(self, asked: set[str]) -> Site:
        """The site, which adds to `asked` the key of each page and name that it is asked for."""
        other_files = set(self._index.other_files)

        def page(path: str) -> Page | None:
            if path in self.pages:
                asked.add(self._key_of(path))
                self._pages_read.add(path)
            elif path.lower().endswith(MARKDOWN_SUFFIXES):
                self._note("unlisted page", path)
            return self._site.stored_page(path)

        def named(key: str) -> Sequence[str]:
            asked.add(key)
            return self._site.stored_names(key)

        def is_stored(path: str) -> bool:
            asked.add(self._key_of(path))
            if path not in other_files:
                self._note("exists", path)
            return self._site.is_stored(path)

        return replace(self._site, stored_page=page, stored_names=named, is_stored=is_stored)

    def save(self, checked: Iterable[str]) -> None:
        """Unless a page was saved while the `checked` ones were, which leaves in doubt which text was seen."""
        if not self._index.is_kept or not all(map(self._index.is_current, self._pages_read.union(checked))):
            return
        for question, path in self._site.files.asked.copy():
            self._note(question, path)
        with suppress(DoceditError), replacing(refuse_link(private_folder(self._index.project) / _FILE_NAME)) as file:
            file.write(json.dumps(self._stored, default=vars))

    def _note(self, question: _Question, path: str) -> None:
        if path not in (answers := self._stored.answers.setdefault(question, {})):
            answers[path] = self._answer(question, path)

    def _answer(self, question: _Question, path: str) -> str:
        site, files = self._site, self._site.files
        answers: dict[_Question, Callable[[str], object]] = {
            "text": files.text,
            "is ignored": files.is_ignored,
            "is listed": files.__contains__,
            "with suffix": lambda suffix: [path for path in files.paths if path.endswith(suffix)],
            "named": files.named,
            "first file": lambda folder: next(files.under(folder), None),
            "all files": lambda folder: list(files.under(folder)),
            "exists": site.is_stored,
            "unlisted page": site.stored_page,
        }
        return _fingerprint(answers[question](path))

    def _load(self, rules: str) -> _Stored:
        """A file that cannot be used is passed over."""
        file = self._index.project / PROJECT_FOLDER / _FILE_NAME
        with suppress(DoceditError, OSError, ValueError, RecursionError):
            if refuse_link(file).is_file():
                stored = TypeAdapter(_Stored).validate_python(json.loads(file.read_bytes()))
                return stored if stored.rules == rules else _Stored()
        return _Stored()


def _fingerprint(value: object) -> str:
    return digest(repr(value)).hex()


def _installed_files() -> Iterator[int]:
    """Their times, which change with docedit's code, and with any package beside it."""
    yield Path(sysconfig.get_path("purelib")).stat().st_mtime_ns
    for folder, _, names in os.walk(Path(__file__).parents[1]):
        yield from (Path(folder, name).stat().st_mtime_ns for name in names if name.endswith(".py"))
