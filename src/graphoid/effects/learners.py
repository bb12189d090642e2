"""Cross-fitting: each row is predicted by a model that was fitted without the row's fold."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import accumulate, combinations
from typing import Any, TypeAlias

import numpy as np
from scipy.special import chdtrc

from graphoid.core.errors import InputError, LimitError
from graphoid.effects.ridge import Ridge
from graphoid.effects.rows import Flags, Floats, Rows
from graphoid.effects.terms import Terms
from graphoid.tables.table import Positions

MOST_ROWS = 50_000  # to fit to. Errors in two models multiply, so more would change no estimate.
MOST_TERMS = 3_000  # straight ones, since the time grows with their cube
_MOST_CURVES = 25
_MOST_PAIRED = 100  # variables among which interactions are sought
_PAIRS_AT_ONCE, _ROUNDS = 5, 2  # a strong interaction hides weaker ones until it is in the model
_FALSE_POSITIVES = 0.1  # interactions in a round; a needless one is mostly shrunk away
_OWN_PENALTY = 10  # a category with more levels is shrunk like a random effect
_LIBRARY_FOLDS = 5  # a library's learner is fitted anew for each fold


class _Cells:
    """The terms of some rows, each computed once."""

    def __init__(self, terms: Sequence[Terms], cells: Sequence[Floats]) -> None:
        self.line = cache(lambda at: terms[at].line(cells[at]))
        self.curve = cache(lambda at: terms[at].curve(cells[at]))
        self.shapes = cache(lambda at: terms[at].shapes(cells[at]))


_Block: TypeAlias = Callable[[_Cells], Floats]


class Predictor:
    """Predicts any target from the variables ``given``.

    The default is a penalised spline for each amount, with the interactions that the residuals call
    for. Terms and penalties are chosen once, from all folds. ``learner`` is a scikit-learn
    estimator to use in its place, or a regressor and a classifier.
    """

    def __init__(self, rows: Rows, given: Iterable[str], learner: Any = None) -> None:
        self.rows, self._learner = rows, learner
        sample = _at_most(np.arange(len(rows)), MOST_ROWS)
        terms = {v: Terms(rows.columns[v], rows.values[v][sample]) for v in sorted(given)}
        self._names = [name for name, each in terms.items() if each.width]
        self._terms = [terms[name] for name in self._names]
        if (width := sum(each.width for each in self._terms)) > MOST_TERMS:
            raise LimitError(
                f"The variables to adjust for have {width:,} amounts and levels, and the limit is "
                f"{MOST_TERMS:,}. Leave some out with --drop (drop= in Python)."
            )
        self._whole = self._cells(slice(None)) if len(rows) <= MOST_ROWS else None

    def predict(self, target: Floats, among: Flags | None = None) -> Floats:
        """The expected target in every row, learned from the rows ``among``."""
        chosen = np.arange(len(target)) if among is None else np.flatnonzero(among)
        seen = target[chosen]
        centre, unit = np.average(seen, weights=self.rows.weights[chosen]), np.ptp(seen)
        if not self._terms or not unit:
            return np.full(len(target), centre)
        yes_no = bool(np.isin(seen, (0, 1)).all())
        if self._learner is not None:
            return self._by_library(target, chosen, yes_no)
        if not yes_no:
            scaled = (target - centre) / unit
            return centre + unit * self._by_splines(scaled, _at_most(chosen, MOST_ROWS), None)
        # The rare answer keeps its rows, and the intercept makes up for that.
        no, yes = chosen[seen == 0], chosen[seen == 1]
        noes, yeses = (
            _at_most(a, max(MOST_ROWS // 2, MOST_ROWS - len(b))) for a, b in ((no, yes), (yes, no))
        )
        shift = np.log(len(yes) / len(yeses) * len(noes) / len(no))
        return self._by_splines(target, np.concatenate([noes, yeses]), shift)

    def _cells(self, rows: Positions | slice) -> _Cells:
        return _Cells(self._terms, [self.rows.values[name][rows] for name in self._names])

    def _by_splines(self, target: Floats, chosen: Positions, shift: float | None) -> Floats:
        """``shift`` is added to the log odds, and is None for an amount."""
        cells, own = (self._whole, chosen) if self._whole else (self._cells(chosen), slice(None))
        weights = self.rows.weights[chosen] / self.rows.weights[chosen].max()
        model = Ridge(
            target[chosen], weights * weights.sum() / (weights @ weights), shift is not None
        )
        blocks = _choose_blocks(model, self._terms, cells, own)
        coefficients, found = model.without_each(self.rows.folds[chosen]), []
        for start in range(0, len(target), MOST_ROWS):
            part = slice(start, start + MOST_ROWS)
            cells, folds = self._whole or self._cells(part), self.rows.folds[part]
            terms = np.column_stack([np.ones(len(folds)), *(block(cells) for block in blocks)])
            found.append((terms @ coefficients.T)[np.arange(len(folds)), folds])
        return model.link(np.concatenate(found) + (shift or 0))

    def _by_library(self, target: Floats, chosen: Positions, yes_no: bool) -> Floats:
        from sklearn.base import clone
        from sklearn.utils.validation import has_fit_parameter

        learner = _suitable(self._learner, yes_no)
        cells = self._whole or self._cells(slice(None))
        lines = np.column_stack([cells.line(at) for at in range(len(self._terms))])
        folds, weights = self.rows.folds % _LIBRARY_FOLDS, self.rows.weights
        weighted = np.ptp(weights) > 0 and has_fit_parameter(learner, "sample_weight")
        found = np.empty(len(target))
        for fold in np.unique(folds):
            held, others = folds == fold, chosen[folds[chosen] != fold]
            if not np.ptp(target[others]):
                found[held] = target[others[0]]
                continue
            extra = {"sample_weight": weights[others] / weights.mean()} if weighted else {}
            model = clone(learner).fit(lines[others], target[others], **extra)
            chances = hasattr(model, "predict_proba")
            found[held] = (
                model.predict_proba(lines[held])[:, 1] if chances else model.predict(lines[held])
            )
        return np.clip(found, 0, 1) if yes_no else found


def _suitable(learner: Any, yes_no: bool) -> Any:
    """A classifier for a yes/no target if there is one, and otherwise a regressor."""
    from sklearn.base import is_regressor

    offered = list(learner) if isinstance(learner, list | tuple) else [learner]
    if any(isinstance(each, type) or not hasattr(each, "get_params") for each in offered):
        raise InputError(
            "learner is a scikit-learn estimator, such as RandomForestRegressor(), or a regressor "
            "and a classifier."
        )
    classifiers = [each for each in offered if yes_no and hasattr(each, "predict_proba")]
    for each in (*classifiers, *filter(is_regressor, offered)):
        return each
    raise InputError(
        "The learner cannot predict amounts. Give a regressor, or (regressor, classifier)."
    )


def _at_most(rows: Positions, most: int) -> Positions:
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def _choose_blocks(
    model: Ridge, terms: Sequence[Terms], cells: _Cells, rows: Positions | slice
) -> list[_Block]:
    """Fit lines, then curves, then interactions, and return the blocks that stay in the model."""
    blocks: dict[int, _Block] = {}

    def add(new: list[_Block]) -> None:
        blocks.update(zip(model.add([block(cells)[rows] for block in new]), new, strict=True))
        model.fit()

    every = range(len(terms))
    wide = [at for at in every if terms[at].width > _OWN_PENALTY]
    narrow = [at for at in every if at not in wide]
    add([partial(_lines, narrow, wide), *(partial(_lines, [at], wide) for at in wide)])

    shapes, residuals = {at: cells.shapes(at)[rows] for at in every}, model.residuals()
    bent = sorted(every, key=lambda at: -np.linalg.norm(residuals @ shapes[at]))
    curved = [at for at in bent if terms[at].is_amount][:_MOST_CURVES]
    add([partial(_curve, at) for at in curved])

    related = sorted(every, key=lambda at: -np.linalg.norm(model.target @ shapes[at]))
    paired = {at: shapes[at] for at in related[:_MOST_PAIRED] if shapes[at].shape[1]}
    tried: list[tuple[int, int]] = []
    for _ in range(_ROUNDS):
        pairs = [pair for pair in _interactions(paired, model.residuals()) if pair not in tried]
        if not (pairs := pairs[:_PAIRS_AT_ONCE]):
            break
        tried += pairs
        add([partial(block, *pair) for pair in pairs for block in (_product, _surface)])
    return [block for number, block in blocks.items() if number in model.blocks]


def _lines(variables: list[int], others: list[int], cells: _Cells) -> Floats:
    if not variables:
        return cells.line(others[0])[:, :0]
    return np.column_stack([cells.line(at) for at in variables])


def _curve(variable: int, cells: _Cells) -> Floats:
    return cells.curve(variable)


def _product(a: int, b: int, cells: _Cells) -> Floats:
    return cells.shapes(a)[:, :1] * cells.shapes(b)[:, :1]


def _surface(a: int, b: int, cells: _Cells) -> Floats:
    """The other products of two variables' shapes. Rougher ones are scaled to cost more."""
    left, right = (s / np.arange(1, s.shape[1] + 1) for s in (cells.shapes(a), cells.shapes(b)))
    return (left[:, :, None] * right[:, None, :]).reshape(len(left), -1)[:, 1:]


def _interactions(shapes: dict[int, Floats], residuals: Floats) -> list[tuple[int, int]]:
    """The pairs whose products explain the residuals, by score tests, the strongest first."""
    if len(shapes) < 2:
        return []
    every = np.column_stack(list(shapes.values()))
    scaled = every * residuals[:, None]
    scores = (scaled.T @ every) ** 2 / ((scaled**2).T @ every**2 + 1e-30)
    widths = np.array([each.shape[1] for each in shapes.values()])
    starts = [0, *accumulate(widths[:-1])]
    plain = scores[np.ix_(starts, starts)]
    whole = np.add.reduceat(np.add.reduceat(scores, starts, axis=0), starts, axis=1)
    p_values = 2 * np.minimum(chdtrc(1, plain), chdtrc(np.outer(widths, widths), whole))
    pairs, names = list(combinations(range(len(shapes)), 2)), list(shapes)
    found = [pair for pair in pairs if p_values[pair] < _FALSE_POSITIVES / len(pairs)]
    return [(names[a], names[b]) for a, b in sorted(found, key=lambda p: (p_values[p], -whole[p]))]
