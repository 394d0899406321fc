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
from docedit.models.local.machine import total_memory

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
        size = self._path.stat().st_size if self._path.exists() else _hub_file(self.repository, self.name).size
        return size < SMALL_BELOW_BYTES

    def fetch(self, on_progress: OnProgress) -> Path:
        return build_once(self._path, partial(self._download, on_progress), on_progress)

    @property
    def _path(self) -> Path:
        return cache_folder() / self.repository / self.name

    def _download(self, on_progress: OnProgress, scratch: Path) -> Path:
        file = _hub_file(self.repository, self.name)
        size = file.size
        require_space(scratch, size)
        notice = f"Downloading {self.name} from Hugging Face, once: {size_in_words(size)}, kept in {cache_folder()}."
        on_progress(Progress(notice, notice=True))
        return file.download(scratch, on_progress)


@dataclass(frozen=True)
class Converted:
    """A SmolLM2 or SmolLM3 checkpoint on Hugging Face, converted on this machine."""

    repository: str
    revision: str
    files: tuple[str, ...] = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
    small = True

    @property
    def path(self) -> Path:
        return cache_folder() / self.repository / f"{self.revision[:8]}-Q8_0.gguf"

    def fetch(self, on_progress: OnProgress) -> Path:
        return build_once(self.path, partial(self._download_and_convert, on_progress), on_progress)

    def _download_and_convert(self, on_progress: OnProgress, scratch: Path) -> Path:
        with libraries.required():
            from docedit.models.local.convert import SIZE_RATIO, convert

        files = {name: _hub_file(self.repository, name, self.revision) for name in self.files}
        downloaded = sum(file.size for file in files.values())
        kept = int(downloaded * SIZE_RATIO)
        require_space(scratch, kept)
        notice = (
            f"Downloading {self.repository} from Hugging Face, once: {size_in_words(downloaded)}, "
            f"converted to {size_in_words(kept)} and kept in {cache_folder()}."
        )
        on_progress(Progress(notice, notice=True))
        converted = scratch / "converted.gguf"
        convert(files, converted, on_progress)
        return converted


SMOLLM2 = Converted("HuggingFaceTB/SmolLM2-1.7B-Instruct", "31b70e2e869a7173562077fd711b654946d38674")
SMOLLM3 = Converted(
    "HuggingFaceTB/SmolLM3-3B",
    "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
    (
        "config.json",
        "tokenizer.json",
        "chat_template.jinja",
        "model-00001-of-00002.safetensors",
        "model-00002-of-00002.safetensors",
    ),
)
_NAMED = {"smollm2": SMOLLM2, "smollm3": SMOLLM3}
# SmolLM3 takes about half of this. A machine sold with 8 GB reports a little less than that.
_BYTES_FOR_SMOLLM3 = 7_500_000_000


def default_weights() -> Converted:
    """The stronger model where it fits, unless only the other is downloaded: an upgrade starts no download."""
    fitting = (SMOLLM3, SMOLLM2) if total_memory() >= _BYTES_FOR_SMOLLM3 else (SMOLLM2,)
    return next((weights for weights in fitting if weights.path.exists()), fitting[0])


def parse_source(source: str | None) -> Weights:
    if source is None:
        return default_weights()
    if source.lower() in _NAMED:
        return _NAMED[source.lower()]
    if not source.lower().endswith(".gguf"):
        raise UsageError(
            f"`local:{source}` names no model. "
            "Write local:smollm2, local:smollm3, local:PATH.gguf or local:OWNER/REPO/FILE.gguf."
        )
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
