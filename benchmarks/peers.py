"""The other tools, each as a function from an array to a function that gives its graph.

Only the first call is timed, so converting a peer's output never counts against it. A tool in
another language stays running between calls and times its own search, which the function that
gives its graph holds as `seconds`. bnlearn needs `Rscript` on the path, and Tetrad needs Java 21
and TETRAD_JAR, the path of its 7.6.8 launch jar.
"""

import os
import select
import subprocess
import tempfile
from functools import cache, partial
from pathlib import Path

import numpy as np

import graphoid as gd

SCRIPTS = Path(__file__).with_name("other_languages")
MOST_SECONDS = 60  # Tetrad runs for many minutes on a small table with missing cells


def pattern(arrows, links):
    names = [f"X{i}" for i in range(len(arrows))]
    pairs = ([(names[a], names[b]) for a, b in np.argwhere(m)] for m in (arrows, links))
    return Marks(*pairs, names)


class Marks(gd.Pattern):
    """A peer's output as it stands, which may have a cycle."""

    def _validate(self):
        pass


def kinds_of(data):
    """Every tool is told that an array of whole numbers holds categories."""
    return {f"X{i}": "categorical" for i in range(data.shape[1]) if data.dtype.kind == "i"}


def graphoid(data):
    result = gd.learn(data, kinds=kinds_of(data))
    return lambda: result.graph


def graphoid_with_probabilities(data):
    result = gd.learn(data, kinds=kinds_of(data))
    result.settle()
    return lambda: result.graph


def flop(data, penalty=2.0, restarts=0):
    import flopsearch

    matrix = flopsearch.flop(np.asarray(data, float), penalty, restarts=restarts)
    return lambda: pattern(matrix == 1, matrix == 2)


def andrey(method, data, **options):
    import andrey

    if data.dtype.kind == "i":
        choice = {"indep_test": "chisq"} if method == "pc" else {"score_func": "local_score_BDeu"}
        options = options | choice
    elif "score_func" in options:
        options["categorical"] = np.flatnonzero((data == data.round()).all(axis=0)).tolist()
    varying = np.flatnonzero(data[:5000].std(axis=0))  # it refuses constant columns
    found = getattr(andrey, method)(
        data if len(varying) == data.shape[1] else data[:, varying], **options
    )

    def graph():
        marks = np.zeros((data.shape[1],) * 2, np.int8)
        marks[np.ix_(varying, varying)] = found.structure.to_numpy()
        return pattern((marks == 1) & (marks.T == 2), (marks > 0) & (marks == marks.T))

    return graph


def causal_learn(data):
    from causallearn.search.ConstraintBased.PC import pc

    marks = pc(data, 0.01, show_progress=False).G.graph
    return lambda: pattern((marks == -1) & (marks.T == 1), (marks != 0) & (marks == marks.T))


def miic(data):
    import pandas as pd
    import pyagrum

    names = [f"X{i}" for i in range(data.shape[1])]
    arcs = pyagrum.BNLearner(pd.DataFrame(data, columns=names)).learnDAG().arcs()
    return lambda: gd.Dag([(names[a], names[b]) for a, b in arcs], names)


@cache
def running(*command):
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)


def in_another_language(command, data):
    varying = np.flatnonzero(data.std(axis=0) != 0)  # bnlearn refuses constant columns
    table, levels = data[:, varying].astype(float), [0] * len(varying)
    for at in np.flatnonzero((table == table.round()).all(axis=0)):
        seen, table[:, at] = np.unique(table[:, at], return_inverse=True)
        levels[at] = len(seen)
    process = running(*command)
    with tempfile.NamedTemporaryFile() as file:
        table.tofile(file.name)
        print(file.name, *levels, sep="\t", file=process.stdin, flush=True)
        ready, *_ = select.select([process.stdout], [], [], MOST_SECONDS)
        if not (answer := ready and process.stdout.readline()):
            process.kill()
            running.cache_clear()
            raise RuntimeError("it failed" if ready else f"no answer in {MOST_SECONDS} s")
    seconds, *edges = answer.strip().split("\t")

    def graph():
        marks = {mark: np.zeros((data.shape[1],) * 2, bool) for mark in ("-->", "---")}
        for a, mark, b in map(str.split, edges):
            marks[mark][varying[int(a[1:])], varying[int(b[1:])]] = True
        found = pattern(*marks.values())
        return found if found.undirected else gd.Dag(found.directed, found.nodes)

    graph.seconds = float(seconds)
    return graph


def bnlearn(data):
    return in_another_language(["Rscript", SCRIPTS / "tabu.R"], data)


def tetrad(data):
    jar = os.environ["TETRAD_JAR"]
    return in_another_language(["java", "-cp", jar, SCRIPTS / "TetradBoss.java"], data)


PEERS = {
    "graphoid": graphoid,
    "with probabilities": graphoid_with_probabilities,
    "FLOP": flop,
    "FLOP-50": partial(flop, restarts=50),
    **{
        f"FLOP penalty {penalty}": partial(flop, penalty=float(penalty)) for penalty in (1, 3, 4, 6)
    },
    "andrey PC": partial(andrey, "pc", alpha=0.01),
    "andrey GES": partial(andrey, "ges"),
    "andrey BOSS": partial(andrey, "boss"),
    "andrey tabu": partial(andrey, "tabu"),
    "andrey GES mixed": partial(andrey, "ges", score_func="local_score_cond_gauss"),
    "andrey BOSS mixed": partial(andrey, "boss", score_func="local_score_degen_gauss"),
    "causal-learn PC": causal_learn,
    "MIIC": miic,
    "bnlearn tabu": bnlearn,
    "Tetrad BOSS": tetrad,
}
