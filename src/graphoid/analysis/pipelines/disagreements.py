"""Notes on where the data speak against the knowledge that the graph obeys."""

from collections.abc import Iterable, Iterator, Sequence

from graphoid.core.knowledge import Knowledge
from graphoid.core.names import first_few, listed, quote
from graphoid.core.notes import Note
from graphoid.core.statement import Statement
from graphoid.diagnostics.edge_support import edge_support
from graphoid.diagnostics.fit import LEVEL
from graphoid.discovery.background.rules import without_rules
from graphoid.discovery.orientation import forbidden_paths
from graphoid.discovery.search.learned import Learned
from graphoid.discovery.search.order_search import OrderSearch
from graphoid.graphs.dag import Dag
from graphoid.graphs.graph import Edge
from graphoid.stats.citests.ci_test import CITest
from graphoid.stats.citests.outcomes import Outcome

_MOST_NOTES = 10  # of one kind
_CLEAR_GAIN = 0.5  # in penalties of an edge. A wrong direction often costs just one more edge.


def disagreements(learned: Learned, dag: Dag, knowledge: Knowledge, seed: int) -> Iterator[Note]:
    """Every note. ``dag`` is the learned graph with the edges of columns outside the table."""
    yield from _few(_independences(learned.test, knowledge))
    yield from _few(_dependences(learned.test, knowledge))
    yield from unsupported_links(learned, knowledge)
    ruled = knowledge.forbidden or knowledge.precedence or knowledge.exogenous or knowledge.no_paths
    if ruled and not learned.dataset.given:  # with no rules, the present could cause the past
        yield from _few(_forbidden(learned, knowledge, seed))
    if idle := [n for n in sorted(dag.nodes) if n not in learned.dataset.index and dag.adjacent(n)]:
        text = (
            f"Nothing varies in {listed(idle)}, so the data can neither support nor dispute the "
            "edges that the knowledge demands there."
        )
        yield Note("knowledge-untestable", text, tuple(idle))


def unsupported_links(learned: Learned, knowledge: Knowledge) -> Iterator[Note]:
    """The notes on required links that the data do not need."""
    return _few(_required(learned, knowledge))


def _few(notes: Iterable[Note]) -> Iterator[Note]:
    found = list(notes)
    yield from found[:_MOST_NOTES]
    if rest := found[_MOST_NOTES:]:
        names = tuple(sorted({name for note in rest for name in note.names}))
        text = f"The same goes for {len(rest):,} more, among {listed(names)}."
        yield Note(rest[0].code, text, names)


def _evidence(found: Outcome) -> str:
    p_value = f"p = {found.p_value:.2g}" if found.p_value > 1e-12 else "p < 1e-12"
    return f"strength {found.effect:.2f}, {p_value}"


def _tested(test: CITest, statements: Iterable[Statement]) -> list[tuple[Statement, Outcome]]:
    """Each statement that the table bears on, the strongest dependence first."""
    tested, index = [], test.statistics.dataset.index
    for s in sorted(statements):
        x, y, given = (
            [index[name] for name in part if name in index] for part in (s.x, s.y, s.given)
        )
        if x and y and (found := test.strongest(x, y, given)):
            tested.append((s, found))
    return sorted(tested, key=lambda each: -round(each[1].effect, 6))


def _independences(test: CITest, knowledge: Knowledge) -> Iterator[Note]:
    tested = _tested(test, (s for s in knowledge.statements if s.holds))
    for s, found in tested:
        if found.p_value < LEVEL / len(tested):
            text = (
                f"The graph obeys `{s}`, but the data disagree: they show a dependence "
                f"({_evidence(found)})."
            )
            yield Note("independence-disputed", text, s.variables)


def _dependences(test: CITest, knowledge: Knowledge) -> Iterator[Note]:
    for s, found in _tested(test, (s for s in knowledge.statements if not s.holds))[::-1]:
        if found.p_value > LEVEL:
            text = (
                f"The graph obeys `{s}`, but the data show no such dependence "
                f"({_evidence(found)}). It may be too weak for this many rows."
            )
            yield Note("dependence-unseen", text, s.variables)


def _test_edge(learned: Learned, parent: int, child: int) -> Outcome | None:
    rest: Sequence[int] = [other for other in learned.families[child] if other != parent]
    return learned.test.strongest([child], [parent], rest)


def _required(learned: Learned, knowledge: Knowledge) -> Iterator[Note]:
    if not (knowledge.required or knowledge.linked):
        return
    names, penalty = learned.dataset.names, learned.score.penalty.edge
    for (parent, child), support in edge_support(learned.statistics, learned.families).items():
        pair = names[parent], names[child]
        pair = pair if pair in knowledge.required else (min(pair), max(pair))
        if knowledge.requires(*pair) and (support.deviance < penalty or support.p_value > LEVEL):
            found = _test_edge(learned, parent, child)
            if found and found.p_value > LEVEL:
                text = (
                    f"The link between {listed(pair)} is kept because it is required, but the data "
                    f"disagree: they do not need it ({_evidence(found)})."
                )
                yield Note("required-unsupported", text, pair)


def _forbidden(learned: Learned, knowledge: Knowledge, seed: int) -> Iterator[Note]:
    """Lift the rules, let the graph settle, and see which of them it then breaks."""
    search, names = OrderSearch(learned.score), learned.dataset.names
    free = without_rules(learned, seed)
    gain = search.cost_of(learned.families) - search.cost_of(free.families)
    if gain <= search.tolerance:
        return
    turned, compelled = [], set(free.pattern.directed).difference(learned.pattern.directed)
    for parent, child in free.edges:
        a, b = names[parent], names[child]
        if knowledge.forbids(a, b) and knowledge.forbids(b, a):
            if (found := _test_edge(free, parent, child)) and found.p_value < LEVEL / len(names):
                text = (
                    f"The link between {quote(a)} and {quote(b)} is left out because it is "
                    f"forbidden, but the data disagree: they call for it ({_evidence(found)})."
                )
                yield Note("forbidden-supported", text, (min(a, b), max(a, b)))
                gain -= edge_support(free.statistics, free.families)[parent, child].deviance
        elif knowledge.forbids(a, b) and (a, b) in compelled:
            turned.append((a, b))
    for start, end in forbidden_paths(free.pattern, knowledge):
        between = free.pattern.descendants(start) & free.pattern.ancestors(end)
        turned += [arrow for arrow in compelled.difference(turned) if between.issuperset(arrow)]
    if turned and gain > _CLEAR_GAIN * learned.score.penalty.edge:
        shown = first_few(sorted(turned), 8, lambda arrow: str(Edge(*arrow)))
        text = (
            f"The data favour directions that the knowledge rules out: {shown}. A graph with them "
            f"scores better by {gain:,.0f}, where an edge costs {learned.score.penalty.edge:.0f}."
        )
        yield Note("direction-disputed", text, tuple(sorted({n for pair in turned for n in pair})))
