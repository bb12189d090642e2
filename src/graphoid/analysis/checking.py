"""``check``: does a table contradict a graph, and which of its edges does it not need?"""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from graphoid.analysis.designs.given import lags_for, past_among
from graphoid.analysis.designs.pipeline import check_given
from graphoid.analysis.from_table import sized_for
from graphoid.analysis.options import checked_lags
from graphoid.analysis.result import Result
from graphoid.core._runtime.threads import single_threaded_blas
from graphoid.core.errors import InputError
from graphoid.core.files import PathLike
from graphoid.core.knowledge import Knowledge
from graphoid.core.lags import unlagged
from graphoid.core.matching import Matcher
from graphoid.core.names import listed, quote
from graphoid.core.notes import Note, source_links
from graphoid.diagnostics.edge_support import unneeded_edges
from graphoid.diagnostics.fit import Fit
from graphoid.diagnostics.fit_check import examine
from graphoid.diagnostics.latent_fit import better_scale, examine_latent, is_latent_tree
from graphoid.graphs.graph import Edge, not_a_graph
from graphoid.graphs.separation import SeparatingGraph
from graphoid.stats.designs.study import study_for
from graphoid.stats.preparation import statistics_of
from graphoid.stats.preprocess.treatment import treatment_notes
from graphoid.stats.sufficient.statistics import EM_STEPS, Statistics
from graphoid.tables.reading import read_requested
from graphoid.tables.request import ROW_OPTIONS, ReadOptions, Request, option
from graphoid.tables.table import Covariance, Table


@single_threaded_blas
def check(
    graph: SeparatingGraph | Result | PathLike,
    data: Any,
    *,
    lags: int | None = None,
    **reading: Unpack[ReadOptions],
) -> Fit:
    """Test the independences that a graph implies.

    ``graph`` is a graph of any kind, a result, or the path of either. Its hidden nodes are never
    read from the table, even if a column has the same name. ``data`` and ``reading`` are as for
    ``read_table``. Columns that the graph does not name are left out, with a note. With
    ``time``, ``lags`` is how far back to look for causes that the graph lacks. A result is checked
    with the regime, time, group and weights that it was learned with.
    """
    earlier: Sequence[Note] = graph.notes if isinstance(graph, Result) else ()
    request, lags = Request.of(reading, ["lags"]), checked_lags(lags)
    if isinstance(graph, Result) and not isinstance(data, Table | Covariance):
        used = {role: graph.settings.get(role) for role in ROW_OPTIONS if role != "counts"}
        request = Request.of(used | request.settings())
    if isinstance(graph, str | os.PathLike):
        from graphoid.formats.graph_files import read_with_notes

        graph, earlier = read_with_notes(graph)
    if isinstance(graph, Result) and graph.questions:
        raise InputError("This result leaves questions open, so it has no whole graph to check.")
    graph = graph.graph if isinstance(graph, Result) else graph
    if not isinstance(graph, SeparatingGraph):
        raise not_a_graph(graph, "a graph, then a table")
    table = read_requested(data, request)
    past = past_among(graph.variables, table)
    graph, notes = _in_table_names(graph, table, past)
    if extra := sorted(set(table.names).difference(graph.variables)):
        text = (
            f"The graph has no measured variable for {listed(extra)}, so the check left them out."
        )
        notes.append(Note("unused-columns", text, tuple(extra)))

    linked = {name for edge in graph.edges for name in edge[:2]}
    # What a result set aside as a copy or a sum comes after the columns that it was traced to.
    known = Knowledge(required=source_links(earlier))
    with sized_for(table):
        only = {*graph.variables, *(unlagged(name)[0] for name in past)}
        plain = statistics_of(table, only=only, needed=linked, known=known)
        study = study_for(plain, lags, least_lags=lags_for(past, lags))
        statistics = _with_every_row(study.statistics if study else plain, graph)
        notes += [*plain.dataset.notes, *(study.notes if study else ())]
        if study and statistics.dataset.given:
            fit = check_given(graph, study, statistics)
            return replace(fit, notes=(*notes, *treatment_notes(plain), *fit.notes))
        fit = examine(graph, statistics).fit
        is_latent = graph.hidden and not (fit.tested and graph.directed)
        if is_latent and is_latent_tree(graph, statistics):
            fit = examine_latent(graph, statistics := better_scale(graph, statistics))
            text = (
                "The hidden nodes were tested by the pattern of correlations, which assumes "
                "straight relations, or hidden categories with as many levels as the columns."
            )
            notes.append(Note("latent-check", text))
        notes += [*treatment_notes(plain if study else statistics), *fit.notes]
        return replace(fit, unneeded=unneeded_edges(graph, statistics), notes=tuple(notes))


def _with_every_row(statistics: Statistics, graph: SeparatingGraph) -> Statistics:
    """Draw the missing cells as the graph would have them."""
    index, rng = statistics.dataset.index, np.random.default_rng(0)
    member = graph.member
    place = {name: at for at, name in enumerate(member.order)}
    parents = [
        [index[v] for v in member.adjacent(name) if v in index and place[v] < place[name]]
        if name in place
        else []
        for name in index
    ]
    for _ in range(EM_STEPS if statistics.lacks_categories else 1):
        statistics = statistics.imputed(parents, rng)
    return statistics


def _in_table_names(
    graph: SeparatingGraph, table: Table | Covariance, past: Sequence[str]
) -> tuple[SeparatingGraph, list[Note]]:
    """Match names that are spelt alike, and refuse those that match nothing."""
    columns, renamed, unmatched = {*table.names, *past}, dict[str, str](), []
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
        if any(unlagged(name)[1] and unlagged(name)[0] in columns for name in unmatched):
            raise InputError(f"{message} For lags, name the column of times with {option('time')}.")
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
