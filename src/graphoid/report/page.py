"""The report: one HTML page that needs nothing else."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import PurePath

import jinja2

from graphoid.core.names import Names, listed
from graphoid.report import links, pictures, plots, sentences, styles
from graphoid.report.graphviz import NoGraphviz
from graphoid.report.sentences import printable
from graphoid.results.data import ResultData
from graphoid.results.evidence import Evidence

_FINE_PLOTS = 500  # with more edges the plots are coarser, to keep the file small
_LISTED = 200


def report_html(result: ResultData, *, around: Names | None = None, depth: int = 1) -> str:
    """Write the page. ``around`` and ``depth`` limit its picture, as in ``pictures.picture``."""
    graph = result.graph
    view = pictures.view_of(graph, around, depth)
    try:
        drawing, captions = pictures.bare_svg(result, view)
        legend = [(pictures.key_svg(key), key.text) for key in styles.legend(result, view.names)]
    except NoGraphviz as error:
        drawing, captions, legend = "", [str(error)], []
    source = result.settings.get("data")
    assets = files(__package__) / "assets"
    return _template().render(
        result=result,
        source=printable(PurePath(source).name) if isinstance(source, str) else "",
        drawing=drawing,
        captions=captions,
        legend=legend,
        evidence=links.evidence_of(result),
        meanings=links.meanings(graph),
        settings={printable(key): _setting(value) for key, value in result.settings.items()},
        data=_data(result),
        most=_LISTED,
        style=(assets / "report.css").read_text(encoding="utf-8"),
        scripts=[
            (assets / f"{name}.js").read_text(encoding="utf-8")
            for name in ("viewport", "plot", "picture", "explorer")
        ],
    )


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(links=links, sentences=sentences)
    environment.filters.update(printable=printable, listed=listed, thousands="{:,}".format)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template("report.html")


def _setting(value: object) -> str:
    if isinstance(value, list | tuple):
        return "\n".join(map(_setting, value))
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return "\n".join(map(printable, text.splitlines()))


def _axes(result: ResultData) -> Mapping[str, plots.Axis]:
    """The bins of each column that has an edge, if there are rows to plot."""
    if result.sample is None:
        return {}
    bins = 22 if len(result.graph.edges) <= _FINE_PLOTS else 9
    return {
        column.name: plots.axis_of(column, result.sample[:, i], bins)
        for i, column in enumerate(result.columns)
        if result.graph.adjacent(column.name)
    }


def _facts(evidence: Evidence) -> list[tuple[str, str]]:
    facts = {
        "Strength": links.strength_text(evidence),
        "Test": "" if evidence.p_value is None else sentences.p_text(evidence.p_value),
        "Knowledge": links.knowledge_text(evidence),
    }
    return [(name, text) for name, text in facts.items() if text]


def _data(result: ResultData) -> dict[str, object]:
    """What the page's scripts need. Nodes and edges are in the order of their ids in the SVG."""
    graph = result.graph
    names = sorted(graph.nodes)
    index = {name: i for i, name in enumerate(names)}
    axes, meanings = _axes(result), links.meanings(graph)
    kinds = {column.name: column.kind for column in result.columns}
    unneeded = set(map(frozenset, result.fit.unneeded))
    hidden = set(graph.hidden)
    nodes = [
        {
            "name": printable(name),
            "kind": "hidden" if name in hidden else kinds.get(name),
            "axis": {"categorical": axes[name].categorical, "labels": axes[name].labels}
            if name in axes
            else None,
        }
        for name in names
    ]
    edges = [
        {
            "a": index[edge.a],
            "b": index[edge.b],
            "symbol": edge.symbol,
            "meaning": meanings[edge.symbol].about(edge.a, edge.b),
            "strength": round(evidence.strength or 0, 3),
            "figure": links.strength_text(evidence),
            "facts": _facts(evidence),
            "unneeded": frozenset(edge[:2]) in unneeded,
            "shares": [
                (name, round(share, 3), links.percent(share))
                for name, share in links.named_shares(evidence.shares, graph)
            ],
            "counts": plots.joint_counts(axes[edge.a], axes[edge.b])
            if edge.a in axes and edge.b in axes
            else None,
        }
        for edge, evidence in links.evidence_of(result).items()
    ]
    return {"nodes": nodes, "edges": edges, "stability": links.STABILITY}
