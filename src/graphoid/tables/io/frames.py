"""Opening data that is in memory: arrays, dicts of columns, and pandas, polars and Arrow frames."""

import math
import sys
from collections.abc import Mapping, Sequence
from datetime import date, time
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphoid.core.errors import InputError
from graphoid.tables.batches import Declared, Source, Words, held_source, numbered_names
from graphoid.tables.request import Request
from graphoid.tables.spelling import EXACT, Spelling, spelling_of

_GLANCE = 100  # distinct cells, which show whether a column is stored as text


class _Read(NamedTuple):
    values: NDArray[Any]
    words: Words | None = None
    declared: Declared | None = None


def open_frame(data: Any, request: Request) -> Source:
    """Open any table in memory. A matrix of numbers is not copied."""
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame):
        return _open_pandas(data, request)
    if isinstance(data, Mapping):
        return _open_columns([str(name) for name in data], list(data.values()), request)
    if isinstance(data, np.ndarray | list | tuple):
        return _open_array(data, request)
    if hasattr(data, "__arrow_c_stream__") or hasattr(data, "collect_schema"):
        from graphoid.tables.io.polars_frames import open_polars

        return open_polars(data, request)
    raise InputError(
        f"A {type(data).__name__} is not a table. Give a path, a pandas, polars or Arrow frame, "
        "a dict of columns or a two-dimensional array."
    )


def _open_array(data: Any, request: Request) -> Source:
    if isinstance(data, np.ndarray) and data.dtype.names:
        return _open_columns(data.dtype.names, [data[name] for name in data.dtype.names], request)
    array = data if isinstance(data, np.ndarray) else np.array(data, dtype=object)
    if array.ndim != 2:
        raise InputError(
            f"The array has shape {array.shape}. A table has two dimensions: rows, all of one "
            "length, by columns."
        )
    names = numbered_names(array.shape[1])
    if np.ma.isMaskedArray(array):
        return _open_columns(names, list(array.T), request)
    array = np.asarray(array)
    if array.dtype.kind not in "fiu":
        return _open_columns(names, list(array.T), request)
    wanted = request.select(names)
    cells = array if len(wanted) == len(names) else array[:, wanted]
    return held_source([names[at] for at in wanted], cells, {}, {}, {})


def _open_pandas(frame: Any, request: Request) -> Source:
    names = [str(name) for name in frame.columns.tolist()]
    wanted = request.select(names)
    if len(wanted) < len(names):
        frame, names = frame.iloc[:, wanted], [names[at] for at in wanted]
    numeric = all(isinstance(kind, np.dtype) and kind.kind in "fiu" for kind in set(frame.dtypes))
    if numeric and not request.row_columns:
        return held_source(names, frame.to_numpy(), {}, {}, {})
    return gather(names, [column for _, column in frame.items()], request)


def _open_columns(names: Sequence[str], columns: Sequence[Any], request: Request) -> Source:
    wanted = request.select(names)
    return gather([names[at] for at in wanted], [columns[at] for at in wanted], request)


def gather(names: Sequence[str], columns: Sequence[Any], request: Request) -> Source:
    """Make a source of columns that are sequences, arrays or pandas series."""
    cells = np.empty((0, 0))
    words: dict[int, Words] = {}
    declared: dict[int, Declared] = {}
    for at, (name, column) in enumerate(zip(names, columns, strict=True)):
        spelling = spelling_of(name, request, request.decimal)
        read = _series if hasattr(column, "factorize") else _sequence
        values, spelt, said = read(column, spelling)
        if at == 0:
            cells = np.empty((len(values), len(names)), order="F")
        if len(values) != len(cells):
            raise InputError(
                f"Column {name!r} has {len(values):,} rows, but {names[0]!r} has {len(cells):,}."
            )
        cells[:, at] = values
        if spelt:
            words[at] = spelt
        if said:
            declared[at] = said
    orders = {
        name: list(map(str, column.dtype.categories))
        for name, column in zip(names, columns, strict=True)
        if getattr(getattr(column, "dtype", None), "ordered", False)
    }
    return held_source(names, cells, words, declared, orders)


def _series(series: Any, spelling: Spelling) -> _Read:
    dtype = series.dtype
    if dtype.name == "category":
        labels = dtype.categories.tolist()
        values, words = spelling.values(map(str, labels), len(labels))
        return _Read(values[series.array.codes], words, "category")
    if dtype.name.startswith("period"):
        return _series(series.dt.start_time, spelling)
    if dtype.kind in "fiu" and not _are_long_labels(series, spelling):
        return _Read(series.to_numpy(np.float64, na_value=np.nan))
    if dtype.kind == "M":
        return _sequence(series.to_numpy("datetime64[us]"), spelling)
    if dtype.kind in "mc":
        return _sequence(series.to_numpy(), spelling)
    try:
        codes, distinct = series.array.factorize()
    except (TypeError, NotImplementedError):  # cells that are lists or dicts
        return _sequence(series.to_numpy(), spelling)
    return _coded(codes, distinct.tolist(), spelling)


def _sequence(column: Any, spelling: Spelling) -> _Read:
    typed = hasattr(column, "__array__")
    array = np.asanyarray(column) if typed else np.array(column, dtype=object)
    if array.ndim != 1:
        raise InputError(f"A column must be a sequence of cells, but one has shape {array.shape}.")
    kind = array.dtype.kind
    if kind in "fiu" and not _are_long_labels(array, spelling):
        return _Read(np.ma.filled(array.astype(np.float64), np.nan))
    if kind == "b" and not np.ma.isMaskedArray(array):
        return _coded(array.astype(np.intp), [False, True], spelling)
    if kind == "M":
        days = (array - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
        return _Read(days, declared="date")
    if kind == "m":
        return _Read(array / np.timedelta64(1, "s"))
    if kind == "c":
        return _Read(np.full(len(array), np.nan), declared="compound")
    cells = (array.astype(str) if kind == "S" else array).tolist()
    plain = kind == "O" and set(map(type, cells)) <= {int, float, np.float64, type(None)}
    if plain and spelling.use != "labels":
        return _Read(np.array(cells, dtype=np.float64))
    positions: dict[Any, int] = {}
    try:
        codes = [positions.setdefault(cell, len(positions)) for cell in cells]
    except TypeError:
        positions.clear()
        codes = [positions.setdefault(str(cell), len(positions)) for cell in cells]
    return _coded(np.array(codes, dtype=np.intp), list(positions), spelling)


def _are_long_labels(numbers: Any, spelling: Spelling) -> bool:
    """Whether whole numbers are labels that floats would not tell apart."""
    whole = spelling.use == "labels" and numbers.dtype.kind != "f"
    return bool(whole and (abs(numbers) >= EXACT).any())


def _coded(codes: NDArray[np.intp], distinct: list[Any], spelling: Spelling) -> _Read:
    texts = (_text(cell, spelling.decimal or ".") for cell in distinct)
    values, words = spelling.values(texts, len(distinct))
    present = [cell for cell in distinct[:_GLANCE] if _text(cell, ".")]
    is_text = all(isinstance(cell, str) for cell in present)
    return _Read(values[codes], words, "text" if is_text else None)


def _text(cell: Any, decimal: str) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float | np.floating):
        return "" if math.isnan(cell) else str(cell).replace(".", decimal)
    text = cell.isoformat() if isinstance(cell, date | time) else str(cell)
    return "" if cell is None or text in ("<NA>", "NaT") else text
