"""From a sample to its best DAG: search, check the fit, and take up what the check finds."""

from dataclasses import replace
from functools import partial
from itertools import combinations

from graphoid.core._runtime.kernels import Ints
from graphoid.core._runtime.threads import thread_map
from graphoid.diagnostics.edge_support import edge_support
from graphoid.discovery.search.dag_search import search_dag
from graphoid.discovery.search.learned import Learned, Triple
from graphoid.discovery.search.ordering import NO_RULES
from graphoid.stats.sample import CategoricalSample, NumericSample, Sample

_ALL_CURVED = 100  # with more variables, only those that the check points to get curves
_MOST_CURVED = 1500
_MOST_TRIPLES = 40
_PLAINLY_BENT = 400.0  # on the scale of χ²


def _triples(learned: Learned) -> tuple[Triple, ...]:
    """The known triples, and the largest that the check points to."""
    found = dict.fromkeys(learned.triples)
    for lead in sorted([*learned.objections, *learned.bends], key=lambda lead: -lead.size):
        if lead.form == "interaction":
            found.setdefault(tuple(sorted((lead.child, *lead.others, *lead.given[:1])[:3])))
    return tuple(found)[:_MOST_TRIPLES]


def _curved_variables(learned: Learned) -> set[int]:
    """The variables that should get curves, which is none if nothing looks bent."""
    size, names = learned.plain.summary.size, learned.plain.names
    arrows = set(learned.pattern.directed)
    # A slight bend in a lone link that may point either way changes neither graph nor strength.
    bends = [
        bend
        for bend in learned.bends
        if (names[bend.others[0]], names[bend.child]) in arrows
        or (size <= _ALL_CURVED and (len(bend.given) > 1 or bend.size > _PLAINLY_BENT))
    ]
    leads = (*learned.objections, *learned.findings.unexamined, *bends)
    bent = {lead.others[0] for lead in leads if lead.form == "curved"}
    everywhere = size <= _ALL_CURVED or (len(bent) > size / 4 and size <= _MOST_CURVED)
    return set(range(size)) if bent and everywhere else set(sorted(bent)[:_MOST_CURVED])


def _enriched(learned: Learned, plain: NumericSample, rules: Ints, seed: int) -> Learned | None:
    """Search again with the curves and products that the checks ask for, while that helps."""
    best, curved = None, set[int]()
    for _ in range(3):
        triples, more = _triples(learned), _curved_variables(learned)
        if best and triples == learned.triples and more <= curved:
            break
        curved |= more
        pairs = tuple(sorted({pair for triple in triples for pair in combinations(triple, 2)}))
        model = plain.resummarised(
            replace(plain.terms, pairs=pairs).with_curves(plain.values, curved)
        )
        start = learned.edges if best or 2 * len(curved) < plain.summary.size else None
        hopeless = 1.25 * learned.demerit + 5  # weeding out flukes would not make it the sparsest
        learned = search_dag(plain, model, triples, rules, seed, start, hopeless)
        if len(learned.edges) > hopeless:
            break
        if best and learned.demerit >= best.demerit:
            break
        best = learned
        if not learned.objections:
            break
    return best


def _sees_more(richer: Learned, plainer: Learned) -> bool:
    """Whether a richer model of the same graph finds some edge to be much stronger."""
    more, less = (edge_support(each.model, plainer.families) for each in (richer, plainer))
    return any(more[edge].strength > less[edge].strength + 0.2 for edge in less)


def learn_dag(sample: Sample, rules: Ints = NO_RULES, seed: int = 0) -> Learned:
    """The best DAG that obeys the rules.

    Straight lines come first. If the check then finds curves or interactions, the search runs again
    with them, and the graph with fewer edges and violations wins. A richer model is not trusted
    outright, because it rewards pointing an edge backward when noise is skewed.
    """
    learned = search_dag(sample, sample, (), rules, seed)
    if isinstance(sample, CategoricalSample):
        while (triples := _triples(learned)) != learned.triples:
            richer = search_dag(sample, sample, triples, rules, seed, learned.edges)
            if richer.pattern == learned.pattern:
                break
            learned = richer
        found = (
            tuple(sorted((v, *two))) for v, two in enumerate(learned.families) if len(two) == 2
        )
        if more := [triple for triple in found if learned.is_symmetric(triple)]:
            learned = replace(learned, triples=tuple(dict.fromkeys((*learned.triples, *more))))
    elif isinstance(sample, NumericSample) and (_triples(learned) or _curved_variables(learned)):
        scales = [sample, sample.on_raw_scale()] if sample.scale.knots.size else [sample]
        enrich = partial(_enriched, learned, rules=rules, seed=seed)
        enriched = (thread_map if sample.summary.size <= _ALL_CURVED else map)(enrich, scales)
        rivals = [learned, *filter(None, enriched)]
        best = min(rivals, key=lambda rival: rival.demerit)
        twins = (rival for rival in rivals[1:] if rival.pattern == best.pattern)
        learned = next((twin for twin in twins if _sees_more(twin, best)), best)
    return learned
