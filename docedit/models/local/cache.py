"""Models in the user's cache. A file there is always whole."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

from docedit.models.base import ModelError, OnProgress, Progress
from docedit.storage.database import BusyError, locked
from docedit.storage.platforms import patiently


def cache_folder() -> Path:
    return user_cache_path("docedit", appauthor=False) / "models"


def _in_words(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def announce_download(name: str, size: int, kept: int, scratch: Path, on_progress: OnProgress) -> None:
    """`kept` is its size in the cache. Raises if there is no room for that."""
    needed, free = kept - sum(file.stat().st_size for file in scratch.iterdir()), shutil.disk_usage(scratch).free
    if free < needed:
        raise ModelError(
            f"Setting up the model needs {_in_words(needed)} in {cache_folder()}, and only {_in_words(free)} "
            "is free. Make room there, or name another model with --model."
        )
    converted = f" converted to {_in_words(kept)} and" if kept != size else ""
    notice = f"Downloading {name} from Hugging Face, once: {_in_words(size)},{converted} kept in {cache_folder()}."
    on_progress(Progress(notice, notice=True))


def build_once(target: Path, build: Callable[[Path], Path], on_progress: OnProgress) -> Path:
    """Unless `target` exists, move there the file that `build` makes in the scratch folder that it is given.

    If it fails, the folder stays for the next try to carry on from.
    """
    try:
        while not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            try:
                with locked(Path(f"{target}.lock"), timeout=0.5):
                    if not target.exists():
                        _build_in_scratch(target, build)
            except BusyError:
                on_progress(Progress("Waiting for another docedit to finish setting up the model"))
    except OSError as error:
        raise ModelError(
            f"Could not store the model in {target.parent}: {error}. Check that the folder is writable and has room."
        ) from error
    return target


def _build_in_scratch(target: Path, build: Callable[[Path], Path]) -> None:
    scratch = Path(f"{target}.partial")
    scratch.mkdir(exist_ok=True)
    built = build(scratch)
    with built.open("rb+") as file:
        os.fsync(file.fileno())
    patiently(lambda: built.replace(target))
    shutil.rmtree(scratch, ignore_errors=True)
