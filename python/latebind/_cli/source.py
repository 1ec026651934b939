"""The model that a subcommand is given, and the flags that say how to read it."""

import argparse
import dataclasses
from pathlib import Path

from .._import.options import Flags


def add_source_arguments(parser: argparse.ArgumentParser, description: str) -> None:
    parser.add_argument("model", metavar="MODEL", help=description)
    parser.add_argument(
        "--input",
        action="append",
        default=[],
        metavar="NAME[=DIMS]",
        help="an input and its shape, such as x=batch,784; in an imported graph, any tensor",
    )
    parser.add_argument(
        "--weights",
        metavar="FILE",
        help="every variable's value: safetensors, .npz, a checkpoint or a Keras file",
    )
    add = parser.add_argument_group("imported models").add_argument
    add("--output", action="append", default=[], metavar="NAME", help="an output: any tensor")
    add(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="make a tensor a constant, such as is_training=false",
    )
    add(
        "--state",
        action="append",
        default=[],
        metavar="INPUT=OUTPUT",
        help="keep an output of an ONNX model as the next call's input; both may have a *",
    )
    add("--cache-length", type=int, default=0, metavar="N", help="the most that it may grow to")
    add(
        "--signature",
        action="append",
        default=[],
        metavar="KEY",
        help="a signature of a SavedModel (default: serving_default) or a LiteRT file (default: "
        "all); repeat it for more entries",
    )
    add("--trust-code", action="store_true", help="run the Python code in a Keras file")
    add("--custom-objects", type=Path, metavar="FILE.py", help="defines a Keras model's own layers")


def read_flags(arguments: argparse.Namespace) -> Flags:
    return Flags(*(getattr(arguments, field.name) for field in dataclasses.fields(Flags)))
