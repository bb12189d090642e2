"""The report: one HTML page that needs nothing else."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files
from pathlib import PureWindowsPath

import jinja2

from graphoid.core.names import Names, listed
from graphoid.core.notes import Note
from graphoid.report import columns, links, pictures, sentences, styles
from graphoid.report.graphviz import NoGraphviz
from graphoid.report.page_data import page_data
from graphoid.report.sentences import printable
from graphoid.results.data import ResultData
from graphoid.results.effect import Effect
from graphoid.results.rerun import Rerun

_LISTED = 200
_PATHS = ("data", "knowledge", "answers")  # the settings that name files
_ORDERED = ("polytree", "dag", "pag")  # the structures that take tiers
_ORDER_FILE = "order.txt"
_SCRIPTS = (
    "elements",
    "model",
    "viewport",
    "layers",
    "picture",
    "plot",
    "panel",
    "files",
    "order",
    "main",
)


def report_html(
    result: ResultData,
    *,
    effects: Sequence[Effect] = (),
    around: Names | None = None,
    depth: int = 1,
    leanings: bool = False,
) -> str:
    """Write the page, which opens with ``effects``. The other options apply to its picture."""
    result = _without_folders(result)
    (graph, view), shown = pictures.shown_view(result, around, depth), links.links_of(result)
    try:
        drawing, captions = pictures.bare_svg(graph, shown, view)
        keys = styles.legend(graph, shown, view.names, leanings=False, targets=view.targets)
        legend = [(pictures.key_svg(key), key.text) for key in keys]
    except NoGraphviz as error:
        drawing, captions, legend = "", [str(error)], []
    source = result.settings.get("data")
    assets = files(__package__) / "assets"
    return _template().render(
        result=result,
        effects=effects,
        shown=shown,
        source=printable(source) if isinstance(source, str) else "",
        drawing=drawing,
        captions=captions,
        legend=legend,
        leanings=leanings,
        accounts=columns.accounts(result),
        order_file=_ORDER_FILE,
        order_command=_order_command(result, shown),
        settings={printable(key): _setting(value) for key, value in result.settings.items()},
        data=page_data(result, shown),
        most=_LISTED,
        style=(assets / "report.css").read_text(encoding="utf-8"),
        scripts=[(assets / f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS],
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


def _without_folders(result: ResultData) -> ResultData:
    """The result with each file known by its name alone, because a page is sent to others."""
    paths = {key: path for key in _PATHS if isinstance(path := result.settings.get(key), str)}
    # A Windows path takes both separators, and the result may have been saved on either system.
    names = {key: PureWindowsPath(path).name or path for key, path in paths.items()}

    def cleaned(note: Note) -> Note:
        for key, path in paths.items():
            note = replace(note, text=note.text.replace(path, names[key]))
        return note

    return replace(
        result,
        settings={**result.settings, **names},
        notes=tuple(map(cleaned, result.notes)),
        fit=replace(result.fit, notes=tuple(map(cleaned, result.fit.notes))),
    )


def _order_command(result: ResultData, shown: list[links.Link]) -> str:
    """The command that learns with the reader's order. It is empty where an order cannot help."""
    if not result.rows or result.structure not in _ORDERED or not shown:
        return ""
    return Rerun(result.settings).without_knowledge().changed(knowledge=_ORDER_FILE).learn()


def _setting(value: object) -> str:
    if isinstance(value, list | tuple):
        return "\n".join(map(_setting, value))
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return "\n".join(map(printable, text.splitlines()))
