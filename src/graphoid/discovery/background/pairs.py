"""A set of pairs of variables, which may be nearly all of them."""

from collections.abc import Iterator, Sequence
from itertools import compress, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphoid.core.model import index_names
from graphoid.graphs.graph import Pair


class Pairs:
    """The pairs of names at a matrix's true cells, row by row. Each takes a byte, not a tuple."""

    def __init__(self, matrix: NDArray[np.bool_], names: Sequence[str]) -> None:
        self._matrix, self._names, self._index = matrix, names, index_names(names)

    def __len__(self) -> int:
        return int(np.count_nonzero(self._matrix))

    def __iter__(self) -> Iterator[Pair]:
        """A pair may be discarded on the way."""
        for name, row in zip(self._names, self._matrix, strict=True):
            yield from zip(repeat(name), compress(self._names, row.tobytes()))

    def __contains__(self, pair: Any) -> bool:
        return bool(self._matrix[self._index[pair[0]], self._index[pair[1]]])

    def discard(self, pair: Pair) -> None:
        """Leave a pair out."""
        self._matrix[self._index[pair[0]], self._index[pair[1]]] = False

    @property
    def variables(self) -> tuple[str, ...]:
        """The names that are in some pair."""
        used = self._matrix.any(axis=0) | self._matrix.any(axis=1)
        return tuple(compress(self._names, used.tobytes()))
