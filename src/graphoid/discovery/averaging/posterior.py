"""The probability of each link and direction, by averaging over graphs near the best one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import comb, log
from typing import Any

import numpy as np

from graphoid.core._runtime.kernels import Floats, Ints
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

_STAGE = "Weighing other graphs"
_CHAINS = 2  # always, so that the number of threads changes nothing
# A sweep has a step for each variable, and the chains are compared after each block of sweeps.
_STEPS, _FEWEST_SWEEPS, _MOST_SWEEPS = 1_500, 7, 60
_BLOCKS, _FEWEST_BLOCKS, _MOST_BLOCKS = 900, 4, 20  # over the variables: wide graphs mix locally
_DRAWS = 20  # a longer block labels only some of its sweeps, since the next differs little
_ERROR = 0.02  # the standard error of an arrow's probability, on average, that is precise enough
_CLEAR = 2.5  # standard errors, beyond which a probability is on its side of a bar
_WORK = 3e8  # in about nanoseconds, after which the chains stop anyway
_CATEGORICAL = 2.0  # in simulations, the multinomial penalties overstate the log odds by this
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


def temperature_of(score: Score) -> float:
    """The difference in cost that makes one graph e times as probable as another."""
    dataset = score.statistics.dataset
    least = 1.0 if dataset.amounts or score.custom else _CATEGORICAL
    return 2 * max(score.dispersion, least) * dataset.design_effect


def _standard_errors(shares: Floats) -> Floats:
    """Of each column's mean. The rows are the two chains' blocks, in turn.

    The spread of the blocks overlooks a slow chain, and the gap between the chains is noisy.
    """
    gaps = np.abs(shares[::2].mean(axis=0) - shares[1::2].mean(axis=0))
    errors: Floats = np.maximum(shares.std(axis=0) / np.sqrt(len(shares) - 1), gaps / 2)
    return errors


def posterior_of(
    learned: Learned, rules: Ints, seed: int, bars: Mapping[tuple[int, int], float] | None = None
) -> Posterior:
    """Draw graphs that obey the rules. Only a variable's candidates can be linked to it.

    With ``bars``, all that matters is on which side of its bar each of those arrows falls.
    """
    announce(_STAGE, 0.0)
    score = averaging_score(learned)
    start = new_ordering(score, rules, max(map(len, learned.families)))
    start.link(learned.edges)
    settle_places(start, rules)
    start.cost[:] = list(map(FamilyCosts(score).of, range(score.size), learned.families))
    offsets, candidates = OrderSearch(score, rules).near_pairs(start)
    start.place[:] = (start.place + 0.5) / score.size
    sweeps = int(np.clip(_STEPS // score.size, _FEWEST_SWEEPS, _MOST_SWEEPS))
    between = max(1, sweeps // _DRAWS)
    chains = [
        (
            score.workspace(score.memo_bits),
            new_fitter(score, rules),
            new_walk(offsets, candidates, each),
            start.copy(),
        )
        for each in np.random.default_rng(seed).integers(1 << 62, size=_CHAINS)
    ]

    temperature = temperature_of(score)

    def block(chain: tuple[Any, ...]) -> Ints:
        draws = np.zeros((sweeps // between, len(candidates)), np.int8)
        score.run(run_chain, *chain, temperature, draws, between)
        return draws

    children = np.repeat(np.arange(score.size), np.diff(offsets))
    pairs = zip(candidates.tolist(), children.tolist(), strict=True)
    bar_of_slot = np.array([bars.get(pair, np.inf) for pair in pairs] if bars else [])

    def is_precise(shares: Floats) -> bool:
        errors = _standard_errors(shares)
        if bars:
            near = np.abs(shares.mean(axis=0) - bar_of_slot) < _CLEAR * errors
            return bool((errors[near] < _ERROR).all())
        return bool(errors @ errors <= _ERROR**2 * len(learned.edges))

    thread_map(block, chains)  # to warm up
    blocks, shares = list[Ints](), list[Floats]()
    most = int(np.clip(_BLOCKS // score.size, _FEWEST_BLOCKS, _MOST_BLOCKS))
    for done in range(1, 1 + most):
        announce(_STAGE, done / (1 + most))
        blocks += thread_map(block, chains)
        shares += [(each == COMPELLED).mean(axis=0) for each in blocks[-_CHAINS:]]
        spent = chains[0][0].work[0] > _WORK
        if done >= _FEWEST_BLOCKS and (spent or is_precise(np.array(shares))):
            break
    return Posterior(candidates, children, np.vstack(blocks))
