"""Graphs on which a plain score, or a plain search, goes wrong."""

import numpy as np
import pytest

import graphoid as gd
from graphoid.stats.simulation.sampling import random_polytree, sample_equations
from tables_of import links, random_table


@pytest.mark.slow
def test_a_wide_polytree_rarely_gains_a_loop_by_chance():
    """With the plain penalty, about half of them would."""
    found = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        found.append(gd.learn(sample_equations(random_polytree(1000, rng), 2000, rng)).structure)
    assert found.count("polytree") >= 17


@pytest.mark.slow
def test_true_knowledge_lets_no_chance_loop_in():
    found = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        tree = random_polytree(700, rng)
        known = gd.Knowledge(required=tree.directed[:1])
        found.append(gd.learn(sample_equations(tree, 2000, rng), known).structure)
    assert found.count("polytree") >= 11


def test_one_real_loop_in_a_wide_graph_stays():
    kept = 0
    for seed in range(5):
        rng = np.random.default_rng(seed)
        tree = random_polytree(300, rng)
        dag = gd.Dag([*tree.directed, (tree.order[0], tree.order[-1])], tree.nodes)
        kept += links(gd.learn(sample_equations(dag, 2000, rng)).graph) >= links(dag)
    assert kept >= 4


@pytest.mark.slow
def test_a_hubs_children_do_not_stand_in_for_it():
    errors = []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        spokes = [(v, v % 2) if rng.random() < 0.2 else (v % 2, v) for v in range(2, 200)]
        dag = gd.Dag(
            [(f"X{a}", f"X{b}") for a, b in [(0, 1), *spokes]], map("X{}".format, range(200))
        )
        errors.append(gd.shd(gd.learn(sample_equations(dag, 2000, rng)).graph, dag))
    assert sum(error > 15 for error in errors) <= 2


@pytest.mark.slow
def test_a_tall_curved_table_gains_few_edges_that_patch_up_splines():
    """Straight lines alone get about forty links wrong in each."""
    tables = (random_table(seed, size=30, degree=3, rows=20_000, curved=True) for seed in range(8))
    errors = [len(links(gd.learn(table).graph) ^ links(dag)) for dag, table in tables]
    assert np.median(errors) <= 2
    assert np.mean(errors) < 8  # curves of curves give about one table in five a long tail
