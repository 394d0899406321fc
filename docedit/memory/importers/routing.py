"""Decides which project a conversation belongs to."""

import os
import re
import unicodedata
from collections import Counter
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from docedit.memory.importers.entries import DOCUMENT, FOLDER, HOME, TITLE, key_of
from docedit.memory.importers.ledger import Ledger
from docedit.memory.projects import Project, has_own_folder, holds_home, known_projects, project_at
from docedit.memory.sessions.model import USER
from docedit.memory.terms import words
from docedit.project.folder import real_path
from docedit.text.words import STOP_WORDS

_WEIGHTS = {"edit": 3, DOCUMENT: 3, "read": 1, FOLDER: 1}
_MOST_PATHS = 2000
_MOST_TURNS = 40
_LONGEST_READ = 2000
_CLEAR_LEAD = 3
# A project of such a name is only meant where it is called a project.
_EVERYDAY = """
api app apps backend blog book client code config data demo dev doc docs documents downloads frontend home lib main
notes personal project projects repo scripts server site src temp test tests tmp tools web website work writing
"""
_DECLARED = (
    "(?:this|it|these|we|i) (?:session |one |work |all )?(?:is |are |am |belongs |working )*"
    "(?:for |on |in |to |about |part of )?"
    "(?:the |my |our |a )?(?:(?:\\w+ )?project (?:called |named )?{name}|{name} (?:project|repo|repository)) "
    "|^ project {name} "
)
_DISOWNED = " not (?:for |in |about |part of )?(?:the |my |our )?(?:project )?{name} "
_PROJECT_NOUNS = ("project", "repo", "app", "code", "codebase", "docs", "spec", "site", "api", "tests")
_BEFORE_A_NAME = ("about", "for", "in", "of", "on", "to", "with")


class Checkout(NamedTuple):
    """The project or repository in which a path lies."""

    path: Path
    is_candidate: bool


class Router:
    def __init__(self, ledger: Ledger, current: Path | None) -> None:
        self._ledger = ledger
        self._home = current if current == real_path(Path.home()) else None
        self._listed = known_projects()
        projects = [*self._listed, *([project_at(current)] if current else [])]
        self._projects = {_spelling(project.path): project for project in projects}
        self._place_of = lru_cache(10_000)(self._look_for_place)

    @cached_property
    def stamp(self) -> int:
        """Changes with the candidates, and an unclear conversation may then have become clear."""
        return key_of(sorted(self._projects.values()), self._home)

    def accepts(self, project: Path) -> bool:
        return project.is_dir() and (_spelling(project) in self._projects or has_own_folder(project))

    def by_folder(self, name: str) -> Path | None:
        """By the folder that the session began in, or in which its source is kept."""
        if not (first := self._ledger.first(name, HOME, FOLDER)):
            return None
        if first.kind == FOLDER:
            place = self._place(first.text)
            return place.path if place and place.is_candidate else None
        return home if self.accepts(home := Path(first.text)) else self._named_like(home)

    def by_files(self, name: str) -> Checkout | None:
        """Where most of the work was done."""
        weights: Counter[Checkout] = Counter()
        for kind, path in self._paths(name):
            if place := self._place(path if kind == FOLDER else os.path.dirname(path)):  # noqa: PTH120
                weights[place] += _WEIGHTS[kind]
        return next((place for place, weight in weights.items() if 2 * weight > weights.total()), None)

    def by_content(self, name: str) -> Path | None:
        worked_in = self.by_files(name)
        if worked_in and worked_in.is_candidate:
            return worked_in.path
        said = self._ledger.entries(name, USER, TITLE, limit=_MOST_TURNS)
        turns = [_spaced(entry.text[:_LONGEST_READ]) for _, entry in said]
        if declared := [project.path for project in self._projects.values() if _is_declared(project, turns)]:
            return _only(declared)
        folder = first.text if (first := self._ledger.first(name, FOLDER)) else ""
        # A passing word does not take a session out of another repository, or another tool's project.
        if worked_in or self._place(folder) or self._ledger.first(name, HOME):
            return None
        if folder and not os.path.isdir(folder):  # noqa: PTH112
            # The project has moved, or the session is from another machine.
            if namesake := self._named_like(Path(folder)):
                return namesake
            if any(kind == "edit" and Path(path).is_relative_to(folder) for kind, path in self._paths(name)):
                return None
        began_at_home = folder and real_path(Path(folder)) == self._home
        return self._by_keywords("\n".join(turns)) or (self._home if began_at_home else None)

    def _named_like(self, folder: Path) -> Path | None:
        return _only([project.path for project in self._projects.values() if _is_called(project, folder)])

    def _by_keywords(self, said: str) -> Path | None:
        counts = Counter({project: self._mentions(project, said) for project in self._projects.values()})
        ranked = (+counts).most_common()
        if not ranked:
            return None
        (best, most), *others = ranked
        is_clear = all(project.vault == best.vault and most >= _CLEAR_LEAD * count for project, count in others)
        return best.path if is_clear else None

    def _mentions(self, project: Project, said: str) -> int:
        """The name may be an ordinary word too, so it counts only where it is used as a name: not in "a shop"."""
        name = _spaced(project.name)
        if name in said and re.search(_DISOWNED.format(name=re.escape(name.strip())), said):
            return 0
        is_telling = project in self._listed and name.strip() not in (*_EVERYDAY.split(), *STOP_WORDS) and len(name) > 4
        signs = {f" project{name}", *(f"{name}{noun} " for noun in _PROJECT_NOUNS[: None if is_telling else 2])}
        signs |= {f" {word}{name}" for word in _BEFORE_A_NAME if is_telling}
        return sum(map(said.count, {*signs, *map(_spaced, project.keywords)} - {_spaced("")}))

    def _paths(self, name: str) -> set[tuple[str, str]]:
        return {(entry.kind, entry.text) for _, entry in self._ledger.entries(name, *_WEIGHTS, limit=_MOST_PATHS)}

    def _place(self, folder: str) -> Checkout | None:
        return self._place_of(folder) if os.path.isabs(folder) else None  # noqa: PTH117

    def _look_for_place(self, written: str) -> Checkout | None:
        start = real_path(Path(written))
        for folder in (start, *start.parents):
            # Sessions on any subject begin in the home folder, and nearly everything lies under it.
            if folder == real_path(Path.home()) or (holds_home(folder) and folder != start):
                return None
            if project := self._projects.get(_spelling(folder)):
                return Checkout(project.path, True)
            if has_own_folder(folder) and not _main_checkout(folder):
                return Checkout(folder, True)
            if os.path.lexists(folder / ".git") and not holds_home(folder):
                main = _main_checkout(folder) or folder
                return Checkout(main, self.accepts(main))
        return None


def _main_checkout(folder: Path) -> Path | None:
    """If the folder is a git worktree, the repository that it belongs to."""
    try:
        link = (folder / ".git").read_text(encoding="utf-8", errors="replace")
    except OSError:
        return None
    found = re.match(r"gitdir: (.*)[/\\]\.git[/\\]worktrees[/\\]", link)
    return real_path(folder / found[1]) if found else None


def _is_called(project: Project, folder: Path) -> bool:
    name = _spaced(re.split(r"[/\\]", str(folder))[-1])
    return name.strip() not in ("", *_EVERYDAY.split()) and name == _spaced(project.name)


def _is_declared(project: Project, turns: list[str]) -> bool:
    name = _spaced(project.name).strip()
    named = [turn for turn in turns if name and f" {name} " in turn]
    return any(re.search(f" {_DECLARED.format(name=re.escape(name))}", turn) for turn in named)


def _spaced(text: str) -> str:
    """Whole words can be found in this with `in`, whatever their case and punctuation."""
    return f" {' '.join(words(text))} "


def _spelling(path: Path) -> str:
    return unicodedata.normalize("NFC", os.path.normcase(path))


def _only(paths: list[Path]) -> Path | None:
    return paths[0] if len(paths) == 1 else None
