"""Times each op alone at two sizes, beside the faster of ONNX Runtime and TensorFlow."""

import compare  # noqa: F401  # isort: skip  # It sets the peers' environment, so it comes first.

import argparse
import ctypes
import dataclasses
import fnmatch
import json
import multiprocessing
import os
import sys

import onnxruntime
from compare.figures import capped_mean, number, table
from compare.rows import OUTPUT
from compare.runtimes import RUNTIMES

from .inputs import Size
from .layers import LAYERS
from .measure import Row, measure
from .prepare import prepare

_COLUMNS = ("latebind", "onnxruntime", "tensorflow")
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def choose_layers() -> list[str]:
    parser = argparse.ArgumentParser("benchmarks/run --sweep", description=__doc__)
    parser.add_argument("patterns", nargs="*", metavar="LAYER", help="a name, or as in 'Resize*'")
    names = []
    for pattern in parser.parse_args().patterns or ["*"]:
        names += fnmatch.filter(LAYERS, pattern) or parser.error(f"no layer is named '{pattern}'")
    return list(dict.fromkeys(names))


def keep_freed_memory() -> None:
    """Otherwise a runtime that allocates its results pays for fresh pages in every call."""
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_MMAP_MAX, 0)
    libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)


def write_report(rows: list[Row]) -> str:
    def cells(row: Row) -> list[str]:
        times = [number(row.seconds[x] * 1e6) if x in row.seconds else "" for x in _COLUMNS]
        return [f"{row.layer}, {row.size}", *times, f"{row.ratio:.2f}x"]

    def mean(of: list[Row]) -> str:
        return f"{capped_mean(row.ratio for row in of):.2f}x"

    header = ["µs a call", *(RUNTIMES[name].title for name in _COLUMNS), "speedup"]
    by_size = [f"{mean([x for x in rows if x.size == size.name])} {size.name}" for size in Size]
    return (
        f"{table(header, map(cells, sorted(rows, key=lambda row: row.ratio)))}\n"
        f"Geometric mean {mean(rows)} over {len(rows)} rows: {', '.join(by_size)}. "
        f"{sum(row.ratio < 0.95 for row in rows)} rows are under 0.95x."
    )


def main() -> None:
    names = choose_layers()
    cores = sorted(os.sched_getaffinity(0))
    print(f"Compiling and converting {len(names)} layers", file=sys.stderr)
    # Each process takes seconds to import TensorFlow.
    if len(names) > 50 and len(cores) > 1:
        with multiprocessing.get_context("spawn").Pool(len(cores)) as pool:
            files = pool.map(prepare, names, chunksize=1)
    else:
        files = list(map(prepare, names))

    os.sched_setaffinity(0, cores[:1])
    keep_freed_memory()
    onnxruntime.set_default_logger_severity(4)
    rows = []
    for name, (library, converted) in zip(names, files, strict=True):
        rows += [measure(LAYERS[name], size, library, converted[size]) for size in Size]
        print(name, *(f"{row.ratio:.2f}x" for row in rows[-len(Size) :]), file=sys.stderr)
    (OUTPUT / "sweep.json").write_text(json.dumps([dataclasses.asdict(row) for row in rows]))
    failed = [row for row in rows if row.failure]
    failed_layers = {row.layer for row in failed}
    if timed := [row for row in rows if row.layer not in failed_layers]:
        print(write_report(timed))
    if failed:
        sys.exit("\n".join(f"{row.layer}, {row.size}: {row.failure}" for row in failed))


if __name__ == "__main__":
    main()
