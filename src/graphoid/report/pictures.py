"""Pictures of graphs and results."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeAlias
from xml.etree import ElementTree

from graphoid.core.errors import InputError
from graphoid.core.names import Names, as_names, listed
from graphoid.graphs.graph import Graph
from graphoid.report import layout, links, sentences, styles
from graphoid.report.graphviz import Canvas, NoGraphviz, label, new_canvas, render
from graphoid.report.sentences import count
from graphoid.report.terminal import result_text
from graphoid.results.data import ResultData
from graphoid.results.evidence import Evidence

Form: TypeAlias = Literal["svg", "png", "pdf"]

_LABELLED_EDGES = 24  # more edges leave no room for figures beside them
_DPI, _MOST_PIXELS = 144, 6000
_SVG = "http://www.w3.org/2000/svg"


class View(NamedTuple):
    """The nodes to draw, those at their centre, and a sentence if any are left out."""

    names: set[str]
    centre: tuple[str, ...] = ()
    caption: str = ""


def view_of(graph: Graph, around: Names | None = None, depth: int = 1) -> View:
    """The whole graph, or the nodes within ``depth`` edges of those in ``around``."""
    if depth < 1:
        raise InputError(f"The depth of a neighbourhood must be 1 or more, not {depth}.")
    centre = () if around is None else as_names(around)
    if not centre:
        return View(set(graph.nodes))
    names, rim = set(centre), set(centre)
    for _ in range(min(depth, len(graph.nodes) + 1)):
        rim = {other for name in sorted(rim) for other in graph.adjacent(name)} - names
        names |= rim
    caption = (
        f"Showing {len(names):,} of {count(len(graph.nodes), 'variable')}: "
        f"those within {count(depth, 'edge')} of {listed(centre)}."
    )
    return View(names, centre, caption)


def picture(
    subject: ResultData | Graph, form: Form = "svg", *, around: Names | None = None, depth: int = 1
) -> bytes:
    """Draw a graph with its legend, and a result with its evidence and verdict too.

    ``around`` limits the picture to the variables within ``depth`` edges of the named ones.
    """
    graph = links.graph_of(subject)
    view = view_of(graph, around, depth)
    canvas, (width, height) = _arranged(subject, view)
    captions = [sentences.verdict(subject).headline] if isinstance(subject, ResultData) else []
    captions += (
        [sentences.INCOMPLETE] if isinstance(subject, ResultData) and subject.questions else []
    )
    captions += _captions(subject, view, canvas)
    keys = styles.legend(subject, view.names)
    scale = max(1, width / 1100, height / 1500)
    height += _add_legend(canvas, keys, captions, width, scale)
    if form == "png":
        canvas.graph_attr["dpi"] = min(_DPI, 72 * _MOST_PIXELS / max(width, height, 1))
    drawn = render(canvas, form)
    return _tidy_svg(drawn, _titles(graph)).encode() if form == "svg" else drawn


def bare_svg(result: ResultData, view: View) -> tuple[str, list[str]]:
    """The graph without its legend, and its captions.

    The ``i``-th node by name has the id ``n{i}``, and the ``i``-th edge the id ``e{i}``.
    """
    canvas, _ = _arranged(result, view)
    canvas.graph_attr["bgcolor"] = "transparent"
    captions = _captions(result, view, canvas)
    return _tidy_svg(render(canvas, "svg"), _titles(result.graph)), captions


def key_svg(key: styles.Key) -> str:
    """The sample that one line of the legend explains."""
    canvas = new_canvas(bgcolor="transparent", pad=0.06)
    _add_sample(canvas, key, "key", 0, 0, 1)
    return _tidy_svg(render(canvas, "svg"), {})


def notebook_bundle(subject: ResultData | Graph) -> dict[str, str]:
    """What a notebook shows: the picture, and text for where it cannot be shown."""
    text = result_text(subject) if isinstance(subject, ResultData) else repr(subject)
    try:
        return {"text/plain": text, "image/svg+xml": picture(subject).decode()}
    except NoGraphviz as error:
        return {"text/plain": f"{text}\n\n{error}"}


def _arranged(subject: ResultData | Graph, view: View) -> tuple[Canvas, layout.Size]:
    """Lay out the view. Users' names are only ever labels, and never Graphviz's identifiers."""
    graph = links.graph_of(subject)
    canvas = new_canvas(pad=0.2)
    ids = {name: f"n{i}" for i, name in enumerate(sorted(graph.nodes)) if name in view.names}
    edges = [
        (f"e{i}", edge, evidence)
        for i, (edge, evidence) in enumerate(links.evidence_of(subject).items())
        if edge.a in ids and edge.b in ids
    ]
    layered = layout.is_layered(len(ids), len(edges))
    hidden = set(graph.hidden)
    for name, node in sorted(ids.items(), key=lambda item: not graph.adjacent(item[0])):
        look = (styles.HIDDEN if name in hidden else {}) | (
            styles.CENTRE if name in view.centre else {}
        )
        canvas.add_node(node, id=node, label=label(name, 24, 4 if layered else 2), **look)
    rank = layout.flow_order(graph)
    for key, edge, evidence in edges:
        a, b = edge.a, edge.b
        if edge.at_a == edge.at_b and rank[b] < rank[a]:
            a, b = b, a
        look = styles.edge_style(edge, evidence, graph.kind)
        if len(edges) <= _LABELLED_EDGES and layered and (figures := _figures(evidence)):
            look["label"] = figures
        canvas.add_edge(ids[a], ids[b], key, id=key, **look)
    return canvas, layout.arrange(canvas)


def _figures(evidence: Evidence) -> str:
    lines = [links.strength_text(evidence).replace("-", "−")]
    if evidence.shares:
        lines.append(links.percent(1 - evidence.shares.absent))
    return "".join(f"  {line} \\l" for line in lines if line)


def _captions(subject: ResultData | Graph, view: View, canvas: Canvas) -> list[str]:
    captions = [view.caption] if view.caption else []
    if layout.is_labelled(canvas):
        resampled = any(evidence.shares for evidence in links.evidence_of(subject).values())
        shares = ", and the share of resamples that have it" if resampled else ""
        captions.append(f"Beside each edge is its strength from 0 to 1{shares}.")
    return captions


def _add_sample(
    canvas: Canvas, key: styles.Key, name: str, x: float, y: float, scale: float
) -> None:
    """Draw a key's sample rightwards from (x, y)."""
    if key.edge is None:
        size = {"width": 0.42 * scale, "height": 0.2 * scale, "fixedsize": "true"}
        canvas.add_node(name, label="", pos=f"{x + 18 * scale},{y}", **size, **(key.node or {}))
        return
    for end, offset in (f"{name}a", 0), (f"{name}b", 36 * scale):
        canvas.add_node(
            end, shape="point", style="invis", width=0, height=0, pos=f"{x + offset},{y}"
        )
    look = styles.EDGE | key.edge
    scaled = {size: float(str(look[size])) * scale**0.6 for size in ("penwidth", "arrowsize")}
    canvas.add_edge(f"{name}a", f"{name}b", **(key.edge | scaled))


def _add_legend(
    canvas: Canvas, keys: list[styles.Key], captions: list[str], width: float, scale: float
) -> float:
    """Put the keys in columns under the graph, and the captions below. Return their height."""
    step, letter, indent = 19 * scale, 5.8 * scale, 44 * scale
    left, width = min(0, (width - 400) / 2), max(width, 400)

    def write(name: str, text: str, x: float, y: float, room: float) -> float:
        wrapped = label(text, int(room / letter), 8, end=r"\l")
        height = step + (wrapped.count(r"\l") - 1) * 13 * scale
        canvas.add_node(
            name,
            label=wrapped,
            pos=f"{x + room / 2},{y + step / 2 - height / 2}",
            shape="plaintext",
            style="solid",
            margin=0,
            width=room / 72,
            height=height / 72,
            fontsize=11 * scale,
            fontcolor=styles.MUTED,
        )
        return height

    room = (max((len(key.text) for key in keys), default=0) + 1) * letter
    columns = max(1, int(width // (indent + room)))
    y = -step / 2
    for i, key in enumerate(keys):
        x = left + i % columns * (indent + room)
        y -= 0 if i % columns else step
        _add_sample(canvas, key, f"key{i}", x, y, scale)
        write(f"text{i}", key.text, x + indent, y, room)
    y -= 1.3 * step
    for i, caption in enumerate(captions):
        y -= write(f"caption{i}", caption, left, y, width)
    return -y


def _titles(graph: Graph) -> dict[str, str]:
    """What hovering over each node and edge shows, by its id."""
    titles = {f"n{i}": sentences.printable(name) for i, name in enumerate(sorted(graph.nodes))}
    return titles | {f"e{i}": str(edge) for i, edge in enumerate(graph.edges)}


def _tidy_svg(drawn: bytes, titles: Mapping[str, str]) -> str:
    """Make Graphviz's SVG fit to stand in a page, with real names in place of its identifiers."""
    root = ElementTree.fromstring(drawn)
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{{{_SVG}}}")
    for group in root.iter("g"):
        text = titles.get(group.get("id", ""))
        if text is None:
            group.attrib = {key: value for key, value in group.items() if key == "transform"}
        for title in group.findall("title"):
            if text is None:
                group.remove(title)
            title.text = text
    root.set("xmlns", _SVG)
    return ElementTree.tostring(root, encoding="unicode")
