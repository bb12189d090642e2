"""Cross-fitting: each row is predicted by a model that was fitted without the row's fold."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from graphoid.core._runtime.threads import thread_map
from graphoid.core.errors import InputError, LimitError
from graphoid.effects.ridge import Ridge, side_by_side
from graphoid.effects.rows import Floats, Rows
from graphoid.effects.selection import choose_blocks
from graphoid.effects.terms import Terms, Variable
from graphoid.tables.table import Column, Positions

MOST_ROWS = 50_000  # to fit to. The errors of two models multiply, so more would change little.
MOST_TERMS = 3_000  # straight ones, since the time grows with their cube
_PART_ROWS = 8192  # of a tall table are predicted at once, so that their terms stay in the cache
LIBRARY_FOLDS = 5  # a library's learner is fitted anew for each fold


class Predictor:
    """Predicts any target from the variables ``given``.

    The default is a ridge regression on splines, steps and interactions, whose terms and penalties
    are chosen once, from all folds. ``learner`` is a scikit-learn estimator to use in its place, or
    a regressor and a classifier.
    """

    def __init__(self, rows: Rows, given: Iterable[str], learner: Any = None) -> None:
        self.rows, self._learner = rows, learner
        sample = _drawn(np.zeros(len(rows)))
        every = ((rows.columns[name], rows.values[name]) for name in sorted(given))
        variables = (  # the very same array lets the terms keep what they work out from it
            Variable(Terms(column, cells if len(rows) <= MOST_ROWS else cells[sample]), cells)
            for column, cells in every
        )
        self._variables = [each for each in variables if each.terms.width]
        if (width := sum(each.terms.width for each in self._variables)) > MOST_TERMS:
            raise LimitError(
                f"The variables to adjust for have {width:,} amounts and levels, and the limit is "
                f"{MOST_TERMS:,}. Leave some out with --drop (drop= in Python)."
            )

    def predict(self, target: Floats) -> Floats:
        """The expected target in every row."""
        if not self._variables or not np.ptp(target):
            return np.full(len(target), self.rows.mean(target))
        if self._learner is not None:
            return self._by_library(target, np.arange(len(target)))
        return self._by_splines(target, self._variables, None)(self._variables)

    def predict_through(self, target: Floats, causes: Floats, expected: Floats) -> Floats:
        """The expected target, if ``causes`` add straight lines to it and are as ``expected``.

        The splines are fitted beside those lines. A library's learner cannot be, so it is fitted
        to the target, and again with the lines that this gives taken out.
        """
        if self._learner is None and self._variables and np.ptp(target):
            return self._by_splines(target, self._variables, None, causes)(
                self._variables, expected
            )
        root = np.sqrt(self.rows.weights)
        rest = (target - self.predict(target)) * root
        slopes = np.linalg.lstsq((causes - expected) * root[:, None], rest)[0]
        return np.asarray(self.predict(target - causes @ slopes) + expected @ slopes)

    def predict_under(self, target: Floats, treatment: Floats) -> Callable[[float], Floats]:
        """For any level of a treatment, the expected target in every row if it had that level.

        The splines are one model for all levels, so that where a level has few rows it borrows the
        others' curves. A tree could ignore the treatment, so a library's learner gets one for each.
        """
        if not self._variables or not np.ptp(target):
            return lambda level: np.full(len(target), self.rows.mean(target, treatment == level))
        if self._learner is not None:
            return lambda level: self._by_library(target, np.flatnonzero(treatment == level))
        terms = Terms(Column("", "categorical", ("",)), treatment[_drawn(treatment)])
        model = self._by_splines(target, [*self._variables, Variable(terms, treatment)], treatment)
        return lambda level: model([*self._variables, Variable(terms, np.full(len(target), level))])

    def _by_splines(
        self,
        target: Floats,
        variables: Sequence[Variable],
        strata: Floats | None,
        lines: Floats | None = None,
    ) -> Callable[..., Floats]:
        rows, logistic = self.rows, lines is None and _is_yes_no(target)
        lines = np.empty((len(target), 0)) if lines is None else lines
        centre, unit = (0, 1) if logistic else (rows.mean(target), np.ptp(target))
        if strata is None:
            strata = target if logistic else np.zeros(len(target))
        chosen, shift = _drawn(strata), 0.0
        if strata is target:  # the rare answer keeps its rows, and the intercept makes up for that
            shift = np.diff(np.log([1 / t.mean() - 1 for t in (target, target[chosen])]))[0]
        weights = rows.weights[chosen] / rows.weights[chosen].max()
        weights *= weights.sum() / (weights @ weights)
        model = Ridge((target[chosen] - centre) / unit, weights, logistic, lines[chosen])
        groups = None if rows.groups is None else rows.groups[chosen]
        blocks = choose_blocks(model, _in_rows(variables, chosen), groups)
        coefficients = model.without_each(rows.folds[chosen])

        def predict(variables: Sequence[Variable], lines: Floats = lines) -> Floats:
            def in_part(start: int) -> Floats:
                part = slice(start, start + step)
                own, folds = _in_rows(variables, part), rows.folds[part]
                terms = side_by_side(
                    [np.ones((len(folds), 1)), lines[part], *(block(own) for block in blocks)]
                )
                return np.asarray((coefficients @ terms.T)[folds, np.arange(len(folds))])

            step = MOST_ROWS if len(target) <= MOST_ROWS else _PART_ROWS
            index = np.concatenate(thread_map(in_part, range(0, len(target), step)))
            return centre + unit * model.link(index + shift)

        return predict

    def _by_library(self, target: Floats, chosen: Positions) -> Floats:
        from sklearn.base import clone
        from sklearn.utils.validation import has_fit_parameter

        learner = _suitable(self._learner, yes_no := _is_yes_no(target))
        lines = np.column_stack([each.line for each in self._variables])
        folds, weights = self.rows.folds % LIBRARY_FOLDS, self.rows.weights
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


def _is_yes_no(target: Floats) -> bool:
    return bool(((target == 0) | (target == 1)).all())


def _drawn(strata: Floats) -> Positions | slice:
    """At most ``MOST_ROWS`` rows, shared equally among the strata that have so many."""
    if len(strata) <= MOST_ROWS:
        return slice(None)
    codes, counts = np.unique(strata, return_counts=True)
    rng, chosen, left = np.random.default_rng(0), [], MOST_ROWS
    for done, at in enumerate(np.argsort(counts, kind="stable")):
        size = min(counts[at], left // (len(codes) - done))
        chosen.append(rng.choice(np.flatnonzero(strata == codes[at]), size, replace=False))
        left -= size
    return np.sort(np.concatenate(chosen))


def _in_rows(variables: Sequence[Variable], rows: Positions | slice) -> Sequence[Variable]:
    """The variables themselves if their rows are few, since they keep the terms that they made."""
    if len(variables[0].cells) <= MOST_ROWS:
        return variables
    return [Variable(each.terms, each.cells[rows]) for each in variables]
