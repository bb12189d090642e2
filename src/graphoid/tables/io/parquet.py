"""Reading a Parquet file some rows at a time."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import polars as pl

from graphoid.core._runtime.forks import require_working_polars
from graphoid.core._runtime.progress import announce
from graphoid.core.errors import InputError
from graphoid.core.names import listed
from graphoid.core.notes import Note
from graphoid.tables.batches import Batch, Source, batch_rows
from graphoid.tables.io.polars_frames import (
    arrow_orders,
    declared_orders,
    declared_types,
    frame_cells,
    plain_types,
)
from graphoid.tables.io.streams import File
from graphoid.tables.request import Request, Select
from graphoid.tables.sampling import sample_size
from graphoid.tables.spelling import Spelling, spellings

_SMALL_CELLS = 2**23  # 64 MB, which is worth keeping in memory between passes
_CELLS_PER_READ = 2**22  # a read decodes whole pages, so smaller ones would repeat work


def open_parquet(file: File, request: Request, select: Select) -> Source:
    """Open a file, with the types and the orders of levels that it declares."""
    with _scanning(file) as scan:
        schema, rows = scan.collect_schema(), scan.select(pl.len()).collect().item()
        orders, notes = _pandas_orders(file) if pl.Categorical in schema.dtypes() else ({}, ())
    every, dtypes = schema.names(), schema.dtypes()
    wanted = tuple(select(every))
    names = tuple(every[at] for at in wanted)
    declared = declared_types([dtypes[at] for at in wanted])
    piece = _Parquet(file, rows, wanted, spellings(names, request, request.decimal))
    small = rows <= max(_SMALL_CELLS // len(names), sample_size(len(names)))
    return Source(
        names, (piece,), declared, notes, small, rows, {**declared_orders(schema), **orders}
    )


@contextmanager
def _scanning(file: File) -> Iterator[pl.LazyFrame]:
    require_working_polars()
    try:
        scan = pl.scan_parquet(file.content, glob=False, hive_partitioning=False)
        yield plain_types(scan, _from_pandas(file))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"{file.label} cannot be read as Parquet: {reason}") from None


def _from_pandas(file: File) -> Any:
    """What pandas recorded about the columns, if it wrote the file."""
    source = file.content if isinstance(file.content, Path) else file.open()
    return json.loads(pl.read_parquet_metadata(source).get("pandas", "{}"))


def _pandas_orders(file: File) -> tuple[Mapping[str, list[str]], tuple[Note, ...]]:
    """The levels of ordered categories as pandas and R save them, whose order polars forgets."""
    if find_spec("pyarrow"):
        from pyarrow.parquet import ParquetFile

        with file.open() as stream:
            reader = ParquetFile(stream)
            names = [each.name for each in reader.schema_arrow if getattr(each.type, "ordered", 0)]
            some = names and reader.num_row_groups
            return arrow_orders(reader.read_row_group(0, names)) if some else {}, ()
    columns = _from_pandas(file).get("columns", [])
    names = [
        each.get("field_name") for each in columns if (each.get("metadata") or {}).get("ordered")
    ]
    text = (
        f"The order of the levels of {listed(names)} was not read, so their edges have no sign. "
        "Install pyarrow, which is in the extra graphoid[files], to read it."
    )
    return {}, (Note("order-unread", text, tuple(names)),) if names else ()


@dataclass(frozen=True)
class _Parquet:
    file: File
    rows: int
    wanted: tuple[int, ...]
    spellings: tuple[Spelling, ...]

    def batches(self) -> Iterator[Batch]:
        return self.file.unchanged(self._batches())

    def _batches(self) -> Iterator[Batch]:
        step = max(batch_rows(len(self.wanted)), _CELLS_PER_READ // len(self.wanted))
        with _scanning(self.file) as scan:
            for start in range(0, self.rows, step):
                frame = scan.select(pl.nth(self.wanted)).slice(start, step).collect()
                cells, words = frame_cells(frame, self.spellings)
                lines = range(start, start + len(cells))
                yield from Batch(cells, words, f"{self.file.label}, row", lines).split()
                if self.rows > 4 * step:
                    announce(f"Reading {self.file.label}", lines.stop / self.rows)
