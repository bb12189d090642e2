"""``graphoid check``."""

from pathlib import Path

from graphoid.cli.status import Status
from graphoid.cli.table_options import PLAIN_TABLE, DataPath, TableOptions


def check(
    graph: Path,
    data: DataPath,
    /,
    *,
    lags: int | None = None,
    json: bool = False,
    table: TableOptions = PLAIN_TABLE,
) -> Status:
    """Test a graph against a table: the independences it gets wrong, and the edges it can spare.

    The exit status is 0 if nothing contradicts the graph, 1 if something does, and 3 if nothing
    could be tested.

    Parameters
    ----------
    graph
        A graph file or a saved result.
    data
        A CSV, TSV, Parquet or Excel file, a folder of them, or - for standard input.
    lags
        With --time, how far back to look for causes that the graph lacks. By default that is chosen
        from the data, and is at least as far as the graph reaches.
    json
        Print one JSON object.
    """
    from graphoid.analysis import checking
    from graphoid.report.progress import showing_progress
    from graphoid.report.terminal import fit_text
    from graphoid.results.serial import fit_to_json

    with showing_progress():
        fit = checking.check(graph, data, lags=lags, **table.arguments())
    print(fit_to_json(fit) if json else fit_text(fit))
    return Status.of(fit.holds)
