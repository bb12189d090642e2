"""Forward chaining on all elementary statements at once.

Each pair of variables has an int of 2ⁿ bits, in which bit K says that they are independent given
the set K. Shifting it right by a variable adds that variable to every K, so a few shifts and ANDs
apply an axiom for all conditioning sets together.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from graphoid.logic.axioms import SEMIGRAPHOID, Axiom
from graphoid.logic.facts import Fact, assembled, composed, contradiction, weakened
from graphoid.logic.problem import Problem
from graphoid.logic.triples import Triple, members, union

MOST_VARIABLES = 18

# These hold of any table, by the way that it is read.
_BUILT_IN = SEMIGRAPHOID - {"contraction"}


@lru_cache(maxsize=1024)
def _all_subsets(variables: int) -> int:
    """An int with bit K set for every subset K of the variables."""
    bits = 1
    for v in members(variables):
        bits |= bits << v
    return bits


class Rule(NamedTuple):
    """An axiom with single variables for its letters. Any subset of ``free`` may be its Z."""

    name: str
    needs: tuple[Triple, ...]
    conclusions: tuple[Triple, ...]
    gives: tuple[Triple, ...]  # an elementary triple that each conclusion covers
    free: int

    def at(self, z: int) -> "Rule":
        """The instance for one Z."""
        parts = (tuple(Triple(x, y, k | z) for x, y, k in triples) for triples in self[1:4])
        return Rule(self.name, next(parts), next(parts), next(parts), 0)

    def applied(self, uses: tuple[Fact, ...]) -> Fact:
        """What an instance gives: one elementary triple, or the alternatives."""
        fact = Fact(self.name, self.conclusions, uses)
        return weakened(fact, self.gives[0]) if len(self.gives) == 1 else fact


@lru_cache(maxsize=32)
def rules(axiom: Axiom, variables: int) -> list[Rule]:
    """The rules that stand for an axiom in a table."""
    found = {}
    letters = Axiom(axiom.name, axiom.formula.replace("Z", ""))
    for binding in () if axiom.name in _BUILT_IN else letters.bindings(variables, single=True):
        needs = tuple(triple.canonical() for triple in letters.premises(binding))
        conclusions = tuple(triple.canonical() for triple in letters.conclusions(binding))
        free = variables ^ union(binding.values()) if "Z" in axiom.letters else 0
        options = [(t,) for t in conclusions[0].elementary()] if axiom.is_horn else [conclusions]
        for gives in options:
            if gives[0] not in needs:
                rule = Rule(axiom.name, needs, conclusions, gives, free)
                found[frozenset(needs), frozenset(gives)] = rule
    return list(found.values())


class Table:
    """A set of elementary statements."""

    def __init__(self, like: "Table | None" = None) -> None:
        self.rows: dict[int, int] = defaultdict(int, like.rows if like else {})

    def add(self, triple: Triple) -> None:
        """Add all that a triple covers."""
        for i in members(triple.x):
            for j in members(triple.y):
                self.rows[i | j] |= _all_subsets((triple.x | triple.y) ^ i ^ j) << triple.z

    def has(self, elementary: Triple) -> bool:
        """Whether an elementary triple is in the set."""
        return bool(self.rows[elementary.x | elementary.y] >> elementary.z & 1)

    def holds(self, triple: Triple) -> bool:
        """Whether a triple follows from the set, once that is closed under contraction."""
        return all(map(self.has, triple.chain()))

    def where_met(self, rule: Rule) -> int:
        """An int with bit Z set for every Z at which the rule's needs are met."""
        bits = _all_subsets(rule.free)
        for i, j, k in rule.needs:
            bits = bits and bits & self.rows[i | j] >> k
        return bits

    def where_broken(self, rule: Rule) -> int:
        """An int with bit Z set for every Z at which the set breaks the rule."""
        bits = self.where_met(rule)
        for i, j, k in rule.gives:
            bits ^= bits and bits & self.rows[i | j] >> k
        return bits


class DenseClosure:
    """The closure of a problem's facts under the axioms that have one conclusion.

    The table of every round is kept, so that a proof can be traced back through them.
    """

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._rules: dict[int, list[Rule]] = defaultdict(list)  # by the pair that they conclude on
        for axiom in problem.theory.axioms:
            for rule in rules(axiom, problem.universe.everything) if axiom.is_horn else ():
                self._rules[rule.gives[0].support ^ rule.gives[0].z].append(rule)
        self.table = Table()
        for fact in problem.facts:
            self.table.add(fact.triple)
        self._rounds = [self.table]
        self._proved: dict[Triple, Fact] = {}

    def refutation(self) -> Fact | None:
        """Chain until a denial is contradicted, or nothing more follows."""
        parts, build = Triple.chain, assembled
        if "composition" in self._problem.theory.stated:
            parts, build = Triple.pairs, composed
        while True:
            for denial in self._problem.denials:
                if all(map(self.table.has, parts(denial.triple))):
                    return contradiction(build(denial.triple, self.fact), denial)
            following = Table(self.table)
            for pair, pair_rules in self._rules.items():
                self._problem.budget.check()
                for rule in pair_rules:
                    if bits := self.table.where_met(rule):
                        following.rows[pair] |= bits << rule.gives[0].z
            if all(row == self.table.rows[pair] for pair, row in following.rows.items()):
                return None
            self.table = following
            self._rounds.append(following)

    def fact(self, elementary: Triple) -> Fact:
        """Derive an elementary triple of the closure."""
        if elementary not in self._proved:
            self._problem.budget.check()
            if age := self._age(elementary):
                rule = min(self._reasons(elementary, self._rounds[age - 1]), key=self._cost)
                fact = rule.applied(tuple(map(self.fact, rule.needs)))
            else:
                fact = self._problem.stated(elementary)
            self._proved[elementary] = fact
        return self._proved[elementary]

    def _age(self, elementary: Triple) -> int:
        """The round in which a triple appeared."""
        return sum(not table.has(elementary) for table in self._rounds)

    def _reasons(self, elementary: Triple, earlier: Table) -> Iterator[Rule]:
        for rule in self._rules[elementary.x | elementary.y]:
            z = elementary.z ^ rule.gives[0].z
            if not z & ~rule.free and all(map(earlier.has, (instance := rule.at(z)).needs)):
                yield instance

    def _cost(self, rule: Rule) -> int:
        """Roughly the new steps that a rule's needs would take."""
        return sum(1 + self._age(need) for need in rule.needs if need not in self._proved)
