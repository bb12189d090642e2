"""The fit check for a tree or polytree with hidden nodes: one constraint for each observed pair.

A pair with a collider on its path is uncorrelated. One with an observed node on its path has no
partial correlation given that node. If the whole path is hidden, two nearby variables stand in for
it in a tetrad. Bonferroni's correction covers all the pairs, and no parameter is estimated.
"""

from collections import deque
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from graphoid.core._runtime.kernels import Flags, Floats, Ints
from graphoid.core._runtime.progress import announce
from graphoid.core.statement import Statement
from graphoid.diagnostics.fit import (
    LEVEL,
    MORE_VIOLATIONS,
    MOST_VIOLATIONS,
    Fit,
    Violation,
    largest_first,
)
from graphoid.graphs.dag import Dag, Pattern
from graphoid.graphs.graph import Graph
from graphoid.graphs.kinds import UndirectedGraph
from graphoid.graphs.properties import find_cycle
from graphoid.stats.citests.deviances import FEWEST_ROWS
from graphoid.stats.citests.forms import Form
from graphoid.stats.citests.tetrads import Correlations, correlations_of, excess, unsuitable
from graphoid.stats.sufficient.statistics import Statistics, summarise

_MOST_CONFIRMED = 400
_BATCH = 200_000  # correlations


class _Paths(NamedTuple):
    """For each pair of nodes: the first step, an observed node inside, and whether it is closed."""

    step: Ints
    inside: Ints
    closed: Flags


def is_latent_tree(graph: Graph, statistics: Statistics) -> bool:
    """Whether ``examine_latent`` suits a graph and a table."""
    return (
        bool(graph.hidden)
        and isinstance(graph, Dag | Pattern | UndirectedGraph)
        and find_cycle(edge[:2] for edge in graph.edges) is None
        and unsuitable(statistics.dataset) is None
    )


class _Screen(NamedTuple):
    """Each testable constraint, with its separating node and its statistic under normal theory."""

    data: Correlations
    quads: Ints
    given: list[tuple[str, ...]]
    separators: Ints  # positions in ``given``
    sizes: Floats
    effects: Floats
    untested: int


def _screen(graph: Graph, statistics: Statistics) -> _Screen:
    graph, data = graph.dag() if isinstance(graph, Pattern) else graph, correlations_of(statistics)
    observed = [
        name
        for name in statistics.dataset.names
        if name in graph.index and name not in graph.hidden
    ]
    nodes = [*observed, *sorted(set(graph.nodes).difference(observed))]
    quads, separators = _constraints(graph, nodes, len(observed))
    quads = np.array([*(statistics.dataset.index[name] for name in observed), -1])[quads]
    rows = data.shared_rows(np.where(quads < 0, quads[0], quads))
    testable = rows >= FEWEST_ROWS * data.width
    quads, rows, step = quads[:, testable], rows[testable], _BATCH // (16 * data.width**2)
    batches = (slice(first, first + step) for first in range(0, len(rows) + 1, step))
    sizes, effects = np.hstack([excess(_blocks(data, quads[:, b]), rows[b]) for b in batches])
    given = [*((name,) for name in nodes), ()]
    untested = int((~testable).sum())
    return _Screen(data, quads, given, separators[testable], sizes, effects, untested)


def better_scale(graph: Graph, statistics: Statistics) -> Statistics:
    """The statistics of the raw values if they meet the constraints better than those of the ranks.

    Ranks undo a distorted scale, but they bend relations that are straight with skewed noise.
    """
    if not statistics.dataset.scale.knots.size:
        return statistics
    scales = statistics, summarise(statistics.dataset.on_raw_scale(), statistics.executor)
    return min(scales, key=lambda each: _screen(graph, each).sizes.sum())


def examine_latent(graph: Graph, statistics: Statistics) -> Fit:
    """Test a forest. Its relations are linear, or its nodes all have the same number of states."""
    announce("Checking the fit")
    data, quads, given, separators, sizes, effects, untested = _screen(graph, statistics)
    if not (tested := len(sizes)):
        return Fit(untested=untested)
    violations, smallest = list[Violation](), 1.0
    for i in np.argsort(-sizes.round(6), kind="stable")[:_MOST_CONFIRMED]:
        hoped = chdtrc(data.width**2, sizes[i]) * tested
        if hoped >= max(smallest, LEVEL) or len(violations) == MOST_VIOLATIONS:
            break
        statistic = sizes[i] / _inflation(data, quads[:, i])
        smallest = min(smallest, p_value := float(chdtrc(data.width**2, statistic)) * tested)
        if p_value < LEVEL:
            a, b = (statistics.dataset.names[v] for v in quads[:2, i])
            statement = Statement(a, b, given[separators[i]])
            form: Form = "linear" if data.width == 1 else "categorical"
            violations.append(Violation(statement, float(effects[i]), p_value, form))
    notes = (MORE_VIOLATIONS,) if len(violations) == MOST_VIOLATIONS else ()
    holds = not any(each.serious for each in violations)
    return Fit(holds, smallest, largest_first(violations), tested, untested, notes=notes)


def _blocks(data: Correlations, quads: Ints) -> Floats:
    """The blocks that ``excess`` takes. Stand-ins of -1 are one variable unrelated to the pair."""
    blocks, absent = data.blocks[quads[:, None], quads[None]], quads[2] < 0
    blocks[2:, :2, absent] = blocks[:2, 2:, absent] = 0
    return blocks


def _inflation(data: Correlations, quad: Ints) -> float:
    columns = data.columns(np.where(quad < 0, quad[0], quad).tolist())
    return data.inflation(columns, np.eye(len(columns)), _blocks(data, quad[:, None])[:, :, 0])


def _paths(graph: Graph, nodes: list[str], observed: int) -> _Paths:
    """Follow every path, by adding the nodes one at a time next to an earlier one."""
    size, at = len(nodes), {name: v for v, name in enumerate(nodes)}
    step, inside = np.full((2, size, size), -1, np.int32)
    closed, placed = ~np.eye(size, dtype=bool), set[int]()
    for root in range(size):
        if root in placed:
            continue
        tree = [root]
        placed.add(root)
        for old in tree:
            is_parent = np.zeros(size + 1, bool)
            is_parent[[at[name] for name in graph.parents(nodes[old])]] = True
            for new in (at[name] for name in graph.adjacent(nodes[old]) if at[name] not in placed):
                earlier = np.array(tree)
                step[new, earlier], step[earlier, new] = old, step[earlier, old]
                inside[new, earlier] = old if old < observed else inside[old, earlier]
                collides = is_parent[new] & is_parent[step[old, earlier]]
                closed[new, earlier] = closed[old, earlier] | collides
                step[old, new], inside[new, old] = new, -1
                inside[earlier, new], closed[earlier, new] = (
                    inside[new, earlier],
                    closed[new, earlier],
                )
                tree.append(new)
                placed.add(new)
    return _Paths(step, inside, closed)


def _stand_ins(graph: Graph, nodes: list[str], observed: int) -> Ints:
    """For each hidden node, the nearest observed node in each of four branches, or -1."""
    at, found = {name: v for v, name in enumerate(nodes)}, np.full((len(nodes), 4), -1)

    def onward(name: str) -> list[str]:
        parents = graph.parents(name)
        return [v for v in graph.adjacent(name) if len(parents) < 2 or v not in parents]

    for name in nodes[observed:]:
        queue, seen = deque((branch, branch) for branch in onward(name)), {name}
        nearest: dict[str, int] = {}
        while queue and len(nearest) < 4:
            here, branch = queue.popleft()
            seen.add(here)
            if at[here] < observed:
                nearest.setdefault(branch, at[here])
            elif branch not in nearest:
                queue.extend((v, branch) for v in onward(here) if v not in seen)
        found[at[name], : len(nearest)] = list(nearest.values())
    return found


def _constraints(graph: Graph, nodes: list[str], observed: int) -> tuple[Ints, Ints]:
    """The rows a, b, c and d for ``excess``, and the node that should separate each a and b."""
    paths, stand_ins = _paths(graph, nodes, observed), _stand_ins(graph, nodes, observed)
    a, b = np.triu_indices(observed, 1)
    closed = paths.closed[a, b]
    given = np.where(closed, -1, paths.inside[a, b])
    quads, kept = np.array([a, b, given, given]), closed | (given >= 0)
    hidden = np.flatnonzero(~kept & (paths.step[a, b] != b))
    for own, other in ((0, 1), (1, 0)):
        node = paths.step[quads[own, hidden], quads[other, hidden]]
        choices = stand_ins[node]
        branches, free = paths.step[node[:, None], choices], choices >= 0
        for taken in quads[: 2 + own, hidden]:
            free &= branches != paths.step[node, taken][:, None]
        quads[2 + own, hidden] = choices[np.arange(len(node)), free.argmax(axis=1)]
        given[hidden] = node
        hidden = hidden[free.any(axis=1)]
    kept[hidden] = True
    return quads[:, kept], given[kept]
