"""A graph as JSON. A saved result is the same object with more keys."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from graphoid.core.errors import InputError
from graphoid.core.notes import Note
from graphoid.formats.building import EDGE_TYPES, Draft, Unsure, require_room
from graphoid.graphs.graph import Edge, Graph

FORMAT = 1


def parse(text: str) -> Draft:
    """Read a saved graph, or the graph of a saved result."""
    notes = _notes(document := load(text))
    if any(note.code in ("open-pairs", "open-collider") for note in notes):
        raise InputError(
            "This result leaves questions open, so its graph would claim more than is known. "
            "Answer the questions first, or ask the statements themselves with `graphoid prove`."
        )
    return replace(from_document(document), notes=notes)


def write(graph: Graph, unsure: Unsure) -> str:
    """Write a graph."""
    marked = {"unsure": [edge[:2] for edge in sorted(unsure)]} if unsure else {}
    return dump(to_document(graph) | marked)


def to_document(graph: Graph) -> dict[str, Any]:
    """The keys that describe a graph."""
    document = {"format": FORMAT, "kind": graph.kind, "nodes": graph.nodes, "hidden": graph.hidden}
    return document | {
        key: [edge[:2] for edge in graph.edges if edge[2:] == marks]
        for key, marks in EDGE_TYPES.items()
    }


def from_document(document: Mapping[str, Any]) -> Draft:
    """The graph that the keys describe."""
    if document.get("kind") == "network":
        return _of_network(document.get("variables"))
    edges: list[Edge] = []
    for key, marks in EDGE_TYPES.items():
        pairs = document.get(key, [])
        if not isinstance(pairs, list) or not all(_are_names(p) and len(p) == 2 for p in pairs):
            raise InputError(f'"{key}" must be a list of pairs of names, like [["rain", "wet"]].')
        require_room(len(edges) + len(pairs), "edges")
        edges += [Edge(a, b, *marks) for a, b in pairs]
    nodes, hidden, kind = document.get("nodes"), document.get("hidden", []), document.get("kind")
    if not _are_names(nodes) or not _are_names(hidden):
        raise InputError('"nodes" and "hidden" must be lists of names.')
    require_room(len(nodes or []) + len(hidden), "nodes")
    return Draft(edges, nodes or [], hidden, str(kind) if kind else None)


def _of_network(records: Any) -> Draft:
    """The DAG of a saved network, as BIF gives it too."""
    if not isinstance(records, list) or not all(
        isinstance(each, dict)
        and _are_names([each.get("name")])
        and _are_names(each.get("parents"))
        for each in records
    ):
        raise InputError('Each of a network\'s "variables" must have a "name" and "parents".')
    if any(each.get("unsure") for each in records):
        raise InputError(
            "This network assumes directions that its graph left open, so its arrows would claim "
            "more than is known. Use the graph or the result that it was fitted to, or ask the "
            "network with `graphoid whatif` or read_network."
        )
    require_room(len(records), "nodes")
    require_room(sum(len(each["parents"]) for each in records), "edges")
    edges = [Edge(parent, each["name"]) for each in records for parent in each["parents"]]
    return Draft(edges, [each["name"] for each in records], kind="dag")


def load(text: str) -> dict[str, Any]:
    """Parse one of our JSON files, and check that this version can read it."""
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: This is not valid JSON: {error.msg}.") from None
    except (RecursionError, ValueError):
        document = None
    version = document.get("format") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise InputError(
            f'This is not graphoid\'s JSON, which is an object with "format": {FORMAT}.'
        )
    if version > FORMAT:
        raise InputError(
            f"This file has format {version}, and this version of graphoid reads format {FORMAT}. "
            "Upgrade graphoid."
        )
    return dict(document)


def dump(document: Mapping[str, Any]) -> str:
    """Write strict JSON with a line for each key, edge and record, so that files diff well."""
    lines = []
    for key, value in document.items():
        if isinstance(value, list) and value and not isinstance(value[0], str):
            text = "[\n" + ",\n".join(f"    {_compact(item)}" for item in value) + "\n  ]"
        else:
            text = _compact(value)
        lines.append(f"  {_compact(key)}: {text}")
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _compact(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    return text if text.isprintable() else json.dumps(value)


def _are_names(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)


def _notes(document: Mapping[str, Any]) -> list[Note]:
    """The notes of a saved result, as far as they are well formed."""
    notes = document.get("notes")
    return [
        Note(str(note.get("code")), str(note.get("text")), tuple(note.get("names", ())))
        for note in (notes if isinstance(notes, list) else ())
        if isinstance(note, dict) and _are_names(note.get("names", []))
    ]
