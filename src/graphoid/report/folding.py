"""A series is shown with one node for each variable, and its lags on the edges."""

from graphoid.core.lags import unlagged
from graphoid.graphs.graph import TAIL, Edge, Graph
from graphoid.results.data import ResultData


class _Folded(Graph):
    """Which variables are linked at some lag. It serves layouts, and answers no questions."""

    kind = "folded"
    symbols = frozenset({"--"})


def graph_of(subject: ResultData | Graph) -> Graph:
    """A result's graph, or the graph itself."""
    return subject.graph if isinstance(subject, ResultData) else subject


def past_of(subject: ResultData | Graph) -> dict[str, tuple[str, int]]:
    """The variable and the lag of each node that is an earlier value, and has only effects."""
    graph = graph_of(subject)
    columns = {each.name for each in subject.columns} if isinstance(subject, ResultData) else set()
    named = {name: unlagged(name) for name in graph.nodes if name not in columns}
    return {
        name: (variable, lag)
        for name, (variable, lag) in named.items()
        if lag and variable in graph.index and not unlagged(variable)[1]
        if len(graph.children(name)) == len(graph.adjacent(name))
    }


def folded(subject: ResultData | Graph) -> Graph:
    """The graph with each earlier value merged into its variable."""
    graph, past = graph_of(subject), past_of(subject)
    if not past:
        return graph
    pairs = ((past.get(a, (a, 0))[0], b) for a, b, *_ in graph.edges)
    edges = (Edge(a, b, TAIL, TAIL) for a, b in pairs if a != b)
    return _Folded.from_edges(edges, [n for n in graph.nodes if n not in past], graph.hidden)
