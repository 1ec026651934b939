"""Compiles SmolLM2-135M-Instruct, and answers each message with the likeliest tokens."""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import latebind
import latebind.v1 as tf
import ml_dtypes  # noqa: F401  # Teaches NumPy the checkpoint's bfloat16.
import numpy as np
import smollm2
from safetensors import safe_open
from safetensors.numpy import save_file

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
CACHE_LENGTH = 2048
PRECISIONS = ["f32", "f16", "bf16", "int8", "int4"]
SYSTEM = "You are a helpful AI assistant named SmolLM, trained by Hugging Face"


def download(file: str) -> Path:
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(REPOSITORY, file))


def read_config() -> smollm2.Config:
    return {**json.loads(download("config.json").read_text()), "cache_length": CACHE_LENGTH}


def build_entry(config: smollm2.Config) -> Any:
    ids = tf.placeholder(tf.int32, ["length"], "ids")
    start = tf.placeholder(tf.int32, [], "start")
    wanted = tf.placeholder(tf.int32, ["count"], "wanted")
    logits = smollm2.SmolLM2("model", config)(ids, start, wanted)
    return tf.Entry([ids, start, wanted], {"logits": logits})


def write_weights(checkpoint: Path, path: str) -> None:
    """Widens and renames the weights: a checkpoint has dots where TensorFlow has slashes."""
    names = [variable.name.removesuffix(":0") for variable in tf.global_variables()]
    with safe_open(checkpoint, "numpy") as file:
        save_file({x: file.get_tensor(x.replace("/", ".")).astype(np.float32) for x in names}, path)


def compile_decoder(
    config: smollm2.Config, checkpoint: Path, library: Path, precision: str = "f32"
) -> None:
    options: dict[str, Any] = {} if precision == "f32" else {"precision": precision}
    with tf.Graph().as_default(), tempfile.NamedTemporaryFile(suffix=".safetensors") as weights:
        entry = build_entry(config)
        write_weights(checkpoint, weights.name)
        tf.compile({"predict": entry}, library, weights=weights.name, **options)


def generate(model: Any, ids: list[int], start: int, end: int) -> Iterator[int]:
    """Reads `ids` into the text at `start`, and yields the tokens that follow, up to `end`."""
    while (token := int(model(ids, start, [len(ids) - 1])["logits"].argmax())) != end:
        yield token
        ids, start = [token], start + len(ids)


def spell_turn(role: str, text: str) -> str:
    return f"<|im_start|>{role}\n{text}<|im_end|>\n"


class Chat:
    """A conversation, which the model's cache holds."""

    def __init__(self, model: Any, tokenizer: Any, config: smollm2.Config) -> None:
        self.model, self.tokenizer, self.config = model, tokenizer, config
        self.ids = self.encode(spell_turn("system", SYSTEM))
        # How many of the ids are certain to be in the cache.
        self.known = 0

    def encode(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text).ids)

    def answer(self, message: str, limit: int) -> Iterator[int]:
        self.ids += self.encode(spell_turn("user", message) + "<|im_start|>assistant\n")
        room = self.config["cache_length"] - len(self.ids)
        if room <= 0:
            sys.exit(f"The conversation fills the cache's {self.config['cache_length']} tokens.")
        tokens = generate(
            self.model, self.ids[self.known :], self.known, self.config["eos_token_id"]
        )
        for token in islice(tokens, min(limit, room)):
            self.known = len(self.ids)
            self.ids.append(token)
            yield token
        self.ids += self.encode("<|im_end|>\n")


def check(model: Any, ids: list[int]) -> None:
    import torch
    from transformers import AutoModelForCausalLM

    ids = ids[:CACHE_LENGTH]
    reference = AutoModelForCausalLM.from_pretrained(REPOSITORY, dtype=torch.float32)
    expected = reference(torch.tensor([ids])).logits[0].detach().numpy()
    difference = np.abs(model(ids, 0, list(range(len(ids))))["logits"] - expected).max()
    print(f"The largest difference from the logits of Transformers is {difference:.1e}.")
    if not difference < 2e-3:
        sys.exit("That is too large.")


def read_messages() -> Iterator[str]:
    try:
        while True:
            yield input("> ")
    except (EOFError, KeyboardInterrupt):
        print()


def main() -> None:
    from tokenizers import Tokenizer
    from tokenizers.decoders import DecodeStream

    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("messages", nargs="*", metavar="MESSAGE", help="default: each line of standard input")
    add("--precision", choices=PRECISIONS, default="f32")
    add("--tokens", type=int, default=256, help="the most that an answer may have")
    add("--folder", type=Path, help="of the library, which is compiled if missing")
    add("--threads", type=int, default=1)
    add("--check", action="store_true", help="compare with Hugging Face's Transformers")
    arguments = parser.parse_args()
    if arguments.tokens < 1:
        parser.error("--tokens must be at least 1")
    if arguments.check and arguments.precision != "f32":
        parser.error("--check is only for f32")

    config = read_config()
    library = (arguments.folder or Path("build/smollm2", arguments.precision)) / "libsmollm2.so"
    if not library.exists():
        checkpoint, start = download("model.safetensors"), time.perf_counter()
        compile_decoder(config, checkpoint, library, arguments.precision)
        print(f"Compiled {library} in {time.perf_counter() - start:.1f} s.", file=sys.stderr)
    tokenizer = Tokenizer.from_file(str(download("tokenizer.json")))
    chat = Chat(latebind.load(library, threads=arguments.threads), tokenizer, config)

    for message in arguments.messages or read_messages():
        # A character may take several tokens.
        stream = DecodeStream(skip_special_tokens=True)
        for token in chat.answer(message, arguments.tokens):
            print(stream.step(tokenizer, token) or "", end="", flush=True)
        print()
    if arguments.check:
        check(chat.model, chat.ids)


if __name__ == "__main__":
    main()
