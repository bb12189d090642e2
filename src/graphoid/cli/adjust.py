"""``graphoid adjust``."""

from pathlib import Path
from typing import TYPE_CHECKING

from graphoid.cli.arguments import names_in, questioned, refuse_blind_spots
from graphoid.cli.printing import LISTED, first_sets, in_order, print_json, print_sets, set_text
from graphoid.cli.status import Status

if TYPE_CHECKING:
    from graphoid.graphs.adjustment import Adjustment


def adjust(
    graph: Path,
    exposure: str,
    outcome: str,
    /,
    *,
    given: tuple[str, ...] = (),
    exclude: tuple[str, ...] = (),
    limit: int = LISTED,
    json: bool = False,
) -> Status:
    """Find the variables to adjust for, to estimate the total effect of one variable on another.

    On a class of DAGs, only sets that are valid in all of them count. The exit status is 1 if no
    set is valid, or the one given is not.

    Parameters
    ----------
    graph
        A graph file or a saved result.
    exposure
        The cause, or several with commas between them.
    outcome
        The effect, likewise.
    given
        Judge this set instead of finding one. `--given ""` judges the empty set.
    exclude
        Variables that cannot be adjusted for. Hidden ones are always left out.
    limit
        List at most this many minimal sets. The default is 10.
    json
        Print one JSON object.
    """
    from graphoid.graphs.adjustment import Adjustment

    read, spots = questioned(graph)
    x, y = names_in(read.index, exposure), names_in(read.index, outcome)
    refuse_blind_spots(spots, [*x, *y, *names_in(read.index, *given)])
    found = Adjustment(read, x, y, exclude=names_in(read.index, *exclude))
    if given:
        return _judge(found, names_in(read.index, *given), json)
    return _offer(found, limit, json)


def _judge(found: "Adjustment", given: list[str], json: bool) -> Status:
    objection = found.objection(given)
    if json:
        print_json(given=sorted(given), valid=not objection, reason=objection)
    elif objection:
        print(f"{set_text(given)} is not a valid adjustment set.\n{objection}")
    else:
        print(f"{set_text(given)} is a valid adjustment set.")
    return Status.of(not objection)


def _offer(found: "Adjustment", limit: int, json: bool) -> Status:
    minimal, more = first_sets(found.minimal(), limit)
    if json:
        print_json(
            exists=found.exists,
            reason=found.reason,
            has_effect=found.has_effect,
            optimal=in_order(found.optimal),
            optimal_overall=found.optimal_overall,
            smallest=in_order(found.smallest),
            minimal=minimal,
            more=more,
            forbidden=in_order(found.forbidden),
        )
        return Status.of(found.exists)
    if found.has_effect is False:
        print("No causal path leads from the exposure to the outcome, so the effect is zero.")
    if found.optimal is None or found.smallest is None:
        print(f"No adjustment set is valid.\n{found.reason}")
        return Status.NO
    if found.has_effect:
        among = "" if found.optimal_overall else " among the ancestors of exposure and outcome"
        print(f"Optimal set (least variance{among}): {set_text(found.optimal)}")
    if found.smallest:
        print(f"Smallest set: {set_text(found.smallest)}")
        print_sets("Minimal sets", minimal, more)
    else:
        print("The empty set {} is valid: no adjustment is needed.")
    if found.forbidden:
        print(f"Never adjust for any of {set_text(found.forbidden)}")
    return Status.YES
