"""What ``learn`` returns."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from graphoid.core.notes import Note
from graphoid.core.statement import Statement
from graphoid.diagnostics.fit import Fit
from graphoid.graphs.separation import SeparatingGraph
from graphoid.tables.table import Cells, Column


class Shares(NamedTuple):
    """How often resampled tables gave a pair each kind of link. The four add up to one.

    ``undetermined`` is any link that does not point one way.
    """

    forward: float
    backward: float
    undetermined: float
    absent: float


@dataclass(frozen=True)
class Evidence:
    """What supports the edge between ``a`` and ``b``, named in the edge's own order.

    ``strength`` runs from 0 to 1 like the size of a partial correlation, and is None without data.
    ``sign`` is 1 or -1, or 0 where a sign makes no sense. ``required`` says that knowledge demands
    the edge, and ``directed_by_knowledge`` that its direction would be open without knowledge.
    """

    a: str
    b: str
    strength: float | None = None
    sign: int = 0
    p_value: float | None = None
    required: bool = False
    directed_by_knowledge: bool = False
    shares: Shares | None = None


@dataclass(frozen=True)
class Result:
    """A graph, and the evidence for it.

    ``evidence`` has one entry for each of ``graph.edges``, in order. ``alternatives`` has the
    pairs that the graph leaves out but resampling often linked. ``polytree`` says whether a
    polytree explains the input, and is None if that is undecided or was not asked. ``questions``
    are those whose answers would settle what statements left open. ``settings`` is what a rerun
    needs. ``sample`` holds rows under ``columns`` for plots, and is never saved.
    """

    graph: SeparatingGraph
    structure: str
    fit: Fit
    notes: tuple[Note, ...] = ()
    polytree: bool | None = None
    evidence: tuple[Evidence, ...] = ()
    alternatives: tuple[Evidence, ...] = ()
    questions: tuple[Statement, ...] = ()
    columns: tuple[Column, ...] = ()
    rows: int = 0
    settings: Mapping[str, object] = field(default_factory=dict)
    sample: Cells | None = field(default=None, compare=False, repr=False)

    @property
    def sources(self) -> tuple[str, ...]:
        """The files of data and knowledge that it was learned from, which no output may replace."""
        sources = map(self.settings.get, ("data", "knowledge"))
        return tuple(os.fspath(path) for path in sources if isinstance(path, str | os.PathLike))

    def __str__(self) -> str:
        from graphoid.report.terminal import result_text

        return result_text(self)

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        from graphoid.report.pictures import notebook_bundle

        return notebook_bundle(self)


def signed(evidence: Iterable[Evidence]) -> set[str]:
    """The variables at the ends of the edges that have a sign."""
    return {name for each in evidence if each.sign for name in (each.a, each.b)}
