"""Downloads from Hugging Face. They are anonymous: no token is read or sent."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils.tqdm import tqdm

from docedit.models.base import ModelError, OnProgress, Progress

# Its warnings would tear the progress display; its failures arrive as exceptions.
logging.getLogger("huggingface_hub").setLevel(logging.ERROR)


@dataclass(frozen=True)
class HubFile:
    repository: str
    name: str
    revision: str | None = None

    def size(self) -> int:
        with self._explaining_failure():
            url = huggingface_hub.hf_hub_url(self.repository, self.name, revision=self.revision)
            return huggingface_hub.get_hf_file_metadata(url, token=False).size or 0

    def download(self, folder: Path, on_progress: OnProgress) -> Path:
        with self._explaining_failure():
            path = huggingface_hub.hf_hub_download(
                self.repository,
                self.name,
                revision=self.revision,
                local_dir=folder,
                token=False,
                tqdm_class=_reporting_bar(f"Downloading {self.name}", on_progress),
            )
        return Path(path)

    @contextmanager
    def _explaining_failure(self) -> Iterator[None]:
        try:
            yield
        except _CallerStopped as stopped:
            raise stopped.reason from None
        # The client's failures share no base class: they come from its HTTP library, its Rust library or itself.
        except Exception as error:
            if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404):
                raise ModelError(
                    f"Hugging Face has no public file {self.repository}/{self.name} "
                    f"(status {error.response.status_code}). Check the name. "
                    "If it needs a login, download it yourself and use --model local:PATH.gguf."
                ) from error
            raise ModelError(
                f"Could not download {self.repository}/{self.name} from Hugging Face: {error} "
                "Check the connection and run again, or name another model with --model."
            ) from error


class _CallerStopped(Exception):
    """Carries an exception from `on_progress` through the client, so that it is not taken for a network failure."""

    def __init__(self, reason: Exception) -> None:
        self.reason = reason


def _reporting_bar(activity: str, on_progress: OnProgress) -> type[tqdm]:
    class ReportingBar(tqdm):
        def __init__(self, **settings: Any) -> None:
            super().__init__(**settings | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: int = 1) -> None:
            self.n += n
            try:
                on_progress(Progress(activity, self.n, self.total, "bytes"))
            except Exception as reason:
                raise _CallerStopped(reason) from reason

        def update_transfer(self, _: object, refresh: bool = False) -> None:
            """Without these two, the client opens a second bar for the bytes on the wire."""

        set_transfer_postfix_str = update_transfer

    return ReportingBar
