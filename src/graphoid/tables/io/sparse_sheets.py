"""Closing the gaps in a sheet that has a stray cell far from its table.

The library that reads workbooks allocates the whole rectangle around a sheet's cells. For a cell in
the last row and column that is 512 GB, and it aborts the process.
"""

import io
import re
import zipfile
import zlib
from itertools import accumulate, pairwise, product
from pathlib import Path
from string import ascii_uppercase

from graphoid.core.errors import InputError, LimitError
from graphoid.tables.io.streams import File

_MOST_BYTES = 2**30  # unpacked, which holds about 25 million cells
_FREE_CELLS = 2_000_000  # a rectangle may have so many, and one more for each
_BYTES_A_CELL = 4  # bytes of its sheet, where a filled cell takes about 30
_LONGEST_GAP = 100  # rows. A shorter one stays, so that errors give the rows' true numbers.

_PLACE = re.compile(rb"""( r=["'])([A-Z]{1,3})(\d{1,10})(?=["'])""")
_WIDE = re.compile(rb""" r=["']([A-Z]{2,3})\d""")
_TALL = re.compile(rb""" r=["'][A-Z]{1,3}(\d{5,10})""")
_EMPTY_CELL = re.compile(rb"<(?:\w+:)?c [^<>]*/>")


def compacted(file: File) -> Path | bytes:
    """The workbook itself, or a copy whose sparse sheets have no empty columns or long gaps."""
    if not file.start().startswith(b"PK"):
        return file.content  # the old format has no room for a large rectangle
    try:
        with file.open() as stream, zipfile.ZipFile(stream) as book:
            if sum(part.file_size for part in book.infolist()) > _MOST_BYTES:
                raise _too_large(file, f"unpacks to more than {_MOST_BYTES >> 30} GB")
            sheets = (name for name in book.namelist() if re.search(r"sheets/[^/]*xml$", name))
            sparse = [name for name in sheets if _is_sparse(book.read(name))]
            if not sparse:
                return file.content
            with zipfile.ZipFile(copy := io.BytesIO(), "w") as out:
                for name in book.namelist():
                    part = book.read(name)
                    out.writestr(name, _closed_up(part, file) if name in sparse else part)
            return copy.getvalue()
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
        raise InputError(f"{file.label} cannot be read as a workbook: {error}") from None


def _too_large(file: File, fault: str) -> LimitError:
    return LimitError(
        f"{file.label} {fault}, which is the limit. Save the table as CSV or Parquet."
    )


def _most_cells(sheet: bytes) -> int:
    return _FREE_CELLS + len(sheet) // _BYTES_A_CELL


def _is_sparse(sheet: bytes) -> bool:
    """Whether the rectangle may be too large, taking it to reach Z9999 at least."""
    last = max(set(_WIDE.findall(sheet)), key=_by_position, default=b"Z")
    width = sum((letter - ord("@")) * 26**power for power, letter in enumerate(last[::-1]))
    return width * max(map(int, set(_TALL.findall(sheet))), default=9_999) > _most_cells(sheet)


def _by_position(column: bytes) -> tuple[int, bytes]:
    return len(column), column


def _closed_up(sheet: bytes, file: File) -> bytes:
    sheet = _EMPTY_CELL.sub(b"", sheet)
    columns, rows = set[bytes](), {0}
    for found in _PLACE.finditer(sheet):
        columns.add(found[2])
        rows.add(int(found[3]))
    steps = (min(b - a, _LONGEST_GAP) for a, b in pairwise(sorted(rows)))
    to_row = dict(zip(sorted(rows), accumulate(steps, initial=0), strict=True))
    if len(columns) * max(to_row.values()) > _most_cells(sheet):
        raise _too_large(file, f"has a sheet with over {_FREE_CELLS:,} cells, nearly all empty")
    names = ("".join(each) for size in (1, 2, 3) for each in product(ascii_uppercase, repeat=size))
    to_column = dict(zip(sorted(columns, key=_by_position), map(str.encode, names), strict=False))
    return _PLACE.sub(lambda at: b"%b%b%d" % (at[1], to_column[at[2]], to_row[int(at[3])]), sheet)
