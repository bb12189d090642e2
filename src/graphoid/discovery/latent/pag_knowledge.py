"""The PAG of a learned MAG, with the further marks that knowledge settles."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from graphoid.core.errors import InputError
from graphoid.core.knowledge import Knowledge
from graphoid.graphs.ancestral import colliders_in, mag_of, shared_marks
from graphoid.graphs.graph import ARROW, CIRCLE, TAIL, Pair
from graphoid.graphs.kinds import Admg, Pag
from graphoid.graphs.pag_rules import Marks, circles, complete, edges_of, marks_of
from graphoid.graphs.walks import reachable


class InformedPag(NamedTuple):
    """``plain`` is the PAG before knowledge. ``guessed`` lists links whose marks nothing forces."""

    graph: Pag
    plain: Pag
    guessed: tuple[Pair, ...] = ()


def informed_pag(mag: Admg, knowledge: Knowledge) -> InformedPag:
    """Put the marks that the knowledge settles, and follow the rules.

    The MAG must obey the knowledge. The rules are not complete once knowledge adds marks, so the
    circles that are left may fail to give a member of the class. The MAG then settles some of them.
    """
    marks = shared_marks(mag)
    plain = Pag(edges_of(marks), mag.nodes)
    member, guessed = marks_of(mag), list[Pair]()

    def follow_knowledge() -> None:
        while put_known_marks(marks, knowledge, marks) or _block_paths(marks, knowledge):
            complete(marks, colliders_in(member))

    follow_knowledge()
    if marks == marks_of(plain):
        return InformedPag(plain, plain)
    while not _has_member(marks, plain, knowledge):
        a, b = min(circles(marks, marks), key=lambda link: -_imbalance(marks, *link))
        marks[a][b], marks[b][a] = member[a][b], member[b][a]
        guessed.append((a, b))
        complete(marks, colliders_in(member))
        follow_knowledge()
    return InformedPag(Pag(edges_of(marks), mag.nodes), plain, tuple(guessed))


def put_known_marks(marks: Marks, knowledge: Knowledge, nodes: Iterable[str]) -> bool:
    """Replace each circle at these nodes that knowledge of its own edge settles. Say if any was.

    An end that may not be a cause gets an arrowhead. If the other end is no cause either, and the
    two may not be confounded, only a tail is left.
    """
    changed = False
    for a, b in circles(marks, nodes):
        if knowledge.forbids(a, b):
            marks[b][a], changed = ARROW, True
    for a, b in circles(marks, nodes):
        if marks[a][b] is ARROW and knowledge.forbids_confounding(a, b):
            marks[b][a], changed = TAIL, True
    return changed


def _block_paths(marks: Marks, knowledge: Knowledge) -> bool:
    """Put an arrowhead where a tail would make a forbidden path. Say if any was put."""
    if not (knowledge.orderings or knowledge.no_paths):
        return False

    def onward(step: Pair) -> Iterator[Pair]:
        """After ``u -> v``, the edges that point on from v, or must so as to make no collider."""
        u, v = step
        for w in marks[v]:
            if marks[w][v] is TAIL or (marks[w][v] is CIRCLE and w != u and w not in marks[u]):
                yield v, w

    barred = [
        (a, b)
        for a, b in circles(marks, marks)
        if any(knowledge.forbids_path(a, end) for _, end in reachable([(a, b)], onward))
    ]
    for a, b in barred:
        marks[b][a] = ARROW
    return bool(barred)


def _has_member(marks: Marks, plain: Pag, knowledge: Knowledge) -> bool:
    """Whether ``Pag.mag`` gives a MAG of the class that obeys the knowledge."""
    try:
        member = Pag(edges_of(marks), plain.nodes).mag()
    except InputError:
        return False
    if any(knowledge.forbids_path(a, b) for b in member.nodes for a in member.ancestors(b)):
        return False
    return mag_of(member) == member and Pag(edges_of(shared_marks(member)), plain.nodes) == plain


def _imbalance(marks: Marks, a: str, b: str) -> int:
    """How many nodes meet the two ends with different marks. In a PAG, none does at ``o-o``."""
    shared = marks[a].keys() & marks[b].keys()
    return (1 + (marks[a][b] is CIRCLE)) * sum(marks[v][a] is not marks[v][b] for v in shared)
