"""``graphoid adjust``."""

from pathlib import Path
from typing import TYPE_CHECKING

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

if TYPE_CHECKING:
    from graphoid.results.advice import Advice

_NOTHING = "The empty set {} is valid: no adjustment is needed."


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
    set is valid, or the one given is not. On a learned result it is 3 if the answer rests on
    directions that the table does not settle.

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
    from graphoid.results.advice import advise

    read, result = questioned(graph)
    x, y = names_in(read.index, exposure), names_in(read.index, outcome)
    judged = names_in(read.index, *given) if given else None
    advice = advise(result or read, x, y, given=judged, exclude=names_in(read.index, *exclude))
    basis = reliance_json(advice.reliance) | {"safe": in_order(advice.safe)} if result else {}
    if judged is not None:
        return _judge(advice, judged, basis if json else None)
    minimal, more = first_sets(advice.sets.minimal(), limit)
    if json:
        print_json(**_offered(advice, minimal, more), **basis)
    else:
        _print_offer(advice, minimal, more)
    return Status.of(advice.exists)


def _judge(advice: "Advice", given: list[str], json: dict[str, object] | None) -> Status:
    objection = advice.sets.objection(given)
    valid = not objection if advice.reliance.settled else None
    if json is not None:
        print_json(given=sorted(given), valid=valid, reason=objection, **json)
        return Status.of(valid)
    if valid is None:
        print(f"Unknown: the table does not settle whether {set_text(given)} is a valid set.")
    elif objection:
        print(f"{set_text(given)} is not a valid adjustment set.\n{objection}")
    else:
        print(f"{set_text(given)} is a valid adjustment set.")
    _print_caveats(advice, frozenset(given))
    return Status.of(valid)


def _offered(advice: "Advice", minimal: list[list[str]], more: bool) -> dict[str, object]:
    found, settled = advice.sets, advice.reliance.settled
    none_needed = advice.safe == frozenset()
    return {
        "exists": advice.exists,
        "reason": found.reason if settled else advice.remedy or None,
        "has_effect": advice.has_effect,
        "optimal": in_order(found.optimal if settled else None),
        "optimal_overall": settled and found.optimal_overall,
        "smallest": [] if none_needed else in_order(found.smallest if settled else None),
        "minimal": [[]] if none_needed else minimal if settled else [],
        "more": settled and more,
        "forbidden": in_order(advice.forbidden),
    }


def _print_offer(advice: "Advice", minimal: list[list[str]], more: bool) -> None:
    found = advice.sets
    if advice.has_effect is False:
        print("No causal path leads from the exposure to the outcome, so the effect is zero.")
    if advice.exists is None:
        print("Unknown: the table does not settle which variables to adjust for.")
    elif not advice.reliance.settled and advice.safe:
        print(f"Adjust for all that may be a confounder: {set_text(advice.safe)}")
        print("Whether a smaller set would do is unknown.")
    elif not advice.reliance.settled:
        print(f"{_NOTHING}\nWhich set has the least variance is unknown.")
    elif found.optimal is None or found.smallest is None:
        print(f"No adjustment set is valid.\n{found.reason}")
    else:
        if found.has_effect:
            among = "" if found.optimal_overall else " among the ancestors of exposure and outcome"
            print(f"Optimal set (least variance{among}): {set_text(found.optimal)}")
        if found.smallest:
            print(f"Smallest set: {set_text(found.smallest)}")
            print_sets("Minimal sets", minimal, more)
        else:
            print(_NOTHING)
    if advice.exists and advice.forbidden:
        print(f"Never adjust for any of {set_text(advice.forbidden)}")
    _print_caveats(advice, None if advice.reliance.settled else advice.safe)


def _print_caveats(advice: "Advice", shown: frozenset[str] | None) -> None:
    print_reliance(advice.reliance)
    if advice.safe is not None and advice.safe != shown and str(advice.reliance):
        print(f"To leave out no weak confounder, adjust for {set_text(advice.safe)}")
    if advice.remedy:
        print(advice.remedy)
