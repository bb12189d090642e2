"""Compare PAGs with causal-learn's FCI: 2,000 rows, 50 observed and 5 hidden variables, degree 3.

Errors are wrong endpoints against the true PAG. Every figure is a mean over the tables.
"""

import contextlib
import io
import time
from functools import partial

import numpy as np
from causallearn.search.ConstraintBased.FCI import fci

import graphoid as gd
from graphoid.graphs.ancestral import pag_of
from graphoid.graphs.pag_rules import marks_of
from graphoid.stats.simulation.sampling import random_dag, sample_equations

TABLES = 5
MARKS = {-1: gd.Mark.TAIL, 1: gd.Mark.ARROW, 2: gd.Mark.CIRCLE}
NAMES = [f"X{i}" for i in range(50)]


def problem(seed, fewest_effects):
    """The rows, and the true PAG on an array's column names."""
    rng = np.random.default_rng(seed)
    dag = random_dag(55, 3, rng)
    causes = [name for name in dag.nodes if len(dag.children(name)) >= fewest_effects]
    hidden = rng.choice(causes, 5, replace=False).tolist()
    seen = [name for name in dag.nodes if name not in hidden]
    new = dict(zip(seen + hidden, NAMES + list("abcde"), strict=True))
    renamed = gd.Dag(((new[a], new[b]) for a, b in dag.directed), NAMES, list("abcde"))
    return sample_equations(dag, 2000, rng)[:, [dag.index[v] for v in seen]], pag_of(renamed)


def ours(data):
    return marks_of(gd.learn(data, structure="pag").graph)


def theirs(data, alpha):
    with contextlib.redirect_stdout(io.StringIO()):
        codes = fci(data, alpha=alpha, show_progress=False)[0].graph
    return {
        a: {b: MARKS.get(codes[j, i]) for j, b in enumerate(NAMES)} for i, a in enumerate(NAMES)
    }


def main():
    methods = {"graphoid": ours}
    methods |= {f"FCI, alpha {alpha}": partial(theirs, alpha=alpha) for alpha in (0.05, 0.01)}
    ours(problem(0, 2)[0])  # compiles or loads the kernels
    print(f"{'hidden':<16}{'method':<18}{'errors':>7}{'seconds':>9}")
    for label, fewest_effects in (("any nodes", 0), ("common causes", 2)):
        problems = [problem(100 + seed, fewest_effects) for seed in range(TABLES)]
        for name, learn in methods.items():
            errors = seconds = 0
            for data, pag in problems:
                start = time.perf_counter()
                marks = learn(data)
                seconds += time.perf_counter() - start
                truth = marks_of(pag)
                errors += sum(marks[a].get(b) != truth[a].get(b) for a in NAMES for b in NAMES)
            print(f"{label:<16}{name:<18}{errors / TABLES:>7.1f}{seconds / TABLES:>9.2f}")


if __name__ == "__main__":
    main()
