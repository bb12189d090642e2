"""The first phase of PC: remove each link whose ends some set of neighbours separates."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, count
from math import comb

from graphoid.core._runtime.progress import announce
from graphoid.core.errors import InputError, LimitError
from graphoid.core.model import DependencyModel, answer, variables_of
from graphoid.core.names import listed
from graphoid.core.notes import Note
from graphoid.graphs.graph import Graph, Pair
from graphoid.graphs.kinds import UndirectedGraph
from graphoid.graphs.properties import shared_neighbours

MOST_QUESTIONS = 2_000_000  # in one phase of a search, if each is cheap


def most_questions(model: DependencyModel) -> int:
    """The limit for this model, whose ``question_cost`` may say that its answers are dear."""
    return int(MOST_QUESTIONS / getattr(model, "question_cost", 1))


def too_many_questions(most: int, size: int) -> LimitError:
    """The error for a search that would pass its limit with the sets of some size."""
    step = f"Pass depth={size - 1} to stop before that" if size else "Use fewer variables"
    return LimitError(
        f"Trying the conditioning sets of size {size} takes over {most:,} questions, which is the "
        f"limit here. {step}. For a large table, use `learn`."
    )


@dataclass(frozen=True)
class Adjacencies:
    """The links that are left, and the sets that removed the others.

    ``found`` maps each removed pair, with its names sorted, to its smallest separators.
    ``unanswered`` lists the links that stayed although a question about them had no answer.
    """

    graph: UndirectedGraph
    found: Mapping[Pair, tuple[frozenset[str], ...]]
    unanswered: tuple[Pair, ...] = ()

    def separators(self, a: str, b: str) -> tuple[frozenset[str], ...]:
        """The sets that separate two unlinked variables.

        A pair that the start graph left out is separated by all the other variables.
        """
        return self.found.get((min(a, b), max(a, b))) or (frozenset(self.graph.nodes) - {a, b},)

    def unanswered_notes(self) -> Iterator[Note]:
        """A note for each link that stayed for want of an answer."""
        for link in self.unanswered:
            text = (
                f"The link between {listed(link)} stays because a question about it had no answer."
            )
            yield Note("unanswered", text, link)


def find_adjacencies(
    model: DependencyModel,
    start: Graph | None = None,
    depth: int | None = None,
    triangles_only: bool = False,
    colliders_only: bool = False,
) -> Adjacencies:
    """Try to separate the ends of each link by 0, 1, 2, ... neighbours of either end.

    ``start`` is the Markov network, or by default the complete graph. ``depth`` is the size of the
    largest set to try, and ``triangles_only`` spares the links that lie in no triangle. Links go
    only at the end of each round, and every separator of that size is kept, so the variables' order
    does not matter. An unanswered question removes nothing. With ``colliders_only``, a pair that
    is left with no common neighbour keeps just one separator, since none can direct a collider.
    """
    if depth is not None and depth < 0:
        raise InputError(f"The depth is the size of a set, so it cannot be {depth}.")
    names = variables_of(model)
    most, asked = most_questions(model), count(1)
    if start is None and comb(len(names), 2) > most:
        raise too_many_questions(most, 0)

    def separates(a: str, b: str, given: tuple[str, ...]) -> bool | None:
        if next(asked) > most:
            raise too_many_questions(most, len(given))
        return answer(model, (a,), (b,), given)

    pairs = combinations(names, 2) if start is None else (edge[:2] for edge in start.edges)
    links = {(min(pair), max(pair)) for pair in pairs}
    found: dict[Pair, tuple[frozenset[str], ...]] = {}
    unanswered, stopped = set(), {}
    separating = Counter[Pair]()
    for size in count():
        graph = UndirectedGraph(links, names)
        sets_at = {name: comb(max(len(graph.adjacent(name)) - 1, 0), size) for name in names}
        questioned = [(a, b) for a, b in graph.undirected if sets_at[a] or sets_at[b]]
        if triangles_only:
            questioned = [link for link in questioned if shared_neighbours(graph, *link)]
        if not questioned or (depth is not None and size > depth):
            break
        if size > 1 and sum(sets_at[a] + sets_at[b] for a, b in questioned) > MOST_QUESTIONS:
            raise too_many_questions(MOST_QUESTIONS, size)
        for done, (a, b) in enumerate(questioned):
            announce(f"Testing links given {size} of the variables", done / len(questioned))
            tried = set()
            for given in _likeliest_first(graph, a, b, size, separating):
                tried.add(given)
                if holds := separates(a, b, given):
                    found[a, b], stopped[a, b] = (frozenset(given),), (graph, size, tried)
                    separating.update((end, v) for end in (a, b) for v in given)
                    links.remove((a, b))
                    break
                if holds is None:
                    unanswered.add((a, b))
    for (a, b), (before, size, tried) in stopped.items():
        if size and (not colliders_only or shared_neighbours(graph, a, b)):
            found[a, b] = tuple(
                frozenset(z)
                for z in neighbour_sets(before, a, b, size)
                if frozenset(z) in found[a, b] or (z not in tried and separates(a, b, z))
            )
    return Adjacencies(graph, found, tuple(sorted(unanswered & links)))


def _likeliest_first(
    graph: Graph, a: str, b: str, size: int, separating: Counter[Pair]
) -> list[tuple[str, ...]]:
    """The sets to try, led by the variables that have often separated an end from others."""
    sets = neighbour_sets(graph, a, b, size)
    return sorted(sets, key=lambda z: -sum(separating[a, v] + separating[b, v] for v in z))


def neighbour_sets(graph: Graph, a: str, b: str, size: int) -> list[tuple[str, ...]]:
    """Each set of ``size`` other neighbours of ``a``, and each of ``b``."""
    if not size:
        return [()]
    pools = ([v for v in graph.adjacent(end) if v not in (a, b)] for end in (a, b))
    return sorted({chosen for pool in pools for chosen in combinations(pool, size)})
