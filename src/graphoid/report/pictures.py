"""Pictures of graphs and results."""

import base64
import html
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias
from xml.etree import ElementTree

from graphoid.core.errors import InputError
from graphoid.core.names import Names, as_names, listed
from graphoid.graphs.graph import Graph
from graphoid.report import folding, layout, links, sentences, styles
from graphoid.report.graphviz import Canvas, NoGraphviz, label, new_canvas, render
from graphoid.report.links import Link
from graphoid.report.sentences import count
from graphoid.report.terminal import result_text
from graphoid.results.data import ResultData

Form: TypeAlias = Literal["svg", "png", "pdf"]

_LABELLED_EDGES = 24  # more edges leave no room for figures beside them
_NAME_IN_LABEL = 14  # letters; a longer name beside an edge pushes the nodes apart
_DPI, _MOST_PIXELS = 144, 6000
_SVG = "http://www.w3.org/2000/svg"


class View(NamedTuple):
    """The nodes to draw, those at their centre, and a sentence if any are left out."""

    names: set[str]
    centre: tuple[str, ...] = ()
    caption: str = ""
    targets: frozenset[str] = frozenset()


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


def shown_view(subject: ResultData | Graph, around: Names | None, depth: int) -> tuple[Graph, View]:
    """The graph of the variables, and the view of it with the regimes' targets marked."""
    graph, past = folding.folded(subject), folding.past_of(subject)
    centre = [past.get(name, (name, 0))[0] for name in as_names(() if around is None else around)]
    targets = subject.targets.values() if isinstance(subject, ResultData) else ()
    return graph, view_of(graph, centre, depth)._replace(targets=frozenset().union(*targets))


def picture(
    subject: ResultData | Graph,
    form: Form = "svg",
    *,
    around: Names | None = None,
    depth: int = 1,
    leanings: bool = False,
) -> bytes:
    """Draw a graph with its legend, and a result with its evidence and verdict too.

    ``around`` limits the picture to the variables within ``depth`` edges of the named ones.
    ``leanings`` gives a hollow head to each line that leans one way.
    """
    (graph, view), shown = shown_view(subject, around, depth), links.links_of(subject)
    canvas, (width, height) = _arranged(graph, shown, view, leanings)
    captions = _captions(shown, view, canvas)
    if isinstance(subject, ResultData):
        opening = f"{sentences.finding(subject, shown)} {sentences.verdict(subject).headline}"
        captions[:0] = [opening, sentences.INCOMPLETE] if subject.questions else [opening]
        captions += [sentences.targets_line(subject)] if view.targets else []
    keys = styles.legend(graph, shown, view.names, leanings, view.targets)
    scale = max(1, width / 1100, height / 1500)
    height += _add_legend(canvas, keys, captions, width, scale)
    if form == "png":
        canvas.graph_attr["dpi"] = min(_DPI, 72 * _MOST_PIXELS / max(width, height, 1))
    drawn = render(canvas, form)
    return _tidy_svg(drawn, _titles(graph, shown)).encode() if form == "svg" else drawn


def bare_svg(graph: Graph, shown: Sequence[Link], view: View) -> tuple[str, list[str]]:
    """The graph without its legend or leanings, and its captions.

    The ``i``-th node by name has the id ``n{i}``, and the ``i``-th link the id ``e{i}``.
    """
    canvas, _ = _arranged(graph, shown, view, leanings=False)
    canvas.graph_attr["bgcolor"] = "transparent"
    captions = _captions(shown, view, canvas)
    return _tidy_svg(render(canvas, "svg"), _titles(graph, shown)), captions


def key_svg(key: styles.Key) -> str:
    """The sample that one line of the legend explains."""
    canvas = new_canvas(bgcolor="transparent", pad=0.06)
    _add_sample(canvas, key, "key", 0, 0, 1)
    return _tidy_svg(render(canvas, "svg"), {})


def notebook_bundle(subject: ResultData | Graph) -> dict[str, str]:
    """What a notebook shows: the picture, and under a result's picture its text."""
    text = result_text(subject) if isinstance(subject, ResultData) else repr(subject)
    try:
        drawn = picture(subject)
    except NoGraphviz as error:
        return {"text/plain": f"{text}\n\n{error}"}
    bundle = {"text/plain": text, "image/svg+xml": drawn.decode()}
    if isinstance(subject, ResultData):
        source = f"data:image/svg+xml;base64,{base64.b64encode(drawn).decode()}"
        bundle["text/html"] = (
            f'<img alt="The graph" style="max-width: 100%" src="{source}">'
            f'<pre style="white-space: pre-wrap">{html.escape(text)}</pre>'
        )
    return bundle


def _arranged(
    graph: Graph, shown: Sequence[Link], view: View, leanings: bool
) -> tuple[Canvas, layout.Size]:
    """Lay out the view. Users' names are only ever labels, and never Graphviz's identifiers."""
    canvas = new_canvas(pad=0.2)
    ids = {name: f"n{i}" for i, name in enumerate(sorted(graph.nodes)) if name in view.names}
    drawn = {f"e{i}": link for i, link in enumerate(shown) if ids.keys() >= set(link.edge[:2])}
    layered = layout.is_layered(len(ids), len(drawn))
    hidden = set(graph.hidden)
    for name, node in sorted(ids.items(), key=lambda item: not graph.adjacent(item[0])):
        look = (styles.HIDDEN if name in hidden else {}) | (
            styles.CENTRE if name in view.centre else {}
        )
        look = (styles.TARGET if name in view.targets else {}) | look
        canvas.add_node(node, id=node, label=label(name, 24, 4 if layered else 2), **look)
    edges = {key: styles.drawn_edge(link, leanings) for key, link in drawn.items()}
    rank = layout.flow_order(graph, edges.values())
    for key, link in drawn.items():
        a, b, at_a, at_b = edges[key]
        if at_a == at_b and rank[b] < rank[a]:
            a, b = b, a
        look = styles.edge_style(link, leanings)
        if len(drawn) <= _LABELLED_EDGES and layered and (figures := _figures(link)):
            look["label"] = figures
        elif link.lag:  # this kind of label needs no room in the layout
            look["xlabel"] = f"lag {link.lag}"
        canvas.add_edge(ids[a], ids[b], key, id=key, **look)
    return canvas, layout.arrange(canvas)


def _figures(link: Link) -> str:
    """The strength, and how often resampled tables pointed the link at each of its ends."""
    evidence, lines = link.evidence, [links.strength_text(link.evidence).replace("-", "−")]
    if link.lag:
        lines.insert(0, f"lag {link.lag}")
    if shares := evidence.shares:
        for share, name in (shares.forward, evidence.b), (shares.backward, evidence.a):
            short = name if len(name) <= _NAME_IN_LABEL else f"{name[: _NAME_IN_LABEL - 1]}…"
            lines += [f"{links.percent(share)} to {sentences.printable(short)}"] if share else []
    return "".join(label(f"  {line} ", 200, 1, end=r"\l") for line in lines if line)


def _captions(shown: Sequence[Link], view: View, canvas: Canvas) -> list[str]:
    captions = [view.caption] if view.caption else []
    if any(link.lag for link in shown):
        captions.append("A lag counts the steps from cause to effect. Other links act at once.")
    if layout.is_labelled(canvas) and any(link.evidence.strength is not None for link in shown):
        resampled = any(link.evidence.shares and any(link.evidence.shares[:2]) for link in shown)
        shares = ", and the share of resamples in which it points to each end" if resampled else ""
        captions.append(f"Beside each link is its strength from 0 to 1{shares}.")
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


def _titles(graph: Graph, shown: Sequence[Link]) -> dict[str, str]:
    """What hovering over each node and edge shows, by its id."""
    titles = {f"n{i}": sentences.printable(name) for i, name in enumerate(sorted(graph.nodes))}
    return titles | {f"e{i}": str(link) for i, link in enumerate(shown)}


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
    for line in root.iterfind(".//path[@stroke-dasharray='1,5']"):  # Graphviz's dots hardly show
        line.attrib |= {"stroke-dasharray": "1,4", "stroke-linecap": "round"}
    root.set("xmlns", _SVG)
    return ElementTree.tostring(root, encoding="unicode")
