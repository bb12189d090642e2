"""Grades, timeouts, follow-up questions and computed columns, as analysts' tables have them."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import graphoid as gd
from tables_of import WET_PAVEMENT, links, note, random_table, wet_pavement

AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


def graded(levels):
    """A dose, and a response that rises with it through the levels."""
    dose, noise = np.random.default_rng(0).normal(size=(2, 1000))
    return {"dose": dose, "response": np.array(levels)[pd.qcut(dose + noise, len(levels)).codes]}


@pytest.mark.parametrize(
    "levels",
    [
        ["low", "high"],
        ["control", "case"],
        ["normal", "mild", "severe"],
        ["not-fire", "fire"],
        ["Low", "Medium", "High"],
        AGREEMENT,
    ],
)
def test_signs_follow_the_usual_order_of_words(levels):
    result = gd.learn(graded(levels))
    assert result.columns[1].levels == tuple(levels)
    assert result.evidence[0].sign == 1
    assert "higher-level" not in [each.code for each in result.notes]


def test_signs_follow_a_declared_order(tmp_path):
    levels = ["tin", "silver", "gold"]
    table = graded(levels)
    frame = pl.DataFrame(table).cast({"response": pl.Enum(levels)})
    frame.write_parquet(tmp_path / "t.parquet")
    ordered = pd.DataFrame(table).astype({"response": pd.CategoricalDtype(levels, ordered=True)})
    for data in (ordered, frame, tmp_path / "t.parquet"):
        assert gd.learn(data).evidence[0].sign == 1
    assert gd.learn(table).evidence[0].sign == 0


def test_a_note_names_the_higher_of_two_unordered_levels():
    table = graded(["west", "east"])
    for found in (gd.learn(table), gd.blanket(table, "dose")):
        assert found.evidence[0].sign == -1
        assert "west in response" in note(found, "higher-level").text


def test_ratings_in_words_are_as_good_as_in_numbers():
    points = random_table(0, rows=500)[1].apply(np.digitize, bins=[-1.3, -0.5, 0.4, 1.2])
    words = points.apply(lambda column: np.array(AGREEMENT)[column])
    expected = gd.learn(points).graph
    assert expected.edges
    assert gd.learn(words).graph == expected
    assert gd.learn(words, kinds=dict.fromkeys(words, "continuous")).graph == expected


def with_timeouts(value):
    load, first, second, third = np.random.default_rng(0).normal(size=(4, 2000))
    late = load + first > 1.6
    latency = np.where(late, value, 200 + 30 * second)
    return {"load": load, "latency": latency, "errors": 2 * late + third}


@pytest.mark.parametrize(("value", "keep"), [(30_000, ()), (5000.5, ()), (9999, "latency")])
def test_a_real_extreme_value_stays(value, keep):
    result = gd.learn(with_timeouts(value), keep=keep)
    assert links(result.graph) == {frozenset({"latency", other}) for other in ("load", "errors")}
    assert keep or str(value) in note(result, "extreme-value").text


@pytest.mark.parametrize("code", [0, 98, 255, 9999, -1])
def test_a_usual_code_is_missing_even_if_another_column_bears_on_that(code):
    age, schooling, noise, reluctance = np.random.default_rng(0).normal(size=(4, 2000))
    told = np.where(age + reluctance > 1.8, code, 40 + schooling)
    result = gd.learn({"age": age, "schooling": told, "income": schooling + noise})
    assert links(result.graph) == {frozenset({"schooling", "income"})}


def test_a_follow_up_question_is_untestable_against_its_filter():
    rng = np.random.default_rng(0)
    smoker, cigarettes = rng.random(2000) < 0.3, rng.gamma(9, size=2000)
    table = {"smoker": smoker, "lung": rng.normal(size=2000) - 0.1 * smoker * cigarettes}
    skipped = gd.learn(table | {"cigarettes": np.where(smoker, cigarettes, np.nan)})
    assert note(skipped, "untestable").names == ("cigarettes", "smoker")
    holed = gd.learn(table | {"cigarettes": np.where(rng.random(2000) < 0.3, cigarettes, np.nan)})
    assert "untestable" not in [each.code for each in holed.notes]


def test_zip_codes_are_categories_and_years_are_amounts():
    rng = np.random.default_rng(0)
    table = {"zip": rng.choice(rng.integers(1000, 99_999, 15), 120), "year": np.arange(1900, 2020)}
    table["lines of code"] = table["index"] = rng.integers(50, 65, 120)
    kinds = {column.name: column.kind for column in gd.read_table(table).columns}
    assert kinds == dict.fromkeys(table, "continuous") | {"zip": "categorical"}


def accounts():
    revenue, cost, noise = np.random.default_rng(0).normal(size=(3, 1000))
    profit = revenue - cost
    return {"revenue": revenue, "cost": cost, "profit": profit, "bonus": profit + noise}


@pytest.mark.parametrize("last", ["profit", "revenue", "cost"])
def test_tiers_say_which_column_is_computed(last):
    first = sorted({"profit", "revenue", "cost"} - {last})
    result = gd.learn(accounts(), gd.Knowledge(tiers=[first, [last]]))
    assert note(result, "derived").names[0] == last
    assert gd.check(result, accounts()).holds


def test_the_copy_that_knowledge_names_keeps_the_edges():
    table = wet_pavement().assign(damp=lambda table: 2 * table.wet)
    result = gd.learn(table, gd.Knowledge.parse("not slip -> wet"))
    assert set(result.graph.directed) == WET_PAVEMENT | {("wet", "damp")}
    assert gd.check(result, table).holds


def test_no_answer_is_given_for_a_column_that_was_set_aside(cli, tmp_path):
    saved = tmp_path / "result.json"
    gd.save(gd.learn(accounts(), gd.Knowledge.parse("tiers: revenue, cost < profit")), saved)
    for command, *question in (
        ("query", "profit _||_ cost"),
        ("adjust", "profit", "bonus"),
        ("separate", "profit", "cost"),
    ):
        refused = cli(command, saved, *question)
        assert (refused.status, refused.out) == (3, "")
        assert "profit is computed from" in refused.err
    assert cli("query", saved).out.partition("#")[0].strip() == "cost _||_ revenue"


@pytest.mark.parametrize("levels", [[30, 20, 10], ["<1", "1.0", "2.0"], ["tin ", "silver", "gold"]])
def test_a_declared_order_of_any_labels(levels):
    table = pd.DataFrame(graded(levels)).astype({"response": pd.CategoricalDtype(levels, True)})
    assert gd.learn(table).evidence[0].sign == 1


def with_a_total():
    a, b, first, second = np.random.default_rng(0).normal(size=(4, 1000))
    return {"a": a, "b": b, "total": a + b, "u": a + first, "v": b + second}


@pytest.mark.parametrize("line", ["tiers: a < total", "not total -> u"])
def test_partial_knowledge_sets_no_real_cause_aside(line):
    result = gd.learn(with_a_total(), gd.Knowledge.parse(line))
    assert links(result.graph) == set(map(frozenset, ["au", "bv", ("a", "total"), ("b", "total")]))


def test_a_graph_that_leaves_out_a_term_of_a_sum_is_contradicted():
    assert gd.check(gd.Dag([("a", "total")], ["b"]), with_a_total()).holds is False


@pytest.mark.parametrize(("rows", "seen"), [(20_000, 100), (100_000, 1000)])
def test_a_column_that_few_rows_show_keeps_its_strength(rows, seen):
    table = wet_pavement(rows=rows)
    table.loc[seen:, "slip"] = np.nan
    result = gd.learn(table)
    assert links(result.graph) == set(map(frozenset, WET_PAVEMENT))
    (edge,) = (each for each in result.evidence if "slip" in (each.a, each.b))
    assert edge.strength == pytest.approx(0.75**0.5, abs=0.06)
