"""Goes once `verify` imports these from `textgen_bench.stats`."""

from textgen_bench.stats import Interval, mean_interval

__all__ = ["Interval", "mean_interval"]
