"""Seeded tables with known graphs, by name."""

import json
import os
from functools import partial
from pathlib import Path

import numpy as np

from graphoid import Dag
from graphoid.formats.bif import read_bif
from graphoid.networks.sampling import forward
from graphoid.stats.simulation.imperfect import imperfect_table
from graphoid.stats.simulation.sampling import (
    random_dag,
    random_polytree,
    sample_equations,
)

NETWORKS = "asia child insurance alarm hailfinder hepar2 win95pts andes pigs".split()  # noqa: SIM905
MANY_LEVELS = ["water", "mildew", "barley", "pathfinder", "munin1"]
GAUSSIAN_NETWORKS = ["magic-niab", "ecoli70", "magic-irri", "arth150"]
DISTORTIONS = (np.exp, np.tanh, np.sinh, lambda x: x**3, lambda x: np.exp(-1.5 * x))


def shuffled(edges, size, rng):
    label = rng.permutation(size)
    return Dag([(f"X{label[a]}", f"X{label[b]}") for a, b in edges], [f"X{i}" for i in range(size)])


def scale_free(size, rng):
    """Each new node takes two parents, with chances that grow with their degrees."""
    edges, ends = [(0, 1)], [0, 1]
    for child in range(2, size):
        parents = set()
        while len(parents) < 2:
            parents.add(ends[rng.integers(len(ends))])
        edges += [(parent, child) for parent in sorted(parents)]
        ends += [*sorted(parents), child, child]
    return shuffled(edges, size, rng)


def hubs(size, rng):
    """Two linked hubs share the other nodes, a fifth of which are parents."""
    spokes = [(v, v % 2) if rng.random() < 0.2 else (v % 2, v) for v in range(2, size)]
    return shuffled([(0, 1), *spokes], size, rng)


def chain(size, rng):
    return shuffled([(v, v + 1) for v in range(size - 1)], size, rng)


def equations(graph, size, rng, rows=2000, spoil=None, **options):
    dag = graph(size, rng)
    data = sample_equations(dag, rows, rng, **options)
    if spoil:
        spoil(data, rng)
    return dag, data


def of_degree(degree):
    return lambda size, rng: random_dag(size, degree, rng)


def published(file):
    return Path(os.environ["GRAPHOID_DATA"]) / "networks" / file


def numbered(dag, columns):
    label = {variable: f"X{i}" for i, variable in enumerate(dag.nodes)}
    renamed = Dag([(label[a], label[b]) for a, b in dag.directed], label.values())
    return renamed, np.column_stack([columns[variable] for variable in dag.nodes])


def network(name, rng, rows=5000):
    source = read_bif(published(f"{name}.bif.gz"))
    dag = Dag(source.edges, source.variables)
    return numbered(dag, forward(source, dag.order, {}, rows, rng))


def gaussian_network(name, rng, rows=2000):
    """A published linear network, in its own units."""
    source = json.loads(published(f"{name}.json").read_text())
    dag, drawn = Dag(map(tuple, source["arcs"]), source["nodes"]), {"(Intercept)": 1.0}
    for variable in dag.order:
        equation = source["cpds"][variable]
        mean = sum(weight * drawn[term] for term, (weight,) in equation["coefficients"].items())
        drawn[variable] = rng.normal(mean, np.sqrt(equation["variance"]), rows)
    return numbered(dag, drawn)


def categories(size, rng, rows=2000):
    dag, data = equations(of_degree(2), size, rng, rows, categorical=1)
    return dag, data.astype(int)


def many_levels(rng, rows=5000, size=30, levels=12):
    """Each variable copies a relabelled parent, or is drawn afresh."""
    dag, data = random_dag(size, 2, rng), rng.integers(levels, size=(rows, size))
    for name in dag.order:
        for parent in dag.parents(name):
            taken = rng.random(rows) < 0.3
            data[taken, dag.index[name]] = rng.permutation(levels)[data[taken, dag.index[parent]]]
    return dag, data


def distort(data, rng):
    for column in data.T:
        column[:] = DISTORTIONS[rng.integers(len(DISTORTIONS))](column)


def row_of_999s(data, rng):
    data[rng.integers(len(data))] = 999


def wild_cells(data, rng):
    wild = rng.random(data.shape) < 0.002
    data[wild] = rng.choice([-1, 1], wild.sum()) * rng.uniform(5, 50, wild.sum())


def holes(data, rng):
    data[rng.random(data.shape) < 0.1] = np.nan


def dependent_holes(data, rng):
    """Every third column lacks 60% of its cells in the rows where the column before is positive."""
    for column in range(1, data.shape[1], 3):
        data[(data[:, column - 1] > 0) & (rng.random(len(data)) < 0.6), column] = np.nan


def imperfect(rng, rows=10_000, size=14, **flaws):
    dag = random_dag(size, 3, rng)
    return dag, imperfect_table(dag, rows, rng, **flaws)


thirty = partial(equations, of_degree(3), 30)

GAUSSIAN = {
    "tree-100": partial(equations, random_polytree, 100),
    "tree-1000": partial(equations, random_polytree, 1000),
    "tree-5000": partial(equations, random_polytree, 5000),
    "30/4": partial(equations, of_degree(4), 30),
    "50/4": partial(equations, of_degree(4), 50),
    "50/8": partial(equations, of_degree(8), 50),
    "100/4": partial(equations, of_degree(4), 100),
    "200/4": partial(equations, of_degree(4), 200),
    "1000/4": partial(equations, of_degree(4), 1000),
    "tall": partial(equations, of_degree(4), 50, rows=1_000_000),
}
CATEGORICAL = {name: partial(network, name) for name in NETWORKS}
FAMILIES = {
    "scale-free-200": partial(equations, scale_free, 200),
    "hubs-200": partial(equations, hubs, 200),
    "chain-500": partial(equations, chain, 500),
    "weak-100/4": partial(equations, of_degree(4), 100, weights=(0.1, 0.4)),
    "200-rows-100/4": partial(equations, of_degree(4), 100, rows=200),
    "12-levels": many_levels,
}
UNTIDY = {
    "clean": thirty,
    "distorted": partial(thirty, spoil=distort),
    "row-of-999s": partial(thirty, spoil=row_of_999s),
    "wild-cells": partial(thirty, spoil=wild_cells),
    "student": partial(thirty, noise="student"),
    "exponential": partial(thirty, noise="exponential"),
    "missing": partial(thirty, spoil=holes),
    "missing-by-column": partial(thirty, spoil=dependent_holes),
    "mixed": partial(thirty, categorical=1 / 3),
    "curved": partial(thirty, curved=True),
}
IMPERFECT = {
    "faint-links": partial(imperfect, faint=0.035),
    "measurement-noise": partial(imperfect, noise=0.3),
    "all-imperfections": partial(imperfect, faint=0.035, noise=0.3, rough=True),
}
WIDE_KINDS = {
    "clean": partial(equations, of_degree(2)),
    "missing": partial(equations, of_degree(2), spoil=holes),
    "mixed": partial(equations, of_degree(2), categorical=1 / 3),
    "categories": categories,
}
WIDE = {
    f"{kind}-{size}": partial(table, size, rows=5000)
    for kind, table in WIDE_KINDS.items()
    for size in (200, 2000)
}
SHORT = {
    f"short-{kind}-{size}": partial(WIDE_KINDS[kind], size, rows=100)
    for kind in ("clean", "categories")
    for size in (1000, 10_000)
}
PUBLISHED = {
    "networks": CATEGORICAL,
    "many-levels": {name: partial(network, name) for name in MANY_LEVELS},
    "gaussian-networks": {name: partial(gaussian_network, name) for name in GAUSSIAN_NETWORKS},
}
GROUPS = {"gaussian": GAUSSIAN, **PUBLISHED, "families": FAMILIES, "untidy": UNTIDY}
GROUPS |= {"imperfect": IMPERFECT, "wide": WIDE, "short": SHORT}
WORKLOADS = {name: table for group in GROUPS.values() for name, table in group.items()}


def chosen(words):
    """The workloads that some names of groups or workloads stand for."""
    return [name for word in words for name in GROUPS.get(word, [word])]
