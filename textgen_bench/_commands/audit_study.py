"""Score the systems of a study, and see which scores order them as its raters did."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from textgen_bench._commands.audit_folder import (
    LEAST_SYSTEMS,
    read_ratings,
    real_file,
    system_files,
)
from textgen_bench._commands.file_scores import FileScores
from textgen_bench._commands.score import score
from textgen_bench._core.names import AnyPath, ProtocolName
from textgen_bench._core.specs import Better, cost
from textgen_bench._data.opening import Encodings
from textgen_bench._plugins.choices import Settings
from textgen_bench._plugins.registry import discover_quietly
from textgen_bench.stats import Interval, error_interval


@dataclass(frozen=True, kw_only=True)
class Agreement:
    score: str
    rating: str
    better: Better
    """Which of the score's values were taken as better. Higher ratings always are."""
    systems: int
    spearman: float | None
    """Positive if the score prefers what the raters did. None if it ties all the systems."""
    interval: Interval | None
    """95%, over the systems."""


@dataclass(frozen=True, kw_only=True)
class StudyAudit:
    agreements: list[Agreement]
    ratings: dict[str, dict[str, float]]
    """Per column of `ratings.csv`, each system's value."""
    systems: dict[str, FileScores]


def audit_study(
    folder: AnyPath,
    *,
    references: AnyPath | None = None,
    metrics: str | Sequence[str] | None = None,
    options: Settings | None = None,
    protocol: ProtocolName = "texygen",
    plugins: Sequence[AnyPath] = (),
    tokeniser: str | None = None,
    encoding: Encodings = None,
) -> StudyAudit:
    """Give each score's rank agreement with the ratings of a study.

    A study is a folder with `systems/NAME.txt` and `ratings.csv`. Its real text is `references`, or
    else its `real.txt`.

    >>> import pathlib, textgen_bench as tgb
    >>> pathlib.Path("study/systems").mkdir(parents=True)
    >>> for loops in range(1, 5):
    ...     _ = pathlib.Path(f"study/systems/{loops}.txt").write_text("on and " * loops + "on")
    >>> _ = pathlib.Path("study/ratings.csv").write_text("system,fluency\\n1,9\\n2,5\\n3,6\\n4,1")
    >>> first = tgb.audit_study("study", metrics="rep").agreements[0]
    >>> first.score, first.rating, round(first.spearman, 2)
    ('rep-2', 'fluency', 0.8)
    """
    folder = Path(folder).expanduser()
    files = system_files(folder)
    ratings = read_ratings(folder, files, encoding)
    references = references or real_file(folder)
    if references is None and metrics is None:
        specs = discover_quietly(plugins).metrics.values()
        metrics = [spec.name for spec in specs if spec.default and not spec.needs_real]
    results = score(
        list(files.values()),
        references=references,
        metrics=metrics,
        options=options,
        protocol=protocol,
        plugins=plugins,
        tokeniser=tokeniser,
        encoding=encoding,
    )
    systems = dict(zip(files, results, strict=True))
    agreements = [
        agreement
        for name in dict.fromkeys(name for result in results for name in result.scores)
        for column, rated in ratings.items()
        if (agreement := _agreement(name, column, [(systems[s], rated[s]) for s in rated]))
    ]
    return StudyAudit(agreements=agreements, ratings=ratings, systems=systems)


def _agreement(name: str, column: str, rated: list[tuple[FileScores, float]]) -> Agreement | None:
    rated = [(result, rating) for result, rating in rated if name in result.scores]
    if len(rated) < LEAST_SYSTEMS:
        return None
    results, ratings = zip(*rated, strict=True)
    better = results[0].better[name]
    if better == "real" and not all(name in result.real for result in results):
        better = "higher"
    merits = [-cost(each.scores[name], better, each.real.get(name, 0.0)) for each in results]
    spearman = rank_correlation(merits, ratings)
    return Agreement(
        score=name,
        rating=column,
        better=better,
        systems=len(rated),
        spearman=spearman,
        interval=None if spearman is None else rank_interval(spearman, len(rated)),
    )


def rank_correlation(one: Sequence[float], other: Sequence[float]) -> float | None:
    from scipy.stats import spearmanr

    if 1 in (len(set(one)), len(set(other))):
        return None
    return float(spearmanr(one, other).statistic)


def rank_interval(spearman: float, count: int) -> Interval:
    """Fisher's transform, with the standard error of Bonett and Wright 2000."""
    # A perfect order of a few systems is no certainty, so it counts as half a swap of neighbours.
    most = 1 - 6 / (count**3 - count)
    centre = math.atanh(max(-most, min(most, spearman)))
    low, high = error_interval(centre, math.sqrt((1 + spearman**2 / 2) / (count - 3)))
    return min(spearman, math.tanh(low)), max(spearman, math.tanh(high))
