"""The Bayesian Interchange Format, in which networks over categories are exchanged.

The format's own grammar has single words only, but bnlearn and pgmpy write names and levels as they
are, with spaces, brackets and commas. So a list is taken whole, and then split in the way that
gives the declared number of levels, or levels that were declared.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphoid.core.errors import InputError, LimitError, located
from graphoid.core.files import PathLike, read_text
from graphoid.core.names import listed, quote, unknown_name
from graphoid.core.network import MOST_PARENTS, Network
from graphoid.formats.building import Draft
from graphoid.graphs.dag import Dag
from graphoid.graphs.graph import Edge

MOST_CELLS = 10**8  # in all tables together, since one `default` row can fill any number
_ROUNDING = 0.02  # how far from one a row of printed probabilities may add up

_QUOTED = r'(?<!\d)"[^"\n]*"'  # after a digit, the mark stands for inches
_BRACKETED = r"[(\[][^()\[\]]*+[)\]]"
_IGNORED = re.compile(
    rf"""(?P<kept> {_QUOTED} ) | //[^\n]* | /\*.*?\*/ | (?P<unclosed> /\* )
    | (?: (?<=[{{}};\n]) | (?<=\*/) ) [ \t]*+ property \s
      (?: "[^"]*" | \{{[^{{}};]*\}} | [^;{{}}"\n]++ | \n(?!\s*property\s) )*+ ;""",
    re.VERBOSE | re.DOTALL,
)
_TEXT = rf"(?:{_QUOTED}|[^{{}}])*+"  # up to the next brace
_NETWORK = re.compile(rf"network\b{_TEXT}\{{\s*\}}")
_VARIABLE = re.compile(rf"variable\b((?:{_QUOTED}|[^{{}}\n])++)\s*\{{")
_TYPE = re.compile(rf"type\s+discrete\s*\[\s*([0-9]{{1,9}})\s*\]\s*\{{({_TEXT})\}}\s*;?")
_PROBABILITY = re.compile(rf"probability\s*\(({_TEXT})\{{")
_WHOLE_TABLE = re.compile(r"(table|default)\b([^;{}]*+);")
_ROW = re.compile(rf"\(((?>{_QUOTED}|[^{{}}])*?)\)(?![,)])([^;{{}}()\[\]\"]*+);")
_CLOSE = re.compile(r"\}")
_VISIBLE = re.compile(r"\S")
_BAR = re.compile(rf"((?:{_QUOTED}|[^|])*+)\|(.*)", re.DOTALL)
_ITEMS = tuple(
    re.compile(item)
    for item in (
        rf"\s*{_QUOTED}\s*(?=,|\Z)|(?:{_BRACKETED}|[^,])++",  # (0,5], (5, 20], light rain
        rf"(?:{_BRACKETED}|[^,]|,(?=\S))++",  # 1,000, (5, 20]
        r"(?:[^,]|,(?=\S))++",  # [0;5[, ]5,20]
        r"[^,]++",  # a(, b)
        rf"{_QUOTED}|[^\s,]++",  # no commas, as in the format's first version
    )
)
_WORD = re.compile(r'(?:(?!//|/\*)[^\s",;|(){}\[\]])+')


class _Entry(NamedTuple):
    """A line of a table: ``table``, ``default``, or a ``row`` for the levels in ``label``."""

    at: int
    kind: str
    label: str
    numbers: str


class _Block(NamedTuple):
    at: int
    family: str
    entries: list[_Entry]


class _Cursor:
    """A place in the text, from which comments and properties are gone."""

    def __init__(self, text: str) -> None:
        self._text, self.at, self._end = text, 0, 0
        self._text = _IGNORED.sub(self._blanked, text)

    def _blanked(self, found: re.Match[str]) -> str:
        if found["unclosed"]:
            raise self.error("A comment starts here and has no closing */.", found.start())
        return found["kept"] or " " + "\n" * found[0].count("\n")

    def more(self) -> bool:
        found = _VISIBLE.search(self._text, self._end)
        self.at = found.start() if found else len(self._text)
        return bool(found)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        self.more()
        if found := pattern.match(self._text, self.at):
            self._end = found.end()
        return found

    def unexpected(self, wanted: str) -> InputError:
        if not (found := self._text[self.at : self.at + 40].partition("\n")[0]):
            return self.error(
                f"Expected {wanted}, but found the end of the text.", len(self._text.rstrip())
            )
        return self.error(f"Expected {wanted}, but found {found!r}.", self.at)

    def error(self, message: str, at: int) -> InputError:
        line = self._text.count("\n", 0, at) + 1
        return InputError(f"line {line}: {message}")


def read_bif(path: PathLike) -> Network:
    """Read a network with its probability tables from a ``.bif`` or ``.bif.gz`` file."""
    text = read_text(path)
    with located(path):
        return parse_network(text)


def parse(text: str) -> Draft:
    """The graph of a network."""
    network = parse_network(text)
    return Draft([Edge(*pair) for pair in network.edges], list(network.variables))


def parse_network(text: str) -> Network:
    """A network with its tables. Variables and tables may come in any order."""
    cursor = _Cursor(text)
    levels, blocks = _declarations(cursor)
    positions = {name: {v: at for at, v in enumerate(some)} for name, some in levels.items()}
    spellings = {name.casefold(): name for name in levels} | {name: name for name in levels}
    parents: dict[str, tuple[str, ...]] = {}
    tables: dict[str, NDArray[np.float64]] = {}
    cells = 0
    for block in blocks:
        name, *given = _family(cursor, block, spellings)
        if name in tables:
            raise cursor.error(f"The variable {quote(name)} has two tables.", block.at)
        if len(given) > MOST_PARENTS:
            raise LimitError(f"The table of {quote(name)} has over {MOST_PARENTS} parents.")
        axes = [positions[member] for member in (*given, name)]
        if (cells := cells + math.prod(map(len, axes))) > MOST_CELLS:
            raise LimitError(
                f"With that of {quote(name)}, the tables have over {MOST_CELLS:,} cells."
            )
        parents[name], tables[name] = tuple(given), _table(cursor, block, name, axes)
    if lacking := [name for name in levels if name not in tables]:
        raise InputError(f"There is no probability table for {listed(lacking)}.")
    network = Network(levels, parents, tables)
    Dag(network.edges)  # refuses a cycle
    return network


def _declarations(cursor: _Cursor) -> tuple[dict[str, tuple[str, ...]], list[_Block]]:
    levels: dict[str, tuple[str, ...]] = {}
    blocks = []
    while cursor.more():
        if found := cursor.take(_VARIABLE):
            if not (name := _unquoted(found[1])):
                raise cursor.error("The variable has no name.", cursor.at)
            if name in levels:
                raise cursor.error(f"The variable {quote(name)} is declared twice.", cursor.at)
            levels[name] = _levels(cursor)
        elif found := cursor.take(_PROBABILITY):
            blocks.append(_Block(cursor.at, found[1].strip(), list(_entries(cursor))))
        elif not cursor.take(_NETWORK):
            raise cursor.unexpected(
                "'network NAME { }', 'variable NAME {' or 'probability (...) {'"
            )
    if not levels:
        raise InputError("The network has no variables.")
    return levels, blocks


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if text.count('"') == 2 and text[0] == text[-1] == '"' else text


def _readings(text: str) -> Iterator[list[str]]:
    """The ways to split a list, with the likeliest first."""
    for item in _ITEMS:
        yield [_unquoted(each) for each in item.findall(text) if not each.isspace()]


def _levels(cursor: _Cursor) -> tuple[str, ...]:
    if not (found := cursor.take(_TYPE)):
        raise cursor.unexpected("the levels, as in 'type discrete [ 2 ] { no, yes };'")
    count = int(found[1])
    levels = next((each for each in _readings(found[2]) if len(each) == count), [])
    if not levels or len(set(levels)) < count:
        raise cursor.error(
            f"Expected {count} different levels. Put one that has a comma in double quotes.",
            cursor.at,
        )
    if not cursor.take(_CLOSE):
        raise cursor.unexpected("'}'")
    return tuple(levels)


def _entries(cursor: _Cursor) -> Iterator[_Entry]:
    while not cursor.take(_CLOSE):
        if found := cursor.take(_ROW):
            yield _Entry(cursor.at, "row", found[1], found[2])
        elif found := cursor.take(_WHOLE_TABLE):
            yield _Entry(cursor.at, found[1], "", found[2])
        else:
            raise cursor.unexpected("'}' or a row, as in '(yes) 0.2, 0.8;' or 'table 0.2, 0.8;'")


def _family(cursor: _Cursor, block: _Block, spellings: Mapping[str, str]) -> list[str]:
    """A variable and its parents. As in pgmpy, their case may differ from the declaration's."""
    text = block.family.removesuffix(")")
    if bar := _BAR.fullmatch(text):
        readings = [[_unquoted(bar[1]), *parents] for parents in _readings(bar[2])]
    else:
        readings = [[_unquoted(text)], *_readings(text)]
    unknown = []
    for words in readings:
        unknown.append([word for word in words if word.casefold() not in spellings])
        if not unknown[-1]:
            family = [spellings.get(word) or spellings[word.casefold()] for word in words]
            if not family or len(set(family)) < len(family) or text == block.family:
                raise cursor.error("Expected ( variable | parents ), each named once.", block.at)
            return family
    raise cursor.error(str(unknown_name(unknown[0][0], spellings.values())), block.at)


def _table(
    cursor: _Cursor, block: _Block, name: str, axes: Sequence[Mapping[str, int]]
) -> NDArray[np.float64]:
    *shape, width = map(len, axes)
    rows = np.empty((math.prod(shape), width))
    filled, default = np.zeros(len(rows), np.bool_), None
    for entry in block.entries:
        numbers = _probabilities(cursor, entry, rows.size if entry.kind == "table" else width)
        if entry.kind == "table":  # the variable's own level changes slowest
            repeated = bool(filled.any())
            rows[:], filled[:] = np.reshape(numbers, (width, -1)).T, True
        elif entry.kind == "default":
            repeated, default = default is not None, numbers
        else:
            at = _row_number(cursor, entry, name, axes[:-1])
            repeated = filled[at]
            rows[at], filled[at] = numbers, True
        if repeated:
            raise cursor.error(f"The table of {quote(name)} has this row twice.", entry.at)
    if not filled.all():
        if default is None:
            message = f"The table of {quote(name)} lacks a row. Add it, or a default."
            raise cursor.error(message, block.at)
        np.copyto(rows, default, where=~filled[:, None])
    totals = rows.sum(axis=1, keepdims=True)
    if totals.min() < 1 - _ROUNDING or totals.max() > 1 + _ROUNDING:
        raise cursor.error(f"A row in the table of {quote(name)} does not add up to 1.", block.at)
    rows /= totals
    return rows.reshape(*shape, width)


def _row_number(
    cursor: _Cursor, entry: _Entry, name: str, axes: Sequence[Mapping[str, int]]
) -> int:
    for levels in _readings(entry.label):
        if len(levels) == len(axes) and all(v in a for v, a in zip(levels, axes, strict=True)):
            number = 0
            for level, axis in zip(levels, axes, strict=True):
                number = number * len(axis) + axis[level]
            return number
    raise cursor.error(
        f"Expected one level of each parent of {quote(name)}, but found {entry.label[:60]!r}.",
        entry.at,
    )


def _probabilities(cursor: _Cursor, entry: _Entry, count: int) -> list[float]:
    try:
        numbers = list(map(float, entry.numbers.replace(",", " ").split()))
    except ValueError:
        numbers = []
    if len(numbers) != count or not all(0 <= number <= 1 for number in numbers):
        raise cursor.error(f"Expected {count:,} probabilities, each from 0 to 1.", entry.at)
    return numbers


def network_text(network: Network) -> str:
    """Write a network whose variables all have tables, in the layout that bnlearn uses."""
    if others := [name for name in network.variables if name not in network.tables]:
        raise InputError(
            f"BIF holds only tables of probabilities, and there are none for {listed(others)}. "
            "Save the network as .json."
        )
    levels = {name: list(map(_written, some)) for name, some in network.levels.items()}
    lines = ["network unknown {", "}"]
    for name, some in levels.items():
        declared = f"  type discrete [ {len(some)} ] {{ {', '.join(some)} }};"
        lines += [f"variable {_written(name)} {{", declared, "}"]
    for name, some in levels.items():
        parents = network.parents[name]
        given = " | " * bool(parents) + ", ".join(map(_written, parents))
        lines.append(f"probability ( {_written(name)}{given} ) {{")
        rows = network.tables[name].reshape(-1, len(some)).tolist()
        for label, row in zip(product(*(levels[v] for v in parents)), rows, strict=True):
            start = f"({', '.join(label)})" if parents else "table"
            lines.append(f"  {start} {', '.join(map(repr, row))};")
        lines.append("}")
    return "\n".join(lines) + "\n"


def _written(text: str) -> str:
    if '"' in text or not text.isprintable():
        raise InputError(f"BIF cannot hold the name {quote(text)}. Save the network as .json.")
    return text if _WORD.fullmatch(text) and text != "property" else f'"{text}"'
