"""Compiles distilgpt2, and continues each prompt with the likeliest tokens."""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import gpt2
import latebind
import latebind.v1 as tf
import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

REPOSITORY = "distilbert/distilgpt2"
MAX_BATCH = 4


def download(file: str) -> Path:
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(REPOSITORY, file))


def write_weights(checkpoint: Path, path: str) -> None:
    """Renames the weights: a checkpoint joins scopes with dots, where TensorFlow has slashes."""
    names = [variable.name.removesuffix(":0") for variable in tf.global_variables()]
    with safe_open(checkpoint, "numpy") as file:
        save_file({name: file.get_tensor(name.replace("/", ".")) for name in names}, path)


def compile_decoder(config: gpt2.Config, checkpoint: Path, library: Path) -> None:
    with tf.Graph().as_default(), tempfile.NamedTemporaryFile(suffix=".safetensors") as weights:
        ids = tf.placeholder(tf.int64, ["batch", "length"], "ids")
        mask = tf.placeholder(tf.int64, ["batch", "total"], "mask")
        entry = tf.Entry([ids, mask], {"logits": gpt2.predict(ids, mask, config)})
        write_weights(checkpoint, weights.name)
        tf.compile({"predict": entry}, library, weights=weights.name)


def generate(model: Any, prompts: list[list[int]]) -> Iterator[list[int]]:
    """Yields the next token of each text, again and again."""
    length = max(map(len, prompts))
    ids = np.array([[0] * (length - len(prompt)) + prompt for prompt in prompts])
    mask = np.array([[0] * (length - len(prompt)) + [1] * len(prompt) for prompt in prompts])
    while True:
        ids = model(ids, mask)["logits"].argmax(-1, keepdims=True)
        mask = np.hstack([mask, np.ones_like(ids)])
        yield ids[:, 0].tolist()


def check(prompts: list[list[int]], answers: list[list[int]], count: int) -> None:
    import torch
    from transformers import AutoModelForCausalLM

    reference = AutoModelForCausalLM.from_pretrained(REPOSITORY)
    end = reference.config.eos_token_id
    for prompt, answer in zip(prompts, answers, strict=True):
        tokens = reference.generate(torch.tensor([prompt]), max_new_tokens=count, do_sample=False)
        if [token for token in tokens[0, len(prompt) :].tolist() if token != end] != answer:
            sys.exit("Transformers gives another text.")
    print("Transformers gives the same text.")


def main() -> None:
    from tokenizers import Tokenizer

    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("prompts", nargs="*", default=["The best way to learn a language is"], metavar="PROMPT")
    add("--tokens", type=int, default=40, help="how many to add to each prompt")
    add("--library", type=Path, default=Path("build/libgpt2.so"), help="compiled if missing")
    add("--threads", type=int, default=1)
    add("--check", action="store_true", help="compare with Hugging Face's Transformers")
    arguments = parser.parse_args()

    config = json.loads(download("config.json").read_text()) | {"max_batch": MAX_BATCH}
    end = config["eos_token_id"]
    tokenizer = Tokenizer.from_file(str(download("tokenizer.json")))
    prompts = [tokenizer.encode(text).ids or [end] for text in arguments.prompts]
    room = config["n_positions"] - max(map(len, prompts))
    if len(prompts) > MAX_BATCH:
        parser.error(f"the cache has room for {MAX_BATCH} prompts")
    if not 0 < arguments.tokens <= room:
        parser.error(f"--tokens must be at least 1, and the prompt leaves room for {max(room, 0)}")

    if not arguments.library.exists():
        checkpoint, start = download("model.safetensors"), time.perf_counter()
        compile_decoder(config, checkpoint, arguments.library)
        print(f"Compiled {arguments.library} in {time.perf_counter() - start:.1f} s.")
    model = latebind.load(arguments.library, threads=arguments.threads)

    start = time.perf_counter()
    steps = list(islice(generate(model, prompts), arguments.tokens))
    rate = len(steps) * len(prompts) / (time.perf_counter() - start)
    answers = [list(takewhile(lambda x: x != end, text)) for text in zip(*steps, strict=True)]
    for prompt, answer in zip(prompts, answers, strict=True):
        print(tokenizer.decode(prompt + answer), end="\n\n")
    print(f"{rate:.0f} tokens a second.")
    if arguments.check:
        check(prompts, answers, arguments.tokens)


if __name__ == "__main__":
    main()
