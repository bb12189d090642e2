"""From what the fit check saw to the curves and products that a child may use."""

from dataclasses import replace
from itertools import combinations, permutations

from graphoid.core.lags import unlagged
from graphoid.diagnostics.leads import Lead
from graphoid.diagnostics.row_screen import is_straight_backward
from graphoid.discovery.search.learned import Learned
from graphoid.stats.scores.score import FamilyCosts
from graphoid.stats.sufficient.terms import Terms

_CLEAR = 1e-3  # a corrected p-value that is worth another search
_MOST_TRIPLES = 40  # each is tried whenever one of its members is refitted
_MANY = 0.4  # where this share of the links bend, so do weak ones that the check cannot see
_ALL_CURVED = 100  # with more amounts, offering curves between all of them would take too long


def proposed_terms(learned: Learned) -> Terms | None:
    """The present terms and those that the check points to, or None if it points to no more.

    A curve is offered both ways round, so that the offer itself favours neither direction.
    """
    findings, terms, dataset = learned.findings, learned.statistics.terms, learned.dataset
    leads = [lead for lead, p_value in findings.confirmed if p_value < _CLEAR]
    leads += [*findings.unexamined, *(b for b in findings.bends if not _is_skew(learned, b))]
    least = learned.score.penalty.edge / dataset.rows if learned.score.dispersion > 1 else 0
    leads = sorted((lead for lead in leads if lead.effect**2 > least), key=lambda lead: -lead.size)
    pairs = {(lead.child, lead.others[0]) for lead in leads if lead.form == "curved"}
    curves = terms.curves.union(pairs, (pair[::-1] for pair in pairs))
    curves = frozenset(pair for pair in curves if pair[1] < dataset.amounts)
    links = [edge for edge in learned.edges if max(edge) < dataset.amounts]
    if dataset.amounts <= _ALL_CURVED and len(curves.intersection(links)) > _MANY * len(links):
        curves |= set(permutations(range(dataset.amounts), 2))
    products = (
        tuple(sorted((lead.child, *lead.others, *lead.given[:1])[:3]))
        for lead in leads
        if lead.form == "interaction" and _may_pay(learned, lead)
    )
    # A change of spread would pass for a slope that changes with the regime, read backward.
    given = {dataset.index[name] for name in dataset.given if not unlagged(name)[1]}
    triples = tuple(dict.fromkeys((*terms.triples, *filter(given.isdisjoint, products))))
    triples = triples[:_MOST_TRIPLES]
    if curves == terms.curves and triples == terms.triples:
        return None
    return replace(terms, triples=triples).with_curves(dataset.values, curves)


def _may_pay(learned: Learned, lead: Lead) -> bool:
    """Counts need no new term, so among categories the score can tell at once."""
    if learned.dataset.amounts:
        return True
    costs, family = FamilyCosts(learned.score), learned.families[lead.child]
    return costs.of(lead.child, [*{*family, *lead.others}]) < costs.of(lead.child, family)


def _is_skew(learned: Learned, bend: Lead) -> bool:
    """Whether a bend is only skewed noise, in a link that may as well point the other way."""
    names = learned.dataset.names
    loose = learned.pattern.neighbours(names[bend.child])
    parents = (v for v in bend.others if names[v] in loose)
    return any(is_straight_backward(learned.dataset, bend, v) for v in parents)


def symmetric_triples(learned: Learned) -> list[tuple[int, ...]]:
    """The families of three in which no two show any dependence by themselves, as in XOR."""
    triples, amounts = set(learned.statistics.terms.triples), learned.dataset.amounts
    for child, family in enumerate(learned.families):
        if len(family) == 2 and min(child, *family) >= amounts:
            triples.add(tuple(sorted((child, *family))))

    def is_symmetric(triple: tuple[int, ...]) -> bool:
        found = (learned.test.test([a], [b], []) for a, b in combinations(triple, 2))
        return all(each is None or each.p_value > _CLEAR for each in found)

    return [
        triple
        for triple in sorted(triples)
        if any(set(triple) <= {v, *learned.families[v]} for v in triple) and is_symmetric(triple)
    ]
