"""Matching the names in knowledge to the names of a table or a graph."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from graphoid.core.errors import InputError
from graphoid.core.lines import Content, Exogenous, Line, Links, Listing, NoPath, Tiers
from graphoid.core.names import listed, quote, unknown_name
from graphoid.core.notes import Note
from graphoid.core.statement import Statement


def _folded(name: str) -> str:
    """A name without its letter case, and with the dots that Tetrad writes for spaces."""
    return unicodedata.normalize("NFC", name.casefold()).replace(" ", ".")


class Matcher:
    """Rewrites lines in the known names. An unknown name with ``*`` in it is a wildcard."""

    def __init__(self, known: Iterable[str], notes: Iterable[Note] = ()) -> None:
        self._known = frozenset(known)
        self._set_aside: dict[str, Note] = {}
        for note in notes:
            for name in set(note.names) - self._known:
                self._set_aside.setdefault(_folded(name), note)
        self._alike: dict[str, list[str]] = {}
        for name in sorted(self._known):
            self._alike.setdefault(_folded(name), []).append(name)
        self._respelt: dict[str, str] = {}

    def line(self, line: Line) -> list[Line]:
        """The line in the known names. A name that fits none, or several, is an error."""
        try:
            return [line._replace(content=content) for content in self._contents(line.content)]
        except InputError as error:
            raise InputError(f"{line.place}: {error}") from None

    def notes(self) -> tuple[Note, ...]:
        """A note for each name so far that was matched to another spelling."""
        return tuple(
            Note("name-matched", f"{quote(a)} in the knowledge was read as {quote(b)}.", (b,))
            for a, b in sorted(self._respelt.items())
        )

    def _contents(self, content: Content) -> list[Content]:
        if isinstance(content, Statement) or (isinstance(content, Links) and content.holds):
            for name in content.variables:
                if note := self._reason_unused(name):
                    raise InputError(f"{quote(name)} is not used. {note}")
        match content:
            case Statement(x=x, y=y, given=given, holds=holds):
                x, y, given = self.sides([x, y, given])
                return [Statement(x, y, given, holds)]
            case Tiers(groups):
                return [Tiers(self.sides(groups))]
            case NoPath(left, right):
                return [NoPath(self._names(left), self._names(right))]
            case Listing() | Exogenous():
                return [replace(content, variables=self._names(content.variables))]
            case Links(left, symbol, right, holds):
                sources, targets = self._names(left), self._names(right)
                if holds and any(map(self._is_wildcard, left + right)):
                    others = ((a, tuple(b for b in targets if b != a)) for a in sources)
                    return [Links((a,), symbol, rest) for a, rest in others]
                return [Links(sources, symbol, targets, holds)]
        return [content]

    def sides(self, sides: Collection[tuple[str, ...]]) -> tuple[tuple[str, ...], ...]:
        """Match the parts of one line. A wildcard leaves out what the line names in full."""
        spelt = set(self._names(n for side in sides for n in side if not self._is_wildcard(n)))
        return tuple(self._names(side, spelt) for side in sides)

    def _names(self, names: Iterable[str], spelt: Collection[str] = ()) -> tuple[str, ...]:
        found: list[str] = []
        for name in names:
            if self._is_wildcard(name):
                found += [match for match in self._expanded(name) if match not in spelt]
            elif not self._reason_unused(name):
                found.append(self._one(name))
        return tuple(dict.fromkeys(found))

    def _reason_unused(self, name: str) -> Note | None:
        return None if self.alike(name) else self._set_aside.get(_folded(name))

    def _is_wildcard(self, name: str) -> bool:
        return "*" in name and not self.alike(name)

    def _expanded(self, wildcard: str) -> list[str]:
        pattern = ".*".join(map(re.escape, re.split(r"\*+", wildcard)))
        for flags in (re.DOTALL, re.DOTALL | re.IGNORECASE):
            if found := sorted(filter(re.compile(pattern, flags).fullmatch, self._known)):
                return found
        raise unknown_name(wildcard, self._known)

    def alike(self, name: str) -> list[str]:
        """The known names that differ from this one in spelling at most."""
        return self._alike.get(_folded(name), [])

    def _one(self, name: str) -> str:
        if name in self._known:
            return name
        alike = self.alike(name)
        if not alike:
            raise unknown_name(name, self._known)
        if len(alike) > 1:
            raise InputError(f"{quote(name)} fits {listed(alike)}. Write one of them exactly.")
        self._respelt[name] = alike[0]
        return alike[0]


def for_originals(content: Content, originals: Mapping[str, str]) -> Iterator[Content]:
    """What a line rules out for the originals of its copies, in parts that can fail separately."""

    def renamed(names: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(originals.get(name, name) for name in names))

    match content:
        case Links(left, _, right, False) | NoPath(left, right):
            pairs = ((a, b) for a in left for b in right if a in originals or b in originals)
            for pair in dict.fromkeys(map(renamed, pairs)):
                if pair[1:]:
                    yield replace(content, left=pair[:1], right=pair[1:])
        case Exogenous(names):
            yield from (Exogenous((originals[name],)) for name in names if name in originals)
        case Tiers(groups):
            placed, tiers = set(content.variables), []
            for group in groups:
                new = [name for name in renamed(group) if name not in placed]
                placed.update(new)
                tiers.append((*group, *new))
            yield Tiers(tuple(tiers))
