"""Downloads from Hugging Face. They are anonymous: no token is read or sent.

The client's own download starts again after an interruption, and gives nothing until a file is whole.
"""

import logging
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import huggingface_hub
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import hf_raise_for_status, http_stream_backoff  # type: ignore[attr-defined]

from docedit.models.base import ModelError, OnProgress, Progress
from docedit.text.digest import digest

# Its warnings would tear the progress display; its failures arrive as exceptions.
logging.getLogger("huggingface_hub").setLevel(logging.ERROR)

_CHUNK_BYTES = 2**20


@dataclass(frozen=True)
class HubFile:
    repository: str
    name: str
    revision: str | None = None

    @property
    def size(self) -> int:
        return self._metadata.size or 0

    def download(self, folder: Path, on_progress: OnProgress) -> Path:
        """It carries on from the part of this version of the file that `folder` already holds."""
        path = folder / digest(self._metadata.etag or self.name).hex()
        with path.open("ab") as file:
            for chunk in self.chunks(file.tell(), self.size):
                file.write(chunk)
                on_progress(Progress(f"Downloading {self.name}", file.tell(), self.size, "bytes"))
        return path

    def chunks(self, start: int, end: int) -> Generator[bytes, None, None]:
        """The bytes in that range. A connection that breaks after it brought some is opened again."""
        with self._explaining_failure():
            while (opened_at := start) < end:
                try:
                    for chunk in self._request(start, end):
                        start += len(chunk)
                        yield chunk
                except Exception:
                    if start == opened_at:
                        raise
                if start == opened_at:
                    raise ConnectionError("The server sent nothing.")

    def _request(self, start: int, end: int) -> Iterator[bytes]:
        headers = {"Range": f"bytes={start}-{end - 1}", "Accept-Encoding": "identity"}
        timeout = huggingface_hub.constants.HF_HUB_DOWNLOAD_TIMEOUT
        with http_stream_backoff("GET", self._url, headers=headers, timeout=timeout) as response:
            hf_raise_for_status(response)
            # A server may ignore the range, and send the whole file.
            position = start if response.status_code == 206 else 0
            for chunk in response.iter_bytes(_CHUNK_BYTES):
                yield chunk[max(0, start - position) : end - position]
                position += len(chunk)
                if position >= end:
                    return

    @property
    def _url(self) -> str:
        return huggingface_hub.hf_hub_url(self.repository, self.name, revision=self.revision)

    @cached_property
    def _metadata(self) -> huggingface_hub.HfFileMetadata:
        with self._explaining_failure():
            return huggingface_hub.get_hf_file_metadata(self._url, token=False)

    @contextmanager
    def _explaining_failure(self) -> Iterator[None]:
        try:
            yield
        # The client's failures share no base class: they come from its HTTP library or from itself.
        except Exception as error:
            if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404):
                raise ModelError(
                    f"Hugging Face has no public file {self.repository}/{self.name} "
                    f"(status {error.response.status_code}). Check the name. "
                    "If it needs a login, download it yourself and use --model local:PATH.gguf."
                ) from error
            raise ModelError(
                f"Could not download {self.repository}/{self.name} from Hugging Face: {error} "
                "Check the connection and run again to carry on, or name another model with --model."
            ) from error
