"""Where a model's GGUF file comes from."""

import re
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from docedit.errors import UsageError
from docedit.models.base import OnProgress, Progress
from docedit.models.local import libraries
from docedit.models.local.cache import build_once, cache_folder, require_space, size_in_words

if TYPE_CHECKING:
    from docedit.models.local.hub import HubFile

# A 7B model at four bits, about the least that writes usable JSON changes, is just over this.
SMALL_BELOW_BYTES = 4_000_000_000

_HUB_NAME = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)/(?P<name>(?:\w[\w.+-]*/)*\w[\w.+-]*)", re.ASCII)


class Weights(Protocol):
    @property
    def small(self) -> bool: ...

    def fetch(self, on_progress: OnProgress) -> Path:
        """The GGUF file, downloaded first if need be."""


@dataclass(frozen=True)
class OnDisk:
    path: Path

    @cached_property
    def small(self) -> bool:
        return self.path.stat().st_size < SMALL_BELOW_BYTES

    def fetch(self, on_progress: OnProgress) -> Path:
        return self.path


@dataclass(frozen=True)
class Published:
    """A GGUF file on Hugging Face."""

    repository: str
    name: str

    @cached_property
    def small(self) -> bool:
        size = self._path.stat().st_size if self._path.exists() else _hub_file(self.repository, self.name).size()
        return size < SMALL_BELOW_BYTES

    def fetch(self, on_progress: OnProgress) -> Path:
        return build_once(self._path, partial(self._download, on_progress), on_progress)

    @property
    def _path(self) -> Path:
        return cache_folder() / self.repository / self.name

    def _download(self, on_progress: OnProgress, scratch: Path) -> Path:
        file = _hub_file(self.repository, self.name)
        size = file.size()
        require_space(scratch, size)
        notice = f"Downloading {self.name} from Hugging Face, once: {size_in_words(size)}, kept in {cache_folder()}."
        on_progress(Progress(notice, notice=True))
        return file.download(scratch, on_progress)


@dataclass(frozen=True)
class Converted:
    """A SmolLM2 checkpoint on Hugging Face, converted on this machine."""

    repository: str
    revision: str
    small = True

    def fetch(self, on_progress: OnProgress) -> Path:
        path = cache_folder() / self.repository / f"{self.revision[:8]}-Q8_0.gguf"
        return build_once(path, partial(self._download_and_convert, on_progress), on_progress)

    def _download_and_convert(self, on_progress: OnProgress, scratch: Path) -> Path:
        with libraries.required():
            from docedit.models.local.convert import CHECKPOINT_FILES, SIZE_RATIO, convert

        files = [_hub_file(self.repository, name, self.revision) for name in CHECKPOINT_FILES]
        downloaded = sum(file.size() for file in files)
        kept = int(downloaded * SIZE_RATIO)
        require_space(scratch, downloaded + kept)
        notice = (
            f"Downloading {self.repository} from Hugging Face, once: {size_in_words(downloaded)}, "
            f"converted to {size_in_words(kept)} and kept in {cache_folder()}."
        )
        on_progress(Progress(notice, notice=True))
        for file in files:
            file.download(scratch, on_progress)
        converted = scratch / "converted.gguf"
        convert(scratch, converted, on_progress)
        return converted


DEFAULT = Converted("HuggingFaceTB/SmolLM2-1.7B-Instruct", "31b70e2e869a7173562077fd711b654946d38674")


def parse_source(source: str | None) -> Weights:
    if source is None:
        return DEFAULT
    if not source.lower().endswith(".gguf"):
        raise UsageError(f"`local:{source}` names no GGUF file. Write local:PATH.gguf or local:OWNER/REPO/FILE.gguf.")
    path = Path(source).expanduser()
    if path.is_file():
        return OnDisk(path)
    published = _HUB_NAME.fullmatch(source)
    # A mistyped name in a folder that exists is not sent to Hugging Face.
    if published and not path.parent.is_dir():
        return Published(published["repository"], published["name"])
    raise UsageError(f"There is no model file at {path}. Check the path, or write local:OWNER/REPO/FILE.gguf.")


def _hub_file(repository: str, name: str, revision: str | None = None) -> "HubFile":
    with libraries.required():
        from docedit.models.local.hub import HubFile

    return HubFile(repository, name, revision)
