"""What the pipeline for each ``structure`` hands back to ``learn``."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from graphoid.core.notes import Note
from graphoid.diagnostics.fit import Fit
from graphoid.graphs.graph import Graph
from graphoid.graphs.separation import SeparatingGraph
from graphoid.results.data import Variant
from graphoid.results.evidence import Evidence
from graphoid.stats.sufficient.statistics import Statistics


class Assessment(NamedTuple):
    """The evidence with its probabilities and firm arrows, and some plausible graphs."""

    evidence: tuple[Evidence, ...]
    variants: tuple[Variant, ...] = ()


@dataclass(frozen=True)
class Found:
    """A graph and its evidence, named as in ``Result``, and the statistics that it rests on.

    ``assess`` takes the evidence, and is called when its outcome is first wanted. ``estimator`` is
    what found the graph, as a function of other statistics and a seed. The bootstrap calls it,
    perhaps on another machine, so it can be pickled.
    """

    statistics: Statistics
    graph: SeparatingGraph
    structure: str
    fit: Fit
    evidence: tuple[Evidence, ...]
    assess: Callable[[tuple[Evidence, ...]], Assessment]
    estimator: Callable[[Statistics, int], Graph]
    notes: tuple[Note, ...] = ()
    polytree: bool | None = None
    faint: tuple[Evidence, ...] = ()
    dispersion: float = 1.0
    targets: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
