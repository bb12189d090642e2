"""The PAG of a learned MAG, with the further marks that knowledge settles."""

from typing import NamedTuple

from graphoid.core.errors import InputError
from graphoid.core.knowledge import Knowledge
from graphoid.graphs.ancestral import colliders_in, pag_of, shared_marks
from graphoid.graphs.graph import ARROW, CIRCLE, Pair
from graphoid.graphs.kinds import Admg, Pag
from graphoid.graphs.pag_rules import Marks, circles, complete, edges_of, marks_of


class InformedPag(NamedTuple):
    """``plain`` is the PAG before knowledge. ``guessed`` lists links whose marks nothing forces."""

    graph: Pag
    plain: Pag
    guessed: tuple[Pair, ...] = ()


def informed_pag(mag: Admg, knowledge: Knowledge) -> InformedPag:
    """Put an arrowhead at each end that may not be a cause of the other, and follow the rules.

    The MAG must obey the knowledge. The rules are not complete once knowledge adds marks, so the
    circles that are left may fail to give a member of the class. The MAG then settles some of them.
    """
    marks = shared_marks(mag)
    plain = Pag(edges_of(marks), mag.nodes)
    barred = [(a, b) for a, b in circles(marks, marks) if knowledge.forbids(a, b)]
    if not barred:
        return InformedPag(plain, plain)
    for a, b in barred:
        marks[b][a] = ARROW
    member, guessed = marks_of(mag), list[Pair]()
    complete(marks, colliders_in(member))
    while not _has_member(marks, plain):
        a, b = min(circles(marks, marks), key=lambda link: -_imbalance(marks, *link))
        marks[a][b], marks[b][a] = member[a][b], member[b][a]
        guessed.append((a, b))
        complete(marks, colliders_in(member))
    return InformedPag(Pag(edges_of(marks), mag.nodes), plain, tuple(guessed))


def _has_member(marks: Marks, plain: Pag) -> bool:
    try:
        member = Pag(edges_of(marks), plain.nodes).mag()
    except InputError:
        return False
    return pag_of(member) == plain


def _imbalance(marks: Marks, a: str, b: str) -> int:
    """How many nodes meet the two ends with different marks. In a PAG, none does at ``o-o``."""
    shared = marks[a].keys() & marks[b].keys()
    return (1 + (marks[a][b] is CIRCLE)) * sum(marks[v][a] is not marks[v][b] for v in shared)
