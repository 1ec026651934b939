"""Compile a model, run it, and print the time of each layer."""

import argparse
import dataclasses
import itertools
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from .._core.arrays import Array
from .._core.description import EntryInfo, TensorInfo
from .._core.errors import OpError
from .._core.loading import load
from .._import.check.given import GivenInputs
from .._import.check.samples import Hints, Sampler
from .compile import add_compile_arguments, compile_as_asked
from .run import add_call_arguments

# How many kinds of made-up inputs the model may refuse.
_MAX_TRIES = 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_compile_arguments(parser)
    add_call_arguments(parser)
    add = parser.add_argument_group("the inputs").add_mutually_exclusive_group().add_argument
    add("--run-with", type=Path, metavar="FILE.npz", help="use these, by name")
    add(
        "--size",
        action="append",
        default=[],
        metavar="DIM=N",
        help="make them up with this size for a dynamic dim, such as batch=32",
    )


def _read_sizes(flags: Sequence[str]) -> dict[str, int]:
    sizes = {}
    for flag in flags:
        name, _, size = flag.rpartition("=")
        if not name or not size.isdecimal():
            raise ValueError(f"write --size DIM=N, as in batch=32, not '{flag}'")
        if name in sizes:
            raise ValueError(f"--size {name} is given twice")
        sizes[name] = int(size)
    return sizes


def _choose_entry(entries: Mapping[str, EntryInfo], name: str) -> EntryInfo:
    if name in entries or (not name and len(entries) == 1):
        return entries[name or next(iter(entries))]
    problem = f"the model has no entry '{name}'" if name else "choose an entry with --function"
    raise ValueError(f"{problem}; there are {list(entries)}")


def _dynamic_dims(inputs: Sequence[TensorInfo]) -> list[str]:
    return list(dict.fromkeys(d for x in inputs for d in x.shape or () if isinstance(d, str)))


def _bind(inputs: Sequence[TensorInfo], sizes: Mapping[str, int]) -> list[TensorInfo]:
    known = _dynamic_dims(inputs)
    if unknown := [name for name in sizes if name not in known]:
        raise ValueError(f"--size {unknown[0]}: the entry's dynamic dims are {known}")
    return [
        dataclasses.replace(
            x, shape=[sizes.get(d, d) if isinstance(d, str) else d for d in x.shape or ()]
        )
        for x in inputs
    ]


def _make_up_inputs(library: Path, entry: EntryInfo, sizes: Mapping[str, int]) -> dict[str, Array]:
    """Returns the first inputs that the model takes, of those that its check would try."""
    inputs = _bind(entry.inputs, sizes)
    if unsized := _dynamic_dims(inputs):
        print(
            f"note: the sizes of {', '.join(unsized)} are made up; "
            f"choose them with --size {unsized[0]}=N or --run-with FILE.npz",
            file=sys.stderr,
        )
    call, sampler = load(library)[entry.name], Sampler(inputs, [], Hints())
    recipes = {sampler.key(recipe): recipe for recipe in sampler.search()}
    refusals = []
    for recipe in itertools.islice(recipes.values(), _MAX_TRIES):
        arrays = dict(sampler.draw(recipe))
        try:
            call(**arrays)
            return arrays
        except (ValueError, OpError) as error:
            refusals.append(error)
    raise ValueError(
        f"the model refuses made-up inputs, so give real ones with --run-with FILE.npz: "
        f"{refusals[0]}"
    )


def run(arguments: argparse.Namespace) -> None:
    from .._runtime import run_files

    # An import is too slow to learn of these mistakes after it.
    if arguments.library and Path(arguments.library).suffix != ".so":
        raise ValueError("only a shared library can be profiled, so -o must end in .so")
    sizes = _read_sizes(arguments.size)
    given = GivenInputs(arguments.run_with, "--run-with") if arguments.run_with else None
    if arguments.verify_with and not given and not sizes:
        given = GivenInputs(arguments.verify_with)

    with tempfile.TemporaryDirectory(prefix="latebind-") as folder:
        library = Path(arguments.library or Path(folder, "libmodel.so"))
        compile_as_asked(arguments, library, profile=True, verify=arguments.verify_with or False)
        entry = _choose_entry(load(library).entries, arguments.function)
        arrays = given.calls([entry])[0].inputs if given else _make_up_inputs(library, entry, sizes)
        inputs = []
        for index, (name, array) in enumerate(arrays.items()):
            np.save(file := Path(folder, f"{index}.npy"), array)
            inputs.append(f"{name}={file}")
        report = run_files(
            library, entry.name, inputs, [], arguments.threads, False, True, arguments.trace
        )
    print(report, end="")
