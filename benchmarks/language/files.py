"""Makes each side's files from the same checkpoint, and keeps them for the next run."""

import ctypes
import math
import sys
from pathlib import Path
from typing import Any

import chat
import gguf
import llama_cpp
import numpy as np
import smollm2
from compare.prepare import is_stale
from compare.rows import CACHE, OUTPUT
from safetensors import safe_open

FOLDER = CACHE / "language"
# llama.cpp's forms of each precision. Q4_0 leaves the embeddings at 8 bits, unless it is pure.
FORMS = {
    "f32": ["F32"],
    "f16": ["F16"],
    "bf16": ["BF16"],
    "int8": ["Q8_0"],
    "int4": ["Q4_0", "Q4_0-pure"],
}


def count_weights() -> int:
    with safe_open(chat.download("model.safetensors"), "numpy") as file:
        return sum(math.prod(file.get_slice(name).get_shape()) for name in file.offset_keys())


def compile_library(precision: str) -> Path:
    library = OUTPUT / "language" / precision / "libsmollm2.so"
    if is_stale(library, Path(chat.__file__), Path(smollm2.__file__)):
        print(f"Compiling {library}", file=sys.stderr)
        checkpoint = chat.download("model.safetensors")
        chat.compile_decoder(chat.read_config(), checkpoint, library, precision)
    return library


def _interleave_halves(weight: Any, depth: int) -> Any:
    """Transformers rotates the two halves of a head together, and llama.cpp rotates neighbours."""
    return weight.reshape(-1, 2, depth // 2, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)


def _write_floats(path: Path) -> None:
    config = chat.read_config()
    depth = config["hidden_size"] // config["num_attention_heads"]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_vocab_size(config["vocab_size"])
    writer.add_tokenizer_model("none")  # Both sides are given the same ids.
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with safe_open(chat.download("model.safetensors"), "numpy") as file:
        for name in file.offset_keys():
            weight = file.get_tensor(name).astype(np.float32)
            if name.endswith(("q_proj.weight", "k_proj.weight")):
                weight = _interleave_halves(weight, depth)
            writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weight)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _quantize(form: str, path: Path) -> None:
    options = llama_cpp.llama_model_quantize_default_params()
    options.ftype = getattr(llama_cpp, f"LLAMA_FTYPE_MOSTLY_{form.removesuffix('-pure')}")
    options.pure = form.endswith("-pure")
    if llama_cpp.llama_model_quantize(bytes(write_gguf("F32")), bytes(path), ctypes.byref(options)):
        sys.exit(f"llama.cpp cannot quantize to {form}")


def write_gguf(form: str) -> Path:
    path = FOLDER / f"{form}.gguf"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        if form == "F32":
            _write_floats(partial)
        else:
            _quantize(form, partial)
        partial.rename(path)
    return path
