"""The best DAG under one model, with what untidy and tall tables add to the order search."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from scipy.special import chdtri

from graphoid.core._runtime.kernels import Ints
from graphoid.diagnostics.edge_support import doubtful_edges, edge_support
from graphoid.diagnostics.fit import LEVEL
from graphoid.discovery.background.rules import Families
from graphoid.discovery.search.learned import (
    Learned,
    Triple,
    best_ordering,
    edge_list,
    search_under,
)
from graphoid.discovery.search.order_search import OrderSearch
from graphoid.discovery.search.ordering import FORBIDDEN, LINKED, Ordering
from graphoid.discovery.search.polytree_learning import best_polytree
from graphoid.stats.sample import CategoricalSample, NumericSample, RowSample, Sample
from graphoid.stats.sufficient.counts import pack
from graphoid.stats.sufficient.imputation import impute
from graphoid.tables.table import Table

_WEAK = 6  # an edge that saves less than this many prices must pass a robust test
_PATCH = 0.35  # and so must one of less than this strength, in a curved model
_FLUKE = 0.01  # the p-value of that test


def search_dag(
    plain: Sample,
    model: Sample,
    triples: tuple[Triple, ...],
    rules: Ints,
    seed: int,
    start: Iterable[tuple[int, int]] | None = None,
    hopeless: float = np.inf,
) -> Learned:
    """Search from the given edges or the best polytree. Curves, being dear, get less effort.

    A graph with more edges than ``hopeless`` is returned as it is.
    """
    search = search_under(model, rules, triples)
    state = _searched(model, search, start, seed, 1.0 if model is plain else 0.15)
    if state.degree.sum() <= hopeless:
        state = _without_flukes(plain, model, search, state, seed)
    learned = _without_chance_loops(Learned(plain, model, triples, state.families()), rules)
    return _with_every_row(learned, rules, seed)


def relearned(learned: Learned, table: Table, rules: Ints, seed: int) -> Learned:
    """A fresh, shorter search on other rows, with the scales and terms that were chosen before."""
    assert isinstance(learned.model, RowSample)
    model = learned.model.of_rows(table)
    state = _searched(model, search_under(model, rules, learned.triples), None, seed, 0.1)
    learned = _without_chance_loops(Learned(model, model, learned.triples, state.families()), rules)
    return _with_every_row(learned, rules, seed)


def _searched(
    model: Sample,
    search: OrderSearch,
    start: Iterable[tuple[int, int]] | None,
    seed: int,
    effort: float,
) -> Ordering:
    """Counting takes time by the row, so a tall table of categories starts on its sample.

    All its rows then refit each family, and the search goes on only if that changes one.
    """
    if not isinstance(model, CategoricalSample) or model.summary.rows < 4 * model.values.shape[1]:
        return best_ordering(search, start, seed, effort)
    few = replace(model, summary=pack([model.values], model.levels, model.values.shape[1]))
    first = best_ordering(
        OrderSearch(few.summary, few.prices, search.rules, search.triples), start, seed, effort
    )
    state = search.start_from(edge_list(first))
    assert state is not None
    return state if state.families() == first.families() else search.run(state, seed, effort)


def _suspects(plain: NumericSample, model: Sample, families: Families) -> Iterator[tuple[int, int]]:
    """The edges that are weak, and with curves those that may only patch up another edge's shape.

    A spline never fits exactly, and what it misses grows with the rows as a true effect does.
    """
    widths, prices = np.diff(plain.summary.blocks), plain.prices
    weak = _WEAK * plain.summary.rows / plain.values.shape[1]
    for (parent, child), support in edge_support(model, families).items():
        family = families[child]
        price = prices.edge + prices.parameter * (widths[parent] * widths[child] - 1)
        is_patch = model is not plain and len(family) > 1 and support.strength < _PATCH
        if (support.deviance < weak * price or is_patch) and (
            len(plain.summary.scarcity) or not plain.normal[[child, *family]].all()
        ):
            yield parent, child


def _without_flukes(
    plain: Sample, model: Sample, search: OrderSearch, state: Ordering, seed: int
) -> Ordering:
    """Forbid each suspect edge that a robust test does not bear out, and search on.

    The score assumes normal noise, so heavy tails, rare levels and holes can flatter an edge.
    """
    if not isinstance(plain, NumericSample) or (
        plain.normal.all() and not len(plain.summary.scarcity)
    ):
        return state
    size, cleared = plain.summary.size, set[tuple[int, ...]]()
    for _ in range(3):
        families = state.families()
        suspects = [
            (parent, child)
            for parent, child in _suspects(plain, model, families)
            if (parent, child, *families[child]) not in cleared
            and not (len(search.rules) and search.rules[parent, child] & LINKED)
        ]
        cleared.update((parent, child, *families[child]) for parent, child in suspects)
        if not (flukes := doubtful_edges(plain, families, suspects, _FLUKE)):
            break
        search.rules = (
            search.rules.copy() if len(search.rules) else np.zeros((size, size), np.uint8)
        )
        for pair in flukes:
            search.rules[pair, pair[::-1]] |= FORBIDDEN
        state = best_ordering(search, edge_list(state), seed, effort=0.1)
    return state


def _without_chance_loops(learned: Learned, rules: Ints) -> Learned:
    """The best polytree, if the DAG is one but for a few edges that chance explains.

    Among very many pairs, some pay an edge's price by luck. An edge that alone spoils a polytree
    must also pass Bonferroni's bound over all the pairs.
    """
    model, size, count = learned.model, len(learned.families), len(learned.edges)
    margin = chdtri(1, LEVEL / size**2) - model.prices.edge
    if margin <= 0 or count > 1.01 * size or len(rules) or isinstance(model, CategoricalSample):
        return learned
    if (tree := best_polytree(learned)) is learned:
        return learned
    with_loops, without = map(learned.search().cost_of, (learned.families, tree.families))
    return tree if without < with_loops + margin * (count - len(tree.edges)) else learned


def _with_every_row(learned: Learned, rules: Ints, seed: int) -> Learned:
    """Structural EM for categories: fill the holes from the graph, and search again."""
    plain, rng = learned.plain, np.random.default_rng(seed)
    if (
        isinstance(plain, CategoricalSample)
        and not plain.summary.complete
        and plain.summary.codes.size
    ):
        for _ in range(4):
            codes = impute(plain.summary.codes, plain.levels, learned.families, rng)
            model = replace(
                plain, summary=pack([codes.astype(float)], plain.levels, codes.shape[1])
            )
            state = best_ordering(
                search_under(model, rules, learned.triples), learned.edges, seed, 0.3
            )
            learned = replace(learned, families=state.families())
    return learned
