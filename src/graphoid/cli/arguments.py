"""The arguments that several commands share."""

import csv
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeAlias

from cyclopts import Parameter

from graphoid.core.errors import InputError, Undetermined
from graphoid.core.names import quote

if TYPE_CHECKING:
    from graphoid.graphs.separation import SeparatingGraph

Outputs: TypeAlias = Annotated[tuple[Path, ...], Parameter(name=["--output", "-o"])]


def split_names(*arguments: str) -> list[str]:
    """Split at commas, but not inside double quotes."""
    lines = (line for text in arguments for line in text.splitlines())
    return [name for row in csv.reader(lines, skipinitialspace=True) for name in row if name]


def names_in(known: Collection[str], *arguments: str) -> list[str]:
    """Each argument is one name as it stands, or else several with commas between them."""
    names = (
        name for text in arguments for name in ([text] if text in known else split_names(text))
    )
    return list(filter(None, (name if name in known else name.strip() for name in names)))


def check_view(around: Collection[str], depth: int, drawn: bool) -> None:
    """Refuse a neighbourhood that would have no effect, before any work is done."""
    if around and not drawn:
        raise InputError(
            "--around limits a picture or a report. Name a .svg, .png, .pdf or .html file."
        )
    if depth < 1 or (depth > 1 and not around):
        raise InputError("--depth must be at least 1, and needs --around.")


def questioned(path: Path) -> tuple["SeparatingGraph", dict[str, str]]:
    """A file's graph, and the variables about which it can say nothing, each with the reason."""
    from graphoid.formats.graph_files import read_with_notes

    graph, notes = read_with_notes(path)
    aside = {name: note.text for note in notes for name in note.set_aside if name in graph.index}
    return graph, {name: text for name, text in aside.items() if not graph.adjacent(name)}


def refuse_blind_spots(spots: Mapping[str, str], names: Iterable[str]) -> None:
    """A column that was set aside has no edges, which would pass for independence."""
    for name in sorted(spots.keys() & names):
        raise Undetermined(
            f"The graph cannot answer for {quote(name)}. {spots[name]} To keep it in the graph, "
            "learn again and --drop one of the others."
        )
