"""Write into a published folder, and lose no file of its keeper's."""

import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from textgen_bench._core.errors import InputError
from textgen_bench._publishing.publish.results import Result
from textgen_bench._site.html_pages import INDEX
from textgen_bench._site.markdown_pages import README
from textgen_bench._site.pages import Page, is_current, is_generated, leftovers, texts_to_write
from textgen_bench._store.disk import long_path, partial_files, write_bytes, write_document
from textgen_bench._store.records import RECORD, SAMPLES

# The style sheets and scripts of the first two releases have no mark, so their hashes tell.
_UNMARKED = {
    *("eb31299e5d51f4ae", "6d615f25e70274b5"),
    *("e6df30daa341e1f5", "2c47fbdbb1ab5832", "6f2200a5e989eb2a", "7821f8de2378cfef"),
}


def check_target(source: Path, target: Path) -> None:
    if target.exists() and (not target.is_dir() or (target / "results").is_dir()):
        raise InputError(f"{target} is a file or a run folder. Give --to a folder of its own.")
    protect_own_files(target, {Path(README): "", Path(INDEX): ""})
    if target.resolve() in source.resolve().parents:
        raise InputError(f"{source} lies within {target}. Give --to a folder of its own.")


def protect_own_files(target: Path, pages: Mapping[Path, Page]) -> None:
    for name, page in pages.items():
        path = long_path(target / name)
        if path.exists() and not (_is_ours(path) or is_current(path, page)):
            raise InputError(
                f"{target / name} is not from tgbench, and would be lost. "
                "Move it, or publish elsewhere."
            )


def _is_ours(path: Path) -> bool:
    if not path.is_file() or is_generated(path):
        return path.is_file()
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:16] in _UNMARKED


def write(
    target: Path, results: Mapping[Path, Result], gone: Iterable[Path], pages: Mapping[Path, Page]
) -> None:
    """`results` are by their places, and `gone` holds the folders of records to remove."""
    for path in list(partial_files(target)):
        path.unlink()
    for place, result in results.items():
        folder, source = long_path(target / place), long_path(result.folder)
        if result.record.samples_sha256:
            write_bytes(folder / SAMPLES, (source / SAMPLES).read_bytes())
        if result.is_changed:
            write_document(folder / RECORD, result.record)
        else:
            write_bytes(folder / RECORD, (source / RECORD).read_bytes())
        if not result.record.samples_sha256:
            (folder / SAMPLES).unlink(missing_ok=True)
    for page, text in texts_to_write(target, pages):
        write_bytes(target / page, text.encode())
    stale = (folder / name for folder in gone for name in (RECORD, SAMPLES))
    for path in [*stale, *leftovers(target, pages)]:
        long_path(path).unlink(missing_ok=True)
        # A folder's name may spell what its row's did.
        with suppress(OSError):
            for folder in path.relative_to(target).parents[:-1]:
                long_path(target / folder).rmdir()
