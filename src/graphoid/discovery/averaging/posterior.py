"""The probability of each link and direction, by averaging over graphs near the best one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import comb, log

import numpy as np

from graphoid.core._runtime.kernels import Ints
from graphoid.core._runtime.progress import announce
from graphoid.core._runtime.threads import thread_map
from graphoid.discovery.averaging.labels import ABSENT, COMPELLED, REVERSIBLE
from graphoid.discovery.averaging.sampler import run_chain
from graphoid.discovery.search.crossover import settle_places
from graphoid.discovery.search.learned import Learned
from graphoid.discovery.search.order_search import OrderSearch
from graphoid.discovery.search.ordering import new_fitter, new_ordering
from graphoid.discovery.search.walk import new_walk
from graphoid.stats.scores.score import FamilyCosts, Score

Edges = list[tuple[int, int]]

_CHAINS = 2  # always, so that the number of threads changes nothing
_STEPS, _FEWEST_SWEEPS, _MOST_SWEEPS = 12000, 40, 600  # a sweep has a step for each variable
_BLOCKS, _WARM_UP = 10, 1  # of sweeps. The chain starts at the mode, so it needs little warming.
_WORK = 2e8  # in about nanoseconds, after which a chain stops at half its length
_EXAMINED = 200  # draws that are held against the knowledge that no rule on edges expresses


@dataclass(frozen=True, eq=False)
class Posterior:
    """``labels[draw, slot]`` labels the edge ``parents[slot] -> children[slot]``."""

    parents: Ints
    children: Ints
    labels: Ints

    def edges(self, draw: int) -> Edges:
        """The pairs (parent, child) of one graph."""
        slots = self.labels[draw] != ABSENT
        return list(zip(self.parents[slots].tolist(), self.children[slots].tolist(), strict=True))

    def changes(self, draw: int, edges: Edges) -> tuple[Edges, Edges]:
        """The edges that one graph has beyond some others, and those of them that it lacks."""
        drawn = set(self.edges(draw))
        return list(drawn.difference(edges)), [edge for edge in edges if edge not in drawn]

    def spread(self, count: int) -> list[int]:
        """So many draws, as far apart as can be."""
        draws = len(self.labels)
        return list(range(0, draws, max(1, draws // count)))[:count]

    def where(self, is_allowed: Callable[[Edges], bool]) -> "Posterior":
        """Only the draws whose edges are allowed. There may be none."""
        kept = [draw for draw in self.spread(_EXAMINED) if is_allowed(self.edges(draw))]
        return replace(self, labels=self.labels[kept])

    @cached_property
    def _shares(self) -> dict[tuple[int, int], tuple[float, float]]:
        compelled, loose = (
            (self.labels == label).mean(axis=0) for label in (COMPELLED, REVERSIBLE)
        )
        seen = np.flatnonzero(compelled + loose)
        pairs = zip(self.parents[seen].tolist(), self.children[seen].tolist(), strict=True)
        return dict(
            zip(
                pairs, zip(compelled[seen].tolist(), loose[seen].tolist(), strict=True), strict=True
            )
        )

    def of(self, a: int, b: int) -> tuple[float, float, float, float]:
        """The probabilities of ``a -> b``, of ``b -> a``, of an undirected link, and of none."""
        (forward, one), (backward, other) = (
            self._shares.get(way, (0.0, 0.0)) for way in ((a, b), (b, a))
        )
        return (
            forward,
            backward,
            one + other,
            max(0.0, round(1 - forward - backward - one - other, 12)),
        )


def averaging_score(learned: Learned) -> Score:
    """The score with the best graph's own density as its prior.

    The search's prior is stricter on purpose, since a false edge misleads more than a missing one.
    """
    edges, pairs = len(learned.edges), comb(learned.score.size, 2)
    return replace(learned.score, sparsity=max(0.0, 2 * log((pairs - edges + 1) / (edges + 1))))


def posterior_of(learned: Learned, rules: Ints, seed: int) -> Posterior:
    """Draw graphs that obey the rules. Only a variable's candidates can be linked to it."""
    announce("Weighing other graphs")
    score = averaging_score(learned)
    start = new_ordering(score, rules, max(map(len, learned.families)))
    start.link(learned.edges)
    settle_places(start, rules)
    start.cost[:] = list(map(FamilyCosts(score).of, range(score.size), learned.families))
    offsets, candidates = OrderSearch(score, rules).near_pairs(start)
    start.place[:] = (start.place + 0.5) / score.size
    sweeps = int(np.clip(_STEPS // score.size, _FEWEST_SWEEPS, _MOST_SWEEPS)) // _BLOCKS

    def chain(chain_seed: int) -> Ints:
        workspace, state, blocks = score.workspace(score.memo_bits), start.copy(), list[Ints]()
        tools = workspace, new_fitter(score, rules), new_walk(offsets, candidates, chain_seed)
        while len(blocks) < (_BLOCKS if workspace.work[0] < _WORK else _BLOCKS // 2):
            blocks.append(draws := np.zeros((sweeps, len(candidates)), np.int8))
            score.run(run_chain, *tools, state, 2 * score.dispersion, draws)
        return np.vstack(blocks[_WARM_UP:])

    labels = np.vstack(
        thread_map(chain, np.random.default_rng(seed).integers(1 << 62, size=_CHAINS))
    )
    return Posterior(candidates, np.repeat(np.arange(score.size), np.diff(offsets)), labels)
