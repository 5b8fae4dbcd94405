"""Parquet and Arrow files."""

from collections.abc import Iterator, Set
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from textgen_bench._core.errors import InputError, describe
from textgen_bench._data.forms.columns import Columns, Numbered
from textgen_bench._data.forms.nested import nested_rows, starts_path
from textgen_bench._data.opening import MAX_FILE_BYTES, check_rows, read_bytes, too_large

_PANDAS_INDEX = "__index_level_"
# Feather starts so, and has an index of its batches. The `datasets` library writes a bare stream.
_INDEXED = b"ARROW1"


def columnar_rows(path: Path, is_parquet: bool, columns: Columns) -> Iterator[Numbered]:
    with _explained(path, is_parquet):
        yield from nested_rows(path, enumerate(_values(path, is_parquet, columns), 1), columns)


def columnar_without(path: Path, is_parquet: bool, gone: Set[int]) -> bytes:
    import pyarrow
    from pyarrow import ipc, parquet

    data, sink = read_bytes(path), pyarrow.BufferOutputStream()
    with _explained(path, is_parquet):
        table = parquet.ParquetFile(_buffer(data)).read() if is_parquet else _arrow(data).read_all()
        table = table.filter([row + 1 not in gone for row in range(len(table))])
        opened = ipc.new_file if data.startswith(_INDEXED) else ipc.new_stream
        with (parquet.ParquetWriter if is_parquet else opened)(sink, table.schema) as writer:
            writer.write_table(table)
    return bytes(sink.getvalue())


@contextmanager
def _explained(path: Path, is_parquet: bool) -> Iterator[None]:
    import pyarrow

    try:
        yield
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise InputError(
            f"{path}: not a whole {'Parquet' if is_parquet else 'Arrow'} file "
            f"({describe(error)[:120]}). Copy or save it again."
        ) from None


def _buffer(data: bytes) -> Any:
    import pyarrow

    return pyarrow.BufferReader(data)


def _arrow(data: bytes) -> Any:
    from pyarrow import ipc

    return (ipc.open_file if data.startswith(_INDEXED) else ipc.open_stream)(data)


def _values(path: Path, is_parquet: bool, columns: Columns) -> Iterator[object]:
    """Each row, with the fields that `columns` may need."""
    import pyarrow
    from pyarrow.parquet import ParquetFile

    data = read_bytes(path)
    file = ParquetFile(_buffer(data)) if is_parquet else _arrow(data)
    schema = file.schema_arrow if is_parquet else file.schema
    names = [name for name in schema.names if not name.startswith(_PANDAS_INDEX)]
    chosen = [[name for name in names if c and starts_path(name, c)] for c in columns]
    if all(chosen):
        names = list(dict.fromkeys(name for each in chosen for name in each))
    rows = unpacked = 0
    for batch in _parquet_batches(path, file, names) if is_parquet else _arrow_batches(file):
        fields = [batch.column(name) for name in names]
        fields = [
            f.dictionary_decode() if pyarrow.types.is_dictionary(f.type) else f for f in fields
        ]
        rows, unpacked = rows + len(batch), unpacked + sum(field.nbytes for field in fields)
        check_rows(path, rows)
        if unpacked > MAX_FILE_BYTES:
            raise too_large(path)
        for row in zip(*(field.to_pylist() for field in fields), strict=True):
            yield dict(zip(names, row, strict=True))


def _parquet_batches(path: Path, file: Any, names: list[str]) -> Iterator[Any]:
    check_rows(path, file.metadata.num_rows)
    for number in range(file.num_row_groups):
        group = file.metadata.row_group(number)
        stored = sum(
            chunk.total_uncompressed_size
            for chunk in map(group.column, range(group.num_columns))
            if any(starts_path(name, chunk.path_in_schema) for name in names)
        )
        if stored > MAX_FILE_BYTES:
            raise too_large(path)
        # A value is stored once however often it repeats, so any row may be as large as them all.
        yield from file.iter_batches(min(MAX_FILE_BYTES // max(stored, 1), 10_000), [number], names)


def _arrow_batches(file: Any) -> Iterator[Any]:
    is_indexed = hasattr(file, "get_batch")
    for batch in map(file.get_batch, range(file.num_record_batches)) if is_indexed else file:
        yield from (batch.slice(start, 10_000) for start in range(0, len(batch), 10_000))
