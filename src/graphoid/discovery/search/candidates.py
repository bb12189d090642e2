"""Which variables the order search may link."""

import numpy as np

from graphoid.core._runtime.kernels import Flags, Ints, inner, scalar_kernel
from graphoid.core._runtime.threads import thread_map
from graphoid.discovery.search.ordering import (
    Fitter,
    Ordering,
    contains,
    grow_shrink,
    is_apart,
    store,
)
from graphoid.stats.citests.quick_look import FREEDOMS, Bounds, dull_variables
from graphoid.stats.scores.dispatch import Summary, addition_costs
from graphoid.stats.scores.score import Score
from graphoid.stats.scores.workspace import Workspace
from graphoid.stats.sufficient.screening import NONE_APART

_HUB = 12  # children, from which one of them is likely to mimic their parent
_MOST_PAIRED = 30  # parents of a family, and hubs, whose every pair is a candidate
_NEARLY = 0.8  # of the χ² that makes a near miss, since a quick look is not the score
_TOGETHER = 100  # children in one thread's task
_UNRELATED, _SELF, _CHILD, _DESCENDANT = range(4)


@inner
def _set_out(fitter: Fitter, state: Ordering, variable: int) -> int:
    """Put the variable's parents in ``family`` and all the rest in ``others``. Count the rest."""
    parents, m = state.parents[variable, : state.degree[variable]], 0
    for i in range(len(parents)):
        fitter.family[i] = parents[i]
    for other in range(len(state.degree)):
        if not (is_apart(fitter, variable, other) or other == variable or contains(parents, other)):
            fitter.others[m] = other
            m += 1
    return m


@scalar_kernel
def find_boundaries(
    summary: Summary, workspace: Workspace, fitter: Fitter, state: Ordering, variables: Ints
) -> None:
    """Grow and shrink each variable's family among all the others, whatever their order."""
    for variable in variables:
        m, most = _set_out(fitter, state, variable), state.parents.shape[1]
        k = grow_shrink(summary, workspace, fitter, variable, state.degree[variable], m, most)
        store(state, variable, fitter.family[:k], 0.0)


@scalar_kernel
def find_near_misses(
    summary: Summary,
    workspace: Workspace,
    fitter: Fitter,
    state: Ordering,
    variables: Ints,
    order: Ints,
    out: Ints,
    kinship: Ints,
) -> None:
    """List for each variable the unlinked others that would add most to its parents, or -1.

    Descendants always add much, so they may fill only the first half of the list.
    """
    others, changes = fitter.others, fitter.changes
    for variable in variables:
        m = _set_out(fitter, state, variable)
        k = state.degree[variable]
        addition_costs(summary, workspace, variable, fitter.family, k, others[:m], changes)
        count = 0
        for i in range(m):
            others[count], changes[count] = others[i], changes[i]
            count += changes[i] < workspace.penalty.edge / 2
        for node in order:
            kinship[node] = _SELF if node == variable else _UNRELATED
            if count and state.place[node] > state.place[variable]:
                for parent in state.parents[node, : state.degree[node]]:
                    if kinship[parent] and kinship[node] != _CHILD:
                        kinship[node] = _CHILD if parent == variable else _DESCENDANT
        for slot in range(out.shape[1]):
            best, lowest = -1, np.inf
            for i in range(count):
                kin = kinship[others[i]]
                open_to = kin == _UNRELATED or (kin == _DESCENDANT and 2 * slot < out.shape[1])
                if open_to and changes[i] < lowest - fitter.tolerance:
                    best, lowest = i, changes[i]
            out[variable, slot] = others[best] if best >= 0 else -1
            if best >= 0:
                changes[best] = np.inf


def dull_pairs(score: Score, state: Ordering, children: Ints) -> Flags:
    """For each child, the others that clearly add too little to its parents to be near misses.

    It is empty unless the table is wide, where trying each of them would take most of the time.
    """
    if not (len(score.apart) and len(children)):
        return NONE_APART
    dull, penalty, families = np.zeros(score.apart.shape, bool), score.penalty, state.families()
    bounds = Bounds(
        _NEARLY * (penalty.edge / 2 + penalty.parameter * (FREEDOMS - 1)),
        _NEARLY * (penalty.table_edge - penalty.edge / 2 + penalty.parameter * FREEDOMS),
    )
    statistics, counts = score.statistics, score.statistics.filled_counts

    def mark(some: Ints) -> None:
        asked = [[child, *families[child]] for child in some.tolist()]
        dull[some] = dull_variables(statistics, counts, asked, bounds)

    thread_map(mark, np.array_split(children, 1 + len(children) // _TOGETHER))
    return dull


def _couples(state: Ordering) -> tuple[Ints, Ints, Ints]:
    """Each pair among a family's first parents, and their child."""
    slots = np.arange(min(state.degree.max(), _MOST_PAIRED))
    first, second = np.nonzero(slots[:, None] < slots)
    child, pair = np.nonzero(second < state.degree[:, None])
    return state.parents[child, first[pair]], state.parents[child, second[pair]], child


def moral_pairs(state: Ordering) -> Ints:
    """The two ends of each edge, and of each couple."""
    return np.hstack([state.edges(), _couples(state)[:2]])


def in_triangles(state: Ordering) -> Flags:
    """Which variables are in a triangle. An edge that only a wrong order needs closes one."""
    (one, other, child), size = _couples(state), len(state.degree)
    parents, children = state.edges()
    codes = np.sort(np.concatenate([parents * size + children, children * size + parents]))
    wanted = one * size + other
    closed = np.searchsorted(codes, wanted, "right") > np.searchsorted(codes, wanted)
    found = np.zeros(size, bool)
    found[one[closed]] = found[other[closed]] = found[child[closed]] = True
    return found


def hub_pairs(state: Ordering) -> Ints:
    """Hubs with each other and with their children's neighbours, since a child can mimic a hub."""
    parents, children = state.edges()
    from_hub = np.bincount(parents)[parents] >= _HUB
    if not from_hub.any():
        return np.zeros((2, 0), np.int64)
    hub_of = np.full(len(state.degree), -1)
    hub_of[children[from_hub]] = parents[from_hub]
    hubs = np.unique(parents[from_hub])[:_MOST_PAIRED]
    among = hubs[np.array(np.triu_indices(len(hubs), 1))]
    pairs = np.hstack([[hub_of[parents], children], [hub_of[children], parents], among])
    return pairs[:, (pairs[0] >= 0) & (pairs[0] != pairs[1])]


def every_pair(size: int) -> tuple[Ints, Ints]:
    """Offsets and lists in which each variable has all the others."""
    return np.arange(size + 1) * (size - 1), np.nonzero(~np.eye(size, dtype=bool))[1].copy()


def symmetric_lists(size: int, one: Ints, other: Ints) -> tuple[Ints, Ints]:
    """Offsets and sorted lists for the symmetric relation that holds the given pairs."""
    codes = np.sort(np.concatenate([one * size + other, other * size + one]))
    codes = codes[np.diff(codes, prepend=-1) > 0]
    return np.searchsorted(codes, np.arange(size + 1) * size), codes % size
