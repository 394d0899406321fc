"""The view of a project that the checks get for a file on disk."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from docedit.checks.page import ProjectView
from docedit.errors import DoceditError
from docedit.project.folder import find_project
from docedit.storage.files import real_path

if TYPE_CHECKING:
    from docedit.sites.site import Site


def view_from(path: Path) -> ProjectView:
    def read_site() -> "Site | None":
        from docedit.project.index import LinkIndex

        with suppress(DoceditError):
            return LinkIndex(find_project(path), is_kept=False).site()
        return None

    return ProjectView(real_path(path).as_posix(), read_site)
