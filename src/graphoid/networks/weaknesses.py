"""Notes on where a fitted network rests on the form of a mechanism more than on the data."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from graphoid.core._runtime.kernels import Floats
from graphoid.core.names import listed
from graphoid.core.network import Network
from graphoid.core.notes import Note
from graphoid.networks.estimation import bend
from graphoid.networks.mechanisms import amount_parents, combination, line, terms

_CHECKED_ROWS = 20_000  # enough to see a curve that matters
_CURVED = 0.05  # of the unexplained variance. A slighter curve hardly moves a mean.
_OUTLIER_SHARE = 0.25  # of a column's variance that one cell must make,
_OUTLIER_SDS = 6  # and how far out it must lie, which normal noise in few rows does not

_TEXTS = {
    "outlier": "One outlier makes much of the spread of {}, and pulls the fit. If it is an error, "
    "correct it or leave the cell blank.",
    "curved": "The network fits straight lines, but the data show a curve for {}. Transform the "
    "columns, or cut the parents into categories.",
    "unseen-combinations": "No row has some combinations of the parents of {}. For those, the "
    "shares are a guess from the other rows.",
}


def weaknesses(network: Network, cells: Mapping[str, Floats]) -> list[Note]:
    """A note for each kind of weakness, naming the variables that have it."""
    found: defaultdict[str, list[str]] = defaultdict(list)
    for name in network.variables:
        for code in _codes(network, name, cells):
            found[code].append(name)
    return [
        Note(code, _TEXTS[code].format(listed(some)), tuple(some)) for code, some in found.items()
    ]


def _codes(network: Network, name: str, cells: Mapping[str, Floats]) -> Iterator[str]:
    levels, parents = network.levels, network.parents[name]
    known = np.flatnonzero(~np.any([np.isnan(cells[v]) for v in (*parents, name)], axis=0))
    if name in network.tables:
        values = {parent: cells[parent][known] for parent in parents}
        seen = np.count_nonzero(np.bincount(combination(levels, parents, values, len(known))))
        if seen < network.tables[name][..., 0].size:
            yield "unseen-combinations"
    if levels[name]:
        return
    squares = (cells[name] - np.nanmean(cells[name])) ** 2
    least = max(_OUTLIER_SHARE * np.nansum(squares), _OUTLIER_SDS**2 * np.nanmean(squares))
    if np.nanmax(squares) > least:
        yield "outlier"
    if len(known) and (amounts := amount_parents(network, name)):
        known = known[:: -(-len(known) // _CHECKED_ROWS)]
        values = {member: cells[member][known] for member in (*parents, name)}
        residuals = values[name] - line(network, name, values, len(known))[0]
        design = terms(levels, parents, values, len(known))
        if bend(values[name], residuals, [values[parent] for parent in amounts], design) > _CURVED:
            yield "curved"
