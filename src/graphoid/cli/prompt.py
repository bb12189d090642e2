"""The person at the terminal, as an interview's expert. Standard output is left for the result."""

import re
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from graphoid.analysis.interview import Stop, Undo
from graphoid.core.errors import InputError
from graphoid.core.language import parse_lines
from graphoid.core.lines import Line
from graphoid.core.matching import Matcher
from graphoid.core.names import listed, quote, unknown_name
from graphoid.core.statement import Statement

T = TypeVar("T")

_UNKNOWN = dict.fromkeys(["?", "d", "don't know", "dont know", "unknown", "skip"])
_RELATED = {"y": True, "yes": True, "n": False, "no": False, **_UNKNOWN}
_RELATED_HELP = (
    "Think of many cases, not of one. Answer y if the two tend to go together for any reason: one "
    "causes the other, however indirectly, or they share a cause. Two unrelated causes of one "
    "effect say nothing about each other, unless that effect is already known."
)
_UNCAUSED_HELP = (
    "Name fixed traits, such as sex or year of birth, and treatments that were assigned at random. "
    "No column and nothing unmeasured may affect them, so two of them are taken to be unrelated. "
    "If they may be related, pass, and put them first in the next question."
)
_TIERS_HELP = (
    "Put < between groups, the earliest first, and commas within a group. A later column is never "
    "a cause of an earlier one. Leave out what you are unsure of. * stands for all the others."
)
_PASS = frozenset({"", "none", "n", "no", *_UNKNOWN})
_ITEM = re.compile(r'\s*("(?:[^"\\]|\\.)*"|[^,<]*?)\s*([,<]|$)')
_WIDTH = 76
_MOST_LINES = 30
_MOST_COLUMNS = 200  # shown. Any column can be named.


class Prompt:
    """Asks on standard error, and reads answers from standard input."""

    def __init__(self) -> None:
        self._closing = False

    def independent(self, question: Statement, closing: bool) -> bool | None:
        """Ask whether the two sides are related, which people find easier than its negation."""
        if closing and not self._closing:
            self.hear("\nThe tree is built. The remaining questions check it.")
        self._closing = closing
        related = self._choice(question_in_words(question), "y/n", _RELATED, _RELATED_HELP)
        return None if related is None else not related

    def causes(self, a: str, b: str) -> bool | None:
        """Ask which way a link points."""
        return self._choice(
            f"{listed((a, b))} are linked. Which is the cause?\n"
            f"  1  {quote(a)} causes {quote(b)}\n  2  {quote(b)} causes {quote(a)}",
            "1/2",
            {"1": True, "2": False, **_UNKNOWN},
            "Type 1 or 2. The cause is the one that you could change in order to change the other. "
            "If neither causes the other, type ?.",
        )

    def uncaused(self, names: Sequence[str], candidates: Sequence[str]) -> Sequence[str]:
        """Ask which columns nothing can cause. The candidates count only if they are accepted."""

        def read(reply: str) -> list[str]:
            if candidates and reply.lower() in ("ok", "yes", "y") and reply not in names:
                return list(candidates)
            chosen, *others = _groups(reply, names)
            if others or len(chosen) == len(names):
                raise InputError("Name only some of the columns, with commas between them.")
            return chosen

        question = (
            "Which columns can nothing cause? Think of fixed traits and randomised treatments."
        )
        offer = f", ok for {listed(candidates, len(candidates))}" if candidates else ""
        return self._columns(question, names, f"names or numbers{offer}", read, _UNCAUSED_HELP)

    def tiers(self, names: Sequence[str]) -> Sequence[Sequence[str]]:
        """Ask what came before what."""

        def read(reply: str) -> list[list[str]]:
            if len(groups := _groups(reply, names)) < 2:
                raise InputError("Put < between the groups. * stands for all the other columns.")
            return groups

        question = "What came before what? Give groups of columns, the earliest first."
        return self._columns(question, names, "such as a, b < c < *", read, _TIERS_HELP)

    def withdraws(self, problem: str, lines: Sequence[Line]) -> Line | None:
        """Show conflicting lines, the latest ones if they are many, and offer to take one back."""
        numbered = {str(n): line for n, line in enumerate(lines[-_MOST_LINES:], 1)}
        rows = [f"  {n}  {line}{_gloss(line)}" for n, line in numbered.items()]
        if len(lines) > _MOST_LINES:
            rows.append(f"  ... and {len(lines) - _MOST_LINES:,} earlier lines")
        try:
            return self._choice(
                "\n".join([problem, *rows, "Which one do you take back? Type k to keep them all."]),
                f"1-{len(numbered)}/k",
                {**numbered, "k": None, "keep": None},
                "Type a number from the list. If the question still matters, it is asked again.",
            )
        except Stop:
            return None

    def hear(self, remark: str) -> None:
        """Show a remark."""
        print(remark, file=sys.stderr)

    def variables(self) -> tuple[str, ...]:
        """Ask what the interview is about."""
        while True:
            self.hear('Name the variables, with commas between them: rain, "wet grass", slip')
            try:
                lines = list(parse_lines(f"nodes: {_reply('> ')}"))
                return lines[0].content.variables
            except InputError as error:
                self.hear(str(error).removeprefix("line 1: "))
            except Stop:
                return ()

    def _choice(self, question: str, keys: str, options: Mapping[str, T], advice: str) -> T:
        self.hear(f"\n{question}")
        unknown = ", ? don't know" if "?" in options else ""
        while True:
            reply = _reply(f"[{keys}{unknown}, u undo, q quit, h help] ").lower().replace("’", "'")
            if reply in options:
                return options[reply]
            if not self._is_command(reply, advice):
                self.hear("That is not one of the choices.")

    def _columns(
        self,
        question: str,
        names: Sequence[str],
        form: str,
        read: Callable[[str], list[T]],
        advice: str,
    ) -> list[T]:
        """Ask for columns. A column's own name wins over a key, such as q, that is spelt alike."""
        self.hear(f"\n{question}\n{_listing(names)}")
        while True:
            reply = _reply(f"[{form}, Enter to pass, u undo, q quit, h help] ")
            if reply not in names and reply.lower() in _PASS:
                return []
            if reply in names or not self._is_command(reply.lower(), advice):
                try:
                    return read(reply)
                except InputError as error:
                    self.hear(str(error))

    def _is_command(self, reply: str, advice: str) -> bool:
        if reply in ("u", "undo"):
            raise Undo
        if reply in ("q", "quit", "exit"):
            raise Stop
        if is_help := reply in ("h", "help"):
            self.hear(advice)
        return is_help


def _listing(names: Sequence[str]) -> str:
    """The columns in rows, with numbers unless a column's name is a number."""
    numbered = not any(map(str.isdigit, names))
    cells = [f"{n} " * numbered + quote(name) for n, name in enumerate(names[:_MOST_COLUMNS], 1)]
    cells += [f"and {len(names) - len(cells):,} more"] if len(names) > len(cells) else []
    rows = [""]
    for cell in cells:
        rows += [""] if rows[-1] and len(rows[-1] + cell) > _WIDTH else []
        rows[-1] += f"   {cell}"
    return "\n".join(rows)


def _groups(reply: str, names: Sequence[str]) -> list[list[str]]:
    """Read columns as people type them: by name, with or without quotes, or by number."""
    groups: list[list[str]] = [[]]
    for item, separator in _ITEM.findall(reply):
        groups[-1] += [item] if item else []
        groups += [[]] if separator == "<" else []
    matcher, numbers = Matcher(names), {str(n): name for n, name in enumerate(names, 1)}

    def spelt(item: str) -> list[str]:
        if item.startswith('"') and item not in names:
            return list(next(parse_lines(f"nodes: {item}")).content.variables)
        if item in names or matcher.alike(item) or not re.fullmatch(r"[\d\s]+", item):
            return [item]
        if any(map(str.isdigit, names)) or not numbers.keys() >= set(item.split()):
            raise unknown_name(item, names)
        return [numbers[number] for number in item.split()]

    matched = matcher.sides([tuple(n for item in group for n in spelt(item)) for group in groups])
    everything = [name for group in matched for name in group]
    if not all(matched) or len(set(everything)) < len(everything):
        raise InputError("Each group needs a column, and a column can be in one group only.")
    return list(map(list, matched))


def question_in_words(question: Statement) -> str:
    """The question whose "yes" means dependence. It names every variable."""
    x, y, given = (listed(part, len(part)) for part in (question.x, question.y, question.given))
    target = f"any of these: {', '.join(map(quote, question.y))}" if len(question.y) > 1 else y
    if given:
        return f"Suppose you already know {given}. Does {x} tell you anything more about {target}?"
    return f"Knowing nothing else, does {x} tell you anything about {target}?"


def _gloss(line: Line) -> str:
    if not isinstance(statement := line.content, Statement):
        return ""
    return f"\n       {question_in_words(statement)} {'No' if statement.holds else 'Yes'}."


def _reply(prompt: str) -> str:
    print(prompt, end="", file=sys.stderr, flush=True)
    try:
        return input().strip()
    except EOFError:
        print(file=sys.stderr)
        raise Stop from None
