"""Convert another framework's model to .mlir and .safetensors, which need no Python."""

import argparse
import shlex
from pathlib import Path

from .._core.export import save_model
from .._import.onnx.model import OnnxModel, is_onnx
from .._import.overwriting import refuse_overwriting
from .._import.source import IMPORTED_FORMATS, find_importer
from .._import.stages import import_model
from .progress import progress
from .source import add_source_arguments, add_training_arguments, read_flags, read_training


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source_arguments(parser, IMPORTED_FORMATS)
    add_training_arguments(parser)
    parser.add_argument(
        "-o", dest="path", type=Path, required=True, metavar="NAME.mlir", help="the file to write"
    )


def run(arguments: argparse.Namespace) -> None:
    path = arguments.path
    if path.suffix != ".mlir":
        raise ValueError(f"'{path}' must end in .mlir")
    flags, model = read_flags(arguments, read_training(arguments)), arguments.model
    importer = None if is_onnx(model) else find_importer(model)
    if not importer and not is_onnx(model):
        raise ValueError(f"'{model}' is not {IMPORTED_FORMATS}")
    outputs = [path, path.with_suffix(".safetensors")]
    refuse_overwriting(outputs, model, arguments.weights, arguments.custom_objects)
    with progress("Importing"):
        imported = import_model(importer, flags) if importer else None
        source = imported.exportable if imported else OnnxModel(Path(model), flags)
        built, arrays = source.build_for(path)
        if flags.training and not (imported and imported.original.open_trainer):
            from .._compiler import add_training

            add_training(built, flags.training)
        files = save_model(built, arrays, path)
    print("Wrote", " and ".join(map(str, files)))
    library = path.with_name(f"lib{path.stem}.so")
    print("Compile it with:", shlex.join(["latebind-compile", str(path), "-o", str(library)]))
