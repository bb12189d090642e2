"""Which arrows of unsure direction the answer to a ``do`` depends on."""

from collections import Counter
from collections.abc import Collection, Iterable

from graphoid.core.errors import GraphoidWarning
from graphoid.core.names import first_few, quote
from graphoid.core.notes import Note
from graphoid.graphs.dag import Dag
from graphoid.graphs.graph import Pair
from graphoid.graphs.walks import reachable

UNSURE = "unsure-arrow"


class UnsureArrowWarning(GraphoidWarning):
    """The answer to a ``do`` rests on an arrow whose direction the data did not settle."""


def doubts(
    graph: Dag, unsure: Collection[Pair], done: Collection[str], asked: Iterable[str]
) -> list[Pair]:
    """The unsure arrows that could lie on a directed path from ``done`` to ``asked``.

    Turning any other arrow changes nothing that the intervention can reach, so the answer stays.
    """
    loose, ends = set(unsure), set(asked).difference(done)

    def onward(name: str) -> list[str]:
        turned = (parent for parent in graph.parents(name) if (parent, name) in loose)
        return [other for other in (*graph.children(name), *turned) if other not in done]

    def back(name: str) -> list[str]:
        turned = (child for child in graph.children(name) if (name, child) in loose)
        return [] if name in done else [*graph.parents(name), *turned]

    between = set(reachable(done, onward) & reachable(ends, back))
    # A walk can enter a side branch and come back, but a path cannot.
    degree = Counter(other for name in between for other in graph.adjacent(name))
    pending = list(between)
    while pending:
        name = pending.pop()
        if name in between and degree[name] < 2 and name not in ends and name not in done:
            between.remove(name)
            degree.subtract(graph.adjacent(name))
            pending += graph.adjacent(name)
    inside = (pair for pair in unsure if between.issuperset(pair))
    return sorted(
        (pair for pair in inside if pair[0] not in done or pair[1] not in done),
        key=lambda pair: (pair[0] not in done and pair[1] not in done, pair),
    )


def doubt_note(arrows: list[Pair]) -> Note:
    """Say what was assumed, and how to settle it."""
    assumed = first_few(arrows, 5, lambda pair: " -> ".join(map(quote, pair)), ", ")
    which = "that direction" if len(arrows) == 1 else "those directions"
    text = (
        f"This answer assumes {assumed}, but the graph does not settle {which}, and the other way "
        "may give another answer. State what you know in a knowledge file, and learn again."
    )
    return Note(UNSURE, text, tuple(dict.fromkeys(name for pair in arrows for name in pair)))
