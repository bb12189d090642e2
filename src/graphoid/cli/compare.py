"""``graphoid compare``."""

from pathlib import Path
from typing import TYPE_CHECKING

from graphoid.cli.printing import print_json
from graphoid.cli.status import Status

if TYPE_CHECKING:
    from graphoid.diagnostics.comparison import Link

_FIGURES = ("shd", "endpoint_errors", "precision", "recall", "f1", "same")


def compare(
    graph: Path, reference: Path, /, *, as_drawn: bool = False, json: bool = False
) -> Status:
    """Show how a graph differs from a reference, counting each pair of variables once.

    Parameters
    ----------
    graph
        A graph file or a saved result.
    reference
        The graph to measure it against, with the same variables.
    as_drawn
        Compare a DAG's own arrows. The default compares its equivalence class, since data cannot
        tell equivalent DAGs apart.
    json
        Print one JSON object.
    """
    from graphoid.diagnostics import comparison
    from graphoid.formats.graph_files import read_graph

    graphs = read_graph(graph), read_graph(reference)
    found = comparison.compare(*graphs, as_drawn=as_drawn)
    missing, extra = (list(map(_text, links)) for links in (found.missing, found.extra))
    different = [(_text(ours), _text(theirs)) for ours, theirs in found.different]
    if json:
        figures = {name: getattr(found, name) for name in _FIGURES}
        print_json(**figures, missing=missing, extra=extra, different=different)
        return Status.YES
    print(
        f"Pairs that differ (SHD): {found.shd:,}. Links that agree, marks and all: {found.same:,}."
    )
    print(
        f"Adjacency precision {found.precision:.2f}, recall {found.recall:.2f}, F1 {found.f1:.2f}."
    )
    print(f"Endpoint errors: {found.endpoint_errors:,}.")
    if not as_drawn and any(read.kind == "dag" for read in graphs):
        print("A DAG counts as its equivalence class; --as-drawn compares its own arrows.")
    turned = [f"{ours}, where the reference has {theirs}" for ours, theirs in different]
    for heading, lines in (("Missing", missing), ("Extra", extra), ("Directed otherwise", turned)):
        if lines:
            print(f"\n{heading}:", *(f"  {line}" for line in lines), sep="\n")
    return Status.YES


def _text(link: "Link") -> str:
    return "; ".join(map(str, link))
