"""Correlations in the form that latent trees need, and the test of a tetrad constraint.

A continuous variable is one standardised column. A variable of k categories is a block of k - 1
uncorrelated ones. Either way, the determinants of correlation blocks multiply along a tree's paths.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from graphoid.core._runtime.kernels import Floats, Ints
from graphoid.core.errors import InputError, LimitError
from graphoid.core.names import listed
from graphoid.stats.dataset import Dataset
from graphoid.stats.sufficient.columns import complete, unit_rows
from graphoid.stats.sufficient.moments import summarise_table
from graphoid.stats.sufficient.statistics import Statistics
from graphoid.stats.sufficient.terms import Terms
from graphoid.tables.table import Table

MOST_STATES = 10
MOST_COLUMNS = 5_000
_INFLATION_ROWS = 10_000


class Excess(NamedTuple):
    """A correlation that a tetrad constraint leaves unexplained, and its χ² statistic."""

    statistic: Floats
    effect: Floats


@dataclass(frozen=True, eq=False)
class Correlations:
    """Variable v owns ``width`` columns of ``matrix``, from ``v * width``.

    ``cells`` has some rows under those columns, unless normal theory is enough or all there is.
    ``scarcity`` is as in ``Moments``.
    """

    matrix: Floats
    width: int
    rows: float
    scarcity: Floats
    cells: Floats | None = None

    @cached_property
    def blocks(self) -> Floats:
        """``blocks[a, b]`` holds the correlations of a's columns with b's."""
        size = len(self.matrix) // self.width
        return self.matrix.reshape(size, self.width, size, self.width).swapaxes(1, 2)

    @cached_property
    def closeness(self) -> Floats:
        """The determinant of each block. Minus the log of its size is the information distance."""
        return determinants(self.blocks)

    def columns(self, variables: Sequence[int]) -> Ints:
        """The columns of some variables."""
        return np.array([v * self.width + k for v in variables for k in range(self.width)])

    def shared_rows(self, quads: Ints) -> Floats:
        """About how many rows show all four of a, b, c and d, less what a tetrad uses up."""
        a, b, c, d = quads
        scarcity = np.ones(np.shape(a))
        if len(self.scarcity):
            pairings = (a, b, c, d), (a, c, b, d), (a, d, b, c)
            each = [self.scarcity[w, x] * self.scarcity[y, z] for w, x, y, z in pairings]
            scarcity = np.max(each, axis=0)
        return np.maximum(self.rows / scarcity - 3, 0)

    def inflation(self, columns: Ints, weights: Floats, blocks: Floats) -> float:
        """How far heavy tails and unequal spread raise the variance in ``excess(blocks)``.

        ``weights`` makes its four variables out of ``columns``.
        """
        if self.cells is None:
            return 1.0
        cells = complete(self.cells[columns])
        if cells.shape[1] < 30:
            return 1.0
        a, b, c, d = (weights @ cells).reshape(4, self.width, -1)
        on_c, on_d = _slopes(blocks)
        one, other = (_whitener(x @ x.T / x.shape[1]) @ x for x in (a - on_c @ c, b - on_d @ d))
        terms = (one[:, None] * other[None]).reshape(self.width**2, -1)
        # Compare the sandwich statistic with the plain one, which takes the variance to be 1.
        mean = terms.mean(axis=1)
        robust = _whitener(terms @ terms.T / terms.shape[1]) @ mean
        return max(1.0, float(mean @ mean / (robust @ robust + 1e-300)))


def determinants(blocks: Floats) -> Floats:
    """The determinants of a stack of square blocks."""
    found: Floats = blocks[..., 0, 0] if blocks.shape[-1] == 1 else np.linalg.det(blocks)
    return found


def _whitener(covariance: Floats) -> Floats:
    """The inverse square root of each block."""
    if covariance.shape[-1] == 1:
        return np.maximum(covariance, 1e-12) ** -0.5
    values, vectors = np.linalg.eigh(covariance)
    root: Floats = (vectors * np.maximum(values, 1e-12)[..., None, :] ** -0.5) @ _turned(vectors)
    return root


def standardised(weights: Floats, matrix: Floats) -> Floats:
    """Rescale a stack of weights, so that each makes uncorrelated columns of variance 1."""
    return _whitener(weights @ matrix @ _turned(weights)) @ weights


def _turned(blocks: Floats) -> Floats:
    return blocks.swapaxes(-1, -2)


def _slopes(r: Floats) -> tuple[Floats, Floats]:
    """The slope of a on c with d as its instrument, and of b on d with c as its instrument."""
    cd = r[2, 3] + 1e-12 * np.eye(r.shape[-1])
    inverse = 1 / cd if r.shape[-1] == 1 else np.linalg.inv(cd)
    return r[0, 3] @ inverse, r[1, 2] @ _turned(inverse)


def excess(r: Floats, rows: Floats) -> Excess:
    """Test ρ(a,b) ρ(c,d) = ρ(a,d) ρ(c,b), which holds if one node separates a and c from b and d.

    ``r[i, j]`` is the block, or a stack of blocks, between two of a, b, c and d. All that the two
    pairs share must pass through that node, so the smaller half of their canonical correlations is
    0. With c = d these are partial correlations. The statistic has width² degrees of freedom.
    """
    ac, bd, width = r[0, 2], r[1, 3], r.shape[-1]
    a, b = (_whitener(np.eye(width) - each @ _turned(each)) for each in (ac, bd))
    # The blocks between the two pairs, once c is taken out of a and d out of b.
    cd, cb = r[2, 3], (r[2, 1] - r[2, 3] @ _turned(bd)) @ b
    ad = a @ (r[0, 3] - ac @ cd)
    ab = (a @ (r[0, 1] - ac @ r[2, 1]) - ad @ _turned(bd)) @ b
    if width == 1:
        total, product = (ab**2 + ad**2 + cb**2 + cd**2)[..., 0, 0], (ab * cd - ad * cb)[..., 0, 0]
        shared = 2 * product**2 / (total + np.sqrt(np.abs(total**2 - 4 * product**2)) + 1e-300)
    else:
        canonical = np.linalg.svd(np.block([[ab, ad], [cb, cd]]), compute_uv=False)
        shared = (canonical[..., width:] ** 2).sum(axis=-1)
    return Excess(rows * shared, np.sqrt(np.minimum(shared, 1)))


def unsuitable(dataset: Dataset) -> InputError | None:
    """The reason why no latent tree can be fitted to a dataset, if there is one."""
    kinds: dict[int, list[str]] = {}
    for column in sorted(dataset.columns, key=lambda column: column.name):
        if column.name in dataset.index:
            kinds.setdefault(len(column.levels), []).append(column.name)
    fix = "Read ordered codes as continuous, or leave columns out."
    if len(kinds) > 1:
        found = "; ".join(
            f"{f'{states} categories' if states else 'continuous'}: {listed(names, 4)}"
            for states, names in sorted(kinds.items())
        )
        return InputError(
            "A latent tree needs columns that are all continuous, or that all have the same number "
            f"of categories. These differ ({found}). {fix} The structure pag takes any table."
        )
    if (states := max(kinds)) > MOST_STATES:
        return LimitError(
            f"The columns have {states} categories, and a latent tree takes {MOST_STATES}. {fix}"
        )
    if len(dataset.names) > (most := MOST_COLUMNS // max(states - 1, 1)):
        return LimitError(
            f"The table has {len(dataset.names):,} columns, and a latent tree takes {most:,} of "
            "this kind. Choose fewer columns."
        )
    return None


def correlations_of(statistics: Statistics) -> Correlations:
    """The correlations of a dataset that is not ``unsuitable``."""
    dataset, (gram, scarcity, rows, _) = statistics.dataset, statistics.moments
    rows = dataset.independent_rows
    if dataset.amounts:
        cells = None if dataset.normal.all() else _standard(dataset.values[:, :_INFLATION_ROWS])
        return Correlations(gram, 1, rows, scarcity, cells)
    assert isinstance(dataset.source, Table)
    size, width = len(dataset.names), int(dataset.levels[0]) - 1
    terms = Terms(size, {v: np.arange(1, width + 1) for v in range(size)})
    summary = summarise_table(dataset.source, dataset.values, terms, dataset.scale, None).moments
    own = summary.gram.reshape(size, width, size, width)[np.arange(size), :, np.arange(size)]
    whiteners = _whitener(own)

    def whitened(rows: Floats) -> Floats:
        return (whiteners @ rows.reshape(size, width, -1)).reshape(size * width, -1)

    cells = whitened(_standard(terms.expand(dataset.values[:, :_INFLATION_ROWS])))
    matrix = whitened(whitened(summary.gram).T)
    return Correlations(matrix, width, rows, summary.scarcity, cells)


def _standard(rows: Floats) -> Floats:
    """Rows of mean 0 and variance 1, with their missing cells kept."""
    seen = ~np.isnan(rows)
    scaled = unit_rows(rows.copy()) * np.sqrt(seen.sum(axis=1, keepdims=True))
    return np.where(seen, scaled, np.nan)
