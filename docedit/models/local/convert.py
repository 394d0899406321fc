"""Converts a SmolLM2 checkpoint (BF16 safetensors) to a Q8_0 GGUF, one tensor in memory at a time."""

import json
import math
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from docedit.models.base import OnProgress, Progress

WEIGHTS = "model.safetensors"
CHECKPOINT_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", WEIGHTS)
# Q8_0 stores 32 weights in 34 bytes, where BF16 takes 64.
SIZE_RATIO = 34 / 64


@dataclass(frozen=True)
class _Tensor:
    name: str
    shape: tuple[int, ...]
    offset: int

    @property
    def stored_as(self) -> gguf.GGMLQuantizationType:
        return gguf.GGMLQuantizationType.Q8_0 if len(self.shape) > 1 else gguf.GGMLQuantizationType.F32


def convert(checkpoint: Path, target: Path, on_progress: OnProgress) -> None:
    config = _read_json(checkpoint / "config.json")
    tensors = _list_tensors(checkpoint / WEIGHTS)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with closing(gguf.GGUFWriter(target, "llama")) as writer:
        _describe_network(writer, config)
        _describe_tokenizer(writer, checkpoint, config)
        for tensor in tensors:
            name = names[tensor.name.removesuffix(".weight")] + ".weight"
            size = math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, tensor.stored_as))
            writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), size, tensor.stored_as)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for done, tensor in enumerate(tensors, 1):
            values = _in_rotary_order(tensor.name, _read_values(checkpoint / WEIGHTS, tensor), config)
            writer.write_tensor_data(gguf.quantize(values, tensor.stored_as))
            on_progress(Progress("Converting the model", done, len(tensors), "steps"))


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _list_tensors(path: Path) -> list[_Tensor]:
    # The safetensors library cannot hand BF16 to numpy. The format is a length, a JSON header, then the data.
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        data_start = file.tell()
    header.pop("__metadata__", None)
    return [_Tensor(name, tuple(at["shape"]), data_start + at["data_offsets"][0]) for name, at in header.items()]


def _read_values(path: Path, tensor: _Tensor) -> NDArray[np.float32]:
    # A BF16 is the top half of a float32.
    bits = np.fromfile(path, "<u2", math.prod(tensor.shape), offset=tensor.offset).astype(np.uint32)
    bits <<= 16
    return bits.view(np.float32).reshape(tensor.shape)


def _in_rotary_order(name: str, values: NDArray[np.float32], config: dict[str, Any]) -> NDArray[np.float32]:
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


def _describe_tokenizer(writer: gguf.GGUFWriter, checkpoint: Path, config: dict[str, Any]) -> None:
    tokenizer = _read_json(checkpoint / "tokenizer.json")
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(_read_json(checkpoint / "tokenizer_config.json")["chat_template"])
