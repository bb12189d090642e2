"""From the best DAG to the best graph with hidden common causes, by greedy edits.

A DAG imitates a hidden cause with extra edges, or overlooks it if those are weak. So the search
revises what the graph says about one pair at a time. It gives the pair an edge, or another
separator, by which FCI's rules then redirect the edges nearby. An edit stays only if the result is
a MAG with a lower cost, so tests that conflict never give an illegal graph.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from graphoid.core._runtime.progress import announce
from graphoid.core.errors import InputError
from graphoid.core.knowledge import Knowledge
from graphoid.diagnostics.edge_support import edge_support
from graphoid.discovery.latent.pag_knowledge import put_known_marks
from graphoid.discovery.latent.scored_mag import ScoredMag
from graphoid.discovery.search.learned import Learned
from graphoid.graphs.dag import Pattern
from graphoid.graphs.graph import ARROW, CIRCLE, TAIL
from graphoid.graphs.kinds import Admg
from graphoid.graphs.pag_rules import Marks, circles, edges_of, orient_arrows, orient_colliders
from graphoid.stats.scores.score import FamilyCosts, Score
from graphoid.stats.sufficient.terms import Terms

# The share of its penalty that an edge is let off, by the number of neighbours that its ends share.
# A hidden cause links all its effects, so such an edge is far likelier than one between strangers.
_REBATES = (0.0, 0.15, 0.5, 0.7)
_SHOWN = 0.25  # of an edge's deviance, which a straight line must carry to show it
_TIE = 1e-3
_MOST_ROUNDS = 10
_WORK = 100_000, 3_000  # in all and for each variable, counted in ends of edges looked at
_MOST_SEPARATORS = 3  # tried for one pair, the best by the quick test
_MOST_SHARED = 6  # beyond this, only none, one or all of the shared neighbours are colliders


def best_mag(learned: Learned, knowledge: Knowledge) -> Admg:
    """The best MAG near a DAG. Both obey the knowledge, which has no statements."""
    announce("Looking for hidden common causes")
    search = _Search(learned, knowledge)
    unsettled = set(learned.dataset.names)
    for _ in range(_MOST_ROUNDS):
        if unsettled and search.work_left > 0:
            unsettled = search.improve(unsettled)
    return Admg.from_edges(edges_of(search.mag.marks), learned.dataset.nodes)


def _fairest_score(learned: Learned) -> Score:
    """Straight lines if they show every edge, since curves score equivalent graphs differently."""
    bent = learned.statistics
    if learned.score.custom or not len(bent.terms.allowed):
        return learned.score
    straight = bent.with_terms(Terms(bent.terms.size, bent.terms.levels))
    less, more = (edge_support(each, learned.families) for each in (straight, bent))
    if all(less[edge].deviance > _SHOWN * more[edge].deviance for edge in more):
        return replace(learned.score, statistics=straight)
    return learned.score


class _Search:
    def __init__(self, learned: Learned, knowledge: Knowledge) -> None:
        names = learned.dataset.names
        self.score, self.knowledge = _fairest_score(learned), knowledge
        self.costs = FamilyCosts(self.score)
        # Curves can make a mere change of direction pay, so with them only edges are questioned.
        self.edges_only = bool(self.score.statistics.terms.curves)
        marks: Marks = {name: {} for name in names}
        for a, b in learned.edges:
            marks[names[a]][names[b]], marks[names[b]][names[a]] = ARROW, TAIL
        order = [name for name in learned.dag.order if name in marks]
        start = ScoredMag(order, self.costs, knowledge).edited(marks)
        assert start is not None
        self.mag, self.work_left = start, _WORK[0] + _WORK[1] * len(names)
        # A DAG could not link these at all, but they may share a hidden cause.
        self.barred = {
            (min(a, b), max(a, b))
            for a, b in knowledge.forbidden
            if {a, b} <= marks.keys()
            and knowledge.forbids(b, a)
            and not knowledge.forbids_confounding(a, b)
        }

    def improve(self, nodes: set[str]) -> set[str]:
        """Edit the pairs around these nodes, the best first. Return the nodes near a change."""
        before = self.mag.marks
        pairs = {pair for v in nodes for pair in combinations(sorted([v, *before[v]]), 2)}
        if self.edges_only:
            pairs = {(a, b) for a, b in pairs if b in before[a]}
        pairs.update(pair for pair in self.barred if not nodes.isdisjoint(pair))
        offers = []
        # Crowded pairs come last, for they take the most work and their tests say the least.
        for pair in sorted(pairs, key=lambda pair: (sum(len(before[v]) for v in pair), pair)):
            if self.work_left > 0 and (edit := self._best_edit(*pair)):
                offers.append((round(edit[0], 4), pair))
        for _, pair in sorted(offers):
            if edit := self._best_edit(*pair):
                self.mag = edit[1]
        after = self.mag.marks
        return {u for v in before if before[v] != after[v] for u in (v, *before[v], *after[v])}

    def _best_edit(self, a: str, b: str) -> tuple[float, ScoredMag] | None:
        """The change in cost and the new graph, if any edit of this pair lowers the cost."""
        at, best, lowest = self.mag.marks, None, -_TIE
        shared = at[a].keys() & at[b].keys()
        rebate = self.score.penalty.edge * _REBATES[min(len(shared), len(_REBATES) - 1)]
        a, b = sorted((a, b), key=self.mag.rank)
        for marks in self._edits(a, b, shared, rebate):
            if new := self.mag.edited(marks):
                change = new.change - rebate * ((b in marks[a]) - (b in at[a]))
                if change < lowest:
                    best, lowest = (change, new), change - _TIE
        return best

    def _edits(self, a: str, b: str, shared: set[str], rebate: float) -> Iterator[Marks]:
        """The edits that a quick test finds promising. ``a`` ranks before ``b``."""
        mag, at, given = self.mag, self.mag.marks, self.mag.boundary(b, a) - {a}
        most = -rebate if b in at[a] else self.costs.gain(b, a, given) - _TIE
        if most > -rebate:
            for at_a, at_b in ((TAIL, ARROW), (ARROW, TAIL), (ARROW, ARROW)):
                yield {a: at[a] | {b: at_b}, b: at[b] | {a: at_a}}
        if self.knowledge.requires(a, b):
            return
        sizes = range(len(shared) + 1) if len(shared) <= _MOST_SHARED else (0, 1, len(shared))
        gains = {}
        for colliders in (set(c) for size in sizes for c in combinations(sorted(shared), size)):
            if b in at[a] or colliders != shared - given:
                kept = [v for v in given if colliders.isdisjoint(mag.ancestors[v])]
                separator = frozenset(kept).union(shared - colliders)
                gains[separator] = round(self.costs.gain(b, a, separator), 4)
        self.work_left -= len(gains)
        for separator in sorted(gains, key=gains.__getitem__)[:_MOST_SEPARATORS]:
            if gains[separator] < most and (marks := self._separated(a, b, separator)):
                yield marks

    def _separated(self, a: str, b: str, separator: frozenset[str]) -> Marks | None:
        """New marks around a and b, by which this set separates them."""
        old = self.mag.marks
        near = {a, b, *old[a], *old[b]}
        own = {v: {u: CIRCLE if u in near else mark for u, mark in old[v].items()} for v in near}
        self.work_left -= sum(map(len, own.values()))
        own[a].pop(b, None)
        own[b].pop(a, None)
        marks = old | own

        def is_collider(first: str, u: str, v: str, w: str) -> bool:
            if first in (a, b) and w in (a, b):
                return v not in separator
            return old[u][v] is old[w][v] is ARROW

        orient_colliders(marks, is_collider, near)
        if self.knowledge:
            put_known_marks(marks, self.knowledge, near)
        orient_arrows(marks, is_collider, near)
        return own if _fill_circles(marks, near) else None


def _fill_circles(marks: Marks, near: set[str]) -> bool:
    """Choose one member of a class as ``Pag.mag`` does. Return whether there is one."""
    ends = circles(marks, near)
    arrows = [(u, v) for u, v in ends if marks[u][v] is ARROW]
    if loose := [(u, v) for u, v in ends if marks[u][v] is CIRCLE]:
        try:
            arrows += Pattern(undirected=loose).dag().directed
        except InputError:
            return False
    for u, v in arrows:
        marks[v][u], marks[u][v] = TAIL, ARROW
    return all(CIRCLE not in marks[v].values() for v in near)
