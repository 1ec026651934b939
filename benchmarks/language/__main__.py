"""Prepares the files, measures them, and reports."""

import argparse
import contextlib
import json
import os
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import chat
import numpy as np
from compare.prepare import build_harness, host_cpu
from compare.prose import read_prose
from tokenizers import Tokenizer

from . import engines, files
from .measure import Contestant, measure_bandwidth, race
from .perplexity import measure_perplexity
from .report import Line, write_section

WINDOWS, WINDOW_LENGTH = 8, 512
ROUNDS, QUICK_ROUNDS = 7, 3


class File(NamedTuple):
    title: str
    precision: str
    path: Path

    @property
    def is_peer(self) -> bool:
        return self.path.suffix == ".gguf"

    def record(self, threads: int) -> Path:
        """Lists the settings that won the last full run."""
        return self.path.with_suffix(f".fastest-{threads}.json")


def parse_arguments() -> argparse.Namespace:
    summary = "Times SmolLM2 in Latebind and in llama.cpp."
    parser = argparse.ArgumentParser("benchmarks/run --language", description=summary)
    add = parser.add_argument
    add("--precision", nargs="+", choices=files.FORMS, default=["int8", "int4"])
    add("--threads", nargs="+", type=int, default=[1, 2], metavar="N", help="default: 1 2")
    add("--prompt", type=int, default=256, metavar="N", help="its tokens; default: 256")
    add("--tokens", type=int, default=64, metavar="N", help="to decode after it; default: 64")
    add("--no-perplexity", action="store_true")
    add("--no-peer", action="store_true", help="leave out llama.cpp")
    add("--quick", action="store_true", help="fewer rounds, and the best settings of earlier runs")
    arguments = parser.parse_args()
    cores = len(os.sched_getaffinity(0))
    if not all(1 <= threads <= cores for threads in arguments.threads):
        parser.error(f"--threads must be from 1 to this machine's {cores}")
    if not all(1 <= count <= engines.MAX_BATCH for count in (arguments.prompt, arguments.tokens)):
        parser.error(f"--prompt and --tokens must be from 1 to {engines.MAX_BATCH}")
    return arguments


def prepare_files(arguments: argparse.Namespace) -> list[File]:
    prepared = []
    for precision in arguments.precision:
        prepared.append(File(f"Latebind {precision}", precision, files.compile_library(precision)))
        for form in [] if arguments.no_peer else files.FORMS[precision]:
            prepared.append(File(f"llama.cpp {form}", precision, files.write_gguf(form)))
    return prepared


def read_windows() -> Any:
    """Returns pieces of text from all through the prose."""
    ids = Tokenizer.from_file(str(chat.download("tokenizer.json"))).encode(read_prose()).ids
    starts = np.linspace(0, len(ids) - WINDOW_LENGTH, WINDOWS, dtype=int)
    return np.array([ids[start:][:WINDOW_LENGTH] for start in starts], np.int32)


def enter(file: File, threads: int, quick: bool, stack: contextlib.ExitStack) -> list[Contestant]:
    if not file.is_peer:
        return [Contestant("", engines.open_latebind(file.path, threads))]
    record = file.record(threads)
    names = json.loads(record.read_text()) if quick and record.exists() else engines.SETTINGS
    opened = {x: engines.open_llama_cpp(file.path, threads, engines.SETTINGS[x]) for x in names}
    return [Contestant(name, stack.enter_context(engine)) for name, engine in opened.items()]


def main() -> None:
    arguments = parse_arguments()
    engines.start_llama_cpp()
    build_harness()
    prepared, windows = prepare_files(arguments), read_windows()
    prompt, continuation, _ = np.split(
        windows.ravel(), np.cumsum([arguments.prompt, arguments.tokens])
    )
    print(
        f"Measured on {host_cpu()}, with llama-cpp-python {version('llama-cpp-python')}. "
        f"A prompt has {len(prompt)} tokens, and {len(continuation)} are decoded after it.\n"
    )
    perplexities: dict[File, float] = {}
    for threads in arguments.threads:
        lines = []
        with contextlib.ExitStack() as stack:
            entered = [enter(file, threads, arguments.quick, stack) for file in prepared]
            bandwidth = measure_bandwidth(threads)
            best = race(entered, prompt, continuation, QUICK_ROUNDS if arguments.quick else ROUNDS)
            for file, winners in zip(prepared, best, strict=True):
                if not arguments.no_perplexity and file not in perplexities:
                    perplexities[file] = measure_perplexity(winners["prompt"].predict, windows)
                rates = {phase: winner.rate(phase) for phase, winner in winners.items()}
                settings = {phase: winner.setting for phase, winner in winners.items()}
                if file.is_peer and not (arguments.quick and file.record(threads).exists()):
                    file.record(threads).write_text(json.dumps(list(settings.values())))
                size, perplexity = file.path.stat().st_size, perplexities.get(file)
                lines.append(Line(file.title, file.precision, size, rates, settings, perplexity))
        print(write_section(lines, threads, bandwidth, files.count_weights()), flush=True)


if __name__ == "__main__":
    main()
