"""How the benchmarks average and print their figures."""

import statistics
from collections.abc import Iterable

# In a mean, no speedup counts for more, so that one row cannot carry the rest.
_CAP = 3


def capped_mean(speeds: Iterable[float]) -> float:
    return statistics.geometric_mean(min(speed, _CAP) for speed in speeds)


def number(value: float) -> str:
    """Keeps three digits, and any more before the point."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *rows))
