"""One variable given its parents, for many rows at once.

A category's value is the position of its level.
"""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from graphoid.core._runtime.kernels import Floats, Ints
from graphoid.core.network import Logistic, Network, Regression
from graphoid.stats.simulation.sampling import draw_levels

Levels: TypeAlias = Mapping[str, tuple[str, ...]]
Values: TypeAlias = Mapping[str, NDArray[Any]]  # a column for each variable
Mechanism: TypeAlias = NDArray[Any] | Regression | Logistic


def assembled(
    levels: Levels, parents: Mapping[str, tuple[str, ...]], mechanisms: Mapping[str, Mechanism]
) -> Network:
    """The network with these mechanisms."""
    tables = {name: each for name, each in mechanisms.items() if isinstance(each, np.ndarray)}
    equations = {v: each for v, each in mechanisms.items() if not isinstance(each, np.ndarray)}
    return Network(levels, parents, tables, equations)


def count_terms(levels: Levels, parents: Sequence[str]) -> int:
    """How many columns ``terms`` makes."""
    return 1 + sum(len(levels[name]) - 1 if levels[name] else 1 for name in parents)


def terms(levels: Levels, parents: Sequence[str], values: Values, rows: int) -> Floats:
    """The design matrix: ones, the amounts, and an indicator for each level but the first."""
    amounts = [values[name] for name in parents if not levels[name]]
    indicators = [values[name] == at for name in parents for at in range(1, len(levels[name]))]
    return np.array([np.ones(rows), *amounts, *indicators]).T


def combination(levels: Levels, names: Sequence[str], values: Values, rows: int) -> Ints:
    """The number of each row's combination of levels, in which the last name changes fastest."""
    number = np.zeros(rows, np.intp)
    for name in names:
        number *= len(levels[name])
        number += values[name].astype(np.intp, copy=False)
    return number


def softmax(log_odds: Floats) -> Floats:
    """Rows of probabilities from rows of their logarithms, which may lack a constant."""
    odds: Floats = np.exp(log_odds - log_odds.max(axis=-1, keepdims=True))
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds


def chances(network: Network, name: str, values: Values, rows: int) -> Floats:
    """A category's probabilities, as rows by levels. Each level's column is contiguous."""
    levels, parents = network.levels, network.parents[name]
    if name in network.tables:
        table = network.tables[name].reshape(-1, len(levels[name]))
        return table.T.take(combination(levels, parents, values, rows), axis=1).T
    return softmax((network.equations[name].weights @ terms(levels, parents, values, rows).T).T)


def line(network: Network, name: str, values: Values, rows: int) -> tuple[Floats, Floats, Floats]:
    """An amount's mean and standard deviation, and its slopes on the parents that are amounts."""
    equation, levels = network.equations[name], network.levels
    assert isinstance(equation, Regression)
    parents = [parent for parent in network.parents[name] if parent not in equation.by]
    design = terms(levels, parents, values, rows)
    if equation.by:
        group = combination(levels, equation.by, values, rows)
        weights, sd = equation.weights[group], equation.sd[group]
        mean = np.einsum("rt,rt->r", design, weights)
    else:
        weights, sd = equation.weights, equation.sd
        mean = design @ weights[0]
    return mean, sd, weights[:, 1 : 1 + len(amount_parents(network, name))]


def amount_parents(network: Network, name: str) -> list[str]:
    """The parents on which a regression has slopes, in their order."""
    return [parent for parent in network.parents[name] if not network.levels[parent]]


def log_density(network: Network, name: str, values: Values, rows: int) -> Floats:
    """How likely each row's value is, given its parents, up to a constant."""
    density: Floats
    if not network.levels[name]:
        mean, sd, _ = line(network, name, values, rows)
        density = -0.5 * ((values[name] - mean) / sd) ** 2 - np.log(sd)
        return density
    chance: Floats
    if name in network.tables:
        cell = combination(network.levels, (*network.parents[name], name), values, rows)
        chance = network.tables[name].ravel()[cell]
    else:
        chance = chances(network, name, values, rows)[np.arange(rows), values[name].astype(np.intp)]
    with np.errstate(divide="ignore"):
        density = np.log(chance)
    return density


def draw(
    network: Network, name: str, values: Values, rows: int, rng: np.random.Generator
) -> NDArray[Any]:
    """A value for each row, given its parents."""
    if network.levels[name]:
        return draw_levels(chances(network, name, values, rows), rng)
    mean, sd, _ = line(network, name, values, rows)
    drawn: Floats = mean + sd * rng.standard_normal(rows)
    return drawn
