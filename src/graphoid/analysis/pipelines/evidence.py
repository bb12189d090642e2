"""The one builder of a result's evidence, for every structure that is learned by score."""

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import replace
from math import comb, log1p

from scipy.special import expit

from graphoid.analysis.pipelines.found import Assessment
from graphoid.core._runtime.kernels import Ints
from graphoid.core.knowledge import Knowledge
from graphoid.core.names import Names
from graphoid.diagnostics.edge_support import Link, link_support, signs
from graphoid.diagnostics.fit import LEVEL
from graphoid.discovery.averaging.firmness import firm_arrows
from graphoid.discovery.averaging.posterior import Posterior, posterior_of
from graphoid.discovery.background.rules import rules_of
from graphoid.discovery.orientation import forbidden_paths
from graphoid.discovery.search.learned import Learned
from graphoid.graphs.dag import Dag
from graphoid.graphs.graph import Pair
from graphoid.graphs.separation import SeparatingGraph
from graphoid.results.data import Variant
from graphoid.results.evidence import Evidence, Shares
from graphoid.stats.scores.score import penalty_for
from graphoid.stats.sufficient.statistics import Statistics

_VARIANTS = 40  # plausible graphs that a result keeps, enough to tell a share of a tenth


def measured(
    learned: Learned,
    pairs: Iterable[Pair],
    given: Callable[[str, str], Names],
    knowledge: Knowledge,
    by_knowledge: Container[Pair] = (),
) -> tuple[Evidence, ...]:
    """The evidence for each pair, with the variables ``given(a, b)`` held fixed."""
    statistics, index, pairs = learned.statistics, learned.dataset.index, list(pairs)
    links = {}
    for a, b in pairs:
        if a in index and b in index:
            held = sorted(
                {index[name] for name in given(a, b) if name in index} - {index[a], index[b]}
            )
            # A curve shows only from the side on which the search found it.
            ends = (b, a) if index[b] in learned.families[index[a]] else (a, b)
            links[a, b] = Link(index[ends[0]], index[ends[1]], held)
    found = _measures(statistics, list(links.values()))
    measures = dict(zip(links, found, strict=True))
    evidence = []
    for a, b in pairs:
        strength, sign, p_value = measures.get((a, b), (None, 0, None))
        marks = knowledge.requires(a, b), (a, b) in by_knowledge
        evidence.append(Evidence(a, b, strength, sign, p_value, *marks))
    return tuple(evidence)


def _measures(statistics: Statistics, links: Sequence[Link]) -> Iterable[tuple[float, int, float]]:
    support = link_support(statistics, links)
    strengths = [each.strength for each in support]
    p_values = (each.p_value for each in support)
    return zip(strengths, signs(statistics, links, strengths), p_values, strict=True)


def causes_of(graph: SeparatingGraph) -> Callable[[str, str], tuple[str, ...]]:
    """What to hold fixed in a class: only causes, since an effect of the pair can flip a sign."""

    def given(a: str, b: str) -> tuple[str, ...]:
        parents = graph.parents(b)
        return parents if a in parents else (*parents, *graph.parents(a))

    return given


def faint_links(
    learned: Learned, graph: SeparatingGraph, knowledge: Knowledge
) -> tuple[Evidence, ...]:
    """The links that all the rows bear out and the effective rows do not, the strongest first."""
    if not learned.finer:
        return ()
    names, dag = learned.dataset.names, learned.dag
    pairs = sorted(
        {(min(pair), max(pair)) for pair in ((names[a], names[b]) for a, b in learned.finer)}
    )
    place = {name: i for i, name in enumerate(dag.order)}
    violations = learned.examination.fit.violations
    serious = {(*each.statement.x, *each.statement.y) for each in violations if each.serious}
    left_out = [(a, b) for a, b in pairs if b not in graph.adjacent(a) and (a, b) not in serious]
    found = measured(
        learned, left_out, lambda *pair: dag.parents(max(pair, key=place.__getitem__)), knowledge
    )
    real = [e for e in found if e.p_value is not None and e.p_value * comb(len(names), 2) < LEVEL]
    return tuple(sorted(real, key=lambda each: -round(each.strength or 0, 9)))


def assessed(
    learned: Learned,
    graph: SeparatingGraph,
    knowledge: Knowledge,
    seed: int,
    evidence: Sequence[Evidence],
) -> Assessment:
    """Add each edge's probabilities, and say which arrows are firm."""
    index, names = learned.dataset.index, learned.dataset.names
    rules = rules_of(knowledge, names)
    posterior = None if knowledge.complete else _posterior(learned, knowledge, rules, seed)
    arrows = set(graph.directed)
    stated = {(a, b) for a, b in arrows if knowledge.complete or knowledge.forbids(b, a)}
    numbered = [(index[a], index[b]) for a, b in sorted(arrows) if a in index and b in index]
    found = firm_arrows(learned, posterior, numbered, rules, seed) if posterior else ()
    shown = {(names[a], names[b]) for a, b in found}

    def completed(each: Evidence) -> Evidence:
        pair = each.a, each.b
        shares = Shares(float(pair in arrows), 0.0, float(pair not in arrows), 0.0)
        if posterior and each.a in index and each.b in index:
            shares = Shares(*posterior.of(index[each.a], index[each.b]))
        if graph.kind == "pag" and pair not in arrows:  # DAGs say nothing of hidden causes
            shares = Shares(0.0, 0.0, 1 - shares.absent, shares.absent)
        by_knowledge = each.directed_by_knowledge or bool(
            posterior and pair in stated and pair not in shown
        )
        firm = pair in stated or pair in shown
        return replace(each, probabilities=shares, firm=firm, directed_by_knowledge=by_knowledge)

    variants = _variants(learned, graph, posterior) if posterior and graph.kind == "pattern" else ()
    return Assessment(tuple(map(completed, evidence)), variants)


def _posterior(learned: Learned, knowledge: Knowledge, rules: Ints, seed: int) -> Posterior | None:
    """The graphs that obey the knowledge. None if only the best one was seen to."""
    names, nodes = learned.dataset.names, learned.dataset.nodes
    posterior = posterior_of(learned, rules, seed)
    statements = [each for each in knowledge.statements if set(each.variables) <= set(names)]

    def obeys(edges: list[tuple[int, int]]) -> bool:
        dag = Dag([(names[a], names[b]) for a, b in edges], nodes)
        holds = (dag.independent(s.x, s.y, s.given) == s.holds for s in statements)
        return all(holds) and not forbidden_paths(dag, knowledge)

    if statements or knowledge.no_paths:
        posterior = posterior.where(obeys)
    return posterior if len(posterior.labels) else None


def _variants(
    learned: Learned, graph: SeparatingGraph, posterior: Posterior
) -> tuple[Variant, ...]:
    index, names = learned.dataset.index, learned.dataset.names
    best = [(index[a], index[b]) for a, b in graph.member.directed if a in index and b in index]

    def named(edges: list[tuple[int, int]]) -> tuple[Pair, ...]:
        return tuple(sorted((names[a], names[b]) for a, b in edges))

    return tuple(
        Variant(*map(named, posterior.changes(draw, best))) for draw in posterior.spread(_VARIANTS)
    )


def undirected_assessment(rows: float, evidence: Sequence[Evidence]) -> Assessment:
    """For a graph that is no class of DAGs: each link against its absence alone, by BIC."""
    penalty = penalty_for(rows, 0.0).edge

    def completed(each: Evidence) -> Evidence:
        absent = 0.0
        if each.strength is not None and each.strength < 1 and not each.required:
            absent = float(expit((rows * log1p(-(each.strength**2)) + penalty) / 2))
        return replace(each, probabilities=Shares(0.0, 0.0, 1 - absent, absent), firm=False)

    return Assessment(tuple(map(completed, evidence)))
