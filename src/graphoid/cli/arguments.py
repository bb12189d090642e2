"""The arguments that several commands share."""

import csv
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeAlias

from cyclopts import Parameter

from graphoid.core.errors import InputError

if TYPE_CHECKING:
    from graphoid.graphs.separation import SeparatingGraph
    from graphoid.results.data import ResultData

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


def questioned(path: Path) -> tuple["SeparatingGraph", "ResultData | None"]:
    """A file's graph, and the whole result if the file is a saved one."""
    from graphoid.analysis.result import Result
    from graphoid.analysis.saved import read_for_questions
    from graphoid.results.context import in_context

    saved = read_for_questions(path)
    return (in_context(saved, saved.graph), saved) if isinstance(saved, Result) else (saved, None)


def targets_in(texts: tuple[str, ...]) -> dict[str, list[str]] | None:
    """Read each ``REGIME=a,b``. The last ``=`` divides them, since a label may be dose=5."""
    targets: dict[str, list[str]] = {}
    for text in texts:
        label, _, names = text.rpartition("=")
        if not label:
            raise InputError(
                f"--targets takes a regime and its variables, as in drug=mek,erk, not {text!r}."
            )
        targets.setdefault(label, []).extend(split_names(names) if names else ())
    return targets or None
