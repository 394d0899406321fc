"""What one launch of the editor serves."""

from collections.abc import Mapping
from pathlib import Path

from docedit.project.folder import find_project


class Site:
    def __init__(self, path: Path, flags: Mapping[str, object]) -> None:
        self.project = find_project(path)
        # Settings given on the command line, for `load_settings`.
        self.flags = flags
