"""The grammar that DOT and dagitty share: chains of edges, groups in braces, attributes.

Graphviz's own parser needs system libraries, which reading a graph should not. The tests compare
this one with it.
"""

import re
from collections import ChainMap
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import NamedTuple, TypeAlias

from graphoid.core.errors import InputError
from graphoid.formats.building import Marks, marks_of, require_room
from graphoid.formats.tokens import Tokens

Attributes: TypeAlias = dict[str, str]

# A name cannot end in a backslash, or have one before a quote, because only \" is an escape.
UNQUOTABLE = r'\\("|$)', "a backslash at the end or before a quote"

_LETTER = r"[\w.]|[^\x00-\x7f\s\u2010-\u201f\u2190-\u21ff]"  # but no dashes, quotes or arrows
_BARE = re.compile(rf"(?:(?<![\w.])-)?(?:{_LETTER})++")
_SIGN = re.compile(r"<-[>@]?|[-@]-[>@]|@--|-[->]")
_ESCAPES = {'\\"': '"', "\\\n": ""}
_DOT_FLAGS = ("hidden", "latent", "unobserved", "exposure", "outcome", "adjusted")
# The attributes that bear on the graph. The others are dropped at once, and cost no memory.
_KEPT = frozenset(
    {"kind", "key", "label", "style", "dir", "arrowhead", "arrowtail"}
    | {"hidden", "observed", "unobserved", "latent", "l", "u", "selected", "s"}
)


class Dialect(NamedTuple):
    """Where the two languages differ. A text without a header is the body of the first."""

    headers: tuple[str, ...]
    defaults: tuple[str, ...]  # the words that set attributes, and name no node
    token: re.Pattern[str]


DOT = Dialect(
    ("digraph", "graph"),
    ("graph", "node", "edge"),
    re.compile(
        rf"""//[^\n]* | \#[^\n]* | /\*.*?\*/
        | (?P<token> "(?:[^"\\]|\\.)*+" | {_SIGN.pattern}
        | <(?:[^<>]|<(?:[^<>]|<[^<>]*+>)*+>)*+> | {_BARE.pattern} | \S )""",
        re.VERBOSE | re.DOTALL,
    ),
)
# dagitty has no comments. People write them anyway, but `item#1` must not be read as `item`.
DAGITTY = Dialect(
    ("dag", "pdag", "mag", "pag", "graph", "digraph"),
    ("graph", "node"),
    re.compile(
        rf"""(?<![\w.]) (?: //[^\n]* | \#[^\n]* | /\*.*?\*/ )
        | (?P<token> "(?:\\"|[^"])*+" | {_SIGN.pattern} | {_BARE.pattern} | \S )""",
        re.VERBOSE | re.DOTALL,
    ),
)


class Markup(str):
    """A value that was written in angle brackets, which Graphviz draws as HTML."""


class Link(NamedTuple):
    """An edge as it is written, with the marks of its sign."""

    a: str
    b: str
    marks: Marks
    attributes: Attributes


@dataclass
class Drawing:
    """What a text says. ``header`` is its type, such as ``digraph`` or ``pdag``."""

    header: str
    attributes: Attributes = field(default_factory=dict)
    nodes: dict[str, Attributes] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)


def quoted(text: str) -> str:
    """Write a name or a value in double quotes."""
    return '"' + text.replace('"', '\\"') + '"'


def read_drawing(text: str, dialect: Dialect) -> Drawing:
    """Read a text of one graph."""
    tokens, headers = Tokens(text, dialect.token), dialect.headers
    if not tokens.peek():
        raise InputError(f"There is no graph here. Write one as `{headers[0]} {{ rain -> wet }}`.")
    if strict := tokens.peek().lower() == "strict" and tokens.peek(1).lower() in headers:
        tokens.take()
    wrapped = tokens.peek().lower() in headers and "{" in (tokens.peek(1), tokens.peek(2))
    drawing = Drawing(tokens.take().lower() if wrapped else headers[0])
    parser = _Parser(tokens, drawing, dialect, strict and dialect is DOT)
    if wrapped:
        if tokens.peek() != "{":
            parser.word()
        tokens.expect("{")
    defaults = {"graph": ChainMap(drawing.attributes), "node": ChainMap(), "edge": ChainMap()}
    parser.statements(_Subgraph(defaults), "}" if wrapped else "")
    tokens.skip(";")
    if tokens.peek():
        raise tokens.unexpected("nothing after the graph")
    return drawing


@dataclass
class _Subgraph:
    """``defaults`` holds the attributes in force for the graph, and for new nodes and edges."""

    defaults: dict[str, ChainMap[str, str]]
    members: dict[str, None] = field(default_factory=dict)
    inner: dict[str, "_Subgraph"] = field(default_factory=dict)

    def opened(self, name: str | None) -> "_Subgraph":
        """A subgraph inside this one. A name that was used here before opens the same one again."""
        new = _Subgraph({key: given.new_child() for key, given in self.defaults.items()})
        return new if name is None else self.inner.setdefault(name, new)


@dataclass
class _Parser:
    tokens: Tokens
    drawing: Drawing
    dialect: Dialect
    strict: bool
    written: int = 0  # edges, with those that were merged
    merged: dict[tuple[str, ...], Attributes] = field(default_factory=dict)

    def statements(self, scope: _Subgraph, end: str) -> None:
        while not self.tokens.skip(end):
            word = self.tokens.peek().lower()
            if word == ";":
                self.tokens.take()
            elif self.tokens.peek(1) == "=":
                scope.defaults["graph"].update(self.setting())
            elif self.tokens.peek(1) == "[" and word in self.dialect.defaults:
                self.tokens.take()
                scope.defaults[word].update(self.attributes())
            else:
                self.chain(scope)

    def chain(self, scope: _Subgraph) -> None:
        groups, signs = [self.group(scope)], []
        while _SIGN.fullmatch(self.tokens.peek()) and (marks := marks_of(self.tokens.take())):
            signs.append(marks)
            groups.append(self.group(scope))
            require_room(len(signs), "edges")
        if self.tokens.peek() == "-":
            raise self.tokens.unexpected("an edge (a name with a hyphen goes in quotes)")
        attributes = self.attributes()
        for marks, (left, right) in zip(signs, pairwise(groups), strict=True):
            self.written += len(left) * len(right)
            require_room(self.written, "edges")
            style = _in_force(scope.defaults["edge"]) | attributes
            for a, b in product(left, right):
                self.link(Link(a, b, marks, style), attributes)
        for name in groups[0] if attributes and not signs else ():
            self.drawing.nodes[name] = self.drawing.nodes[name] | attributes

    def link(self, link: Link, own: Attributes) -> None:
        """In a strict graph, or under one ``key``, an edge written again only adds attributes."""
        if self.strict or ("key" in own and self.dialect is DOT):
            ends = sorted(link[:2]) if self.drawing.header == "graph" else link[:2]
            identity = (*ends, "" if self.strict else own["key"])
            if identity in self.merged:
                self.merged[identity] |= own
                return
            link = link._replace(attributes=dict(link.attributes))
            self.merged[identity] = link.attributes
        self.drawing.links.append(link)

    def group(self, scope: _Subgraph) -> Collection[str]:
        """The nodes at one end of an edge. A subgraph gives all that it holds in the end."""
        word = self.tokens.peek().lower()
        if word == "{" or (word == "subgraph" and self.dialect is DOT):
            return self.subgraph(scope)
        names: dict[str, None] = {}
        while not names or self.tokens.skip(","):
            name = str(self.word())
            names[name] = scope.members[name] = None
            if name not in self.drawing.nodes:
                self.drawing.nodes[name] = _in_force(scope.defaults["node"])
                require_room(len(self.drawing.nodes), "nodes")
            while self.dialect is DOT and self.tokens.skip(":"):
                self.word()  # a port says where an edge meets the node's shape
        return names

    def subgraph(self, scope: _Subgraph) -> Collection[str]:
        name = None
        if self.tokens.take() != "{":
            name = None if self.tokens.peek() == "{" else self.word()
            self.tokens.expect("{")
        self.statements(inner := scope.opened(name), "}")
        scope.members |= inner.members
        return inner.members

    def attributes(self) -> Attributes:
        found: Attributes = {}
        while self.tokens.skip("["):
            while not self.tokens.skip("]"):
                found |= self.setting()
                self.tokens.skip(",", ";")
        return found

    def setting(self) -> Attributes:
        key = self.word()
        if self.tokens.skip("="):
            value = self.word()
        elif self.dialect is not DOT or key in _DOT_FLAGS:
            value = "true"
        else:
            raise self.tokens.error(
                f"The attribute {key[:40]!r} has no value. A value with spaces goes in quotes."
            )
        return {key: value} if key in _KEPT else {}

    def word(self) -> str:
        token = self.tokens.peek()
        if len(token) > 1 and token[0] == '"':
            text = _unquoted(self.tokens.take())
            return text + self.word() if self.tokens.skip("+") else text
        if token[:1] + token[-1:] == "<>" and token != "<->":
            return Markup(self.tokens.take()[1:-1])
        if token and not _BARE.fullmatch(token):
            raise self.tokens.unexpected("a name (one with punctuation goes in double quotes)")
        return self.tokens.take()


def _in_force(defaults: ChainMap[str, str]) -> Attributes:
    return {key: value for given in reversed(defaults.maps) for key, value in given.items()}


def _unquoted(token: str) -> str:
    return re.sub(r'\\["\n]', lambda escape: _ESCAPES[escape[0]], token[1:-1])
