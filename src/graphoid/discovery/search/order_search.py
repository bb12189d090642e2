"""The best DAG, by search over orderings.

The search goes in rounds. In each, two walkers share out the variables, shake the graph around
each one and repair it; then their results are crossed. Effort is counted, not timed, and there are
always two walkers, so the graph does not depend on the machine's speed or its number of threads.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np

from graphoid.core._runtime.kernels import Ints
from graphoid.core._runtime.progress import announce
from graphoid.core._runtime.threads import thread_map
from graphoid.discovery.search.candidates import (
    find_boundaries,
    find_near_misses,
    hub_pairs,
    moral_pairs,
    symmetric_lists,
)
from graphoid.discovery.search.chow_liu import orient_forest, spanning_forest
from graphoid.discovery.search.crossover import crossover, settle_places
from graphoid.discovery.search.order_moves import improve
from graphoid.discovery.search.ordering import (
    LINKED,
    NO_RULES,
    NO_TRIPLES,
    Ordering,
    new_fitter,
    new_ordering,
    ordering_of,
    refit_all,
)
from graphoid.discovery.search.walk import new_walk
from graphoid.stats.sufficient.summary import Desk, Moments, Prices, Summary, new_desk

_WALKERS = 2
_NEAR_MISSES = 16
_STALE_ROUNDS = 10  # the most rounds in a row that find nothing

# Amounts of work, in the desks' unit of about a nanosecond.
_WORTH_A_THREAD = 4e5
_PATIENCE = 4e6  # spent in vain before stopping, beside half of all that was spent usefully
_SLICE = 2e8  # between two chances to interrupt
_DESCENT = 2e10  # in one walker's descent
_BUDGET = 1.2e9  # in all, unless the first descent alone takes over a quarter of it


class OrderSearch:
    """A search over one summary. ``rules`` may be tightened between runs."""

    def __init__(
        self, summary: Summary, prices: Prices, rules: Ints = NO_RULES, triples: Ints = NO_TRIPLES
    ) -> None:
        self.summary, self.rules, self.triples = summary, rules, triples
        self.tolerance = new_fitter(summary).tolerance
        self._everyone = np.arange(summary.size)
        self._linear = isinstance(summary, Moments) and summary.linear
        memo_bits = min(20, 4 + 2 * summary.size.bit_length())
        self._desks = [new_desk(summary, prices, memo_bits) for _ in range(_WALKERS)]
        self._round_work = 0.0

    def polytree(self) -> list[tuple[int, int]]:
        """The edges of the best polytree on the maximum spanning forest."""
        announce("Finding the best polytree")
        return self.polytree_within(*spanning_forest(self.summary, self._desks[0], self.rules))

    def polytree_within(self, visits: Ints, above: Ints) -> list[tuple[int, int]]:
        """The edges of the best polytree on a given forest."""
        return orient_forest(self.summary, self._desks[0], self.rules, visits, above)

    def cost_of(self, families: Sequence[Sequence[int]]) -> float:
        """The total cost of the DAG in which each variable has the given parents."""
        state, fitter = ordering_of(families, self.summary.size), new_fitter(self.summary)
        refit_all(self.summary, self._desks[0], fitter, state, self._everyone, self._everyone[:0])
        return float(state.cost.sum())

    def start_from(self, edges: Iterable[tuple[int, int]]) -> Ordering | None:
        """An ordering near the DAG with these edges, or None if the rules allow no order."""
        state = new_ordering(self.summary, self._everyone, self.rules)
        state.link(edges)
        if not settle_places(state, self.rules):
            state.place[:] = self._everyone
            settle_places(state, NO_RULES)
            if not settle_places(state._replace(degree=np.zeros_like(state.degree)), self.rules):
                return None
        self._for_all(refit_all, state, self._everyone)
        return state

    def boundaries(self, price_share: float, start: Ordering | None = None) -> Ordering:
        """Each variable's Markov boundary, in place of its parents, at a share of the price."""
        state = start or new_ordering(self.summary, self._everyone)
        cheaper = [
            desk._replace(
                prices=desk.prices._replace(edge=price_share * desk.prices.edge),
                memo=np.zeros_like(desk.memo),
            )
            for desk in self._desks
        ]
        self._for_all(find_boundaries, state, desks=cheaper)
        return state

    def run(self, state: Ordering, seed: int, effort: float = 1.0) -> Ordering:
        """Improve an ordering until further work stops paying. With no effort, only descend."""
        rng, first = np.random.default_rng(seed), self._work
        self._round_work = max(1e4 * self.summary.size, self._work)
        lists, before = self._candidates(state), state.cost.sum()
        state = self._round(state, lists, rng, [False], 0)
        stale, useful = int(state.cost.sum() > before - self.tolerance), self._work - first
        # In a very wide graph every round gains a little somewhere, by fitting noise.
        trickle = self._desks[0].prices.edge * max(0, self.summary.size - 2000) / 3000
        budget = effort * max(_BUDGET, 4 * useful)
        while (spent := self._work - first) < budget:
            announce("Searching for the best graph")
            if not stale and len(lists[1]) < self.summary.size * (self.summary.size - 1):
                self._for_all(refit_all, state, self._everyone)
                lists = self._candidates(state)
            before, passes = state.cost.sum(), [True] if stale else [False, True]
            state = self._round(state, lists, rng, passes, (budget - spent) / _WALKERS)
            stale, in_vain = stale + 1, self._work - first - useful
            if state.cost.sum() < before - self.tolerance - trickle:
                stale, useful = 0, useful + in_vain
            elif stale >= effort * _STALE_ROUNDS or in_vain > effort * (_PATIENCE + useful / 2):
                break
        return state

    @property
    def _work(self) -> float:
        return float(sum(desk.work[0] for desk in self._desks))

    def _wants_every_pair(self, state: Ordering) -> bool:
        """Tiny graphs can afford every candidate, and small dense ones need them."""
        size = self.summary.size
        return size <= 16 or (self._linear and size <= 64 and state.degree.mean() > 3)

    def _by_walkers(self, task: Callable[[int], None], work: float) -> None:
        if work > _WORTH_A_THREAD:
            thread_map(task, range(_WALKERS))
        else:
            for walker in range(_WALKERS):
                task(walker)

    def _for_all(
        self, kernel: Callable[..., None], state: Ordering, *more: Ints, desks: Sequence[Desk] = ()
    ) -> None:
        """Run a kernel that sets each variable against all the others."""
        if isinstance(self.summary, Moments):
            each = 40.0 if self._linear else 1000.0
        else:
            each = self.summary.rows / 5
        work = self.summary.size**2 * each

        def share(walker: int) -> None:
            desk = (desks or self._desks)[walker]
            fitter = new_fitter(self.summary, self.rules, self.triples)
            for some in np.array_split(
                self._everyone[walker::_WALKERS], min(1 + int(work / _SLICE), self.summary.size)
            ):
                kernel(self.summary, desk, fitter, state, some.copy(), *more)

        self._by_walkers(share, work)

    def _near_misses(self, state: Ordering, count: int) -> Ints:
        misses = np.empty((self.summary.size, count), np.int64)
        self._for_all(find_near_misses, state, np.argsort(state.place), misses)
        rows, slots = np.nonzero(misses >= 0)
        return np.array((rows, misses[rows, slots]))

    @cached_property
    def _standing_pairs(self) -> Ints:
        """Markov boundaries where they are cheap to find, and otherwise the closest variables."""
        if self._linear:
            return np.array(self.boundaries(0.6).edges())
        return self._near_misses(new_ordering(self.summary, self._everyone), _NEAR_MISSES // 2)

    def _candidates(self, state: Ordering) -> tuple[Ints, Ints]:
        """The pairs that a round may link."""
        if self._wants_every_pair(state):
            return symmetric_lists(self.summary.size, *np.triu_indices(self.summary.size, 1))
        pairs = [moral_pairs(state), self._near_misses(state, _NEAR_MISSES), self._standing_pairs]
        pairs += [
            hub_pairs(state),
            self.triples[:, :2].T,
            np.array(np.nonzero(self.rules & LINKED)),
        ]
        return symmetric_lists(self.summary.size, *np.hstack(pairs))

    def _round(
        self,
        state: Ordering,
        lists: tuple[Ints, Ints],
        rng: np.random.Generator,
        passes: Sequence[bool],
        limit: float,
    ) -> Ordering:
        """Let each walker pass over its share of the variables, shaking or not, and cross them."""
        crowded = np.flatnonzero(state.degree > 4 + 3 * state.degree.mean())  # often a mistake
        turns = np.concatenate([self._everyone, np.repeat(crowded, 5 * any(passes))])
        shares = np.array_split(rng.permutation(turns), _WALKERS)
        seeds, states = rng.integers(1 << 62, size=_WALKERS), [state.copy() for _ in shares]
        before = self._work

        def walk(walker: int) -> None:
            desk, fitter = self._desks[walker], new_fitter(self.summary, self.rules, self.triples)
            tools = self.summary, desk, fitter, new_walk(*lists, seeds[walker])
            accepted = state.copy()
            for shaken in passes:
                centres, end = shares[walker], desk.work[0] + (limit if shaken else _DESCENT)
                while len(centres) and desk.work[0] < end:
                    budget = min(end, desk.work[0] + _SLICE)
                    done = improve(*tools, states[walker], accepted, centres, shaken, budget)
                    centres = centres[done:]

        self._by_walkers(walk, self._round_work)
        self._round_work = self._work - before
        state = crossover(states[0], states[1], self.rules, self.tolerance)
        settle_places(state, self.rules)
        return state
