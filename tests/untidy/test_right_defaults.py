"""Kinds of table on which a plain score or a plain test gives a wrong answer in silence."""

import numpy as np
import pandas as pd
import pytest

import graphoid as gd
from graphoid.stats.simulation.sampling import random_dag, sample_equations
from tables_of import links, note, random_table

COLLIDER = gd.Dag([("a", "c"), ("b", "c")])


@pytest.mark.parametrize("known", ["tiers: x < y < z", "nodes: x"])
def test_a_strength_is_never_measured_given_an_effect_of_the_pair(known):
    x, y, z = np.random.default_rng(0).normal(size=(3, 5000))
    y += 0.3 * x
    result = gd.learn({"x": x, "y": y, "z": x + y + 0.5 * z}, gd.Knowledge.parse(known))
    (link,) = (each for each in result.evidence if {each.a, each.b} == {"x", "y"})
    assert link.sign * link.strength == pytest.approx(np.corrcoef(x, y)[0, 1], abs=0.005)


def blank_by_effect(seed, categorical):
    rng = np.random.default_rng(seed)
    a, b, c = rng.normal(size=(3, 10_000))
    a, b = (1.0 * (v > 0) if name in categorical else v for name, v in (("a", a), ("b", b)))
    c += a / a.std() + b / b.std()
    high = c > np.median(c)
    a[high & (rng.random(len(a)) < 0.7)] = np.nan
    return {"a": a, "b": b, "c": 1.0 * high if "c" in categorical else c}


@pytest.mark.parametrize("categorical", ["", "ab", "abc", "a"])
def test_cells_that_are_missing_by_their_own_effect(categorical):
    tables = [blank_by_effect(seed, categorical) for seed in range(6)]
    assert sum(gd.learn(table).graph == COLLIDER.pattern() for table in tables) >= 5
    assert sum(gd.check(COLLIDER, table).holds for table in tables) >= 5
    assert not any(gd.check(gd.Dag([("b", "c")], ["a"]), table).holds for table in tables)


def test_a_product_is_found_among_many_columns():
    found = 0
    for seed in range(4):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame(rng.normal(size=(2000, 150))).add_prefix("n")
        table["x"], table["y"], noise = rng.normal(size=(3, 2000))
        table["z"] = table.x * table.y + 0.5 * noise
        found += {("x", "z"), ("y", "z")} <= set(gd.learn(table).graph.directed)
    assert found == 4


def test_an_unrelated_column_of_floats_leaves_the_categories_alone():
    same = 0
    for seed in range(10):
        _, table = random_table(seed, size=10, degree=3, categorical=1.0)
        noise = np.random.default_rng(seed).normal(size=len(table))
        same += gd.learn(table.assign(noise=noise)).graph.edges == gd.learn(table).graph.edges
    assert same >= 8  # one more column raises every edge's penalty a little


def test_heavy_tails_lose_no_weak_edges():
    found = {"normal": 0, "laplace": 0}
    for seed in range(3):
        for noise in found:
            rng = np.random.default_rng(seed)
            dag = random_dag(15, 2, rng)
            cells = getattr(rng, noise)(size=(15, 150_000))
            for name in dag.order:
                for parent in dag.parents(name):
                    cells[dag.index[name]] += 0.015 * cells[dag.index[parent]]
            found[noise] += len(links(gd.learn(cells.T).graph) & links(dag))
    assert found["laplace"] >= 0.85 * found["normal"] > 25


def test_a_category_of_two_hundred_levels_explains_its_effects():
    rng = np.random.default_rng(0)
    store = rng.integers(200, size=30_000)
    level = rng.normal(size=200)[store]
    y, z = level + rng.normal(size=(2, 30_000))
    table = {"store": np.char.add("store ", store.astype(str)), "y": y, "z": z}
    fork = gd.Dag([("store", "y"), ("store", "z")])
    assert gd.learn(table).graph == fork.pattern()
    assert gd.check(fork, table).holds


def test_what_is_forbidden_for_a_copy_binds_its_original():
    a, b = np.random.default_rng(0).normal(size=(2, 1000))
    result = gd.learn(
        {"a": a, "a2": 2 * a, "b": a + b}, gd.Knowledge.parse("nodes: a\nnot a2 -- b")
    )
    assert not result.graph.adjacent("b")


@pytest.mark.parametrize(
    "known", ["c -> a", "not a -> c", "tiers: c < a", "not * -> c", "not a ~> d"]
)
def test_a_direction_against_a_collider_is_disputed(known):
    dag = gd.Dag([*COLLIDER.directed, ("c", "d")])
    for seed in range(3):
        cells = sample_equations(dag, 2000, np.random.default_rng(seed), weights=(0.6, 1))
        result = gd.learn(dict(zip(dag.nodes, cells.T, strict=True)), gd.Knowledge.parse(known))
        assert note(result, "direction-disputed")


@pytest.mark.parametrize("options", [{}, {"categorical": 0.5}, {"curved": True}], ids=str)
def test_names_and_orders_change_nothing(options):
    _, table = random_table(3, size=9, degree=3, rows=300, **options)
    names = dict(zip(table, "zyxwvutsr", strict=True))
    other = table.rename(columns=names).iloc[::-1, ::-1]

    def by_pair(result, name):
        found = {}
        for each in result.evidence:
            forward, backward, *rest = each.probabilities
            found[name(each.a), name(each.b)] = (each.firm, forward, *rest)
            found[name(each.b), name(each.a)] = (False, backward, *rest)
        return found

    assert by_pair(gd.learn(table), names.get) == by_pair(gd.learn(other), str)


@pytest.mark.parametrize("structure", ["auto", "polytree", "markov", "pag"])
def test_a_copy_or_a_sum_never_passes_for_independent(structure, tmp_path):
    x, w, noise = np.random.default_rng(0).normal(size=(3, 2000))
    table = {"cm": x, "inch": x / 2.54, "w": w, "y": x + noise, "total": x + w}
    result = gd.learn(table, structure=structure)
    gd.save(result, tmp_path / "graph.json")
    assert gd.read_result(tmp_path / "graph.json") == result
    graph = result.graph
    assert ("total" in graph.nodes) == (structure == "auto")
    assert not any(graph.independent(v, "cm") for v in {"inch", "total"} & set(graph.nodes))
    assert [(each.a, each.b) for each in result.evidence] == [edge[:2] for edge in graph.edges]
    assert all(set(dag.nodes) == set(graph.nodes) for dag in result.plausible)
    assert gd.check(result, table).holds is not False
    if structure == "auto":
        assert graph == graph.dag().pattern()
        assert gd.check(graph, table).holds is not False
        assert not result.firm.directed


def test_a_pag_says_when_the_data_do_not_need_a_required_link():
    told = 0
    for seed in range(10):
        x, y, w = np.random.default_rng(seed).normal(size=(3, 2000))
        known = gd.Knowledge(required=[("x", "w")])
        result = gd.learn({"x": x, "y": x + y, "w": w}, known, structure="pag")
        told += "required-unsupported" in {each.code for each in result.notes}
    assert told >= 7


def test_every_arrow_of_the_farms_class_is_firm():
    tables = (gd.simulate("farm", seed=seed) for seed in range(10))
    whole = [gd.learn(data).firm.directed == truth.pattern().directed for data, truth in tables]
    assert sum(whole) >= 8


@pytest.mark.parametrize("categorical", [0.5, 1])
def test_names_change_nothing_where_cells_are_missing(categorical):
    table = random_table(0, rows=600, categorical=categorical)[1]
    table = table.mask(np.random.default_rng(0).random(table.shape) < 0.15)
    names = {name: f"z{99 - i}" for i, name in enumerate(table.columns)}
    one, other = gd.learn(table), gd.learn(table.rename(columns=names))
    assert {(names[a], names[b]) for a, b in one.firm.directed} == set(other.firm.directed)
    assert {frozenset(map(names.get, pair)) for pair in links(one.graph)} == links(other.graph)
