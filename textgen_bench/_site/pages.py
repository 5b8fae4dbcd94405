"""Every file that follows from the records, and whether a folder holds it as it should be."""

import math
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from textgen_bench._leaderboard.render import Format, render
from textgen_bench._site.html_pages import ASSET_MARK, INDEX, RELEASE, site_pages
from textgen_bench._site.layout import boards_of, download_name
from textgen_bench._site.markdown_pages import MARK, markdown_pages
from textgen_bench._site.plot import Plot
from textgen_bench._site.settings import Settings
from textgen_bench._store.disk import long_path
from textgen_bench._store.documents import Record

Page = str | Plot

_FORMATS: dict[str, Format] = {"csv": "csv", "json": "json", "tex": "latex"}
_UNROUNDED = re.compile(r"(\d+\.\d{9,}(?:e[+-]\d+)?)")
_LARGEST_PLOT = 2**20


def pages_of(records: Mapping[Path, Record], settings: Settings) -> dict[Path, Page]:
    boards = boards_of(records)
    pages: dict[Path, Page] = {**markdown_pages(boards, settings.title)}
    pages |= site_pages(boards, settings)
    for board in boards:
        for name, format in _downloads(board.folder).items():
            pages[board.folder / name] = render(board.rows, format) + "\n"
        pages |= {board.folder / name: plot for name, plot in board.plots.items()}
        for entry in board.entries:
            pages |= {board.folder / entry.folder / n: plot for n, plot in entry.plots.items()}
    return pages


def _downloads(folder: Path) -> dict[str, Format]:
    """A page read from a file cannot rename a download."""
    return {f"{download_name(folder)}.{ending}": format for ending, format in _FORMATS.items()}


def texts_to_write(root: Path, pages: Mapping[Path, Page]) -> Iterator[tuple[Path, str]]:
    """Those that are out of date. A model on several boards has its curves drawn once."""
    drawings: dict[str, str] = {}
    for path, page in pages.items():
        if is_current(root / path, page):
            continue
        if isinstance(page, Plot) and page.stamp not in drawings:
            drawings[page.stamp] = page.svg()
        yield path, drawings[page.stamp] if isinstance(page, Plot) else page


def is_current(path: Path, page: Page) -> bool:
    if isinstance(page, Plot):
        return page.stamp in _start_of(path, _LARGEST_PLOT)
    # The last digits of an interval depend on the machine that computed it.
    stored, wanted = (_UNROUNDED.split(text) for text in (_start_of(path, 2 * len(page) + 1), page))
    return (
        long_path(path).is_file()
        and stored[::2] == wanted[::2]
        and all(map(math.isclose, map(float, stored[1::2]), map(float, wanted[1::2])))
    )


def is_ours(path: Path) -> bool:
    return _start_of(path, len(MARK)) == MARK


def is_of_this_release(root: Path) -> bool:
    """Pages change between releases, so only their own release can tell if they are current."""
    front = _start_of(root / INDEX, _LARGEST_PLOT)
    return not front or f'content="{RELEASE}"' in front


def leftovers(root: Path, pages: Mapping[Path, Page]) -> list[Path]:
    """What an earlier publishing wrote for records that are gone."""
    found, start = [], long_path(root)
    for index in sorted([*start.glob(f"*/*/{INDEX}"), *start.glob(f"*/*/*/{INDEX}")]):
        if is_ours(index):
            places = (path.relative_to(start) for path in sorted(index.parent.iterdir()))
            found += [root / p for p in places if p not in pages and is_generated(root / p)]
    return found


def is_generated(path: Path) -> bool:
    if path.suffix == ".svg":
        return "<!-- tgbench plot " in _start_of(path, _LARGEST_PLOT)
    if path.suffix in (".css", ".js"):
        return _start_of(path, len(ASSET_MARK)) == ASSET_MARK
    is_old_copy = path.stem == "board" and path.suffix[1:] in _FORMATS
    return is_old_copy or path.name in _downloads(path.parent) or is_ours(path)


def _start_of(path: Path, characters: int) -> str:
    """In text mode, because git may have changed the line ends."""
    if not (path := long_path(path)).is_file():
        return ""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(characters)
