"""What the page's scripts need, as values for JSON.

Nodes and links are in the order of their ids in the SVG, and refer to each other by position.
"""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from graphoid.core.errors import InputError, LimitError
from graphoid.core.names import quote
from graphoid.formats.graph_files import graph_text
from graphoid.formats.table_files import write_delimited
from graphoid.report import folding, frames, links, plots, sentences
from graphoid.report.links import Link
from graphoid.report.sentences import printable
from graphoid.results.data import ResultData
from graphoid.results.evidence import Evidence

_FINE_PLOTS = 500  # with more links the plots are coarser, to keep the file small
_GRAPH_FILES = {"text": "graph.txt", "dot": "graph.dot", "dagitty": "graph.dagitty"}

Record = dict[str, object]


def page_data(result: ResultData, shown: Sequence[Link]) -> Record:
    """The nodes, the links of each kind, and the knowledge that a new file must keep."""
    graph = result.graph
    variables = sorted(folding.folded(result).nodes)
    index = {name: i for i, name in enumerate(variables)}
    index |= {name: index[variable] for name, (variable, _) in folding.past_of(result).items()}
    axes = _axes(result)
    kinds = {column.name: str(column.kind) for column in result.columns}
    kinds |= dict.fromkeys(graph.hidden, "hidden")
    unneeded = set(map(frozenset, result.fit.unneeded))

    def drawn(names: tuple[str, ...]) -> list[int]:
        """A violation may hold a regime fixed, which has no node."""
        return [index[name] for name in names if name in index]

    def measured(evidence: Evidence) -> Record:
        x, y = axes.get(evidence.a), axes.get(evidence.b)
        return {
            "ends": [index[evidence.a], index[evidence.b]],
            "strength": round(evidence.strength or 0, 3),
            "figure": links.strength_text(evidence),
            "test": "" if evidence.p_value is None else sentences.p_text(evidence.p_value),
            "probabilities": _bars(links.named_probabilities(evidence, graph), evidence),
            "shares": _bars(links.named_shares(evidence.shares, graph), evidence),
            "counts": x and y and plots.joint_counts(x, y),
            "averages": x and y and plots.averages(x, y),
        }

    return {
        "nodes": [
            {
                "name": printable(name),
                "written": quote(name),
                "kind": kinds.get(name),
                "regimes": [printable(r) for r, names in result.targets.items() if name in names],
                "axis": _axis(axes[name]) if name in axes else None,
            }
            for name in variables
        ],
        "links": [
            measured(link.evidence)
            | _meaning(link, index)
            | {"unneeded": frozenset(link.edge[:2]) in unneeded}
            for link in shown
        ],
        "faint": [
            measured(each) | {"sentence": sentences.faint_text(each)} for each in result.faint
        ],
        "violations": [
            {
                "x": drawn(each.statement.x),
                "y": drawn(each.statement.y),
                "given": drawn(each.statement.given),
                "serious": each.serious,
                "sentence": sentences.violation_text(each),
                "figure": sentences.size_text(each),
                "test": sentences.p_text(each.p_value),
            }
            for each in result.fit.violations
        ],
        "groups": [meaning.label for meaning in links.by_meaning(shown)],
        "knowledge": result.settings.get("knowledge lines", []),
        "files": dict(_files(result)),
    }


def _files(result: ResultData) -> Iterator[tuple[str, str]]:
    """The name and text of each file that a reader may download."""
    table = io.StringIO()
    write_delimited(frames.to_frame(result), table)
    yield "links.csv", f"\N{BYTE ORDER MARK}{table.getvalue()}"  # or Excel garbles accents
    unsure = links.unsure_arrows(result, result.graph)
    for form, name in _GRAPH_FILES.items():
        with suppress(InputError, LimitError):  # a format may not hold this graph, or its names
            yield name, graph_text(result.graph, form, unsure=unsure)


def _axes(result: ResultData) -> Mapping[str, plots.Axis]:
    """The bins of each column that has a link, if there are rows to plot."""
    if result.sample is None:
        return {}
    bins = 22 if len(result.graph.edges) <= _FINE_PLOTS else 9
    linked = {name for each in (*result.evidence, *result.faint) for name in (each.a, each.b)}
    return {
        column.name: plots.axis_of(column, result.sample[:, i], bins)
        for i, column in enumerate(result.columns)
        if column.name in linked
    }


def _axis(axis: plots.Axis) -> Record:
    return {"categorical": axis.categorical, "labels": axis.labels, "scale": axis.scale}


def _meaning(link: Link, index: Mapping[str, int]) -> Record:
    leaning = link.leaning
    return {
        "symbol": link.edge.symbol,
        "firm": link.firm,
        "lag": link.lag,
        "group": link.meaning.label,
        "sentence": link.sentence,
        "knowledge": links.knowledge_text(link),
        "leaning": leaning
        and {"ends": [index[leaning.a], index[leaning.b]], "symbol": leaning.symbol},
    }


def _bars(named: list[tuple[str, float]], evidence: Evidence) -> list[tuple[str, float, str]]:
    towards = {"forward": evidence.b, "backward": evidence.a}
    return [
        (
            f"to {printable(towards[name])}" if name in towards else name,
            round(share, 3),
            links.percent(share),
        )
        for name, share in named
    ]
