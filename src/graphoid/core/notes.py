"""What an analysis assumed, set aside or changed."""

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
