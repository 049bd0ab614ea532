"""Turns a dense Granite 4 model into the 8-bit GGUF file that Ollama and llama.cpp both load.

Usage: python to-gguf.py FOLDER OUTPUT

Ollama cannot convert this architecture, and llama.cpp's own converter needs PyTorch.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np

folder, output = map(Path, sys.argv[1:])
config = json.loads((folder / "config.json").read_text())
layers = config["num_hidden_layers"]
heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}


def read_tensors():
    data = np.memmap(folder / "model.safetensors", mode="r")
    start = 8 + int(data[:8].view("<u8")[0])
    for name, entry in json.loads(data[8:start].tobytes()).items():
        if name == "__metadata__":
            continue
        begin, end = entry["data_offsets"]
        # A bfloat16 is the upper half of a float32.
        bits = data[start + begin : start + end].view("<u2").astype("<u4") << 16
        yield name, bits.view("<f4").reshape(entry["shape"])


def as_llama(name, tensor):
    """llama.cpp keeps the gate apart, and the two halves of each rotation side by side."""
    kind = name.split(".")[-2]
    if kind == "input_linear":
        for part, half in zip(("gate", "up"), np.split(tensor, 2)):
            yield name.replace("shared_mlp.input_linear", f"mlp.{part}_proj"), half
    elif kind in heads:
        halves = tensor.reshape(heads[kind], 2, -1, tensor.shape[1])
        yield name, halves.swapaxes(1, 2).reshape(tensor.shape)
    else:
        yield name.replace("shared_mlp.output_linear", "mlp.down_proj"), tensor


writer = gguf.GGUFWriter(output, "granite")
writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
writer.add_block_count(layers)
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["shared_intermediate_size"])
writer.add_head_count(heads["q_proj"])
writer.add_head_count_kv(heads["k_proj"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
writer.add_rope_freq_base(config["rope_theta"])
writer.add_attention_scale(config["attention_multiplier"])
writer.add_embedding_scale(config["embedding_multiplier"])
writer.add_residual_scale(config["residual_multiplier"])
writer.add_logit_scale(config["logits_scaling"])

tokenizer = json.loads((folder / "tokenizer.json").read_text())
vocabulary = tokenizer["model"]["vocab"]
tokens = sorted(vocabulary, key=vocabulary.get)
added = {
    token["content"]: gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
    for token in tokenizer["added_tokens"]
}
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("dbrx")
writer.add_token_list(tokens)
writer.add_token_types([added.get(token, gguf.TokenType.NORMAL) for token in tokens])
gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
writer.add_chat_template((folder / "chat_template.jinja").read_text())

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.GRANITE, layers)
for original in read_tensors():
    for name, tensor in as_llama(*original):
        kind = gguf.GGMLQuantizationType["Q8_0" if tensor.ndim == 2 else "F32"]
        name = names.get_name(name, try_suffixes=[".weight"])
        writer.add_tensor(name, gguf.quantize(tensor, kind), raw_dtype=kind)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
