"""The independences that a graph claims, as few and as simple as still imply all the others."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np

from graphoid.core._runtime.kernels import Flags
from graphoid.graphs.dag import Dag, Pattern
from graphoid.graphs.kinds import Pag, UndirectedGraph
from graphoid.graphs.separation import SeparatingGraph
from graphoid.graphs.separators import minimal_separator
from graphoid.graphs.walks import reachable


class Claim(NamedTuple):
    """The child is independent of each variable flagged in ``others``, given ``given``."""

    child: int
    given: list[int]
    others: Flags


def claims_of(
    graph: SeparatingGraph, index: Mapping[str, int], fixed: Collection[str] = ()
) -> Iterator[Claim]:
    """The graph's claims about the variables of ``index``, but for those among the ``fixed`` roots.

    A DAG claims that each variable is independent of its non-descendants given its parents. That
    is step 6 of the Recovery Algorithm for every ordering at once. A class answers with the
    member that the order of ``index`` picks. Where causes are hidden, each pair that can be
    separated gets one separator.
    """
    if isinstance(graph, Pattern):
        graph = graph.member_by(index)
    if isinstance(graph, Pag) and not graph.hidden:
        return _ancestral(graph.member, index)
    if graph.hidden or not isinstance(graph, Dag | UndirectedGraph):
        return _pairwise(graph.member, index)
    skipped = {index.get(name) for name in fixed}
    return (claim for claim in _local(graph, index) if claim.child not in skipped)


def _claim(
    child: str, given: Iterable[str], others: Iterable[str], index: Mapping[str, int]
) -> Claim:
    flags = np.zeros(len(index), bool)
    flags[[index[name] for name in others]] = True
    return Claim(index[child], sorted(index[name] for name in given if name in index), flags)


def _local(graph: SeparatingGraph, index: Mapping[str, int]) -> Iterator[Claim]:
    size, below = len(index), dict[str, int]()
    for name in reversed(graph.order):
        below[name] = 1 << index[name] if name in index else 0
        for child in graph.children(name):
            below[name] |= below[child]
    names, width = [name for name in index if name in below], size // 8 + 1
    packed = b"".join([below[name].to_bytes(width, "little") for name in names])
    bits = ~np.frombuffer(packed, np.uint8).reshape(-1, width)
    flags = np.unpackbits(bits, axis=1, count=size, bitorder="little").view(bool)
    for name, others in zip(names, flags, strict=True):
        given = [index[p] for p in graph.parents(name) + graph.neighbours(name) if p in index]
        for v in given:
            others[v] = False
        yield Claim(index[name], given, others)


def _ancestral(mag: SeparatingGraph, index: Mapping[str, int]) -> Iterator[Claim]:
    """Each node against each earlier one, given its boundary among the ancestors of the two.

    That boundary is the nodes that bidirected paths reach, and the parents of all of them.
    """
    above: dict[str, frozenset[str]] = {}
    for name in mag.order:
        earlier = [v for v in above if v in index and v not in mag.adjacent(name)]
        above[name] = frozenset([name]).union(*(above[v] for v in mag.parents(name)))
        found: dict[frozenset[str], list[str]] = {}
        for other in earlier if name in index else ():
            among = above[name] | above[other] if mag.spouses(name) else frozenset()
            found.setdefault(_district(mag, name, among), []).append(other)
        for district, others in found.items():
            given = district.union(*map(mag.parents, district)) - {name}
            yield _claim(name, given, set(others) - given, index)


def _district(mag: SeparatingGraph, name: str, among: frozenset[str]) -> frozenset[str]:
    return reachable([name], lambda v: among.intersection(mag.spouses(v)))


def _pairwise(graph: SeparatingGraph, index: Mapping[str, int]) -> Iterator[Claim]:
    found: dict[tuple[str, frozenset[str]], list[str]] = {}
    for a, b in combinations([name for name in sorted(graph.variables) if name in index], 2):
        if b not in graph.adjacent(a) and (separator := minimal_separator(graph, a, b)) is not None:
            found.setdefault((a, frozenset(separator)), []).append(b)
    return (_claim(child, given, others, index) for (child, given), others in found.items())
