"""Knowledge as rules that constrain the order search."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from graphoid.core._runtime.kernels import Floats, Ints
from graphoid.core.knowledge import Knowledge
from graphoid.discovery.search.crossover import settle_places
from graphoid.discovery.search.learned import Families, Learned
from graphoid.discovery.search.order_search import RESUMED, OrderSearch
from graphoid.discovery.search.ordering import EARLIER, FORBIDDEN, LINKED, NO_RULES, ordering_of


def rules_of(knowledge: Knowledge, names: Sequence[str]) -> Ints:
    """The rules between the named variables.

    A required edge is a link and a precedence. An independence forbids links between its sides,
    which is necessary for it but not enough.
    """
    if not knowledge:
        return NO_RULES
    rules = np.zeros((len(names), len(names)), np.uint8)
    rules[knowledge.forbidden_matrix(names)] |= FORBIDDEN
    rules[knowledge.precedence.matrix(names)] |= EARLIER
    index = {name: v for v, name in enumerate(names)}
    for pair in (*knowledge.required, *knowledge.linked):
        if all(name in index for name in pair):
            a, b = (index[name] for name in pair)
            rules[(a, b), (b, a)] |= LINKED
    for statement in knowledge.statements:
        if statement.holds:
            x, y = ([index[n] for n in side if n in index] for side in (statement.x, statement.y))
            rules[np.ix_(x, y)] |= FORBIDDEN
            rules[np.ix_(y, x)] |= FORBIDDEN
    return rules


def without_rules(learned: Learned, seed: int) -> Learned:
    """Where the graph settles if its rules are lifted."""
    state = OrderSearch(learned.score).best(learned.edges, seed, RESUMED)
    return replace(learned, families=state.families())


def places_under(families: Families, rules: Ints) -> Floats | None:
    """Places that agree with the rules and with the first variables' parents, or None."""
    state = ordering_of(families, len(rules))
    return state.place if settle_places(state, rules) else None


def obeys(families: Families, rules: Ints) -> bool:
    """Whether the DAG in which each variable has the given parents obeys the rules."""
    if not len(rules):
        return True
    found = [rules[parent, child] for child, family in enumerate(families) for parent in family]
    return (
        not any(rule & FORBIDDEN for rule in found)
        and 2 * sum(bool(rule & LINKED) for rule in found) == np.count_nonzero(rules & LINKED)
        and places_under(families, rules) is not None
    )


def families_of(edges: list[tuple[int, int]], size: int) -> list[list[int]]:
    """Each variable's parents, sorted, from pairs (parent, child)."""
    families: list[list[int]] = [[] for _ in range(size)]
    for parent, child in sorted(edges):
        families[child].append(parent)
    return families
