"""The tables of a result, a check, a comparison or a blanket, as data frames."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, runtime_checkable

import polars as pl

from graphoid.core.errors import InputError
from graphoid.core.names import listed
from graphoid.core.notes import Note
from graphoid.diagnostics.comparison import Comparison
from graphoid.diagnostics.fit import Fit
from graphoid.report.links import links_of
from graphoid.results.data import ResultData
from graphoid.results.evidence import Evidence, Shares

_NAMES = list[str]


@runtime_checkable
class _Evidenced(Protocol):
    """Links without a graph, as in a blanket."""

    @property
    def evidence(self) -> Sequence[Evidence]: ...

    @property
    def notes(self) -> Sequence[Note]: ...


def to_frame(
    subject: ResultData | Fit | Comparison | _Evidenced, table: str | None = None
) -> pl.DataFrame:
    """A table of what ``learn``, ``check``, ``compare`` or ``blanket`` returned, as a polars frame.

    The default is a check's violations, a comparison's differences, and otherwise the links. A
    table has the same columns whatever it holds.
    """
    tables = _tables(subject)
    if table is not None and table not in tables:
        raise InputError(f"There is no table {table!r}. Choose from {listed(list(tables))}.")
    return tables[table or next(iter(tables))]()


def _tables(subject: object) -> dict[str, Callable[[], pl.DataFrame]]:
    if isinstance(subject, ResultData):
        return {
            "links": lambda: _links(subject),
            "faint": lambda: _evidence(subject.faint),
            "alternatives": lambda: _evidence(subject.alternatives),
            "violations": lambda: _violations(subject.fit),
            "columns": lambda: _fields(
                subject.columns, name=str, kind=str, missing=int, levels=_NAMES, ordered=bool
            ),
            "notes": lambda: _notes(subject.notes + subject.fit.notes),
        }
    if isinstance(subject, Fit):
        return {
            "violations": lambda: _violations(subject),
            "unneeded": lambda: pl.DataFrame(subject.unneeded, {"a": str, "b": str}, orient="row"),
            "notes": lambda: _notes(subject.notes),
        }
    if isinstance(subject, Comparison):
        return {"differences": lambda: _differences(subject)}
    if isinstance(subject, _Evidenced):
        return {
            "links": lambda: _evidence(subject.evidence),
            "notes": lambda: _notes(subject.notes),
        }
    raise InputError(
        "Expected what learn, check, compare or blanket returns, "
        f"but found a {type(subject).__name__}."
    )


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


def _notes(notes: Iterable[Note]) -> pl.DataFrame:
    return _fields(notes, code=str, text=str, names=_NAMES)


def _differences(comparison: Comparison) -> pl.DataFrame:
    """A row for each pair, with its edges in the graph and in the reference."""
    pairs = (
        *(((), link) for link in comparison.missing),
        *((link, ()) for link in comparison.extra),
        *comparison.different,
    )
    rows = [
        (
            *sorted((ours + theirs)[0][:2]),
            *("; ".join(map(str, each)) or None for each in (ours, theirs)),
        )
        for ours, theirs in pairs
    ]
    return pl.DataFrame(rows, dict.fromkeys(("a", "b", "graph", "reference"), str), orient="row")
