"""Goes once `verify` imports these from `notes`."""

from textgen_bench._leaderboard.notes import NO_INTERVAL, PICKED_SEEDS, REPEATED_SEEDS, SAME_SAMPLES

__all__ = ["NO_INTERVAL", "PICKED_SEEDS", "REPEATED_SEEDS", "SAME_SAMPLES"]
