"""Verify a submission, a run or a whole folder of leaderboards."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from textgen_bench._core.errors import InputError
from textgen_bench._core.names import AnyPath
from textgen_bench._data.opening import Encodings
from textgen_bench._leaderboard.about import HUMAN_FLUENCY
from textgen_bench._leaderboard.boards import rank_records
from textgen_bench._leaderboard.notes import PICKED_SEEDS, REPEATED_SEEDS, SAME_SAMPLES
from textgen_bench._plugins.choices import revision_in
from textgen_bench._publishing.verify.batches import Batches, of_model, title_of
from textgen_bench._publishing.verify.claims import hidden_repeats, missing_items, own_faults
from textgen_bench._publishing.verify.rescoring import Rescoring, is_installed, is_older
from textgen_bench._site.html_pages import INDEX
from textgen_bench._site.markdown_pages import README
from textgen_bench._site.pages import is_current, is_of_this_release, is_ours, leftovers, pages_of
from textgen_bench._site.settings import read_settings
from textgen_bench._store.disk import DamagedFileError, read_document
from textgen_bench._store.documents import Fingerprint, Record
from textgen_bench._store.records import (
    RECORD,
    SAMPLES,
    place_of,
    read_record_as_it_stands,
    record_folders,
    samples_checksum,
)
from textgen_bench._store.samples import read_samples

logger = logging.getLogger(__name__)

_NAMED_PAGES = 5


@dataclass(frozen=True, kw_only=True)
class Verification:
    records: int
    """Those that were scored again, which leaves out any that were published without text."""
    problems: list[str]
    """One line each, which names the row and score, or the file. Empty if all is well."""
    self_reported: list[str]
    """The scores that need weights or people, and so were not checked."""
    older: list[str]
    """The older versions of metrics that records name, whose scores were not recomputed."""
    not_installed: list[str]
    """The metrics that records name and this machine lacks, whose scores were not checked."""
    without_text: list[str]
    """The rows that were published with no samples, so that none of their scores was checked."""
    marks: list[str]
    """A line for each row whose seeds repeat or look picked, or that repeats another row. Boards
    note these, and honest rows can have them, so they are no problems."""


def verify(
    folder: AnyPath,
    *,
    only: str | None = None,
    datasets: Sequence[AnyPath] = (),
    fetch: bool = False,
    plugins: Sequence[AnyPath] = (),
    jobs: int | None = None,
    encoding: Encodings = None,
    labels: str | None = None,
) -> Verification:
    """Recompute every score that samples determine. Nothing in `folder` is run or changed.

    `only` names a model, whose variants are checked with it, and leaves the pages unchecked.
    `datasets` supplies corpora that are not registered, and `labels` names their column of
    classes. Cited files are downloaded only if `fetch`.

    >>> import textgen_bench as tgb
    >>> _ = tgb.run(tgb.Grid(models="ngram", metrics="distinct"), progress=False)
    >>> tgb.verify("runs").problems
    []
    """
    root = Path(folder)
    batches = Batches(datasets, fetch, plugins, jobs, encoding, labels)
    registry = batches.registry
    records, problems = _read(root)
    if only is not None:
        records, problems = of_model(records, only), []
    # Oversized samples are refused now, before any scoring.
    for path, record in records.items():
        problems += [f"{title_of(record)}: {fault}." for fault in _file_faults(path, record)]
    if only is None and not problems:
        problems += _page_problems(root, records)

    fresh: dict[Path, Fingerprint | None] = {}
    with_text = {path: record for path, record in records.items() if not record.text_withheld}
    for done, (path, (faults, fresh[path])) in enumerate(batches.results(_checked, with_text), 1):
        title = title_of(records[path])
        logger.info("[%d/%d] %s: %s", done, len(with_text), title, "fails" if faults else "holds")
        problems += [f"{title}: {fault.rstrip('.')}." for fault in faults]
    problems += batches.problems
    joint = [*hidden_repeats(records, fresh), *missing_items(records.values())]
    joint += own_faults(records.values(), registry)
    problems += [f"{title_of(record)}: {fault}." for record, fault in joint]
    unchecked = {score for record in with_text.values() for score in record.self_reported}
    unchecked |= {HUMAN_FLUENCY for record in records.values() if record.ratings}
    older = {
        f"{name} version {revision_in(version)}"
        for record in records.values()
        for name, version in record.metrics.items()
        if is_older(registry.metrics.get(name), version)
    }
    named = {name for record in with_text.values() for name in record.metrics}
    return Verification(
        records=len(with_text),
        problems=sorted(set(problems)),
        self_reported=sorted(unchecked),
        older=sorted(older),
        not_installed=sorted(
            name for name in named if not is_installed(registry.metrics.get(name))
        ),
        without_text=sorted({r.model for r in records.values() if r.text_withheld}),
        marks=[
            f"{row.model} ({row.board}): {text}."
            for row in rank_records(records.values())
            for kind, text in row.marks.items()
            if kind in (REPEATED_SEEDS, PICKED_SEEDS, SAME_SAMPLES)
        ],
    )


def _checked(rescoring: Rescoring) -> tuple[list[str], Fingerprint | None]:
    faults = rescoring.problems()
    return faults, rescoring.record.fingerprint if faults else rescoring.fingerprint


def _read(root: Path) -> tuple[dict[Path, Record], list[str]]:
    records, problems = {}, []
    for path in record_folders(root):
        try:
            records[path] = read_record_as_it_stands(path)
        except DamagedFileError as error:
            problems.append(f"{error}, or is no record.")
    if not records and not problems:
        raise InputError(f"{root} holds no {RECORD}. Give a submission or a published folder.")
    return records, problems


def _file_faults(path: Path, record: Record) -> Iterator[str]:
    try:
        read_document(path / RECORD, Record)
    except DamagedFileError:
        yield f"{path / RECORD} was changed after tgbench wrote it"
    if samples_checksum(path) != record.samples_sha256:
        yield f"{path / SAMPLES} is not the file that the record names"
    if record.samples_sha256:
        try:
            read_samples(path)
        except DamagedFileError as error:
            yield str(error)


def _page_problems(root: Path, records: Mapping[Path, Record]) -> list[str]:
    places = {path: root / place_of(record) for path, record in records.items()}
    has_pages = any(is_ours(root / name) for name in (README, INDEX))
    # A board's own folder has such pages too, but no record at its full place.
    if not has_pages or not any(path == place for path, place in places.items()):
        return []
    if strays := [f"{path} belongs in {place}." for path, place in places.items() if path != place]:
        return strays
    if not is_of_this_release(root):
        logger.warning("Another release wrote the pages, so only the records are checked.")
        return []
    pages = pages_of(records, read_settings(root))
    stale = [root / page for page, content in pages.items() if not is_current(root / page, content)]
    stale += leftovers(root, pages)
    remedy = f"Run: tgbench publish {root} --to {root}"
    lines = [f"{path} is out of date. {remedy}" for path in stale[:_NAMED_PAGES]]
    more = len(stale) - _NAMED_PAGES
    return lines + [f"{root} has {more} more pages that are out of date."] * (more > 0)
