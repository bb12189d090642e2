"""What an answer from a learned graph rests on, and whether other plausible graphs share it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, product
from operator import methodcaller

from graphoid.core.errors import InputError, Undetermined
from graphoid.core.knowledge import Knowledge
from graphoid.core.names import Names, as_names, first_few, listed, quote
from graphoid.core.notes import source_links
from graphoid.core.statement import Statement
from graphoid.graphs.graph import TAIL, Edge, Graph, Pair
from graphoid.graphs.kinds import Admg
from graphoid.graphs.separation import SeparatingGraph
from graphoid.graphs.separators import find_cuts, implied_independences, smallest_separator
from graphoid.results.context import UNKNOWN_PAST, in_context
from graphoid.results.data import FirmGraph, ResultData

AGREEMENT = 0.8  # of the plausible graphs: a few stray draws among dozens are not a disagreement
MOST_REVERSALS = 40  # each one rebuilds the graph, so only the nearest arrows are tried
_SHOWN = 8


@dataclass(frozen=True)
class Reliance:
    """What one answer rests on.

    ``settled`` is False if the answer should count as unknown. ``agreement`` is the share of the
    plausible graphs that give it, and None if the result has none. ``directions`` are the links
    whose unsure direction would change it. ``absent`` are the pairs that it takes to have no link,
    and ``faint`` those of them that do have a weak one. ``past`` says that it turns on links
    among the past nodes of a series, which the graph leaves out.
    """

    settled: bool = True
    agreement: float | None = None
    directions: tuple[Pair, ...] = ()
    absent: tuple[Pair, ...] = ()
    faint: tuple[Pair, ...] = ()
    past: bool = False

    def __str__(self) -> str:
        lines = [f"{UNKNOWN_PAST} The answer turns on that."] * self.past
        if not is_agreed(self.agreement):
            lines.append(f"Of the plausible graphs, {self.agreement:.0%} agree with the best one.")
        if self.directions:
            links = first_few(self.directions, _SHOWN, lambda p: " -- ".join(map(quote, p)))
            lines.append(f"It rests on directions that the table does not settle: {links}.")
        if self.absent:
            pairs = first_few(self.absent, _SHOWN, listed)
            lines.append(f"It rests on absent links, which may only be too weak to see: {pairs}.")
        if self.faint:
            lines.append(f"The table shows faint links: {first_few(self.faint, _SHOWN, listed)}.")
        return "\n".join(lines)


def of_independence(result: ResultData, x: Names, y: Names, given: Names = ()) -> Reliance:
    """What the graph's answer to "is X independent of Y given Z?" rests on.

    Unlike a direction, an independence can be tested, so the plausible graphs decide it.
    """
    x, y, given = map(as_names, (x, y, given))
    refuse_blind_spots(result, x + y + given)
    apart = product(x, y) if in_context(result, result.graph).independent(x, y, given) else ()
    return _reliance(result, lambda graph: graph.independent(x, y, given), x + y + given, apart)


def of_separator(
    result: ResultData, x: Names, y: Names, *, include: Names = (), exclude: Names = ()
) -> Reliance:
    """What the smallest separator rests on, or the answer that there is none."""
    x, y, include = map(as_names, (x, y, include))
    refuse_blind_spots(result, x + y + include)
    smallest = smallest_separator(
        in_context(result, result.graph), x, y, include=include, exclude=exclude
    )
    if smallest is not None:
        return of_independence(result, x, y, sorted(smallest))
    return _reliance(result, lambda g: find_cuts(g, x, y, include, exclude).exist(), x + y, ())


def disputed_independences(
    result: ResultData, *, every: bool = False
) -> Iterator[tuple[Statement, bool]]:
    """The graph's independences, each with whether a faint link or plausible graphs dispute it."""
    spots = blind_spots(result)
    faint = {frozenset((each.a, each.b)) for each in result.faint}
    plausible = [in_context(result, graph) for graph in result.plausible]
    for each in implied_independences(in_context(result, result.graph), every=every):
        if spots.keys().isdisjoint(each.variables):
            share = agreement(plausible, methodcaller("independent", each.x, each.y, each.given))
            yield each, frozenset(each.x + each.y) in faint or not is_agreed(share)


def _reliance(
    result: ResultData,
    ask: Callable[[SeparatingGraph], object],
    around: Sequence[str],
    apart: Iterable[Pair],
) -> Reliance:
    if not result.rows:  # it comes from statements alone
        return Reliance()
    answer, absent = ask(in_context(result, result.graph)), tuple(apart)

    def agrees(graph: SeparatingGraph) -> bool:
        return ask(in_context(result, graph)) == answer

    share = agreement(result.plausible, agrees)
    turned = [arrow for arrow, graph in reversals(result, around) if not agrees(graph)]
    faint = faint_among(result, absent)
    past = ask(in_context(result, result.graph, past=False)) != answer
    settled = not (faint or past) and is_agreed(share)
    return Reliance(
        settled, share, tuple(turned), tuple(p for p in absent if p not in faint), faint, past
    )


def agreement(
    plausible: Sequence[SeparatingGraph], agrees: Callable[[SeparatingGraph], bool]
) -> float | None:
    """The share of the plausible graphs that agree, or None if there are none."""
    return sum(map(agrees, plausible)) / len(plausible) if plausible else None


def is_agreed(share: float | None) -> bool:
    """Whether too few plausible graphs dissent to matter."""
    return share is None or share >= AGREEMENT


def faint_among(result: ResultData, pairs: Iterable[Pair]) -> tuple[Pair, ...]:
    """The pairs that have a faint link."""
    faint = {frozenset((each.a, each.b)) for each in result.faint}
    return tuple(pair for pair in pairs if frozenset(pair) in faint)


def reversals(result: ResultData, around: Iterable[str]) -> Iterator[tuple[Pair, Admg]]:
    """The unsure arrows nearest to some variables, each with the graph in which it is turned."""
    graph, member = result.graph, result.graph.member
    unsure = set(member.directed) - set(sure_graph(result).directed)
    unsure -= {pair for link in graph.undirected for pair in (link, link[::-1])}
    nearest = (pair for pair in _links_outward(graph, around) if pair in unsure)
    for a, b in islice(nearest, MOST_REVERSALS):
        arrows = [(b, a) if pair == (a, b) else pair for pair in member.directed]
        with suppress(InputError):  # it would close a cycle
            yield (a, b), Admg(arrows, member.bidirected, graph.nodes, graph.hidden)


def _links_outward(graph: Graph, starts: Iterable[str]) -> Iterator[Pair]:
    """Each link both ways round, breadth first."""
    queue = sorted(graph.index.keys() & starts)
    place = {name: at for at, name in enumerate(queue)}
    for a in queue:
        for b in graph.adjacent(a):
            if b not in place:
                place[b] = len(queue)
                queue.append(b)
            if place[a] < place[b]:
                yield from ((a, b), (b, a))


def stated(result: ResultData) -> Knowledge:
    """The knowledge that a result was learned with, in the names of its graph."""
    lines = result.settings.get("knowledge lines")
    text = "\n".join(map(str, lines)) if isinstance(lines, list | tuple) else ""
    return Knowledge.parse(text).matched(result.names, result.notes)


def sure_graph(result: ResultData) -> FirmGraph:
    """The firm and the stated arrows, with a line for every other link that the table shows.

    Those include the faint links, and a copy's link. A sum counts as an effect of its terms.
    """
    known = stated(result)
    arrows = {*result.firm.directed, *known.required}
    links = [edge[:2] for edge in result.graph.edges] + [(e.a, e.b) for e in result.faint]
    links += source_links(result.notes)
    sums = (note.names for note in result.notes if note.code == "derived")
    arrows |= {(a, total) for total, *terms in sums for a in terms if not known.forbids(a, total)}
    if result.graph.kind in ("dag", "pattern"):  # elsewhere a link may be no cause either way
        turns = (pair for a, b in links for pair in ((a, b), (b, a)))
        arrows |= {(a, b) for a, b in turns if known.precedence.holds(a, b)}
    lines = (pair for pair in links if pair not in arrows and pair[::-1] not in arrows)
    edges = [*(Edge(a, b) for a, b in arrows), *(Edge(a, b, TAIL, TAIL) for a, b in lines)]
    return FirmGraph.from_edges(edges, result.names, result.graph.hidden)


def blind_spots(result: ResultData) -> dict[str, str]:
    """The variables about which the graph can say nothing, each with the reason.

    A copy or a sum is fixed by its sources, which gives independences that no graph shows.
    """
    return {name: note.text for note in result.notes for name in note.set_aside}


def refuse_blind_spots(result: ResultData, names: Iterable[str]) -> None:
    """Raise ``Undetermined`` if a question names a variable that was set aside."""
    spots = blind_spots(result)
    for name in sorted(spots.keys() & names):
        raise Undetermined(
            f"The graph cannot answer for {quote(name)}. {spots[name]} To ask about it, "
            "learn again and --drop one of the others."
        )
