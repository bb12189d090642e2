"""Sets of variables that make two others independent.

Every function takes ``include``, which each separator must hold, and ``exclude``, which none may
hold. Hidden nodes are never offered. None means that nothing separates; the empty set means that
X and Y are independent as they are.
"""

from collections.abc import Iterator
from itertools import combinations, islice

from graphoid.core.errors import InputError
from graphoid.core.model import index_question
from graphoid.core.names import Names, as_names, listed, unknown_name
from graphoid.core.statement import Statement
from graphoid.graphs.cuts import Cuts, NameSet
from graphoid.graphs.graph import require_graph
from graphoid.graphs.separation import SeparatingGraph
from graphoid.graphs.trails import Trail, open_trail


def minimal_separator(
    graph: SeparatingGraph, x: Names, y: Names, *, include: Names = (), exclude: Names = ()
) -> NameSet | None:
    """A separator from which no variable can be dropped: the one nearest ``x``. Linear time."""
    return next(minimal_separators(graph, x, y, include=include, exclude=exclude), None)


def minimal_separators(
    graph: SeparatingGraph, x: Names, y: Names, *, include: Names = (), exclude: Names = ()
) -> Iterator[NameSet]:
    """Every minimal separator, lazily, since there can be exponentially many."""
    given = name_set(graph, include)
    return (cut | given for cut in find_cuts(graph, x, y, given, exclude).minimal())


def smallest_separator(
    graph: SeparatingGraph, x: Names, y: Names, *, include: Names = (), exclude: Names = ()
) -> NameSet | None:
    """A separator with as few variables as any."""
    given = name_set(graph, include)
    cut = find_cuts(graph, x, y, given, exclude).smallest()
    return None if cut is None else cut | given


def separators(
    graph: SeparatingGraph, x: Names, y: Names, *, include: Names = (), exclude: Names = ()
) -> Iterator[NameSet]:
    """Every separator, lazily. Each variable is left out or put in wherever a separator remains."""
    x, y, given, barred = (name_set(graph, names) for names in (x, y, include, exclude))
    free = sorted(set(graph.variables) - x - y - given - barred)
    pending = [(given, 0)]
    while pending:
        chosen, decided = pending.pop()
        if find_cuts(graph, x, y, chosen, barred.union(free[:decided]) - (chosen - given)).exist():
            if decided == len(free):
                yield chosen
            else:
                pending += [(chosen | {free[decided]}, decided + 1), (chosen, decided + 1)]


def unblockable_trail(
    graph: SeparatingGraph, x: Names, y: Names, *, include: Names = (), exclude: Names = ()
) -> Trail | None:
    """Why there is no separator: a trail that stays open when all that could help is given."""
    x, y, given = (name_set(graph, names) for names in (x, y, include))
    cuts = find_cuts(graph, x, y, given, exclude)
    return None if cuts.exist() else open_trail(graph, x, y, given | cuts.candidates)


def implied_independences(graph: SeparatingGraph, *, every: bool = False) -> Iterator[Statement]:
    """An independence for each pair of measured variables that some set separates.

    Each is given one minimal separator, or with ``every``, all of them in turn.
    """
    require_graph(graph)
    for a, b in combinations(sorted(graph.variables), 2):
        if b not in graph.adjacent(a):
            for given in islice(minimal_separators(graph, a, b), None if every else 1):
                yield Statement(a, b, given)


def find_cuts(
    graph: SeparatingGraph, x: Names, y: Names, include: Names = (), exclude: Names = ()
) -> Cuts:
    """Check a request for separators, and set up the search."""
    x, y, given, barred = (name_set(graph, names) for names in (x, y, include, exclude))
    index_question(graph.index, x, y, given)
    if not x or not y:
        raise InputError("Name at least one variable on each side.")
    barred = barred.union(graph.hidden)
    if both := sorted(given & barred):
        raise InputError(f"A set cannot include {listed(both)}: it is hidden or excluded.")
    return Cuts(graph.member, x, y, given, barred)


def name_set(graph: SeparatingGraph, names: Names) -> NameSet:
    """Check that the graph has the names."""
    require_graph(graph)
    names = frozenset(as_names(names))
    if unknown := [name for name in names if name not in graph.index]:
        raise unknown_name(min(unknown, key=str), graph.nodes)
    return names
