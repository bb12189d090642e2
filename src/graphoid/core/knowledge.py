"""What is known before the data: statements, edges, paths, tiers and exogenous variables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self, TypeAlias

from graphoid.core.errors import InputError, LimitError
from graphoid.core.language import parse_lines, parse_statement
from graphoid.core.lines import (
    Complete,
    Content,
    Contradiction,
    Exogenous,
    Line,
    Links,
    Listing,
    NoPath,
    Tiers,
)
from graphoid.core.matching import Matcher, for_originals
from graphoid.core.names import Names, as_names, as_pair, check_names, listed, quote
from graphoid.core.notes import Note
from graphoid.core.precedence import Precedence
from graphoid.core.statement import Statement

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_Pair: TypeAlias = tuple[str, str]

MOST_REQUIRED = 250_000  # edges, as in a graph file. One short line can ask for millions.


class Knowledge:
    """Immutable background knowledge. Edges and tiers that cannot all hold are refused at once.

    ``required`` and ``forbidden`` are edges ``(cause, effect)``. ``linked`` pairs must have an edge
    in one direction or the other, and ``unlinked`` pairs in neither. ``tiers`` are groups of
    names, earliest first: a later variable is no cause of an earlier one, not even through others.
    Nothing causes an ``exogenous`` variable, measured or hidden. No directed path leads from the
    first of a ``no_paths`` pair to the second. ``nodes`` names variables that nothing else
    mentions. ``complete`` declares that whatever does not follow from the stated independences is
    dependent. Add two to have both.

    ``lines`` holds everything with its place in its file, and ``precedence`` the order that tiers
    and required edges impose together. ``notes`` has remarks on how it was read.
    """

    lines: tuple[Line, ...]
    precedence: Precedence
    notes: tuple[Note, ...] = ()

    def __init__(
        self,
        statements: Iterable[Statement | str] = (),
        required: Iterable[_Pair] = (),
        forbidden: Iterable[_Pair] = (),
        tiers: Iterable[Names] = (),
        *,
        linked: Iterable[_Pair] = (),
        unlinked: Iterable[_Pair] = (),
        exogenous: Names = (),
        no_paths: Iterable[_Pair] = (),
        nodes: Names = (),
        complete: bool = False,
    ) -> None:
        if isinstance(statements, str | Statement):
            statements = [statements]
        if isinstance(tiers, str | Mapping):
            raise InputError("tiers is a list of groups of names, such as [['a', 'b'], ['c']].")
        nodes, groups = as_names(nodes), tuple(map(as_names, tiers))
        contents: list[Content] = [Listing("nodes", nodes)] if nodes else []
        contents += [s if isinstance(s, Statement) else parse_statement(s) for s in statements]
        contents += _links(required, "->", True) + _links(forbidden, "->", False)
        contents += _links(linked, "--", True) + _links(unlinked, "--", False)
        contents += [Exogenous(uncaused)] if (uncaused := as_names(exogenous)) else []
        contents += [NoPath((a,), (b,)) for a, b in map(as_pair, no_paths)]
        contents += [Tiers(groups if len(groups) > 1 else (*groups, ()))] if groups else []
        contents += [Complete()] if complete else []
        self._build(map(Line, contents))

    @classmethod
    def parse(cls, text: str, source: str = "") -> Self:
        """Read the text language. ``source`` names the file in messages."""
        return cls.from_lines(parse_lines(text, source))

    @classmethod
    def from_lines(cls, lines: Iterable[Line], notes: Iterable[Note] = ()) -> Self:
        """Build knowledge from lines that are already parsed."""
        knowledge = cls.__new__(cls)
        vars(knowledge)["notes"] = tuple(notes)
        knowledge._build(lines)
        return knowledge

    def _build(self, lines: Iterable[Line]) -> None:
        vars(self)["lines"] = tuple(lines)
        for line in self.lines:
            _refuse_unless_knowledge(line)
        links = (line.content for line in self.lines if isinstance(line.content, Links))
        if sum(len(each.left) * len(each.right) for each in links if each.holds) > MOST_REQUIRED:
            raise LimitError(
                f"The knowledge requires more than {MOST_REQUIRED:,} edges, which is the limit. "
                "To say only that one group comes before another, use `tiers:`."
            )
        vars(self)["precedence"] = Precedence(self.arrows, self.lines)
        self._refuse_separated_links()
        self._refuse_required_paths()

    def matched(self, names: Iterable[str], notes: Iterable[Note] = ()) -> Self:
        """The same knowledge in a table's names, with wildcards expanded.

        Letter case may differ where only one name fits. A column that the table's ``notes`` set
        aside drops out of tiers and bans. Any other unknown name is an error.
        """
        matcher = Matcher(names, notes)
        lines = [new for line in self.lines for new in matcher.line(line)]
        knowledge = self.from_lines(lines, self.notes + matcher.notes())
        for statement, line in knowledge.statement_lines.items():
            if opposite := knowledge.statement_lines.get(statement.negated()):
                raise Contradiction.between([line, opposite], "each denies the other")
        return knowledge

    def transferred(self, originals: Mapping[str, str]) -> Self:
        """The same knowledge, where what is ruled out for a copy binds its original too.

        ``originals`` maps each column that is set aside to the one that keeps the edges. Where the
        two are at odds, what was said of the original itself stands.
        """
        added = [
            line._replace(content=content)
            for line in self.lines
            if not originals.keys().isdisjoint(line.content.variables)
            for content in for_originals(line.content, originals)
        ]
        while added:
            try:
                return self.from_lines([*self.lines, *added], self.notes)
            except Contradiction as conflict:
                at_odds = set(conflict.lines).difference(self.lines)
                added = [line for line in added if line not in at_odds]
        return self

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """Every name, in the order of first mention."""
        return tuple(dict.fromkeys(n for line in self.lines for n in line.content.variables))

    @cached_property
    def statement_lines(self) -> Mapping[Statement, Line]:
        """Each statement, and a line that makes it."""
        return {line.content: line for line in self.lines if isinstance(line.content, Statement)}

    @cached_property
    def statements(self) -> tuple[Statement, ...]:
        """The stated independences and dependences."""
        return tuple(self.statement_lines)

    @cached_property
    def required(self) -> tuple[_Pair, ...]:
        """The edges that must be there: those stated, and links with one direction forbidden."""
        return tuple(sorted(self.arrows))

    @cached_property
    def linked(self) -> tuple[_Pair, ...]:
        """The other pairs that must have an edge, each with its names sorted."""
        pairs = {(min(p), max(p)) for _, links in self._links("--", True) for p in links.pairs()}
        return tuple(
            sorted(p for p in pairs if p not in self.arrows and p[::-1] not in self.arrows)
        )

    @cached_property
    def forbidden(self) -> tuple[_Pair, ...]:
        """The edges that ``not`` lines name. ``forbids`` counts tiers and ``exogenous`` too."""
        pairs = ((a, b) for a, bans in self._bans.items() for _, targets in bans for b in targets)
        return tuple(sorted({(a, b) for a, b in pairs if a != b}))

    @cached_property
    def exogenous(self) -> frozenset[str]:
        """The variables that nothing causes, measured or hidden."""
        return frozenset(self._uncaused)

    @cached_property
    def no_paths(self) -> Mapping[str, frozenset[str]]:
        """For each variable on the left of a ``not a ~> b`` line, those that it may not lead to."""
        ends: dict[str, set[str]] = {}
        for _, paths in self._paths():
            for name in paths.left:
                ends.setdefault(name, set()).update(paths.right)
        return {name: frozenset(others - {name}) for name, others in ends.items()}

    @cached_property
    def orderings(self) -> tuple[tuple[tuple[str, ...], ...], ...]:
        """The groups of each ``tiers`` line."""
        return tuple(line.content.groups for line in self.lines if isinstance(line.content, Tiers))

    @cached_property
    def complete(self) -> bool:
        """Whether the list of independences is declared complete."""
        return any(isinstance(line.content, Complete) for line in self.lines)

    def requires(self, a: str, b: str) -> bool:
        """Whether ``a`` and ``b`` must have an edge, in whichever direction."""
        return (a, b) in self._adjacencies

    def forbids(self, a: str, b: str) -> bool:
        """Whether ``a -> b`` is ruled out: by a ``not`` line, or because ``b`` must come first."""
        return self.precedence.holds(b, a) or self._ban(a, b) is not None

    def forbids_path(self, a: str, b: str) -> bool:
        """Whether ``a`` may not be a cause of ``b``, not even through others."""
        barred = b in self._uncaused or b in self.no_paths.get(a, ())
        return (barred and a != b) or self.precedence.holds(b, a)

    def forbids_confounding(self, a: str, b: str) -> bool:
        """Whether ``a <-> b`` is ruled out. A required link is a causal one, so it rules it out."""
        named = (a, b) in self._unconfounded or self.requires(a, b)
        return named or a in self._uncaused or b in self._uncaused

    def forbidden_matrix(self, names: Sequence[str]) -> "NDArray[np.bool_]":
        """``[i, j]`` is ``forbids(names[i], names[j])``. The diagonal is False."""
        import numpy as np

        index = {name: position for position, name in enumerate(names)}
        matrix = np.ascontiguousarray(self.precedence.matrix(names).T)
        for _, sources, targets in self._banned_blocks():
            rows, columns = ([index[n] for n in side if n in index] for side in (sources, targets))
            matrix[np.ix_(rows, columns)] = True
        matrix[:, [index[name] for name in self._uncaused if name in index]] = True
        np.fill_diagonal(matrix, False)
        return matrix

    @cached_property
    def arrows(self) -> Mapping[_Pair, Sequence[Line]]:
        """Each required edge, and the lines that demand it."""
        arrows = {}
        for line, links in self._links("->", True):
            for a, b in links.pairs():
                if ban := self._ban(a, b):
                    raise Contradiction.between(
                        [line, ban], "an edge is both required and forbidden"
                    )
                arrows[a, b] = [line]
        for line, links in self._links("--", True):
            for a, b in links.pairs():
                forward, backward = self._ban(a, b), self._ban(b, a)
                if a == b:
                    raise Contradiction.between([line], "a variable has no link to itself")
                if forward and backward:
                    reason = "a link is required, but forbidden both ways"
                    raise Contradiction.between([line, forward, backward], reason)
                if ban := forward or backward:
                    arrows.setdefault((b, a) if forward else (a, b), [line, ban])
        return arrows

    def _links(self, symbol: str, holds: bool) -> Iterator[tuple[Line, Links]]:
        for line in self.lines:
            links = line.content
            if isinstance(links, Links) and (links.symbol, links.holds) == (symbol, holds):
                yield line, links

    def _paths(self) -> Iterator[tuple[Line, NoPath]]:
        return ((line, line.content) for line in self.lines if isinstance(line.content, NoPath))

    @cached_property
    def _uncaused(self) -> dict[str, Line]:
        lines = (line for line in self.lines if isinstance(line.content, Exogenous))
        return {name: line for line in lines for name in line.content.variables}

    @cached_property
    def _unconfounded(self) -> frozenset[_Pair]:
        denials = (*self._links("<->", False), *self._links("--", False))
        return frozenset(p for _, links in denials for e in links.pairs() for p in (e, e[::-1]))

    def _banned_blocks(self) -> Iterator[tuple[Line, tuple[str, ...], tuple[str, ...]]]:
        for line, links in self._links("->", False):
            yield line, links.left, links.right
        for line, links in self._links("--", False):
            yield line, links.left, links.right
            yield line, links.right, links.left
        for line, paths in self._paths():
            yield line, paths.left, paths.right

    @cached_property
    def _bans(self) -> dict[str, list[tuple[Line, frozenset[str]]]]:
        bans: dict[str, list[tuple[Line, frozenset[str]]]] = {}
        for line, sources, targets in self._banned_blocks():
            ban = line, frozenset(targets)
            for source in sources:
                bans.setdefault(source, []).append(ban)
        return bans

    def _ban(self, a: str, b: str) -> Line | None:
        if a == b:
            return None
        bans = (line for line, targets in self._bans.get(a, ()) if b in targets)
        return next(bans, self._uncaused.get(b))

    @cached_property
    def _adjacencies(self) -> dict[_Pair, Line]:
        """Each pair that must have an edge, both ways round, and a line that says so."""
        demands = (*self._links("--", True), *self._links("->", True))
        return {p: line for line, links in demands for e in links.pairs() for p in (e, e[::-1])}

    def _refuse_separated_links(self) -> None:
        if not self._adjacencies:
            return
        for statement, line in self.statement_lines.items():
            for pair in Links(statement.x, "--", statement.y).pairs():
                if statement.holds and pair in self._adjacencies:
                    reason = (
                        f"{listed(pair)} are linked directly, so nothing makes them independent"
                    )
                    raise Contradiction.between([line, self._adjacencies[pair]], reason)

    def _refuse_required_paths(self) -> None:
        if not self.no_paths:
            return
        children: dict[str, list[str]] = {}
        for a, b in self.arrows:
            children.setdefault(a, []).append(b)
        for start in filter(children.__contains__, self.no_paths):
            last_edge, reached = dict[str, _Pair](), [start]
            for a in reached:
                fresh = [b for b in children.get(a, ()) if b not in last_edge]
                last_edge.update((b, (a, b)) for b in fresh)
                reached += fresh
            for end in filter(self.no_paths[start].__contains__, reached):
                lines = [
                    k for k, paths in self._paths() if start in paths.left and end in paths.right
                ]
                reason = f"the required edges lead from {quote(start)} to {quote(end)}"
                while edge := last_edge.get(end):
                    lines, end = [*lines, *self.arrows[edge]], edge[0]
                raise Contradiction.between(lines, reason)

    def __add__(self, other: "Knowledge") -> Self:
        return self.from_lines(self.lines + other.lines, self.notes + other.notes)

    def __bool__(self) -> bool:
        return bool(self.lines)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("Knowledge cannot be changed. Build more, and add the two.")

    def _key(self) -> frozenset[Content]:
        return frozenset(line.content for line in self.lines)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Knowledge) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __str__(self) -> str:
        return "".join(f"{line.content}\n" for line in self.lines)

    def __repr__(self) -> str:
        shown = "; ".join(str(line.content) for line in self.lines[:20])
        return f"<Knowledge {shown}{'; ...' if len(self.lines) > 20 else ''}>"


def _links(pairs: Iterable[_Pair], symbol: str, holds: bool) -> list[Content]:
    return [Links((a,), symbol, (b,), holds) for a, b in map(as_pair, pairs)]


def _refuse_unless_knowledge(line: Line) -> None:
    check_names(line.content.variables)
    match line.content:
        case Statement() | Tiers() | NoPath() | Exogenous() | Complete() | Listing("nodes"):
            return
        case Links(symbol="->" | "--") | Links(symbol="<->", holds=False):
            return
    raise InputError(
        f"{line.place}: `{line.content}` belongs in a graph file. Knowledge takes statements, "
        "the edges `->` and `--`, `not a <-> b`, `not a ~> b`, `tiers:`, `nodes:` and `complete`. "
        "Remove the line."
    )
