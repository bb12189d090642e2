"""The other tools, each as a function from an array to a function that gives its graph.

Only the first call is timed, so converting a peer's output never counts against it.
"""

from functools import partial

import numpy as np

import graphoid as gd


def pattern(arrows, links):
    names = [f"X{i}" for i in range(len(arrows))]
    pairs = ([(names[a], names[b]) for a, b in np.argwhere(m)] for m in (arrows, links))
    return Marks(*pairs, names)


class Marks(gd.Pattern):
    """A peer's output as it stands, which may have a cycle."""

    def _validate(self):
        pass


def graphoid(data):
    result = gd.learn(data)
    return lambda: result.graph


def graphoid_with_probabilities(data):
    result = gd.learn(data)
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
}
