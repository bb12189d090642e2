"""Where the nodes of a picture go: in layers if the graph is small, and by forces if not."""

import math
import statistics
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import count, pairwise
from typing import TypeAlias

from graphoid.graphs.graph import Edge, Graph
from graphoid.graphs.walks import connected_groups
from graphoid.report.graphviz import Canvas, lay_out

# Graphviz's layered layout takes far more than linear time, and is unreadable past these sizes.
LAYERED_NODES, LAYERED_EDGES = 120, 220

_SCREEN = 1.4  # a screen's width over its height
_TALLEST_LAYERED = 2200  # in points; a hub's hundred neighbours in one row need more
_CELLS_PER_NODE = 6
_POINTS_PER_INCH = 72

Size: TypeAlias = tuple[float, float]  # width and height, in points
Cell: TypeAlias = tuple[int, int]  # column and row


def is_layered(nodes: int, edges: int) -> bool:
    """Whether a picture of this size may get the layered layout, with causes before effects."""
    return nodes <= LAYERED_NODES and edges <= LAYERED_EDGES


def flow_order(graph: Graph, drawn: Iterable[Edge]) -> dict[str, int]:
    """Rank the nodes so that drawn arrows run onward, and lines fan out from hubs and hidden nodes.

    Lines that follow this order close no cycle, which would turn an arrow against the flow.
    """
    hidden = set(graph.hidden)
    sources: dict[str, list[str]] = {name: [] for name in graph.nodes}
    for edge in drawn:
        if edge.at_a != edge.at_b and edge.a != edge.b:
            sources[edge.b].append(edge.a)
    fanned: dict[str, None] = {}
    for root in sorted(graph.nodes, key=lambda v: (v not in hidden, -len(graph.adjacent(v)), v)):
        queue = deque([root])
        while queue:
            if (name := queue.popleft()) not in fanned:
                fanned[name] = None
                queue += graph.adjacent(name)
    rank: dict[str, int] = {}
    stack = list(reversed(fanned))
    while stack:
        if first := sources.pop(stack[-1], None):
            stack += first
        else:
            rank.setdefault(stack.pop(), len(rank))
    return rank


def is_labelled(canvas: Canvas) -> bool:
    """Whether any edge has a label, which only the layered layout leaves room for."""
    return any(edge.attr["label"] for edge in canvas.edges_iter())


def arrange(canvas: Canvas) -> Size:
    """Give each node a position, and return the size of the whole."""
    if is_layered(len(canvas), canvas.number_of_edges()):
        size = _arrange_in_layers(canvas)
        if _height_on_screen(size) <= _TALLEST_LAYERED or is_labelled(canvas):
            return size
    return _arrange_by_forces(canvas)


def _height_on_screen(size: Size) -> float:
    return max(size[0] / _SCREEN, size[1], 450)


def _arrange_in_layers(canvas: Canvas) -> Size:
    """Lay out downwards, or rightwards if that fits a screen much better."""

    def towards(direction: str) -> Size:
        gap = min(1.2, max(0.45, canvas.number_of_edges() / 60))  # many edges need room to part
        canvas.graph_attr.update(rankdir=direction, nodesep=0.2, ranksep=gap)
        lay_out(canvas, "dot")
        _, _, width, height = map(float, canvas.graph_attr["bb"].split(","))
        return width, height

    # Temporary edges stack the isolated nodes in a block, where they would fill one long row.
    alone = [node for node in canvas if not canvas.degree(node)]
    height = math.ceil(math.sqrt(2 * len(alone)))
    props = [pair for i, pair in enumerate(pairwise(alone), 1) if i % height]
    canvas.add_edges_from(props)
    rightwards, size = towards("LR"), towards("TB")
    if _height_on_screen(size) > 1.2 * _height_on_screen(rightwards):
        size = towards("LR")
    canvas.remove_edges_from(props)
    return size


def _arrange_by_forces(canvas: Canvas) -> Size:
    """Lay out with sfdp, and move each node to a free cell of a brick wall.

    The wall keeps labels apart. Graphviz's own methods for that are missing from pygraphviz's
    wheel, or take half a minute on 1,000 nodes, or spread the picture a thousandfold.
    """
    canvas.graph_attr.update(overlap="true", splines="false", outputorder="edgesfirst", start=1)
    lay_out(canvas, "sfdp")
    nodes = {str(node): node.attr for node in canvas}
    width, height = (
        max(float(node[side]) for node in nodes.values()) * _POINTS_PER_INCH + 18
        for side in ("width", "height")
    )
    places = {name: complex(*map(float, node["pos"].split(","))) for name, node in nodes.items()}
    adjacent = {name: list(map(str, canvas.neighbors(name))) for name in nodes}

    groups = []
    for group in connected_groups(nodes, adjacent.__getitem__):
        members = sorted(group, key=lambda member: (-len(adjacent[member]), member))
        groups.append(_spread({v: places[v] for v in members}, adjacent, (width, height)))
    cells = _shelved(groups, _SCREEN * height / width)

    columns, rows = _span(cells)
    for (column, row), name in cells.items():
        x, y = (column + 0.5 + row % 2 / 2) * width, (rows - row - 0.5) * height
        nodes[name]["pos"] = f"{x},{y}"
    for edge in canvas.edges_iter():
        edge.attr["pos"] = ""
    return (columns + 0.5) * width, rows * height


def _spread(
    places: dict[str, complex], adjacent: dict[str, list[str]], cell: Size
) -> dict[Cell, str]:
    """Enlarge a group until its nodes have room and its edges show. Give each a cell."""
    if len(places) == 1:
        return {(0, 0): next(iter(places))}
    centre = sum(places.values()) / len(places)
    disc = 2 * math.pi * statistics.fmean(abs(place - centre) ** 2 for place in places.values())
    edge = statistics.median(abs(places[a] - places[b]) for a in places for b in adjacent[a])
    scale = max(
        math.sqrt(_CELLS_PER_NODE * len(places) * math.prod(cell) / max(disc, 1)),
        math.hypot(*cell) / max(edge, 1),
    )
    taken: dict[Cell, str] = {}
    for name, place in places.items():
        place = (place - centre) * scale
        nearby = _cells_around(round(place.real / cell[0]), round(place.imag / cell[1]))
        taken[next(free for free in nearby if free not in taken)] = name
    left, top = map(min, zip(*taken, strict=True))
    return {(column - left, row - top): name for (column, row), name in taken.items()}


def _cells_around(column: int, row: int) -> Iterator[Cell]:
    """Every cell, in growing diamonds around the given one."""
    for radius in count():
        for across in sorted(range(-radius, radius + 1), key=abs):
            up = radius - abs(across)
            yield column + across, row + up
            yield column + across, row - up


def _span(cells: dict[Cell, str]) -> tuple[int, int]:
    return max(column for column, _ in cells) + 1, max(row for _, row in cells) + 1


def _shelved(groups: list[dict[Cell, str]], shape: float) -> dict[Cell, str]:
    """Set the groups out like words on a page, tallest first, with ``shape`` columns per row."""
    spans = list(map(_span, groups))
    room = max(*(span[0] for span in spans), math.sqrt(shape * sum(map(math.prod, spans))))
    cells: dict[Cell, str] = {}
    left = top = bottom = 0
    for (columns, rows), group in sorted(zip(spans, groups, strict=True), key=lambda g: -g[0][1]):
        if left + columns > room:
            left, top = 0, bottom
        cells |= {(left + column, top + row): name for (column, row), name in group.items()}
        gap = len(group) > 1
        left, bottom = left + columns + gap, max(bottom, top + rows + gap)
    return cells
