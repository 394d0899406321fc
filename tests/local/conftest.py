"""A checkpoint of random weights, small enough to convert and run in a test, and a loopback hub that serves it."""

import hashlib
import json
import re
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pytest
from gguf.vocab import bytes_to_unicode
from huggingface_hub import constants

from docedit.models.local.convert import convert

WIDTH = 64
SPECIAL = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
VOCABULARY = [*SPECIAL, *bytes_to_unicode().values(), "ab"]
TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m['role'] }}\n{{ m['content'] }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


@pytest.fixture(scope="session")
def tensors():
    layer = [*(f"self_attn.{part}_proj" for part in "qkvo"), *(f"mlp.{part}_proj" for part in ("up", "down", "gate"))]
    shapes = {f"layers.0.{name}": (WIDTH, WIDTH) for name in layer}
    shapes |= dict.fromkeys(["norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm"], (WIDTH,))
    shapes["embed_tokens"] = (len(VOCABULARY), WIDTH)
    random = np.random.default_rng(0)
    # Sixty-fourths are exact in BF16.
    values = {name: random.integers(-64, 65, shape).astype(np.float32) / 64 for name, shape in shapes.items()}
    # Only plain letters can be the likeliest token, so the model babbles in valid UTF-8 and never stops by itself.
    values["embed_tokens"][[not (token.isascii() and token.isalpha()) for token in VOCABULARY]] /= 1024
    return {f"model.{name}.weight": tensor for name, tensor in values.items()}


def write_safetensors(path, tensors):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, values in tensors.items():
        stored = (values.view(np.uint32) >> 16).astype("<u2").tobytes()
        header[name] = {"dtype": "BF16", "shape": values.shape, "data_offsets": [len(data), len(data) + len(stored)]}
        data += stored
    encoded = json.dumps(header).encode()
    path.write_bytes(len(encoded).to_bytes(8, "little") + encoded + data)


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory, tensors):
    folder = tmp_path_factory.mktemp("checkpoint")
    write_safetensors(folder / "model.safetensors", tensors)
    files = {
        "config.json": {
            "model_type": "llama",
            "num_hidden_layers": 1,
            "max_position_embeddings": 8192,
            "hidden_size": WIDTH,
            "intermediate_size": WIDTH,
            "num_attention_heads": 2,
            "num_key_value_heads": 2,
            "rope_theta": 10000,
            "rms_norm_eps": 1e-5,
            "vocab_size": len(VOCABULARY),
            "bos_token_id": 1,
            "eos_token_id": 2,
        },
        "tokenizer.json": {
            "model": {"vocab": {token: number for number, token in enumerate(VOCABULARY)}, "merges": ["a b"]},
            "added_tokens": [{"content": token, "id": id, "special": True} for id, token in enumerate(SPECIAL)],
        },
        "tokenizer_config.json": {"chat_template": TEMPLATE},
    }
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    return folder


class StoredFile:
    """Stands in for a file on the hub."""

    def __init__(self, path):
        self._content = path.read_bytes()
        self.size = len(self._content)

    def chunks(self, start, end):
        yield self._content[start:end]


def convert_folder(folder, target):
    convert({path.name: StoredFile(path) for path in sorted(folder.iterdir())}, target, lambda _: None)


@pytest.fixture(scope="session")
def tiny_gguf(checkpoint):
    convert_folder(checkpoint, checkpoint / "tiny.gguf")
    return checkpoint / "tiny.gguf"


@pytest.fixture
def hub(checkpoint, tiny_gguf, monkeypatch):
    """Serves the checkpoint's files under any repository. `downloads` counts the bytes sent of each name.

    A connection breaks after `most_at_once` bytes, and none of a file is sent once `most_in_all` have been.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            path = checkpoint / self.path.rpartition("/")[2]
            whole = content = path.read_bytes() if path.exists() else b""
            server.authorizations.append(self.headers["Authorization"])
            if wanted := server.knows_ranges and re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers["Range"] or ""):
                content = whole[int(wanted[1]) : int(wanted[2]) + 1]
            self.send_response(206 if wanted else 200 if content else 404)
            self.send_header("Content-Length", str(len(content)))
            self.send_header("ETag", hashlib.sha256(whole).hexdigest())
            self.send_header("X-Repo-Commit", "0" * 40)
            self.end_headers()
            return content

        def do_GET(self):
            name = self.path.rpartition("/")[2]
            content = self.do_HEAD()[: min(server.most_at_once, server.most_in_all - server.downloads[name])]
            server.downloads[name] += len(content)
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.downloads, server.authorizations, server.knows_ranges = Counter(), [], True
        server.most_at_once = server.most_in_all = 10**9
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr("docedit.models.local.hub._CHUNK_BYTES", 500)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()
