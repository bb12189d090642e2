"""What the pipeline for each ``structure`` hands back to ``learn``."""

from collections.abc import Callable
from dataclasses import dataclass

from graphoid.core.notes import Note
from graphoid.diagnostics.fit import Fit
from graphoid.graphs.graph import Graph
from graphoid.graphs.separation import SeparatingGraph
from graphoid.results.evidence import Evidence
from graphoid.stats.sample import Sample
from graphoid.tables.table import Table


@dataclass(frozen=True)
class Found:
    """A graph and its evidence, named as in ``Result``, and the sample on the scale that it used.

    ``again`` learns a graph in the same way from other rows under the same columns, with a seed.
    The bootstrap calls it, perhaps on another machine, so it can be pickled.
    """

    sample: Sample
    graph: SeparatingGraph
    structure: str
    fit: Fit
    evidence: tuple[Evidence, ...]
    again: Callable[[Table, int], Graph]
    notes: tuple[Note, ...] = ()
    polytree: bool | None = None
