"""The model strings of R's bnlearn, such as ``[rain][pipe][wet|rain:pipe]``."""

import re

from graphoid.core.errors import InputError
from graphoid.core.names import quote, unknown_name
from graphoid.formats.building import Draft, Unsure, require_names, require_plain
from graphoid.formats.tokens import Tokens
from graphoid.graphs.graph import Graph

# As R prints a string, or as its source code has it.
QUOTED = r"""(?:\[1\]\s*+)?(?:"(\[(?:[^"\\]|\\.)*+)"|'(\[(?:[^'\\]|\\.)*+)')\s*+$"""

_TOKEN = re.compile(r"(?P<token>\[[^\[\]\n]*+\]|[^\s\[]+|\S)")
_FAMILY = re.compile(r"\[([^|:\]]++)(?:\|([^|:\]]++(?::[^|:\]]++)*+))?\]")


def parse(text: str) -> Draft:
    """Read a bracket for each node."""
    if string := re.match(QUOTED, text.strip()):
        text = re.sub(r"""\\(["'\\])""", r"\1", string[1] or string[2])
    tokens, draft, known = Tokens(text, _TOKEN), Draft(), set[str]()
    while tokens.peek() or not known:
        if not (family := _FAMILY.fullmatch(tokens.peek())):
            raise tokens.unexpected("a node and its parents, such as [wet|rain:pipe]")
        tokens.take()
        if (name := family[1]) in known:
            raise tokens.error(f"{quote(name)} has two brackets. Keep one.")
        known.add(name)
        draft.describe(name, {})
        draft.join(family[2].split(":") if family[2] else [], [name])
    for edge in draft.edges:
        if edge.a not in known:
            raise unknown_name(edge.a, known, f"Each parent of {quote(edge.b)} needs a bracket")
    return draft


def write(graph: Graph, unsure: Unsure) -> str:
    """Write a DAG, with parents before children. The string has no place for ``unsure``."""
    if graph.kind == "pag" or not graph.nodes:
        raise InputError("A bnlearn model string holds a DAG of at least one node, and not a PAG.")
    require_plain(graph, "A bnlearn model string", ["->"])
    require_names(graph, "bnlearn", r"[\[\]|:]", "the signs [ ] | or :")
    families = (f"{name}|{':'.join(graph.parents(name))}".rstrip("|") for name in graph.order)
    return "".join(f"[{family}]" for family in families) + "\n"
