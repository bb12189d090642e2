"""Random networks, and their answers by brute force."""

import numpy as np

from graphoid.core.network import Logistic, Regression
from graphoid.networks.network import BayesianNetwork


def of_tables(dag, rng, zeros=0.0, most_levels=3):
    sizes = {v: rng.integers(1 if zeros else 2, most_levels + 1) for v in dag.nodes}
    tables = {}
    for v in dag.nodes:
        table = rng.dirichlet(np.ones(sizes[v]), [sizes[p] for p in dag.parents(v)])
        table *= (rng.random(table.shape) >= zeros) | (table == table.max(-1, keepdims=True))
        tables[v] = table / table.sum(-1, keepdims=True)
    levels = {v: tuple("abcdefgh"[:size]) for v, size in sizes.items()}
    return BayesianNetwork(levels, {v: dag.parents(v) for v in dag.nodes}, tables)


def of_lines(dag, rng):
    parents = {v: dag.parents(v) for v in dag.nodes}
    equations = {
        v: Regression((), rng.uniform(-1, 1, (1, 1 + len(some))), rng.uniform(0.5, 2, 1))
        for v, some in parents.items()
    }
    return BayesianNetwork(dict.fromkeys(dag.nodes, ()), parents, {}, equations)


def clinic():
    """sex -> age, (age, sex) -> treat, (age, treat) -> pay -> spend, with two slopes for pay."""
    return BayesianNetwork(
        {"sex": ("f", "m"), "age": (), "treat": ("0", "1"), "pay": (), "spend": ()},
        {
            "sex": (),
            "age": ("sex",),
            "treat": ("age", "sex"),
            "pay": ("age", "treat"),
            "spend": ("pay",),
        },
        {"sex": np.array([0.4, 0.6])},
        {
            "age": Regression((), np.array([[40.0, 5]]), np.array([8.0])),
            "treat": Logistic(np.array([[0, 0, 0], [-5, 0.1, 1.0]])),
            "pay": Regression(("treat",), np.array([[10, 0.5], [0, 1.0]]), np.array([2.0, 4])),
            "spend": Regression((), np.array([[1, 0.5]]), np.array([3.0])),
        },
    )


def clinic_by_grid(given):
    """The mean of age and pay, and the chance of treatment, by adding up the density on a grid."""
    grid = {"sex": [0, 1], "age": np.linspace(-10, 100, 111), "treat": [0, 1]}
    grid |= {"pay": np.linspace(-30, 120, 151)}
    axes = ([given[name]] if name in given else axis for name, axis in grid.items())
    sex, age, treat, pay = np.meshgrid(*axes, indexing="ij")

    def normal(x, mean, sd):
        return np.exp(-(((x - mean) / sd) ** 2) / 2) / sd

    chance = 1 / (1 + np.exp(5 - 0.1 * age - sex))
    density = np.where(sex, 0.6, 0.4) * normal(age, 40 + 5 * sex, 8)
    density *= np.where(
        treat, chance * normal(pay, age, 4), (1 - chance) * normal(pay, 10 + age / 2, 2)
    )
    density *= normal(given["spend"], 1 + pay / 2, 3) if "spend" in given else 1
    columns = {"age": age, "treat": treat, "pay": pay}
    return {name: np.average(column, weights=density) for name, column in columns.items()}


def by_enumeration(network, given, do):
    """Marginals from the whole joint table, or None if the evidence is impossible."""
    axis = {v: at for at, v in enumerate(network.variables)}
    operands = []
    for v, levels in network.levels.items():
        if v not in do:
            operands += [network.tables[v], [axis[u] for u in (*network.parents[v], v)]]
        if v in given | do:
            operands += [(np.array(levels) == (given | do)[v]) * 1.0, [axis[v]]]
    joint = np.einsum(*operands, list(axis.values()))
    if not joint.any():
        return None
    return {v: np.einsum(joint, list(axis.values()), [at]) / joint.sum() for v, at in axis.items()}


def by_covariance(network, given, do):
    """Means and standard deviations from the whole covariance matrix."""
    axis = {v: at for at, v in enumerate(network.variables)}
    system, constant, noise = np.eye(len(axis)), np.zeros(len(axis)), np.zeros(len(axis))
    for v, at in axis.items():
        _, (weights,), (sd,) = network.equations[v]
        constant[at], noise[at] = (do[v], 0) if v in do else (weights[0], sd)
        if v not in do:
            system[at, [axis[p] for p in network.parents[v]]] = -weights[1:]
    mean, root = np.linalg.solve(system, constant), np.linalg.solve(system, np.diag(noise))
    covariance, seen = root @ root.T, [axis[v] for v in given]
    gain = covariance[:, seen] @ np.linalg.inv(covariance[np.ix_(seen, seen)])
    mean += gain @ (np.array(list(given.values())) - mean[seen])
    sd = np.sqrt(np.maximum(np.diag(covariance - gain @ covariance[seen]), 0))
    return {v: np.array([mean[at], sd[at]]) for v, at in axis.items()}


def question(network, rng):
    """Random evidence and a random intervention."""
    given, do = {}, {}
    for v, levels in network.levels.items():
        if (role := rng.random()) < 0.35:
            (do if role < 0.1 else given)[v] = str(rng.choice(levels)) if levels else rng.normal()
    return given, do
