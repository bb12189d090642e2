"""Disturbing an ordering near one variable, whatever that costs, to get out of a local optimum."""

from graphoid.core._runtime.kernels import Ints, inner
from graphoid.discovery.search.ordering import (
    EARLIER,
    FORBIDDEN,
    Fitter,
    Ordering,
    contains,
    has_rule,
    refit,
)
from graphoid.discovery.search.walk import Walk, commit, near, sort_by_place, uniform, window
from graphoid.stats.scores.dispatch import Summary, addition_costs
from graphoid.stats.scores.workspace import REFUSED, Workspace

# Each keeps a perturbation small enough to repair quickly. Chosen on dense and hub graphs.
_MOST_TURNS = 12  # edges turned round
_MOST_TUCKED = 30  # ancestors taken along
_FORCED = 3  # parents forced on a child
_MANY, _CROWDED = 6, 13  # parents, from which a family may be a hub's read backward
_OVERGROW_ROOT, _OVERGROW_CHILD = 0.6, 0.3  # how often parents are forced, and no edge turned


@inner
def _tuck(
    rules: Ints, walk: Walk, state: Ordering, variable: int, front: int, shallow: bool
) -> int:
    """Put a variable just before ``front``, with all that must precede it and lay between the two.

    If ``shallow``, its parents come along without their own, which a refit must then drop.
    List them in ``walk.moved`` and return their number, or 0 if that cannot be done.
    """
    place, moved, size = state.place, walk.moved, 1
    moved[0], floor = variable, place[front] - 1
    most = _MOST_TUCKED + shallow * state.degree[variable]
    for done in range(most + 1):
        if done == size:
            break
        member = moved[done]
        if size > most or has_rule(rules, front, member, EARLIER):
            return 0
        for other in walk.candidates[near(walk, member)]:
            if place[other] < place[front]:
                floor = max(floor, place[other])
        k = 0 if shallow and done else state.degree[member]
        for i in range(k + len(rules)):
            other = state.parents[member, i] if i < k else i - k
            if i < k or rules[other, member] & EARLIER:
                if place[other] < place[front]:
                    floor = max(floor, place[other])
                elif other != front and size <= most and not contains(moved[:size], other):
                    moved[size] = other
                    size += 1
    gap = (place[front] - floor) / (size + 1)
    if gap < 1e-9:
        return 0
    sort_by_place(moved[:size], place)
    for i in range(size):
        place[moved[i]] = floor + gap * (i + 0.6 + 0.8 * uniform(walk))
    return size


@inner
def _turn_edges(
    summary: Summary, workspace: Workspace, fitter: Fitter, walk: Walk, state: Ordering, centre: int
) -> None:
    """Turn round a few edges along a random walk from ``centre``."""
    for _ in range(1 + int(uniform(walk) ** 2 * _MOST_TURNS)):
        around, size = walk.line, 0
        for other in walk.candidates[near(walk, centre)]:
            around[size] = other
            size += contains(state.parents[centre, : state.degree[centre]], other) or contains(
                state.parents[other, : state.degree[other]], centre
            )
        if not size:
            return
        other = around[int(uniform(walk) * size)]
        # Many parents may be a hub's own parents read backward, which only turn all together.
        aimed = state.degree[centre] > _MANY and uniform(walk) < 0.5
        if aimed:
            total = 0.0
            for parent in state.parents[centre, : state.degree[centre]]:
                weight = float(walk.offsets[parent + 1] - walk.offsets[parent]) ** 3
                total += weight
                other = parent if uniform(walk) * total < weight else other
        front, back = (
            (other, centre) if state.place[other] < state.place[centre] else (centre, other)
        )
        size = _tuck(
            fitter.rules, walk, state, back, front, aimed and state.degree[back] > _CROWDED
        )
        if size:
            walk.moved[size] = front
            for child in walk.moved[: size + 1]:
                start = state.parents[child, : state.degree[child]]
                k, cost = refit(
                    summary,
                    workspace,
                    fitter,
                    state,
                    child,
                    start,
                    walk.candidates[near(walk, child)],
                )
                commit(walk, state, child, fitter.family[:k], cost)
        if aimed:
            return
        if uniform(walk) < 0.5:
            centre = other


@inner
def _overgrow(
    summary: Summary, workspace: Workspace, fitter: Fitter, walk: Walk, state: Ordering, child: int
) -> None:
    """Put a variable as late as its children allow, and force its likeliest parents on it.

    That finds parents that pay only together, and a better parent that a worse one was hiding.
    """
    place, start, others = state.place, walk.held, fitter.others
    low, high = place[child], window(fitter.rules, place, child)[1]
    for other in walk.candidates[near(walk, child)]:
        if contains(state.parents[other, : state.degree[other]], child):
            high = min(high, place[other])
    k, m = state.degree[child], 0
    if k > _CROWDED and uniform(walk) < 0.5:  # many may stand in for one, which then adds nothing
        k = 0
    for i in range(k):
        start[i] = state.parents[child, i]
    for other in walk.candidates[near(walk, child)]:
        if place[other] < high:
            low, others[m] = max(low, place[other]), other
            m += not (contains(start[:k], other) or has_rule(fitter.rules, other, child, FORBIDDEN))
    if high - low < 1e-9:
        return
    place[child] = low + min(high - low, 1.0) * (0.1 + 0.8 * uniform(walk))
    for _ in range(min(_FORCED, m, state.parents.shape[1] - k)):
        addition_costs(summary, workspace, child, start, k, others[:m], fitter.changes)
        best = 0
        for i in range(m):
            best = i if fitter.changes[i] < fitter.changes[best] - fitter.tolerance else best
        if fitter.changes[best] < REFUSED / 2:
            start[k], others[best] = others[best], others[m - 1]
            k, m = k + 1, m - 1
    k, cost = refit(
        summary, workspace, fitter, state, child, start[:k], walk.candidates[near(walk, child)]
    )
    commit(walk, state, child, fitter.family[:k], cost)


@inner
def perturb(
    summary: Summary, workspace: Workspace, fitter: Fitter, walk: Walk, state: Ordering, centre: int
) -> None:
    """Disturb the graph around ``centre``, and queue the variables concerned."""
    if uniform(walk) < (_OVERGROW_CHILD if state.degree[centre] else _OVERGROW_ROOT):
        _overgrow(summary, workspace, fitter, walk, state, centre)
    else:
        _turn_edges(summary, workspace, fitter, walk, state, centre)
