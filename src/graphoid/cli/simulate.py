"""``graphoid simulate``."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from graphoid.cli.status import Status


def simulate(
    source: str = "polytree",
    /,
    *,
    rows: int = 2000,
    seed: int = 0,
    output: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None,
    truth: Path | None = None,
    variables: int = 10,
    degree: float = 3.0,
    noise: Literal["gaussian", "student", "exponential", "uniform"] = "gaussian",
    curved: bool = False,
    categorical: float = 0.0,
    regimes: int = 0,
    lags: int = 0,
    groups: int = 0,
    weighted: bool = False,
) -> Status:
    """Make seeded data from a known graph.

    Parameters
    ----------
    source
        polytree (the default) or dag for a random graph, farm for the built-in example, or a BIF
        file.
    rows
        How many rows. The default is 2,000.
    seed
        The same seed gives the same table.
    output
        Save to this .csv, .tsv or .parquet file. The default is CSV on standard output.
    truth
        Save the true graph to this file.
    variables
        How many variables a random graph has. The default is 10.
    degree
        A random DAG's mean number of edges at a variable. The default is 3.
    noise
        The noise in a random graph's equations. The default is gaussian.
    curved
        Let parents act through a square, a sine or a tanh.
    categorical
        The share of a random graph's variables that are categorical.
    regimes
        Pool this many experiments, named in the column regime. All but the first change a variable.
    lags
        Make a series, with the column time, whose causes lie up to this many steps back.
    groups
        Give the rows this many groups with levels of their own, named in the column group.
    weighted
        Make a survey that favours some rows, and undoes that in the column weight.
    """
    from graphoid.analysis import simulating
    from graphoid.formats.graph_files import write_graph
    from graphoid.formats.replacing import check_replaceable
    from graphoid.formats.table_files import check_table_output, write_delimited, write_table

    inputs = [source] if source not in ("polytree", "dag", "farm") else []
    if output:
        check_table_output(output, inputs)
    if truth:
        check_replaceable(truth, inputs)
    data, graph = simulating.simulate(
        source,
        rows,
        seed,
        variables=variables,
        degree=degree,
        noise=noise,
        curved=curved,
        categorical=categorical,
        regimes=regimes,
        lags=lags,
        groups=groups,
        weighted=weighted,
    )
    if output:
        write_table(data, output, inputs)
    if truth:
        write_graph(graph, truth, inputs=[*inputs, *([output] if output else [])])
    if not output:
        write_delimited(data, sys.stdout)
    return Status.YES
