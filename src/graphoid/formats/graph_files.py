"""Reading and writing graphs in any of the formats."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from graphoid.core.errors import InputError, LimitError, located
from graphoid.core.files import PathLike, read_text, write_file
from graphoid.core.names import as_pair, quote
from graphoid.core.notes import Note
from graphoid.formats import (
    bif,
    bnlearn,
    edge_list,
    gml,
    graphml,
    json_graph,
    tetrad,
    text_graph,
)
from graphoid.formats.braces import dagitty, dagitty_legacy, dot
from graphoid.formats.building import Draft, Unsure, require_room
from graphoid.formats.replacing import check_replaceable
from graphoid.graphs.graph import Graph, Pair, require_graph
from graphoid.graphs.separation import SeparatingGraph


class Format(NamedTuple):
    """``opening`` matches the start of a text, after any comments, only in this format."""

    extensions: tuple[str, ...]
    parse: Callable[[str], Draft]
    write: Callable[[Graph, Unsure], str] | None
    opening: str = "(?!)"


MOST_CHARACTERS = 50_000_000  # room for the most edges in the wordiest format

_NAMED_BLOCK = r'\b\s*+(?:"(?:[^"\\\n]|\\.)*+"|[\w.]*+)\s*+\{'
_DECLARATION = r"(?ms).*?^[ \t]*(kind|nodes?|hidden)[ \t]*:"
_COMMENTS = re.compile(r"(?:\s+|(?:#|//)[^\n]*|/\*.*?\*/)*+", re.DOTALL)

FORMATS = {
    "json": Format((".json",), json_graph.parse, json_graph.write, r'\{\s*"[^"]*"\s*:'),
    "dot": Format((".dot", ".gv"), dot.parse, dot.write, r"(strict\s+)?(di)?graph" + _NAMED_BLOCK),
    "dagitty": Format(
        (".dagitty", ".dag"),
        dagitty.parse,
        dagitty.write,
        rf"(strict\s+)?(p?dag|[mp]ag){_NAMED_BLOCK}|{dagitty_legacy.OPENING}",
    ),
    "tetrad": Format(
        (".tetrad",), tetrad.parse, tetrad.write, r"(?ms).*?^[ \t]*+Graph Nodes:\s*?$"
    ),
    "bnlearn": Format((".bnlearn", ".bn"), bnlearn.parse, bnlearn.write, rf"\[|{bnlearn.QUOTED}"),
    "graphml": Format((".graphml",), graphml.parse, graphml.write, "<"),
    "gml": Format((".gml",), gml.parse, gml.write, gml.OPENING),
    "csv": Format((".csv",), edge_list.parse, edge_list.write, r'"?from"?[,\t]"?to\b'),
    "tsv": Format((".tsv",), edge_list.parse, partial(edge_list.write, delimiter="\t")),
    "bif": Format((".bif",), bif.parse, None, r'network(\s+[\w"][^\n{>,]*)?\s*\{'),
    "text": Format((".txt", ".graph"), text_graph.parse, text_graph.write, _DECLARATION),
}
_BY_EXTENSION = {ending: name for name, form in FORMATS.items() for ending in form.extensions}

WRITTEN_EXTENSIONS = tuple(ending for ending, name in _BY_EXTENSION.items() if FORMATS[name].write)


def read_graph(
    path: PathLike, format: str | None = None, *, kind: str | None = None
) -> SeparatingGraph:
    """Read a graph file, or the graph in a saved result.

    The format follows the extension, and the content where the extension does not settle it.
    ``kind`` overrides the kind that the file states or implies.
    """
    text = read_text(path)
    with located(path):
        return _draft(text, format or format_of_file(path, text)).build(kind)


def read_with_notes(
    path: PathLike, format: str | None = None, *, kind: str | None = None
) -> tuple[SeparatingGraph, Sequence[Note]]:
    """A graph that is to answer questions, and its notes if it is a saved result."""
    text = read_text(path)
    with located(path):
        return parse_with_notes(text, format or format_of_file(path, text), kind=kind)


def parse_with_notes(
    text: str, format: str, *, kind: str | None = None
) -> tuple[SeparatingGraph, Sequence[Note]]:
    """``read_with_notes``, for a file that is already read."""
    draft = _draft(text, format)
    if caveat := draft.caveat(kind):
        raise InputError(caveat)
    return draft.build(kind), draft.notes


def parse_graph(
    text: str, format: str | None = None, *, kind: str | None = None
) -> SeparatingGraph:
    """Read a graph from a string."""
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    return _draft(text, format or format_of_file("", text)).build(kind)


def _draft(text: str, format: str) -> Draft:
    if len(text) > MOST_CHARACTERS and format != "bif":  # whose tables have their own limit
        raise LimitError(
            f"The text has more than {MOST_CHARACTERS:,} characters, which is the limit for a "
            "graph file. Is it a table?"
        )
    try:
        return _format(format).parse(text)
    except RecursionError:
        raise LimitError("The brackets are nested too deeply to read.") from None


def write_graph(
    graph: Graph,
    path: PathLike,
    format: str | None = None,
    *,
    unsure: Iterable[Pair] = (),
    inputs: Iterable[PathLike] = (),
) -> None:
    """Write a graph in the format of the path's extension, atomically and over none of ``inputs``.

    ``unsure`` names the edges whose arrowheads cannot be trusted, which are marked where the
    format can. A format that cannot hold the graph or its names refuses it, and nothing is written.
    """
    with located(path):
        if not (format := format or format_of_name(path)):
            raise InputError(
                f"The extension names no graph format. Use one of {', '.join(WRITTEN_EXTENSIONS)}."
            )
        text = graph_text(graph, format, unsure=unsure)
    check_replaceable(path, inputs)
    write_file(os.path.expanduser(path), text)


def graph_text(graph: Graph, format: str = "text", *, unsure: Iterable[Pair] = ()) -> str:
    """Write a graph as a string, with a mark on the ``unsure`` edges."""
    if not (write := _format(format).write):
        raise InputError(f"The format {format} holds probabilities too, so it is only read.")
    require_graph(graph)
    require_room(len(graph.nodes), "nodes")
    require_room(len(graph.edges), "edges")
    return write(graph, _edges_between(graph, unsure))


def _edges_between(graph: Graph, pairs: Iterable[Pair]) -> Unsure:
    wanted = {frozenset(pair): pair for pair in map(as_pair, pairs)}
    edges = frozenset(edge for edge in graph.edges if frozenset(edge[:2]) in wanted)
    for ends in wanted.keys() - {frozenset(edge[:2]) for edge in edges}:
        a, b = (quote(str(name)) for name in wanted[ends])
        raise InputError(f"There is no edge between {a} and {b} to mark as unsure.")
    return edges


def format_of_name(path: PathLike) -> str | None:
    """The format that a file's extension names. ``sachs.tetrad.txt`` names Tetrad's."""
    name = Path(Path(path).name.lower())
    if name.suffix == ".txt" and Path(name.stem).suffix in (".tetrad", ".dagitty", ".bnlearn"):
        name = Path(name.stem)
    return _BY_EXTENSION.get(name.suffix)


def format_of_file(path: PathLike, text: str) -> str:
    """The format of a text, with its file's name as a hint."""
    named = format_of_name(str(path).lower().removesuffix(".gz"))
    if named and named not in ("text", "dagitty", "dot"):  # those extensions are used loosely
        return named
    body = _COMMENTS.sub("", text, count=1)
    for name, form in FORMATS.items():
        if re.match(form.opening, body, re.IGNORECASE):
            return "dagitty" if (name, named) == ("dot", "dagitty") else name
    if named and named != "text":
        return named
    return "csv" if edge_list.find_header(text) else "text"


def _format(name: str) -> Format:
    if name not in FORMATS:
        raise InputError(
            f"There is no graph format {name!r}. The formats are {', '.join(FORMATS)}. "
            "For a picture or a report, name a file with its extension."
        )
    return FORMATS[name]
