"""Opening files and folders, whose formats are told apart by their content."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, TypeAlias

from graphoid.core.errors import InputError
from graphoid.core.names import listed
from graphoid.core.notes import Note
from graphoid.tables.batches import Source
from graphoid.tables.io.delimited import Delimited, read_head
from graphoid.tables.io.labelled import open_labelled
from graphoid.tables.io.layout import find_layout
from graphoid.tables.io.matrix import refuse_matrix_text
from graphoid.tables.io.parquet import open_parquet
from graphoid.tables.io.records import Record
from graphoid.tables.io.streams import File
from graphoid.tables.io.workbooks import open_workbook, sheet_records
from graphoid.tables.request import Request
from graphoid.tables.sampling import sample_size
from graphoid.tables.spelling import spellings

Format: TypeAlias = Literal["text", "Parquet", "workbook", "Stata", "SPSS"]

_SIGNATURES: dict[Format, tuple[bytes, ...]] = {
    "Parquet": (b"PAR1",),
    "workbook": (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"),
    "SPSS": (b"$FL2", b"$FL3"),
    # Before Stata 13: the release, the byte order, and a 1
    "Stata": (b"<stata_d", *(bytes([n, order, 1, 0]) for n in range(104, 116) for order in (1, 2))),
}
_UNREAD = re.compile(r"\.(?:sas7bdat|xpt|rds|rdata|feather|arrow|jsonl?|pkl|npy|h5|zip)")
_SMALL_BYTES = 2**25  # of text, whose cells are worth keeping in memory between passes
_PACKING = 8  # about how many times gzip or Parquet shrinks a table
_TETRAD_START = re.compile(r"\s*(?:/covariance\s+)?(\d{1,15})\s*\n")


def open_files(files: Sequence[File], request: Request) -> Source:
    """Open files as one table. Their columns are matched by name."""
    first = _open(files[0], request, None)
    if len(files) == 1:
        return first
    sources = [first, *(_open(file, request, first.names) for file in files[1:])]
    pieces = tuple(piece for source in sources for piece in source.pieces)
    small = all(source.small for source in sources)
    small = small and sum(file.size for file in files) < _SMALL_BYTES / _PACKING
    notes = first.notes
    if keys := sorted(
        set(re.findall(r"(\w+)=[^/\\]*[/\\]", files[0].label)).difference(first.names)
    ):
        text = f"The folders are split by {listed(keys)}, which no file holds and so was not read."
        notes += (Note("partitions", text),)
    return replace(first, pieces=pieces, notes=notes, small=small, rows=None)


def read_records(file: File, request: Request) -> tuple[list[Record], str] | None:
    """Every record of a text file or a workbook, and its separator. Other formats have none."""
    form = _format(file)
    if form == "workbook":
        return sheet_records(file, request), "\t"
    return read_head(file, request, whole=True) if form == "text" else None


def stated_rows(file: File, request: Request) -> int | None:
    """The rows behind a covariance file in Tetrad's form: that number, the names, a triangle."""
    if _format(file) != "text":
        return None
    with file.text(request.encoding) as (stream, _):
        if not (found := _TETRAD_START.match(stream.read(100))):
            return None
    records = [record for record in read_head(file, request)[0] if any(record)]
    start = 2 if records[0][0].startswith("/") else 1
    sizes = [sum(map(bool, record)) for record in records[start : start + 3]]
    triangle = sizes[1:] == [1, 2] and sizes[0] > 1
    return Request.of({"rows": int(found[1])}).rows if triangle else None


def _format(file: File) -> Format:
    if _UNREAD.fullmatch(suffix := Path(file.label).suffix.lower()):
        raise InputError(
            f"{file.label}: A {suffix} file is not read. Save the table as CSV, Parquet or Excel, "
            "or in Python pass a data frame."
        )
    start = file.start()
    return next((form for form, signs in _SIGNATURES.items() if start.startswith(signs)), "text")


def _open(file: File, request: Request, order: Sequence[str] | None) -> Source:
    """Open a file. One that is not a folder's first gives its columns in that one's ``order``."""

    def select(names: Sequence[str]) -> tuple[int, ...]:
        positions = {names[at]: at for at in request.select(names)}
        if order is not None and (odd := sorted(positions.keys() ^ set(order))):
            raise InputError(
                f"{file.label} does not have the same columns as the first file in its folder: "
                f"only one of them has {listed(odd)}."
            )
        return tuple(positions[name] for name in order or positions)

    form = _format(file)
    if form == "Parquet":
        return open_parquet(file, request, select)
    if form == "workbook":
        return open_workbook(file, request, select)
    if form != "text":
        return open_labelled(file, form, request, select)
    records, separator = read_head(file, request)
    refuse_matrix_text(records, file.label)
    layout = find_layout(records, separator, request, file.label)
    wanted = select(layout.names)
    names = tuple(layout.names[at] for at in wanted)
    how = spellings(names, request, layout.decimal)
    piece = Delimited(file, request.encoding, separator, layout, wanted, how)
    size = file.size * (_PACKING if file.compressed else 1)
    row_size = sum(map(len, records[len(records) // 2])) + len(layout.names)
    small = size < max(_SMALL_BYTES, row_size * sample_size(len(names)))
    return Source(names, (piece,), notes=layout.notes, small=small)
