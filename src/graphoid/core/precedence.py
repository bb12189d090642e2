"""What must come before what, by required edges and tiers together."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import TYPE_CHECKING, TypeAlias

from graphoid.core.lines import Contradiction, Line, Tiers
from graphoid.core.names import quote

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# A variable, or a number for the border between two tiers. Borders keep the graph linear in size.
Node: TypeAlias = str | int


class Precedence:
    """A strict partial order on variables. Building one that has a cycle is a ``Contradiction``.

    ``edges`` gives the lines that demand each edge. ``earlier`` lists the nodes right before each
    node, in an order that puts them first.
    """

    def __init__(self, edges: Mapping[tuple[str, str], Sequence[Line]], lines: Iterable[Line]):
        self._reasons: dict[tuple[Node, Node], Sequence[Line]] = {**_tier_steps(lines)}
        self._reasons.update(((a, b), reasons) for (a, b), reasons in edges.items())
        earlier: dict[Node, list[Node]] = {}
        for a, b in self._reasons:
            earlier.setdefault(b, []).append(a)
        try:
            order = TopologicalSorter(earlier).static_order()
            self.earlier: Mapping[Node, Sequence[Node]] = {v: earlier.get(v, []) for v in order}
        except CycleError as error:
            raise self._contradiction(error.args[1]) from None

    def __bool__(self) -> bool:
        return bool(self.earlier)

    def holds(self, a: str, b: str) -> bool:
        """Whether ``a`` must come before ``b``."""
        return bool(self.bit(a) & self.bits_before(b))

    def bit(self, name: str) -> int:
        """The bit that stands for a variable, or 0 if the order does not concern it."""
        return 1 << self._position[name] if name in self._position else 0

    def bits_before(self, name: str) -> int:
        """The bits of all that must come before a variable."""
        return self._before.get(name, 0)

    def matrix(self, names: Sequence[str]) -> "NDArray[np.bool_]":
        """``[i, j]`` says that ``names[i]`` must come before ``names[j]``. It is transitive."""
        import numpy as np

        spare = len(self._position)  # a bit that is never set, for names that nothing mentions
        size = spare // 8 + 1
        packed = b"".join(self.bits_before(name).to_bytes(size, "little") for name in names)
        rows = np.frombuffer(packed, np.uint8).reshape(len(names), size)
        bits = np.unpackbits(rows, axis=1, bitorder="little").view(np.bool_)
        return np.ascontiguousarray(bits.T[[self._position.get(name, spare) for name in names]])

    @cached_property
    def _position(self) -> dict[Node, int]:
        return {node: position for position, node in enumerate(self.earlier)}

    @cached_property
    def _before(self) -> dict[Node, int]:
        """For each node, all that come before it, as bits."""
        before = dict.fromkeys(self.earlier, 0)
        for node, others in self.earlier.items():
            for other in others:
                before[node] |= before[other] | 1 << self._position[other]
        return before

    def _contradiction(self, cycle: list[Node]) -> Contradiction:
        if isinstance(cycle[0], int):
            cycle = [*cycle[1:], cycle[1]]
        path = quote(str(cycle[0]))
        for a, b in pairwise(cycle):
            if isinstance(b, str):
                path += f" {'<' if isinstance(a, int) else '->'} {quote(b)}"
        lines = {line for step in pairwise(cycle) for line in self._reasons[step]}
        if len(cycle) == 5 and len(lines) == 2 and all(isinstance(v, int) for v in cycle[1::2]):
            a, b = quote(str(cycle[0])), quote(str(cycle[2]))
            path += f" (if neither causes the other, write `not {a} ~> {b}; not {b} ~> {a}`)"
        return Contradiction.between(lines, f"there is a cycle, {path}")


def _tier_steps(lines: Iterable[Line]) -> dict[tuple[Node, Node], Sequence[Line]]:
    steps: dict[tuple[Node, Node], Sequence[Line]] = {}
    for border, (line, before, after) in enumerate(_borders(lines)):
        steps.update(((name, border), [line]) for name in before)
        steps.update(((border, name), [line]) for name in after)
    return steps


def _borders(lines: Iterable[Line]) -> Iterator[tuple[Line, Sequence[str], Sequence[str]]]:
    for line in lines:
        if isinstance(line.content, Tiers):
            for before, after in pairwise(filter(None, line.content.groups)):
                yield line, before, after
