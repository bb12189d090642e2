"""A table as the statistics see it: typed columns, and rows that can be read again."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from graphoid.core.names import listed
from graphoid.core.notes import Note

Kind: TypeAlias = Literal["continuous", "categorical"]

# Rows by columns. A category is the position of its level, and a missing cell is NaN.
Cells: TypeAlias = NDArray[np.float64]
Positions: TypeAlias = NDArray[np.intp]

_SEQUENCE_ROWS = 2_000  # show a correlation of 0.1 between neighbouring rows
_SEQUENCE_CELLS = 10_000_000  # but a very wide table gives fewer


@dataclass(frozen=True)
class Column:
    """A usable column. ``levels`` is empty unless it is categorical.

    ``ordered`` says that the levels run from the lowest to the highest.
    """

    name: str
    kind: Kind
    levels: tuple[str, ...] = ()
    missing: int = 0
    ordered: bool = False


class Part(Protocol):
    """A share of the rows. It can be pickled, so that another machine can read it."""

    def chunks(self) -> Iterator[Cells]:
        """Read the share from its start. A chunk may be a view of the caller's own array."""

    def counted(self) -> Iterator[tuple[Cells, Positions | None]]:
        """The same rows, but one that came with a count is given once, with that count."""


@dataclass(frozen=True, eq=False)
class Design:
    """What is known of each row, in the order of the source, which is that of ``Table.parts``.

    ``columns`` names the source's column for each of the options that were given. ``regimes`` are
    positions in ``regime_labels``, and ``groups`` count from 0. Neither depends on the order of the
    rows. ``times`` are days since 1970 if they are ``dated``. No time occurs twice in one of the
    ``series``, which are the groups, or each group's regimes if its times start again in them.
    ``sampled`` says which of the rows each row of ``Table.sample`` is.
    """

    columns: Mapping[str, str]
    sampled: Positions
    regimes: Positions | None = None
    regime_labels: tuple[str, ...] = ()
    groups: Positions | None = None
    times: NDArray[np.float64] | None = None
    dated: bool = False
    series: Positions | None = None
    weights: NDArray[np.float64] | None = None


class Inflation(NamedTuple):
    """For each pair of columns, the variance of their χ² over that in independent rows.

    ``rows`` is how many rows a pair's strength is measured on, if not the table's over its factor.
    """

    factors: NDArray[np.float32]
    rows: NDArray[np.float32] | None = None

    def among(self, chosen: NDArray[np.integer]) -> "Inflation":
        """The same for some of the columns."""
        pairs = np.ix_(chosen, chosen)
        return Inflation(self.factors[pairs], None if self.rows is None else self.rows[pairs])


@dataclass(frozen=True, eq=False)
class Table:
    """Typed rows.

    ``names`` lists every node of the result: the ``columns``, and those that carry no information
    and so stay isolated. ``sample`` holds all the rows if they are few, and otherwise a uniform
    draw. Neither its rows nor their order depend on the order of the source's rows or columns.
    ``parts`` give all the rows in the source's order.

    The last three fields are set by ``stats.designs``. Nothing is claimed about how the ``given``
    columns, such as the past of a series, depend on each other.
    """

    names: tuple[str, ...]
    columns: tuple[Column, ...]
    rows: int
    sample: Cells
    parts: tuple[Part, ...]
    notes: tuple[Note, ...] = ()
    kept: tuple[str, ...] = ()  # the columns in which no cell is to be doubted
    design: Design | None = None
    counted: bool = False  # whether the rows came with counts, and so have no order
    inflation: Inflation | None = None
    given: tuple[str, ...] = ()
    scaled: bool = False  # whether ranks were already taken where they fit

    def __repr__(self) -> str:
        kinds: dict[str, list[str]] = {}
        for column in self.columns:
            kinds.setdefault(column.kind, []).append(column.name)
        parts = [f"{kind}: {listed(names)}" for kind, names in kinds.items()]
        return f"<Table of {'; '.join([f'{self.rows:,} rows', *parts])}>"

    @property
    def sequence(self) -> Cells:
        """The first rows in the source's order, if they have one. It may be a view of it."""
        width = len(self.columns)
        wanted = min(_SEQUENCE_ROWS, _SEQUENCE_CELLS // max(width, 1))
        first = np.empty((0, width))
        for chunk in (chunk for part in self.parts if not self.counted for chunk in part.chunks()):
            more = chunk[: wanted - len(first)]
            first = np.concatenate([first, more]) if len(first) else more
            if len(first) == wanted:
                break
        return first


@dataclass(frozen=True, eq=False)
class Covariance:
    """A covariance or correlation matrix, and the number of rows behind it."""

    names: tuple[str, ...]
    matrix: NDArray[np.float64]
    rows: int
    notes: tuple[Note, ...] = ()

    def __repr__(self) -> str:
        return f"<Covariance of {listed(self.names)}, from {self.rows:,} rows>"
