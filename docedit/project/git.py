"""What git says: which files it tracks, and what has changed since a revision."""

import os
import subprocess
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from docedit.errors import UsageError
from docedit.markdown.structure import MARKDOWN_SUFFIXES
from docedit.project.folder import real_path

# A repository that came in an archive has a stranger's settings, and these would run programs.
_OPTIONS = ("--no-optional-locks", "-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}")
_SUBMODULE_MODE = "160000"
_MOST_COMMITS = 5000


class GitError(UsageError):
    """Git is missing or refuses, so no file may be taken to count."""


def is_repository(folder: Path) -> bool:
    """In a worktree or a submodule `.git` is a file. An empty folder of that name only marks a project."""
    git = os.path.join(folder, ".git")  # noqa: PTH118
    if not os.path.isdir(git):  # noqa: PTH112
        return os.path.lexists(git)
    return os.path.lexists(f"{git}/objects") or not os.access(git, os.X_OK)


def repository(path: Path) -> Path | None:
    """The top of the git work tree that holds a file or folder."""
    real = real_path(path)
    return next(filter(is_repository, (real, *real.parents)), None)


class Tracked:
    """The files that one repository tracks, and their folders."""

    def __init__(self, top: Path) -> None:
        self._top = top

    def holds(self, path: str) -> bool:
        spellings = self._paths.get(path.casefold(), ())
        # A file system that ignores letter case opens a tracked file under any spelling.
        return path in spellings or any(_is_same_file(path, spelling) for spelling in spellings)

    @cached_property
    def names(self) -> list[str]:
        """Of the files, from the top, with forward slashes."""
        return _git(self._top, "ls-files", "-z").split("\0")[:-1]

    @cached_property
    def _paths(self) -> dict[str, list[str]]:
        """By their names in lower case."""
        prefix, paths = os.path.join(self._top, ""), set()  # noqa: PTH118
        for name in self.names:
            name = name.replace("/", os.sep)
            while name and prefix + name not in paths:
                paths.add(prefix + name)
                name = name.rpartition(os.sep)[0]
        found: dict[str, list[str]] = {}
        for path in paths:
            found.setdefault(path.casefold(), []).append(path)
        return found


def tracked_in(top: Path) -> Tracked:
    """Git is run at the first question, and again only after its index has changed."""
    try:
        status = _index_file(top).stat()
    except FileNotFoundError:
        return _tracked_as_of(top, ())
    except OSError:
        return Tracked(top)
    return _tracked_as_of(top, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=32)
def _tracked_as_of(top: Path, stamp: tuple[int, ...]) -> Tracked:
    return Tracked(top)


def _index_file(top: Path) -> Path:
    git = top / ".git"
    if git.is_file():
        git = top / os.fsdecode(git.read_bytes()).removeprefix("gitdir:").strip()
    return git / "index"


def _is_same_file(path: str, other: str) -> bool:
    try:
        return os.path.samestat(os.lstat(path), os.lstat(other))
    except OSError:
        return False


def is_committed_in(file: Path, texts: Sequence[str]) -> bool:
    """Whether the last commit's version of a file holds one of these texts."""
    real = real_path(file)
    top = repository(real)
    if not top or not _commit(top, "HEAD"):
        return False
    blob = _git(top, "rev-parse", "--verify", "--quiet", f"HEAD:{real.relative_to(top).as_posix()}").strip()
    committed = _blobs(top, [blob], [blob])[blob] if blob else ""
    return any(text in committed for text in texts)


def worktrees(top: Path) -> list[Path]:
    """The tops of all the repository's checkouts, `top` included."""
    lines = _git(top, "worktree", "list", "--porcelain").split("\n")
    listed = (real_path(Path(line.removeprefix("worktree "))) for line in lines if line.startswith("worktree "))
    return list(dict.fromkeys([top, *filter(is_repository, listed)]))


def changed_since(revision: str, files: Iterable[Path]) -> list[Path]:
    """Those of `files` that this branch has changed since it left `revision`, committed or not, and untracked ones."""
    top_of, tracked = cache(repository), cache(tracked_in)

    @cache
    def changed_in(top: Path) -> set[Path]:
        return {difference.path for difference in _differences(top, _known_base(top, revision, "HEAD"))}

    found = []
    for file in files:
        real = real_path(file)
        top = top_of(real.parent)
        if top is None:
            raise UsageError(f"--since needs git, and {file} is in no repository. Leave out --since.")
        if real in changed_in(top) or not tracked(top).holds(str(real)):
            found.append(file)
    return found


def earlier_names(file: Path) -> set[Path]:
    """The paths from which git has this file's very content renamed, in a commit or in what is staged."""
    if (top := repository(file)) is None:
        return set()
    name, renames = real_path(file).relative_to(top).as_posix(), ""
    listing = ("--name-status", "-z", "--find-renames=100%", "--diff-filter=R", "--no-ext-diff")
    with suppress(GitError):  # There may be no commit yet.
        renames += _git(top, "diff", "--cached", *listing)
        renames += _git(top, "log", "--follow", "--format=", "--no-show-signature", *listing, "--", f":(literal){name}")
    fields, names = renames.split("\0"), {name}
    for old, new in zip(fields[1::3], fields[2::3], strict=False):
        if new in names:
            names.add(old)
    return {top / old for old in names - {name}}


class Changed(NamedTuple):
    """A file that differs from a revision."""

    # Where it is now, or where it was if it is deleted.
    path: Path
    # Its text at the revision, under whatever name. Empty for a new file.
    old: str
    # Its text at the later revision, if one was given.
    new: str | None
    # Where it was, if it has moved.
    old_path: Path | None


def changed_texts(top: Path, revision: str, is_wanted: Callable[[Path], bool], until: str = "") -> list[Changed]:
    """The tracked files that differ between the merge base and `until`, or else the work tree."""
    base = _known_base(top, revision, until or "HEAD")
    commits = [base, _commit(top, until)] if until else [base]
    wanted = [
        file
        for file in _differences(top, *commits)
        if is_wanted(file.path) or (file.old_path and is_wanted(file.old_path) and not file.path.is_symlink())
    ]
    blobs = {
        blob: path for path, old, new, _ in wanted for blob in ((old, new) if until else (old,)) if blob.strip("0")
    }
    # A clone may leave out large files, which matters only for a page.
    texts = _blobs(top, list(blobs), [blob for blob, path in blobs.items() if path.suffix in MARKDOWN_SUFFIXES])
    return [
        Changed(path, texts.get(old, ""), texts.get(new, "") if until else None, old_path)
        for path, old, new, old_path in wanted
    ]


def gone_since(top: Path, revision: str) -> list[Path]:
    """The paths of the files that have been deleted or moved since the merge base."""
    paths = (file.old_path or file.path for file in _differences(top, _known_base(top, revision, "HEAD")))
    return [path for path in paths if not os.path.lexists(path)]


def diff_since(top: Path, revision: str, paths: Iterable[Path]) -> str:
    """From the merge base to the work tree, with the hunks that GitHub shows, whatever the user's settings."""
    layout = [
        "--no-color",
        "-U3",
        "--inter-hunk-context=0",
        "--diff-algorithm=myers",
        "--src-prefix=a/",
        "--dst-prefix=b/",
    ]
    names = (f":(literal){path.relative_to(top).as_posix()}" for path in paths)
    diff = _diff(top, *layout, _known_base(top, revision, "HEAD"), "--", *names)
    return os.fsencode(diff).decode("utf-8", "replace")


def commit_days_before(top: Path, days: int) -> str:
    """The last that is so much older than the latest commit. Empty if there is none."""
    if not _commit(top, "HEAD"):
        return ""
    latest = int(_git(top, "rev-list", "-1", "--timestamp", "HEAD", "--").split()[0])
    return _git(top, "rev-list", "-1", "--first-parent", f"--min-age={latest - days * 86400}", "HEAD", "--").strip()


class EarlierCommits:
    """What the files were like in the branch's earlier commits. Paths are absolute, and written with `/`."""

    def __init__(self, top: Path) -> None:
        self._top, self._prefix = top, f"{top.as_posix()}/"

    @cached_property
    def commits(self) -> dict[str, list[str]]:
        """Those that added, changed or deleted each file, the latest first."""
        listing = ("--name-only", "-z", "--no-renames", "--no-show-signature", "--format=/%H")
        log = _git(self._top, "log", "--first-parent", "-m", f"-{_MOST_COMMITS}", *listing, "HEAD", "--")
        commits, commit = dict[str, list[str]](), ""
        for name in (field.lstrip("\n") for field in log.split("\0")):
            if name.startswith("/"):
                commit = name[1:]
            elif name:
                commits.setdefault(self._prefix + name, []).append(commit)
        return commits

    def texts_before(self, path: str, commits: Sequence[str]) -> list[str]:
        """Empty where there was no such file."""
        name = path.removeprefix(self._prefix).replace("\n", " ")
        return list(_blobs(self._top, [f"{commit}^:{name}" for commit in commits]).values())


def is_merging(top: Path) -> bool:
    return bool(_commit(top, "MERGE_HEAD"))


class _Difference(NamedTuple):
    path: Path
    # The ids of the two versions. All zeros where there is none, or where it is in the work tree.
    old_blob: str
    new_blob: str
    old_path: Path | None


def _diff(top: Path, *arguments: str) -> str:
    # To compare a file of the work tree, git would run the filter that the repository's settings name for it.
    filters = [key for key in _git(top, "config", "--list", "--name-only", "-z").split("\0") if key[:7] == "filter."]
    if odd := next((key for key in filters if "=" in key), None):
        raise GitError(f"Git's setting {odd} in {top} may run a program, and cannot be switched off. Remove it.")
    without_filters = [word for key in filters for word in ("-c", f"{key}=")]
    options = ["--find-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=all"]
    return _git(top, *without_filters, "-c", "core.bigFileThreshold=20m", "diff", *options, *arguments)


def _differences(top: Path, *commits: str) -> Iterator[_Difference]:
    fields = iter(_diff(top, "--raw", "-z", "--no-abbrev", *commits, "--").split("\0"))
    for line in filter(None, fields):
        _, _, old_blob, new_blob, status = line.split()
        old_path = top / next(fields) if status[0] in "RC" else None
        yield _Difference(top / next(fields), old_blob, new_blob, old_path)


def _blobs(top: Path, names: Sequence[str], needed: Collection[str] = ()) -> dict[str, str]:
    output = BytesIO(os.fsencode(_git(top, "cat-file", "--batch", given="".join(f"{name}\n" for name in names))))
    texts = {}
    for name in names:
        size = output.readline().split()[-1]
        if not size.isdigit() and name in needed:
            raise GitError(f"Git lacks an earlier version of a file in {top}. In a partial clone, fetch it first.")
        texts[name] = output.read(int(size) + 1)[:-1].decode("utf-8", "replace") if size.isdigit() else ""
    return texts


def _known_base(top: Path, revision: str, head: str) -> str:
    if not (base := _base(top, revision, head)):
        raise UsageError(f"git knows no revision {revision} in {top}. Check the name; in a shallow clone, fetch it.")
    return base


def _base(top: Path, revision: str, head: str) -> str:
    """What `--since` compares with: the commit at which `head` left `revision`. Empty if that name is unknown.

    In a submodule that the user is not working in, it is the commit that the outer repository's base records.
    """
    outer = None if top == top.parent or Path.cwd().is_relative_to(top) else repository(top.parent)
    name = top.relative_to(outer).as_posix() if outer else ""
    if outer and _is_submodule(outer, name) and (outer_base := _base(outer, revision, head)):
        recorded = _git(outer, "rev-parse", "--verify", "--quiet", f"{outer_base}:{name}").strip()
        if recorded and not _commit(top, recorded):
            raise UsageError(f"The submodule {top} lacks {recorded[:12]}, its commit at {revision}. Fetch it there.")
        return recorded or _empty_tree(top)
    if commit := _commit(top, revision):
        return _merge_base(top, commit, revision, head)
    # Before the first commit, and in a clone that only lies in the outer repository, every file is new.
    return _empty_tree(top) if revision == "HEAD" or (outer and _commit(outer, revision)) else ""


def _merge_base(top: Path, commit: str, revision: str, head: str) -> str:
    if revision in ("HEAD", "MERGE_HEAD") and head == "HEAD":
        return commit
    # During a merge, the work tree already holds the other side's commits.
    names = (head, "MERGE_HEAD") if head == "HEAD" else (head,)
    heads = [found for name in names if (found := _commit(top, name))]
    base = _git(top, "merge-base", commit, *heads).strip() if heads else ""
    if not base:
        raise UsageError(
            f"git finds no commit that {revision} and {head} share in {top}. "
            "In a shallow clone, run `git fetch --unshallow`."
        )
    return base


def _is_submodule(outer: Path, name: str) -> bool:
    return _git(outer, "ls-files", "--stage", "--", f":(literal){name}").startswith(_SUBMODULE_MODE)


def _commit(top: Path, revision: str) -> str:
    """Empty if git knows none of that name."""
    return _git(top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}").strip()


def _empty_tree(top: Path) -> str:
    return _git(top, "hash-object", "-t", "tree", "--stdin").strip()


def _git(top: Path, *arguments: str, given: str = "") -> str:
    with start_git(top, arguments, subprocess.PIPE) as process:
        output, complaint = process.communicate(os.fsencode(given))
    # The status 1 with no complaint means "not found".
    if process.returncode and (complaint or process.returncode != 1):
        raise refusal(top, complaint)
    return os.fsdecode(output)


def start_git(top: Path, arguments: Iterable[str], stderr: int) -> "subprocess.Popen[bytes]":
    # In a hook, git's variables name one repository's files, and would mislead git in any other.
    env = {key: value for key, value in os.environ.items() if key.startswith("GIT_CONFIG") or key[:4] != "GIT_"}
    # With no protocol allowed, a partial clone cannot fetch, which would run what its settings name.
    env |= {"GIT_CEILING_DIRECTORIES": str(top.parent), "GIT_FLUSH": "1", "GIT_ALLOW_PROTOCOL": ""}
    command = ["git", "-C", str(top), "--work-tree=.", *_OPTIONS, *arguments]
    try:
        return subprocess.Popen(
            command, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr, env=env
        )
    except OSError as error:
        raise GitError(
            f"Only git can tell which files in {top} are private or changed, and it cannot be run: {error.strerror}. "
            "Install git."
        ) from error


def refusal(top: Path, complaint: bytes) -> GitError:
    said = os.fsdecode(complaint).strip() or "nothing, and stopped"
    advice = "Put that right, and run again."
    if "promisor" in said:
        advice = "This is a partial clone, and docedit fetches nothing. Run `git diff` with that revision once first."
    return GitError(f"Git was asked about the files in {top}, and said: {said}\n{advice}")
