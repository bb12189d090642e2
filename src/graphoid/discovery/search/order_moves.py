"""Improving an ordering by local moves.

A variable moves only across its *candidates*, the few variables that could be its parents or
children, so a move costs the same in a graph of any size.
"""

from graphoid.core._runtime.kernels import Ints, inner, scalar_kernel
from graphoid.discovery.search.ordering import (
    FORBIDDEN,
    LINKED,
    Fitter,
    Ordering,
    contains,
    has_rule,
    refit,
    store,
)
from graphoid.discovery.search.perturbation import perturb
from graphoid.discovery.search.walk import (
    PENDING,
    TOUCHED,
    Walk,
    commit,
    enlist,
    near,
    sort_by_place,
    uniform,
    window,
)
from graphoid.stats.scores.dispatch import Summary, addition_costs
from graphoid.stats.scores.workspace import Workspace

_HOPELESS = 3  # a slide stops once it has lost the penalty of this many edges
_TRIAL, _FINAL = False, True
_OVERRUN = 1e8  # the work by which one repair may pass the budget


@inner
def _in_triple(triples: Ints, child: int, parent: int) -> bool:
    found = False
    for row in range(len(triples)):
        found |= triples[row, 0] == child and parent in (triples[row, 1], triples[row, 2])
    return found


@inner
def _slide(
    summary: Summary,
    workspace: Workspace,
    fitter: Fitter,
    walk: Walk,
    state: Ordering,
    mover: int,
    passed: Ints,
    end: float,
    final: bool,
) -> tuple[int, float]:
    """Slide the mover past each of ``passed`` in turn. ``end`` is the next obstacle's place.

    Return the number of steps to the best position, and the change in cost there. Unless
    ``final`` is set, the ordering is left as it was.
    """
    place, own = state.place, walk.held
    home, own_k, own_cost = place[mover], state.degree[mover], state.cost[mover]
    for i in range(own_k):
        own[i] = state.parents[mover, i]
    best_steps, best, total = 0, 0.0, 0.0
    for step in range(len(passed)):
        other = passed[step]
        beyond = place[passed[step + 1]] if step + 1 < len(passed) else end
        spot = place[other] + (beyond - place[other]) * (0.1 + 0.8 * uniform(walk))
        if spot in (place[other], beyond):
            break
        place[mover] = spot
        # One of the two can no longer be the other's parent, and the other now can be.
        for child, parent in ((mover, other), (other, mover)):
            start = own[:own_k] if child == mover else state.parents[other, : state.degree[other]]
            if place[parent] > place[child]:
                if not contains(start, parent):
                    continue
            elif not has_rule(fitter.rules, parent, child, LINKED):
                if has_rule(fitter.rules, parent, child, FORBIDDEN):
                    continue
                for i in range(len(start)):
                    fitter.family[i] = start[i]
                fitter.others[0] = parent
                addition_costs(
                    summary,
                    workspace,
                    child,
                    fitter.family,
                    len(start),
                    fitter.others[:1],
                    fitter.changes,
                )
                if fitter.changes[0] >= 0 and not _in_triple(fitter.triples, child, parent):
                    continue
            k, cost = refit(
                summary, workspace, fitter, state, child, start, walk.candidates[near(walk, child)]
            )
            if child == mover:
                total, own_k, own_cost = total + cost - own_cost, k, cost
                for i in range(k):
                    own[i] = fitter.family[i]
            else:
                total += cost - state.cost[other]
                if final:
                    commit(walk, state, other, fitter.family[:k], cost)
        if total < best - fitter.tolerance:
            best_steps, best = step + 1, total
        if total > _HOPELESS * workspace.penalty.edge and not final:
            break
    if final:
        commit(walk, state, mover, own[:own_k], own_cost)
    else:
        place[mover] = home
    return best_steps, best


@inner
def _move(
    summary: Summary, workspace: Workspace, fitter: Fitter, walk: Walk, state: Ordering, mover: int
) -> None:
    """Put one variable at its best position."""
    place, line, size, before = state.place, walk.line, 0, 0
    low, high = window(fitter.rules, place, mover)
    for other in walk.candidates[near(walk, mover)]:
        if low < place[other] < high:
            line[size] = other
            size += 1
            before += place[other] < place[mover]
    if not size:
        return
    sort_by_place(line[:size], place)
    workspace.work[0] += 100 + 20 * size + size * size / 8
    low, high = max(low, place[line[0]] - 1), min(high, place[line[size - 1]] + 1)
    for i in range(before // 2):
        line[i], line[before - 1 - i] = line[before - 1 - i], line[i]
    best, chosen, chosen_end = 0.0, line[:0], 0.0
    for side, end in ((line[:before], low), (line[before:size], high)):
        steps, change = _slide(summary, workspace, fitter, walk, state, mover, side, end, _TRIAL)
        if change < best - fitter.tolerance:
            best, chosen = change, side[:steps]
            chosen_end = place[side[steps]] if steps < len(side) else end
    if len(chosen):
        _slide(summary, workspace, fitter, walk, state, mover, chosen, chosen_end, _FINAL)


@inner
def _change(walk: Walk, state: Ordering, accepted: Ordering) -> float:
    """The cost that the ordering has gained since it was last accepted."""
    change = 0.0
    for i in range(walk.counters[TOUCHED]):
        change += state.cost[walk.sets[TOUCHED, i]] - accepted.cost[walk.sets[TOUCHED, i]]
    return change


@scalar_kernel
def improve(
    summary: Summary,
    workspace: Workspace,
    fitter: Fitter,
    walk: Walk,
    state: Ordering,
    accepted: Ordering,
    centres: Ints,
    perturbed: bool,
    budget: float,
) -> int:
    """At each centre: perturb if asked, move variables until none gains, and undo if that is worse.

    A repair ends early if it comes back to the cost that it began from. Stop once
    ``workspace.work`` passes the budget, and return the number of centres done.
    """
    for done in range(len(centres)):
        if workspace.work[0] > budget:
            return done
        if perturbed:
            perturb(summary, workspace, fitter, walk, state, centres[done])
        else:
            enlist(walk, PENDING, centres[done])
        repaired = False
        while walk.counters[PENDING]:
            last = walk.counters[PENDING] = walk.counters[PENDING] - 1
            pick = int(uniform(walk) * (last + 1))
            mover = walk.sets[PENDING, pick]
            walk.sets[PENDING, pick] = walk.sets[PENDING, last]
            if workspace.work[0] < budget + _OVERRUN and not repaired:
                _move(summary, workspace, fitter, walk, state, mover)
                repaired = perturbed and abs(_change(walk, state, accepted)) < fitter.tolerance
            walk.members[mover] &= ~(1 << PENDING)
        is_worse = _change(walk, state, accepted) > fitter.tolerance
        source, target = (accepted, state) if is_worse else (state, accepted)
        for v in walk.sets[TOUCHED, : walk.counters[TOUCHED]]:
            store(target, v, source.parents[v, : source.degree[v]], source.cost[v])
            target.place[v], walk.members[v] = source.place[v], 0
        walk.counters[TOUCHED] = 0
    return len(centres)
