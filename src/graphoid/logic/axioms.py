"""The axioms of independence, each stated once, and the check of a model against them.

Axioms are written as in the papers: I(X,Z,Y) says that X is independent of Y given Z. Capitals
are disjoint sets, of which only Z may be empty, and small letters are single variables.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TypeAlias

from graphoid.core.errors import InputError, Undetermined
from graphoid.core.model import DependencyModel, answer, check_size, variables_of
from graphoid.core.names import Names, as_names, quote
from graphoid.logic.triples import Triple, Universe, members, subsets

Binding: TypeAlias = Mapping[str, int]  # the set of variables that each letter stands for

MOST_VARIABLES_IN_SET_FORM = 8  # an axiom has up to 5ⁿ instances
MOST_VARIABLES_IN_SINGLE_FORM = 12  # and up to n³2ⁿ⁻³ where only Z is a set

_TERM = re.compile(r"I\((\w*),(\w*),(\w*)\)")


@dataclass(frozen=True)
class Axiom:
    """A rule: where all its premises hold, at least one of its conclusions does."""

    name: str
    formula: str

    @cached_property
    def _terms(self) -> list[list[tuple[str, str, str]]]:
        before, _, after = self.formula.rpartition("=>")
        return [[(x, y, z) for x, z, y in _TERM.findall(side)] for side in (before, after)]

    @cached_property
    def letters(self) -> str:
        """The letters in the formula, with Z last."""
        return "".join(sorted(set(re.findall("[W-Za-d]", self.formula)), key="XYWabcdZ".index))

    @property
    def is_horn(self) -> bool:
        """Whether the axiom has one conclusion, and so never calls for cases."""
        return len(self._terms[1]) == 1

    def premises(self, binding: Binding) -> list[Triple]:
        """What one instance of the axiom needs."""
        return [_substituted(term, binding) for term in self._terms[0]]

    def conclusions(self, binding: Binding) -> list[Triple]:
        """The alternatives that one instance of the axiom gives."""
        return [_substituted(term, binding) for term in self._terms[1]]

    def bindings(self, variables: int, single: bool = False) -> Iterator[Binding]:
        """Every instance over a set of variables. With ``single``, only Z stands for a set."""
        return _bindings(self.letters, variables, single)

    def has_single_form(self, beside: frozenset[str]) -> bool:
        """Whether single variables suffice, in a semigraphoid that obeys the axioms ``beside``."""
        return self.name != "marginal weak transitivity" or "composition" in beside

    def __str__(self) -> str:
        return f"{self.name}: {self.formula}"


def _substituted(term: tuple[str, str, str], binding: Binding) -> Triple:
    return Triple(*(sum(map(binding.__getitem__, letters)) for letters in term))


def _bindings(letters: str, free: int, single: bool) -> Iterator[dict[str, int]]:
    if not letters:
        yield {}
        return
    letter = letters[0]
    if letter == "Z":
        choices = subsets(free)
    else:
        choices = members(free) if single or letter.islower() else filter(None, subsets(free))
    for choice in choices:
        for binding in _bindings(letters[1:], free ^ choice, single):
            binding[letter] = choice
            yield binding


AXIOMS: Mapping[str, Axiom] = {
    name: Axiom(name, formula)
    for name, formula in {
        "trivial independence": "I(X,Z,)",
        "symmetry": "I(X,Z,Y) => I(Y,Z,X)",
        "decomposition": "I(X,Z,YW) => I(X,Z,Y)",
        "weak union": "I(X,Z,YW) => I(X,ZW,Y)",
        "contraction": "I(X,Z,Y) & I(X,ZY,W) => I(X,Z,YW)",
        "intersection": "I(X,ZW,Y) & I(X,ZY,W) => I(X,Z,YW)",
        "composition": "I(X,Z,Y) & I(X,Z,W) => I(X,Z,YW)",
        "strong union": "I(X,Z,Y) => I(X,ZW,Y)",
        "transitivity": "I(X,Z,Y) => I(X,Z,c) or I(c,Z,Y)",
        "weak transitivity": "I(X,Z,Y) & I(X,Zc,Y) => I(X,Z,c) or I(c,Z,Y)",
        "marginal weak transitivity": "I(X,,Y) & I(X,c,Y) => I(X,,c) or I(c,,Y)",
        "chordality": "I(a,cd,b) & I(c,ab,d) => I(a,c,b) or I(a,d,b)",
    }.items()
}

# Trivial independence is in no set: it is a convention that every model is taken to follow.
SEMIGRAPHOID = frozenset({"symmetry", "decomposition", "weak union", "contraction"})
GRAPHOID = SEMIGRAPHOID | {"intersection"}
SEMI_NORMAL = GRAPHOID | {"composition"}
PSEUDO_NORMAL = SEMI_NORMAL | {"marginal weak transitivity"}
GAUSSOID = SEMI_NORMAL | {"weak transitivity"}
PEARL_VERMA_7 = frozenset(
    {"symmetry", "decomposition", "intersection", "strong union", "transitivity"}
)
PEARL_VERMA_11 = GAUSSOID | {"chordality"}

AXIOM_SETS: Mapping[str, frozenset[str]] = {
    "semigraphoid": SEMIGRAPHOID,
    "graphoid": GRAPHOID,
    "semi-normal": SEMI_NORMAL,
    "pseudo-normal": PSEUDO_NORMAL,
    "gaussoid": GAUSSOID,
    "pearl-verma-7": PEARL_VERMA_7,
    "pearl-verma-11": PEARL_VERMA_11,
}

# All that holds in every distribution. No finite list of axioms says it, so only the prover has it.
PROBABILITY = "probability"

# Axioms that come free with others. Later rows may build on earlier ones.
_CONSEQUENCES = (
    ({"decomposition", "strong union"}, "weak union"),
    ({"intersection", "strong union"}, "contraction"),
    ({"intersection", "strong union"}, "composition"),
    ({"transitivity"}, "weak transitivity"),
    ({"weak transitivity"}, "marginal weak transitivity"),
)


def axiom_set(axioms: Names) -> frozenset[str]:
    """The axioms meant by the name of a set, the name of an axiom, or several of either."""
    chosen: set[str] = set()
    for name in as_names(axioms):
        words = re.findall(r"[^\W_]+", str(name).lower())
        if "-".join(words) in AXIOM_SETS:
            chosen |= AXIOM_SETS["-".join(words)]
        elif " ".join(words) in AXIOMS:
            chosen.add(" ".join(words))
        else:
            raise InputError(
                f"There is no axiom or set of axioms named {quote(str(name))}. The sets are "
                f"{', '.join(AXIOM_SETS)} and, alone and for proofs only, {PROBABILITY}. "
                f"The axioms are {', '.join(AXIOMS)}."
            )
    return frozenset(chosen)


def with_consequences(axioms: Iterable[str]) -> frozenset[str]:
    """The given axioms, and those that follow from them."""
    known = set(axioms)
    for needed, consequence in _CONSEQUENCES:
        if needed <= known:
            known.add(consequence)
    return frozenset(known)


def in_order(axioms: frozenset[str]) -> list[Axiom]:
    """The named axioms, in the order in which they are stated above."""
    return [axiom for name, axiom in AXIOMS.items() if name in axioms]


def guaranteed(model: object) -> frozenset[str]:
    """The axioms that a model is known to obey: its optional ``guarantees``, and what follows."""
    return with_consequences(axiom_set(getattr(model, "guarantees", ())))


def is_guaranteed(model: object, axioms: Names) -> bool:
    """Whether a model is known to obey all of ``axioms``, without asking it anything."""
    return axiom_set(axioms) <= guaranteed(model)


@dataclass(frozen=True)
class Violation:
    """An instance of an axiom whose premises hold in a model, and whose conclusions all fail."""

    axiom: Axiom
    binding: Mapping[str, tuple[str, ...]]

    def __str__(self) -> str:
        def written(letters: str) -> str:
            names = sorted(name for letter in letters for name in self.binding[letter])
            text = ", ".join(map(quote, names))
            return text if len(names) == 1 else f"{{{text}}}"

        instance = _TERM.sub(
            lambda term: f"I({', '.join(map(written, term.groups()))})", self.axiom.formula
        )
        return f"{self.axiom.name} fails: {instance}"


class _Examination:
    """Checks one model against axioms, asking each question once."""

    def __init__(self, model: DependencyModel) -> None:
        self.model = model
        self.universe = Universe(variables_of(model))
        self.obeyed = guaranteed(model)
        self.answer = cache(self._ask)
        self.violation = cache(self._search)

    def _ask(self, triple: Triple) -> bool | None:
        return answer(self.model, *map(self.universe.named, triple))

    def _search(self, axiom: Axiom) -> Violation | Undetermined | None:
        single = (
            SEMIGRAPHOID.issubset(self.obeyed)
            and axiom.name not in SEMIGRAPHOID
            and axiom.has_single_form(self.obeyed)
        )
        most = MOST_VARIABLES_IN_SINGLE_FORM if single else MOST_VARIABLES_IN_SET_FORM
        check_size(self.universe.names, most, f"Checking {axiom.name}")
        doubt = None
        for binding in axiom.bindings(self.universe.everything, single):
            needed = [self.answer(triple) for triple in axiom.premises(binding)]
            if False in needed:
                continue
            given = [self.answer(triple) for triple in axiom.conclusions(binding)]
            if True in given:
                continue
            if None not in needed + given:
                return Violation(axiom, {c: self.universe.named(binding[c]) for c in axiom.letters})
            doubt = Undetermined(f"The model leaves open whether it obeys {axiom.name}.")
        if not doubt:
            self.obeyed |= {axiom.name}
        return doubt

    def first_violation(self, axioms: frozenset[str]) -> Violation | Undetermined | None:
        doubt = None
        for axiom in in_order(axioms):
            if isinstance(found := self.violation(axiom), Violation):
                return found
            doubt = doubt or found
        return doubt


def find_violation(model: DependencyModel, axioms: Names = "semigraphoid") -> Violation | None:
    """Find an instance of ``axioms`` that the model breaks, or return None if it obeys them.

    Even an axiom that the model guarantees is checked. Raises ``Undetermined`` if the model breaks
    none, but cannot answer a question that matters.
    """
    found = _Examination(model).first_violation(axiom_set(axioms))
    if isinstance(found, Undetermined):
        raise found
    return found


def classify(model: DependencyModel) -> dict[str, bool | None]:
    """Say for each named set of axioms whether the model obeys it, or None if it leaves that open.

    The model's guarantees are taken on trust.
    """
    examination, trusted = _Examination(model), guaranteed(model)
    classes = {}
    for name, axioms in AXIOM_SETS.items():
        found = examination.first_violation(axioms - trusted)
        classes[name] = None if isinstance(found, Undetermined) else found is None
    return classes
