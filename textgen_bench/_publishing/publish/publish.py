"""Copy records into a folder of leaderboards, and bring its pages up to date."""

import logging
import os
from collections.abc import Container, Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from textgen_bench._core.errors import InputError
from textgen_bench._core.names import AnyPath
from textgen_bench._leaderboard.boards import read_records
from textgen_bench._plugins.registry import installed
from textgen_bench._publishing.publish.privacy import Screen, rows_named
from textgen_bench._publishing.publish.replacing import (
    is_rescored_at,
    other_versions,
    remove,
    report_relatives,
)
from textgen_bench._site.html_pages import INDEX
from textgen_bench._site.markdown_pages import README
from textgen_bench._site.pages import Page, is_ours, leftovers, pages_of, texts_to_write
from textgen_bench._site.settings import SETTINGS, read_settings
from textgen_bench._store.disk import DamagedFileError, write_bytes
from textgen_bench._store.documents import Record
from textgen_bench._store.records import RECORD, SAMPLES, place_of, read_record, record_folders
from textgen_bench._tasks.impossible import impossible_in_record

logger = logging.getLogger(__name__)


def publish(
    folder: AnyPath,
    to: AnyPath,
    *,
    allow_leaks: bool = False,
    datasets: Sequence[AnyPath] = (),
    encoding: str | None = None,
) -> Path:
    """Add the results in `folder` to those in `to`, and return the path of the site's front page.

    A result replaces that of the same row and seed, and the row's seeds from other code or options.
    Bad input is refused before any writing.
    Unless `allow_leaks`, passages that samples share with your own corpus are withheld. A run
    folder holds its corpora, and for any other folder `datasets` supplies them.

    >>> import textgen_bench as tgb
    >>> grid = tgb.Grid(models=["ngram"], datasets=["scenes[size=100]"], metrics="bleu")
    >>> _ = tgb.run(grid, out="to-publish", jobs=1, progress=False)
    >>> tgb.publish("to-publish", "site").as_posix()
    'site/index.html'
    """
    source, target = Path(folder), Path(to)
    read_records(source)
    if target.exists() and (not target.is_dir() or (target / "results").is_dir()):
        raise InputError(f"{target} is a file or a run folder. Give --to a folder of its own.")
    _protect_own_pages(target, [Path(README), Path(INDEX)])
    if target.resolve() in source.resolve().parents:
        raise InputError(f"{source} lies within {target}. Give --to a folder of its own.")
    # A site that is built anew from a published folder keeps that folder's settings.
    home = target if (target / SETTINGS).exists() else source
    settings = read_settings(home)
    screen = None if allow_leaks else Screen(source, [os.fspath(d) for d in datasets], encoding)
    with TemporaryDirectory() as scratch:
        try:
            added, kept, replaced = _sorted_out(source, target)
            new = [record for _, record in added.values()]
            if source.resolve() != target.resolve():
                _refuse_impossible(new)
            if screen:
                copies = screen.copies(kept | dict(added.values()), Path(scratch))
                _report_unchecked(
                    source, [r for path, r in added.values() if path in screen.unchecked]
                )
                added |= {place_of(record): (path, record) for path, record in copies.values()}
                kept = {path: record for path, record in kept.items() if path not in copies}
            pages = pages_of(kept | dict(added.values()), settings)
        except DamagedFileError as error:
            raise InputError(f"{error}. Repeat its run or remove it, and then publish.") from None
        _protect_own_pages(target, pages)
        _write(target, added, pages)
    if home != target and (home / SETTINGS).exists():
        write_bytes(target / SETTINGS, (home / SETTINGS).read_bytes())
    remove(replaced)
    report_relatives(new, kept.values())
    return target / INDEX


def _sorted_out(
    source: Path, target: Path
) -> tuple[dict[Path, tuple[Path, Record]], dict[Path, Record], dict[Path, Record]]:
    """The records to add by their places, those of `target` that stay, and those that go."""
    added = _newest_by_place(source)
    if source.resolve() == target.resolve():
        return added, _kept(target, added), {}
    new = [record for _, record in added.values()]
    left_over = other_versions(new, dict(added.values()))
    for path in sorted(left_over):
        logger.warning("%s ran otherwise than its row's newest seed, so it is left out.", path)
    added = {
        place: (path, record)
        for place, (path, record) in added.items()
        if path not in left_over and not is_rescored_at(target / place, record)
    }
    there = _kept(target, added)
    stale = other_versions(new, there)
    kept = {path: record for path, record in there.items() if path not in stale}
    return added, kept, {path: there[path] for path in sorted(stale)}


def _refuse_impossible(records: Iterable[Record]) -> None:
    for record in records:
        for fault in impossible_in_record(record, installed().metrics):
            raise InputError(f"{rows_named([record])}: {fault}. Run it again, or remove it.")


def _kept(target: Path, added: Container[Path]) -> dict[Path, Record]:
    paths = (path for path in record_folders(target) if path.relative_to(target) not in added)
    kept = {path: read_record(path) for path in paths}
    for path, record in kept.items():
        if path != target / place_of(record):
            raise InputError(f"{path} belongs in {place_of(record)}. Move it out of {target}.")
    return kept


def _report_unchecked(source: Path, records: list[Record]) -> None:
    """What was published once may be again: a site is rebuilt where its corpus is not at hand."""
    if not records:
        return
    cause = f"Leaks cannot be looked for in {rows_named(records)}, as {source} lacks the corpus."
    if not any(is_ours(folder / INDEX) for folder in (source, *source.resolve().parents)):
        raise InputError(f"{cause} Give it with --dataset, or give --allow-leaks.")
    logger.warning(
        "%s The samples stay as they were published. To check them, give --dataset.", cause
    )


def _write(
    target: Path, added: Mapping[Path, tuple[Path, Record]], pages: Mapping[Path, Page]
) -> None:
    for place, (path, record) in added.items():
        if record.samples_sha256:
            write_bytes(target / place / SAMPLES, (path / SAMPLES).read_bytes())
        else:
            (target / place / SAMPLES).unlink(missing_ok=True)
        write_bytes(target / place / RECORD, (path / RECORD).read_bytes())
    for page, text in texts_to_write(target, pages):
        write_bytes(target / page, text.encode())
    for path in leftovers(target, pages):
        path.unlink()


def _protect_own_pages(target: Path, pages: Iterable[Path]) -> None:
    for path in (target / page for page in pages if page.name in (README, INDEX)):
        if path.exists() and not is_ours(path):
            raise InputError(f"{path} is not from tgbench, and would be lost. Publish elsewhere.")


def _newest_by_place(source: Path) -> dict[Path, tuple[Path, Record]]:
    found = [(path, read_record(path)) for path in record_folders(source)]
    found.sort(key=lambda pair: pair[1].created)
    return {place_of(record): (path, record) for path, record in found}
