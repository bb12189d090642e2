"""The built-in example: simulated fields on a farm, small enough to judge by common sense."""

import numpy as np

from graphoid.core._runtime.kernels import Floats
from graphoid.graphs.dag import Dag

# Each variable's mean, its own noise's standard deviation, and its causes' weights.
_EQUATIONS: dict[str, tuple[float, float, dict[str, float]]] = {
    "cloud": (50, 12, {}),
    "sunshine": (7, 1, {"cloud": -0.08}),
    "rain": (60, 10, {"cloud": 0.9}),
    "irrigation": (40, 10, {}),
    "moisture": (30, 3, {"rain": 0.25, "irrigation": 0.3}),
    "pests": (20, 5, {}),
    "harvest": (8, 0.8, {"moisture": 0.15, "pests": -0.12}),
    "income": (1600, 150, {"harvest": 180}),
}

FARM = Dag(
    [(cause, name) for name, (_, _, causes) in _EQUATIONS.items() for cause in causes], _EQUATIONS
)


def sample_farm(rows: int, rng: np.random.Generator) -> Floats:
    """Rows with a column for each of ``FARM.nodes``."""
    departures: dict[str, Floats] = {}
    for name, (_, deviation, causes) in _EQUATIONS.items():
        effects = (weight * departures[cause] for cause, weight in causes.items())
        departures[name] = sum(effects, rng.normal(0, deviation, rows))
    return np.column_stack(
        [(_EQUATIONS[name][0] + departures[name]).round(2) for name in FARM.nodes]
    )
