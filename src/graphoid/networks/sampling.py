"""Drawing rows from a network, and answering a question by sampling."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphoid.core._runtime.kernels import Floats
from graphoid.core.network import Network
from graphoid.graphs.dag import Dag
from graphoid.networks.gibbs import Chains, pooled
from graphoid.networks.mechanisms import draw, log_density

_WANTED_ROWS = 100_000  # effective rows, which give a probability to within 0.0016
_MOST_CELLS = 10**8  # drawn for one question, which takes some seconds
_BATCH_CELLS = 2**23  # held at once
_BATCH_ROWS = 25_000  # a column of this length stays in the cache

FEWEST_ROWS = 100  # effective rows. With fewer, the standard error itself cannot be trusted.
_POOR_ROWS = 2000  # likelihood weighting that is worth less has met rare evidence: try Gibbs
_CHAIN_CELLS = 100_000  # chains times variables, which takes some seconds
_FEWEST_CHAINS = 50  # their spread is the error. It also limits the variables, to 2,000.
_MOST_CHAINS = 2000
_SWEEPS = (100, 400)  # the longer run is for chains that nearly agreed in the shorter
_MIXED = 0.2  # the most of a variable's variance that may lie between chains: R-hat is then 1.12


class Sampled(NamedTuple):
    """Each target's probabilities, or mean and standard deviation, with their standard errors.

    ``rows`` is how many independent rows the draws are worth.
    """

    found: dict[str, Floats]
    errors: dict[str, Floats]
    rows: float


_NOTHING = Sampled({}, {}, 0.0)


def forward(
    network: Network,
    order: Sequence[str],
    fixed: Mapping[str, float],
    rows: int,
    rng: np.random.Generator,
) -> dict[str, NDArray[Any]]:
    """Draw each variable of ``order`` given its parents, but for those that are ``fixed``."""
    values = {name: np.broadcast_to(value, rows) for name, value in fixed.items()}
    for name in order:
        if name not in fixed:
            values[name] = draw(network, name, values, rows, rng)
    return values


def sampled(
    network: Network,
    order: Sequence[str],
    fixed: Mapping[str, float],
    targets: Collection[str],
    rng: np.random.Generator,
) -> Sampled:
    """Estimate the targets. The variables of ``order`` that are ``fixed`` are the evidence.

    Likelihood weighting suits common evidence and tight mechanisms, and Gibbs sampling the reverse.
    """
    first = _weighted(network, order, fixed, targets, rng)
    if first.rows >= _POOR_ROWS:
        return first
    return max(first, _chained(network, order, fixed, targets, rng), key=lambda each: each.rows)


def _chained(
    network: Network,
    order: Sequence[str],
    fixed: Mapping[str, float],
    targets: Collection[str],
    rng: np.random.Generator,
) -> Sampled:
    """Independent Gibbs chains. They are worth nothing unless they all agree."""
    if (count := min(_MOST_CHAINS, _CHAIN_CELLS // len(order))) < _FEWEST_CHAINS:
        return _NOTHING
    graph = Dag(((parent, name) for name in order for parent in network.parents[name]), order)
    cells = {name: np.full(count, fixed.get(name, np.nan), float) for name in graph.nodes}
    chains = Chains(graph, cells, rng, targets)
    for sweeps in _SWEEPS:
        found, errors, worst = {}, {}, 1 / sweeps
        for name, averages in chains.averages(network, chains.gaps, sweeps).items():
            found[name] = overall = pooled(averages, not network.levels[name])
            if network.levels[name]:
                between, variance = averages.var(axis=0, ddof=1), overall * (1 - overall)
            else:
                between, variance = averages[:, :1].var(axis=0, ddof=1), overall[1] ** 2
            errors[name] = np.sqrt(between / count)
            worst = max(worst, between.sum() / (variance.sum() or 1))
        if worst <= _MIXED and not chains.impossible(network, order).any():
            return Sampled(found, {name: errors[name] for name in targets}, count / worst)
        if worst * sweeps / _SWEEPS[-1] > _MIXED:
            break
    return _NOTHING


def _weighted(
    network: Network,
    order: Sequence[str],
    fixed: Mapping[str, float],
    targets: Collection[str],
    rng: np.random.Generator,
) -> Sampled:
    """Likelihood weighting."""
    rows = max(100, min(_BATCH_ROWS, _BATCH_CELLS // len(order)))
    evidence = [name for name in order if name in fixed]
    centres: dict[str, float] = {}  # taken off the amounts, or a large mean would swamp the spread
    once: dict[str, Any] = dict.fromkeys(targets, 0.0)  # sums with the weights
    twice = once.copy()  # and with their squares
    top, total, squares = -np.inf, 0.0, 0.0
    batches = max(1, _MOST_CELLS // (rows * len(order)))
    for done in range(1, batches + 1):
        values = forward(network, order, fixed, rows, rng)
        logs = sum((log_density(network, v, values, rows) for v in evidence), np.zeros(rows))
        if (peak := max(top, logs.max())) == -np.inf:
            continue
        weights, shrink, top = np.exp(logs - peak), np.exp(top - peak), peak
        squared = weights * weights
        total, squares = total * shrink + weights.sum(), squares * shrink**2 + squared.sum()
        for name in targets:
            if size := len(network.levels[name]):
                sums = [np.bincount(values[name], each, size) for each in (weights, squared)]
            else:
                gaps = values[name] - centres.setdefault(name, values[name].mean())
                powers = np.array([gaps, gaps * gaps])
                sums = [powers @ weights, powers @ squared]
            once[name] = once[name] * shrink + sums[0]
            twice[name] = twice[name] * shrink**2 + sums[1]
        if total**2 >= (1 - 1e-9) * _WANTED_ROWS * squares:
            break
        if done >= batches / 5 and total**2 * batches / done < FEWEST_ROWS * squares:
            break  # the rest of the draws would not make it enough
    if not total:
        return _NOTHING

    # The error of a weighted mean m of x is the root of Σ w² (x - m)², over Σ w.
    found, errors = {}, {}
    for name in targets:
        mean = once[name] / total
        if network.levels[name]:
            found[name], spread = mean, twice[name] * (1 - 2 * mean) + squares * mean**2
            # A level that was not drawn is not impossible.
            spread = np.maximum(spread, (squares / total) ** 2)
        else:
            sd = np.sqrt(max(mean[1] - mean[0] ** 2, 0))
            found[name] = np.array([centres[name] + mean[0], sd])
            spread = twice[name][1:] - 2 * mean[0] * twice[name][0] + squares * mean[0] ** 2
        errors[name] = np.sqrt(np.maximum(spread, 0)) / total
    return Sampled(found, errors, total**2 / squares)
