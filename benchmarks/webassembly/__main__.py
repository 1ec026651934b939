"""Compiles each row for both targets, measures the two in turn, and reports."""

import argparse
import gzip
import subprocess
import sys
from pathlib import Path

from compare import prepare
from compare.figures import number, table
from compare.measure import Worker, measure
from compare.rows import OUTPUT, ROWS, Row

NAMES = ["mobilenet", "minilm-16", "minilm-128", "int8-mobilenet", "int8-minilm"]
CPU = "x86-64-v3"


class NodeWorker(Worker):
    def find_program(self) -> list[str]:
        if self.path.suffix == ".wasm":
            return [sys.executable, "-m", "webassembly.worker"]
        return super().find_program()


def parse_rows() -> list[Row]:
    summary = f"Times WebAssembly under Node, and code for {CPU}, on one thread."
    parser = argparse.ArgumentParser("benchmarks/run --webassembly", description=summary)
    rows = {row.name: row for row in ROWS}
    parser.add_argument("--rows", nargs="+", choices=rows, default=NAMES, metavar="ROW")
    return [rows[name] for name in parser.parse_args().rows]


def measure_download(code: Path) -> list[str]:
    """Returns the megabytes of the code and its ES module: as they are, and through gzip."""
    files = [path.read_bytes() for path in (code, code.with_suffix(".mjs"))]
    packed = [gzip.compress(data, compresslevel=6) for data in files]
    return [number(sum(map(len, form)) / 1e6) for form in (files, packed)]


def run_row(row: Row) -> list[str]:
    folder = OUTPUT / "webassembly"
    library = prepare.compile_to(row, folder / f"lib{row.library_name}.so", f"--cpu={CPU}")
    code = prepare.compile_to(row, folder / f"{row.library_name}.wasm", "--target=wasm32-wasip1")
    results = dict(measure(row.folder, [("latebind", library), ("node", code)], 1, NodeWorker))
    for name, result in results.items():
        if result.failure:
            raise prepare.Failure(f"{row.title}, {name}: {result.failure}")
    native, node = results.values()
    return [
        row.title,
        number(native.seconds * 1e3),
        number(node.seconds * 1e3),
        f"**{native.seconds / node.seconds:.1%}**",
        number(node.first_result * 1e3),
        *measure_download(code),
        f"{node.error:.0e}",
    ]


def main() -> None:
    rows = parse_rows()
    prepare.build_harness()
    prepare.convert(rows, peers=[])
    version = subprocess.check_output(["node", "--version"], text=True).strip()
    print(f"Measured on {prepare.host_cpu()}, with Node {version}.\n")
    times = [f"{CPU}, ms", "WebAssembly, ms", "speed", "first result, ms"]
    print(table(["model", *times, "download, MB", "with gzip", "difference"], map(run_row, rows)))


if __name__ == "__main__":
    try:
        main()
    except prepare.Failure as failure:
        sys.exit(str(failure))
