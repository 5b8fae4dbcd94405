"""Copy records into a folder of leaderboards, and bring its pages up to date."""

import logging
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from textgen_bench._core.errors import InputError
from textgen_bench._core.names import AnyPath
from textgen_bench._data.opening import Encodings
from textgen_bench._leaderboard.boards import read_records
from textgen_bench._plugins.registry import installed
from textgen_bench._publishing.publish.changes import Changes, changes_of
from textgen_bench._publishing.publish.folder import check_target, protect_own_files, write
from textgen_bench._publishing.publish.privacy import Privacy
from textgen_bench._publishing.publish.replacing import other_versions, report_relatives
from textgen_bench._publishing.publish.results import Result, rows_named
from textgen_bench._publishing.verify.sources import Corpora
from textgen_bench._site.html_pages import INDEX
from textgen_bench._site.pages import pages_of
from textgen_bench._site.settings import SETTINGS, read_settings
from textgen_bench._store.addresses import may_hold_credentials
from textgen_bench._store.disk import DamagedFileError, write_bytes
from textgen_bench._store.documents import Record
from textgen_bench._store.impossible import impossible_in_record
from textgen_bench._store.records import place_of, read_record, record_folders

logger = logging.getLogger(__name__)


def publish(
    folder: AnyPath,
    to: AnyPath,
    *,
    with_samples: bool = False,
    allow_leaks: bool = False,
    replace: bool = False,
    datasets: Sequence[AnyPath] = (),
    encoding: Encodings = None,
    labels: str | None = None,
) -> Path:
    """Add the results in `folder` to those in `to`, and return the path of the site's front page.

    Of a private corpus, only scores are published. `with_samples` adds the samples, without the
    passages and identifiers of the corpus, and `allow_leaks` adds them as they are. A run folder
    holds its corpora, and for any other folder `datasets` supplies them.

    Results of the same samples are merged. Otherwise a result replaces that of the same row and
    seed, and the row's seeds from other code or options, but only with `replace` if a score would
    be lost. Bad input is refused before any writing.

    >>> import textgen_bench as tgb
    >>> grid = tgb.Grid(models=["ngram"], datasets=["scenes[size=100]"], metrics="bleu")
    >>> _ = tgb.run(grid, out="to-publish", jobs=1, progress=False)
    >>> tgb.publish("to-publish", "site").as_posix()
    'site/index.html'
    """
    source, target = Path(folder), Path(to)
    read_records(source)
    check_target(source, target)
    # A site that is built anew from a published folder keeps that folder's settings.
    home = target if (target / SETTINGS).exists() else source
    settings = read_settings(home)
    names = [os.fspath(each) for each in datasets]
    given = Corpora(installed(), names, encoding, labels) if names else None
    with TemporaryDirectory() as scratch:
        privacy = Privacy(source, given, Path(scratch), with_samples, allow_leaks)
        try:
            new = [] if source.resolve() == target.resolve() else _results_in(source)
            changes = changes_of(new, target, privacy, replace)
            pages = pages_of(changes.records, settings)
        except DamagedFileError as error:
            raise InputError(f"{error}. Repeat its run or remove it, and then publish.") from None
        _check_addresses(changes)
        protect_own_files(target, pages)
        write(target, changes.written, changes.removed, pages)
    if home != target and (home / SETTINGS).exists():
        write_bytes(target / SETTINGS, (home / SETTINGS).read_bytes())
    report_relatives(changes.arrived, changes.others)
    privacy.report(changes.arrived, changes.others)
    return target / INDEX


def _results_in(source: Path) -> list[Result]:
    """The newest of each row and seed."""
    found = {path: read_record(path) for path in record_folders(source)}
    newest = {place_of(found[path]): path for path in sorted(found, key=lambda p: found[p].created)}
    found = {path: found[path] for path in newest.values()}
    for path in sorted(other_versions(found.values(), found)):
        logger.warning("%s ran otherwise than its row's newest seed, so it is left out.", path)
        del found[path]
    for record in found.values():
        for fault in impossible_in_record(record.described(installed())):
            raise InputError(f"{rows_named([record])}: {fault}. Run it again, or remove it.")
    return [Result(record, path) for path, record in found.items()]


def _check_addresses(changes: Changes) -> None:
    """An earlier release entered any address."""

    def rows(records: Iterable[Record]) -> str:
        cited = ((each, each.origin.url) for each in records if each.origin and each.origin.url)
        return rows_named(each for each, url in cited if may_hold_credentials(url))

    if named := rows(changes.arrived):
        raise InputError(
            f"The address of {named} may hold a password or a token. Enter it again with another."
        )
    if named := rows(changes.others):
        logger.warning("The address of %s may hold a password or a token. Withdraw it.", named)
