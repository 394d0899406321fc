"""Converts a SmolLM2 or SmolLM3 checkpoint (BF16 safetensors) to a Q8_0 GGUF, one tensor in memory at a time."""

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

# llama.cpp's name for the way that each architecture splits text into words.
_PRE_TOKENIZERS = {"llama": "smollm", "smollm3": "smaug-bpe"}
_ROWS_AT_A_TIME = 64
# Q8_0 stores 32 weights in 34 bytes, where BF16 takes 64.
SIZE_RATIO = 34 / 64


@dataclass(frozen=True)
class _Tensor:
    file: Path
    name: str
    shape: tuple[int, ...]
    offset: int

    @property
    def stored_as(self) -> gguf.GGMLQuantizationType:
        return gguf.GGMLQuantizationType.Q8_0 if len(self.shape) > 1 else gguf.GGMLQuantizationType.F32


def convert(checkpoint: Path, target: Path, on_progress: OnProgress) -> None:
    config = _read_json(checkpoint / "config.json")
    tensors = [tensor for shard in sorted(checkpoint.glob("*.safetensors")) for tensor in _list_tensors(shard)]
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with closing(gguf.GGUFWriter(target, config["model_type"])) as writer:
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
            writer.write_tensor_data(_quantized(_in_rotary_order(tensor.name, _read_bits(tensor), config)))
            on_progress(Progress("Converting the model", done, len(tensors), "steps"))


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _list_tensors(path: Path) -> list[_Tensor]:
    # The safetensors library cannot hand BF16 to numpy. The format is a length, a JSON header, then the data.
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        data_start = file.tell()
    header.pop("__metadata__", None)
    return [_Tensor(path, name, tuple(at["shape"]), data_start + at["data_offsets"][0]) for name, at in header.items()]


def _read_bits(tensor: _Tensor) -> NDArray[np.uint16]:
    return np.fromfile(tensor.file, "<u2", math.prod(tensor.shape), offset=tensor.offset).reshape(tensor.shape)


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


def _describe_tokenizer(writer: gguf.GGUFWriter, checkpoint: Path, config: dict[str, Any]) -> None:
    tokenizer = _read_json(checkpoint / "tokenizer.json")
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
    template = checkpoint / "chat_template.jinja"
    if template.exists():
        # With today's date in it, every saved prompt would have to be read again each day.
        writer.add_chat_template(template.read_text("utf-8").replace('strftime_now("%d %B %Y")', '"01 July 2025"'))
    else:
        writer.add_chat_template(_read_json(checkpoint / "tokenizer_config.json")["chat_template"])
