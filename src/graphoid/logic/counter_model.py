"""Models that show that statements can all be true."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Protocol

from graphoid.core.names import Names
from graphoid.graphs.dag import Dag
from graphoid.graphs.kinds import UndirectedGraph
from graphoid.logic.engines.sketch import Sketch
from graphoid.logic.triples import Triple, Universe


class Witness(Protocol):
    """A graph, a distribution or a closure."""

    def holds(self, triple: Triple) -> bool:
        """Whether the triple is true here."""

    def described(self, universe: Universe) -> str:
        """A phrase that tells a reader what this is."""


class CounterModel:
    """A dependency model that holds what all its parts hold. ``str`` describes it.

    Several parts are like independent experiments, with each variable recording its value in all.
    """

    def __init__(self, universe: Universe, parts: Iterable[Witness]) -> None:
        self._universe = universe
        self.parts = tuple(parts)
        self.variables = universe.names

    def holds(self, triple: Triple) -> bool:
        """Whether every part holds the triple."""
        return triple.is_trivial or all(part.holds(triple) for part in self.parts)

    def independent(self, x: Names, y: Names, given: Names = ()) -> bool:
        """Whether X is independent of Y given Z in this model."""
        return self.holds(self._universe.question(x, y, given))

    @cached_property
    def graph(self) -> Dag | UndirectedGraph | None:
        """The model as a graph, if it is one."""
        only = self.parts[0] if len(self.parts) == 1 else None
        return only.graph(self._universe) if isinstance(only, Sketch) else None

    def as_dict(self) -> dict[str, Any]:
        """The model as plain values, for JSON."""
        graph = self.graph and {
            view: getattr(self.graph, view) for view in ("kind", "nodes", "directed", "undirected")
        }
        return {"description": str(self), "graph": graph}

    def __str__(self) -> str:
        phrases = [part.described(self._universe) for part in self.parts]
        if len(phrases) == 1:
            return phrases[0]
        return "\n  - ".join(["the model that holds what all of these hold:", *phrases])

    def __repr__(self) -> str:
        return f"<CounterModel {self}>"
