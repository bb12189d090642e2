"""Tables that no sparse linear model fits exactly, as no real table does."""

import numpy as np

from graphoid.core._runtime.kernels import Floats
from graphoid.graphs.dag import Dag

_WEIGHTS = 0.35, 0.8  # on standardised parents
_LOADING, _LOADED = 0.25, 0.3  # the spread of a hidden cause's weights, and the share that has one
_BEND, _UNEVEN = 0.05, 0.15  # the spread of a square's weight, and the noise's growth with a parent


def imperfect_table(
    dag: Dag,
    rows: int,
    rng: np.random.Generator,
    *,
    faint: float = 0.0,
    noise: float = 0.0,
    rough: bool = False,
) -> Floats:
    """Rows with the strong edges of ``dag``, and a column for each of its nodes.

    ``faint`` is the spread of the weights between all other pairs, and ``noise`` that of each
    measurement's error. ``rough`` adds two weak hidden causes, slight bends and uneven spread.
    """
    size, earlier = len(dag.nodes), list[int]()
    data, hidden = np.zeros((size, rows)), rng.standard_normal((2, rows))
    loadings = rough * rng.normal(0, _LOADING, (size, 2)) * (rng.random((size, 2)) < _LOADED)
    for name in dag.order:
        child, parents = dag.index[name], [dag.index[each] for each in dag.parents(name)]
        total = loadings[child] @ hidden
        for other in earlier:
            if other in parents:
                bend = rough * rng.normal(0, _BEND) * (data[other] ** 2 - 1)
                total += rng.uniform(*_WEIGHTS) * rng.choice([-1, 1]) * (data[other] + bend)
            else:
                total += rng.normal(0, faint) * data[other]
        spread = np.exp(_UNEVEN * data[parents[0]].clip(-3, 3)) if rough and parents else 1
        total += spread * rng.standard_normal(rows)
        data[child] = (total - total.mean()) / total.std()
        earlier.append(child)
    return np.ascontiguousarray((data + noise * rng.standard_normal(data.shape)).T)
