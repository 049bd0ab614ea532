"""fetch_whisper.py PACKAGES MODEL TARGET

Fetches a Whisper model as OpenAI publishes it, and saves it in CTranslate2's format at 8 bits.
CTranslate2's own converter would need PyTorch, which is ten times the size of all the rest.
"""

import json
import shutil
import sys
from pathlib import Path

packages, model, target = sys.argv[1:]
sys.path.insert(0, packages)

from ctranslate2.converters.utils import fuse_linear
from ctranslate2.specs import WhisperSpec
from ctranslate2.specs.common_spec import LinearSpec
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

SECONDS_PER_TIME_TOKEN = 0.02


def fetch(name):
    if Path(model).is_absolute():
        return Path(model, name)
    return Path(hf_hub_download(model, name))


config = json.loads(fetch("config.json").read_text())
generation = json.loads(fetch("generation_config.json").read_text())
weights = load_file(fetch("model.safetensors"))


def fill(part, name):
    part.weight = weights[f"{name}.weight"]
    if f"{name}.bias" in weights:
        part.bias = weights[f"{name}.bias"]
    return part


def fill_norm(part, name):
    part.gamma, part.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]


def fill_attention(part, name, groups):
    for linear, letters in zip(part.linear, groups):
        fuse_linear(linear, [fill(LinearSpec(), f"{name}.{letter}_proj") for letter in letters])
    fill(part.linear[-1], f"{name}.out_proj")
    fill_norm(part.layer_norm, f"{name}_layer_norm")


spec = WhisperSpec(
    config["encoder_layers"],
    config["encoder_attention_heads"],
    config["decoder_layers"],
    config["decoder_attention_heads"],
)
for half, prefix in (spec.encoder, "model.encoder"), (spec.decoder, "model.decoder"):
    half.position_encodings.encodings = weights[f"{prefix}.embed_positions.weight"]
    fill_norm(half.layer_norm, f"{prefix}.layer_norm")
    for number, layer in enumerate(half.layer):
        name = f"{prefix}.layers.{number}"
        fill_attention(layer.self_attention, f"{name}.self_attn", ["qkv"])
        if half is spec.decoder:
            fill_attention(layer.attention, f"{name}.encoder_attn", ["q", "kv"])
        fill(layer.ffn.linear_0, f"{name}.fc1")
        fill(layer.ffn.linear_1, f"{name}.fc2")
        fill_norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
fill(spec.encoder.conv1, "model.encoder.conv1")
fill(spec.encoder.conv2, "model.encoder.conv2")
fill(spec.decoder.embeddings, "model.decoder.embed_tokens")
fill(spec.decoder.projection, "model.decoder.embed_tokens")

ids = Tokenizer.from_file(str(fetch("tokenizer.json"))).get_vocab()
tokens = sorted(ids, key=ids.get)
times = range(config["vocab_size"] - len(tokens))
spec.register_vocabulary(tokens + [f"<|{step * SECONDS_PER_TIME_TOKEN:.2f}|>" for step in times])
spec.config.suppress_ids = generation["suppress_tokens"]
spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
spec.config.alignment_heads = generation.get("alignment_heads", [])

spec.validate()
spec.optimize(quantization="int8")
Path(target).mkdir()
spec.save(target)
for name in "tokenizer.json", "preprocessor_config.json":
    shutil.copyfile(fetch(name), Path(target, name))
