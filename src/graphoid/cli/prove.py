"""``graphoid prove``."""

from pathlib import Path

from graphoid.cli.printing import print_json
from graphoid.cli.status import Status


def prove(
    file: Path,
    query: str | None = None,
    /,
    *,
    axioms: str = "semigraphoid",
    closure: bool = False,
    seconds: float = 30.0,
    json: bool = False,
) -> Status:
    """Prove a statement from others, or show a model in which it fails.

    Without a query, check that the statements can all be true, and list a minimal conflict if they
    cannot. The exit status is 0 for proved or consistent, 3 for unknown, and 1 otherwise.

    Parameters
    ----------
    file
        The premises, one on each line, such as `a _||_ b | c` or `not a _||_ b`.
    query
        The independence or dependence to prove.
    axioms
        semigraphoid (the default), graphoid, semi-normal, pseudo-normal, gaussoid, pearl-verma-7,
        pearl-verma-11 or probability. Commas add single axioms, as in `graphoid,transitivity`.
    closure
        List the independences that follow, in compact form, in place of proving one.
    seconds
        The time allowed for exponential work. The default is 30.
    json
        Print one JSON object.
    """
    from graphoid.core.errors import InputError
    from graphoid.logic.closure import closure as list_closure
    from graphoid.logic.prover import check_consistency
    from graphoid.logic.prover import prove as prove_query

    names = axioms.split(",")
    if closure:
        if query is not None:
            raise InputError("--closure takes no query. Give one or the other.")
        lines = list(map(str, list_closure(file, names, seconds=seconds)))
        if json:
            print_json(closure=lines)
        else:
            print("\n".join(lines or ["# nothing"]))
        return Status.YES
    if query is None:
        answer = check_consistency(file, names, seconds=seconds)
    else:
        answer = prove_query(file, query, names, seconds=seconds)
    if json:
        print_json(**answer.as_dict())
    else:
        print(answer)
    return Status.of(
        None if answer.status == "unknown" else answer.status in ("proved", "consistent")
    )
