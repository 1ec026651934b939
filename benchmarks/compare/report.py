"""Turns a run's results into tables and a chart."""

import dataclasses
import json
import math
import textwrap
from dataclasses import dataclass
from pathlib import Path

from .figures import capped_mean, number, table
from .measure import Result
from .runtimes import PEERS, RUNTIMES


@dataclass
class Line:
    """A row's results at one thread count."""

    name: str
    title: str
    threads: int
    operations: int
    compile_seconds: float
    results: dict[str, Result]
    precision: str
    float_size: int
    # The runtime and the result of every file, and not only of each runtime's fastest.
    trials: list[tuple[str, Result]]

    def get(self, runtime: str) -> Result | None:
        result = self.results.get(runtime)
        return result if result and not result.failure else None

    @property
    def times(self) -> dict[str, float]:
        return {name: result.seconds for name in self.results if (result := self.get(name))}

    @property
    def fastest_peer(self) -> str | None:
        times = self.times
        return min(times.keys() & PEERS.keys(), key=times.__getitem__, default=None)

    def keep_faster_peers(self, fewer_threads: "Line") -> None:
        """Gives each peer its result with fewer threads, if that is better."""
        times = self.times
        for peer, seconds in fewer_threads.times.items():
            if peer in PEERS and seconds < times.get(peer, math.inf):
                self.results[peer] = fewer_threads.results[peer]

    def speed(self, runtime: str = "latebind") -> float | None:
        """Returns the fastest peer's time over the runtime's."""
        times, peer = self.times, self.fastest_peer
        return times[peer] / times[runtime] if peer and runtime in times else None


@dataclass
class Run:
    setting: str
    # Operations a second, on one core.
    peak: float
    lines: list[Line]

    def at(self, threads: int) -> list[Line]:
        return [line for line in self.lines if line.threads == threads]

    def only(self, precision: str) -> "Run":
        lines = [line for line in self.lines if line.precision == precision]
        return dataclasses.replace(self, lines=lines)

    @property
    def precisions(self) -> list[str]:
        return list(dict.fromkeys(line.precision for line in self.lines))

    @property
    def thread_counts(self) -> list[int]:
        return sorted({line.threads for line in self.lines})

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(dataclasses.asdict(self)))


def _threads(count: int) -> str:
    return f"{count} thread{'s' * (count > 1)}"


def _summary(lines: list[Line]) -> str:
    speeds = {line.title: speed for line in lines if (speed := line.speed())}
    if not speeds:
        return ""
    least = min(speeds, key=speeds.__getitem__)
    mean = capped_mean(speeds.values())
    return (
        f"Geometric mean **{mean:.2f}x** over {len(speeds)} of {len(lines)} rows. "
        f"The least is {speeds[least]:.2f}x ({least})."
    )


def _times_table(run: Run, threads: int) -> str:
    lines = run.at(threads)
    names = [name for name in ("latebind", *PEERS) if any(name in x.results for x in lines)]

    def cells(line: Line) -> list[str]:
        times, speed = line.times, line.speed()

        def time(name: str) -> str:
            if name not in times:
                return "cannot run" if name in line.results else ""
            text = number(times[name] * 1e6)
            return f"*{text}*" if name == line.fastest_peer else text

        rate = line.operations / times["latebind"] if "latebind" in times else 0
        share = f"{rate / (run.peak * threads):.0%}" if rate else ""
        return [line.title, *map(time, names), f"**{speed:.2f}x**" if speed else "", share]

    header = ["µs a call", *(RUNTIMES[name].title for name in names), "speedup", "of FMA peak"]
    return table(header, map(cells, lines))


def _footprint_table(lines: list[Line]) -> str:
    def cells(line: Line) -> list[str]:
        results = [line.get(name) for name in ("latebind", "onnxruntime", "litert", "openvino")]
        units = {"memory": 1e-6, "first_result": 1e3, "size": 1e-6}
        return [line.title] + [
            " / ".join(number(getattr(x, field) * unit) if x else "-" for x in results)
            for field, unit in units.items()
        ]

    header = ["Latebind / ONNX Runtime / LiteRT / OpenVINO", "peak memory, MB"]
    return table([*header, "first result, ms", "deployed, MB"], map(cells, lines))


def _latebind_table(run: Run) -> str:
    counts = run.thread_counts

    def cells(first: Line) -> list[str]:
        lines = [line for line in run.lines if line.name == first.name]
        results = [result for line in lines if (result := line.get("latebind"))]
        if len(results) < len(counts):
            return [first.title, *[""] * 6]
        static = first.get("static")
        several = len(results) > 1
        return [
            first.title,
            f"{first.compile_seconds:.1f}",
            f"{results[0].seconds / static.seconds - 1:+.0%}" if static else "",
            f"{results[0].seconds / results[-1].seconds:.2f}x" if several else "",
            ("yes" if len({x.digest for x in results}) == 1 else "**no**") if several else "",
            str(sum(result.allocations or 0 for result in results)),
            f"{max(result.error for result in results):.0e}",
        ]

    header = ["Latebind", "compile, s", "cost of dynamic dims", f"gain from {_threads(counts[-1])}"]
    header += ["same bits", "later allocations", "error"]
    return table(header, map(cells, run.at(counts[0])))


def _accuracy_table(line: Line) -> str:
    def cells(runtime: str, result: Result) -> list[str]:
        return [
            RUNTIMES[runtime].title + (f", `{result.file}`" if runtime in PEERS else ""),
            "collapsed" if result.failure else number(result.seconds * 1e6),
            f"{result.cosine:.5f}",
            "" if result.agreement is None else f"{result.agreement:.0%}",
            f"{result.model_size / line.float_size:.1%}",
        ]

    header = [line.title, "µs a call", "cosine with float", "same top class", "of float size"]
    return table(header, (cells(*trial) for trial in line.trials if trial[1].cosine is not None))


def _failures(run: Run) -> str:
    notes = (
        f"- {RUNTIMES[name].title} cannot run {line.title}: "
        f"`{' '.join(result.failure.replace('`', '').split())[:160]}`"
        for line in run.lines
        for name, result in line.results.items()
        if result.failure
    )
    return "\n".join(dict.fromkeys(notes))


def _write_sections(run: Run, precision: str) -> list[str]:
    parts = []
    prefix = "" if precision == "f32" else f"{precision} at "
    for threads in run.thread_counts:
        parts.append(f"### {prefix}{_threads(threads)}")
        parts += [_times_table(run, threads), _summary(run.at(threads))]
    parts.append(_failures(run))
    if precision == "f32":
        parts += ["### Footprint at 1 thread", _footprint_table(run.at(1))]
        parts += ["### Dynamic dims, threads and allocations", _latebind_table(run)]
    else:
        parts += [f"### Accuracy and size in {precision}", *map(_accuracy_table, run.at(1))]
        parts.append(_latebind_table(run))
    return parts


def write_tables(run: Run) -> str:
    parts = [f"{run.setting} One core's FMA peak is {run.peak / 1e9:.0f} GFLOP/s."]
    for precision in run.precisions:
        parts += _write_sections(run.only(precision), precision)
    return "\n\n".join(filter(None, parts)) + "\n"


def _spell_means(run: Run) -> str:
    speeds = {n: [line.speed() or 0 for line in run.at(n)] for n in run.thread_counts}
    return " and ".join(f"**{capped_mean(x):.2f}x** at {_threads(n)}" for n, x in speeds.items())


def write_headline(run: Run) -> str:
    floats = run.only("f32")
    text = (
        "Against the fastest of ONNX Runtime, LiteRT, OpenVINO, TensorFlow, XLA and IREE on each "
        f"of {len(floats.at(1))} rows, from a tiny MLP to ResNet50 and MiniLM, "
        f"Latebind's speed has a geometric mean of {_spell_means(floats)}. Its worst row is "
        f"{min(line.speed() or 0 for line in floats.lines):.2f}x. With every runtime in int8, the "
        f"mean is {_spell_means(run.only('int8'))}. See [Performance](docs/performance.md)."
    )
    return textwrap.fill(text, 100) + "\n"


def draw_chart(run: Run, path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    run = run.only("f32")
    counts = run.thread_counts
    titles = [line.title for line in run.at(counts[0])]
    figure = Figure((2.5 + 4 * len(counts), 1.4 + 0.34 * len(titles)), layout="constrained")
    panels = figure.subplots(1, len(counts), sharex=True, sharey=True, squeeze=False)[0]
    for panel, threads in zip(panels, counts, strict=True):
        lines = run.at(threads)
        speeds = [line.speed() or 0 for line in lines]
        bars = panel.barh(titles, speeds, 0.7, color="#b5d3f0", label="Latebind")
        labels = [f"{speed:.2f}x" if speed else "" for speed in speeds]
        for text in panel.bar_label(bars, labels, padding=4, fontweight="bold"):
            text.xy = (max(text.xy[0], 1.03), text.xy[1])  # Clear of the peers' marks.
        for (name, peer), marker in zip(PEERS.items(), "osD^vx", strict=True):
            relative = [line.speed(name) or float("nan") for line in lines]
            panel.plot(relative, titles, marker, markersize=4.5, label=peer.title)
        panel.axvline(1, color="#555555", linewidth=0.8, zorder=1)
        panel.set(title=_threads(threads), xlabel="speed relative to the fastest peer")
        panel.spines[["top", "right"]].set_visible(False)
        panel.margins(x=0.15, y=0.02)
    panels[0].invert_yaxis()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=7)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(path, metadata={"Date": None})
