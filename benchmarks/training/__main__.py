"""Prepares the files, measures them, and reports."""

import argparse
import subprocess
import sys
from pathlib import Path

from compare.figures import capped_mean, number, table
from compare.measure import Result, Worker, choose_fastest, measure
from compare.prepare import LATEBIND, build_harness, host_cpu, is_stale

from .rows import ROWS, TORCH_PYTHON, Row
from .runtimes import PEERS, RUNTIMES

Results = dict[str, Result]


class TrainingWorker(Worker):
    def find_program(self) -> list[str]:
        python = TORCH_PYTHON if self.path.suffix == ".npz" else sys.executable
        return [str(python), "-m", "training.worker"]


def parse_arguments() -> argparse.Namespace:
    summary = "Times one step of Adam in Latebind and in its peers."
    parser = argparse.ArgumentParser("benchmarks/run --training", description=summary)
    add = parser.add_argument
    add("--models", nargs="+", choices=dict.fromkeys(row.model for row in ROWS))
    add("--threads", nargs="+", type=int, default=[1, 2], metavar="N", help="default: 1 2")
    add("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    return parser.parse_args()


def find_file(row: Row, runtime: str) -> Path:
    if runtime in PEERS:
        return row.model_file.with_suffix(RUNTIMES[runtime].suffix)
    library = row.model_file.with_name(f"lib{row.model}.so")
    if is_stale(library, row.model_file):
        command = [LATEBIND, "compile", row.model_file, "--train", "-o", library]
        subprocess.run(list(map(str, command)), stdout=sys.stderr, check=True)
    return library


def keep_faster_peers(results: Results, fewer_threads: Results) -> Results:
    peers = [(name, result) for name, result in fewer_threads.items() if name in PEERS]
    return choose_fastest([*results.items(), *peers])


def write_times(lines: dict[Row, Results]) -> str:
    cells, speedups = [], []
    for row, results in lines.items():
        times = {name: x.seconds for name, x in results.items() if not x.failure}
        best = min(times.keys() & PEERS.keys(), key=times.__getitem__, default="latebind")
        speedups.append(times[best] / times["latebind"])
        shown = {name: number(seconds * 1e3) for name, seconds in times.items()}
        shown[best] = f"*{shown[best]}*"
        figures = [shown.get(name, "cannot run") for name in results]
        cells.append([f"{row.title}, batch {row.batch}", *figures, f"**{speedups[-1]:.2f}x**"])
    header = ["ms a step", *(RUNTIMES[name].title for name in results), "speedup"]
    summary = f"Geometric mean **{capped_mean(speedups):.2f}x**. The least is {min(speedups):.2f}x."
    return f"{table(header, cells)}\n\n{summary}\n"


def write_memory(runs: list[dict[Row, Results]]) -> str:
    cells = []
    for row, results in runs[0].items():
        own = [lines[row]["latebind"] for lines in runs]
        sizes = ["" if x.failure else number(x.memory / 1e6) for x in results.values()]
        is_same = "yes" if len({x.digest for x in own}) == 1 else "no"
        allocations = str(max(x.allocations or 0 for x in own))
        cells.append([f"{row.title}, batch {row.batch}", *sizes, is_same, allocations])
    titles = [RUNTIMES[name].title for name in results]
    return table(["peak memory, MB", *titles, "same bits", "later allocations"], cells)


def main() -> None:
    arguments = parse_arguments()
    build_harness()
    if not all((row.folder / "batches.npz").exists() for row in ROWS):
        subprocess.run([sys.executable, "-m", "training.models"], check=True)
    rows = [row for row in ROWS if row.model in (arguments.models or [row.model])]
    print(f"Measured on {host_cpu()}.\n")
    runs: list[dict[Row, Results]] = []
    for threads in sorted(arguments.threads):
        lines = {}
        for row in rows:
            files = [(name, find_file(row, name)) for name in ("latebind", *arguments.peers)]
            results = dict(measure(row.folder, files, threads, TrainingWorker))
            for name, result in results.items():
                if result.failure:
                    print(f"{row.folder.name}, {name}: {result.failure}", file=sys.stderr)
            if results["latebind"].failure:
                sys.exit(1)
            lines[row] = keep_faster_peers(results, runs[-1][row] if runs else {})
        runs.append(lines)
        print(f"### {threads} thread{'s' * (threads > 1)}\n\n{write_times(lines)}", flush=True)
    print(write_memory(runs))


if __name__ == "__main__":
    main()
