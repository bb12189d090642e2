"""The Bayesian Interchange Format, in which benchmark networks are published. It is only read."""

import math
import re

import numpy as np
from numpy.typing import NDArray

from graphoid.core.errors import InputError, LimitError, located
from graphoid.core.files import PathLike, read_text
from graphoid.core.names import listed, quote, unknown_name
from graphoid.core.network import Network
from graphoid.formats.building import Draft
from graphoid.formats.tokens import Tokens
from graphoid.graphs.dag import Dag
from graphoid.graphs.graph import Edge

MOST_CELLS = 10**8  # in one table
_ROUNDING = 0.02  # how far from one a row of printed probabilities may add up

_TOKEN = re.compile(
    r"""//[^\n]* | /\*.*?\*/ | ,
    | (?<![^\s{;]) property \s (?: "[^"]*" | [^;{}"] )* ;
    | (?P<token> "[^"]*" | [^\s,;|(){}\[\]]+ | \S )""",
    re.VERBOSE | re.DOTALL,
)


def read_bif(path: PathLike) -> Network:
    """Read a network with its probability tables from a ``.bif`` or ``.bif.gz`` file."""
    text = read_text(path)
    with located(path):
        return _network(text)


def parse(text: str) -> Draft:
    """The graph of a network."""
    network = _network(text)
    return Draft([Edge(*pair) for pair in network.edges], list(network.variables))


def _network(text: str) -> Network:
    tokens = Tokens(text, _TOKEN)
    levels: dict[str, tuple[str, ...]] = {}
    parents: dict[str, tuple[str, ...]] = {}
    tables: dict[str, NDArray[np.float64]] = {}
    while tokens.peek():
        if tokens.skip("network"):
            while tokens.take() != "}":
                pass
        elif tokens.skip("variable"):
            if (name := tokens.take().strip('"')) in levels:
                raise tokens.error(f"The variable {quote(name)} is declared twice.")
            levels[name] = _levels(tokens)
        elif tokens.skip("probability"):
            name, *given = _family(tokens, levels)
            if name in tables:
                raise tokens.error(f"The variable {quote(name)} has two tables.")
            parents[name] = tuple(given)
            tables[name] = _table(tokens, name, [levels[v] for v in (*given, name)])
        else:
            raise tokens.unexpected("'network', 'variable' or 'probability'")
    if not levels:
        raise InputError("The network has no variables.")
    if lacking := [name for name in levels if name not in tables]:
        raise InputError(f"There is no probability table for {listed(lacking)}.")
    network = Network(levels, parents, tables)
    Dag(network.edges)  # refuses a cycle
    return network


def _words(tokens: Tokens, end: str) -> list[str]:
    words = []
    while not tokens.skip(end):
        if tokens.peek() in ("{", "}", ";"):
            raise tokens.unexpected(repr(end))
        if (word := tokens.take()) != "|":
            words.append(word.strip('"'))
    return words


def _levels(tokens: Tokens) -> tuple[str, ...]:
    for token in ("{", "type", "discrete", "["):
        tokens.expect(token)
    count = _words(tokens, "]")
    tokens.expect("{")
    levels = _words(tokens, "}")
    if not levels or count != [str(len(set(levels)))] or len(set(levels)) < len(levels):
        raise tokens.error(f"Expected {listed(count)} different levels, each a single word.")
    tokens.skip(";")
    tokens.expect("}")
    return tuple(levels)


def _family(tokens: Tokens, levels: dict[str, tuple[str, ...]]) -> list[str]:
    tokens.expect("(")
    family = _words(tokens, ")")
    if not family or len(set(family)) < len(family):
        raise tokens.error("Expected a variable and then its parents, each named once.")
    for name in family:
        if name not in levels:
            raise tokens.error(str(unknown_name(name, levels)))
    return family


def _table(tokens: Tokens, name: str, axes: list[tuple[str, ...]]) -> NDArray[np.float64]:
    shape = [len(levels) for levels in axes]
    if math.prod(shape) > MOST_CELLS:
        raise LimitError(f"The table of {quote(name)} has over {MOST_CELLS:,} cells.")
    table = np.full(shape, np.nan)
    tokens.expect("{")
    while not tokens.skip("}"):
        if tokens.skip("table"):  # the variable's own level changes slowest
            flat = _probabilities(tokens, table.size)
            table[...] = np.moveaxis(flat.reshape(shape[-1], *shape[:-1]), 0, -1)
        elif tokens.skip("default"):
            table = np.where(np.isnan(table), _probabilities(tokens, shape[-1]), table)
        else:
            tokens.expect("(")
            row = _words(tokens, ")")
            try:
                at = tuple(axis.index(level) for axis, level in zip(axes[:-1], row, strict=True))
            except ValueError:
                raise tokens.error(
                    f"Expected one level of each parent of {quote(name)}, but found {listed(row)}."
                ) from None
            table[at] = _probabilities(tokens, shape[-1])
    totals = table.sum(axis=-1, keepdims=True)
    if np.isnan(totals).any():
        raise tokens.error(f"The table of {quote(name)} lacks a row. Add it, or a default.")
    if abs(totals - 1).max() > _ROUNDING:
        raise tokens.error(f"A row in the table of {quote(name)} does not add up to 1.")
    table /= totals
    return table


def _probabilities(tokens: Tokens, count: int) -> NDArray[np.float64]:
    words = _words(tokens, ";")
    problem = f"Expected {count:,} probabilities, each from 0 to 1."
    try:
        values = [float(word) for word in words]
    except ValueError:
        raise tokens.error(problem) from None
    if len(values) != count or not all(0 <= value <= 1 for value in values):
        raise tokens.error(problem)
    return np.array(values)
