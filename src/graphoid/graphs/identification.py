"""Ways to an effect when hidden causes leave no valid adjustment set."""

from collections.abc import Iterator
from typing import NamedTuple

from graphoid.graphs.cuts import NameSet
from graphoid.graphs.dag import Dag
from graphoid.graphs.kinds import Admg
from graphoid.graphs.separators import minimal_separator


class Route(NamedTuple):
    """The mediators or the instrument to go ``through``, and the variables to adjust for."""

    through: NameSet
    given: NameSet


def front_door(graph: Dag | Admg, x: str, y: str) -> Route | None:
    """Mediators that carry the whole effect, and meet Pearl's front-door criterion.

    No back door may lead from ``x`` to them, nor from them to ``y`` once ``x`` is given. Dropping a
    mediator only opens more back doors for the others, so those that fail are dropped until none
    does. This is tried with all the measured earlier causes given, and then with none.
    """
    measured, later = frozenset(graph.variables), graph.descendants(x)
    without_effects = _without_edges_from(graph, frozenset([x]))
    for given in dict.fromkeys([(measured & graph.ancestors([x, y])) - later, frozenset()]):
        between = (measured & later & graph.ancestors(y)) - {x, y}
        kept = frozenset(m for m in between if without_effects.independent(x, m, given))
        while kept:
            cut = _without_edges_from(graph, kept)
            if not (failing := {m for m in kept if not cut.independent(m, y, given | {x})}):
                if y not in cut.descendants(x):
                    return Route(kept, given)
                break
            kept -= failing
    return None


def instruments(graph: Dag | Admg, x: str, y: str) -> Iterator[Route]:
    """Each variable that is related to ``x``, and to ``y`` only through the effect of ``x``.

    If any set of ancestors makes a variable an instrument, the separator nearest ``y`` does (van
    der Zander, Textor and Liśkiewicz, 2015). Effects of ``x`` are never used.
    """
    later, without_effects = graph.descendants(x), _without_edges_from(graph, frozenset([x]))
    for name in sorted(set(graph.variables) - later - {y}):
        given = minimal_separator(without_effects, y, name, exclude=later - {y})
        if given is not None and not graph.independent(name, x, given):
            yield Route(frozenset([name]), given)


def _without_edges_from(graph: Dag | Admg, names: NameSet) -> Admg:
    kept = [(a, b) for a, b in graph.directed if a not in names]
    return Admg(kept, graph.bidirected, graph.nodes, graph.hidden)
