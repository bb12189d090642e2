"""Reading the one text language of statements, knowledge and graphs."""

import json
import re
from collections.abc import Iterator

from graphoid.core.errors import InputError, located
from graphoid.core.lines import (
    Complete,
    Content,
    Exogenous,
    GraphKind,
    Line,
    Links,
    Listing,
    NoPath,
    Tiers,
    place_of,
)
from graphoid.core.statement import Statement

_OPENS_NAME = r"""[\w"“„'‘{∅]"""
_BARE = re.compile(r"(?:(?!_\|\|?_)[\w.*\u0300-\u036f])++")  # macOS may save an accent apart
_JSON = re.compile(r'"(?:[^"\\]|\\.)*+"')
_OTHER_QUOTES = re.compile(r"[“„]([^“”\"]*)[“”\"]|['‘]([^'’]*)['’]")
_NOT = re.compile(rf"(?:not\b(?!\*)|¬)(?=\s*(?:{_OPENS_NAME}|\*))(?!\s*_\|\|?_)", re.IGNORECASE)
_ANYTHING_CAUSES = re.compile(r"\*\s*(?:[-—–]+>|→)")
_CAUSED_BY_ANYTHING = re.compile(r"(?:<[-—–]+|←)\s*\*(?=\s*(?:[#;]|$))")
_LEADS_TO = re.compile(r"~+>|⇝")
_COMES_FROM = re.compile(r"<~+|⇜")
_KEYWORD = re.compile(r"(tiers?|nodes?|hidden|kind)\s*:", re.IGNORECASE)
_COMPLETE = re.compile(r"complete(?=\s*(?:[#;]|$))", re.IGNORECASE)
_PAPERS = re.compile(r"I\s*\(", re.IGNORECASE)
_INDEPENDENT = re.compile(r"_\|\|?_|⊥⊥?|⟂⟂?|⫫")
_GIVEN = re.compile(r"[|∣]|given\b", re.IGNORECASE)
_END = re.compile(r";|#.*|$")
_SPACE = re.compile(r"[\s\ufeff\u200b]*")  # joined files and pasted text hold invisible marks

# A final o is a circle only if a name follows it. Otherwise it starts the name.
_CIRCLE = rf"o(?=\s+{_OPENS_NAME}|\")"
_SIGN = re.compile(rf"<-+>|<-{_CIRCLE}|o-+>|o-o|o--|--{_CIRCLE}|-+>|<-+|--+|<?[—–]>?|[→←↔]")
_SYNONYMS = {"→": "->", "←": "<-", "↔": "<->", "--o": "--o", "o--": "o--"}
_MIRRORED = {"<-": "->", "<-o": "o->", "o--": "--o"}

_QUOTING = 'A name with spaces or punctuation goes in double quotes, as in "blood pressure".'


def parse_lines(text: str, source: str = "") -> Iterator[Line]:
    """Read a text. A chain of edges gives a line for each step, all with the same number.

    ``source`` names the file in error messages.
    """
    for number, written in enumerate(split_lines(text), 1):
        with located(place_of(number, source)):
            contents = _Reader(written).contents()
        for content in contents:
            yield Line(content, number, source)


def split_lines(text: str) -> list[str]:
    """Split a text where an editor would number a new line."""
    return re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))


def parse_statement(text: str) -> Statement:
    """Read one independence or dependence, such as ``a _||_ b | c``."""
    match [content for written in split_lines(text) for content in _Reader(written).contents()]:
        case [Statement() as statement]:
            return statement
    raise InputError(
        f"Expected one statement, such as `a _||_ b | c` or `not a _||_ b`, but found {text!r}."
    )


class _Reader:
    """A recursive-descent parser over one line."""

    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0

    def contents(self) -> list[Content]:
        found: list[Content] = []
        while self.at < len(self.text):
            if not self.take(_END):
                found += self.clause()
                if not self.take(_END):
                    raise self.expected("a comma or the end of the line", _QUOTING)
        return found

    def clause(self) -> list[Content]:
        if self.take(_COMPLETE):
            return [Complete()]
        if keyword := self.take(_KEYWORD):
            return [self.declaration(keyword[1].lower())]
        holds = not self.take(_NOT)
        if self.take(_PAPERS):
            return [self.papers_statement(holds)]
        if not holds and self.take(_ANYTHING_CAUSES):
            return [Exogenous(self.names())]
        left = self.names()
        if not holds and self.take(_CAUSED_BY_ANYTHING):
            return [Exogenous(left)]
        if (forward := self.take(_LEADS_TO)) or self.take(_COMES_FROM):
            if holds:
                raise InputError(
                    "A path can only be ruled out, as in `not a ~> b`. To require one, write its "
                    "edges: `a -> m -> b`."
                )
            return [NoPath(left, self.names()) if forward else NoPath(self.names(), left)]
        if self.take(_INDEPENDENT):
            right = self.names()
            return [Statement(left, right, self.names() if self.take(_GIVEN) else (), holds)]
        return self.chain(left, holds)

    def declaration(self, keyword: str) -> Content:
        if keyword == "kind":
            return GraphKind(self.name().lower())
        if keyword.startswith("tier"):
            groups = [self.names()]
            while self.take_text("<"):
                groups.append(self.names())
            if len(groups) < 2:
                raise self.expected("`<`", "Put all the tiers on one line: `tiers: a, b < c < d`.")
            return Tiers(tuple(groups))
        names = () if self.sees(_END) else self.names()
        return Listing("hidden" if keyword == "hidden" else "nodes", names)

    def papers_statement(self, holds: bool) -> Statement:
        parts = []
        for closing in ",,)":
            parts.append(self.group())
            if not self.take_text(closing):
                raise self.expected(
                    f"`{closing}`",
                    "I(X, Z, Y) has three parts with the condition in the middle, and sets go in "
                    "braces: `I(a, {}, {b, c})`.",
                )
        x, given, y = parts
        return Statement(x, y, given, holds)

    def chain(self, left: tuple[str, ...], holds: bool) -> list[Content]:
        steps: list[Content] = []
        while sign := self.take(_SIGN):
            symbol, right = _symbol(sign[0]), self.names()
            if symbol in _MIRRORED:
                steps.append(Links(right, _MIRRORED[symbol], left, holds))
            else:
                steps.append(Links(left, symbol, right, holds))
            left = right
        if not steps:
            raise self.expected(
                "`_||_`, `->` or `--`",
                f"Write `a _||_ b | c`, `a -> b`, `tiers: a < b` or `nodes: a`. {_QUOTING}",
            )
        if len(steps) > 1 and not holds:
            raise InputError("`not` before a chain is ambiguous. Give each edge its own line.")
        return steps

    def names(self) -> tuple[str, ...]:
        found = [*self.group()]
        while self.take_text(","):
            found += self.group()
        return tuple(dict.fromkeys(found))

    def group(self) -> tuple[str, ...]:
        if self.take_text("∅"):
            return ()
        if not self.take_text("{"):
            return (self.name(),)
        found: list[str] = []
        while not self.take_text("}"):
            if found and not self.take_text(","):
                raise self.expected("a comma or `}`", _QUOTING)
            found.append(self.name())
        return tuple(found)

    def name(self) -> str:
        if bare := self.take(_BARE):
            return bare[0]
        if quoted := self.take(_JSON):
            try:
                name: str = json.loads(quoted[0], strict=False)
            except ValueError:
                raise InputError(r"Inside double quotes, write a backslash as \\.") from None
        elif quoted := self.take(_OTHER_QUOTES):
            name = quoted[1] or quoted[2]
        elif self.text.startswith(tuple("\"“„'‘"), self.at):
            raise InputError("A quoted name is not closed. Add the closing quote.")
        else:
            raise self.expected("a name", _QUOTING)
        if not name:
            raise InputError("A name cannot be empty. Write `{}` for the empty set.")
        return name

    def sees(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        self.skip_space()
        return pattern.match(self.text, self.at)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := self.sees(pattern):
            self.at = found.end()
        return found

    def take_text(self, text: str) -> bool:
        self.skip_space()
        found = self.text.startswith(text, self.at)
        self.at += found * len(text)
        return found

    def skip_space(self) -> None:
        if space := _SPACE.match(self.text, self.at):
            self.at = space.end()

    def expected(self, what: str, fix: str) -> InputError:
        before, rest = self.text[: self.at].strip(), self.text[self.at :].strip()
        after = f" after {before[-40:]!r}" if before else ""
        found = repr(rest[:40]) if rest else "the end of the line"
        return InputError(f"Expected {what}{after}, but found {found}. {fix}")


def _symbol(sign: str) -> str:
    """The usual spelling of an edge's sign: ``-->`` and ``→`` are both ``->``."""
    sign = re.sub("[—–]", "--", sign)  # as word processors change two hyphens
    return _SYNONYMS.get(sign) or re.sub("-+", "-" if sign.strip("-") else "--", sign)
