"""Compile a model to a native library and a C header."""

import argparse
import sys
from pathlib import Path
from typing import Any

from .._compile import compile
from .._core.export import Compiled
from .._core.files import PathLike
from .._import.source import IMPORTED_FORMATS
from .inspect import format_bytes
from .linking import get_link_command
from .progress import progress
from .source import add_source_arguments, add_training_arguments


def add_compile_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the flags that `latebind profile` shares."""
    add_source_arguments(parser, f"a .mlir file, {IMPORTED_FORMATS}")
    add = parser.add_argument
    add(
        "-o",
        dest="library",
        default="",
        metavar="libNAME.so",
        help="the .so, .dll, .dylib, .wasm, .a or .o to write",
    )
    add("--seed", type=int, default=0, metavar="N", help="the seed of random initializers")
    add(
        "--keep-variables",
        action="append",
        nargs="?",
        const="",
        default=[],
        metavar="REGEX",
        help="leave all variables, or those that match, replaceable",
    )
    add(
        "--cpu",
        action="append",
        default=[],
        metavar="CPU[,CPU...]",
        help="the CPUs to make code for, such as x86-64-v3 (default: this)",
    )
    add("--target", default="", metavar="TRIPLE", help="such as aarch64-linux-gnu (default: this)")
    add("--small", action="store_true", help="favour size, and leave out the text of messages")
    add("--plain-loops", action="store_true", help="skip all tuning, for a slow reference")
    add = parser.add_argument_group("a lower precision for a float model").add_argument
    add(
        "--precision",
        default="f32",
        choices=["f32", "f16", "bf16", "int8", "int4"],
        help="what to store its weights in",
    )
    add("--calibrate", type=Path, metavar="FILE.npz", help="real inputs by name, to measure on")
    add(
        "--keep-precision",
        action="append",
        default=[],
        metavar="REGEX",
        help="the layers and variables that stay as they are",
    )
    add_training_arguments(parser).add_argument(
        "--trained",
        metavar="FILE.safetensors",
        help="new values for some variables, as training has saved",
    )
    title = "the check of an imported model against its own framework"
    add = parser.add_argument_group(title).add_mutually_exclusive_group().add_argument
    add("--no-verify", action="store_true", help="skip it")
    add("--verify-with", type=Path, metavar="FILE.npz", help="use these inputs, by name")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_compile_arguments(parser)
    add = parser.add_argument
    add("--sanitize", choices=["address", "thread"], help="instrument it, for -fsanitize")
    add("--profile", action="store_true", help="let `latebind run --profile` time it by layer")
    add(
        "--emit", default="library", metavar="STAGE", help="stop early, and write the model as text"
    )


def _print_summary(compiled: Compiled, triple: str) -> None:
    from .._compiler import find_target

    library, *others = compiled.files
    print(*compiled.signatures, *filter(None, [compiled.check, compiled.cost]), sep="\n")
    *first, last = f"{library} ({format_bytes(library.stat().st_size)})", *others
    print(f"Wrote {', '.join(map(str, first))} and {last} for {compiled.cpu}")
    # A .wasm file is linked already.
    if library.suffix != ".wasm":
        print(
            f"Link it with: {get_link_command(compiled.files, find_target(triple), compiled.cpu)}"
        )


def compile_as_asked(arguments: argparse.Namespace, library: PathLike, **options: Any) -> Compiled:
    """Compiles with the shared flags, and with more `options` of `compile`."""
    with progress("Compiling"):
        compiled = compile(
            arguments.model,
            library,
            inputs=arguments.input,
            weights=arguments.weights,
            seed=arguments.seed,
            keep_variables=[regex or ".*" for regex in arguments.keep_variables],
            precision=arguments.precision,
            calibrate=arguments.calibrate,
            keep_precision=arguments.keep_precision,
            train=arguments.train,
            loss=arguments.loss,
            optimizer=arguments.optimizer,
            learning_rate=arguments.learning_rate,
            train_variables=arguments.train_variables,
            trained=arguments.trained,
            cpu=arguments.cpu,
            target=arguments.target,
            small=arguments.small,
            plain_loops=arguments.plain_loops,
            outputs=arguments.output,
            constants=arguments.set,
            state=arguments.state,
            cache_length=arguments.cache_length,
            signature=arguments.signature,
            trust_code=arguments.trust_code,
            custom_objects=arguments.custom_objects,
            **options,
        )
    if compiled.initialized:
        from .._runtime import describe_initialized

        print("note:", describe_initialized(compiled.initialized), file=sys.stderr)
    return compiled


def run(arguments: argparse.Namespace) -> None:
    is_library = arguments.emit == "library"
    if is_library and not arguments.library:
        raise ValueError("name the output with -o, as in -o libmodel.so")
    compiled = compile_as_asked(
        arguments,
        arguments.library,
        sanitize=arguments.sanitize,
        profile=arguments.profile,
        emit=arguments.emit,
        verify=arguments.verify_with or not arguments.no_verify,
    )
    if is_library:
        _print_summary(compiled, arguments.target)
