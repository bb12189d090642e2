"""Fitting every mechanism when cells are missing, by stochastic EM (Celeux and Diebolt, 1985).

Each round draws the missing cells given the rest of their rows, and fits again. That is right when
being missing depends on any cells that are known, the variable's own effects among them.
"""

import math
from collections.abc import Mapping

import numpy as np

from graphoid.core._runtime.kernels import Floats, Ints
from graphoid.core.network import Logistic, Network, Regression
from graphoid.graphs.dag import Dag
from graphoid.networks.estimation import estimate
from graphoid.networks.gibbs import Chains
from graphoid.networks.mechanisms import Levels, Mechanism, assembled

# A round leaves at most about the share of incomplete rows of the last round's error.
_ERROR_LEFT = 0.001
_MOST_ROUNDS = 150
# The last rounds are averaged, until that many rows have been filled in, to quieten the draws.
_AVERAGED_ROWS = 500_000
_MOST_AVERAGED = 50


def fit_mechanisms(
    graph: Dag,
    levels: Levels,
    cells: Mapping[str, Floats],
    rng: np.random.Generator,
    copies: Ints | None = None,
) -> Network:
    """Fit each variable on its parents. ``cells`` has NaN where one is missing.

    If all are categories and none is missing, ``copies`` may say how often each row occurs.
    """
    chains = Chains(graph, cells, rng)
    for name, gaps in chains.gaps.items():
        chains.values[name][gaps] = rng.choice(cells[name][~np.isnan(cells[name])], len(gaps))
    parents = {name: graph.parents(name) for name in graph.nodes}

    def fit(name: str, like: Mechanism | None = None) -> Mechanism:
        rows = slice(None) if chains.relevant[name].all() else chains.relevant[name]
        family = {member: chains.values[member][rows] for member in (*parents[name], name)}
        return estimate(levels, name, parents[name], family, like, copies)

    fitted = {name: fit(name) for name in graph.nodes}
    touched = [v for v in graph.order if not chains.gaps.keys().isdisjoint((*parents[v], v))]
    if not touched:
        return assembled(levels, parents, fitted)
    incomplete = max(
        np.any([np.isnan(cells[m]) for m in (*parents[v], v)], axis=0)[chains.relevant[v]].mean()
        for v in touched
    )
    rounds = math.log(_ERROR_LEFT) / math.log(min(max(incomplete, _ERROR_LEFT), 0.999))
    for _ in range(min(math.ceil(rounds), _MOST_ROUNDS)):
        chains.sweep(assembled(levels, parents, fitted))
        for name in touched:  # a regression may still change its form
            fitted[name] = fit(name, fitted[name] if levels[name] else None)
    averages: dict[str, Mechanism] = {}
    for done in range(min(math.ceil(_AVERAGED_ROWS / len(cells[touched[0]])), _MOST_AVERAGED)):
        chains.sweep(assembled(levels, parents, fitted))
        for name in touched:
            fitted[name] = new = fit(name, fitted[name])
            averages[name] = _blend(averages.get(name, new), new, 1 / (done + 1))
    fitted |= averages
    return assembled(levels, parents, fitted)


def _blend(old: Mechanism, new: Mechanism, share: float) -> Mechanism:
    """Move the numbers of ``old`` a share of the way to those of ``new``, which has its form."""
    if isinstance(old, np.ndarray):
        return np.asarray(old + share * (np.asarray(new) - old))
    assert not isinstance(new, np.ndarray)
    weights = old.weights + share * (new.weights - old.weights)
    if isinstance(old, Regression) and isinstance(new, Regression):
        return Regression(old.by, weights, old.sd + share * (new.sd - old.sd))
    return Logistic(weights)
