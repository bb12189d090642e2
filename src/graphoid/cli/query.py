"""``graphoid query``."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from graphoid.cli.arguments import questioned, refuse_blind_spots
from graphoid.cli.printing import print_json, set_text
from graphoid.cli.status import Status
from graphoid.core.errors import InputError
from graphoid.core.names import listed, quote
from graphoid.core.statement import Statement

if TYPE_CHECKING:
    from graphoid.graphs.separation import SeparatingGraph


def query(
    graph: Path, statement: str | None = None, /, *, every: bool = False, json: bool = False
) -> Status:
    """Ask a graph whether a statement holds, or list the independences that it implies.

    A dependence comes with the open trail that carries it. The exit status is 0 if the statement
    holds and 1 if it does not.

    Parameters
    ----------
    graph
        A graph file or a saved result.
    statement
        Such as `a _||_ b | c` or `not a _||_ b`. Without it, list an independence for each pair of
        measured variables that some set separates.
    every
        List each pair with every minimal separator, not just one.
    json
        Print one JSON object.
    """

    from graphoid.core.language import parse_statement

    read, spots = questioned(graph)
    if statement is None:
        return _list_independences(read, spots, every, json)
    if every:
        raise InputError("--every lists independences, so it takes no statement.")
    asked = parse_statement(statement)
    refuse_blind_spots(spots, asked.variables)
    return _answer(read, asked, json)


def _answer(graph: "SeparatingGraph", asked: Statement, json: bool) -> Status:
    from graphoid.graphs.trails import open_trail

    trail = open_trail(graph, asked.x, asked.y, asked.given)
    holds = (trail is None) == asked.holds
    if json:
        print_json(
            statement=str(asked),
            holds=holds,
            independent=trail is None,
            trail=trail and trail.nodes,
            colliders=dict(trail.colliders if trail else ()),
        )
        return Status.of(holds)
    print(f"Yes: {asked}" if holds else f"No, the graph denies this: {asked}")
    if trail:
        print(f"This trail is open: {trail}")
        for collider, opener in trail.colliders:
            cause = "it" if opener == collider else f"its descendant {quote(opener)}"
            print(f"The collider {quote(collider)} is open because {cause} is given.")
    elif asked.given:
        print(f"Given {set_text(asked.given)}, every trail between them is blocked.")
    else:
        print("No trail between them is open.")
    if hidden := sorted(set(asked.variables).intersection(graph.hidden)):
        print(f"Data cannot test this, because the graph hides {listed(hidden)}.")
    return Status.of(holds)


def _list_independences(
    graph: "SeparatingGraph", spots: Mapping[str, str], every: bool, json: bool
) -> Status:
    from graphoid.graphs.separators import implied_independences

    implied = implied_independences(graph, every=every)
    statements = (each for each in implied if spots.keys().isdisjoint(each.variables))
    if json:
        print_json(independences=[{"x": s.x, "y": s.y, "given": s.given} for s in statements])
    else:
        print(next(statements, "# The graph implies no independence between measured variables."))
        for statement in statements:
            print(statement)
    return Status.YES
