"""Transcripts that wait for the next import. A hook with little time imports this, so it loads nothing slow."""

import os
from hashlib import sha256
from pathlib import Path

from docedit.project.folder import user_folder

_SUFFIX = ".v1"


def usual_folder() -> Path:
    """Where Claude Code keeps its transcripts."""
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser() / "projects"


def capture_folder() -> Path:
    return user_folder() / "capture"


def make_capture_folder() -> Path:
    for folder in (user_folder(), capture_folder()):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return capture_folder()


def enqueue(transcript: Path) -> None:
    """Raises OSError. Each note is a file of its own, so that no writer waits for another."""
    folder = make_capture_folder() / "queue"
    folder.mkdir(mode=0o700, exist_ok=True)
    path = os.fsencode(transcript.absolute())
    staged = folder / f"{sha256(path).hexdigest()[:16]}-{os.urandom(4).hex()}"
    staged.write_bytes(path)
    staged.replace(staged.with_suffix(_SUFFIX))


def notes() -> list[Path]:
    """Delete each once its transcript has been read."""
    return sorted((capture_folder() / "queue").glob(f"*{_SUFFIX}"))


def named_in(note: Path) -> Path:
    return Path(os.fsdecode(note.read_bytes()))
