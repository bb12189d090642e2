"""A graph in the text language."""

from graphoid.core.errors import InputError
from graphoid.core.language import parse_lines
from graphoid.core.lines import GraphKind, Links, Listing
from graphoid.core.names import unknown_name
from graphoid.formats.building import Draft, Unsure, require_room
from graphoid.graphs.graph import SYMBOLS, Graph

_MARKS = {symbol: marks for marks, symbol in SYMBOLS.items()}
_NAMES_IN_A_LINE = 8


def parse(text: str) -> Draft:
    """Read edges, and the lines ``kind:``, ``nodes:`` and ``hidden:``."""
    draft, nodes, hidden_at = Draft(), dict[str, None](), dict[str, str]()
    for line in parse_lines(text):
        match line.content:
            case Links(holds=True) as links:
                draft.join(links.left, links.right, _MARKS[links.symbol])
                nodes |= dict.fromkeys(links.variables)
            case Listing("nodes", names):
                nodes |= dict.fromkeys(names)
            case Listing("hidden", names):
                hidden_at |= dict.fromkeys(names, line.place)
            case GraphKind(kind) if draft.kind in (None, kind):
                draft.kind = kind
            case GraphKind():
                raise InputError(f"{line.place}: The graph has two kinds. Keep one `kind:` line.")
            case other:
                raise InputError(
                    f"{line.place}: `{other}` is knowledge, not part of a graph. A graph has "
                    "edges, and the lines `kind:`, `nodes:` and `hidden:`."
                )
        require_room(len(nodes), "nodes")
    draft.nodes += nodes
    if not draft.nodes and not draft.kind:
        raise InputError("There is no graph here. Write an edge on each line, as in `rain -> wet`.")
    if unknown := sorted(hidden_at.keys() - draft.nodes):  # a slip would leave a node measured
        raise unknown_name(unknown[0], draft.nodes, hidden_at[unknown[0]])
    draft.hidden += hidden_at
    return draft


def write(graph: Graph, unsure: Unsure) -> str:
    """Write the kind, every node, and an edge on each line."""
    lines: list[object] = [GraphKind(graph.kind)]
    for start in range(0, len(graph.nodes), _NAMES_IN_A_LINE):
        lines.append(Listing("nodes", graph.nodes[start : start + _NAMES_IN_A_LINE]))
    if graph.hidden:
        lines.append(Listing("hidden", graph.hidden))
    lines += [f"{edge}  # unsure" if edge in unsure else edge for edge in graph.edges]
    return "".join(f"{line}\n" for line in lines)
