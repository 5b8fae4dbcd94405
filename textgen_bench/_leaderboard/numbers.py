"""Scores as tables print them."""

from textgen_bench._leaderboard.row import Row

_MOST_SEEDS = 100


def score_text(row: Row, name: str) -> str:
    """The mean, and half the width of its interval, which need not lie evenly around it."""
    if (mean := row.scores.get(name)) is None:
        return ""
    if name not in row.intervals:
        return rounded(mean)
    low, high = row.intervals[name]
    return f"{rounded(mean)} ± {(high - low) / 2:{_precision(mean)}}"


def rounded(value: float) -> str:
    return format(value, _precision(value))


def apart(first: float, second: float, *more: float) -> list[str]:
    """All of them, with as many decimals as it takes to show that the first two differ."""
    if first == second or rounded(first) != rounded(second):
        return [rounded(value) for value in (first, second, *more)]
    decimals = next((n for n in range(2, 9) if round(first, n) != round(second, n)), 9)
    return [f"{value:z.{max(3, decimals)}f}" for value in (first, second, *more)]


def seeds_text(count: int) -> str:
    return str(count) if count <= _MOST_SEEDS else f"over {_MOST_SEEDS}"


def p_text(p_value: float) -> str:
    return f"{p_value:.3f}" if p_value >= 0.001 else "<0.001"


def _precision(value: float) -> str:
    # A collapsed model's perplexity can have thirty digits.
    return "z.3f" if abs(value) < 10 else ".1f" if abs(value) < 1e7 else ".1e"
