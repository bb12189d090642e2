"""Union-find, and the spanning forest that it gives."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Generic, TypeVar

T = TypeVar("T", bound=Hashable)


class UnionFind(Generic[T]):
    """Groups that only ever merge. An item that was never joined is a group of its own."""

    def __init__(self) -> None:
        self._above: dict[T, T] = {}

    def root(self, item: T) -> T:
        """The member that stands for the item's group."""
        above = self._above
        while item in above:
            above[item] = above.get(above[item], above[item])  # halve the path for the next search
            item = above[item]
        return item

    def join(self, a: T, b: T) -> bool:
        """Merge the groups of two items, and say whether they were apart."""
        a, b = self.root(a), self.root(b)
        if a != b:
            self._above[a] = b
        return a != b


def spanning_forest(links: Iterable[tuple[T, T]]) -> Iterator[tuple[T, T]]:
    """The links that close no cycle with those before them (Kruskal, 1956).

    With the strongest links first, that is a maximum spanning forest. The links are read lazily,
    so a caller may stop once it has a tree.
    """
    groups = UnionFind[T]()
    return (link for link in links if groups.join(*link))
