"""``graphoid convert``."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from graphoid.cli.arguments import Outputs, check_view, names_in
from graphoid.cli.status import Status
from graphoid.core.errors import InputError


def convert(
    source: Path,
    /,
    *targets: Path,
    output: Outputs = (),
    source_format: Annotated[str | None, Parameter(name="--from")] = None,
    to: str | None = None,
    kind: str | None = None,
    dag: bool = False,
    around: tuple[str, ...] = (),
    depth: int = 1,
    leanings: bool = False,
) -> Status:
    """Turn a graph or a saved result into another format, a picture or a report.

    Parameters
    ----------
    source
        A graph file or a saved result.
    targets
        The files to write. The extension chooses the format: .json, .txt, .dot, .dagitty, .tetrad,
        .bnlearn, .graphml, .gml, .csv, .tsv, .svg, .png, .pdf or .html. Without one, print the
        graph.
    output
        Another way to name a target.
    source_format
        The source's format, if its extension and content mislead.
    to
        Write this format whatever the extension: json, text, dot, dagitty, tetrad, bnlearn,
        graphml, gml, csv or tsv.
    kind
        Read the graph as a dag, pattern, undirected, chain, admg or pag.
    dag
        Write one DAG of a class. The data do not support the directions that this adds.
    around
        Draw only the neighbourhood of these variables.
    depth
        How many edges that neighbourhood reaches. The default is 1.
    leanings
        In a picture of a result, show which way each link without a firm direction leans.
    """
    from graphoid.analysis.result import Result
    from graphoid.analysis.saved import read_saved
    from graphoid.formats.graph_files import graph_text, write_graph
    from graphoid.graphs.dag import Pattern
    from graphoid.report.links import unsure_arrows, with_dag
    from graphoid.report.saving import check_destination, is_drawn, save
    from graphoid.report.sentences import INCOMPLETE

    for path in targets:  # what a shell makes of *.txt
        if path.suffix.lower() == source.suffix.lower() and path.exists() and path != source:
            raise InputError(
                f"{path} exists, and looks like a second source. Convert one file at a time, or "
                "name it with --output to replace it."
            )
    paths = (*targets, *output)
    check_view(around, depth, not to and any(map(is_drawn, paths)))
    subject = read_saved(source, source_format, kind=kind)
    learned_from = subject.sources if isinstance(subject, Result) else ()
    inputs: list[str | Path] = [source, *learned_from]
    inputs += (source.parent / path for path in learned_from)  # where it was most likely made
    graph = subject.graph if isinstance(subject, Result) else subject
    if isinstance(subject, Result) and subject.questions:
        print(f"graphoid: {INCOMPLETE}", file=sys.stderr)
    result = subject if isinstance(subject, Result) else None
    if kind:
        subject = graph  # a result's evidence belongs to the kind that was learned
    if dag and graph.kind != "dag":
        if not isinstance(graph, Pattern):
            raise InputError(f"--dag needs a class of DAGs, but this graph's kind is {graph.kind}.")
        subject = graph = graph.dag()
        if result is not None and any(map(is_drawn, paths)):
            subject, leanings = with_dag(result, graph), True
    unsure = unsure_arrows(result, graph) if result is not None else []

    if not paths:
        print(graph_text(graph, to or "text", unsure=unsure), end="")
    elif to:
        for path in paths:
            write_graph(graph, path, to, unsure=unsure, inputs=inputs)
    else:
        for path in paths:
            check_destination(path, inputs)
        centre = names_in(graph.index, *around) or None
        for path in paths:
            if subject is not result and not is_drawn(path):
                write_graph(graph, path, unsure=unsure, inputs=inputs)
            else:
                save(subject, path, inputs=inputs, around=centre, depth=depth, leanings=leanings)
    return Status.YES
