"""``graphoid effect``."""

from pathlib import Path
from typing import Annotated, Literal, TypeAlias

from cyclopts import Parameter

from graphoid.cli.printing import print_json
from graphoid.cli.status import Status
from graphoid.cli.table_options import PLAIN_TABLE, DataPath, TableOptions
from graphoid.core.errors import InputError

_Level: TypeAlias = Annotated[str | None, Parameter(allow_leading_hyphen=True)]


def effect(
    data: DataPath,
    treatment: str,
    outcome: str,
    /,
    *,
    graph: Path | None = None,
    knowledge: Path | None = None,
    among: Literal["all", "treated"] = "all",
    level: _Level = None,
    baseline: _Level = None,
    event: _Level = None,
    output: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None,
    json: bool = False,
    seed: int = 0,
    table: TableOptions = PLAIN_TABLE,
) -> Status:
    """Estimate what a treatment does to an outcome, with a 95% interval.

    The exit status is 3 if the effect is not identified. The output then gives its bounds, if it
    has any, and asks for what would settle it.

    Parameters
    ----------
    data
        A CSV, TSV, Parquet or Excel file, a folder of them, or - for standard input.
    treatment
        The column of the cause: two levels, several levels or an amount.
    outcome
        The column that it may change: an amount, or yes and no.
    graph
        A file of the causes that you assume, or a saved result.
    knowledge
        A file that says what came before what, or what was randomised.
    among
        Average over all rows, or over the treated ones.
    level
        The level of the treatment to ask about. The default is the last.
    baseline
        The level to compare it with. The default is the first, or one named like control.
    event
        The level of the outcome whose chance is wanted.
    output
        Write an .html report of the effect, above the graph that was given or else a learned one.
    json
        Print one JSON object.
    seed
        Fixes the random choices.
    """
    from graphoid.analysis import estimating
    from graphoid.report.progress import showing_progress
    from graphoid.results.serial import plain

    inputs = [path for path in (data, graph, knowledge) if path]
    if output:
        from graphoid.report.saving import check_destination

        check_destination(output, inputs, effects=True)
        if not graph and str(data) == "-":
            raise InputError("A report reads the table twice. Save the table in a file first.")
    with showing_progress():
        found = estimating.effect(
            data,
            treatment,
            outcome,
            graph,
            knowledge,
            among,
            level=level,
            baseline=baseline,
            event=event,
            seed=seed,
            **table.arguments(),
        )
    if json:
        print_json(**plain(found))
    else:
        print(found)
    if output:
        from graphoid.analysis.learning import learn
        from graphoid.analysis.saved import read_saved
        from graphoid.report.saving import save

        with showing_progress():
            shown = (
                read_saved(graph)
                if graph
                else learn(data, knowledge, seed=seed, **table.arguments())
            )
            save(shown, output, effects=found, inputs=inputs)
    return Status.YES if found.identified else Status.UNKNOWN
