"""``fit_network``: from a graph and a table to a network that answers questions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Unpack

import numpy as np

from graphoid.core._runtime.kernels import Floats, Ints
from graphoid.core._runtime.threads import single_threaded_blas
from graphoid.core.errors import InputError
from graphoid.core.names import listed, quote
from graphoid.core.notes import Note, source_links
from graphoid.graphs.dag import Dag, Pattern
from graphoid.graphs.graph import Graph, not_a_graph
from graphoid.networks.missing import fit_mechanisms
from graphoid.networks.network import BayesianNetwork
from graphoid.networks.values import check_whole
from graphoid.networks.weaknesses import weaknesses
from graphoid.results.context import refuse_series, regime_arrows
from graphoid.results.data import ResultData
from graphoid.stats.preparation import refuse_design
from graphoid.tables.counts import counted_rows
from graphoid.tables.reading import read_requested
from graphoid.tables.request import ROW_OPTIONS, ReadOptions, Request, option
from graphoid.tables.table import Table

MOST_CELLS = 50_000_000  # held for fitting: 400 MB. A larger table is sampled.


class _Structure(NamedTuple):
    dag: Dag
    unsure: set[frozenset[str]]
    notes: tuple[Note, ...] = ()


@single_threaded_blas
def fit_network(
    graph: Graph | ResultData,
    data: Any,
    *,
    seed: int = 0,
    **reading: Unpack[ReadOptions],
) -> BayesianNetwork:
    """Estimate how each variable of a graph depends on its parents.

    ``graph`` is a DAG, a pattern or a learned result. The arrows of a DAG are
    taken as true. Links that a pattern or a result leaves open get one of their possible
    directions, and are remembered as unsure. ``data`` and ``reading`` are as for ``read_table``.
    ``seed`` matters only if cells are missing or the table is sampled.
    """
    check_whole("seed", seed, 0)
    structure, request = _structure(graph), Request.of(reading, ["seed"])
    if not isinstance(data, Table):
        _refuse_weights(graph, request)
        request = _narrowed(request, graph, structure.dag)
    if not isinstance(table := read_requested(data, request), Table):
        raise InputError("A network needs the rows themselves: a covariance matrix has no means.")
    refuse_design(table, "A fitted network", ROW_OPTIONS)
    dag, notes = _usable(structure.dag, table)
    if isinstance(graph, ResultData):
        notes += _read_otherwise(graph, table)
    rng = np.random.default_rng(seed)
    cells, copies = _cells(table, dag.nodes, rng)
    levels = {column.name: column.levels for column in table.columns}
    network = fit_mechanisms(dag, {name: levels[name] for name in dag.nodes}, cells, rng, copies)
    if (rows := len(cells[dag.nodes[0]]) if copies is None else table.rows) < table.rows:
        text = f"The network was fitted to a random {rows:,} of the {table.rows:,} rows."
        notes.append(Note("sampled-rows", text))
    return BayesianNetwork.of(
        network,
        unsure=tuple(pair for pair in dag.directed if frozenset(pair) in structure.unsure),
        ranges={
            name: (float(np.nanmin(cells[name])), float(np.nanmax(cells[name])))
            for name in dag.nodes
            if not levels[name]
        },
        rows=rows,
        notes=(*table.notes, *structure.notes, *notes, *weaknesses(network, cells)),
    )


def _structure(source: Graph | ResultData) -> _Structure:
    """One DAG, and the links whose direction in it is only assumed."""
    graph = source.graph if isinstance(source, ResultData) else source
    if not isinstance(graph, Graph):
        raise not_a_graph(graph, "a graph or a result, then a table")
    if not isinstance(graph, Dag | Pattern):
        raise InputError(
            f"A network needs a DAG or a class of DAGs, and this graph is of kind {graph.kind}. "
            "Learn with the structure dag, or estimate a single effect with `effect`."
        )
    if not graph.nodes:
        raise InputError("The graph has no variables.")
    if graph.hidden:
        raise InputError(
            f"A network needs data on every variable, and the graph hides {listed(graph.hidden)}. "
            "To allow for hidden causes, estimate a single effect with `effect`."
        )
    dag = graph.dag() if isinstance(graph, Pattern) else graph
    if not isinstance(source, ResultData):
        return _Structure(dag, set(map(frozenset, graph.undirected)))
    refuse_series(source, "A fitted network")
    if source.questions:
        raise InputError("This result leaves questions open, so it has no whole graph to fit.")
    traced = [  # a copy or a sum that the graph leaves out follows its sources
        (origin, name)
        for origin, name in source_links(source.notes)
        if not (name in dag.index and dag.adjacent(name))
    ]
    unsure = set(map(frozenset, (*graph.undirected, *source.firm.undirected, *traced)))
    text = "The data contradict the learned graph, so the network lacks some real dependences."
    notes = (Note("graph-misfit", text),) if source.fit.holds is False else ()
    return _Structure(
        Dag((*dag.directed, *traced, *regime_arrows(source)), dag.nodes), unsure, notes
    )


def _refuse_weights(source: Graph | ResultData, request: Request) -> None:
    name = source.settings.get("weights") if isinstance(source, ResultData) else None
    if isinstance(name, str) and name not in request.drop:
        raise InputError(
            f"A fitted network cannot allow for {option('weights')}, which the result was learned "
            f"with. To ignore {quote(name)}, use {option('drop')}."
        )


def _narrowed(request: Request, source: Graph | ResultData, dag: Dag) -> Request:
    """Read the graph's columns alone, all of them, and with the kinds that learning found."""
    kinds = {}
    if isinstance(source, ResultData):  # a rating that it took for an amount keeps its levels
        ratings = {name for note in source.notes if note.code == "ratings" for name in note.names}
        wanted = dag.index.keys() - ratings
        kinds = {column.name: column.kind for column in source.columns if column.name in wanted}
        kinds |= {regime: "categorical" for regime, _ in regime_arrows(source)}
    return replace(
        request,
        kinds=kinds | dict(request.kinds),
        columns=request.columns or dag.nodes,
        keep=(*request.keep, *(name for name in dag.nodes if dag.adjacent(name))),
    )


def _usable(dag: Dag, table: Table) -> tuple[Dag, list[Note]]:
    """The graph without the columns that never vary, which explain nothing."""
    varying = {column.name for column in table.columns}
    constant = {name for note in table.notes if note.code == "constant" for name in note.names}
    idle = [name for name in dag.nodes if name not in varying]
    lacking = [v for v in idle if v not in table.names or (dag.adjacent(v) and v not in constant)]
    if lacking or len(idle) == len(dag.nodes):
        reasons = "".join(f" {note}" for note in table.notes if set(note.names) & set(idle))
        raise InputError(f"The table has no usable column for {listed(lacking or idle)}.{reasons}")
    if not idle:
        return dag, []
    kept = Dag(filter(varying.issuperset, dag.directed), [v for v in dag.nodes if v in varying])
    text = f"The network leaves out {listed(idle)}, for lack of different values."
    return kept, [Note("left-out", text, tuple(idle))]


def _read_otherwise(result: ResultData, table: Table) -> list[Note]:
    """A code such as -99 that was missing for learning must not become a value now."""
    earlier = {column.name: column.missing for column in result.columns}
    fewer = [
        column.name for column in table.columns if column.missing < earlier.get(column.name, 0)
    ]
    if not fewer or result.rows != table.rows:
        return []
    text = (
        f"Fewer cells of {listed(fewer)} are missing now than when the graph was learned. "
        f"If a code such as -99 means missing, name it again with {option('missing')}."
    )
    return [Note("read-otherwise", text, tuple(fewer))]


def _cells(
    table: Table, names: Sequence[str], rng: np.random.Generator
) -> tuple[dict[str, Floats], Ints | None]:
    """The columns, with all their rows if those fit in memory, and the rows' counts if any."""
    places = {column.name: at for at, column in enumerate(table.columns)}
    wanted = np.array([places[name] for name in names])
    if len(table.sample) == table.rows:
        return {name: np.ascontiguousarray(table.sample[:, places[name]]) for name in names}, None
    if table.counted and all(
        table.columns[at].levels and not table.columns[at].missing for at in wanted
    ):
        cells, copies = counted_rows(table, wanted)
        return dict(zip(names, cells.T, strict=True)), copies
    rows = min(table.rows, MOST_CELLS // len(names))
    chosen = np.sort(rng.choice(table.rows, rows, replace=False, shuffle=False))
    cells, start = np.empty((len(names), rows)), 0
    for chunk in (chunk for part in table.parts for chunk in part.chunks()):
        low, high = chosen.searchsorted([start, start + len(chunk)])
        cells[:, low:high] = chunk[np.ix_(chosen[low:high] - start, wanted)].T
        start += len(chunk)
    return dict(zip(names, cells, strict=True)), None
