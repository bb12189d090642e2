"""Turning polars frames into batches. Arrow data and every kind of file arrive through here."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from graphoid.core.errors import InputError
from graphoid.tables.batches import HUGE, Declared, Source, Words, held_source
from graphoid.tables.request import Request
from graphoid.tables.spelling import DAY, EXACT, Spelling, spellings
from graphoid.tables.table import Cells


def open_polars(data: Any, request: Request) -> Source:
    """Open a polars frame, lazy or not, or anything that offers Arrow's stream interface."""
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
    frame = data.collect() if isinstance(data, pl.LazyFrame) else data
    declared = declared_types(frame.dtypes)
    cells, words = frame_cells(frame, spellings(wanted, request, request.decimal))
    return held_source(wanted, cells, words, declared, declared_orders(frame.schema))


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
