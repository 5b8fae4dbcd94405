"""Tags for corpora that are no language."""

from collections.abc import Sequence

from textgen_bench import Sentence


def tag(sentences: Sequence[Sentence]) -> list[Sentence]:
    return [tuple("X" if token.isalnum() else "SYM" for token in each) for each in sentences]
