"""The source code that a model may read, why any other file is refused, and what has changed in it."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from docedit.errors import DoceditError, UsageError
from docedit.markdown.generated import warns_of_generation
from docedit.project.files import Privacy, RefusedFileError, is_markdown, is_shared_with, list_files
from docedit.project.folder import real_path
from docedit.project.git import diff_since, repository, tracked_in
from docedit.project.settings import Settings, are_settings_tracked
from docedit.storage.files import read_text
from docedit.text.names import RemovedNames
from docedit.text.patch import DiffHunk, read_diff
from docedit.text.regex import lazy_regex
from docedit.text.source import Source

_MOST_BYTES = 1024 * 1024
# By its name or its folder's. A copy, as in `server.key.bak`, counts too. Code such as `secrets.py` does not.
_KEY_FILE = lazy_regex(
    r"(?:^|/)(?:id_(?:rsa|dsa|ecdsa|ed25519)[^/]*|\.env\.[^/]*|\.(?:netrc|npmrc|pypirc|pgpass)|htpasswd|kubeconfig"
    r"|[^/]*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|env|tfvars(?:\.json)?|tfstate)"
    r"|(?:[^/]*[._-])?(?:secrets?|credentials?|passwords?|service[_-]?account)"
    r"(?:(?:[._/-][^/]*)?\.(?:json|ya?ml|toml|ini|cfg|conf|properties|txt|csv|xml))?|secrets/[^/.]*)"
    r"(?:\.(?:bak|backup|old|orig)|~)?$",
    re.IGNORECASE,
)
# In code, the key may go on in the next string, or the next line of a comment.
_PRIVATE_KEY = lazy_regex(r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:(?:\s|\\n)+\w|(?:\W|\\[nr]){1,60}[\w+/]{40})")
_GENERATED_FILE = lazy_regex(
    r"(?:^|/)(?:node_modules|__snapshots__|__pycache__)/"
    r"|(?:[.-]lock(?:\.json|\.yaml)?|shrinkwrap\.json|go\.sum|\.snap|\.min\.\w+|\.map|\.svg|\.pb\.go|_pb2\.py)$"
)
# A notice is sought in the lines of a file's start that begin with a mark, as comments do.
_COMMENT_LINE = lazy_regex(r"(?m)^[ \t]*[^\w\s].*")
_NOTICE_LENGTH = 500
_TEST_FILE = lazy_regex(
    r"(?:^|[/_.-])(?:tests?|testing|testdata|specs?|e2e|fixtures?|mocks?|playground|examples?|bench\w*)[/_.-]"
)


def is_generated(name: str) -> bool:
    """Such as a lock file or a snapshot, which is long and says nothing about behaviour."""
    return bool(_GENERATED_FILE.search(name))


def is_test(name: str) -> bool:
    """A guess, which only puts a file behind others."""
    return bool(_TEST_FILE.search(name))


def without_keys(hunks: Sequence[DiffHunk]) -> list[DiffHunk]:
    """Without any hunk of a file that looks like a key, did so before it was renamed, or shows one."""
    keys = {
        hunk.name
        for hunk in hunks
        if _KEY_FILE.search(hunk.name) or _KEY_FILE.search(hunk.old_name) or _PRIVATE_KEY.search(hunk.text("-+ "))
    }
    return [hunk for hunk in hunks if hunk.name not in keys]


class SourceCode:
    """A name is a path from the project's root, with forward slashes. Nothing here is ever written."""

    def __init__(self, project: Path, settings: Settings) -> None:
        self.project, self._privacy = project, Privacy(project, project)
        origin = settings.origins["source"]
        paths = [Path(name) if origin == "flag" else project / name for name in settings.source]
        # The user's own file is for all their projects.
        self.places = [self._place(path) for path in paths if origin != "user file" or path.exists()]
        # Settings that came with a clone may not reach the files that the user has put beside them.
        self._only_tracked = origin == "project file" and are_settings_tracked(project)

    @cached_property
    def names(self) -> dict[str, None]:
        """In sorted order. Some may still be refused for what they hold."""
        start = len(os.path.join(self.project, ""))  # noqa: PTH118
        found = []
        for path in (self.project / place for place in self.places):
            if path.is_dir():
                entries = list_files(path, lambda entry: entry.name[0] != "." and not entry.is_symlink())
                found += [entry.path[start:].replace(os.sep, "/") for entry in entries]
            else:
                found.append(path.relative_to(self.project).as_posix())
        if self._only_tracked:
            found = [name for name in found if is_shared_with(self.project / name, self.project)]
        return dict.fromkeys(sorted(name for name in found if not _fault_of_name(name)))

    def read(self, name: str) -> str:
        """With plain line feeds. Raises RefusedFileError."""
        if name not in self.names:
            raise RefusedFileError(f"{name} {self._fault_of_path(name) or 'is not a file of the source'}")
        try:
            with open(f"{self.project}/{name}", "rb") as file:  # noqa: PTH123
                if os.fstat(file.fileno()).st_size > _MOST_BYTES:
                    raise RefusedFileError(f"{name} is over 1 MB")
                text = Source(file.read().decode("utf-8", "replace")).text
        except OSError as error:
            raise RefusedFileError(f"{name} cannot be read: {error.strerror}") from error
        if fault := _fault_of_text(text):
            raise RefusedFileError(f"{name} {fault}")
        return text

    def texts(self, is_wanted: Callable[[str], bool] = bool) -> Iterator[tuple[str, str]]:
        """Each file that may be read, with its name."""
        for name in filter(is_wanted, self.names):
            with suppress(RefusedFileError):
                yield name, self.read(name)

    def changes(self, revision: str) -> list[DiffHunk]:
        """What has changed since the merge base, in the files that may be read and in such files that are deleted."""
        if not self.places:
            return []
        hunks, refused = without_keys(changes_in(self.project, self.places, revision, self.names)), set()
        for name, old_name in {hunk[:2] for hunk in hunks}:
            if self._fault_of_path(name) or self._fault_of_path(old_name):
                refused.add(name)
            elif os.path.lexists(self.project / name):
                try:
                    self.read(name)
                except RefusedFileError:
                    refused.add(name)
        return [hunk for hunk in hunks if hunk.name not in refused]

    def removed_names(self, revision: str) -> RemovedNames | None:
        """A name that only tests or pages still have is gone."""

        def is_program(name: str) -> bool:
            return not is_test(name) and not is_markdown(name)

        hunks = (hunk for hunk in self.changes(revision) if is_program(hunk.name))
        changes = [(hunk.name, hunk.text("-"), hunk.text("+")) for hunk in hunks]
        return RemovedNames.of(changes, (text for _, text in self.texts(is_program))) if changes else None

    def _place(self, path: Path) -> str:
        real = real_path(path)
        if not real.is_relative_to(self.project):
            raise UsageError(f"The source {path} is outside the project ({self.project}). Name a folder inside it.")
        if not real.is_dir() and not real.is_file():
            raise UsageError(f"The source {path} is no file or folder. Check the name.")
        name, reason = real.relative_to(self.project).as_posix(), self._privacy.reason(real)
        if fault := f"is {reason}" if reason else real.is_file() and _fault_of_name(name):
            raise UsageError(f"The source {path} {fault}. To send a file all the same, pass it with --context.")
        return name

    def _fault_of_path(self, name: str) -> str | None:
        """It does not look at the file, so it does not tell a model which private files exist."""
        is_inside = name == posixpath.normpath(name) and not name.startswith(("/", "../")) and name.isprintable()
        if not is_inside or not any(place in (".", name) or name.startswith(f"{place}/") for place in self.places):
            return "is outside the source"
        if reason := self._privacy.reason(self.project / name):
            return f"is {reason}"
        return _fault_of_name(name)


def changes_in(project: Path, places: Sequence[str], revision: str, files: Iterable[str]) -> list[DiffHunk]:
    """The hunks under `places`, named from the project's root. Those of `files` that git does not track are all new."""
    top_of, hunks = cache(lambda folder: repository(project / folder)), []
    if (own := top_of("")) is None:
        raise UsageError(f"--since needs git, and {project} is in no repository. Leave out --since.")
    by_top: dict[Path, list[str]] = {own: []}
    for name in files:
        by_top.setdefault(top_of(posixpath.dirname(name)) or own, []).append(name)
    for top, names in by_top.items():
        # A submodule has a diff of its own. The project may also be only a folder of its repository.
        inner = [project / place for place in places if (project / place).is_relative_to(top)]
        for hunk in read_diff(diff_since(top, revision, inner or [top]).replace("\r\n", "\n")):
            name, old_name = (Path(os.path.relpath(top / name, project)).as_posix() for name in hunk[:2])
            hunks.append(hunk._replace(name=name, old_name=old_name))
        tracked = tracked_in(top)
        for name in (name for name in names if not tracked.holds(os.path.normpath(f"{project}/{name}"))):
            with suppress(DoceditError):
                if text := Source(read_text(project / name)).text.removesuffix("\n"):
                    hunks.append(DiffHunk(name, name, 1, "", tuple(f"+{line}" for line in text.split("\n"))))
    return hunks


def _fault_of_name(name: str) -> str | None:
    if _KEY_FILE.search(name):
        return "may hold a key"
    return "is generated" if is_generated(name) else None


def _fault_of_text(text: str) -> str | None:
    if "\0" in text:
        return "is not text"
    if "PRIVATE KEY" in text and _PRIVATE_KEY.search(text):
        return "holds a key"
    return "is generated" if warns_of_generation(" ".join(_COMMENT_LINE.findall(text, 0, _NOTICE_LENGTH))) else None
