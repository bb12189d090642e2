"""Knowledge about the columns that a design adds: the past, and the regimes' indicators."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from graphoid.core.errors import InputError
from graphoid.core.knowledge import Knowledge
from graphoid.core.lags import unlagged
from graphoid.core.lines import Content, Exogenous, Links, NoPath
from graphoid.core.names import quote
from graphoid.tables.request import option
from graphoid.tables.table import Covariance, Table

if TYPE_CHECKING:
    from graphoid.stats.designs.study import Study


def past_among(names: Iterable[str], table: Table | Covariance) -> list[str]:
    """The names that are earlier values of the table's columns. There are none without times."""
    if not (isinstance(table, Table) and table.design and table.design.times is not None):
        return []
    return [name for name in names if name not in table.names and unlagged(name)[0] in table.names]


def lags_for(past: Iterable[str], lags: int | None) -> int:
    """The fewest lags that have all these nodes."""
    longest = max(past, key=lambda name: unlagged(name)[1], default="")
    if lags and unlagged(longest)[1] > lags:
        raise InputError(
            f"{quote(longest)} lies further back than {option('lags')} allows. Raise that."
        )
    return max(1, unlagged(longest)[1])


def with_given(knowledge: Knowledge, study: "Study") -> Knowledge:
    """Nothing causes what is given. A cause that is ruled out is ruled out at every lag."""
    dataset = study.statistics.dataset
    if not dataset.given:
        return knowledge
    if knowledge.complete:
        raise InputError(
            f"`complete` leaves nothing for {option('time')} or {option('regime')} to find. "
            "Remove one or the other."
        )
    if absent := sorted(set(knowledge.variables).difference(dataset.nodes)):
        raise InputError(
            f"{quote(absent[0])} has no node, since its column gets no edges or never changes "
            "within a series. Name the column itself."
        )
    present = [name for name in dataset.nodes if name not in dataset.given]
    lines = [
        line._replace(content=content)
        for line in knowledge.lines
        for content in _at_every_lag(line.content, present, study.past)
    ]
    added = Knowledge(tiers=[dataset.given, present], exogenous=dataset.given)
    return Knowledge.from_lines(lines, knowledge.notes) + added


def _at_every_lag(content: Content, present: list[str], past: tuple[str, ...]) -> Iterator[Content]:
    """A variable's own past and the regime may act even on one that nothing else causes."""

    def banned(causes: Iterable[str], effects: Iterable[str]) -> Iterator[Content]:
        causes = set(causes)
        for effect in effects:
            if earlier := tuple(n for n in past if effect != unlagged(n)[0] in causes):
                yield Links(earlier, "->", (effect,), False)

    if isinstance(content, Exogenous):
        for name in content.variables:
            if others := tuple(other for other in present if other != name):
                yield Links(others, "->", (name,), False)
        yield from banned(present, content.variables)
        return
    yield content
    match content:
        case NoPath(left, right) | Links(left, "->", right, False):
            yield from banned(left, right)
        case Links(left, "--", right, False):
            yield from banned(left, right)
            yield from banned(right, left)
