"""The older text of dagitty, which papers' supplements still carry.

A block of nodes, each with its roles and position, is followed by a blank line and then by each
node's children, or by a matrix of zeros and ones. Names are percent-encoded.
"""

import re
from collections.abc import Collection, Iterator
from urllib.parse import unquote

from graphoid.core.errors import InputError, located
from graphoid.core.names import unknown_name
from graphoid.formats.building import Draft, numbered_lines
from graphoid.graphs.graph import ARROW, Edge

_ROLES = r"[0-9EOAUS]++"  # a weight, or exposure, outcome, adjusted, unobserved and selected
_POSITION = r"@[^\s,]++,\S++"
_NODE = re.compile(rf"(?:(.*?\S)\s++({_ROLES})|(\S++))(?:\s++{_POSITION})?")
_WORDS_IN_A_NAME = 20  # in a name whose spaces are not encoded

# The first line. A line of the text language has a sign or a colon before any such ending.
OPENING = (
    rf"(?-i:(?:[^\n]{{1,200}}[ \t]{_ROLES}[ \t]++@[-\d.]++,[-\d.]++"
    rf"|(?:[\w%.()'*!~]|-(?![->]))++[ \t]++{_ROLES})[ \t]*+(?:\n|$))"
)


def resembles(text: str) -> bool:
    """Whether a text without braces or arrows is this, and not just a list of names."""
    return bool(re.match(OPENING, text := text.strip()) or re.search(r"\n[ \t]*+\n", text))


def parse(text: str) -> Draft:
    """Read both blocks. Two opposite arrows are a bidirected edge, as they are to dagitty."""
    draft, lines = Draft(), numbered_lines(text)
    for number, line in lines:
        if line:
            with located(f"line {number}"):
                _add_node(draft, line)
        elif draft.nodes:
            break
    rows = [(number, line.split()) for number, line in lines if line]
    if rows and "0" not in draft.nodes and all({*row} <= {"0", "1"} for _, row in rows):
        _add_matrix(draft, [cell for _, row in rows for cell in row])
    else:
        known = dict.fromkeys(draft.nodes)
        for number, row in rows:
            with located(f"line {number}"):
                parent, *children = _names(row, known)
                draft.join([parent], children)
    arrows = set(draft.edges)
    draft.edges = [e._replace(at_a=ARROW) if Edge(e.b, e.a) in arrows else e for e in draft.edges]
    return draft


def _add_node(draft: Draft, line: str) -> None:
    if not (node := _NODE.fullmatch(line)):
        raise InputError(
            "dagitty's older text starts with a node on each line, such as `rain E @0.1,0.5`, "
            f"and then a blank line, but this is {line[:60]!r}."
        )
    name, roles = unquote(" ".join((node[1] or node[3]).split())), node[2] or ""
    draft.describe(name, {"hidden": "U" in roles})
    if "S" in roles:
        draft.selected.append(name)


def _add_matrix(draft: Draft, cells: list[str]) -> None:
    if len(cells) != (size := len(draft.nodes)) ** 2:
        raise InputError(f"The matrix for {size} nodes needs {size**2} cells, not {len(cells)}.")
    for at, cell in enumerate(cells):
        if cell == "1":
            draft.add(Edge(draft.nodes[at // size], draft.nodes[at % size]))


def _names(words: list[str], known: Collection[str]) -> Iterator[str]:
    """Each name is the fewest words that spell a node. An edge's position may follow it."""
    waiting: list[str] = []
    for at, word in enumerate(words):
        if at and not waiting and re.fullmatch(_POSITION, word):
            continue
        waiting.append(unquote(word))
        if (name := " ".join(waiting)) in known:
            yield name
            waiting.clear()
        elif len(waiting) > _WORDS_IN_A_NAME:
            break
    if waiting:
        raise unknown_name(waiting[0], known)
