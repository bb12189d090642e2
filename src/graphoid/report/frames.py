"""The tables of a result, as data frames."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, TypeAlias

import polars as pl

from graphoid.core.errors import InputError
from graphoid.core.names import listed
from graphoid.diagnostics.fit import Fit
from graphoid.report.links import links_of
from graphoid.results.data import ResultData
from graphoid.results.evidence import Evidence, Shares

TableName: TypeAlias = Literal["links", "faint", "alternatives", "violations", "columns", "notes"]

_NAMES = list[str]


def to_frame(result: ResultData, table: TableName = "links") -> pl.DataFrame:
    """One of a result's tables. Its columns are the same whatever the result holds."""
    if table not in _TABLES:
        raise InputError(f"A result has no table {table!r}. Choose from {listed(list(_TABLES))}.")
    return _TABLES[table](result)


def _fields(records: Iterable[object], **types: Any) -> pl.DataFrame:
    """The named attributes of each record. A record that is None gives a row of nulls."""
    rows = [[record and getattr(record, name) for name in types] for record in records]
    return pl.DataFrame(rows, types, orient="row")


def _evidence(evidence: Sequence[Evidence]) -> pl.DataFrame:
    frame = _fields(evidence, a=str, b=str, strength=float, sign=int, p_value=float)
    for prefix, field in ("probability", "probabilities"), ("share", "shares"):
        weights = (getattr(each, field) for each in evidence)
        columns = _fields(weights, **dict.fromkeys(Shares._fields, float))
        frame = frame.hstack(columns.select(pl.all().name.prefix(f"{prefix}_")))
    return frame


def _links(result: ResultData) -> pl.DataFrame:
    links = links_of(result)
    evidence = [link.evidence for link in links]
    words = [(link.meaning.label, link.leaning and str(link.leaning)) for link in links]
    figures = _evidence(evidence)
    parts = (
        figures.select("a", "b"),
        _fields(evidence, firm=bool),
        pl.DataFrame(words, {"meaning": str, "leaning": str}, orient="row"),
        figures.drop("a", "b"),
        _fields(evidence, required=bool, directed_by_knowledge=bool),
    )
    return pl.DataFrame([column for part in parts for column in part.get_columns()])


def _violations(fit: Fit) -> pl.DataFrame:
    sides = _fields((each.statement for each in fit.violations), x=_NAMES, y=_NAMES, given=_NAMES)
    return sides.hstack(
        _fields(fit.violations, effect=float, p_value=float, form=str, serious=bool)
    )


_TABLES: dict[str, Callable[[ResultData], pl.DataFrame]] = {
    "links": _links,
    "faint": lambda result: _evidence(result.faint),
    "alternatives": lambda result: _evidence(result.alternatives),
    "violations": lambda result: _violations(result.fit),
    "columns": lambda result: _fields(
        result.columns, name=str, kind=str, missing=int, levels=_NAMES, ordered=bool
    ),
    "notes": lambda result: _fields(
        result.notes + result.fit.notes, code=str, text=str, names=_NAMES
    ),
}
