"""The view of a project that the checks get for a file on disk."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from docedit.checks.page import NO_WORDING, ProjectView, Wording
from docedit.errors import DoceditError
from docedit.project.folder import find_project
from docedit.project.globs import is_marked_generated
from docedit.storage.files import real_path

if TYPE_CHECKING:
    from docedit.sites.site import Site


class _ViewOnDisk(ProjectView):
    @cached_property
    def is_generated(self) -> bool:
        return is_marked_generated(Path(self.path), find_project(Path(self.path)))


def view_from(
    path: Path, read_site: "Callable[[], Site | None] | None" = None, wording: Wording = NO_WORDING
) -> ProjectView:
    """`read_site` is for a caller that has the project's site already."""

    def read_from_disk() -> "Site | None":
        from docedit.project.index import LinkIndex

        with suppress(DoceditError):
            return LinkIndex(find_project(path), is_kept=False).site()
        return None

    return _ViewOnDisk(real_path(path).as_posix(), read_site or read_from_disk, wording)
