"""The model that a subcommand is given, and the flags that say how to read it."""

import argparse
import dataclasses
from pathlib import Path
from typing import Any

from .._import.options import Flags, Training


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


def add_training_arguments(parser: argparse.ArgumentParser) -> Any:
    """Returns their group."""
    group = parser.add_argument_group("training")
    add = group.add_argument
    add("--train", action="store_true", help="add the entry train(x, y) -> loss, for one step")
    choice: dict[str, Any] = {"default": "", "metavar": "NAME[,KEY=VALUE...]"}
    add("--loss", **choice, help="by Keras's name, such as mse (default: a Keras file's own)")
    add("--optimizer", **choice, help="such as sgd,momentum=0.9 (default: a Keras file's own)")
    add("--learning-rate", type=float, metavar="RATE", help="replaces the optimizer's own")
    add(
        "--train-variables",
        action="append",
        default=[],
        metavar="REGEX",
        help="train only those that match",
    )
    return group


def read_training(arguments: argparse.Namespace) -> Training | None:
    return Training(
        arguments.loss, arguments.optimizer, arguments.learning_rate, arguments.train_variables
    ).if_asked(arguments.train)


def read_flags(arguments: argparse.Namespace, training: Training | None = None) -> Flags:
    given: dict[str, Any] = vars(arguments) | {"training": training}
    return Flags(*(given[field.name] for field in dataclasses.fields(Flags)))
