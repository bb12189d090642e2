"""Choosing a regression's terms: lines, curves, and the steps and interactions that are left."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from typing import TypeAlias

import numpy as np
from scipy.special import chdtrc

from graphoid.effects.ridge import Ridge, side_by_side
from graphoid.effects.rows import Floats
from graphoid.effects.terms import Variable
from graphoid.tables.table import Positions

# Some terms of the model, for whichever rows the variables hold.
Block: TypeAlias = Callable[[Sequence[Variable]], Floats]

_MOST_CURVES = 25
_FALSE_CURVES = 0.5  # of those chosen: a needless curve costs only time, and a missed one is a bias
_MOST_PAIRED = 100  # variables among which interactions are sought
_AT_ONCE, _ROUNDS = 5, 3  # a strong term hides weaker ones until it is in the model
_FALSE_POSITIVES = 0.1  # interactions in a round; a needless one is mostly shrunk away
_OWN_PENALTY = 10  # a category with more levels is shrunk like a random effect
_FEW_VARIABLES = 20  # these are all kept, however few the rows
_WINDOW = 1 / 40  # of the rows on each side of a step: less than a spline can follow
_JUMP = 4.0  # standard errors, which noise seldom reaches anywhere along one variable


def choose_blocks(
    model: Ridge, variables: Sequence[Variable], groups: Positions | None
) -> list[Block]:
    """Fit the model to the variables, and return the blocks that stay in it."""
    blocks: dict[int, Block] = {}

    def add(new: Sequence[Block]) -> None:
        blocks.update(zip(model.add([block(variables) for block in new]), new, strict=True))
        model.fit()

    def strongest(cells: Floats) -> list[int]:
        return sorted(every, key=lambda at: -np.linalg.norm(cells @ variables[at].shapes))

    every = _affordable(model, variables)
    wide = [at for at in every if variables[at].terms.width > _OWN_PENALTY]
    narrow = [at for at in every if at not in wide]
    add([partial(_lines, narrow), *(partial(_lines, [at]) for at in wide)])
    inflation = _design_effect(model.residuals(), groups)
    model.discount(inflation)

    curved = [at for at in strongest(model.residuals()) if variables[at].terms.is_amount]
    straight = list(curved)

    def new_curves(residuals: Floats) -> list[Block]:
        """Every amount gets one, unless they are too many. Then those get one that show a need."""
        chosen = straight.copy()
        if len(curved) > _MOST_CURVES:
            room = _MOST_CURVES - len(curved) + len(straight)
            bent = _bent([variables[at].shapes for at in straight], residuals, inflation)
            chosen = [straight[at] for at in bent[:room]]
        straight[:] = (at for at in straight if at not in chosen)
        return [partial(_curve, at) for at in chosen]

    add(new_curves(model.residuals()))

    related = [at for at in strongest(model.target) if variables[at].shapes.shape[1]]
    factors: list[Block] = [partial(_shapes, at) for at in related[:_MOST_PAIRED]]
    tried: list[tuple[int, int]] = []
    for _ in range(_ROUNDS):
        residuals = model.residuals()
        found = _interactions([factor(variables) for factor in factors], residuals, inflation)
        tried += (pairs := [pair for pair in found if pair not in tried][:_AT_ONCE])
        jumps = sorted((_jump(variables[at], residuals), at) for at in curved[:_MOST_CURVES])
        steps = [
            partial(_step, at, cut, share)
            for (size, cut, share), at in jumps[-_AT_ONCE:]
            if size > _JUMP * np.sqrt(inflation)
        ]
        if not ((curves := new_curves(residuals)) or pairs or steps):
            break
        forms = (partial(f, factors[a], factors[b]) for a, b in pairs for f in (_product, _surface))
        add([*curves, *steps, *forms])
        factors += steps
    return [block for number, block in blocks.items() if number in model.blocks]


def is_crowded(variables: int, rows: int) -> bool:
    """Whether the variables are too many for all of them to be in a model."""
    return variables > max(_FEW_VARIABLES, rows // 4)


def _affordable(model: Ridge, variables: Sequence[Variable]) -> list[int]:
    """All the variables, or if they are too many, those that forward selection picks.

    One penalty for a few confounders and a crowd of idle columns would shrink the confounders.
    """
    every, rows = list(range(len(variables))), len(model.target)
    if not is_crowded(len(every), rows):
        return every
    owners = np.repeat(every, [each.terms.width for each in variables])
    root, lines = np.sqrt(model.weights), _lines(every, variables)
    lines = (lines - np.average(lines, 0, model.weights)) * root[:, None]
    rest, chosen = model.residuals() / root, list[int]()
    while not is_crowded(2 * len(chosen), rows):
        sizes = np.einsum("ij,ij->j", lines, lines) + 1e-9
        best = int(np.argmax(gains := (rest @ lines) ** 2 / sizes))
        if gains[best] * rows <= 2 * np.log(len(owners)) * (rest @ rest) + 1e-9:  # as noise would
            break
        chosen.append(int(owners[best]))
        axis = lines[:, best] / np.sqrt(sizes[best])
        rest, lines = rest - axis * (axis @ rest), lines - np.outer(axis, axis @ lines)
    return sorted(set(chosen))


def _design_effect(residuals: Floats, groups: Positions | None) -> float:
    """How many rows are worth one independent row."""
    if groups is None:
        return 1.0
    return max(
        1.0, float((np.bincount(groups, residuals) ** 2).sum() / (residuals @ residuals + 1e-30))
    )


def _lines(chosen: list[int], variables: Sequence[Variable]) -> Floats:
    return side_by_side([variables[0].line[:, :0], *(variables[at].line for at in chosen)])


def _curve(at: int, variables: Sequence[Variable]) -> Floats:
    return variables[at].curve


def _shapes(at: int, variables: Sequence[Variable]) -> Floats:
    return variables[at].shapes


def _step(at: int, cut: float, share: float, variables: Sequence[Variable]) -> Floats:
    return (variables[at].cells[:, None] <= cut) - np.float64(share)


def _product(a: Block, b: Block, variables: Sequence[Variable]) -> Floats:
    return a(variables)[:, :1] * b(variables)[:, :1]


def _surface(a: Block, b: Block, variables: Sequence[Variable]) -> Floats:
    """The other products of two factors' shapes. Rougher ones are scaled to cost more."""
    left, right = (s / np.arange(1, s.shape[1] + 1) for s in (a(variables), b(variables)))
    return (left.T[:, None] * right.T).reshape(-1, len(left))[1:].T


def _bent(shapes: list[Floats], residuals: Floats, inflation: float) -> Positions:
    """The variables whose shapes explain the residuals, by Benjamini and Hochberg's rule."""
    noise = inflation * (residuals @ residuals) + 1e-30
    scores = [np.sum((residuals @ each) ** 2) / noise for each in shapes]
    p_values = chdtrc([each.shape[1] - 1 for each in shapes], scores)  # the line is fitted
    order = np.argsort(p_values, kind="stable")
    passed = p_values[order] * len(order) <= _FALSE_CURVES * np.arange(1, len(order) + 1)
    return order[: np.flatnonzero(passed).max(initial=-1) + 1]


def _jump(variable: Variable, residuals: Floats) -> tuple[float, float, float]:
    """The largest jump of the residuals along a variable: its z, its place, and the share below."""
    cells, ranked = variable.cells[variable.order], residuals[variable.order]
    width = max(10, int(_WINDOW * len(cells)))
    ends = np.flatnonzero(cells[1:] > cells[:-1]) + 1
    if not len(ends := ends[(ends >= width) & (ends <= len(cells) - width)]):
        return 0.0, 0.0, 0.0
    sums, squares = (np.append(0, each.cumsum()) for each in (ranked, ranked**2))
    jumps = np.abs(sums[ends + width] - 2 * sums[ends] + sums[ends - width])
    # Where a chance is near 0 or 1, the residuals nearby understate the noise.
    noise = np.maximum(
        squares[ends + width] - squares[ends - width], width * squares[-1] / len(cells)
    )
    best = int(np.argmax(scores := jumps / np.sqrt(noise + 1e-30)))
    return float(scores[best]), float(cells[ends[best] - 1]), ends[best] / len(cells)


def _interactions(
    factors: list[Floats], residuals: Floats, inflation: float
) -> list[tuple[int, int]]:
    """The pairs whose products explain the residuals, by score tests, the strongest first."""
    if len(factors) < 2:
        return []
    # Single precision is ample for a test, and a matrix times itself takes half the work.
    every = np.concatenate([each.T for each in factors], dtype=np.float32)
    every *= np.sqrt(np.abs(residuals) / (np.abs(residuals).max() or 1)).astype(np.float32)
    above, below = (every.compress(side, axis=1) for side in (residuals > 0, residuals < 0))
    every *= every
    scores = (above @ above.T - below @ below.T) ** 2 / (every @ every.T + 1e-30) / inflation
    widths = np.array([each.shape[1] for each in factors])
    starts = [0, *accumulate(widths[:-1])]
    plain = scores[np.ix_(starts, starts)].astype(float)
    whole = np.add.reduceat(np.add.reduceat(scores, starts, axis=0), starts, axis=1)
    a, b = np.triu_indices(len(factors), 1)
    p_values = 2 * np.minimum(chdtrc(1.0, plain[a, b]), chdtrc(widths[a] * widths[b], whole[a, b]))
    found = np.lexsort([-whole[a, b], p_values])[: (p_values < _FALSE_POSITIVES / len(a)).sum()]
    return list(zip(a[found].tolist(), b[found].tolist(), strict=True))
