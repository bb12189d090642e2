"""The axioms that end in "or": a SAT solver decides, and its reasons become a proof by cases.

The solver gets an instance of an axiom only once one of its models breaks it. Most of the millions
of instances are never written down.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from threading import Timer
from typing import Any

from pysat.formula import IDPool
from pysat.solvers import Glucose4

from graphoid.logic.engines.chaining import LEAST_MODEL
from graphoid.logic.engines.dense import DenseClosure, Rule, Table, rules
from graphoid.logic.facts import ASSUMPTION, Fact, assembled, by_cases, contradiction
from graphoid.logic.problem import Budget, Problem
from graphoid.logic.triples import Triple, Universe, positions

_INSTANCES_PER_RULE = 16  # in one round, so that a poor model does not flood the solver
_REMOVALS_TRIED = 200  # when shortening the list of instances that a proof uses


@dataclass(frozen=True)
class TableModel:
    """A closure with some elementary statements more."""

    table: Table
    extra: Sequence[Triple] = ()

    def holds(self, triple: Triple) -> bool:
        """Whether the model holds a triple."""
        return self.table.holds(triple)

    def described(self, universe: Universe) -> str:
        """A phrase for the model."""
        extra = "; ".join(map(str, sorted(map(universe.statement, self.extra))))
        return f"{LEAST_MODEL} and from {extra}" if extra else LEAST_MODEL


def decide_by_cases(problem: Problem, closure: DenseClosure) -> Fact | TableModel:
    """Refute a problem whose closure contradicts no denial, or extend the closure to a model."""
    clauses = _Clauses(problem, closure.table)
    all_rules = [r for a in problem.theory.axioms for r in rules(a, problem.universe.everything)]
    instances: list[Rule] = []
    with Glucose4(bootstrap_with=clauses.of_denials) as solver:
        while _solve(solver, problem.budget):
            model = clauses.model(solver.get_model())
            before = len(instances)
            for rule in all_rules:
                problem.budget.check()
                for z in islice(positions(model.table.where_broken(rule)), _INSTANCES_PER_RULE):
                    instances.append(rule.at(z))
                    solver.add_clause(clauses.of_rule(instances[-1]))
            if len(instances) == before:
                return model
    return _Tableau(problem, closure, _core(clauses, instances, problem.budget)).refutation()


def _solve(solver: Any, budget: Budget, assumptions: Sequence[int] = ()) -> bool:
    while True:
        budget.check()
        # In short turns, because Python sees Ctrl-C only between them.
        timer = Timer(min(budget.left, 0.5), solver.interrupt)
        timer.start()
        try:
            answer: bool | None = solver.solve_limited(assumptions, expect_interrupt=True)
        finally:
            timer.cancel()
            timer.join()
        solver.clear_interrupt()
        if answer is not None:
            return answer


class _Clauses:
    """Turns triples into SAT variables. One that the closure already holds needs none."""

    def __init__(self, problem: Problem, known: Table) -> None:
        self._known = known
        self.pool = IDPool()
        self.of_denials = [self._not_all(denial.triple.chain()) for denial in problem.denials]

    def _not_all(self, triples: Iterable[Triple]) -> list[int]:
        return [-self.pool.id(triple) for triple in triples if not self._known.has(triple)]

    def of_rule(self, rule: Rule) -> list[int]:
        return self._not_all(rule.needs) + [self.pool.id(triple) for triple in rule.gives]

    def model(self, literals: Iterable[int]) -> TableModel:
        extra = [self.pool.obj(literal) for literal in literals if literal > 0]
        table = Table(self._known)
        for i, j, given in extra:
            table.rows[i | j] |= 1 << given
        return TableModel(table, extra)


def _core(clauses: _Clauses, instances: list[Rule], budget: Budget) -> list[Rule]:
    """Few of the instances that still have no model together."""
    switches = {clauses.pool.top + 1 + k: rule for k, rule in enumerate(instances)}
    with Glucose4(bootstrap_with=clauses.of_denials) as solver:
        for switch, rule in switches.items():
            solver.add_clause([-switch, *clauses.of_rule(rule)])
        _solve(solver, budget, list(switches))
        core = sorted(solver.get_core())
        for switch in core[::-1][:_REMOVALS_TRIED]:
            if switch in core and not _solve(solver, budget, [s for s in core if s != switch]):
                core = sorted(solver.get_core())
    return [switches[switch] for switch in core]


class _Tableau:
    """Reasons forward with a few instances, and splits into cases where one ends in "or"."""

    def __init__(self, problem: Problem, closure: DenseClosure, instances: list[Rule]) -> None:
        self._problem, self._closure = problem, closure
        self._horn = [rule for rule in instances if len(rule.gives) == 1]
        self._choices = [rule for rule in instances if len(rule.gives) > 1]
        self._chains = [(denial, list(denial.triple.chain())) for denial in problem.denials]

    def refutation(self) -> Fact:
        needed = [t for rule in self._horn + self._choices for t in rule.needs]
        needed += [t for _, chain in self._chains for t in chain]
        return self._refuted(
            {t: self._closure.fact(t) for t in needed if self._closure.table.has(t)}
        )

    def _ready(self, instances: list[Rule], facts: dict[Triple, Fact]) -> list[Fact]:
        """What the instances add to the facts in one step."""
        return [
            rule.applied(tuple(facts[need] for need in rule.needs))
            for rule in instances
            if all(need in facts for need in rule.needs)
            and not any(triple in facts for triple in rule.gives)
        ]

    def _propagate(self, facts: dict[Triple, Fact]) -> Fact | None:
        """Add all that follows without cases, and return a contradiction if that gives one."""
        while True:
            self._problem.budget.check()
            for denial, chain in self._chains:
                if all(triple in facts for triple in chain):
                    return contradiction(assembled(denial.triple, facts.__getitem__), denial)
            if not (new := self._ready(self._horn, facts)):
                return None
            facts.update((fact.triple.canonical(), fact) for fact in new)

    def _refuted(self, facts: dict[Triple, Fact]) -> Fact:
        if end := self._propagate(facts):
            return end

        def open_cases(choice: Fact) -> int:
            cases = ({**facts, t: Fact(ASSUMPTION, (t,))} for t in choice.claims)
            return sum(not self._propagate(case) for case in cases)

        choice = min(self._ready(self._choices, facts), key=open_cases)
        return by_cases(choice, lambda case: self._refuted({**facts, case.triple: case}))
