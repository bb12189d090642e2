"""Gibbs sampling of the missing cells of many rows at once, in a network of any kinds."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphoid.core._runtime.kernels import Flags, Floats, Ints
from graphoid.core.network import Network
from graphoid.graphs.dag import Dag
from graphoid.networks.mechanisms import amount_parents, chances, draw, line, log_density, softmax
from graphoid.stats.simulation.sampling import draw_levels

# Stands for the logarithm of zero, so that a chain can leave an impossible start.
NEVER = -1e100


def relevant_cells(
    graph: Dag, missing: Mapping[str, Flags], targets: Collection[str] = ()
) -> dict[str, Flags]:
    """The cells that are known or asked for, or have a descendant that is. The rest sum out."""
    relevant: dict[str, Flags] = {}
    for name in reversed(graph.order):
        relevant[name] = ~missing[name] | (name in targets)
        for child in graph.children(name):
            relevant[name] |= relevant[child]
    return relevant


def pooled(averages: Floats, is_amount: bool) -> Floats:
    """Pool the averages of the chains along the first axis."""
    found: Floats = averages.mean(axis=0)
    if is_amount:
        found[..., 1] = np.sqrt((averages[..., 1] ** 2).mean(axis=0) + averages[..., 0].var(axis=0))
    return found


class Chains:
    """A chain for each row. ``values`` starts as ``cells``, in which a missing cell is NaN.

    Only the missing cells that are ``relevant`` are drawn. The others become 0, and are never read.
    """

    def __init__(
        self,
        graph: Dag,
        cells: Mapping[str, Floats],
        rng: np.random.Generator,
        targets: Collection[str] = (),
    ) -> None:
        self._graph, self._rng = graph, rng
        missing = {name: np.isnan(cells[name]) for name in graph.order}
        self.relevant = relevant_cells(graph, missing, targets)
        gaps = {name: np.flatnonzero(missing[name] & self.relevant[name]) for name in graph.order}
        self.gaps = {name: rows for name, rows in gaps.items() if len(rows)}
        self.values = {
            v: np.nan_to_num(cells[v]) if missing[v].any() else cells[v] for v in missing
        }

    def _start(self, network: Network) -> None:
        """Draw each gap given its parents alone."""
        for name, rows in self.gaps.items():
            family = self._family(network, name, rows)
            self.values[name][rows] = draw(network, name, family, len(rows), self._rng)

    def averages(self, network: Network, names: Collection[str], sweeps: int) -> dict[str, Floats]:
        """Start afresh, and average what ``redraw`` expects over some sweeps, after a burn-in."""
        self._start(network)
        for _ in range(sweeps // 2):
            origins = self.sweep(network)  # taken off, or a large mean would swamp the spread
        sums = {name: np.zeros_like(origins[name]) for name in names}
        for _ in range(sweeps):
            expected = self.sweep(network)
            for name, total in sums.items():
                if network.levels[name]:
                    total += expected[name] / sweeps
                else:
                    shift = expected[name][:, 0] - origins[name][:, 0]
                    total += np.column_stack([shift, shift**2 + expected[name][:, 1] ** 2]) / sweeps
        for name, total in sums.items():
            if not network.levels[name]:
                total[:, 1] = np.sqrt(np.maximum(total[:, 1] - total[:, 0] ** 2, 0))
                total[:, 0] += origins[name][:, 0]
        return sums

    def impossible(self, network: Network, names: Iterable[str]) -> Flags:
        """The rows in which one of these tables gives the present values probability zero."""
        never = np.zeros_like(next(iter(self.relevant.values())))
        for name in network.tables.keys() & names:
            logs = log_density(network, name, self.values, len(never))
            never |= np.isinf(logs) & self.relevant[name]
        return never

    def sweep(self, network: Network) -> dict[str, Floats]:
        """Redraw every gap."""
        return {name: self.redraw(network, name) for name in self.gaps}

    def redraw(self, network: Network, name: str) -> Floats:
        """Draw a variable's gaps given the rest of their rows, and return what was expected.

        For each gap that is the probabilities, or an amount's mean and standard deviation.
        """
        step = self._category if network.levels[name] else self._amount
        return step(network, name, self.gaps[name])

    def _family(self, network: Network, name: str, rows: Ints) -> dict[str, NDArray[Any]]:
        return {member: self.values[member][rows] for member in (*network.parents[name], name)}

    def _children(
        self, network: Network, name: str, rows: Ints
    ) -> Iterator[tuple[str, Ints, dict[str, NDArray[Any]]]]:
        """Each child, the positions in ``rows`` at which it is relevant, and its family there."""
        for child in self._graph.children(name):
            if len(at := np.flatnonzero(self.relevant[child][rows])):
                yield child, at, self._family(network, child, rows[at])

    def _category(self, network: Network, name: str, rows: Ints) -> Floats:
        with np.errstate(divide="ignore"):
            logs = np.log(chances(network, name, self._family(network, name, rows), len(rows)))
        np.maximum(logs, NEVER, out=logs)
        for child, at, family in self._children(network, name, rows):
            for level in range(logs.shape[1]):
                family[name] = np.full(len(at), level)
                logs[at, level] += np.maximum(log_density(network, child, family, len(at)), NEVER)
        expected = softmax(logs)
        self.values[name][rows] = draw_levels(expected, self._rng)
        return expected

    def _amount(self, network: Network, name: str, rows: Ints) -> Floats:
        """Its own regression and its children's make it normal.

        Children that are categories then accept or reject that draw, by the Metropolis rule.
        """
        now, count = self.values[name][rows], len(rows)
        mean, sd, _ = line(network, name, self._family(network, name, rows), count)
        precision, pull = np.ones(count) / sd**2, (mean - now) / sd**2
        categories = []
        for child, at, family in self._children(network, name, rows):
            if network.levels[child]:
                categories.append((child, at, family))
                continue
            mean, sd, slopes = line(network, child, family, len(at))
            slope = slopes[:, amount_parents(network, child).index(name)]
            precision[at] += (slope / sd) ** 2
            pull[at] += slope * (family[child] - mean) / sd**2
        centre, spread = now + pull / precision, precision**-0.5
        drawn, gain = centre + self._rng.standard_normal(count) * spread, np.zeros(count)
        for child, at, family in categories:
            for sign, value in ((1, drawn), (-1, now)):
                logs = log_density(network, child, family | {name: value[at]}, len(at))
                gain[at] += sign * np.maximum(logs, NEVER)
        drawn = np.where(gain >= -self._rng.exponential(size=count), drawn, now)
        self.values[name][rows] = drawn
        for _, at, _ in categories:
            centre[at], spread[at] = drawn[at], 0
        return np.column_stack([centre, spread])
