"""Regimes, series, groups and weights, against the equations that made the rows."""

import numpy as np
import polars as pl
import pytest
from scipy.signal import lfilter

import graphoid as gd
from graphoid.stats.designs import rows as held

NAMES = list("abcde")
EMPTY = gd.Dag([], NAMES)
OWN_PAST = gd.Dag([(f"{name}[t-1]", name) for name in NAMES])


def frame(values, **more):
    return pl.DataFrame(dict(zip(NAMES, values, strict=True)) | more)


def links(graph):
    return {frozenset(edge[:2]) for edge in graph.edges}


def codes(result):
    return {note.code for note in result.notes}


def shuffled(table):
    return table.sample(fraction=1, shuffle=True, seed=0)


def walks(rng, rows=500):
    return rng.normal(size=(5, rows)).cumsum(axis=1)


def levels(rng, groups=40, size=15):
    return np.repeat(rng.normal(size=(5, groups)), size, axis=1) + rng.normal(
        size=(5, groups * size)
    )


UNRELATED = {
    "walks": lambda rng: (frame(walks(rng)), EMPTY, {}),
    "slow categories": lambda rng: (
        frame(lfilter([1], [1, -0.95], rng.normal(size=(5, 800))) > 0),
        EMPTY,
        {},
    ),
    "runs of a group": lambda rng: (frame(levels(rng)), EMPTY, {}),
    "timed walks": lambda rng: (frame(walks(rng), t=np.arange(500)), OWN_PAST, {"time": "t"}),
    "groups": lambda rng: (frame(levels(rng), g=np.arange(600) // 15), EMPTY, {"group": "g"}),
    "grouped categories": lambda rng: (
        frame(np.digitize(levels(rng), [-0.6, 0.6]), g=np.arange(600) // 15),
        EMPTY,
        {"group": "g"},
    ),
    "weights": lambda rng: (
        frame(rng.normal(size=(5, 600)), w=rng.lognormal(0, 1.3, 600)),
        EMPTY,
        {"weights": "w"},
    ),
}


@pytest.mark.parametrize("kind", UNRELATED)
def test_unrelated_columns_stay_unlinked(kind):
    linked = rejected = 0
    for seed in range(10):
        table, truth, options = UNRELATED[kind](np.random.default_rng(seed))
        linked += links(gd.learn(table, **options).graph) != links(truth)
        rejected += gd.check(truth, table, **options).holds is False
    assert linked <= 1
    assert rejected <= 1


def test_a_real_link_between_walks_shows_and_the_date_is_offered():
    values = walks(np.random.default_rng(0))
    values[1] += values[0]
    result = gd.learn(frame(values, day=np.datetime64("2020-01-01") + np.arange(500)))
    assert links(result.graph) == {frozenset("ab")}
    assert "time='day'" in result.next_steps[0].command


def test_walks_longer_than_the_sample_stay_unlinked():
    result = gd.learn(frame(walks(np.random.default_rng(0), 450_000)))
    assert not result.graph.edges


@pytest.mark.parametrize("categorical", [0, 0.5, 1])
@pytest.mark.parametrize("keys", [1, 2, 6])
def test_a_sorted_table_gives_the_shuffled_graph(categorical, keys):
    table = gd.simulate("dag", 600, variables=6, degree=2, categorical=categorical).data
    result = gd.learn(table.sort(table.columns[:keys]))
    assert result.graph == gd.learn(table).graph
    assert "dependent-rows" not in codes(result)


def test_a_hidden_trait_of_groups_makes_no_edges():
    table, truth = gd.simulate("polytree", 1500, variables=6, groups=150)
    assert links(gd.learn(table, group="group").graph) == links(truth)
    assert links(gd.learn(shuffled(table).drop("group")).graph) != links(truth)


def test_a_constant_of_the_group_counts_once_and_can_still_be_a_cause():
    rng, group = np.random.default_rng(0), np.arange(3000) // 30
    a, b = rng.normal(size=(2, 100))[:, group]
    c, d, e = levels(rng, 100, 30)[:3]
    c += a
    d += 0.5 * c
    result = gd.learn(frame([a, b, c, d, e], g=group), group="g", bootstrap=4)
    assert links(result.graph) == {frozenset("ac"), frozenset("cd")}
    between = next(each for each in result.evidence if "a" in (each.a, each.b))
    assert between.strength == pytest.approx(0.5**0.5, abs=0.2)
    assert between.p_value > 1e-30  # 3,000 independent rows would give far less


def test_the_bootstrap_draws_whole_units():
    rows = held.Rows((), np.zeros((0, 60)), held.Design({}, np.arange(0)), np.arange(60) // 6)
    like = gd.read_table({"x": [1.5, 2.5, 4.0], "y": [2.5, 0.1, 3.0]})
    rows = rows.with_columns([like.columns[0]], rows.units[None] * 1.0)
    half = held.UnitHalves(rows, like, None).draw(np.random.default_rng(0))
    assert np.unique(half.sample, return_counts=True)[1].tolist() == [6] * 5


def test_weights_undo_a_selection():
    table, _ = gd.simulate("dag", 1500, variables=4, degree=0, weighted=True)
    assert gd.learn(table.drop("weight")).graph.edges
    result = gd.learn(table, weights="weight")
    weights = table["weight"].to_numpy()
    assert not result.graph.edges
    assert result.effective_rows == pytest.approx(weights.sum() ** 2 / (weights @ weights), rel=0.1)
    assert not gd.blanket(table, "X0", weights="weight").members


def test_equal_weights_change_nothing_and_zero_drops_a_row():
    table = gd.simulate("dag", 500, variables=5, degree=2).data
    junk = table.select(pl.col("X0").alias(name) for name in table.columns)
    both = pl.concat([table.with_columns(w=3.0), junk.with_columns(w=0.0)])
    assert gd.learn(shuffled(both), weights="w").graph == gd.learn(table).graph


@pytest.mark.parametrize("seed", range(3))
def test_lags_are_found_across_gaps_in_any_row_order(seed):
    table, truth = gd.simulate("dag", 1000, seed, variables=5, degree=1, lags=3)
    table = shuffled(table.filter(np.random.default_rng(seed).random(1000) > 0.03))
    result = gd.learn(table, time="time")
    assert set(result.firm.directed) == set(truth.directed)
    assert result.graph.nodes == truth.nodes
    assert gd.check(result, table).holds
    lacking = gd.Dag([edge for edge in truth.directed if "[t-3]" not in edge[0]], truth.nodes)
    assert gd.check(lacking, table, time="time").holds is False


def test_lags_are_chosen_among_more_series_than_a_regression_can_hold():
    table, truth = gd.simulate("dag", 400, variables=60, degree=0, lags=3)
    found = links(gd.learn(table, time="time").graph)
    assert len(found & links(truth)) > 0.9 * max(len(found), len(truth.edges))


def test_trends_and_months_link_nothing():
    rng, t = np.random.default_rng(0), np.arange(180)
    values = rng.normal(size=(5, 180)) + t / 20 + 3 * (t % 12 == 11)
    months = (np.datetime64("2001-01") + t).astype("M8[D]")
    assert not gd.learn(frame(values, month=months), time="month").graph.edges


def test_a_series_of_categories_and_a_pure_trend():
    values = np.random.default_rng(0).integers(3, size=(5, 600)).astype(float)
    values[1, 2:] = np.where(values[1, 2:] == 0, 0, values[0, :-2])
    table = frame(values, t=np.arange(600))
    assert gd.learn(table, time="t").graph.directed == (("a[t-2]", "b"),)
    result = gd.learn(table.with_columns(age=20 + pl.col("t") / 12), time="t", keep="age")
    assert result.graph.directed == (("a[t-2]", "b"),)


def test_a_weekend_is_no_gap_in_a_series_of_weekdays():
    days = np.busday_offset("2020-01-06", np.arange(300))
    values = np.random.default_rng(0).normal(size=(5, 300))
    values[1, 5:] += values[0, :-5]
    assert gd.learn(frame(values, day=days), time="day").graph.directed == (("a[t-5]", "b"),)


@pytest.mark.parametrize(("groups", "times"), [(10, 80), (150, 8)])
def test_each_group_is_its_own_series(groups, times):
    rng = np.random.default_rng(0)
    values = lfilter([1], [1, -0.5], rng.normal(size=(5, groups, times + 20)))
    values[1, :, 1:] += lfilter([0.6], [1, -0.5], values[0, :, :-1])
    values = (values[:, :, 20:] + 2 * rng.normal(size=(5, groups, 1))).reshape(5, -1)
    group, time = np.divmod(np.arange(groups * times), times)
    result = gd.learn(frame(values, g=group, t=time), group="g", time="t")
    assert set(result.graph.directed) == {*OWN_PAST.directed, ("a[t-1]", "b")}


def test_knowledge_holds_at_every_lag_and_may_name_one():
    values = lfilter([1], [1, -0.5], np.random.default_rng(0).normal(size=(5, 600)))
    values[1, 1:] += values[0, :-1]
    table, known = frame(values, t=np.arange(600)), 'not * -> b; "c[t-2]" -> d'
    graph = gd.learn(table, gd.Knowledge.parse(known), time="t").graph
    assert all(parent.startswith("b[") for parent in graph.parents("b"))
    assert "b[t-1]" in graph.parents("b")
    assert "c[t-2]" in graph.parents("d")


@pytest.mark.parametrize("change", ["level", "spread", "slope"])
@pytest.mark.parametrize("target", ["a", "b"])
def test_any_change_of_a_mechanism_directs_its_link(change, target):
    rng, trial = np.random.default_rng(0), np.arange(1600) >= 800
    noise = dict(zip("ab", rng.normal(size=(2, 1600)), strict=True))
    slope = np.where(trial & (change == "slope") & (target == "b"), 0.2, 1)
    if change == "level":
        noise[target] += trial
    elif change == "spread" or target == "a":
        noise[target] *= 1 + trial
    table = {"a": noise["a"], "b": slope * noise["a"] + noise["b"]}
    result = gd.learn(table | {"arm": np.where(trial, "drug", "control")}, regime="arm")
    assert result.graph.directed == (("a", "b"),)
    assert result.graph.nodes == ("a", "b")
    assert result.targets == {"control": (), "drug": (target,)}


def test_regimes_are_checked_resampled_and_saved(tmp_path):
    made = gd.simulate("polytree", 2800, variables=6, regimes=7)
    result = gd.learn(made.data, regime="regime", bootstrap=3)
    assert result.targets == made.targets
    assert set(result.graph.directed) == set(made.graph.directed)
    assert all(dag.nodes == result.graph.nodes for dag in result.plausible)
    assert gd.check(made.graph, made.data, regime="regime").holds
    lacking = gd.Dag(made.graph.directed[1:], made.graph.nodes)
    assert gd.check(lacking, made.data, regime="regime").holds is False
    gd.save(result, tmp_path / "result.json")
    assert gd.read_result(tmp_path / "result.json").targets == made.targets


@pytest.mark.parametrize("spread", [0, 1])
def test_a_value_that_is_set_by_hand_is_cut_off(spread):
    rng, arm = np.random.default_rng(0), np.arange(1500) % 3
    a, b, c = rng.normal(size=(3, 1500))
    b = np.where(arm == 2, 2 + spread * b, a + b)
    result = gd.learn({"a": a, "b": b, "c": b + c, "arm": arm}, regime="arm")
    assert set(result.graph.directed) == {("a", "b"), ("b", "c")}
    assert result.targets == {"0": (), "1": (), "2": ("b",)}
    assert "cut-off" in codes(result)


def test_a_stated_target_that_changes_nothing_directs_nothing():
    table = gd.simulate("polytree", 600, variables=2).data.with_columns(arm=np.arange(600) % 3)
    result = gd.learn(table, regime="arm", targets={1: "X0"})
    assert result.targets == {"0": (), "1": ("X0",), "2": ()}
    assert not result.firm.directed


def test_all_designs_together_with_categories_and_missing_cells():
    rng, (group, time) = np.random.default_rng(0), np.divmod(np.arange(2400), 60)
    values = levels(rng, 40, 60)
    values[0] += 2 * (time >= 30) * (group % 2)
    values[1, 1:] += values[0, :-1]
    values[3] = rng.integers(3, size=2400)
    values[4] += values[3] == 1
    values[rng.random(values.shape) < 0.05] = np.nan
    more = {"g": group, "t": time, "r": (time >= 30) * (group % 2), "w": rng.uniform(1, 2, 2400)}
    options = {"group": "g", "time": "t", "regime": "r", "weights": "w"}
    result = gd.learn(frame(values, **more), **options, bootstrap=2)
    assert links(result.graph) == {frozenset(("a[t-1]", "b")), frozenset("de")}
    assert result.targets["1"] == ("a",)


def test_a_table_past_the_memory_gives_stretches_of_time(monkeypatch, tmp_path):
    monkeypatch.setattr(held, "MOST_CELLS", 50_000)
    table, truth = gd.simulate("dag", 20_000, variables=4, degree=1, lags=2)
    shuffled(table).write_csv(tmp_path / "long.csv")
    result = gd.learn(tmp_path / "long.csv", time="time")
    assert links(result.graph) == links(truth)
    assert "drawn-rows" in codes(result)


def test_a_small_regime_gets_a_note():
    table = gd.simulate(rows=300, variables=3).data.with_columns(r=np.arange(300) // 148)
    assert "small-regime" in codes(gd.learn(table, regime="r"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lags": 2}, "--time"),
        ({"time": "t", "lags": 0}, "whole number from 1"),
        ({"time": "t", "lags": 10**9}, "at most 50"),
        ({"time": "t", "structure": "pag"}, "auto or dag"),
        ({"time": "t", "outcome": "a"}, "cannot allow for --time"),
        ({"time": "t", "group": "row"}, "Nothing changes"),
        (
            {"time": "t", "knowledge": gd.Knowledge(required=[("a[t-3]", "b")]), "lags": 2},
            "further",
        ),
        ({"targets": {"x": ["a"]}}, "--regime"),
        ({"regime": "r", "targets": ["a"]}, "each regime its variables"),
        ({"regime": "r", "targets": {"drugs": ["a"]}}, "Did you mean drug"),
        ({"regime": "r", "targets": {"drug": ["z"]}}, "no variable named z"),
        ({"group": "r", "structure": "latent-tree"}, "latent tree"),
    ],
)
def test_bad_options_name_the_fix(options, message):
    values, order = np.random.default_rng(0).normal(size=(5, 60)), np.arange(60)
    table = frame(values, t=order, row=order, r=["drug", "none"] * 30)
    with pytest.raises(gd.InputError, match=message):
        gd.learn(table, **options)


def test_what_cannot_use_a_design_refuses_it():
    table = frame(np.random.default_rng(0).normal(size=(5, 60)), t=np.arange(60))
    for call in (
        lambda: gd.pc(table, time="t"),
        lambda: gd.blanket(table, "a", regime="t"),
        lambda: gd.fit_network(EMPTY, table, weights="t"),
    ):
        with pytest.raises(gd.InputError, match="cannot allow for"):
            call()
    with pytest.raises(gd.InputError, match="--time"):
        gd.check(OWN_PAST, table)
