"""The one way in for data."""

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

from graphoid.core.errors import InputError
from graphoid.core.names import Names, as_names, listed
from graphoid.tables.batches import Source
from graphoid.tables.frames import open_frame
from graphoid.tables.matrix import covariance, matrix_from_records, matrix_from_source
from graphoid.tables.request import Request
from graphoid.tables.streams import find_files
from graphoid.tables.survey import survey
from graphoid.tables.table import Covariance, Kind, Table

_MARK_NAMES = {"point": ".", "tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


def read_table(
    data: Any,
    *,
    kinds: Mapping[str, Kind] | None = None,
    columns: Names | None = None,
    drop: Names = (),
    keep: Names = (),
    counts: str | None = None,
    rows: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    sheet: str | int | None = None,
    encoding: str = "utf-8",
    missing: str | float | Iterable[str | float] | None = None,
    executor: Executor | None = None,
    **unknown: object,
) -> Table | Covariance:
    """Read data, and decide which columns are continuous, categorical or not to be used.

    Parameters
    ----------
    data
        The path of a text, gzip, Parquet or Excel file or of a folder of files; ``"-"`` for
        standard input; a pandas, polars or Arrow frame; a dict of columns; or a two-dimensional
        array, whose columns are named ``X0``, ``X1`` and so on. A table that is already read is
        returned as it is.
    kinds
        ``"continuous"`` or ``"categorical"`` for the columns whose kind should not be inferred.
    columns, drop
        The only columns to read, and columns to leave out.
    keep
        Columns to use as they are, even if they look like row IDs, dates or free text, or have
        cells that look like errors.
    counts
        The column that says how many times each row occurs.
    rows
        Says that ``data`` is a correlation or covariance matrix, computed from this many rows.
    separator, decimal, header
        How a file is written. Each is found from the first lines unless it is given.
    sheet
        The name of a workbook's sheet, or its number from 1.
    encoding
        The encoding of a text file.
    missing
        The texts and numbers that mean "missing", in place of the usual markers. A blank always
        does.
    executor
        Where to read the parts of a large table. The default is a thread for each core.
    """
    if unknown:
        options = [name for name in read_table.__kwdefaults__ or () if name != "executor"]
        raise InputError(
            f"There is no option {listed(list(unknown))}. A table takes {', '.join(options)}."
        )
    if not isinstance(kinds, Mapping | None):
        raise InputError("kinds gives each name its kind, as in {'region': 'categorical'}.")
    if isinstance(missing, str | int | float):
        missing = [missing]
    request = Request(
        kinds={str(name): kind for name, kind in (kinds or {}).items()},
        columns=None if columns is None else _names(columns),
        drop=_names(drop),
        keep=_names(keep),
        counts=None if counts is None else str(counts),
        separator=_MARK_NAMES.get(separator or "", separator),
        decimal=_MARK_NAMES.get(decimal or "", decimal),
        header=header,
        sheet=sheet,
        encoding=encoding,
        missing=None if missing is None else tuple(str(marker).strip() for marker in missing),
    )
    if isinstance(data, Table | Covariance):
        if request != Request() or rows is not None:
            raise InputError("This table is already read. Give the options with the data itself.")
        return data
    if rows is not None:
        return _read_matrix(data, rows, request)
    return survey(_open(data, request), request, executor)


def _names(names: Names) -> tuple[str, ...]:
    """A frame's columns may be labelled by numbers."""
    return tuple(map(str, as_names(names) if isinstance(names, Iterable) else [names]))


def _open(data: Any, request: Request) -> Source:
    if not isinstance(data, str | os.PathLike):
        return open_frame(data, request)
    from graphoid.tables.files import open_files  # only files need polars

    return open_files(find_files(data), request)


def _read_matrix(data: Any, rows: int, request: Request) -> Covariance:
    whole = replace(request, columns=None, drop=())
    if not isinstance(data, str | os.PathLike):
        return covariance(*matrix_from_source(open_frame(data, whole)), rows, request)
    from graphoid.tables.files import open_files, read_records

    files = find_files(data)
    if len(files) == 1 and (text := read_records(files[0], request)):
        return covariance(*matrix_from_records(*text, request, files[0].label), rows, request)
    return covariance(*matrix_from_source(open_files(files, whole)), rows, request)
