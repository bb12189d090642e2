"""How recovery degrades, and how often an edge with a given bootstrap share is true.

Writes the plots of docs/confidence.md into docs/images, and prints their figures.
"""

from collections import defaultdict
from pathlib import Path

import matplotlib
import numpy as np
import polars as pl
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

import graphoid as gd
from graphoid.stats.simulation.sampling import random_dag, random_polytree, sample_equations

IMAGES = Path(__file__).parent.parent / "docs" / "images"
SIZE, RUNS, REPLICATES = 20, 20, 30
FAMILIES = {"polytree": random_polytree, "DAG of degree 3": lambda n, rng: random_dag(n, 3, rng)}
ERROR = "Wrong pairs per true edge"


def case(family, seed, rows, **options):
    rng = np.random.default_rng(seed)
    dag = FAMILIES[family](SIZE, rng)
    cells = sample_equations(dag, rows, rng, **options)
    return dag, pl.DataFrame(cells, schema=list(dag.nodes), orient="row")


def error(family, seed, rows, **options):
    dag, frame = case(family, seed, rows, **options)
    return gd.shd(gd.learn(frame).graph, dag.pattern()) / len(dag.edges)


class Erring:
    """A graph's answers, of which a share are wrong. Asking again gives the same answer."""

    def __init__(self, dag, share, seed):
        rng = np.random.default_rng(seed)
        self.variables, self._dag = dag.variables, dag
        self._wrong = defaultdict(lambda: rng.random() < share)

    def independent(self, x, y, given=()):
        return self._dag.independent(x, y, given) != self._wrong[gd.Statement(x, y, given)]


def recovery(share, seed):
    """Whether the Recovery Algorithm is right, gives no polytree, or gives a wrong one."""
    dag = random_polytree(8, np.random.default_rng(seed))
    found = gd.recover_polytree(Erring(dag, share, seed))
    right = found.answer == "yes" and gd.shd(found.graph, dag.pattern()) == 0
    return right, found.answer != "yes", found.answer == "yes" and not right


def misled(wrong, seed):
    """The error with ten statements beside the data, of which some are wrong."""
    dag, frame = case("DAG of degree 3", seed, 500)
    rng, statements = np.random.default_rng(seed), []
    for number in range(10):
        a, b = rng.choice(dag.nodes, 2, replace=False).tolist()
        given = [parent for parent in dag.parents(a) if parent != b]
        statements.append(
            gd.Statement(a, b, given, dag.independent(a, b, given) ^ (number < wrong))
        )
    try:
        graph = gd.learn(frame, gd.Knowledge(statements)).graph
    except gd.InputError:  # the statements contradict each other
        return np.nan
    return gd.shd(graph, dag.pattern()) / len(dag.edges)


def calibration(rows):
    """For the edges of results, by bins of share: links that are true, and arrows that are."""
    links, arrows = [], []
    for seed in range(RUNS):
        dag, frame = case("DAG of degree 3", seed, rows, weights=(0.1, 0.8))
        result = gd.learn(frame, bootstrap=REPLICATES)
        for each in result.evidence:
            links.append((1 - each.shares.absent, each.b in dag.adjacent(each.a)))
            if (each.a, each.b) in result.graph.directed:
                arrows.append((each.shares.forward, each.b in dag.children(each.a)))
    for pairs in map(np.array, (links, arrows)):
        bins = np.digitize(pairs[:, 0], [0.25, 0.5, 0.75, 0.95])
        print(f"{rows} rows, edges in each bin: {np.bincount(bins)}")
        yield np.array([pairs[bins == at].mean(axis=0) for at in np.unique(bins)]).T


def draw(axes, curves, x_label, y_label, log=False):
    for (label, (x, y)), marker in zip(curves.items(), "os^", strict=False):
        axes.plot(x, y, marker=marker, markersize=4, label=label, clip_on=False)
        print(f"{y_label} by {x_label}; {label}:", *map("{:.3g}: {:.2f};".format, x, y))
    axes.set(xlabel=x_label, ylabel=y_label, xscale="log" if log else "linear", ylim=(0, None))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)


def by_data(left, right):
    def curves(steps, measure):
        return {
            family: (steps, [np.mean([measure(family, s, x) for s in range(RUNS)]) for x in steps])
            for family in FAMILIES
        }

    def by_weight(family, seed, weight):
        return error(family, seed, 1000, weights=(weight, weight))

    draw(left, curves([30, 100, 300, 1000, 3000], error), "Rows", ERROR, log=True)
    draw(right, curves([0.05, 0.1, 0.15, 0.2, 0.3, 0.5], by_weight), "Edge weight", ERROR)


def by_answers(left, right):
    shares, counts = [0, 0.002, 0.005, 0.01, 0.02, 0.05], [0, 1, 2, 4]
    outcomes = np.mean([[recovery(share, s) for s in range(200)] for share in shares], axis=1).T
    labels = "right polytree", "no polytree", "wrong polytree"
    curves = {label: (shares, y) for label, y in zip(labels, outcomes, strict=True)}
    draw(left, curves, "Wrong answers, with no data", "Share of runs")
    left.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    errors = [np.nanmean([misled(count, seed) for seed in range(RUNS)]) for count in counts]
    alone = np.mean([error("DAG of degree 3", seed, 500) for seed in range(RUNS)])
    curves = {"data and statements": (counts, errors), "data alone": ([0, 4], [alone] * 2)}
    draw(right, curves, "Wrong statements out of 10", ERROR)


def by_share(left, right):
    found = {f"{rows:,} rows": list(calibration(rows)) for rows in (200, 1000)}
    labels = ("Share with the link", "True links"), ("Share forward", "True arrows")
    for at, axes in enumerate((left, right)):
        axes.plot([0, 1], [0, 1], color="0.8", linewidth=1)
        draw(axes, {label: both[at] for label, both in found.items()}, *labels[at])
        axes.set(xlim=(0, 1), ylim=(0, 1))


def main():
    IMAGES.mkdir(exist_ok=True)
    matplotlib.rcParams["font.size"] = 9
    for name, study in (("data", by_data), ("answers", by_answers), ("shares", by_share)):
        figure = Figure(figsize=(7, 2.6), layout="constrained")
        study(*figure.subplots(1, 2))
        figure.savefig(IMAGES / f"sensitivity-{name}.png", dpi=110)


if __name__ == "__main__":
    main()
