import pickle

import numpy as np
import pytest

import graphoid as gd
from graphoid.analysis.options import Options
from graphoid.analysis.pipelines.latent_tree import find_latent_tree
from graphoid.core.errors import InputError
from graphoid.core.knowledge import Knowledge
from graphoid.diagnostics.latent_fit import better_scale, examine_latent, is_latent_tree
from graphoid.stats.citests.tetrads import excess
from graphoid.stats.preparation import statistics_of
from graphoid.stats.simulation.sampling import random_polytree
from graphoid.tables.reading import read_table
from latent_models import (
    categorical_rows,
    continuous_rows,
    edge_correlations,
    exact_matrix,
    hide_identifiable,
    random_latent_tree,
    shape,
)

STAR = gd.Dag([("L", v) for v in "abcde"], hidden=["L"])


def learn(data, **options):
    return gd.learn(data, structure="latent-tree", **options)


def drawn(seed, size=30, rows=5000, states=0, hidden=True, noise=None):
    rng = np.random.default_rng(seed)
    tree = random_latent_tree(rng, size, hidden=hidden)
    weights = edge_correlations(rng, tree)
    if states:
        return tree, categorical_rows(rng, tree, weights, rows, states)
    return tree, continuous_rows(rng, tree, weights, rows, noise and (lambda z: noise(rng, z)))


def skewed(rng, size):
    return rng.exponential(size=size) - 1


def star_rows(rows=2000):
    return continuous_rows(np.random.default_rng(0), STAR, dict.fromkeys(STAR.directed, 0.8), rows)


@pytest.mark.parametrize("count", [60, pytest.param(1500, marks=pytest.mark.slow)])
def test_exact_matrices_give_the_tree_or_polytree_and_its_correlations(count):
    for seed in range(count):
        rng = np.random.default_rng(seed)
        size = int(rng.integers(5, 50))
        dag = hide_identifiable(rng, random_polytree(size, rng), share=rng.choice([0.5, 1]))
        dag = dag if seed % 3 else random_latent_tree(rng, size)
        weights = edge_correlations(rng, dag, 0.3, 0.95)
        result = learn(exact_matrix(dag, weights), rows=10**9)
        assert shape(result.graph) == shape(dag.pattern()), seed
        assert result.fit.holds is not False, seed
        known = [
            abs(w)
            for (a, _), w in weights.items()
            if a in dag.variables or len(dag.adjacent(a)) > 2
        ]
        strengths = [each.strength for each in result.evidence if each.strength is not None]
        assert sorted(strengths) == pytest.approx(sorted(known)), seed


@pytest.mark.parametrize("digits", [17, 12, 8])
def test_rounding_error_does_not_hide_a_polytree(digits):
    found = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        dag = hide_identifiable(rng, random_polytree(40, rng))
        columns = exact_matrix(dag, edge_correlations(rng, dag))
        matrix = np.linalg.inv(np.linalg.inv(list(columns.values()))).round(digits)
        result = learn(dict(zip(columns, matrix, strict=True)), rows=1000)
        found += shape(result.graph) == shape(dag.pattern())
    assert found >= 18


def test_a_hidden_cause_of_two_colliders_has_no_strengths_of_its_own():
    dag = gd.Dag([("a", "b"), ("L", "b"), ("L", "c"), ("d", "c")], hidden=["L"])
    result = learn(exact_matrix(dag, dict.fromkeys(dag.directed, 0.6)), rows=500)
    assert set(result.graph.directed) == {("a", "b"), ("H1", "b"), ("H1", "c"), ("d", "c")}
    assert [each.strength for each in result.evidence if each.a == "H1"] == [None, None]


def test_three_variables_get_a_hidden_one_only_if_the_rows_bear_it_out():
    matrix = {"a": [1, 0.6, 0.42], "b": [0.6, 1, 0.6], "c": [0.42, 0.6, 1]}
    assert not learn(matrix, rows=100).graph.hidden
    assert learn(matrix, rows=100_000).graph.hidden == ("H1",)


@pytest.mark.parametrize("states", [0, 2, 3])
@pytest.mark.parametrize("count", [10, pytest.param(100, marks=pytest.mark.slow)])
def test_samples_give_the_exact_tree(states, count):
    cases = (drawn(seed, states=states) for seed in range(count))
    assert sum(shape(learn(x).graph) == shape(t.pattern()) for t, x in cases) >= 0.9 * count


@pytest.mark.parametrize("count", [8, pytest.param(100, marks=pytest.mark.slow)])
@pytest.mark.parametrize("kind", [{}, {"rows": 200}, {"states": 3}, {"noise": skewed}])
def test_no_hidden_node_is_invented(kind, count):
    found = [learn(drawn(seed, hidden=False, **kind)[1]).graph.hidden for seed in range(count)]
    assert sum(map(bool, found)) <= 0.05 * count


def test_signs_and_strengths_multiply_to_the_correlations():
    weights = dict(zip(STAR.directed, [0.9, -0.8, 0.7, -0.6, 0.5], strict=True))
    result = learn(continuous_rows(np.random.default_rng(1), STAR, weights, 20_000))
    flip = result.evidence[0].sign  # the hidden variable's own sign is arbitrary
    found = [flip * each.sign * each.strength for each in result.evidence]
    assert found == pytest.approx(list(weights.values()), abs=0.02)


def test_skew_holes_wild_cells_and_order_leave_the_tree_alone():
    tree, rows = drawn(3, size=12)
    rng = np.random.default_rng(0)
    spoiled = {v: np.exp(cells) for v, cells in reversed(rows.items())}
    for cells in spoiled.values():
        cells[rng.random(len(cells)) < 0.05] = np.nan
        cells[7] = 9999
    result = learn(spoiled | {"flat": np.ones(5000)})
    assert result.graph.edges == learn(rows).graph.edges
    assert shape(result.graph) == shape(tree.pattern())


def test_unrelated_columns_stay_apart():
    assert not learn(np.random.default_rng(0).normal(size=(15, 25))).graph.edges
    assert learn({"a": np.random.default_rng(0).normal(size=50)}).fit.holds is None


def test_hidden_names_avoid_the_columns():
    names = "H1", "h2", "HH7", "x", "y"
    assert learn(dict(zip(names, star_rows().values(), strict=True))).graph.hidden == ("HHH1",)


def test_relearning_names_hidden_nodes_after_their_matches():
    _, rows = drawn(5, size=20, rows=20_000)
    sample = statistics_of(read_table({v: cells[:10_000] for v, cells in rows.items()}))
    found = find_latent_tree(sample, Knowledge(), Options("latent-tree"))
    again = pickle.loads(pickle.dumps(found.estimator))
    later = {v: cells[10_000:] for v, cells in rows.items()}
    assert len(found.graph.hidden) > 3
    assert again(statistics_of(read_table(later)), 0) == found.graph


def test_a_new_hidden_node_does_not_take_the_name_of_an_old_one():
    rows, rng = star_rows(), np.random.default_rng(5)
    others = dict(zip("vwxyz", rng.normal(size=(5, 2000)), strict=True))
    found = find_latent_tree(
        statistics_of(read_table(rows | others)), Knowledge(), Options("latent-tree")
    )
    swapped = dict(zip("abcdevwxyz", [*others.values(), *rows.values()], strict=True))
    again = found.estimator(statistics_of(read_table(swapped)), 0)
    assert (found.graph.hidden, again.hidden) == (("H1",), ("HH1",))


def test_knowledge_and_mixed_tables_are_refused(tmp_path):
    (tmp_path / "known.txt").write_text("a -> b\n")
    with pytest.raises(InputError, match="cannot obey knowledge"):
        learn(star_rows(), knowledge=tmp_path / "known.txt")
    with pytest.raises(InputError, match="2 categories: sex"):
        learn(star_rows() | {"sex": ["f", "m"] * 1000})


@pytest.mark.slow
@pytest.mark.parametrize(
    "kind", [{}, {"rows": 100}, {"states": 2}, {"states": 3}, {"noise": skewed}]
)
def test_the_check_seldom_rejects_the_true_tree(kind):
    rejected = 0
    for seed in range(200):
        tree, rows = drawn(seed, **{"size": 15, "rows": 2000} | kind)
        rejected += not examine_latent(
            tree, better_scale(tree, statistics_of(read_table(rows)))
        ).holds
    assert rejected <= 16  # 5%, and two standard errors


def test_the_check_names_the_pair_that_a_factor_does_not_explain():
    rows = star_rows()
    sample = statistics_of(read_table(rows))
    assert is_latent_tree(STAR, sample)
    fit = examine_latent(STAR, sample)
    assert (fit.holds, fit.tested) == (True, 10)
    rows["e"] = rows["e"] + 0.5 * rows["d"]
    fit = examine_latent(STAR, statistics_of(read_table(rows)))
    assert str(fit.violations[0].statement) == "d _||_ e | L"


def test_a_collider_in_a_sample_fails_the_check_and_names_the_other_structures():
    dag = gd.Dag([("a", "c"), ("b", "c"), ("c", "d")])
    result = learn(
        continuous_rows(np.random.default_rng(0), dag, dict.fromkeys(dag.directed, 0.6), 2000)
    )
    assert (result.graph.hidden, result.fit.holds) == ((), False)
    assert "no-latent-tree" in [note.code for note in result.notes]


@pytest.mark.parametrize("width", [1, 2])
def test_a_tetrad_is_measured_by_the_smallest_canonical_correlations(width):
    cells = np.random.default_rng(width).normal(size=(4, 30, width))
    a, b, c, d = bases = np.linalg.qr(cells)[0]
    one, other = (np.linalg.qr(np.hstack(pair))[0] for pair in ((a, c), (b, d)))
    smallest = np.linalg.svd(one.T @ other, compute_uv=False)[width:]
    found = excess(np.einsum("irk,jrl->ijkl", bases, bases), np.array(30))
    assert found.statistic == pytest.approx(30 * smallest @ smallest)
