"""Run a compiled model on .npy files."""

import argparse


def add_call_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the flags that `latebind profile` shares."""
    add = parser.add_argument
    add("--function", default="", metavar="NAME", help="the entry, if the model has several")
    add("--threads", type=int, default=1, metavar="N", help="the most threads to use (default: 1)")
    add("--trace", default="", metavar="FILE.json", help="write a profile of one call for Perfetto")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, file = parser.add_argument, "[NAME=]FILE.npy"
    add("library", metavar="LIBRARY.so")
    add("--input", action="append", default=[], metavar=file, help="read an input")
    add("--output", action="append", default=[], metavar=file, help="write an output, not print it")
    add_call_arguments(parser)
    add("--benchmark", action="store_true", help="print how long a call takes")
    add("--profile", action="store_true", help="print the time of each layer")


def run(arguments: argparse.Namespace) -> None:
    from .._runtime import run_files

    printed = run_files(
        arguments.library,
        arguments.function,
        arguments.input,
        arguments.output,
        arguments.threads,
        arguments.benchmark,
        arguments.profile,
        arguments.trace,
    )
    print(printed, end="")
