"""Writes a SmolLM2 checkpoint as an 8-bit GGUF file, which llama.cpp can serve.

Usage: to-gguf.py CHECKPOINT_FOLDER OUTPUT_FILE

llama.cpp's own converter is not part of its conda package, and needs PyTorch.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np

QUANTIZED = gguf.GGMLQuantizationType.Q8_0


def read_tensors(file):
    """Yields each tensor of a safetensors file, widened from bfloat16, which NumPy lacks."""
    content = np.memmap(file, mode="r")
    start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(bytes(content[8:start]))
    header.pop("__metadata__", None)
    for name, tensor in header.items():
        if tensor["dtype"] != "BF16":
            sys.exit(f"{name} is {tensor['dtype']}, and only BF16 can be converted.")
        first, last = tensor["data_offsets"]
        halves = np.asarray(content[start + first : start + last]).view("<u2")
        yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(tensor["shape"])


def interleave_rotary_pairs(weights, head_size):
    """The checkpoint rotates row i of a head with row i + half. llama.cpp rotates neighbours."""
    halves = weights.reshape(-1, 2, head_size // 2, weights.shape[1])
    return halves.swapaxes(1, 2).reshape(weights.shape)


def add_dimensions(writer, config):
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer, config, tokenizer):
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def add_tensors(writer, config, file):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, weights in read_tensors(file):
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            weights = interleave_rotary_pairs(weights, head_size)
        target = names.get_name(name, try_suffixes=[".weight"])
        if weights.ndim == 1:
            writer.add_tensor(target, weights)
        else:
            writer.add_tensor(target, gguf.quantize(weights, QUANTIZED), raw_dtype=QUANTIZED)


def convert(folder, output):
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(output, "llama")
    add_dimensions(writer, config)
    add_tokenizer(writer, config, json.loads((folder / "tokenizer.json").read_bytes()))
    add_tensors(writer, config, folder / "model.safetensors")
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(Path(sys.argv[1]), sys.argv[2])
