"""Puts Latebind and llama.cpp behind one call, so that the same code measures both."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import chat
import latebind
import llama_cpp
import numpy as np

# Takes the example's `ids`, `start` and `wanted`, and returns the logits.
Predict = Callable[[Any, int, Any], Any]

MAX_BATCH = 512


class Setting(NamedTuple):
    flash_attention: bool
    cache_type: int
    repacks_weights: bool = True


# llama.cpp runs with each of these, and its best speed counts.
SETTINGS = {
    "flash attention": Setting(True, llama_cpp.GGML_TYPE_F16),
    "plain attention": Setting(False, llama_cpp.GGML_TYPE_F16),
    "flash attention, f32 cache": Setting(True, llama_cpp.GGML_TYPE_F32),
    "plain attention, f32 cache": Setting(False, llama_cpp.GGML_TYPE_F32),
    "plain attention, no repacking": Setting(False, llama_cpp.GGML_TYPE_F16, False),
}


@llama_cpp.llama_log_callback  # type: ignore[untyped-decorator]
def _log_errors(level: int, text: bytes, _: object) -> None:
    if level == 4:  # GGML_LOG_LEVEL_ERROR
        sys.stderr.write(text.decode(errors="replace"))


def start_llama_cpp() -> None:
    llama_cpp.llama_log_set(_log_errors, None)
    llama_cpp.llama_backend_init()


def open_latebind(path: Path, threads: int) -> Predict:
    model = latebind.load(path, threads=threads)
    return lambda ids, start, wanted: model(ids, start, wanted)["logits"]


@contextlib.contextmanager
def open_llama_cpp(path: Path, threads: int, setting: Setting) -> Iterator[Predict]:
    loading = llama_cpp.llama_model_default_params()
    loading.use_extra_bufts = setting.repacks_weights
    model = llama_cpp.llama_model_load_from_file(bytes(path), loading)
    options = llama_cpp.llama_context_default_params()
    options.n_ctx = chat.CACHE_LENGTH
    options.n_batch = options.n_ubatch = MAX_BATCH
    options.n_threads = options.n_threads_batch = threads
    options.flash_attn_type = int(setting.flash_attention)
    options.type_k = options.type_v = setting.cache_type
    context = model and llama_cpp.llama_init_from_model(model, options)
    if not context:
        sys.exit(f"llama.cpp cannot load {path}")
    words = llama_cpp.llama_vocab_n_tokens(llama_cpp.llama_model_get_vocab(model))
    batch = llama_cpp.llama_batch_init(MAX_BATCH, 0, 1)
    tokens, positions, has_logits = (
        np.ctypeslib.as_array(x, [MAX_BATCH]) for x in (batch.token, batch.pos, batch.logits)
    )
    for index in range(MAX_BATCH):
        batch.n_seq_id[index], batch.seq_id[index][0] = 1, 0

    def predict(ids: Any, start: int, wanted: Any) -> Any:
        if start == 0:
            llama_cpp.llama_memory_clear(llama_cpp.llama_get_memory(context), False)
        batch.n_tokens = count = len(ids)
        tokens[:count], positions[:count] = ids, range(start, start + count)
        has_logits[:count] = False
        has_logits[wanted] = True
        if status := llama_cpp.llama_decode(context, batch):
            sys.exit(f"llama_decode returned {status}")
        return np.ctypeslib.as_array(llama_cpp.llama_get_logits(context), [len(wanted), words])

    try:
        yield predict
    finally:
        llama_cpp.llama_batch_free(batch)
        llama_cpp.llama_free(context)
        llama_cpp.llama_model_free(model)
