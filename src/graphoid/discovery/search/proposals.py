"""From what the fit check saw to the curves and products that a child may use."""

from dataclasses import replace
from itertools import combinations, islice, permutations

from graphoid.core.lags import unlagged
from graphoid.diagnostics.leads import Lead
from graphoid.diagnostics.row_screen import is_straight_backward
from graphoid.discovery.search.learned import Learned
from graphoid.stats.scores.score import FamilyCosts
from graphoid.stats.sufficient.terms import Terms

_CLEAR = 1e-3  # a corrected p-value that is worth another search
_CONFIRMED, _GLARING = 20, 60.0  # after so many leads hold up, one of this χ² needs no test
_MOST_TRIPLES = 40  # each is tried whenever one of its members is refitted
_MANY = 0.4  # where this share of the links bend, so do weak ones that the check cannot see
_ALL_CURVED = 100  # with more amounts, offering curves between all of them would take too long


def proposed_terms(learned: Learned) -> Terms | None:
    """The present terms and those that the check points to, or None if it points to no more.

    A curve is offered both ways round, so that the offer itself favours neither direction.
    """
    terms, dataset = learned.statistics.terms, learned.dataset
    found = _wanted(learned)
    pairs = {pair for pair in found if len(pair) == 2}
    curves = terms.curves | {way for a, b in pairs for way in ((a, b), (b, a))}
    curves = frozenset(pair for pair in curves if pair[1] < dataset.amounts)
    links = [edge for edge in learned.edges if max(edge) < dataset.amounts]
    if dataset.amounts <= _ALL_CURVED and len(curves.intersection(links)) > _MANY * len(links):
        curves |= set(permutations(range(dataset.amounts), 2))
    triples = (*terms.triples, *(each for each in found if len(each) == 3))[:_MOST_TRIPLES]
    if curves == terms.curves and triples == terms.triples:
        return None
    return replace(terms, triples=triples).with_curves(dataset.values, curves)


def _wanted(learned: Learned) -> list[tuple[int, ...]]:
    """The variables of each new curve or product that the rows bear out, the largest first."""
    check, terms, dataset = learned.examination, learned.statistics.terms, learned.dataset
    least = learned.score.penalty.edge / dataset.rows if learned.score.dispersion > 1 else 0
    # A change of spread would pass for a slope that changes with the regime, read backward.
    regimes = {dataset.index[name] for name in dataset.given if not unlagged(name)[1]}
    known = {*terms.triples, *(tuple(sorted(pair)) for pair in terms.curves)}

    def is_new(lead: Lead) -> bool:
        if lead.form == "linear" or lead.effect**2 <= least or _members(lead) in known:
            return False
        room = len(terms.triples) < _MOST_TRIPLES and regimes.isdisjoint(_members(lead))
        return lead.form == "curved" or (room and _may_pay(learned, lead))

    leads = list(filter(is_new, check.leads))
    wanted = [bend for bend in check.bends if is_new(bend) and not _is_skew(learned, bend)]
    clear = (lead for lead, found, _ in check.tested(leads) if found.p_value < _CLEAR)
    wanted += (confirmed := list(islice(clear, _CONFIRMED)))
    if len(confirmed) == _CONFIRMED:
        wanted += [lead for lead in leads[leads.index(confirmed[-1]) :] if lead.size > _GLARING]
    return list(dict.fromkeys(map(_members, sorted(wanted, key=lambda lead: -lead.size))))


def _members(lead: Lead) -> tuple[int, ...]:
    """The two variables of a curve, or the three of a product."""
    count = 2 if lead.form == "curved" else 3
    return tuple(sorted((lead.child, *lead.others, *lead.given)[:count]))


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
