"""The file that holds an interview's answers. It is a knowledge file like any other."""

from contextlib import suppress
from pathlib import Path

from graphoid.core.errors import InputError
from graphoid.core.files import PathLike, check_output, read_text, write_file
from graphoid.core.knowledge import Knowledge
from graphoid.core.language import parse_lines, split_lines
from graphoid.core.lines import Content, Line

_ANSWERED = "  # answered"
_UNKNOWN = "# unknown: "
_PASSED = "# passed: "


class Answers:
    """Every change reaches the disk at once, whole or not at all. The user's own lines stay.

    ``unknown`` has the questions that nobody could answer. ``background`` is further knowledge,
    which is obeyed but never written.
    """

    def __init__(self, path: PathLike, background: Knowledge | None = None) -> None:
        check_output(path)
        self.path, self._background = Path(path).expanduser(), background or Knowledge()
        self._load(self._on_disk())

    @property
    def said(self) -> list[Line]:
        """The lines of the background and of the file, which may contradict each other."""
        return [*self._background.lines, *self._lines]

    @property
    def knowledge(self) -> Knowledge:
        """All that was said."""
        return Knowledge.from_lines(self.said, self._background.notes)

    def declare(self, content: Content) -> None:
        """Add a line that is no answer, and so cannot be undone."""
        self._append(str(content))

    def add(self, answer: Content) -> None:
        """Save an answer."""
        self._append(f"{answer}{_ANSWERED}")

    def add_unknown(self, question: Content) -> None:
        """Save, as a comment, that the answer to a question is not known."""
        self._append(f"{_UNKNOWN}{question}")

    def add_pass(self, topic: str) -> None:
        """Save, as a comment, that there was nothing to say on a topic."""
        self._append(f"{_PASSED}{topic}")

    def has_passed(self, topic: str) -> bool:
        """Whether the topic was passed over, in this sitting or an earlier one."""
        return f"{_PASSED}{topic}" in self._rows

    def undo(self) -> str | None:
        """Remove the last answer, even one from an earlier sitting, and return its text."""
        rows = self._on_disk()
        for position, row in reversed(list(enumerate(rows))):
            is_answer = row.endswith(_ANSWERED) and not row.startswith("#")
            if is_answer or row.startswith((_UNKNOWN, _PASSED)):
                self._replace(rows[:position] + rows[position + 1 :])
                return row.removesuffix(_ANSWERED).removeprefix("# ")
        return None

    def withdraw(self, line: Line) -> None:
        """Turn a line of the file into a comment."""
        rows = list(self._rows)
        rows[line.number - 1] = "# withdrawn: " + rows[line.number - 1].removesuffix(_ANSWERED)
        self._replace(rows)

    def _on_disk(self) -> list[str]:
        text = read_text(self.path).rstrip() if self.path.exists() else ""
        return split_lines(text) if text else []

    def _load(self, rows: list[str]) -> None:
        self._rows = rows
        self._lines = list(parse_lines("\n".join(rows), str(self.path)))
        self.unknown: list[Content] = []
        for row in rows:
            self._note_unknown(row)

    def _note_unknown(self, row: str) -> None:
        if row.startswith(_UNKNOWN):
            with suppress(InputError):  # it may be a comment of the user's own
                self.unknown += [line.content for line in parse_lines(row.removeprefix(_UNKNOWN))]

    def _write(self, rows: list[str]) -> None:
        write_file(self.path, "".join(f"{row}\n" for row in rows))

    def _replace(self, rows: list[str]) -> None:
        self._write(rows)
        self._load(rows)

    def _append(self, row: str) -> None:
        if (rows := self._on_disk()) != self._rows:  # edited meanwhile
            self._replace([*rows, row])
            return
        self._write([*rows, row])
        self._rows.append(row)
        self._lines += [
            Line(new.content, len(self._rows), str(self.path)) for new in parse_lines(row)
        ]
        self._note_unknown(row)
