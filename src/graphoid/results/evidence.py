"""What supports one edge."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple


class Shares(NamedTuple):
    """How much weight each kind of link between a pair has. The four add up to one.

    ``undetermined`` is any link that does not point one way.
    """

    forward: float
    backward: float
    undetermined: float
    absent: float


@dataclass(frozen=True)
class Evidence:
    """What supports the edge between ``a`` and ``b``, named in the edge's own order.

    ``strength`` runs from 0 to 1 like the size of a partial correlation, and is None without data.
    ``sign`` is 1 or -1, or 0 where a sign makes no sense. ``required`` says that knowledge demands
    the edge, and ``directed_by_knowledge`` that its direction would be open without knowledge.
    ``shares`` come from the bootstrap, and ``probabilities`` from averaging over plausible graphs.
    ``firm`` says whether "a causes b" can be trusted, and is None where that was not assessed.
    """

    a: str
    b: str
    strength: float | None = None
    sign: int = 0
    p_value: float | None = None
    required: bool = False
    directed_by_knowledge: bool = False
    shares: Shares | None = None
    probabilities: Shares | None = None
    firm: bool | None = None


def signed(evidence: Iterable[Evidence]) -> set[str]:
    """The variables at the ends of the edges that have a sign."""
    return {name for each in evidence if each.sign for name in (each.a, each.b)}
