"""What a test finds, and the test that needs only a correlation matrix."""

from math import log
from typing import Any, NamedTuple

import numpy as np
from scipy.special import chdtrc

from graphoid.core._runtime.kernels import Floats


class Outcome(NamedTuple):
    """A test's p-value, and the partial correlation that carries as much information."""

    p_value: float
    effect: float


def explained_share(deviance: Any, freedom: Any, rows: Any) -> Any:
    """The squared effect of each χ² statistic, without what chance alone would give."""
    return -np.expm1(-np.maximum(deviance - freedom * (freedom > 1.5), 0) / rows)


class Discount(NamedTuple):
    """What divides a test's χ² and its rows, where those are not one independent sample."""

    deviance: float = 1.0
    rows: float = 1.0


NO_DISCOUNT = Discount()


def outcome(deviance: float, freedom: float, rows: float, by: Discount = NO_DISCOUNT) -> Outcome:
    """The outcome of a χ² test."""
    deviance, rows = deviance / by.deviance, rows / by.rows
    p_value = chdtrc(max(freedom, 1), max(deviance, 0))
    return Outcome(float(p_value), float(explained_share(deviance, freedom, rows)) ** 0.5)


def gram_test(
    gram: Floats, own: list[int], others: list[int], given: list[int], rows: float
) -> Outcome | None:
    """Wilks's test on columns of a correlation matrix. For two, it tests a partial correlation."""
    spare = rows - 1 - len(given) - (len(own) + len(others) + 1) / 2
    blocks = (gram[np.ix_(part + given, part + given)] for part in (own, others, own + others, []))
    a, b, both, fixed = (np.linalg.slogdet(m + 1e-12 * np.eye(len(m)))[1] for m in blocks)
    if spare < 3 or min(a, b) - fixed < log(1e-8) * max(len(own), len(others)):
        return None
    return outcome(spare * (a + b - both - fixed), len(own) * len(others), spare)
