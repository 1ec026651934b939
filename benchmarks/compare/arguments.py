"""The command line of `benchmarks/run`, and the files of models that it may name."""

import argparse
import os
import re
import shlex
from pathlib import Path

from .rows import ROWS, Row, row_of_path
from .runtimes import PEERS

SUMMARY = "Times Latebind beside ONNX Runtime, LiteRT, OpenVINO, TensorFlow, XLA and IREE."


def _add_row_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "rows",
        nargs="*",
        metavar="ROW",
        help="the path of an ONNX, TensorFlow or Keras model, or the start of some of these names: "
        + ", ".join(row.name for row in ROWS),
    )
    add(
        "--input",
        action="append",
        default=[],
        metavar="NAME=DIMS",
        help="an input of a path's model, and the shape to time; without it, dynamic dims are 1",
    )
    add("--output", action="append", default=[], metavar="NAME", help="an output of that model")
    add(
        "--values",
        type=Path,
        metavar="FILE.npz",
        help="the inputs to time, by name; --input then means what it does to `latebind import`",
    )
    add("--title", help="what the tables call that model")


def _read_model(parser: argparse.ArgumentParser, path: Path, given: argparse.Namespace) -> Row:
    if not path.exists():
        parser.error(f"'{path}' is neither a row nor a path")
    if given.values and not given.values.is_file():
        parser.error(f"there is no file '{given.values}'")
    if path.suffix == ".onnx" and (not given.values or given.output):
        parser.error("an ONNX file needs --values, and takes no --output")
    shapes = {}
    for text in [] if given.values else given.input:
        name, _, dims = text.rpartition("=")
        if not name or not re.fullmatch(r"\d+(,\d+)*", dims):
            parser.error(f"'{text}' is not like x=32,784")
        shapes[name] = [int(dim) for dim in dims.split(",")]
    flags = [f"--input={text}" for text in shapes or given.input]
    flags += [f"--output={name}" for name in given.output]
    return row_of_path(path, given.title or path.name, shapes, flags, given.values)


def _read_rows(parser: argparse.ArgumentParser, given: argparse.Namespace) -> list[Row]:
    rows = []
    for word in given.rows:
        named = [row for row in ROWS if row.name == word]
        named = named or [row for row in ROWS if row.name.startswith(word)]
        rows += named or [_read_model(parser, Path(word), given)]
    return rows


def _read_list(path: Path) -> list[Row]:
    rows = []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        parser = argparse.ArgumentParser(f"{path}:{number}", argparse.SUPPRESS, add_help=False)
        _add_row_arguments(parser)
        rows += _read_rows(parser, parser.parse_args(shlex.split(line, comments=True)))
    return rows


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("benchmarks/run", description=SUMMARY)
    _add_row_arguments(parser)
    add = parser.add_argument
    add("--list", type=Path, metavar="FILE", help="more rows: each line has a ROW and its flags")
    add("--threads", nargs="+", type=int, default=[2], metavar="N", help="besides 1; default: 2")
    add("--peers", nargs="*", choices=PEERS, default=list(PEERS), help="default: all")
    add("--quick", action="store_true", help="only each row's fastest peer of earlier runs")
    add("--reimport", action="store_true", help="import the models into Latebind again")
    add("--publish", action="store_true", help="--reimport, and write the figures into the docs")
    arguments = parser.parse_args()

    rows = _read_rows(parser, arguments)
    if arguments.list:
        if not arguments.list.is_file() or not (listed := _read_list(arguments.list)):
            parser.error(f"'{arguments.list}' is not a file with a row in it")
        rows += listed
    cores = len(os.sched_getaffinity(0))
    if not all(1 <= threads <= cores for threads in arguments.threads):
        parser.error(f"--threads must be from 1 to this machine's {cores}")
    if arguments.publish and (rows or arguments.quick or arguments.peers != list(PEERS)):
        parser.error("--publish takes every row and every peer")
    arguments.rows = list({row.name: row for row in rows or ROWS}.values())
    # A peer may be at its best with one thread.
    arguments.threads = sorted({1, *arguments.threads})
    return arguments
