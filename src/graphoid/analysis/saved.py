"""Loading a saved result."""

from collections.abc import Mapping
from typing import Any

from graphoid.analysis.result import Result
from graphoid.core.errors import InputError, located
from graphoid.core.files import PathLike, read_text
from graphoid.formats import json_graph
from graphoid.formats.graph_files import format_of_file, parse_graph, parse_with_notes
from graphoid.graphs.separation import SeparatingGraph
from graphoid.results.serial import record_from


def read_result(path: PathLike) -> Result:
    """Load a result that was saved as JSON."""
    if not isinstance(result := read_saved(path, "json"), Result):
        raise InputError(f"{path}: This is a graph, not a saved result. Load it with read_graph.")
    return result


def read_saved(
    path: PathLike, format: str | None = None, *, kind: str | None = None
) -> Result | SeparatingGraph:
    """Load a whole result if the file holds one, and otherwise its graph."""
    text = read_text(path)
    with located(path):
        format = format or format_of_file(path, text)
        if format != "json" or "fit" not in (document := json_graph.load(text)):
            return parse_graph(text, format, kind=kind)
        return _result(document, json_graph.from_document(document).build(kind), kind)


def read_for_questions(path: PathLike) -> Result | SeparatingGraph:
    """``read_saved``, but a graph that would give misleading answers is refused."""
    text = read_text(path)
    with located(path):
        graph, _ = parse_with_notes(text, format := format_of_file(path, text))
        if format != "json" or "fit" not in (document := json_graph.load(text)):
            return graph
        return _result(document, graph, None)


def _result(document: Mapping[str, Any], graph: SeparatingGraph, kind: str | None) -> Result:
    result: Result = record_from(Result, document, "", graph=graph)
    pairs = [edge[:2] for edge in graph.edges]
    if not kind and [(e.a, e.b) for e in result.evidence] not in ([], pairs):
        raise InputError('The edges have changed since the result was saved. Remove "evidence".')
    _check_names(result)
    return result


def _check_names(result: Result) -> None:
    """Refuse a link between variables that the graph lacks, and a path that is no text."""
    for key in "faint", "alternatives":
        for at, link in enumerate(getattr(result, key)):
            if link.a == link.b or not {link.a, link.b} <= result.graph.index.keys():
                raise InputError(f"{key}[{at}] must join two of the nodes. Save the result again.")
    for key in "data", "knowledge":
        if not isinstance(result.settings.get(key), str | None):
            raise InputError(f"settings.{key} must be a path. Save the result again.")
