"""The best DAG, by search over orderings, after BOSS (Andrews and others, 2023) and FLOP.

The search goes in rounds. In each, two walkers share out the variables, perturb the graph around
each one and repair it; then their results are crossed. Effort is counted, not timed, and there are
always two walkers, so the graph does not depend on the machine's speed or its number of threads.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from graphoid.core._runtime.kernels import Flags, Floats, Ints
from graphoid.core._runtime.progress import announce
from graphoid.core._runtime.threads import thread_map
from graphoid.discovery.search.candidates import (
    dull_pairs,
    every_pair,
    find_boundaries,
    find_near_misses,
    hub_pairs,
    in_triangles,
    moral_pairs,
    symmetric_lists,
)
from graphoid.discovery.search.chow_liu import chow_liu_forest, orient_forest
from graphoid.discovery.search.crossover import crossover, settle_places
from graphoid.discovery.search.order_moves import improve
from graphoid.discovery.search.ordering import (
    LINKED,
    NO_RULES,
    Fitter,
    Ordering,
    new_fitter,
    new_ordering,
    refit_all,
)
from graphoid.discovery.search.walk import new_walk
from graphoid.stats.scores.score import FamilyCosts, Score
from graphoid.stats.scores.workspace import Workspace, new_workspace
from graphoid.stats.sufficient.screening import NONE_APART

FULL, RESUMED, DESCENT = 1.0, 0.2, 0.0  # efforts: a search that begins near its answer needs less

_WALKERS = 2
_NEAR_MISSES = 16  # candidates for each variable, beside its neighbours
_BOUNDARY_SHARE = 0.6  # of an edge's penalty, since a candidate too many costs only time
_TINY, _SMALL, _DENSE = 16, 64, 3  # variables, variables, and parents on average
_VERY_WIDE, _TRICKLE = 2000, 3000  # variables, and the further ones that gain an edge by chance
_STALE_PASSES = 6  # over all the variables, that find nothing before the search stops
_STALE_TRIES = 100  # and perturbations, for which a tiny graph needs more passes
_CALM_SHARE = 0.3  # of the amounts outside triangles are perturbed in a round, as few of them gain
_CROWDED_TURNS = 12  # for a variable with many linked parents, which are often a hub's children

# Amounts of work, in the workspaces' unit of about a nanosecond.
_WORTH_A_THREAD = 4e5
_PATIENCE = 1.5e6  # spent in vain before stopping
_SMOOTH, _RUGGED = 0.7, 1.2  # beside it, shares of the useful work: for lines, and for other costs
_SLICE = 2e8  # between two chances to interrupt
_DESCENT = 2e10  # in one walker's descent
_BUDGET = 1.2e9  # in all, unless the first descent alone takes over a quarter of it


class _Passes(NamedTuple):
    """A round may try to move every variable, and then perturbs in so many passes."""

    descend: bool
    perturb: int


class OrderSearch:
    """A search under one score. ``rules`` may be tightened between runs."""

    def __init__(self, score: Score, rules: Ints = NO_RULES) -> None:
        self.score, self.rules, self.size = score, rules, score.size
        self._fitters = [new_fitter(score) for _ in range(_WALKERS)]
        self.tolerance = self._fitters[0].tolerance
        self._everyone = np.arange(score.size)
        self._workspaces = [score.workspace(score.memo_bits) for _ in range(_WALKERS)]
        self._round_work = 0.0
        self._misses = np.full((score.size, _NEAR_MISSES), -1)
        self._swept: Floats = np.empty(score.size)  # the costs when near misses were last sought

    def best(self, start: Iterable[tuple[int, int]] | None, seed: int, effort: float) -> Ordering:
        """Search from the given edges, or from the best polytree. The rules must allow an order."""
        state = self.start_from(self.polytree() if start is None else start)
        assert state is not None
        return self.run(state, seed, effort)

    def polytree(self) -> list[tuple[int, int]]:
        """The edges of the best polytree on the maximum spanning forest."""
        announce("Finding the best polytree")
        return self.polytree_within(*chow_liu_forest(self.score, self._workspaces[0], self.rules))

    def polytree_within(self, visits: Ints, above: Ints) -> list[tuple[int, int]]:
        """The edges of the best polytree on a given forest."""
        return orient_forest(self.score, self._workspaces[0], self.rules, visits, above)

    def cost_of(self, families: Sequence[Sequence[int]]) -> float:
        """The total cost of the DAG in which each variable has the given parents."""
        return sum(map(FamilyCosts(self.score).of, range(len(families)), families))

    def start_from(self, edges: Iterable[tuple[int, int]]) -> Ordering | None:
        """An ordering near the DAG with these edges, or None if the rules allow no order."""
        state = new_ordering(self.score, self.rules)
        state.link(edges)
        if not settle_places(state, self.rules):
            state.place[:] = self._everyone
            settle_places(state, NO_RULES)
            if not settle_places(state._replace(degree=np.zeros_like(state.degree)), self.rules):
                return None
        self._refit(state, self._everyone)
        return state

    def boundaries(self, penalty_share: float, start: Ordering | None = None) -> Ordering:
        """Each variable's Markov boundary, in place of its parents, at a share of the penalty."""
        state = start or new_ordering(self.score)
        cheaper = [
            new_workspace(self.score.summary, self.score.penalty.for_edges(penalty_share))
            for _ in range(_WALKERS)
        ]
        self._sweep(find_boundaries, state, self._everyone, workspaces=cheaper)
        return state

    def run(self, state: Ordering, seed: int, effort: float = 1.0) -> Ordering:
        """Improve an ordering until further work stops paying. With no effort, only descend."""
        rng, first = np.random.default_rng(seed), self._work
        self._round_work = max(1e4 * self.size, self._work)
        self._swept[:] = np.inf
        lists, before = self._candidates(state), state.cost.sum()
        state = self._round(state, lists, rng, _Passes(True, 0), 0)
        stale, useful = int(state.cost.sum() > before - self.tolerance), self._work - first
        # In a very wide graph every round gains a little somewhere, by fitting noise.
        trickle = self._workspaces[0].penalty.edge * max(0, self.size - _VERY_WIDE) / _TRICKLE
        persistence = _SMOOTH if self.score.is_linear else _RUGGED
        most_stale = max(_STALE_PASSES, _STALE_TRIES // self.size)
        budget, repeats = effort * max(_BUDGET, 4 * useful), 1
        while (spent := self._work - first) < budget:
            announce("Searching for the best graph", spent / budget)
            if not stale and not self._wants_every_pair(state):
                self._refit(state, self._changed(state))
                lists = self._candidates(state)
            before, passes = state.cost.sum(), _Passes(not stale, repeats)
            state = self._round(state, lists, rng, passes, (budget - spent) / _WALKERS)
            stale, in_vain = stale + repeats, self._work - first - useful
            left = effort * (_PATIENCE + persistence * useful) - in_vain
            if state.cost.sum() < before - self.tolerance - trickle:
                stale, useful, repeats = 0, useful + in_vain, 1
            elif stale >= most_stale or left < 0:
                break
            else:  # the walkers have nothing to tell each other, so the rest is one round
                repeats = min(1 + int(left * repeats / (1 + self._round_work)), most_stale - stale)
        return state

    @property
    def _work(self) -> float:
        return float(sum(workspace.work[0] for workspace in self._workspaces))

    def _wants_every_pair(self, state: Ordering) -> bool:
        """Tiny graphs can afford every candidate, and small dense ones need them."""
        size = self.size
        return size <= _TINY or (
            self.score.is_linear and size <= _SMALL and state.degree.sum() > _DENSE * size
        )

    def _fitter(self, walker: int, apart: Flags = NONE_APART) -> Fitter:
        return self._fitters[walker]._replace(rules=self.rules, apart=apart)

    def _by_walkers(self, task: Callable[[int], None], work: float) -> None:
        if work > _WORTH_A_THREAD:
            thread_map(task, range(_WALKERS))
        else:
            for walker in range(_WALKERS):
                task(walker)

    def _sweep(
        self,
        kernel: Callable[..., None],
        state: Ordering,
        variables: Ints,
        *more: Ints,
        workspaces: Sequence[Workspace] = (),
        apart: Flags = NONE_APART,
    ) -> None:
        """Run a kernel that sets each of the variables against all that are not ``apart``."""
        work = len(variables) * self.size * self.score.work

        def share(walker: int) -> None:
            workspace = (workspaces or self._workspaces)[walker]
            fitter = self._fitter(walker, apart)
            own = variables[walker::_WALKERS].copy()
            step = 1 + int(len(own) / (1 + work // _SLICE))
            for first in range(0, len(own), step):
                self.score.run(kernel, workspace, fitter, state, own[first : first + step], *more)

        self._by_walkers(share, work)

    def _refit(self, state: Ordering, children: Ints) -> None:
        """A parent that the screen overlooks comes back as a near miss, for those see all pairs."""
        self._sweep(refit_all, state, children, self._everyone, apart=self.score.apart)

    def _near_misses(self, state: Ordering, variables: Ints, misses: Ints, apart: Flags) -> Ints:
        """Write the variables' rows of ``misses`` anew, and give all its pairs."""
        order = np.argsort(state.place)

        def find(*tools: Any) -> None:
            arguments: tuple[Any, ...] = *tools, order, misses, np.empty(self.size, np.int64)
            find_near_misses(*arguments)

        self._sweep(find, state, variables, apart=apart)
        rows, slots = np.nonzero(misses >= 0)
        return np.array((rows, misses[rows, slots]))

    @cached_property
    def _standing_pairs(self) -> Ints:
        """Markov boundaries where they are cheap to find, and otherwise the closest variables."""
        if self.score.is_linear:
            return np.array(self.boundaries(_BOUNDARY_SHARE).edges())
        closest = np.empty((self.size, _NEAR_MISSES // 2), np.int64)
        return self._near_misses(
            new_ordering(self.score), self._everyone, closest, self.score.apart
        )

    def _changed(self, state: Ordering) -> Ints:
        """The variables whose near misses are not yet known."""
        return np.flatnonzero(np.abs(state.cost - self._swept) > self.tolerance)

    def _candidates(self, state: Ordering) -> tuple[Ints, Ints]:
        """The pairs that a round may link. The near misses of an unchanged family still hold."""
        if self._wants_every_pair(state):
            return self.near_pairs(state)
        changed, self._swept = self._changed(state), state.cost.copy()
        return self._lists(state, changed, self._standing_pairs, hub_pairs(state))

    def near_pairs(self, state: Ordering) -> tuple[Ints, Ints]:
        """Offsets and lists of the variables that are linked to each, or nearly pay for a link."""
        if self._wants_every_pair(state):
            return every_pair(self.size)
        return self._lists(state, self._everyone)

    def _lists(self, state: Ordering, changed: Ints, *more: Ints) -> tuple[Ints, Ints]:
        dull = dull_pairs(self.score, state, changed)
        pairs = [moral_pairs(state), self._near_misses(state, changed, self._misses, dull), *more]
        pairs += [self.score.triples[:, :2].T, np.array(np.nonzero(self.rules & LINKED))]
        return symmetric_lists(self.size, *np.hstack(pairs))

    def _perturbed(self, state: Ordering, rng: np.random.Generator, passes: int) -> Ints:
        """The variables to perturb, pass after pass.

        Among categories a wrong graph need have no triangle, since parents may pay only together.
        """
        if not passes:
            return self._everyone[:0]
        suspect = in_triangles(state) | (self._everyone >= self.score.statistics.dataset.amounts)
        crowded = state.degree > 4 + 3 * state.degree.sum() / self.size
        turns = suspect | crowded | (rng.random((passes, self.size)) < _CALM_SHARE)
        turns = np.where(suspect & crowded, _CROWDED_TURNS, turns)
        return np.concatenate([rng.permutation(self._everyone.repeat(each)) for each in turns])

    def _round(
        self,
        state: Ordering,
        lists: tuple[Ints, Ints],
        rng: np.random.Generator,
        passes: _Passes,
        limit: float,
    ) -> Ordering:
        """Let each walker pass over its share of the variables, and cross their results."""
        movers = rng.permutation(self.size if passes.descend else 0)
        stages = (
            (False, movers, _DESCENT),
            (True, self._perturbed(state, rng, passes.perturb), limit),
        )
        seeds, before = rng.integers(1 << 62, size=_WALKERS), self._work
        states = [state.copy() for _ in range(_WALKERS)]
        # Made here, since threads would only take turns at it.
        kits = [
            (self._fitter(walker), new_walk(*lists, seeds[walker]), states[walker], state.copy())
            for walker in range(_WALKERS)
        ]

        def walk(walker: int) -> None:
            workspace = self._workspaces[walker]
            for perturbed, everyones, most in stages:
                centres, end = everyones[walker::_WALKERS].copy(), workspace.work[0] + most
                while len(centres) and workspace.work[0] < end:
                    task = centres, perturbed, min(end, workspace.work[0] + _SLICE)
                    centres = centres[self.score.run(improve, workspace, *kits[walker], *task) :]

        self._by_walkers(walk, self._round_work * max(passes.perturb, 1))
        self._round_work = self._work - before
        gained = min(each.cost.sum() for each in states) < state.cost.sum() - self.tolerance
        state = crossover(states[0], states[1], self.rules, self.tolerance) if gained else states[0]
        settle_places(state, self.rules)
        return state
