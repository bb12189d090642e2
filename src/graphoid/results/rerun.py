"""Writing the command, or the Python call, that runs an analysis again with some change."""

import ast
import csv
import io
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, Self

_DEFAULTS = {"structure": "auto", "seed": 0, "bootstrap": 0, "penalty": 1}
_NO_OPTIONS = frozenset({"data", "knowledge", "knowledge lines", "answers", "version"})
_OBJECTS = frozenset({"score", "test"})  # options that only Python can give
_OF_THE_GRAPH = ("structure", "bootstrap", "penalty", "score", "outcome")  # not for an effect
_NO_EFFECT = ("rows", "regime", "time")  # which an effect does not take
_LONGEST_KNOWLEDGE = 200  # characters that a call spells out, and still reads as one line


@dataclass(frozen=True)
class Rerun:
    """A result's settings, as commands.

    A shell command needs every input in a file. Otherwise the command is a Python call, in which
    ``data``, ``knowledge`` and ``score`` stand for the objects that were given.
    """

    settings: Mapping[str, Any]

    def changed(self, **options: object) -> Self:
        """The same with other options. None takes one away."""
        return type(self)({**self.settings, **options})

    def without_knowledge(self) -> Self:
        """The same with no knowledge and no answers."""
        return self.changed(**dict.fromkeys(("knowledge", "knowledge lines", "answers")))

    @property
    def knowledge_lines(self) -> list[str]:
        """All that was known, from files, answers and objects."""
        return list(self.settings.get("knowledge lines") or ())

    def learn(self) -> str:
        """The command that learns the graph."""
        if (
            len(self._knowledge_files) > 1
        ):  # only the interview reads two, and it asks nothing twice
            return self.interview()
        return self._on_table("learn", [])

    def effect(self, treatment: str, outcome: str) -> str | None:
        """The command that estimates an effect, or None if it could not take the same inputs."""
        if len(self._knowledge_files) > 1 or any(map(self.settings.get, _NO_EFFECT)):
            return None
        return self.changed(**dict.fromkeys(_OF_THE_GRAPH))._on_table(
            "effect", [treatment, outcome]
        )

    def interview(self) -> str:
        """The command that starts or resumes the interview about the table."""
        given = self.settings.get("knowledge")
        stem = PurePath(self.settings.get("data") or "").name.partition(".")[0].lstrip("-")
        answers = self.settings.get("answers") or (f"{stem}-answers.txt" if stem else "answers.txt")
        if given and "answers" not in self.settings and PurePath(given).name == answers:
            answers, given = given, None
        plain = self.changed(bootstrap=None, outcome=None)
        if self._in_shell:
            return plain._shell("interview", [answers], data=self._table, knowledge=given)
        return plain._python("interview", [answers], given)

    @property
    def _table(self) -> str:
        return str(self.settings["data"])

    @property
    def _knowledge_files(self) -> list[str]:
        return list(filter(None, map(self.settings.get, ("knowledge", "answers"))))

    @property
    def _has_knowledge_object(self) -> bool:
        return bool(self.knowledge_lines) and not self._knowledge_files

    @property
    def _options(self) -> dict[str, Any]:
        return {
            name: _plain(value)
            for name, value in self.settings.items()
            if name not in _NO_OPTIONS and value is not None and value != _DEFAULTS.get(name)
        }

    @property
    def _in_shell(self) -> bool:
        objects = self._has_knowledge_object or _OBJECTS & self._options.keys()
        return bool(self.settings.get("data")) and not objects

    def _on_table(self, command: str, names: list[str]) -> str:
        file = next(iter(self._knowledge_files), None)
        if self._in_shell:
            return self._shell(command, [self._table, *names], knowledge=file)
        return self._python(command, names, file)

    def _shell(self, command: str, positional: list[str], **files: str | None) -> str:
        given = ((n, value) for n, value in (files | self._options).items() if value is not None)
        flags = [word for name, value in given for word in _flags(name, value)]
        if any(word.startswith("-") for word in positional):  # or it would be read as an option
            return shlex.join(["graphoid", command, *flags, "--", *positional])
        return shlex.join(["graphoid", command, *positional, *flags])

    def _python(self, function: str, positional: list[str], file: str | None) -> str:
        data = self.settings.get("data")
        arguments = [repr(data) if data else "data", *map(repr, positional)]
        if file:
            arguments.append(f"knowledge={file!r}")
        elif self._has_knowledge_object:
            arguments.append(f"knowledge={_parsed(self.knowledge_lines)}")
        arguments += (
            f"{name}={name if name in _OBJECTS else repr(value)}"
            for name, value in self._options.items()
        )
        return f"gd.{function}({', '.join(arguments)})"


def _plain(value: object) -> object:
    """A setting's value. Version 0.1.0 saved the ``repr`` of each reading option."""
    if isinstance(value, str) and (value.startswith(tuple("[({'\"")) or value in ("True", "False")):
        with suppress(ValueError, TypeError, SyntaxError):
            return ast.literal_eval(value)
    return value


def _parsed(lines: list[str]) -> str:
    text = "; ".join(lines)
    return f"gd.Knowledge.parse({text!r})" if len(text) <= _LONGEST_KNOWLEDGE else "knowledge"


def _flags(name: str, value: Any) -> Iterator[str]:
    """An option as the command line spells it."""
    if name == "kinds" and isinstance(value, Mapping):
        for kind in sorted(set(value.values())):
            yield from _flags(kind, [column for column in value if value[column] == kind])
    elif isinstance(value, bool):
        yield f"--{name}" if value else f"--no-{name}"
    elif isinstance(value, Mapping):
        for key, names in value.items():
            yield from _flags(name, f"{key}={_joined(names)}")
    elif isinstance(value, list | tuple):
        yield from _flags(name, _joined(value))
    elif (text := "tab" if value == "\t" else str(value)).startswith("-"):
        yield f"--{name}={text}"
    else:
        yield from (f"--{name}", text)


def _joined(names: Iterable[object]) -> str:
    """Names between commas, quoted where they hold a comma or would lose a space."""
    texts, row = [str(name) for name in names], io.StringIO()
    spaced = any(text.startswith(" ") for text in texts)
    csv.writer(row, quoting=csv.QUOTE_ALL if spaced else csv.QUOTE_MINIMAL).writerow(texts)
    return row.getvalue().removesuffix("\r\n")
