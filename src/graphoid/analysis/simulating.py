"""``simulate``: a seeded table together with the graph that made it."""

import math
import os
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np
import polars as pl

from graphoid.core._runtime.forks import require_working_polars
from graphoid.core.errors import InputError
from graphoid.core.files import PathLike, read_text
from graphoid.formats.graph_files import format_of_file
from graphoid.graphs.dag import Dag
from graphoid.networks.files import read_network
from graphoid.stats.simulation import designs
from graphoid.stats.simulation import sampling as simulation
from graphoid.stats.simulation.farm import FARM, sample_farm


class Simulation(NamedTuple):
    """Simulated rows, and their true graph."""

    data: pl.DataFrame
    graph: Dag


class Experiments(Simulation):
    """A simulation with regimes. It is still a pair, and has each regime's ``targets`` too."""

    targets: dict[str, tuple[str, ...]]


def simulate(
    source: PathLike = "polytree",
    rows: int = 2000,
    seed: int = 0,
    *,
    variables: int = 10,
    degree: float = 3.0,
    noise: simulation.Noise = "gaussian",
    curved: bool = False,
    categorical: float = 0.0,
    regimes: int = 0,
    lags: int = 0,
    groups: int = 0,
    weighted: bool = False,
) -> Simulation:
    """Draw rows from ``"polytree"``, ``"dag"``, the example ``"farm"``, or a BIF file.

    The keyword arguments shape the two random graphs: their size, the DAG's mean degree, the noise,
    whether parents act through curves, and the share of variables that are categorical.

    One of the last four gives the rows a design, and a column for it: so many ``regimes``, a series
    with causes up to ``lags`` steps back, so many ``groups``, or a ``weighted`` survey.
    """
    _check_options(rows, seed, variables, degree, noise, curved, categorical)
    design = _checked_design(regimes=regimes, lags=lags, groups=groups, weighted=weighted)
    if design and (
        source not in ("polytree", "dag") or curved or categorical or noise != "gaussian"
    ):
        raise InputError(f"{design} needs the source polytree or dag, with the default equations.")
    if max(regimes, groups, lags) > rows:
        raise InputError(f"{design} must be at most the {rows:,} rows. Ask for more rows.")
    require_working_polars()
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"The source is polytree, dag, farm or a BIF file, not a {type(source).__name__}."
        )
    if source == "polytree" and degree != 3.0:
        raise InputError("A polytree's degree is fixed by its size. Choose the source dag.")
    rng = np.random.default_rng(seed)
    if source in ("polytree", "dag"):
        simulation.check_size(rows, variables)
        if source == "dag":
            graph = simulation.random_dag(variables, degree, rng)
        else:
            graph = simulation.random_polytree(variables, rng)
        if design:
            return _with_design(graph, rows, rng, regimes, lags, groups)
        cells = simulation.sample_equations(
            graph, rows, rng, noise=noise, curved=curved, categorical=categorical
        )
        return Simulation(pl.DataFrame(cells, graph.nodes, orient="row"), graph)
    if (variables, degree, noise, curved, categorical) != (10, 3.0, "gaussian", False, 0.0):
        raise InputError(f"Only rows and seed apply to {source}. The rest shape a polytree or dag.")
    if source == "farm":
        simulation.check_size(rows, len(FARM.nodes))
        return Simulation(pl.DataFrame(sample_farm(rows, rng), FARM.nodes, orient="row"), FARM)
    if not Path(source).expanduser().exists() or format_of_file(source, read_text(source)) != "bif":
        raise InputError(
            f"Cannot simulate from {source}. Give polytree, dag, farm or a BIF file, "
            "which has probabilities as well as a graph."
        )
    network = read_network(source)
    return Simulation(network.sample(rows, seed), network.graph)


def _with_design(
    graph: Dag, rows: int, rng: np.random.Generator, regimes: int, lags: int, groups: int
) -> Simulation:
    if regimes:
        columns, targets = designs.sample_regimes(graph, rows, regimes, rng)
        made = Experiments(pl.DataFrame(columns), graph)
        made.targets = targets
        return made
    if lags:
        columns, graph = designs.sample_series(graph, rows, lags, rng)
    elif groups:
        columns = designs.sample_groups(graph, rows, groups, rng)
    else:
        columns = designs.sample_survey(graph, rows, rng)
    return Simulation(pl.DataFrame(columns), graph)


def _checked_design(**asked: Any) -> str | None:
    """The name of the one design that is asked for, if any is."""
    for name, value in asked.items():
        if name == "weighted" and value not in (True, False):
            raise InputError(f"weighted must be True or False, not {value!r}.")
        if name != "weighted" and (value is True or not hasattr(value, "__index__") or value < 0):
            raise InputError(f"{name} must be a whole number from 0, not {value!r}.")
    if len(chosen := [name for name, value in asked.items() if value]) > 1:
        raise InputError(f"Choose one design, not {' and '.join(chosen)}.")
    return chosen[0] if chosen else None


def _check_options(
    rows: Any, seed: Any, variables: Any, degree: Any, noise: Any, curved: Any, categorical: Any
) -> None:
    for name, value, least in ("rows", rows, 1), ("seed", seed, 0), ("variables", variables, 1):
        if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
            raise InputError(f"{name} must be a whole number, at least {least}, not {value!r}.")
    if not isinstance(degree, Real) or not 0 <= float(degree) < math.inf:
        raise InputError(f"degree must be a number from 0, not {degree!r}.")
    if not isinstance(categorical, Real) or not 0 <= float(categorical) <= 1:
        raise InputError(f"categorical must be a share from 0 to 1, not {categorical!r}.")
    if noise not in (kinds := get_args(simulation.Noise)):
        raise InputError(f"There is no noise {noise!r}. Choose from {', '.join(kinds)}.")
    if curved not in (True, False):
        raise InputError(f"curved must be True or False, not {curved!r}.")
