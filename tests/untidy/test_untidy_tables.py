"""Tables as they really come must give the clean table's graph."""

import numpy as np
import pandas as pd
import pytest

import graphoid as gd
from graphoid.diagnostics.leads import Lead
from graphoid.diagnostics.row_screen import is_straight_backward
from graphoid.stats.preparation import statistics_of
from tables_of import WET_PAVEMENT, links, note, random_table, wet_pavement


def edges_without(result, name):
    return tuple(edge for edge in result.graph.edges if name not in edge[:2])


def assert_usual_edges(result):
    aside = {name for each in result.notes for name in each.set_aside}
    assert {pair for pair in result.graph.directed if pair[1] not in aside} == WET_PAVEMENT
    assert not result.graph.undirected


@pytest.mark.parametrize("value", [3.5, np.nan])
def test_a_constant_or_empty_column_is_isolated(value):
    result = gd.learn(wet_pavement().assign(year=value))
    assert_usual_edges(result)
    assert "year" in result.graph.nodes
    assert any("year" in each.names for each in result.notes)


@pytest.mark.parametrize("copy", [lambda x: x, lambda x: 32 - 1.8 * x])
@pytest.mark.parametrize("spoil", [lambda x: x, np.exp, lambda x: x.mask(x.index % 9 == 0)])
def test_the_first_of_two_copies_keeps_the_edges(copy, spoil):
    table = wet_pavement()
    table["wet"] = spoil(table.wet)
    result = gd.learn(table.assign(wet2=copy(table.wet)))
    assert_usual_edges(result)
    assert note(result, "copy").names == ("wet", "wet2")


def test_a_relabelled_category_is_a_copy():
    table = wet_pavement().apply(lambda column: pd.qcut(column, 3, labels=["a", "b", "c"]))
    result = gd.learn(table.assign(wetness=table.wet.map({"a": "z", "b": "x", "c": "y"})))
    assert edges_without(result, "wetness") == gd.learn(table).graph.edges
    assert note(result, "copy").names == ("wet", "wetness")


@pytest.mark.parametrize("name", ["a_total", "total"])
@pytest.mark.parametrize(
    "terms", [{"rain": 1, "pipe": 1}, {"rain": 1, "pipe": -1}, {"wet": 1, "rain": -1, "slip": 2}]
)
def test_an_exact_sum_loses_no_real_edge(name, terms):
    table = wet_pavement()
    result = gd.learn(table.assign(**{name: table[list(terms)] @ pd.Series(terms)}))
    assert_usual_edges(result)
    assert note(result, "derived").names == (name, *sorted(terms))


@pytest.mark.parametrize("blanks", [0, 0.1])
def test_codes_whose_effect_is_not_monotone(blanks):
    rng = np.random.default_rng(0)
    code = rng.integers(3, size=1000).astype(float)
    table = {"code": code, "y": (code == 1) + rng.normal(size=1000), "z": rng.normal(size=1000)}
    code[rng.random(1000) < blanks] = np.nan
    result = gd.learn(table)
    assert result.graph.undirected == (("code", "y"),)
    assert result.evidence[0].sign == 0


def test_a_hundred_categories():
    rng = np.random.default_rng(0)
    town = rng.integers(100, size=5000)
    region = np.where(rng.random(5000) < 0.7, town % 5, rng.integers(5, size=5000))
    table = pd.DataFrame({"town": town, "region": region, "other": rng.integers(100, size=5000)})
    table = "level " + table.astype(str)
    assert links(gd.learn(table).graph) == {frozenset({"town", "region"})}
    table["price"] = rng.normal(size=100)[town] + rng.normal(size=5000)
    expected = {frozenset({"town", "region"}), frozenset({"town", "price"})}
    assert links(gd.learn(table).graph) == expected


def test_fifteen_given_columns_of_twenty_levels_are_uninformative_not_a_crash():
    codes = np.random.default_rng(0).integers(20, size=(2000, 17))
    star = gd.Dag([(f"X{i}", child) for i in range(15) for child in ("X15", "X16")])
    fit = gd.check(star, codes)
    assert (fit.holds, fit.tested, fit.untested) == (True, 15 * 14 // 2, 1)


@pytest.mark.parametrize(("parents", "children"), [(40, 0), (0, 100), (100, 0), (30, 70)])
def test_hubs(parents, children):
    rng = np.random.default_rng(1)
    causes = rng.normal(size=(3000, parents))
    hub = causes @ rng.uniform(0.5, 1, parents) + rng.normal(size=3000)
    effects = hub[:, None] / hub.std() + rng.normal(size=(3000, children))
    result = gd.learn(np.column_stack([hub, causes, effects]), structure="polytree")
    assert len(result.graph.adjacent("X0")) == len(result.graph.edges) == parents + children
    assert len(result.graph.parents("X0")) == parents


@pytest.mark.parametrize("categorical", [False, True])
def test_no_row_is_complete(categorical):
    table = wet_pavement(seed=1, rows=6000)
    if categorical:
        rng = np.random.default_rng(0)
        table = (table[["rain", "pipe"]] > 0).astype(float)
        table["wet"] = 1.0 * (rng.random(6000) < 0.1 + 0.4 * (table.rain + table["pipe"]))
        table["slip"] = 1.0 * (rng.random(6000) < 0.2 + 0.6 * table.wet)
    result = gd.learn(table.mask(np.arange(6000)[:, None] % 4 == np.arange(4)))
    assert_usual_edges(result)
    assert "own value" in str(note(result, "missing"))


def test_two_columns_seen_together_twice_are_untestable():
    table = wet_pavement()[["wet", "slip"]]
    table.loc[:998, "wet"] = table.loc[1001:, "slip"] = np.nan
    result = gd.learn(table)
    assert not result.graph.edges
    assert (result.fit.holds, result.fit.tested, result.fit.untested) == (None, 0, 1)
    assert note(result, "untestable").names == ("slip", "wet")


def test_units_do_not_matter():
    _, table = random_table(0)
    rescaled = table * np.resize([1e-12, 1e12, -3.0, 1, 1e100], 12) + np.resize(
        [0, 0, 7, 1e9, 0], 12
    )
    assert gd.learn(rescaled).graph == gd.learn(table).graph


def with_wild_cells(table):
    rng = np.random.default_rng(0)
    return table.mask(rng.random(table.shape) < 0.002, rng.normal(0, 40, table.shape))


SPOILERS = {
    "exponential": np.exp,
    "cube": lambda table: table**3,
    "row of 999s": lambda table: table.mask(np.c_[table.index == 5] & np.ones(12, bool), 999),
    "wild cells": with_wild_cells,
    "code for missing": lambda table: table.mask(
        np.random.default_rng(0).random(table.shape) < 0.03, -999
    ),
    "holes": lambda table: table.mask(np.random.default_rng(0).random(table.shape) < 0.1),
}


@pytest.mark.parametrize("spoil", SPOILERS.values(), ids=SPOILERS)
def test_spoiled_cells_change_little(spoil):
    tables = [random_table(seed) for seed in range(4)]
    clean = sum(gd.shd(gd.learn(table).graph, dag) for dag, table in tables)
    assert sum(gd.shd(gd.learn(spoil(table)).graph, dag) for dag, table in tables) <= clean + 4


def test_wild_cells_are_named():
    table = wet_pavement()
    table.loc[3, "slip"] = 1e6
    result = gd.learn(table)
    assert_usual_edges(result)
    assert note(result, "wild-cells").names == ("slip",)


def test_a_wild_row_outside_the_sample_of_a_tall_table():
    _, table = random_table(1, size=100, degree=2, rows=60_000)
    expected = gd.learn(table).graph
    table.iloc[[5, 40_000]] = 9999
    assert gd.learn(table).graph == expected


@pytest.mark.parametrize(
    "options",
    [{"noise": "student"}, {"noise": "exponential"}, {"categorical": 1 / 3}, {"curved": True}],
    ids=str,
)
def test_other_kinds_of_equation(options):
    tables = [random_table(seed, **options) for seed in range(4)]
    assert np.mean([gd.compare(gd.learn(table).graph, dag).f1 for dag, table in tables]) > 0.93


@pytest.mark.parametrize("names", ["xyz", "yxz"])
def test_a_square_is_found_and_has_no_sign(names):
    x, noise, z = np.random.default_rng(0).normal(size=(3, 1000))
    result = gd.learn(dict(zip(names, [x, x**2 + noise, z], strict=True)))
    assert result.graph.undirected == (("x", "y"),)
    assert result.evidence[0].sign == 0
    assert result.evidence[0].strength == pytest.approx((2 / 3) ** 0.5, abs=0.05)


@pytest.mark.parametrize("others", [0, 3, 100])
@pytest.mark.parametrize("continuous", [False, True])
def test_an_exclusive_or_is_linked_with_a_warning(others, continuous):
    rng = np.random.default_rng(0)
    x, y = rng.integers(2, size=(2, 2000))
    table = {"x": x, "y": y, "z": x ^ y ^ (rng.random(2000) < 0.1)}
    previous = rng.normal(size=2000)
    for i in range(others + continuous):
        previous = (
            0.7 * previous + rng.normal(size=2000)
            if continuous
            else ((previous > 0.5) ^ (rng.random(2000) < 0.2))
        )
        table[f"other{i}"] = previous
    result = gd.learn(table)
    assert len([link for link in links(result.graph) if link <= set("xyz")]) == 2
    assert note(result, "symmetric-interaction").names == ("x", "y", "z")
    assert gd.check(gd.Dag(nodes=list("xyz")), table).holds is False


def test_a_product_of_amounts():
    x, y, noise = np.random.default_rng(0).normal(size=(3, 2000))
    result = gd.learn({"x": x, "y": y, "a": x * y + 0.5 * noise})
    assert set(result.graph.directed) == {("x", "a"), ("y", "a")}


def test_few_rows_of_noise_give_no_edges():
    results = [gd.learn(np.random.default_rng(seed).normal(size=(15, 25))) for seed in range(30)]
    assert sum(bool(result.graph.edges) for result in results) <= 1
    assert "only 15 rows" in str(note(results[0], "few-rows"))


@pytest.mark.parametrize("rows", [2, 3, 5, 8])
@pytest.mark.parametrize("kind", [float, int, str])
def test_tiny_tables_give_no_edges(rows, kind):
    cells = np.random.default_rng(rows).uniform(0, 3, size=(rows, 4))
    result = gd.learn(cells if kind is float else cells.astype(int).astype(kind))
    assert not result.graph.edges


def test_one_column_and_only_constants():
    assert gd.learn({"x": np.random.default_rng(0).normal(size=50)}).fit.holds is None
    with pytest.raises(gd.InputError, match="constant"):
        gd.learn({"x": [1.0] * 9, "y": ["a"] * 9})


def test_a_correlation_matrix_gives_its_tables_graph():
    same = 0
    for seed in range(10):  # near ties may fall either way
        _, table = random_table(seed)
        result = gd.learn(table.corr().round(4), rows=len(table))
        same += result.graph == gd.learn(table).graph
    assert same >= 8
    assert "not checked" in str(note(result, "no-rows"))
    assert gd.check(gd.Dag(nodes=table.columns), table.cov(), rows=len(table)).holds is False


def as_scores(table, top=5):
    return ((table - table.mean()) / table.std() * top / 4 + (top + 1) / 2).round().clip(1, top)


@pytest.mark.parametrize("scale", [lambda x: x, np.exp, lambda x: as_scores(x, 14)])
@pytest.mark.parametrize("codes", [{-9999: 0.3}, {9998: 0.03, 9999: 0.03}, {-9999: 0.2, 9999: 0.2}])
def test_codes_for_missing_are_as_good_as_blanks(scale, codes):
    rng, coded = np.random.default_rng(0), scale(wet_pavement() / 2)
    for code, share in codes.items():
        coded = coded.mask(rng.random(coded.shape) < share, code)
    result = gd.learn(coded)
    assert_usual_edges(result)
    assert note(result, "wild-cells").names == ("pipe", "rain", "slip", "wet")


def test_common_zeros_and_ladders_of_doses_are_not_codes():
    rng = np.random.default_rng(0)
    pay = np.where(rng.random(1000) < 0.4, 0, rng.normal(1000, 20, 1000))
    dose = 10.0 ** rng.integers(-4, 4, 1000)
    effects = np.array([pay / 500, np.log10(dose)]) + rng.normal(size=(2, 1000))
    result = gd.learn({"pay": pay, "dose": dose, "spent": effects[0], "cure": effects[1]})
    assert links(result.graph) == {frozenset({"pay", "spent"}), frozenset({"dose", "cure"})}
    assert "wild-cells" not in [each.code for each in result.notes]


@pytest.mark.parametrize("seed", [0, 2, 4])
def test_rare_levels_beside_a_number_are_not_linked_by_coincidence(seed):
    rng, shares = np.random.default_rng(seed), [0.9, 0.09, 0.004, 0.002, 0.002, 0.001, 0.001]
    table = {f"v{i}": rng.choice(list("abcdefg"), 3000, p=shares) for i in range(12)}
    table["x"] = rng.normal(size=3000)
    assert not gd.learn(table).graph.edges
    assert gd.check(gd.Dag(nodes=list(table)), table).holds


@pytest.mark.parametrize("copy", [np.exp, lambda x: (32 - 1.8 * x).round(1)])
def test_a_bent_or_rounded_copy(copy):
    table = wet_pavement()
    result = gd.learn(table.assign(wet2=copy(table.wet / 2)))
    assert_usual_edges(result)
    assert note(result, "copy").names == ("wet", "wet2")


def test_copied_categories_with_holes_of_their_own():
    table = wet_pavement().apply(lambda column: pd.qcut(column, 3, labels=["a", "b", "c"]))
    table["wetness"] = table.wet.map({"a": "z", "b": "x", "c": "y"})
    table = table.mask(np.random.default_rng(0).random(table.shape) < 0.1)
    result = gd.learn(table)
    assert edges_without(result, "wetness") == gd.learn(table, drop=["wetness"]).graph.edges
    assert note(result, "copy").names == ("wet", "wetness")


@pytest.mark.parametrize("name", ["a_total", "total"])
@pytest.mark.parametrize(("top", "divisor"), [(3, 1), (5, 1), (5, 3)])
def test_a_total_or_rounded_mean_of_scores(name, top, divisor):
    table, items = as_scores(wet_pavement(), top), ["rain", "slip", "wet"]
    result = gd.learn(table.assign(**{name: (table[items].sum(axis=1) / divisor).round(2)}))
    assert edges_without(result, name) == gd.learn(table).graph.edges
    assert result.graph.adjacent(name) == tuple(items)
    assert note(result, "derived").names == (name, *items)


def test_empty_rows_do_not_hide_that_rows_are_few():
    table = wet_pavement(rows=300)
    table.iloc[10:] = np.nan
    assert "only 10 rows" in str(note(gd.learn(table), "few-rows"))


def test_a_common_code_in_a_short_table():
    table = wet_pavement(rows=60)[["wet", "slip"]]
    table.loc[:19, "wet"] = -999
    assert gd.learn(table).graph.undirected == (("slip", "wet"),)


def five_point(seed, rows=500):
    dag, table = random_table(seed, rows=rows)
    return dag, table.apply(lambda column: np.digitize(column, [-1.3, -0.5, 0.4, 1.2]) + 1)


def test_rating_scales_count_as_amounts():
    tables = [five_point(seed) for seed in range(5)]
    results = [gd.learn(table) for _, table in tables]
    found = [gd.compare(r.graph, dag).f1 for r, (dag, _) in zip(results, tables, strict=True)]
    assert np.mean(found) > 0.88
    assert {column.kind for column in results[0].columns} == {"continuous"}
    assert len(note(results[0], "ratings").names) == 12
    assert gd.learn(tables[0][1], bootstrap=4).evidence[0].shares


def test_shuffled_or_declared_codes_stay_categories():
    _, table = five_point(0)
    rng = np.random.default_rng(0)
    shuffled = table.apply(lambda column: rng.permutation(5)[column - 1])
    for result in (gd.learn(shuffled), gd.learn(table, kinds=dict.fromkeys(table, "categorical"))):
        assert {column.kind for column in result.columns} == {"categorical"}


@pytest.mark.parametrize(("curve", "straight"), [(lambda x: x, True), (np.sqrt, False)])
def test_skewed_noise_is_told_from_a_curve(curve, straight):
    cause, noise = np.random.default_rng(0).exponential(size=(2, 4000))
    sample = statistics_of(
        gd.read_table({"a": 3 * curve(cause) + noise, "b": cause})
    ).dataset.on_raw_scale()
    a, b = sample.index["a"], sample.index["b"]
    backward = Lead(500.0, b, (a,), (a,), "curved")
    assert is_straight_backward(sample, backward, a) == straight


@pytest.mark.parametrize("search", [gd.pc, gd.fci])
def test_a_search_by_tests_does_not_call_a_copy_independent(search):
    a, b, noise = np.random.default_rng(0).normal(size=(3, 300))
    graph = search({"a": a, "b": b, "c": a + b + noise, "twice": 2 * a}).graph
    assert set(graph.nodes) == {"a", "b", "c"}


def test_names_break_no_tie_between_columns_of_one_shape():
    rng = np.random.default_rng(0)
    chain = rng.normal(size=(6, 200)).cumsum(axis=0)
    halves = np.where(chain > np.median(chain, axis=1, keepdims=True), "yes", "no")

    def links(names):
        result = gd.learn(dict(zip(names, halves, strict=True)))
        return {
            frozenset(map(names.index, (each.a, each.b))): each.probabilities.undetermined
            for each in result.evidence
        }

    assert links("abcdef") == links("dfbeac")
