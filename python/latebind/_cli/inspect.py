"""Print the entries and variables of a model or a compiled library."""

import argparse
import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from .._core.description import EntryInfo, VariableInfo, read_description
from .._import.errors import ChoiceNeeded
from .._import.options import read_options
from .._import.source import IMPORTED_FORMATS, find_importer, open_source
from .dot import draw
from .progress import progress
from .source import add_source_arguments, read_flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source_arguments(parser, f"a compiled .so, a .mlir file, {IMPORTED_FORMATS}")
    parser.add_argument("--dot", action="store_true", help="draw the graph, for Graphviz")


def format_bytes(count: float) -> str:
    for unit in ("B", "KiB", "MiB"):
        if count < 1024:
            return f"{count:.{0 if unit == 'B' else 1}f} {unit}"
        count /= 1024
    return f"{count:.1f} GiB"


def _count(variable: VariableInfo) -> int | None:
    sizes = [size for size in variable.shape or () if isinstance(size, int)]
    return math.prod(sizes) if sizes == variable.shape else None


def _size(variables: Sequence[VariableInfo]) -> str:
    if any(_count(variable) is None for variable in variables):
        return "unshaped"
    # A model that does not compile may have strings, or quantized types.
    if any(variable.dtype not in np.sctypeDict for variable in variables):
        return ""
    return format_bytes(sum((_count(v) or 0) * np.dtype(v.dtype).itemsize for v in variables))


def _marks(variable: VariableInfo) -> str:
    kind = "state" if variable.is_state else "replaceable weight"
    return ", ".join(["shared"] * variable.is_shared + [kind] * variable.is_mutable)


@dataclass
class _Folder:
    """The variables whose names begin alike."""

    own: VariableInfo | None = None
    under: list[VariableInfo] = field(default_factory=list)
    children: dict[str, "_Folder"] = field(default_factory=dict)

    def rows(self, indent: str = "") -> Iterator[tuple[str, str, str, str]]:
        for position, (name, child) in enumerate(self.children.items(), 1):
            is_last = position == len(self.children)
            label = indent + ("`-- " if is_last else "|-- ") + name
            if own := child.own:
                yield label, own.type, _size([own]), _marks(own)
            else:
                yield label, "", _size(child.under), ""
            yield from child.rows(indent + ("    " if is_last else "|   "))


# Deeper names are shown whole from here on.
_MAX_DEPTH = 32


def _print_variables(variables: Sequence[VariableInfo]) -> None:
    root = _Folder()
    for variable in variables:
        folder = root
        for part in variable.name.split("/", _MAX_DEPTH):
            folder = folder.children.setdefault(part, _Folder())
            folder.under.append(variable)
        folder.own = variable

    counts = [_count(variable) for variable in variables]
    total = "" if None in counts else f"{sum(filter(None, counts)):,} elements, "
    print(f"Variables: {len(variables)}" + (f" ({total}{_size(variables)})" if variables else ""))
    rows = list(root.rows())
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, type, size, marks in rows:
        print(f"  {name:{widths[0]}}  {type:{widths[1]}}  {size:>{widths[2]}}  {marks}".rstrip())


def _print(
    entries: Sequence[EntryInfo], variables: Sequence[VariableInfo], signatures: Sequence[str]
) -> None:
    if entries:
        print("Entries:", *(textwrap.indent(str(entry), "  ") for entry in entries), sep="\n")
    if signatures:
        print("Other signatures:", *signatures, sep="\n  ")
    _print_variables(variables)


def _is_native(path: Path) -> bool:
    is_linked = path.suffix in (".so", ".dll", ".dylib", ".wasm")
    if is_linked or not path.is_file():
        return is_linked
    with path.open("rb") as file:
        return file.read(8).startswith((b"\x7fELF", b"!<arch>\n"))


def _print_outline(arguments: argparse.Namespace, problem: ChoiceNeeded) -> None:
    """Shows what an imported model has, since that is how users learn where to cut it."""
    importer = find_importer(arguments.model)
    assert importer
    with importer.running():
        model = importer.load(read_options(read_flags(arguments)))
        entries, variables = importer.outline(model)
    _print(entries, variables, importer.other_signatures(model))
    print(f"It does not compile as it stands: {problem}")


def run(arguments: argparse.Namespace) -> None:
    try:
        _inspect(arguments)
    except ChoiceNeeded as problem:
        if arguments.dot:
            raise
        _print_outline(arguments, problem)


def _inspect(arguments: argparse.Namespace) -> None:
    flags, signatures = read_flags(arguments), []
    if _is_native(Path(arguments.model)):
        from .._runtime import open_library

        flags.refuse(vars(flags), "does not apply to a library, which is already compiled")
        description, graphs = open_library(arguments.model).describe(), None
    else:
        from .._compiler import inspect

        with progress("Reading"):
            source = open_source(arguments.model, flags)
            description, graphs = inspect(source.build(), source.inputs, source.weights)
            signatures = list(source.other_signatures)
    entries, variables = read_description(description)
    if arguments.dot:
        print(*draw(entries, graphs), sep="\n")
    else:
        _print(entries, variables, signatures)
