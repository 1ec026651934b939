"""Convert a TensorFlow or Keras model to .mlir and .safetensors, which need no Python."""

import argparse
import shlex
from pathlib import Path

from .._import.overwriting import refuse_overwriting
from .._import.source import TENSORFLOW_FORMATS, find_importer
from .._import.stages import import_model
from .progress import progress
from .source import add_source_arguments, read_flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source_arguments(parser, TENSORFLOW_FORMATS)
    parser.add_argument(
        "-o", dest="path", type=Path, required=True, metavar="NAME.mlir", help="the file to write"
    )


def run(arguments: argparse.Namespace) -> None:
    path = arguments.path
    if path.suffix != ".mlir":
        raise ValueError(f"'{path}' must end in .mlir")
    importer = find_importer(arguments.model)
    if importer is None:
        raise ValueError(f"'{arguments.model}' is not {TENSORFLOW_FORMATS}")
    outputs = [path, path.with_suffix(".safetensors")]
    refuse_overwriting(outputs, arguments.model, arguments.weights, arguments.custom_objects)
    with progress("Importing"):
        files = import_model(importer, read_flags(arguments)).exportable.save(path)
    print("Wrote", " and ".join(map(str, files)))
    library = path.with_name(f"lib{path.stem}.so")
    print("Compile it with:", shlex.join(["latebind-compile", str(path), "-o", str(library)]))
