"""Correlation and covariance matrices, as programs save them and papers print them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from graphoid.core.errors import InputError
from graphoid.core.names import listed, quote
from graphoid.core.notes import Note
from graphoid.tables.batches import WORD, Source, numbered_names
from graphoid.tables.io.layout import find_decimal
from graphoid.tables.io.records import Record
from graphoid.tables.request import Request, option
from graphoid.tables.spelling import is_number, parse_number
from graphoid.tables.table import Cells, Covariance

_DASHES = ("", "-", "--", "–", "—", ".", "NA")
_ROUNDING = 0.005  # of a correlation that is printed with two decimals
_SAVED = 1e-6  # the error of one that a program saved
_COMPUTED = 1e-8  # and of an eigenvalue
_EXTRA_LINES = range(-2, 8)  # beyond its width: labels add a column, and titles and notes add lines


def refuse_matrix(cells: Cells, what: str = "The table") -> None:
    """Stop if numbers that were given as rows of data are a correlation or covariance matrix."""
    if cells.shape[0] != cells.shape[1] or len(cells) < 2:
        return
    cells = _completed(cells)
    diagonal = np.diagonal(cells)
    if not (diagonal > 0).all():
        return
    scaled = cells / np.sqrt(np.outer(diagonal, diagonal))
    if (np.abs(scaled - scaled.T) < _SAVED).all() and np.abs(scaled).max() <= 1 + _SAVED:
        raise InputError(
            f"{what} looks like a correlation or covariance matrix, not rows of data. Say how many "
            f"rows it was computed from with {option('rows', 'N')}."
        )


def refuse_matrix_text(records: Sequence[Record], file: str) -> None:
    """Stop if the records of a file that was given as rows of data are a matrix."""
    if sum(map(any, records)) - max(map(len, records), default=0) in _EXTRA_LINES:
        try:
            _, cells = matrix_from_records(records, "\t", Request(), file)
        except InputError:
            return
        refuse_matrix(cells, file)


def matrix_from_records(
    records: Sequence[Record], separator: str, request: Request, file: str
) -> tuple[list[str], Cells]:
    """Read a square or a triangle, with names above it, beside it, or both. Gaps are NaN."""
    records = [[field.rstrip("*") for field in record] for record in records if any(record)]
    above, body = _matrix_rows(records)
    numbered = bool(body) and _numbers_the_columns(body[0], len(body) - 1)
    corner = numbered and not body[0][0]
    above, body = (body[0], body[1:]) if numbered else (above, body)
    labelled = corner or any(row[0] not in _DASHES and not is_number(row[0]) for row in body)
    header = [] if numbered and labelled else [name for name in above if name]
    # A triangle without its diagonal may leave out its first row, which would be empty.
    if not labelled and len(header) == len(body) + 1 and body and not any(body[0][1:]):
        body = [[""], *body]
    elif labelled and len(header) > 1 and [row[0] for row in body[:-1]] == header[1:]:
        body, header = [header[:1], *body], []
    size = len(body)
    rows = [row[labelled:] for row in body]
    too_tall = size > 1 + max(map(len, rows), default=0)
    if size < 2 or too_tall or any(any(row[size:]) for row in rows):
        raise InputError(
            f"{file} is not a square or triangular matrix of numbers. {option('rows')} is only for "
            "correlation and covariance matrices."
        )
    labels = [row[0] for row in body] if labelled else []
    names = header[-size:] if len(header) >= size else labels or numbered_names(size)
    decimal = request.decimal or find_decimal(rows, separator, file)
    cells = np.full((size, size), np.nan)
    upper = len(rows[0]) == size and len(rows[-1]) == 1
    for at, row in enumerate(rows):
        for column, field in enumerate(row[:size], start=at if upper else 0):
            if field in _DASHES:
                continue
            if (number := parse_number(field, decimal)) is None or column >= size:
                raise InputError(
                    f"{file}: {field!r} in the row of {quote(names[at])} is misplaced."
                )
            cells[at, column] = number
    return names, _in_order(cells, names, labels)


def _matrix_rows(records: Sequence[Record]) -> tuple[Record, list[Record]]:
    """The longest run of records that hold numbers, and the record above it."""
    runs = groupby(range(len(records)), key=lambda at: _is_matrix_row(records[at]))
    run = max((list(run) for holds, run in runs if holds), key=len, default=[])
    while len(run) > 1 and not any(records[run[-1]][1:]):  # a remark below
        if is_number(records[run[-1]][0]):
            break
        run.pop()
    start = run[0] if run else 0
    if start > 1 and len(label := records[start - 1]) == 1 and label[0] in records[start - 2]:
        start, run = start - 1, [start - 1, *run]  # the first row is its label alone
    return records[start - 1] if start else [], [records[at] for at in run]


def _numbers_the_columns(record: Record, size: int) -> bool:
    """Whether a record is a header such as ``Variable, 1, 2, 3`` for this many variables."""
    fields = [field.strip(".()") for field in record[not is_number(record[0]) :] if field]
    counted = [[str(first + at) for at in range(len(fields))] for first in (0, 1)]
    return 1 < len(fields) <= size and fields in counted


def _is_matrix_row(record: Record) -> bool:
    """Whether a record holds only numbers and dashes after any label."""
    numbers = [field for field in record[1:] if field not in _DASHES]
    return all(map(is_number, numbers)) and (len(record) > 1 or is_number(record[0]))


def _in_order(cells: Cells, names: Sequence[str], labels: Sequence[str]) -> Cells:
    """Put labelled rows in the order of the columns."""
    if sorted(labels) != sorted(names):
        return cells
    position = {label: at for at, label in enumerate(labels)}
    return cells[[position[name] for name in names]]


def matrix_from_source(source: Source) -> tuple[list[str], Cells]:
    """Read a frame as a matrix. A column of text holds the rows' labels."""
    names, batches = list(source.names), [b for piece in source.pieces for b in piece.batches()]
    cells = np.concatenate([batch.cells for batch in batches] or [np.empty((0, len(names)))])
    labels: list[str] = []
    if len(names) == len(cells) + 1 and batches and len(batches[0].words) == 1:
        [(at, words)] = batches[0].words.items()
        labels = [words.get(value, "") for value in cells[:, at].tolist()]
        cells, names = np.delete(cells, at, axis=1), names[:at] + names[at + 1 :]
    if cells.shape[0] != cells.shape[1] or (np.abs(cells) >= WORD).any():
        raise InputError(
            f"The table has {len(cells):,} rows and {len(names):,} columns, and is not a square of "
            f"finite numbers. {option('rows')} is only for correlation and covariance matrices."
        )
    return names, _in_order(cells, names, labels)


def _completed(cells: Cells) -> Cells:
    """Fill a triangle that is blank or zero from the other, and a blank diagonal with ones."""
    below = np.tri(len(cells), k=-1, dtype=np.bool_)
    for half in (below.T, below):
        if not np.nan_to_num(cells[half]).any() and not np.isnan(cells.T[half]).any():
            cells = np.where(half, cells.T, cells)
    if np.isnan(np.diagonal(cells)).all() and not (np.abs(cells) > 1).any():
        cells = np.where(np.eye(len(cells)), 1.0, cells)
    return cells


def covariance(names: Sequence[str], cells: Cells, rows: int, request: Request) -> Covariance:
    """Check a matrix, complete it, and keep the variables that were asked for."""
    if request.row_columns or "categorical" in request.kinds.values():
        lacks = next(map(option, request.row_columns), "categories")
        raise InputError(f"A correlation or covariance matrix has no rows, and so no {lacks}.")
    cells = _completed(cells)
    wanted = request.select(names)
    names, cells = [names[at] for at in wanted], cells[np.ix_(wanted, wanted)]
    if flat := [name for name, v in zip(names, np.diagonal(cells), strict=True) if not v > 0]:
        raise InputError(
            f"The matrix has no positive variance for {listed(flat)}. Correct its diagonal, or "
            f"leave them out with {option('drop')}."
        )
    scale = np.outer(*[np.sqrt(np.diagonal(cells))] * 2)
    scaled = cells / scale
    faults = {
        "has no entry": np.isnan(scaled),
        "has two different entries": np.abs(scaled - scaled.T) > _SAVED,
        "has a correlation beyond -1 or 1": np.abs(scaled) > 1 + _SAVED,
    }
    for fault, where in faults.items():
        if where.any():
            pair = [names[at] for at in np.argwhere(where)[0]]
            raise InputError(f"The matrix {fault} for {listed(pair)}. Check it against its source.")
    found = Covariance(tuple(names), (cells + cells.T) / 2, int(rows))
    return _made_possible(found, scaled, scale)


def _made_possible(found: Covariance, scaled: Cells, scale: Cells) -> Covariance:
    """Refuse correlations that no data can have, unless rounding explains them."""
    least = float(np.linalg.eigvalsh(scaled)[0])
    if least >= -_COMPUTED:
        return found
    if least < -2 * _ROUNDING * np.sqrt(len(scaled)):
        raise InputError(
            "No data can have these correlations: the matrix is not positive semidefinite. Look "
            "for a mistyped entry or sign, or for entries that were computed from different rows."
        )
    lift = _ROUNDING - least
    matrix = (found.matrix + lift * np.diag(np.diagonal(scale))) / (1 + lift)
    text = (
        "The matrix is slightly impossible, as rounding can make it, so every correlation was "
        f"shrunk by {lift / (1 + lift):.1%}."
    )
    return replace(found, matrix=matrix, notes=(Note("matrix-shrunk", text),))
