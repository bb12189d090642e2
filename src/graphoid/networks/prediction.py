"""One variable's distribution in each row of a table, given the rest of that row."""

from collections.abc import Mapping

import numpy as np

from graphoid.core._runtime.kernels import Flags, Floats, Ints
from graphoid.core.network import Logistic, Network
from graphoid.graphs.dag import Dag
from graphoid.networks.exact import Engine, Impossible
from graphoid.networks.gibbs import Chains, relevant_cells
from graphoid.networks.mechanisms import log_density

# A few rows get several chains each, which costs little and makes their answers more precise.
_CHAINS = 2000
_BURN_IN = 50
_SWEEPS = 200


def predictions(
    network: Network,
    graph: Dag,
    engine: Engine | None,
    cells: Mapping[str, Floats],
    target: str,
    rng: np.random.Generator,
) -> Floats:
    """For each row, the target's probabilities, or its mean and standard deviation.

    A row whose Markov blanket is known has a closed form. The others go to the exact engine one at
    a time, and to Gibbs sampling if there is none or they are too wide for it.
    """
    missing = {name: np.isnan(column) for name, column in cells.items()}
    relevant = relevant_cells(graph, missing, [target])
    pending = _lacks_blanket(network, graph, missing, relevant, target)
    found = np.full((len(pending), len(network.levels[target]) or 2), np.nan)
    if len(rows := np.flatnonzero(~pending)):
        chains = Chains(
            graph, {name: column[rows] for name, column in cells.items()}, rng, [target]
        )
        found[rows] = chains.redraw(network, target)
        _blank_impossible(network, chains, (target, *graph.children(target)), found, rows)
    if engine and len(rows := np.flatnonzero(pending)):
        values = np.column_stack([np.where(relevant[v], cells[v], 0)[rows] for v in engine.index])
        active = np.column_stack([relevant[name][rows] for name in engine.index])
        start = engine.slots[engine.index[target]]
        for at, row in enumerate(rows):
            try:
                if (solved := engine.solve(values[at], active[at])) is None:
                    continue
                found[row] = solved[start : start + found.shape[1]]
            except Impossible:
                pass
            pending[row] = False
    if len(rows := np.flatnonzero(pending)):
        copies = max(1, _CHAINS // len(rows))
        repeated = {name: np.tile(column[rows], copies) for name, column in cells.items()}
        chains = Chains(graph, repeated, rng, [target])
        found[rows] = _averaged(network, chains, target, copies)
    return found


def _lacks_blanket(
    network: Network,
    graph: Dag,
    missing: Mapping[str, Flags],
    relevant: Mapping[str, Flags],
    target: str,
) -> Flags:
    """The rows in which the target's distribution has no closed form."""
    lacking = np.zeros(len(missing[target]), np.bool_)
    for child in (target, *graph.children(target)):
        for member in {child, *graph.parents(child)} - {target}:
            lacking |= relevant[child] & missing[member]
        if not network.levels[target] and isinstance(network.equations.get(child), Logistic):
            lacking |= relevant[child]
    return lacking


def _blank_impossible(
    network: Network, chains: Chains, names: tuple[str, ...], found: Floats, rows: Ints
) -> None:
    """The chains drew a value of probability zero only where there was no other."""
    for name in network.tables.keys() & names:
        never = np.isinf(log_density(network, name, chains.values, len(rows)))
        found[rows[never & chains.relevant[name]]] = np.nan


def _averaged(network: Network, chains: Chains, target: str, copies: int) -> Floats:
    chains.start(network)
    for _ in range(_BURN_IN):
        centre = chains.sweep(network)[target]
    if network.levels[target]:
        total = sum(chains.sweep(network)[target] for _ in range(_SWEEPS))
        shares: Floats = np.reshape(total, (copies, -1, centre.shape[1])).mean(axis=0) / _SWEEPS
        return shares
    origin = centre[:, 0].reshape(copies, -1).mean(axis=0)  # or a large mean would swamp the spread
    shift, square = np.zeros((2, len(origin)))
    for _ in range(_SWEEPS):
        mean, sd = chains.sweep(network)[target].T.reshape(2, copies, -1)
        shift += (mean - origin).mean(axis=0) / _SWEEPS
        square += ((mean - origin) ** 2 + sd**2).mean(axis=0) / _SWEEPS
    return np.column_stack([origin + shift, np.sqrt(np.maximum(square - shift**2, 0))])
