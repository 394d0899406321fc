"""Small projects on disk, and what following does to them."""

from pathlib import Path

from docedit.engine.follow import follow_links
from docedit.history.edits import FileEdit, Texts
from docedit.project.index import LinkIndex
from docedit.project.reach import Reach
from docedit.proposals.file import FileProposal
from docedit.proposals.proposal import Proposal
from docedit.text.diff import between


def write(root: Path, files: dict[str, str]) -> Path:
    (root / ".git").mkdir(exist_ok=True)
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    return root


def read(root: Path) -> dict[str, str]:
    files = (path for path in root.rglob("*") if path.is_file() and ".docedit" not in path.parts)
    return {path.relative_to(root).as_posix(): path.read_bytes().decode() for path in files}


def edited(root: Path, name: str, old: str, new: str) -> FileEdit:
    text = (root / name).read_bytes().decode()
    assert old in text
    return FileEdit.of(root / name, text, between(text, text.replace(old, new, 1)))


def moved(root: Path, name: str, new_name: str) -> FileEdit:
    return FileEdit.move(root / name, root / new_name, (root / name).read_bytes().decode())


def proposed(root: Path, *edits: FileEdit, reach: str = ".", **fields) -> Proposal:
    files = tuple(map(FileProposal.of, edits))
    return Proposal(kind="move", files=files, reach=Reach.of(root, [root / reach]), **fields)


def follow(root: Path, *edits: FileEdit, reach: str = ".") -> tuple[dict[str, str], list[str]]:
    """The new text of each file that is written, and the warnings about links."""
    followed = follow_links(proposed(root, *edits, reach=reach), LinkIndex(root), Texts())
    texts = {edit.new_path.relative_to(root).as_posix(): edit.after for edit in followed.edits if edit.new_path}
    return texts, [str(problem) for problem in followed.problems if problem.kind != "dead address"]
