"""Excel's xlsx files, of which one sheet is read as any table is."""

import csv
import io
import logging
import warnings
import zipfile
from collections.abc import Iterator, Set
from pathlib import Path

from textgen_bench._core.errors import InputError, describe
from textgen_bench._data.forms.columns import Columns, Numbered
from textgen_bench._data.forms.header import BETWEEN_CELLS, LINES_SEARCHED
from textgen_bench._data.forms.tables import table_rows
from textgen_bench._data.normal_form import normalise
from textgen_bench._data.opening import MAX_FILE_BYTES, read_bytes, too_large

logger = logging.getLogger(__name__)

_Cells = tuple[object, ...]


def sheet_rows(path: Path, columns: Columns) -> Iterator[Numbered]:
    from openpyxl.utils.escape import unescape

    (title, rows), *others = _sheets(path, columns)
    if others:
        logger.warning(
            "%s: only the sheet %r is read, and not %s.",
            *(path, title, ", ".join(repr(name) for name, _ in others)),
        )
    text, width = io.StringIO(), max(map(len, rows), default=0)
    writer = csv.writer(text, delimiter=BETWEEN_CELLS, lineterminator="\n")
    for row in rows:
        cells = ("" if cell is None else unescape(str(cell)) for cell in row)
        # A cell's line breaks become separators of no line, so that lines are the sheet's rows.
        writer.writerow(["\u2028".join(c.splitlines()) for c in cells] + [""] * (width - len(row)))
    return table_rows(path, text.getvalue(), columns, BETWEEN_CELLS)


def sheet_without(path: Path, columns: Columns, gone: Set[int]) -> bytes:
    """The values of the sheet that is read, with no formats or formulas."""
    import openpyxl

    title, rows = _sheets(path, columns)[0]
    book, data = openpyxl.Workbook(), io.BytesIO()
    sheet = book.worksheets[0]
    sheet.title = title
    for number, row in enumerate(rows, 1):
        if number not in gone:
            sheet.append(row)
    for cells in sheet.iter_rows():
        # openpyxl takes any text that starts with = for a formula.
        for cell in (cell for cell in cells if isinstance(cell.value, str)):
            cell.data_type = "s"
    book.save(data)
    return data.getvalue()


def _sheets(path: Path, columns: Columns) -> list[tuple[str, list[_Cells]]]:
    """Each visible sheet that holds a value, with its rows. Any that name the columns are first."""
    import openpyxl

    data, found = io.BytesIO(read_bytes(path)), {}
    try:
        if sum(part.file_size for part in zipfile.ZipFile(data).infolist()) > MAX_FILE_BYTES:
            raise too_large(path)
        with warnings.catch_warnings(action="ignore"):  # They are about styles and extensions.
            for sheet in openpyxl.load_workbook(data, read_only=True, data_only=True).worksheets:
                # Some programs state a wrong size, to which the rows would be cut.
                sheet.reset_dimensions()
                rows = list(sheet.iter_rows(values_only=True))
                if sheet.sheet_state == "visible" and any(c is not None for r in rows for c in r):
                    found[sheet.title] = rows
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise.
        raise InputError(
            f"{path}: not a whole xlsx file ({describe(error)[:120]}). "
            "Save it again as .xlsx with no password, or as CSV."
        ) from None
    wanted = {normalise(column) for column in columns if column}

    def lacks_them(sheet: tuple[str, list[_Cells]]) -> bool:
        return not wanted <= {normalise(str(c)) for row in sheet[1][:LINES_SEARCHED] for c in row}

    return sorted(found.items(), key=lacks_them) or [("", [])]
