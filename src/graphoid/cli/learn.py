"""``graphoid learn``."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from graphoid.analysis.options import Options, Structure
from graphoid.cli.arguments import Outputs, check_view, names_in, targets_in
from graphoid.cli.status import Status
from graphoid.cli.table_options import PLAIN_TABLE, TableOptions
from graphoid.core.errors import InputError


def learn(
    data: Annotated[Path | None, Parameter(allow_leading_hyphen=True)] = None,
    /,
    *,
    knowledge: Path | None = None,
    structure: Structure = "auto",
    bootstrap: int = 0,
    penalty: float = 1.0,
    outcome: str | None = None,
    lags: int | None = None,
    targets: tuple[str, ...] = (),
    output: Outputs = (),
    around: tuple[str, ...] = (),
    depth: int = 1,
    leanings: bool = False,
    full: bool = False,
    json: bool = False,
    seed: int = 0,
    scheduler: str | None = None,
    table: TableOptions = PLAIN_TABLE,
) -> Status:
    """Find the causal graph behind a table, and check whether the table contradicts it.

    The exit status is 0 whatever that check finds. With --structure polytree it is 1 if no polytree
    explains the input, and 3 if that is undecided.

    Parameters
    ----------
    data
        A CSV, TSV, Parquet or Excel file, a folder of them, or - for standard input.
    knowledge
        A file of statements, required and forbidden edges, and tiers. It may stand without a table.
    structure
        The kind of graph. The default gives a polytree if no other DAG scores better.
    bootstrap
        Learn again from this many half-samples, and show how often each edge appears.
    penalty
        Multiplies the cost of every edge. Above 1 the graph is sparser.
    outcome
        Centre on this variable: its likely causes with their effects, apart from its other links.
    lags
        With --time, how many steps back a cause may lie. By default it is chosen from the data.
    targets
        With --regime, what a regime is known to act on, as in drug=mek,erk. May be repeated.
    output
        Save to this file, in the format of its extension: .html, .svg, .png, .pdf, .json, .dot and
        others. May be repeated.
    around
        In a picture or report, show only the neighbourhood of these variables.
    depth
        How many edges away that neighbourhood reaches. The default is 1.
    leanings
        Show which way each link without a firm direction leans, in the text and in pictures.
    full
        Print the whole result, and not only what fits on a screen.
    json
        Print one JSON object.
    seed
        Fixes the random choices.
    scheduler
        The address of a Dask scheduler, whose workers read the files and run the bootstrap.
    """
    from graphoid.analysis.cluster import executor_at
    from graphoid.analysis.learning import learn_with
    from graphoid.report.progress import showing_progress
    from graphoid.report.terminal import result_text
    from graphoid.results.serial import to_json

    if data is None and table != PLAIN_TABLE:
        raise InputError("The options for reading a table need a table.")
    drawn: list[Path] = []
    inputs = [path for path in (data, knowledge) if path]
    if output:
        from graphoid.report.saving import check_destination, is_drawn, save

        for path in output:
            check_destination(path, inputs)
        drawn += filter(is_drawn, output)
    check_view(around or ([outcome] if outcome and drawn else ()), depth, bool(drawn))
    own = {"structure": structure, "seed": seed, "bootstrap": bootstrap, "penalty": penalty}
    options = Options.of(
        table.arguments(), **own, outcome=outcome, lags=lags, targets=targets_in(targets)
    )
    with showing_progress(), executor_at(scheduler) as executor:
        result = learn_with(data, knowledge, options, executor)
        result.settle()
    try:
        print(to_json(result) if json else result_text(result, full=full, leanings=leanings))
    finally:  # a closed pipe must not cost the files
        centre = names_in(result.graph.index, *around) or None
        for path in sorted(output, key=_risk):
            save(result, path, inputs=inputs, around=centre, depth=depth, leanings=leanings)
    return Status.of(result.polytree) if structure == "polytree" else Status.YES


def _risk(path: Path) -> int:
    """JSON holds any result and a report nearly any, so they go before files that may refuse."""
    return {".json": 0, ".html": 1}.get(path.suffix.lower(), 2)
