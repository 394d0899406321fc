"""The patterns with which a project's own files, such as .gitattributes and .prettierrc, name its pages."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from docedit.errors import DoceditError
from docedit.storage.files import read_text
from docedit.text.source import Source

_GENERATED = ("linguist-generated", "gitlab-generated", "generated")


def matches(pattern: str, name: str) -> bool:
    """`name` is a path from the pattern's folder. A pattern without a slash is for a file of any folder."""
    # Most patterns are for a file's name, or can be ruled out by their start. The library is slow to load.
    own_name, start = pattern.removeprefix("**/"), re.split(r"[*?[{(!@+\\]", pattern.removeprefix("./").lstrip("/"))[0]
    if not re.search(r"[/{(\\]", own_name):
        return fnmatchcase(name.rpartition("/")[2], own_name)
    if "/" in pattern and not name.startswith(start):
        return False
    from wcmatch import glob

    pattern = pattern.removeprefix("./").lstrip("/") if "/" in pattern else f"**/{pattern}"
    try:
        return glob.globmatch(name, pattern, flags=glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.EXTGLOB)
    except Exception:  # The library does not export its error for a pattern with too many alternatives.
        return False


def is_listed(lines: Iterable[str], name: str) -> bool:
    """As in .gitignore: a pattern also holds for all in a folder, `!` takes out again, and the last one wins."""
    is_in = False
    for line in filter(None, map(str.strip, lines)):
        pattern = line.removeprefix("!").rstrip("/")
        if line[0] != "#" and any(matches(pattern, path.as_posix()) for path in (Path(name), *Path(name).parents[:-1])):
            is_in = line[0] != "!"
    return is_in


def folders_above(page: Path, project: Path) -> Iterator[Path]:
    """From the page's own folder up to the project's. Both are real paths."""
    return (folder for folder in page.parents if folder.is_relative_to(project))


def text_if_any(file: Path) -> str:
    """Empty for a file that is absent or cannot be read."""
    with suppress(DoceditError, OSError):
        if file.is_file():
            return Source(read_text(file)).text
    return ""


def is_marked_generated(page: Path, project: Path) -> bool:
    """By the nearest .gitattributes that says either. Its last line wins."""
    for folder in folders_above(page, project):
        for line in reversed(text_if_any(folder / ".gitattributes").split("\n")):
            pattern, *attributes = line.split() or [""]
            for attribute in attributes:
                key, _, value = attribute.partition("=")
                if key.lstrip("-!") in _GENERATED and matches(pattern, page.relative_to(folder).as_posix()):
                    return key in _GENERATED and value != "false"
    return False
