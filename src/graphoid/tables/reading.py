"""The one way in for data."""

import os
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any, Unpack

from graphoid.core.errors import InputError
from graphoid.core.notes import Note
from graphoid.tables.batches import Source
from graphoid.tables.io.frames import open_frame
from graphoid.tables.io.matrix import covariance, matrix_from_records, matrix_from_source
from graphoid.tables.io.streams import File, find_files
from graphoid.tables.request import ReadOptions, Request
from graphoid.tables.survey import survey
from graphoid.tables.table import Covariance, Table


def read_table(
    data: Any, *, executor: Executor | None = None, **options: Unpack[ReadOptions]
) -> Table | Covariance:
    """Read data, and decide which columns are continuous, categorical or not to be used.

    Parameters
    ----------
    data
        The path of a text, gzip, Parquet, Excel, Stata or SPSS file or of a folder of files;
        ``"-"`` for standard input; a pandas, polars or Arrow frame; a dict of columns; or a
        two-dimensional array, whose columns are named ``X0``, ``X1`` and so on. A table that is
        already read is returned as it is.
    kinds
        ``"continuous"`` or ``"categorical"`` for the columns whose kind should not be inferred.
    columns, drop
        The only columns to read, and columns to leave out.
    keep
        Columns to use as they are, even if they look like row IDs, dates or free text, or have
        cells that look like errors.
    counts
        The column that says how many times each row occurs.
    regime, time, group, weights
        The columns that say which experiment a row is from, when it was taken, which subject it
        belongs to, and what its sampling weight is. They are no variables, and go to ``design``.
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
    return read_requested(data, Request.of(options, ["executor"]), executor)


def read_requested(
    data: Any, request: Request, executor: Executor | None = None
) -> Table | Covariance:
    """``read_table``, for a caller that has checked the options."""
    if isinstance(data, Table | Covariance):
        if request != Request():
            raise InputError("This table is already read. Give the options with the data itself.")
        return data
    if not isinstance(data, str | os.PathLike):
        if request.rows is None:
            return survey(open_frame(data, request), request, executor)
        matrix = matrix_from_source(open_frame(data, _whole(request)))
        return covariance(*matrix, request.rows, request)
    from graphoid.tables.io.files import open_files, stated_rows  # only files need polars

    files = find_files(data)
    stated = stated_rows(files[0], request) if len(files) == 1 else None
    if rows := request.rows or stated:
        return _read_matrix(files, rows, stated, request)
    return survey(open_files(files, request), request, executor)


def open_source(data: Any, request: Request) -> Source:
    """Open data for a caller that knows the columns' kinds, and wants the cells as they are."""
    if not isinstance(data, str | os.PathLike):
        return open_frame(data, request)
    from graphoid.tables.io.files import open_files

    return open_files(find_files(data), request)


def _read_matrix(
    files: Sequence[File], rows: int, stated: int | None, request: Request
) -> Covariance:
    from graphoid.tables.io.files import open_files, read_records

    label = files[0].label
    if len(files) > 1 or not (text := read_records(files[0], request)):
        return covariance(*matrix_from_source(open_files(files, _whole(request))), rows, request)
    records, separator = text
    if stated:
        records = [record for record in records if any(record) and record[0] != "/covariance"][1:]
    found = covariance(*matrix_from_records(records, separator, request, label), rows, request)
    if stated in (None, rows):
        return found
    remark = f"{label} states {stated:,} rows, but {rows:,} were given and are used."
    return replace(found, notes=(*found.notes, Note("stated-rows", remark)))


def _whole(request: Request) -> Request:
    """A matrix is read whole, since its rows are picked along with its columns."""
    return replace(request, columns=None, drop=())
