"""What one line of the text language can say. ``str`` of each writes it back."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from graphoid.core.errors import InputError
from graphoid.core.names import quote
from graphoid.core.statement import Statement


def _written(names: Iterable[str]) -> str:
    return ", ".join(map(quote, names)) or "{}"


@dataclass(frozen=True)
class Links:
    """An edge from each name on the left to each on the right, or with ``holds=False``, none.

    ``symbol`` is ``->``, ``--``, ``<->``, ``o->``, ``o-o`` or ``--o``: a sign that points left is
    read with its sides swapped.
    """

    left: tuple[str, ...]
    symbol: str
    right: tuple[str, ...]
    holds: bool = True

    @property
    def variables(self) -> tuple[str, ...]:
        """Every name on the line."""
        return self.left + self.right

    def pairs(self) -> Iterator[tuple[str, str]]:
        """Each left name with each right name."""
        return ((a, b) for a in self.left for b in self.right)

    def __str__(self) -> str:
        text = f"{_written(self.left)} {self.symbol} {_written(self.right)}"
        return text if self.holds else f"not {text}"


@dataclass(frozen=True)
class NoPath:
    """``not a ~> b``: no directed path leads from a name on the left to another on the right."""

    left: tuple[str, ...]
    right: tuple[str, ...]

    @property
    def variables(self) -> tuple[str, ...]:
        """Every name on the line."""
        return self.left + self.right

    def __str__(self) -> str:
        return f"not {_written(self.left)} ~> {_written(self.right)}"


@dataclass(frozen=True)
class Exogenous:
    """``not * -> a``: nothing causes these variables, measured or hidden."""

    variables: tuple[str, ...]

    def __str__(self) -> str:
        return f"not * -> {_written(self.variables)}"


@dataclass(frozen=True)
class Tiers:
    """Groups of variables, each of which comes before all the later groups."""

    groups: tuple[tuple[str, ...], ...]

    @property
    def variables(self) -> tuple[str, ...]:
        """Every name on the line."""
        return tuple(name for group in self.groups for name in group)

    def __str__(self) -> str:
        return f"tiers: {' < '.join(map(_written, self.groups))}"


@dataclass(frozen=True)
class Listing:
    """``nodes:`` or ``hidden:``, and the names after it."""

    keyword: Literal["nodes", "hidden"]
    variables: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.keyword}: {_written(self.variables)}"


@dataclass(frozen=True)
class GraphKind:
    """``kind:``, and the word after it in lower case."""

    kind: str
    variables: tuple[()] = ()

    def __str__(self) -> str:
        return f"kind: {self.kind}"


@dataclass(frozen=True)
class Complete:
    """``complete``: whatever does not follow from the listed independences is dependent."""

    variables: tuple[()] = ()

    def __str__(self) -> str:
        return "complete"


Content: TypeAlias = Statement | Links | NoPath | Exogenous | Tiers | Listing | GraphKind | Complete


class Line(NamedTuple):
    """One thing said, and where. ``number`` counts from 1, and is 0 for what no text said."""

    content: Content
    number: int = 0
    source: str = ""

    @property
    def place(self) -> str:
        """The start of a message about this line."""
        return place_of(self.number, self.source) if self.number else f"In `{self.content}`"

    def __str__(self) -> str:
        return f"{self.place}: {self.content}" if self.number else str(self.content)


def place_of(number: int, source: str = "") -> str:
    """Name a line of a text, and its file if there is one."""
    return f"{source}, line {number}" if source else f"line {number}"


def in_file_order(lines: Iterable[Line]) -> list[Line]:
    """Each line once, in the order of its file."""
    return sorted(set(lines), key=lambda line: (line.source, line.number, str(line.content)))


def cited(lines: Sequence[Line], most: int = 40) -> str:
    """Write lines below a message."""
    rest = [f"... and {len(lines) - most:,} more"] if len(lines) > most else []
    return "".join(f"\n  {line}" for line in (*lines[:most], *rest))


class UnmetKnowledge(InputError):
    """Knowledge cannot be obeyed. ``lines`` holds the lines at fault."""

    def __init__(self, summary: str, lines: Iterable[Line] = ()) -> None:
        self.summary, self.lines = summary, tuple(dict.fromkeys(lines))
        super().__init__(summary + cited(self.lines))


class Contradiction(UnmetKnowledge):
    """Some lines cannot all be true, whatever the graph."""

    @classmethod
    def between(cls, lines: Iterable[Line], reason: str) -> "Contradiction":
        """Build the error. ``reason`` is a clause in lower case."""
        lines = set(lines)
        if len(lines) == 1:
            return cls(f"This line contradicts itself: {reason}. Change it.", lines)
        summary = f"These lines contradict each other: {reason}. Change or remove one of them."
        return cls(summary, in_file_order(lines))


class NoGraphFound(UnmetKnowledge):
    """The lines are not known to contradict each other, but no graph was found that obeys them."""

    @classmethod
    def obeying(cls, lines: Iterable[Line], reason: str) -> "NoGraphFound":
        """Build the error. ``reason`` is one or more sentences, and includes the fix."""
        return cls(f"No graph was found that obeys these lines. {reason}", in_file_order(lines))
