"""Turning polars frames into batches. Arrow data and every kind of file arrive through here."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from graphoid.core._runtime.forks import require_working_polars
from graphoid.core.errors import InputError
from graphoid.tables.batches import HUGE, Declared, Source, Words, held_source
from graphoid.tables.request import Request
from graphoid.tables.spelling import DAY, EXACT, Spelling, spellings
from graphoid.tables.table import Cells

_PERIOD = re.compile(r"period\[\d*([A-Za-z]+)")
# pandas counts periods from 1970. These are its names for their lengths, and those of polars.
_PERIODS = {"Y": "y", "A": "y", "Q": "q", "M": "mo", "W": "w", "min": "m", "T": "m"} | {
    name: name.lower() for name in ("D", "h", "H", "s", "S", "ms", "us", "ns")
}


def open_polars(data: Any, request: Request) -> Source:
    """Open a polars frame, lazy or not, or anything that offers Arrow's stream interface."""
    require_working_polars()
    arrow = hasattr(data, "itercolumns")
    orders, pandas = (arrow_orders(data), data.schema.pandas_metadata) if arrow else ({}, None)
    if not isinstance(data, pl.DataFrame | pl.LazyFrame):
        if hasattr(data, "column_names"):  # Arrow allows a name twice, and polars does not
            request.select(data.column_names)
        try:
            data = pl.DataFrame(data)
        except pl.exceptions.PolarsError:
            raise InputError(f"A {type(data).__name__} is not a table of columns.") from None
    names = data.collect_schema().names()
    wanted = [names[at] for at in request.select(names)]
    if len(wanted) < len(names):
        data = data.select(pl.nth([names.index(name) for name in wanted]))
    frame = plain_types(data.lazy(), pandas or {}).collect()
    declared = declared_types(frame.dtypes)
    cells, words = frame_cells(frame, spellings(wanted, request, request.decimal))
    return held_source(wanted, cells, words, declared, declared_orders(frame.schema) | orders)


def plain_types(frame: pl.LazyFrame, pandas: Mapping[str, Any]) -> pl.LazyFrame:
    """Replace Arrow's extension types by what they store, and periods by their starts.

    ``pandas`` is what that library recorded about the columns, if they came from it.
    """
    kinds = {
        each.get("field_name"): str(each.get("numpy_type")) for each in pandas.get("columns", ())
    }
    plain = []
    for at, (name, dtype) in enumerate(frame.collect_schema().items()):
        extension, period = hasattr(dtype, "ext_name"), _PERIOD.match(kinds.get(name, ""))
        if extension or period:
            cells = pl.nth(at).ext.storage() if extension else pl.nth(at)
            if period:
                lapse = pl.format("{}" + _PERIODS.get(period[1], "d"), cells)
                cells = pl.datetime(1970, 1, 1).dt.offset_by(lapse)
            plain.append(cells.alias(name))
    return frame.with_columns(plain) if plain else frame


def arrow_orders(table: Any) -> dict[str, list[str]]:
    """The levels of each ordered dictionary in a pyarrow table."""
    return {
        name: list(map(str, column.chunk(0).dictionary.to_pylist()))
        for name, column in zip(table.column_names, table.itercolumns(), strict=True)
        if getattr(column.type, "ordered", False) and getattr(column, "num_chunks", 0)
    }


def declared_types(dtypes: Sequence[pl.DataType]) -> dict[int, Declared]:
    """What polars types say about the columns."""
    declared: dict[int, Declared] = {}
    for at, dtype in enumerate(dtypes):
        if dtype.is_numeric():
            continue
        if _is_compound(dtype):
            declared[at] = "compound"
        elif dtype in (pl.Categorical, pl.Enum):
            declared[at] = "category"
        elif dtype in (pl.Date, pl.Datetime, pl.Time):
            declared[at] = "date"
        elif dtype == pl.String:
            declared[at] = "text"
    return declared


def _is_compound(dtype: pl.DataType) -> bool:
    return dtype.is_nested() or dtype in (pl.Binary, pl.Object)


def declared_orders(schema: pl.Schema) -> dict[str, list[str]]:
    """The levels of each column whose type orders them."""
    return {
        name: kind.categories.to_list()
        for name, kind in schema.items()
        if isinstance(kind, pl.Enum)
    }


def frame_cells(frame: pl.DataFrame, how: Sequence[Spelling]) -> tuple[Cells, dict[int, Words]]:
    """The cells of a frame as a batch holds them, and the words of each column."""
    dtypes = frame.dtypes
    if all(dtype == pl.Float64 for dtype in dtypes):
        return frame.to_numpy(), {}
    cells = np.empty(frame.shape, order="F")
    words: dict[int, Words] = {}
    for at, (column, dtype) in enumerate(zip(frame.iter_columns(), dtypes, strict=True)):
        long = how[at].use == "labels" and dtype.is_integer() and (column.abs() >= EXACT).any()
        if (dtype.is_numeric() and not long) or dtype == pl.Null:
            cells[:, at] = column.cast(pl.Float64).to_numpy()
        elif dtype in (pl.Date, pl.Datetime):
            cells[:, at] = column.dt.epoch("ms").to_numpy() / (1000 * DAY)
        elif dtype in (pl.Duration, pl.Time):
            seconds = column.cast(pl.Duration("us")).cast(pl.Float64).to_numpy() / 1e6
            cells[:, at] = seconds / DAY if dtype == pl.Time and how[at].use == "times" else seconds
        elif _is_compound(dtype):
            cells[:, at] = np.nan
        else:
            text = column.cast(pl.String)
            if dtype == pl.Boolean:
                text = text.str.to_titlecase()
            if spelt := _read_text(text, how[at], cells[:, at]):
                words[at] = spelt
    return cells, words


def _read_text(text: pl.Series, spelling: Spelling, out: Cells) -> Words:
    """Let polars read the plain numbers, and ``spelling`` each distinct text that is left."""
    plain = text.str.strip_chars()
    if spelling.decimal == ",":
        plain = plain.str.replace_many([".", ","], ["_", "."])
    out[:] = plain.cast(pl.Float64, strict=False).to_numpy()
    if spelling.use == "labels":
        out[:] = np.nan
    left = np.flatnonzero(~(np.abs(out) < HUGE) & text.is_not_null().to_numpy())
    if not len(left):
        return {}
    rest = text if len(left) == len(text) else text.gather(left)
    distinct = rest.unique(maintain_order=True)
    values, words = spelling.values(distinct, len(distinct))
    out[left] = values[rest.cast(pl.Enum(distinct)).to_physical().to_numpy()]
    return words
