"""``graphoid query``."""

from pathlib import Path
from typing import TYPE_CHECKING

from graphoid.cli.arguments import questioned
from graphoid.cli.printing import print_json, print_reliance, reliance_json, set_text
from graphoid.cli.status import Status
from graphoid.core.errors import InputError
from graphoid.core.names import listed, quote
from graphoid.core.statement import Statement

if TYPE_CHECKING:
    from graphoid.graphs.separation import SeparatingGraph
    from graphoid.results.data import ResultData


def query(
    graph: Path, statement: str | None = None, /, *, every: bool = False, json: bool = False
) -> Status:
    """Ask a graph whether a statement holds, or list the independences that it implies.

    A dependence comes with the open trail that carries it. The exit status is 0 if the statement
    holds and 1 if it does not. On a learned result it is 3 if plausible graphs disagree.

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

    read, result = questioned(graph)
    if statement is None:
        return _list_independences(read, result, every, json)
    if every:
        raise InputError("--every lists independences, so it takes no statement.")
    return _answer(read, result, parse_statement(statement), json)


def _answer(
    graph: "SeparatingGraph", result: "ResultData | None", asked: Statement, json: bool
) -> Status:
    from graphoid.graphs.trails import open_trail
    from graphoid.results.reliance import Reliance, of_independence

    rests = of_independence(result, asked.x, asked.y, asked.given) if result else Reliance()
    trail = open_trail(graph, asked.x, asked.y, asked.given)
    in_graph = (trail is None) == asked.holds
    holds = in_graph if rests.settled else None
    if json:
        print_json(
            statement=str(asked),
            holds=holds,
            independent=trail is None if rests.settled else None,
            trail=trail and trail.nodes,
            colliders=dict(trail.colliders if trail else ()),
            **reliance_json(rests if result else None),
        )
        return Status.of(holds)
    if holds is None:
        print(f"Unknown, though the best graph {'implies' if in_graph else 'denies'} this: {asked}")
    else:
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
    print_reliance(rests)
    return Status.of(holds)


def _list_independences(
    graph: "SeparatingGraph", result: "ResultData | None", every: bool, json: bool
) -> Status:
    from graphoid.graphs.separators import implied_independences
    from graphoid.results.reliance import disputed_independences

    if result:
        listing = disputed_independences(result, every=every)
    else:
        listing = ((each, False) for each in implied_independences(graph, every=every))
    if json:
        print_json(
            independences=[
                {"x": s.x, "y": s.y, "given": s.given} | ({"settled": not doubt} if result else {})
                for s, doubt in listing
            ]
        )
        return Status.YES
    lines = (f"{each}  # unsure" if doubt else str(each) for each, doubt in listing)
    print(next(lines, "# The graph implies no independence between measured variables."))
    for line in lines:
        print(line)
    return Status.YES
