"""Carrying out a plan on a table."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from graphoid.core.errors import InputError
from graphoid.core.names import listed, quote
from graphoid.core.notes import Note
from graphoid.effects import estimators
from graphoid.effects.bounds import extreme_sets
from graphoid.effects.estimators import TOLERATED, Comparison, Estimate, NoComparison
from graphoid.effects.learners import LIBRARY_FOLDS, Predictor
from graphoid.effects.missing import complete
from graphoid.effects.plans import Plan
from graphoid.effects.questions import Question
from graphoid.effects.rows import FEWEST_ROWS, Floats, Rows, load
from graphoid.effects.selection import is_crowded
from graphoid.effects.terms import Terms
from graphoid.graphs.cuts import NameSet
from graphoid.graphs.identification import Route
from graphoid.results.effect import Contrast, Effect, Scenario
from graphoid.tables.request import CONTINUOUS
from graphoid.tables.table import Table

_MOST_CONTRASTS = 12  # each takes two more models; past it, only the level asked for is estimated
_NOTICED = 0.01  # of the rows with poor overlap, from which a note says so
_DOMINANT = 0.5  # of the variance from one row: it is probably a mistake in the table
_MOST_INSTRUMENTS = 10  # that are tried, of which the one with the narrowest interval is used
_NOTHING = Route(frozenset(), frozenset())


def estimate(
    table: Table, question: Question, plan: Plan, learner: Any = None, seed: int = 0
) -> Effect:
    """The effect, its bounds, or the reason that the table gives neither."""
    x, y = question.treatment.name, question.outcome.name
    effect = Effect(
        x,
        y,
        among=question.among,
        level=question.level,
        baseline=question.baseline,
        event=question.event,
        rows=table.rows,
        reasons=plan.reasons,
        question=plan.question,
    )
    if plan.method is None:
        return effect
    if plan.method == "no path":
        zero = (0.0, 0.0)
        return replace(
            effect, identified=True, method=plan.method, estimate=0.0, interval=zero, bounds=zero
        )
    usable = frozenset(column.name for column in table.columns)
    plan = replace(plan, adjusted=plan.adjusted & usable, doubtful=plan.doubtful & usable)
    rows = load(table, {x, y} | (plan.variables & usable), x, seed)
    try:
        if plan.doubtful or not plan.directed:
            return _bounded(effect, _Study.of(rows, question, plan, _NOTHING, learner))
        routes = [Route(r.through & usable, r.given & usable) for r in plan.routes] or [_NOTHING]
        return _narrowest(effect, rows, question, plan, routes[:_MOST_INSTRUMENTS], learner)
    except NoComparison as error:
        remedy = (
            f"If a variable only moves {quote(x)}, or is a copy or an effect of it, leave it out "
            "with --drop. Otherwise it takes other rows."
        )
        notes = (Note("no-overlap", remedy),) if plan.method == "adjustment" else ()
        return replace(effect, reasons=(str(error), *plan.reasons), notes=notes)


@dataclass(frozen=True, eq=False)
class _Study:
    """The complete rows for one plan. ``levels`` are those to compare, the one asked for last."""

    rows: Rows
    question: Question
    plan: Plan
    route: Route
    learner: Any
    levels: list[str]
    notes: list[Note]

    @classmethod
    def of(cls, rows: Rows, question: Question, plan: Plan, route: Route, learner: Any) -> "_Study":
        needed = {question.treatment.name, question.outcome.name, *route.through}
        rows, notes = complete(rows, needed, plan.adjusted | plan.doubtful | route.given, learner)
        return cls(rows, question, plan, route, learner, _levels(rows, question), notes)

    @property
    def treatment(self) -> Floats:
        return self.rows.values[self.question.treatment.name]

    @property
    def outcome(self) -> Floats:
        return self.question.scores(self.rows.values[self.question.outcome.name])

    @property
    def dose(self) -> Floats:
        """The amount, or whether a row has the level that is asked about."""
        if self.question.level is None:
            return self.treatment
        return np.where(self.treatment == self._code(self.question.level), 1.0, 0.0)

    def adjusting(
        self, given: NameSet, outcomes: list[Floats], levels: list[str]
    ) -> list[list[Estimate]]:
        """For each outcome, the effect of each level, or the slope."""
        predictor, question = Predictor(self.rows, given, self.learner), self.question
        if question.baseline is None:
            return [estimators.slopes(predictor, [self.treatment], each) for each in outcomes]
        compare = estimators.Levels(
            predictor, self.treatment, randomised=self.plan.method == "randomised"
        )
        base, treated = self._code(question.baseline), question.among == "treated"
        comparisons = [Comparison(self._code(level), base, treated) for level in levels]
        return [compare.effects(each, comparisons) for each in outcomes]

    def estimates(self) -> list[Estimate]:
        """One for each of ``levels``, or the slope."""
        through, given = self.route
        if not self.plan.routes:
            return self.adjusting(self.plan.adjusted, [self.outcome], self.levels)[0]
        terms = [column for name in sorted(through) for column in self._terms(name)]
        if not terms:
            raise NoComparison(f"The {self.plan.method} is constant in these rows.")
        if self.plan.method == "front door":
            beside = Predictor(self.rows, given | {self.question.treatment.name}, self.learner)
            onward = estimators.slopes(beside, terms, self.outcome)
            by_level = zip(*self.adjusting(given, terms, self.levels), strict=True)
            return [estimators.chained(list(first), onward) for first in by_level]
        if len(self.question.treatment.levels) > 2:
            raise NoComparison(
                "One instrument cannot tell several levels of a treatment apart. If the levels are "
                f"amounts, read them with {CONTINUOUS}."
            )
        predictor = Predictor(self.rows, given, self.learner)
        return [estimators.instrumented(predictor, terms, self.dose, self.outcome)]

    def _terms(self, name: str) -> Floats:
        """The rows are terms. A mediator may act through a curve."""
        cells = self.rows.values[name]
        terms = Terms(self.rows.columns[name], cells)
        curved = terms.is_amount and self.plan.method == "front door"
        return (terms.shapes(cells) if curved else terms.line(cells)).T

    def _code(self, level: str) -> int:
        return self.question.treatment.levels.index(level)


def _levels(rows: Rows, question: Question) -> list[str]:
    """The levels that have enough rows to be compared with the baseline."""
    x, cells = question.treatment, rows.values[question.treatment.name]
    where = f"rows that also show {quote(question.outcome.name)} and what is adjusted for"
    if question.level is None or question.baseline is None:
        if len(rows) < 2 * FEWEST_ROWS or rows.units() < 2 or not np.ptp(cells):
            raise InputError(
                f"The treatment {quote(x.name)} varies in too few {where}. It takes "
                f"{2 * FEWEST_ROWS} rows."
            )
        return []

    def is_common(level: str) -> bool:
        own = cells == x.levels.index(level)
        return bool(
            own.sum() >= FEWEST_ROWS and len(np.unique(rows.folds[own] % LIBRARY_FOLDS)) > 1
        )

    for level in (question.baseline, question.level):
        if not is_common(level):
            groups = "" if rows.groups is None else ", from several groups"
            raise InputError(
                f"The treatment {quote(x.name)} is {quote(level)} in too few {where}. It takes "
                f"{FEWEST_ROWS}{groups}. Compare other levels, or merge some."
            )
    others = [each for each in x.levels if each not in (question.baseline, question.level)]
    return [*filter(is_common, others if len(others) < _MOST_CONTRASTS else []), question.level]


def _narrowest(
    effect: Effect, rows: Rows, question: Question, plan: Plan, routes: list[Route], learner: Any
) -> Effect:
    found = []
    for route in routes:
        try:
            found.append(_identified(effect, _Study.of(rows, question, plan, route, learner)))
        except NoComparison:
            if route is routes[-1] and not found:
                raise
    return min(found, key=lambda each: each.standard_error or 0)


def _identified(effect: Effect, study: _Study) -> Effect:
    plan, (through, given) = study.plan, study.route
    try:
        estimates = study.estimates()
    except NoComparison:  # perhaps only for a level that was not asked about
        if len(study.levels) < 2:
            raise
        estimates = (study := replace(study, levels=study.levels[-1:])).estimates()
    main = estimates[-1]
    contrasts = [
        Contrast(level, each.value, each.interval, _overlap(each))
        for level, each in zip(study.levels, estimates, strict=False)
    ]
    reasons = [f"The instrument is {listed(sorted(through))}."] * (plan.method == "instrument")
    reasons += [f"Adjusted for, to block other paths: {listed(sorted(given), 20)}."] * bool(given)
    return replace(
        effect,
        identified=True,
        estimate=main.value,
        interval=main.interval,
        bounds=main.interval,
        standard_error=main.error,
        adjusted_for=tuple(sorted(plan.adjusted | given)),
        method=plan.method,
        through=tuple(sorted(through)),
        contrasts=tuple(
            sorted(contrasts, key=lambda c: study.question.treatment.levels.index(c.level))
        ),
        rows=study.rows.count(),
        overlap=_overlap(main),
        robustness=main.robustness(main.value) if plan.method == "adjustment" else None,
        reasons=(*plan.reasons, *reasons),
        assumptions=tuple(_assumptions(study)),
        notes=(*study.notes, *_cautions(main, len(plan.adjusted | given))),
    )


def _bounded(effect: Effect, study: _Study) -> Effect:
    plan, scenarios = study.plan, []
    for given in extreme_sets(study.rows, study.dose, study.outcome, plan.adjusted, plan.doubtful):
        with suppress(NoComparison):
            found = study.adjusting(given, [study.outcome], study.levels[-1:])[0][0]
            scenarios.append(Scenario(tuple(sorted(given)), found.value, found.interval))
    ends = [end for each in scenarios for end in each.interval] + [0.0] * (not plan.directed)
    return replace(
        effect,
        bounds=(min(ends), max(ends)) if scenarios else None,
        scenarios=tuple(sorted(scenarios, key=lambda each: each.estimate)),
        rows=study.rows.count(),
        assumptions=tuple(_assumptions(study)),
        notes=tuple(study.notes),
    )


def _overlap(found: Estimate) -> float:
    return 1 - found.poor if found.poor > TOLERATED else 1.0


def _cautions(found: Estimate, covariates: int) -> Iterator[Note]:
    if is_crowded(covariates, len(found.rows)):
        yield Note(
            "many-covariates",
            f"{len(found.rows):,} rows are too few for {covariates:,} variables, so only those "
            "that stand out were used. Weak confounders may remain.",
        )
    if found.poor > _NOTICED:
        done = (
            "They were left out"
            if found.poor > TOLERATED
            else "Their part rests on the model of the outcome"
        )
        yield Note(
            "poor-overlap",
            f"{found.poor:.1%} of the rows have hardly any like rows at the other level. {done}.",
        )
    if (
        found.error
        and np.abs(found.influence / found.rows.copies).max() > np.sqrt(_DOMINANT) * found.error
        and found.rows.groups is None
    ):
        yield Note(
            "one-row", "One row makes most of the uncertainty. Check the table for an outlier."
        )


def _assumptions(study: _Study) -> Iterator[str]:
    x, y = quote(study.question.treatment.name), quote(study.question.outcome.name)
    through = listed(sorted(study.route.through))
    match study.plan.method:
        case "randomised":
            yield f"{x} was assigned by chance, with the same chances for every row."
        case "adjustment" if study.plan.doubtful:
            yield f"Every common cause of {x} and {y} is in the table."
        case "adjustment":
            yield f"No common cause of {x} and {y} was left out. The table cannot show that."
        case "front door":
            yield f"The graph is right, and {through} acts on {y} in the same way in every row."
        case _:
            yield f"{through} bears on {y} only through {x}, as the graph says."
            yield f"The effect is the same in all rows. If not, it is for those {through} moves."
    if study.question.level is None:
        yield "One slope describes the effect. If the slope varies, this is an average of it."
    if study.rows.groups is None:
        yield "The rows are independent, and one row's treatment does not act on another."
    else:
        yield f"The {study.rows.units():,} groups are independent."
