"""What an analysis assumed, set aside or changed."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    """One remark on a result.

    ``code`` is a stable word for programs, ``text`` is for people, and ``names`` lists the
    variables concerned.
    """

    code: str
    text: str
    names: tuple[str, ...] = ()

    @property
    def set_aside(self) -> tuple[str, ...]:
        """The copy or the sum that this note says has no edges, if it says that."""
        return {"copy": self.names[1:2], "derived": self.names[:1]}.get(self.code, ())

    def __str__(self) -> str:
        return self.text


def sources_of(notes: Iterable[Note]) -> dict[str, tuple[str, ...]]:
    """Each copy or sum that was set aside, with the columns that fix it."""
    return {v: tuple(a for a in note.names if a != v) for note in notes for v in note.set_aside}


def source_links(notes: Iterable[Note]) -> list[tuple[str, str]]:
    """The same as pairs, each from a source to its copy or sum."""
    return [(a, name) for name, sources in sources_of(notes).items() for a in sources]


def originals_of(notes: Iterable[Note]) -> dict[str, str]:
    """Each copy that was set aside, with the column that kept its edges."""
    return {note.names[1]: note.names[0] for note in notes if note.code == "copy"}
