"""An edge list for spreadsheets and data frames, with the columns ``from``, ``to`` and ``type``."""

import csv
import io
import re
from collections.abc import Iterator

from graphoid.core.errors import InputError
from graphoid.core.formulas import guarded, unguarded
from graphoid.formats.building import (
    EDGE_TYPES,
    TYPE_OF,
    Draft,
    Unsure,
    implied_kind,
    marks_of,
    require_names,
)
from graphoid.graphs.graph import Edge, Graph

_ENDS = (("from", "to"), ("source", "target"), ("cause", "effect"), ("parent", "child"))
_TYPES = ("type", "edge", "edge_type", "edge type", "link", "mark")
_HEADER_WITHIN = 20  # lines
_HEADER_CHARACTERS = 1 << 20  # more than those lines hold in any edge list


def parse(text: str) -> Draft:
    """Read the rows below the header. A row with one name is a node. Other columns drop out."""
    if not (found := find_header(text)):
        raise InputError(
            "A graph is expected here, not a table of data, and an edge list needs a header row "
            "with the columns `from` and `to`. An adjacency matrix does not say which way its "
            "edges point: read it with from_adjacency."
        )
    delimiter, header_line, header = found
    ends = next(pair for pair in _ENDS if set(pair) <= set(header))
    columns = [header.index(name) for name in (*ends, *_TYPES) if name in header][:3]
    draft = Draft()
    for number, row in _rows(text, delimiter):
        if number > header_line and [cell.lower() for cell in row] != header:
            if any(row[len(header) :]):
                raise InputError(
                    f"line {number}: The row is longer than the header. "
                    f"Put a name that holds {delimiter!r} in double quotes."
                )
            if len(row) == 1 and row[0]:
                raise InputError(
                    f"line {number}: {row[0][:40]!r} is not an edge. Remove it, or if it is a node "
                    f"without edges, put {delimiter!r} after it."
                )
            _add(draft, number, *(row[at] if at < len(row) else "" for at in columns))
    return draft


def write(graph: Graph, unsure: Unsure, delimiter: str = ",") -> str:
    """Write a row for each edge, then for each node that is hidden or has no edge."""
    require_names(graph, "an edge list", r"\s$", "a space at the end")
    hidden = set(graph.hidden)
    rows: list[tuple[str, ...]] = [("from", "to", "type")]
    rows += [(guarded(a), guarded(b), TYPE_OF[at_a, at_b]) for a, b, at_a, at_b in graph.edges]
    for name in graph.nodes:
        if name in hidden or not graph.adjacent(name):
            rows.append((guarded(name), "", "hidden" if name in hidden else "node"))
    if graph.kind != implied_kind(graph.edges):
        rows.append(("", "", f"kind: {graph.kind}"))
    if unsure:
        flags = ["unsure", *("yes" if edge in unsure else "no" for edge in graph.edges)]
        flags += [""] * (len(rows) - len(flags))
        rows = [(*row, flag) for row, flag in zip(rows, flags, strict=True)]
    # A spreadsheet may split at another delimiter, which would lay bare a formula inside a name.
    risky = any(re.search("[,;]", name) for name in graph.nodes)
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=delimiter,
        lineterminator="\n",
        quoting=csv.QUOTE_ALL if risky else csv.QUOTE_MINIMAL,
    ).writerows(rows)
    return text.getvalue()


def find_header(text: str) -> tuple[str, int, list[str]] | None:
    """The delimiter, the header's line and its cells in lower case. Titles may precede it."""
    for delimiter in ",;\t|":
        for number, line in enumerate(text[:_HEADER_CHARACTERS].split("\n")[:_HEADER_WITHIN], 1):
            cells = [cell.strip().strip('"').lower() for cell in line.split(delimiter)]
            if any(set(pair) <= set(cells) for pair in _ENDS):
                return delimiter, number, cells
    return None


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            yield reader.line_num, [cell.strip() for cell in row]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}. Check the double quotes.") from None


def _add(draft: Draft, number: int, a: str, b: str, word: str = "") -> None:
    names = [unguarded(cell) for cell in (a, b) if cell]
    if len(names) == 2 and (marks := marks_of(word.removeprefix("'") or "directed")):
        draft.add(Edge(names[0], names[1], *marks))
    elif len(names) == 1 and word.lower() in ("", "node", "hidden"):
        draft.describe(names[0], {"hidden": word.lower() == "hidden"})
    elif not names and word.lower().startswith("kind:"):
        draft.kind = word.lower().removeprefix("kind:").strip()
    elif names or word:
        raise InputError(
            f"line {number}: The type {word[:40]!r} does not suit this row. Two names take "
            f"{', '.join(EDGE_TYPES)}; one name takes node or hidden. "
            "If the column means something else, rename it."
        )
