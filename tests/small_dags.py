"""Brute force for the tests of knowledge: every small DAG, and random true knowledge."""

from functools import cache
from itertools import combinations, product

import networkx as nx

from graphoid import Dag, InputError, Knowledge, Statement
from random_graphs import random_question


def orientations(pairs, names):
    """Every DAG with an edge on each of these pairs, and on no other."""
    for edges in product(*((pair, pair[::-1]) for pair in pairs)):
        try:
            yield Dag(edges, names)
        except InputError:
            continue


@cache
def all_dags(size):
    names = [f"v{i}" for i in range(size)]
    pairs = list(combinations(names, 2))
    skeletons = (s for count in range(len(pairs) + 1) for s in combinations(pairs, count))
    return [dag for skeleton in skeletons for dag in orientations(skeleton, names)]


def obeys(dag, knowledge):
    """Judge edges and tiers by their definitions, and statements by separation."""
    edges = set(dag.directed)
    if not (
        edges.issuperset(knowledge.required)
        and edges.isdisjoint(knowledge.forbidden)
        and all(pair in edges or pair[::-1] in edges for pair in knowledge.linked)
        and not any(dag.parents(name) for name in knowledge.exogenous)
        and all(dag.descendants(a).isdisjoint(ends) for a, ends in knowledge.no_paths.items())
        and all(dag.independent(s.x, s.y, s.given) == s.holds for s in knowledge.statements)
    ):
        return False
    for groups in knowledge.orderings:
        edges |= {pair for one, later in combinations(groups, 2) for pair in product(one, later)}
    return nx.is_directed_acyclic_graph(nx.DiGraph(list(edges)))


def true_knowledge(rng, dag, share=0.15, statements=0):
    pairs = [(a, b) for a in dag.nodes for b in dag.nodes if a != b]
    listed = [name for name in dag.order if rng.random() < 0.6]
    cuts = sorted(rng.choices(range(len(listed) + 1), k=2))
    questions = [random_question(rng, dag.nodes) for _ in range(statements)]
    return Knowledge(
        [Statement(*question, dag.independent(*question)) for question in questions],
        required=[edge for edge in dag.directed if rng.random() < share],
        forbidden=[pair for pair in pairs if pair not in dag.directed and rng.random() < share],
        tiers=[listed[: cuts[0]], listed[cuts[0] : cuts[1]], listed[cuts[1] :]],
        linked=[edge for edge in dag.directed if rng.random() < share],
        nodes=dag.nodes,
    )
