"""Reading knowledge files: the text language, or Tetrad's format."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from graphoid.core.errors import InputError
from graphoid.core.files import PathLike, read_text
from graphoid.core.knowledge import Knowledge
from graphoid.core.language import parse_lines, split_lines
from graphoid.core.lines import Line, Links, Listing, Tiers, place_of
from graphoid.core.notes import Note

_HEADER = "/knowledge"
_SECTIONS = ("addtemporal", "forbiddirect", "requiredirect", "forbiddengroup", "requiredgroup")
_WORD = re.compile(r'"([^"]+)"|(\S+)')
_TIER = re.compile(r"(\d{1,9})([*-]*)")


class _Row(NamedTuple):
    """The words on one line of a Tetrad file."""

    words: tuple[str, ...]
    number: int
    source: str

    def error(self, message: str) -> InputError:
        return InputError(f"{place_of(self.number, self.source)}: {message}")

    def saying(self, content: Links | Tiers | Listing) -> Line:
        return Line(content, self.number, self.source)


def read_knowledge(path: PathLike) -> Knowledge:
    """Read a knowledge file. Its content tells whether it is Tetrad's."""
    text, source = read_text(path), str(path)
    rows = [
        _Row(tuple(quoted or bare for quoted, bare in _WORD.findall(line)), number, source)
        for number, line in enumerate(split_lines(text), 1)
        if line.strip() and not line.lstrip().startswith(("//", "#"))
    ]
    lines = list(_tetrad_lines(rows) if rows and _heading(rows[0]) else parse_lines(text, source))
    empty = Note("empty-knowledge", f"{source} states nothing, so no knowledge from it was used.")
    return Knowledge.from_lines(lines, [] if lines else [empty])


def _heading(row: _Row) -> str | None:
    word = row.words[0].lower()
    return word if len(row.words) == 1 and word in (_HEADER, *_SECTIONS) else None


def _tetrad_lines(rows: list[_Row]) -> Iterator[Line]:
    sections: dict[str, list[_Row]] = {name: [] for name in (_HEADER, *_SECTIONS)}
    current = _HEADER
    for row in rows:
        if heading := _heading(row):
            current = heading
        elif current == _HEADER:
            raise row.error(f"Expected a section: {', '.join(_SECTIONS)}.")
        else:
            sections[current].append(row)
    yield from _tiers(sections["addtemporal"])
    yield from _direct(sections["forbiddirect"], holds=False)
    yield from _direct(sections["requiredirect"], holds=True)
    yield from _groups(sections["forbiddengroup"], holds=False)
    yield from _groups(sections["requiredgroup"], holds=True)


def _direct(rows: list[_Row], holds: bool) -> Iterator[Line]:
    for row in rows:
        if len(row.words) != 2:
            raise row.error(
                f"Expected two names, the cause and the effect, but found {len(row.words)}. "
                "A name with spaces goes in double quotes."
            )
        yield row.saying(Links(row.words[:1], "->", row.words[1:], holds))


def _groups(rows: list[_Row], holds: bool) -> Iterator[Line]:
    if len(rows) % 2:
        raise rows[-1].error("A group takes two lines, causes and then effects. Add the second.")
    for causes, effects in zip(rows[::2], rows[1::2], strict=True):
        yield causes.saying(Links(causes.words, "->", effects.words, holds))


def _tiers(rows: list[_Row]) -> Iterator[Line]:
    """One ``tiers`` line, placed at the first tier, after a line for each tier's own names."""
    marked = sorted((*_tier_mark(row), row) for row in rows)
    tiers = [list(same) for _, same in groupby(marked, key=lambda tier: tier[0])]
    names = [tuple(dict.fromkeys(n for *_, row in same for n in row.words[1:])) for same in tiers]
    for position, same in enumerate(tiers):
        own, distant = names[position], sum(names[position + 2 :], ())
        for _, marks, row in same:
            if row.words[1:]:  # so that a misspelt name is reported on its own line
                yield row.saying(Listing("nodes", row.words[1:]))
            if "*" in marks and own:
                yield row.saying(Links(own, "--", own, holds=False))
            if "-" in marks and own and distant:
                yield row.saying(Links(own, "->", distant, holds=False))
    if len(filled := tuple(filter(None, names))) > 1:
        yield rows[0].saying(Tiers(filled))


def _tier_mark(row: _Row) -> tuple[int, str]:
    if mark := _TIER.fullmatch(row.words[0]):
        return int(mark[1]), mark[2]
    raise row.error(
        f"Expected a tier's number, as in `1 age sex`, or a section ({', '.join(_SECTIONS)}), "
        f"but found {row.words[0]!r}."
    )
