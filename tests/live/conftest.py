"""SmolLM2-360M, fetched and converted by docedit itself, and a real llama-server that runs it."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest

_SERVER_WINDOW = 512
# Read on import, since every test's environment is scrubbed.
_LLAMA_SERVER = shutil.which("llama-server")
_NETWORK = re.compile(
    r"HF_HUB_(?!OFFLINE|.*TOKEN)\w+|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE|(?i:(https?|all|no)_proxy)"
)
_DOWNLOAD_ENVIRONMENT = {name: value for name, value in os.environ.items() if _NETWORK.fullmatch(name)}
_DOWNLOAD = """
from docedit.models.local.weights import Converted
model = Converted("HuggingFaceTB/SmolLM2-360M-Instruct", "a10cc1512eabd3dde888204e902eca88bddb4951")
print(model.fetch(lambda progress: None))
"""


@pytest.fixture(scope="session")
def gguf_path(tmp_path_factory):
    """A process of its own, so that only the download sees the network's settings."""
    home = tmp_path_factory.mktemp("download")
    environment = _DOWNLOAD_ENVIRONMENT | {"HOME": str(home)}
    yield Path(subprocess.check_output([sys.executable, "-c", _DOWNLOAD], env=environment, text=True).strip())
    shutil.rmtree(home)


@pytest.fixture(scope="session")
def server_address(gguf_path, tmp_path_factory):
    assert _LLAMA_SERVER, "llama-server is not on PATH. Install llama.cpp, as docs/embedded-model.md describes."
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    home = tmp_path_factory.mktemp("server")
    command = [_LLAMA_SERVER, "--model", gguf_path, "--host", "127.0.0.1", "--port", str(port), "--offline"]
    command += "--ctx-size", str(_SERVER_WINDOW), "--parallel", "1", "--temp", "0"
    environment = {"HOME": str(home), "OMP_WAIT_POLICY": "PASSIVE"}
    with (home / "log").open("w") as log, subprocess.Popen(command, env=environment, stdout=log, stderr=log) as server:
        try:
            deadline = time.monotonic() + 120
            while not _healthy(port):
                assert server.poll() is None and time.monotonic() < deadline, (home / "log").read_text()
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _healthy(port):
    try:
        return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    except httpx.TransportError:
        return False
