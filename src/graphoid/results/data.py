"""The contents of a result."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from graphoid.core.notes import Note, sources_of
from graphoid.core.statement import Statement
from graphoid.diagnostics.fit import Fit
from graphoid.graphs.dag import Dag
from graphoid.graphs.graph import TAIL, Edge, Graph, Pair
from graphoid.graphs.separation import SeparatingGraph
from graphoid.results.evidence import Evidence
from graphoid.results.next_steps import NextStep, next_steps
from graphoid.results.outcome import OutcomeView
from graphoid.tables.table import Cells, Column


class FirmGraph(Graph):
    """The arrows that can be trusted, and every other link as a line.

    It is for reading and drawing. It is no class of DAGs, so it answers no questions.
    """

    kind = "firm"
    symbols = frozenset({"->", "--"})


@dataclass(frozen=True)
class Variant:
    """A plausible DAG, by how its arrows differ from those of the best graph's ``member``."""

    added: tuple[Pair, ...] = ()
    removed: tuple[Pair, ...] = ()


@dataclass(frozen=True)
class ResultData:
    """A graph, and the evidence for it.

    ``evidence`` has one entry for each of ``graph.edges``, in order. ``faint`` has the links that
    are real but too weak to shape the graph, and ``alternatives`` the pairs that the graph leaves
    out but resampling often linked. ``polytree`` says whether a polytree explains the input, and is
    None if that is undecided or was not asked. ``questions`` are those whose answers would settle
    what statements left open. ``effective_rows`` is how many rows the table is worth, given that
    no model fits it exactly. ``settings`` is what a rerun needs. ``sample`` holds rows under
    ``columns`` for plots, and is never saved. ``outcome`` is the view from one variable, if one was
    named. ``targets`` gives, for each regime, the variables whose mechanism differs there.
    """

    graph: SeparatingGraph
    structure: str
    fit: Fit
    notes: tuple[Note, ...] = ()
    polytree: bool | None = None
    evidence: tuple[Evidence, ...] = field(default_factory=tuple)
    alternatives: tuple[Evidence, ...] = ()
    questions: tuple[Statement, ...] = ()
    columns: tuple[Column, ...] = ()
    rows: int = 0
    settings: Mapping[str, object] = field(default_factory=dict)
    sample: Cells | None = field(default=None, compare=False, repr=False)
    faint: tuple[Evidence, ...] = ()
    effective_rows: float | None = None
    variants: tuple[Variant, ...] = field(default_factory=tuple, repr=False)
    outcome: OutcomeView | None = None
    targets: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def assessed(self) -> bool:
        """Whether ``firm`` means anything. It does not in a result that version 0.1.0 saved."""
        return not self.graph.edges or any(each.firm is not None for each in self.evidence)

    @property
    def names(self) -> tuple[str, ...]:
        """The graph's nodes, and the copies and sums that it leaves out."""
        return tuple(dict.fromkeys((*self.graph.nodes, *sources_of(self.notes))))

    @cached_property
    def firm(self) -> FirmGraph:
        """The same links as ``graph``, with an arrow only where its direction can be trusted."""
        arrows = {(each.a, each.b) for each in self.evidence if each.firm}
        pairs = (edge[:2] for edge in self.graph.edges)
        edges = (Edge(*pair) if pair in arrows else Edge(*pair, TAIL, TAIL) for pair in pairs)
        return FirmGraph.from_edges(edges, self.graph.nodes, self.graph.hidden)

    @cached_property
    def plausible(self) -> tuple[Dag, ...]:
        """DAGs drawn in proportion to their probability, if the graph is a class of DAGs."""
        best = set(self.graph.member.directed) if self.variants else set()
        return tuple(
            Dag(best.difference(each.removed).union(each.added), self.graph.nodes)
            for each in self.variants
        )

    @property
    def next_steps(self) -> tuple[NextStep, ...]:
        """What to do next, the most useful first. Each prints as a sentence with a command."""
        return next_steps(self)

    @property
    def sources(self) -> tuple[str, ...]:
        """The files of data and knowledge that it was learned from, which no output may replace."""
        sources = map(self.settings.get, ("data", "knowledge"))
        return tuple(os.fspath(path) for path in sources if isinstance(path, str | os.PathLike))
