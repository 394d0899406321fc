"""Where a model's GGUF file comes from."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from docedit.errors import UsageError
from docedit.models.base import ModelError, OnProgress
from docedit.models.local.cache import announce_download, build_once, cache_folder

if TYPE_CHECKING:
    from docedit.models.local.hub import HubFile

# A 7B model at four bits, about the least that writes usable JSON changes, is just over this.
SMALL_BELOW_BYTES = 4_000_000_000

_HUB_NAME = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)/(?P<name>(?:\w[\w.+-]*/)*\w[\w.+-]*)", re.ASCII)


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
        announce_download(self.name, file.size, file.size, scratch, on_progress)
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
        with needing_libraries():
            from docedit.models.local.convert import SIZE_RATIO, convert

        files = {name: _hub_file(self.repository, name, self.revision) for name in self.files}
        size = sum(file.size for file in files.values())
        announce_download(self.repository, size, int(size * SIZE_RATIO), scratch, on_progress)
        converted = scratch / "converted.gguf"
        convert(files, converted, on_progress)
        return converted


Weights = OnDisk | Published | Converted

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
# A container's limit, in versions 2 and 1 of Linux's control groups.
_LIMIT_FILES = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def total_memory() -> int:
    """In bytes. 0 where the embedded model's libraries are not installed."""
    try:
        import psutil
    except ImportError:
        return 0
    sizes = [psutil.virtual_memory().total]
    for file in _LIMIT_FILES:
        with suppress(OSError, ValueError):
            sizes.append(int(file.read_text("ascii")))
    return int(min(sizes))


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
    with needing_libraries():
        from docedit.models.local.hub import HubFile

    return HubFile(repository, name, revision)


@contextmanager
def needing_libraries() -> Iterator[None]:
    """Wraps the imports of the embedded model's libraries, which are slow and absent on some platforms."""
    try:
        yield
    except ImportError as error:
        raise ModelError(
            f"The embedded model cannot run here: {error}. It needs the Python packages xllamacpp, gguf, numpy and "
            "huggingface-hub, and on Linux the system's libgomp (`apt install libgomp1`). "
            "Install what is missing, or name another model with --model."
        ) from error
