"""The conformance checks, for a plugin's own test suite."""

from textgen_bench.testing._check import assert_conforms, check
from textgen_bench.testing._verdicts import Check

__all__ = ["Check", "assert_conforms", "check"]
