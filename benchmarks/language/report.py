"""Turns the results at one thread count into a table."""

from dataclasses import dataclass

from compare.figures import number, table


@dataclass
class Line:
    """What one side did with one file."""

    title: str
    precision: str
    size: int
    # Tokens a second, and the setting that gave them, by phase.
    rates: dict[str, float]
    settings: dict[str, str]
    perplexity: float | None


def _compare(ours: Line, peer: Line) -> str:
    speeds = {phase: ours.rates[phase] / rate for phase, rate in peer.rates.items()}
    text = (
        f"- {ours.title} reads a prompt at **{speeds['prompt']:.2f}x** the speed of {peer.title} "
        f"({peer.settings['prompt']}), and decodes at **{speeds['decoding']:.2f}x** "
        f"({peer.settings['decoding']})."
    )
    if ours.perplexity and peer.perplexity:
        text += f" Its perplexity differs by {ours.perplexity / peer.perplexity - 1:+.2%}."
    return text


def write_section(lines: list[Line], threads: int, bandwidth: float, weights: int) -> str:
    """Latebind's line is the first of each precision."""

    def cells(line: Line) -> list[str]:
        return [
            line.title,
            f"{8 * line.size / weights:.2f}",
            *map(number, line.rates.values()),
            f"{line.size * line.rates['decoding'] / bandwidth:.0%}",
            f"{line.perplexity:.3f}" if line.perplexity else "",
        ]

    header = [f"{threads} thread{'s' * (threads > 1)}", "bits a weight", "prompt, tokens/s"]
    header += ["decoding, tokens/s", f"of memory's {bandwidth / 1e9:.1f} GB/s", "perplexity"]
    ours = {line.precision: line for line in reversed(lines)}
    notes = (_compare(ours[x.precision], x) for x in lines if x is not ours[x.precision])
    return f"{table(header, map(cells, lines))}\n\n" + "".join(f"{note}\n" for note in notes)
