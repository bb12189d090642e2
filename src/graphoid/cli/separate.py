"""``graphoid separate``."""

from pathlib import Path

from graphoid.cli.arguments import names_in, questioned
from graphoid.cli.printing import (
    LISTED,
    first_sets,
    in_order,
    print_json,
    print_reliance,
    print_sets,
    reliance_json,
    set_text,
)
from graphoid.cli.status import Status


def separate(
    graph: Path,
    x: str,
    y: str,
    /,
    *,
    include: tuple[str, ...] = (),
    exclude: tuple[str, ...] = (),
    limit: int = LISTED,
    json: bool = False,
) -> Status:
    """Find the sets of variables that make X and Y independent.

    No variable can be dropped from a minimal separator, and the smallest has as few as any. The
    exit status is 1 if nothing separates X and Y. On a learned result it is 3 if plausible graphs
    disagree.

    Parameters
    ----------
    graph
        A graph file or a saved result.
    x
        A variable, or several with commas between them.
    y
        The other side, likewise.
    include
        Variables that every separator must hold.
    exclude
        Variables that no separator may hold. Hidden ones are always left out.
    limit
        List at most this many minimal separators. The default is 10.
    json
        Print one JSON object.
    """
    from graphoid.graphs.separators import minimal_separators, smallest_separator, unblockable_trail
    from graphoid.results.reliance import Reliance, of_separator

    read, result = questioned(graph)
    xs, ys = names_in(read.index, x), names_in(read.index, y)
    given, barred = names_in(read.index, *include), names_in(read.index, *exclude)
    rests = of_separator(result, xs, ys, include=given, exclude=barred) if result else Reliance()
    smallest = smallest_separator(read, xs, ys, include=given, exclude=barred)
    found = minimal_separators(read, xs, ys, include=given, exclude=barred)
    minimal, more = first_sets(found, limit)
    trail = unblockable_trail(read, xs, ys, include=given, exclude=barred)
    status = Status.of(smallest is not None if rests.settled else None)
    if json:
        nodes, basis = trail and trail.nodes, reliance_json(rests if result else None)
        print_json(smallest=in_order(smallest), minimal=minimal, more=more, trail=nodes, **basis)
        return status
    if not rests.settled:
        print("Unknown. This is only the best graph's answer:")
    if smallest is None:
        print(f"Nothing separates {set_text(xs)} from {set_text(ys)}.")
        print(f"With all that could help given, this trail is open: {trail}")
    elif not smallest:
        print(f"The empty set {{}} separates {set_text(xs)} from {set_text(ys)}.")
    else:
        print(f"Smallest separator: {set_text(smallest)}")
        print_sets("Minimal separators", minimal, more)
    print_reliance(rests)
    return status
