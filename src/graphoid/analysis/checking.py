"""``check``: does a table contradict a graph, and which of its edges does it not need?"""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from graphoid.analysis.result import Result
from graphoid.core._runtime.threads import single_threaded_blas
from graphoid.core.errors import InputError
from graphoid.core.files import PathLike
from graphoid.core.knowledge import Knowledge
from graphoid.core.matching import Matcher
from graphoid.core.names import listed, quote
from graphoid.core.notes import Note
from graphoid.diagnostics.edge_support import unneeded_edges
from graphoid.diagnostics.fit import Fit
from graphoid.diagnostics.fit_check import examine
from graphoid.diagnostics.latent_fit import better_scale, examine_latent, is_latent_tree
from graphoid.graphs.graph import Edge, not_a_graph
from graphoid.graphs.separation import SeparatingGraph
from graphoid.stats.preparation import prepare
from graphoid.stats.preprocess.treatment import treatment_notes
from graphoid.tables.reading import read_table
from graphoid.tables.table import Covariance, Table


@single_threaded_blas
def check(graph: SeparatingGraph | Result | PathLike, data: Any, **reading: Any) -> Fit:
    """Test the independences that a graph implies.

    ``graph`` is a graph of any kind, a result, or the path of either. Its hidden nodes are never
    read from the table, even if a column has the same name. ``data`` and ``reading`` are as for
    ``read_table``. Columns that the graph does not name are left out, with a note.
    """
    earlier: Sequence[Note] = graph.notes if isinstance(graph, Result) else ()
    if isinstance(graph, str | os.PathLike):
        from graphoid.formats.graph_files import read_with_notes

        graph, earlier = read_with_notes(graph)
    if isinstance(graph, Result) and graph.questions:
        raise InputError("This result leaves questions open, so it has no whole graph to check.")
    graph = graph.graph if isinstance(graph, Result) else graph
    if not isinstance(graph, SeparatingGraph):
        raise not_a_graph(graph, "a graph, then a table")
    table = read_table(data, **reading)
    graph, notes = _in_table_names(graph, table)
    if extra := sorted(set(table.names).difference(graph.variables)):
        text = (
            f"The graph has no measured variable for {listed(extra)}, so the check left them out."
        )
        notes.append(Note("unused-columns", text, tuple(extra)))

    linked = {name for edge in graph.edges for name in edge[:2]}
    # What a result set aside as a copy or a sum comes after the columns that it was traced to.
    traced = [(a, b) for note in earlier for b in note.set_aside for a in note.names if a != b]
    sample = prepare(table, only=graph.variables, needed=linked, known=Knowledge(required=traced))
    fit = examine(graph, sample).fit
    if graph.hidden and not (fit.tested and graph.directed) and is_latent_tree(graph, sample):
        fit = examine_latent(graph, sample := better_scale(graph, sample))
        text = (
            "The hidden nodes were tested by the pattern of correlations, which assumes straight "
            "relations, or hidden categories with as many levels as the columns."
        )
        notes.append(Note("latent-check", text))
    notes += [*sample.notes, *treatment_notes(sample), *fit.notes]
    return replace(fit, unneeded=unneeded_edges(graph, sample), notes=tuple(notes))


def _in_table_names(
    graph: SeparatingGraph, table: Table | Covariance
) -> tuple[SeparatingGraph, list[Note]]:
    """Match names that are spelt alike, and refuse those that match nothing."""
    columns, renamed, unmatched = set(table.names), dict[str, str](), []
    spare = sorted(columns.difference(graph.nodes))
    matcher = Matcher(spare)
    for name in graph.variables:
        if name not in columns:
            alike = matcher.alike(name)
            if len(alike) == 1 and alike[0] not in renamed.values():
                renamed[name] = alike[0]
            else:
                unmatched.append(name)
    if unmatched:
        left = [column for column in spare if column not in renamed.values()]
        message = f"The table has no usable column for {listed(unmatched, 30)}."
        message += f" The graph has no node for {listed(left, 30)}." if left else ""
        message += "".join(f" {note}" for note in table.notes if set(note.names) & set(unmatched))
        raise InputError(f"{message} Rename them to match, or mark unmeasured nodes as hidden.")
    if not renamed:
        return graph, []
    new = {name: renamed.get(name, name) for name in graph.nodes}
    edges = (Edge(new[a], new[b], *marks) for a, b, *marks in graph.edges)
    pairs = "; ".join(f"{quote(old)} as {quote(name)}" for old, name in renamed.items())
    note = Note(
        "letter-case",
        f"The graph's names were read as the table's: {pairs}.",
        tuple(renamed.values()),
    )
    return type(graph).from_edges(edges, new.values(), graph.hidden), [note]
