"""Which files git ignores. Git itself is asked, since it knows what is tracked and every ignore file."""

import os
from dataclasses import dataclass
from pathlib import Path

from docedit.project.git import IgnoreRules, Tracked, is_repository


@dataclass(frozen=True)
class Ignores:
    """What is in force inside one folder. All paths are absolute. Keep one only as long as one job lasts."""

    rules: IgnoreRules | None = None
    tracked: Tracked | None = None

    def entering(self, folder: Path) -> "Ignores":
        if is_repository(folder):
            return Ignores(IgnoreRules(folder), Tracked(folder))
        if not self.rules and os.path.lexists(folder / ".gitignore"):
            return Ignores(IgnoreRules(folder), self.tracked)
        return self

    @property
    def rule_files(self) -> bool:
        return bool(self.rules)

    def match(self, path: str | Path, is_folder: bool = False) -> bool:
        """A tracked file is never ignored, nor is a folder that holds one."""
        path = os.fspath(path)
        if not self.rules or (self.tracked and self.tracked.holds(path)):
            return False
        return self.rules.match(path)


def ignores_inside(folder: Path, project: Path) -> Ignores:
    """For a folder that the user chose. If it is itself ignored, the rules from above it do not count."""
    above = (folder, *folder.parents)
    top = next(filter(is_repository, above), project)
    ignores = Ignores()
    for step in reversed(above[: above.index(top) + 1]):
        if ignores.rules and ignores.rules.match(os.fspath(step)):
            ignores = Ignores(None, ignores.tracked)
        ignores = ignores.entering(step)
    return ignores
