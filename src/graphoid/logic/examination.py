"""Checking a model against the axioms."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from graphoid.core.errors import Undetermined
from graphoid.core.model import DependencyModel, answer, check_size, variables_of
from graphoid.core.names import Names, quote
from graphoid.logic.axioms import (
    AXIOM_SETS,
    SEMIGRAPHOID,
    TERM,
    Axiom,
    axiom_set,
    guaranteed,
    in_order,
)
from graphoid.logic.triples import Triple, Universe

MOST_VARIABLES_IN_SET_FORM = 8  # an axiom has up to 5ⁿ instances
MOST_VARIABLES_IN_SINGLE_FORM = 12  # and up to n³2ⁿ⁻³ where only Z is a set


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

        instance = TERM.sub(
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
