"""Saving a result or a graph in the form that a file's extension names."""

from collections.abc import Iterable
from pathlib import Path

from graphoid.core.errors import InputError
from graphoid.core.files import PathLike, write_file
from graphoid.core.names import Names
from graphoid.diagnostics.fit import Fit
from graphoid.formats.graph_files import WRITTEN_EXTENSIONS, write_graph
from graphoid.formats.replacing import check_replaceable
from graphoid.graphs.separation import SeparatingGraph
from graphoid.report.graphviz import new_canvas
from graphoid.report.links import unsure_arrows
from graphoid.report.pictures import Form, picture
from graphoid.results.data import ResultData
from graphoid.results.effect import Effect
from graphoid.results.serial import to_json

_PICTURES: dict[str, Form] = {".svg": "svg", ".png": "png", ".pdf": "pdf"}
EXTENSIONS = (".html", *_PICTURES, *WRITTEN_EXTENSIONS)


def check_destination(
    path: PathLike, inputs: Iterable[PathLike] = (), *, effects: bool = False
) -> None:
    """Refuse a path that ``save`` would refuse, so that no work is done in vain."""
    check_replaceable(path, inputs)
    extension = Path(path).suffix.lower()
    if effects and extension != ".html":
        raise InputError(f"Cannot write {path}: only a report holds effects. Name an .html file.")
    if extension not in EXTENSIONS:
        raise InputError(
            f"Cannot write {path}: its extension names no format. "
            f"Use one of {', '.join(EXTENSIONS)}."
        )
    if extension in _PICTURES:
        new_canvas()  # fails if Graphviz cannot load


def is_drawn(path: PathLike) -> bool:
    """Whether the file would be a picture or a report."""
    return Path(path).suffix.lower() in (".html", *_PICTURES)


def save(
    subject: ResultData | SeparatingGraph,
    path: PathLike,
    *,
    effects: Effect | Iterable[Effect] = (),
    inputs: Iterable[PathLike] = (),
    around: Names | None = None,
    depth: int = 1,
    leanings: bool = False,
) -> None:
    """Write a report (.html), a picture (.svg, .png, .pdf), a whole result (.json) or a graph file.

    The file appears whole or not at all. It never replaces one of ``inputs``, nor the data or
    knowledge that a result was learned from. ``around`` limits a picture, also the report's, to the
    variables within ``depth`` edges of the named ones. Other files always hold the whole graph.
    The default is the result's outcome, if it has one.
    ``leanings`` shows in a picture which way each link without a firm direction leans.
    ``effects`` are answers of ``effect``, with which a report opens.
    """
    if not isinstance(subject, ResultData | SeparatingGraph):
        raise InputError(f"Expected a result or a graph to save, not a {type(subject).__name__}.")
    result = (
        subject if isinstance(subject, ResultData) else ResultData(subject, subject.kind, Fit())
    )
    inputs = [*inputs, *result.sources]
    effects = list(effects) if isinstance(effects, Iterable) else [effects]
    if not all(isinstance(each, Effect) for each in effects):
        raise InputError("effects takes what effect() returns, or a list of those.")
    check_destination(path, inputs, effects=bool(effects))

    if around is None and result.outcome:
        around = result.outcome.name
    extension = Path(path).suffix.lower()
    if extension == ".html":
        from graphoid.report.page import report_html

        page = report_html(result, effects=effects, around=around, depth=depth, leanings=leanings)
        write_file(path, page, inputs)
    elif form := _PICTURES.get(extension):
        write_file(
            path, picture(subject, form, around=around, depth=depth, leanings=leanings), inputs
        )
    elif extension == ".json" and subject is result:
        write_file(path, to_json(result), inputs)
    else:
        write_graph(result.graph, path, unsure=unsure_arrows(result, result.graph), inputs=inputs)
