"""The forms in which statements may be handed to the logic."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from graphoid.core.errors import InputError
from graphoid.core.files import read_text
from graphoid.core.knowledge import Knowledge
from graphoid.core.language import parse_lines
from graphoid.core.lines import Complete, Line, Listing
from graphoid.core.notes import Note
from graphoid.core.statement import Statement

Statements: TypeAlias = str | os.PathLike[str] | Statement | Knowledge | Iterable[str | Statement]


class Premises:
    """Statements with their places, from a text, a ``Path``, a ``Knowledge`` or a list."""

    def __init__(self, source: Statements) -> None:
        self.lines = tuple(_lines(source))
        stated = (line for line in reversed(self.lines) if isinstance(line.content, Statement))
        self._line_of = {line.content: line for line in stated}
        self.statements = tuple(s for s in reversed(self._line_of) if isinstance(s, Statement))

    @property
    def listed(self) -> list[str]:
        """The names on lines other than statements."""
        others = (line.content for line in self.lines if not isinstance(line.content, Statement))
        return [name for content in others for name in content.variables]

    @property
    def complete(self) -> bool:
        """Whether a line declares the list complete."""
        return any(isinstance(line.content, Complete) for line in self.lines)

    def lines_of(self, statements: Iterable[Statement]) -> list[Line]:
        """The first line that makes each statement, in the order of the source."""
        wanted = {self._line_of[statement] for statement in statements}
        return [line for line in dict.fromkeys(self.lines) if line in wanted]

    def notes(self) -> list[Note]:
        """A note on the lines that a proof cannot use."""
        unused = [line for line in self.lines if not isinstance(line.content, Statement | Listing)]
        if not unused:
            return []
        more = f" and {len(unused) - 1:,} more" if len(unused) > 1 else ""
        text = f"Only independences and dependences are premises, so `{unused[0].content}`{more}"
        return [Note("not-a-premise", f"{text} played no part.")]


def _lines(source: Statements) -> Iterator[Line]:
    if isinstance(source, Knowledge):
        yield from source.lines
    elif isinstance(source, os.PathLike):
        yield from parse_lines(read_text(source), os.fspath(source))
    elif isinstance(source, str):
        if re.fullmatch(r"\S+\.\w+", source) and os.path.isfile(source):
            raise InputError(
                f"A string holds the premises themselves. For a file, pass Path({source!r})."
            )
        yield from parse_lines(source)
    else:
        for number, item in enumerate(source if isinstance(source, Iterable) else [source], 1):
            if isinstance(item, Statement):
                yield Line(item)
            elif isinstance(item, str):
                yield from (Line(line.content) for line in parse_lines(item, f"premise {number}"))
            else:
                raise InputError(
                    f"Premise {number} is {item!r}. Give a Statement, or a text such as "
                    "'a _||_ b | c'."
                )
