"""Graphs on which a plain score, or a plain search, goes wrong."""

import numpy as np
import pytest

import graphoid as gd
from graphoid.stats.simulation.sampling import random_polytree, sample_equations
from tables_of import links, random_table


@pytest.mark.parametrize("seed", [302, 310, 329])
def test_a_wide_polytree_gains_no_loop_by_chance(seed):
    rng = np.random.default_rng(seed)
    tree = random_polytree(1000, rng)
    result = gd.learn(sample_equations(tree, 2000, rng))
    assert result.structure == "polytree"
    assert gd.shd(result.graph, tree) == 0


def test_one_real_loop_in_a_wide_graph_stays():
    rng = np.random.default_rng(0)
    tree = random_polytree(500, rng)
    dag = gd.Dag([*tree.directed, (tree.order[0], tree.order[-1])], tree.nodes)
    assert links(gd.learn(sample_equations(dag, 2000, rng)).graph) == links(dag)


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


@pytest.mark.parametrize("seed", [100, 107, 111])
def test_a_tall_curved_table_gains_no_edges_that_patch_up_splines(seed):
    dag, table = random_table(seed, size=30, degree=3, rows=20_000, curved=True)
    assert links(gd.learn(table).graph) == links(dag)
