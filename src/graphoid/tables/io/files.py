"""Opening files and folders: delimited text, Parquet and workbooks, told apart by their content."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from graphoid.core._runtime.progress import announce
from graphoid.core.errors import InputError
from graphoid.core.names import listed
from graphoid.core.notes import Note
from graphoid.tables.batches import Batch, Source, batch_rows
from graphoid.tables.io.delimited import Delimited, read_head
from graphoid.tables.io.layout import find_layout
from graphoid.tables.io.matrix import refuse_matrix_text
from graphoid.tables.io.polars_frames import declared_orders, declared_types, frame_cells
from graphoid.tables.io.records import Record
from graphoid.tables.io.streams import File
from graphoid.tables.request import Request
from graphoid.tables.sampling import sample_size
from graphoid.tables.spelling import Spelling, spellings

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_UNREAD = (
    ".dta",
    ".sav",
    ".sas7bdat",
    ".xpt",
    ".rds",
    ".rdata",
    ".feather",
    ".arrow",
    ".json",
    ".jsonl",
    ".pkl",
    ".npy",
    ".h5",
    ".zip",
)
_SMALL_BYTES = 2**25
_SMALL_CELLS = 2**23
_CELLS_PER_READ = 2**22


def open_files(files: Sequence[File], request: Request) -> Source:
    """Open files as one table. Their columns are matched by name."""
    first = _open(files[0], request, None)
    if len(files) == 1:
        return first
    sources = [first, *(_open(file, request, first.names) for file in files[1:])]
    pieces = tuple(piece for source in sources for piece in source.pieces)
    small = (
        all(source.small for source in sources) and sum(f.size for f in files) < _SMALL_BYTES / 8
    )
    notes = first.notes
    if keys := sorted(
        set(re.findall(r"(\w+)=[^/\\]*[/\\]", files[0].label)).difference(first.names)
    ):
        text = f"The folders are split by {listed(keys)}, which no file holds and so was not read."
        notes += (Note("partitions", text),)
    return replace(first, pieces=pieces, notes=notes, small=small, rows=None)


def read_records(file: File, request: Request) -> tuple[list[Record], str] | None:
    """Every record of a text file or a workbook, and its separator. Parquet has none."""
    if file.starts_with(b"PAR1"):
        return None
    if file.starts_with(*_WORKBOOK):
        from graphoid.tables.io.workbooks import sheet_records

        return sheet_records(file, request), "\t"
    return read_head(file, request, whole=True)


def _open(file: File, request: Request, order: Sequence[str] | None) -> Source:
    if (suffix := Path(file.label).suffix.lower()) in _UNREAD:
        raise InputError(
            f"{file.label}: A {suffix} file is not read. Save the table as CSV, Parquet or Excel, "
            "or in Python pass a data frame."
        )
    if file.starts_with(b"PAR1"):
        return _open_parquet(file, request, order)
    if file.starts_with(*_WORKBOOK):
        from graphoid.tables.io.workbooks import open_workbook

        return open_workbook(file, request)
    records, separator = read_head(file, request)
    refuse_matrix_text(records, file.label)
    layout = find_layout(records, separator, request, file.label)
    wanted = _wanted(layout.names, request, order, file)
    names = tuple(layout.names[at] for at in wanted)
    how = spellings(names, request, layout.decimal)
    piece = Delimited(file, request.encoding, separator, layout, wanted, how)
    size = file.size * (8 if file.compressed else 1)
    row_size = sum(map(len, records[len(records) // 2])) + len(layout.names)
    small = size < max(_SMALL_BYTES, row_size * sample_size(len(names)))
    return Source(names, (piece,), notes=layout.notes, small=small)


def _wanted(
    names: Sequence[str], request: Request, order: Sequence[str] | None, file: File
) -> tuple[int, ...]:
    positions = {names[at]: at for at in request.select(names)}
    if order is not None and (odd := sorted(positions.keys() ^ set(order))):
        raise InputError(
            f"{file.label} does not have the same columns as the first file in its folder: "
            f"only one of them has {listed(odd)}."
        )
    return tuple(positions[name] for name in order or positions)


@contextmanager
def _scanning(file: File) -> Iterator[pl.LazyFrame]:
    try:
        yield pl.scan_parquet(file.content, glob=False, hive_partitioning=False)
    except pl.exceptions.PolarsError as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"{file.label} cannot be read as Parquet: {reason}") from None


def _open_parquet(file: File, request: Request, order: Sequence[str] | None) -> Source:
    with _scanning(file) as scan:
        schema, rows = scan.collect_schema(), scan.select(pl.len()).collect().item()
    every, dtypes = schema.names(), schema.dtypes()
    wanted = _wanted(every, request, order, file)
    names = tuple(every[at] for at in wanted)
    declared = declared_types([dtypes[at] for at in wanted])
    piece = _Parquet(file, rows, wanted, spellings(names, request, request.decimal))
    small = rows <= max(_SMALL_CELLS // len(names), sample_size(len(names)))
    return Source(names, (piece,), declared, small=small, rows=rows, orders=declared_orders(schema))


@dataclass(frozen=True)
class _Parquet:
    file: File
    rows: int
    wanted: tuple[int, ...]
    spellings: tuple[Spelling, ...]

    def batches(self) -> Iterator[Batch]:
        step = max(batch_rows(len(self.wanted)), _CELLS_PER_READ // len(self.wanted))
        with _scanning(self.file) as scan:
            for start in range(0, self.rows, step):
                frame = scan.select(pl.nth(self.wanted)).slice(start, step).collect()
                cells, words = frame_cells(frame, self.spellings)
                lines = range(start, start + len(cells))
                yield from Batch(cells, words, f"{self.file.label}, row", lines).split()
                if self.rows > 4 * step:
                    announce(f"Reading {self.file.label}", lines.stop / self.rows)
