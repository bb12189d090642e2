"""One variable's distribution in each row of a table, given the rest of that row."""

from collections.abc import Mapping

import numpy as np

from graphoid.core._runtime.kernels import Flags, Floats
from graphoid.core.network import Logistic, Network
from graphoid.graphs.dag import Dag
from graphoid.networks.exact import Engine, Impossible
from graphoid.networks.gibbs import Chains, pooled, relevant_cells

# A few rows get several chains each, which costs little and makes their answers more precise.
_CHAINS = 2000
_SWEEPS = 200  # if they mix well, the error is a tenth of the spread or less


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
        found[rows[chains.impossible(network, graph.children(target))]] = np.nan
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
        averages = chains.averages(network, [target], _SWEEPS)[target]
        found[rows] = pooled(averages.reshape(copies, len(rows), -1), not network.levels[target])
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
