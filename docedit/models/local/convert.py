"""Converts a SmolLM2 or SmolLM3 checkpoint (BF16 safetensors) to a Q8_0 GGUF while it is downloaded.

The checkpoint is never stored. Each tensor is converted and written while the next one arrives.
"""

import json
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any, BinaryIO

import gguf
import numpy as np
from numpy.typing import NDArray

from docedit.models.base import OnProgress, Progress
from docedit.models.local.hub import HubFile

# llama.cpp's name for the way that each architecture splits text into words.
_PRE_TOKENIZERS = {"llama": "smollm", "smollm3": "smaug-bpe"}
_ROWS_AT_A_TIME = 64
# Q8_0 stores 32 weights in 34 bytes, where BF16 takes 64.
SIZE_RATIO = 34 / 64


@dataclass(frozen=True)
class _Tensor:
    file: HubFile
    name: str
    shape: tuple[int, ...]
    # In the file.
    start: int
    end: int

    @property
    def stored_as(self) -> gguf.GGMLQuantizationType:
        return gguf.GGMLQuantizationType.Q8_0 if len(self.shape) > 1 else gguf.GGMLQuantizationType.F32

    @property
    def stored_size(self) -> int:
        return math.prod(gguf.quant_shape_to_byte_shape(self.shape, self.stored_as))

    @property
    def padded_size(self) -> int:
        return gguf.GGUFWriter.ggml_pad(self.stored_size, gguf.GGUF_DEFAULT_ALIGNMENT)


def convert(files: Mapping[str, HubFile], target: Path, on_progress: OnProgress) -> None:
    """`files` is the checkpoint, by name. The tensors that an interrupted run left in `target` are kept."""
    config = json.loads(_read(files["config.json"]))
    tensors = [tensor for name in files if name.endswith(".safetensors") for tensor in _list_tensors(files[name])]
    header = _header(files, config, tensors, target.with_suffix(".header"))
    with target.open("ab+") as file, ThreadPoolExecutor(1) as thread:
        kept = _keep_finished(file, header, tensors)
        writing = thread.submit(lambda: None)
        for tensor, data in _downloaded(tensors, kept, on_progress):
            writing.result()
            writing = thread.submit(_write, file, tensor, data, config)
        writing.result()


def _read(file: HubFile, start: int = 0, end: int | None = None) -> bytes:
    return b"".join(file.chunks(start, end or file.size))


def _list_tensors(file: HubFile) -> list[_Tensor]:
    # The safetensors library cannot hand BF16 to numpy. The format is a length, a JSON header, then the data.
    data_start = 8 + int.from_bytes(_read(file, 0, 8), "little")
    header = json.loads(_read(file, 8, data_start))
    header.pop("__metadata__", None)
    tensors = (
        _Tensor(file, name, tuple(at["shape"]), *(data_start + offset for offset in at["data_offsets"]))
        for name, at in header.items()
    )
    return sorted(tensors, key=lambda tensor: tensor.start)


def _header(files: Mapping[str, HubFile], config: dict[str, Any], tensors: Sequence[_Tensor], scratch: Path) -> bytes:
    """All that stands before the first tensor. The library can only write it to a new file."""
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with closing(gguf.GGUFWriter(scratch, config["model_type"])) as writer:
        _describe_network(writer, config)
        _describe_tokenizer(writer, files, config)
        for tensor in tensors:
            name = names[tensor.name.removesuffix(".weight")] + ".weight"
            writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), tensor.stored_size, tensor.stored_as)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
    header = scratch.read_bytes()
    return header + bytes(-len(header) % gguf.GGUF_DEFAULT_ALIGNMENT)


def _keep_finished(file: BinaryIO, header: bytes, tensors: Sequence[_Tensor]) -> int:
    """Cut the file after the last tensor that is known to be on the disk, and say how many those are."""
    file.seek(0)
    if file.read(len(header)) != header:
        file.truncate(0)
        file.write(header)
    size = file.seek(0, os.SEEK_END)
    edges = list(accumulate((tensor.padded_size for tensor in tensors), initial=len(header)))
    # A tensor is synced before the next is begun, so only the last one can have been harmed by a power cut.
    kept = sum(end < size for end in edges[1:-1])
    file.truncate(edges[kept])
    return kept


def _downloaded(tensors: Sequence[_Tensor], kept: int, on_progress: OnProgress) -> Iterator[tuple[_Tensor, bytearray]]:
    """Those after the first `kept`, with one request for each file."""
    done, total = (sum(tensor.end - tensor.start for tensor in some) for some in (tensors[:kept], tensors))
    for file, group in groupby(tensors[kept:], lambda tensor: tensor.file):
        wanted, data = list(group), bytearray()
        with closing(file.chunks(wanted[0].start, wanted[-1].end)) as chunks:
            for tensor in wanted:
                while len(data) < (size := tensor.end - tensor.start):
                    data += (chunk := next(chunks))
                    done += len(chunk)
                    on_progress(Progress("Downloading and converting the model", done, total, "bytes"))
                rest = data[size:]
                del data[size:]
                yield tensor, data
                data = rest


def _write(file: BinaryIO, tensor: _Tensor, data: bytearray, config: dict[str, Any]) -> None:
    bits = np.frombuffer(data, "<u2").reshape(tensor.shape)
    file.write(_quantized(_in_rotary_order(tensor.name, bits, config)).data)
    file.write(bytes(tensor.padded_size - tensor.stored_size))
    file.flush()
    os.fsync(file.fileno())


def _as_floats(bits: NDArray[np.uint16]) -> NDArray[np.float32]:
    # A BF16 is the top half of a float32.
    return np.left_shift(bits, 16, dtype=np.uint32).view(np.float32)


def _quantized(bits: NDArray[np.uint16]) -> NDArray[Any]:
    """Vectors stay floats. A matrix is widened a few rows at a time, so that it stays in the processor's cache."""
    if bits.ndim == 1:
        return _as_floats(bits)
    parts = (_as_floats(bits[row : row + _ROWS_AT_A_TIME]) for row in range(0, len(bits), _ROWS_AT_A_TIME))
    return np.concatenate([gguf.quantize(part, gguf.GGMLQuantizationType.Q8_0) for part in parts])


def _in_rotary_order(name: str, values: NDArray[np.uint16], config: dict[str, Any]) -> NDArray[np.uint16]:
    """The checkpoint rotates row i of a head with row i + half; llama.cpp rotates neighbouring rows."""
    if name.endswith("q_proj.weight"):
        heads = config["num_attention_heads"]
    elif name.endswith("k_proj.weight"):
        heads = config["num_key_value_heads"]
    else:
        return values
    return values.reshape(heads, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)


def _describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])


def _describe_tokenizer(writer: gguf.GGUFWriter, files: Mapping[str, HubFile], config: dict[str, Any]) -> None:
    tokenizer = json.loads(_read(files["tokenizer.json"]))
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.get)
    types = {
        token["content"]: gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
        for token in tokenizer["added_tokens"]
    }
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_PRE_TOKENIZERS[config["model_type"]])
    writer.add_token_list(tokens)
    writer.add_token_types([types.get(token, gguf.TokenType.NORMAL) for token in tokens])
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    if template := files.get("chat_template.jinja"):
        # With today's date in it, every saved prompt would have to be read again each day.
        writer.add_chat_template(_read(template).decode().replace('strftime_now("%d %B %Y")', '"01 July 2025"'))
    else:
        writer.add_chat_template(json.loads(_read(files["tokenizer_config.json"]))["chat_template"])
