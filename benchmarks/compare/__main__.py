"""Prepares each row, times it, and reports."""

import argparse
import json
import os
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from . import prepare
from .arguments import parse_arguments
from .measure import Result, choose_fastest, measure, measure_peak
from .report import Line, Run, draw_chart, write_headline, write_tables
from .rows import OUTPUT, ROOT, Row
from .runtimes import PEERS, select_peers

PAGE = ROOT / "docs" / "performance.md"
BEGIN, END = "<!-- benchmarks/run --publish writes from here -->\n", "<!-- to here. -->\n"


def describe_setting(peers: list[str]) -> str:
    cpu = dict(re.findall(r"(.+?): +(.+)", subprocess.check_output("lscpu", text=True)))
    native = subprocess.check_output(["llvm-config-22", "--version"], text=True).strip()
    versions = [f"{PEERS[x].title} {version(PEERS[x].package)}" for x in peers if x != "xla"]
    return (
        f"Measured on {len(os.sched_getaffinity(0))} cores of {cpu['Model name']} "
        f"({prepare.host_cpu()}), with {', '.join([f'LLVM {native}', *versions])}."
    )


def run_line(row: Row, threads: int, arguments: argparse.Namespace) -> Line:
    files: list[tuple[str, Path]] = []
    failed: dict[str, Result] = {}
    has_static = threads == 1 and not arguments.quick and row.precision == "f32"
    peers = select_peers(arguments.peers, row.precision)
    for runtime in ["latebind", *["static"] * has_static, *peers]:
        try:
            if runtime in PEERS:
                files += [(runtime, path) for path in prepare.find_files(row, runtime)]
            else:
                files.append((runtime, prepare.compile_row(row, static=runtime == "static")))
        except prepare.Failure as failure:
            failed[runtime] = Result(failure=str(failure))

    record = row.folder / f"fastest-{threads}.json"
    if arguments.quick and record.exists():
        fastest = json.loads(record.read_text())
        files = [(x, path) for x, path in files if x not in PEERS or [x, path.name] == fastest]
    library = dict(files).get("latebind")
    trials = measure(row.folder, files, threads)
    line = Line(
        row.name,
        row.title,
        threads,
        json.loads(row.facts.read_text())["operations"],
        prepare.compile_seconds(library) if library else 0,
        choose_fastest(trials) | failed,
        row.precision,
        prepare.float_size(row),
        trials,
    )
    if (peer := line.fastest_peer) and arguments.peers == list(PEERS):
        record.write_text(json.dumps([peer, line.results[peer].file]))
    return line


def publish(run: Run) -> None:
    for page, text in {PAGE: write_tables(run), ROOT / "README.md": write_headline(run)}.items():
        before, _, rest = page.read_text().partition(BEGIN)
        page.write_text(f"{before}{BEGIN}\n{text}\n{END}{rest.partition(END)[2]}")
    draw_chart(run, PAGE.with_suffix(".svg"))


def main() -> None:
    arguments = parse_arguments()
    prepare.build_harness()
    prepare.convert(arguments.rows, arguments.peers)
    if arguments.reimport or arguments.publish:
        for row in arguments.rows:
            prepare.forget_import(row)

    run = Run(describe_setting(arguments.peers), 0, [])
    for row in arguments.rows:
        for threads in arguments.threads:
            run.peak = max(run.peak, measure_peak())
            line = run_line(row, threads, arguments)
            if threads > 1:
                line.keep_faster_peers(run.lines[-1])
            run.lines.append(line)
            times = ", ".join(f"{name} {time * 1e6:.1f}" for name, time in line.times.items())
            print(f"{row.title}, threads {threads}, µs: {times}", file=sys.stderr)

    run.save(OUTPUT / "results.json")
    print(write_tables(run))
    if not arguments.quick and run.only("f32").lines:
        draw_chart(run, OUTPUT / "chart.svg")
        print(f"The chart and every figure are in {OUTPUT}")
    for line in run.lines:
        if failure := line.results["latebind"].failure:
            sys.exit(f"Latebind cannot run {line.title}: {failure}")
    if arguments.publish:
        publish(run)


if __name__ == "__main__":
    try:
        main()
    except prepare.Failure as failure:
        sys.exit(str(failure))
