import json

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

import graphoid as gd
from graphoid.formats.graph_files import parse_graph
from made_results import learned

ROWS = 3000


def noises(count, seed=0):
    return np.random.default_rng(seed).normal(size=(count, ROWS))


@pytest.fixture(scope="module")
def cells():
    """An instrument, a confounder, a mediator and an effect of the outcome. The effect is 1."""
    z, c, *e = noises(6)
    t = z + c + e[0]
    m = t + e[1]
    y = m + 2 * c + e[2]
    return {"z": z, "c": c, "t": t, "m": m, "y": y, "d": y + e[3]}


TRUTH = "z, c -> t -> m -> y -> d; c -> y"


def holds(found, truth):
    return abs(found.estimate - truth) < 3.3 * found.standard_error < 0.4


def test_a_drawn_graph_gives_the_set_of_least_variance(cells):
    found = gd.effect(cells, "t", "y", parse_graph(TRUTH))
    assert found.adjusted_for == ("c",)
    assert holds(found, 1)
    assert gd.effect(cells, "y", "t", parse_graph(TRUTH)).interval == (0, 0)


def test_firm_arrows_identify_an_effect(cells):
    found = gd.effect(cells, "t", "y", learned(TRUTH))
    assert found.adjusted_for == ("c", "z")
    assert holds(found, 1)


@pytest.mark.parametrize("as_class", [False, True])
def test_absent_links_drop_no_confounder_and_no_effect(cells, as_class):
    result = learned("z -> t; c -> y -> d; t -> m", knowledge="tiers: t < y")
    graph, known = (result.graph, gd.Knowledge(tiers=["t", "y"])) if as_class else (result, None)
    found = gd.effect(cells, "t", "y", graph, known)
    assert found.adjusted_for == ("c", "z")
    assert holds(found, 1)


def test_an_unsure_arrow_gives_bounds_and_the_question_settles_it(cells):
    result = learned("z, c -> t -> m -> y -> d; c -> y", unsure=["c -> t", "c -> y"])
    found = gd.effect(cells, "t", "y", result)
    assert (found.identified, found.estimate, found.interval) == (False, None, None)
    assert [round(each.estimate) for each in found.scenarios] == [1, 2]
    assert found.bounds[0] < 1.02 < 1.98 < found.bounds[1]
    answer = gd.Knowledge.parse(found.question.split("`")[1])
    assert holds(gd.effect(cells, "t", "y", result, answer), 1)


def test_bounds_reach_the_extremes_between_none_and_all():
    a, b, *e = noises(4)
    t = a + b + e[0]
    cells = {"a": a, "b": b, "t": t, "y": t + 2 * a - 2 * b + e[1]}
    found = gd.effect(cells, "t", "y", parse_graph("a, b -- t -- y; a, b -- y; a -- b"))
    assert found.bounds == pytest.approx((0, 2), abs=0.2)


def test_two_columns_alone_settle_nothing(cells, cli, tmp_path):
    pl.DataFrame(cells).select("t", "m").write_csv(tmp_path / "two.csv")
    ran = cli("effect", tmp_path / "two.csv", "t", "m", "--json")
    answer = json.loads(ran.out)
    assert (ran.status, answer["identified"], answer["estimate"]) == (3, False, None)
    assert answer["bounds"] == pytest.approx([0, 1], abs=0.06)
    (tmp_path / "known.txt").write_text(answer["question"].split("`")[1])
    assert (
        cli("effect", tmp_path / "two.csv", "t", "m", "--knowledge", tmp_path / "known.txt").status
        == 0
    )


@pytest.mark.parametrize("levels", [False, True])
def test_the_front_door(levels):
    u, c, *e = noises(5, 1)
    t = 1.0 * (u + c / 2 + e[0] > 0) if levels else u + c + e[0]
    m = t + c + e[1]
    cells = {"c": c, "t": t, "m": m, "y": 2 * m + 3 * u + c + e[2]}
    found = gd.effect(cells, "t", "y", parse_graph("t -> m -> y; t <-> y; c -> t, m, y"))
    assert (found.method, found.through, found.adjusted_for) == ("front door", ("m",), ("c",))
    assert abs(found.estimate - 2) < 3.3 * found.standard_error < 0.6


def test_an_instrument():
    u, c, *e = noises(5, 2)
    z = 1.0 * (np.random.default_rng(3).random(ROWS) < expit(c))
    graph = parse_graph("z -> t -> y; c -> z, y; u -> t, y; hidden: u")

    def effect(strength):
        t = strength * z + u + e[0]
        return gd.effect({"c": c, "z": z, "t": t, "y": t + 2 * u + c + e[1]}, "t", "y", graph)

    found = effect(2)
    assert (found.method, found.through, found.adjusted_for) == ("instrument", ("z",), ("c",))
    assert holds(found, 1)
    assert found.interval[1] - found.interval[0] == pytest.approx(
        3.92 * found.standard_error, rel=0.05
    )
    assert "too little" in str(effect(0))


@pytest.mark.parametrize(
    ("graph", "identified"),
    [
        ("t -> y; t <-> y", False),
        ("t o-> y <-o c", False),
        ("z, c o-> t -> y; c -> y", True),
        ("z o-> t; nodes: y", False),
    ],
)
def test_hidden_causes(cells, graph, identified):
    found = gd.effect(cells, "t", "y", parse_graph(graph))
    assert found.identified == identified
    assert holds(found, 1) if identified else (found.bounds is None and found.question)


def test_one_outcome_has_its_causes_apart_from_its_effects(cells):
    view = gd.causes_of(learned(TRUTH), cells, "y")
    totals = {each.name: each.effect.estimate for each in view.causes}
    assert totals == pytest.approx({"c": 3, "m": 1, "t": 1, "z": 1}, abs=0.12)
    assert [each.name for each in view.causes if each.direct] == ["c", "m"]
    assert (view.effects, view.unsure) == (("d",), ())


def test_a_direct_effect_stands_in_for_a_total_one_that_is_unsure(cells):
    result = learned(TRUTH, unsure=["z -> t", "c -> t", "t -> m"])
    c, _ = gd.causes_of(result, cells, "y").causes
    assert c.held
    assert holds(c.effect, 2)


def test_a_link_of_unknown_direction_is_not_called_a_cause(cells):
    view = gd.causes_of(learned(TRUTH, unsure=["m -> y", "c -> y"]), cells, "y")
    assert (view.causes, [each.name for each in view.unsure]) == ((), ["c", "m"])
    assert not any(each.effect.identified for each in view.unsure)
    assert view.unsure[0].effect.scenarios[0].estimate == pytest.approx(2, abs=0.1)
    assert "settles no cause of y" in str(view)


def test_learning_about_one_outcome(cells, cli, tmp_path):
    pl.DataFrame(cells).write_csv(table := tmp_path / "table.csv")
    (known := tmp_path / "order.txt").write_text("tiers: z, c < t < m < y < d")
    ran = cli(
        "learn", table, "--knowledge", known, "--outcome", "Y", "-o", tmp_path / "result.json"
    )
    result = gd.read_result(tmp_path / "result.json")
    assert result.outcome == gd.causes_of(result, table, "y")
    assert {each.name for each in result.outcome.causes if each.direct} == {"c", "m"}
    assert holds(next(e.effect for e in result.outcome.causes if e.name == "c"), 3)
    assert str(result.outcome) in ran.out
    assert "z -> t" in result.text(full=True)
    assert "z -> t" not in ran.out
    assert "Did you mean" in cli("learn", table, "--outcome", "yy").err


@pytest.mark.parametrize("options", [{"structure": "markov"}, {"structure": "pag"}, {"rows": ROWS}])
def test_an_outcome_keeps_its_links_where_no_size_can_be_given(cells, options):
    matrix = dict(zip(cells, np.cov(list(cells.values())), strict=True))
    view = gd.learn(matrix if "rows" in options else cells, outcome="y", **options).outcome
    linked = (*view.causes, *view.unsure)
    assert {"c", "m"} <= {each.name for each in linked}
    assert view.remark
    assert not any(each.effect for each in linked)


def test_the_report_opens_with_the_outcome_and_keeps_names_as_text(cells, tmp_path):
    renamed = {"<b>": cells["c"], "m": cells["m"], "y": cells["y"]}
    result = gd.learn(renamed, gd.Knowledge(tiers=["<b>", "m", "y"]), outcome="y")
    gd.save(result, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    section = page[page.index('id="outcome"') : page.index('id="graph"')]
    assert all(cause.size in section for cause in result.outcome.causes)
    assert ("&lt;b&gt;" in section, "<b>" in section) == (True, False)


@pytest.mark.parametrize("copied", ["t", "m", "y", "c"])
def test_a_copied_column_changes_no_effect(cells, copied):
    doubled = cells | {f"{copied}2": 2 * cells[copied]}
    plain, result = gd.effect(cells, "t", "y"), gd.learn(doubled)
    for found in gd.effect(doubled, "t", "y"), gd.effect(doubled, "t", "y", result):
        assert (found.adjusted_for, found.bounds) == (plain.adjusted_for, plain.bounds)
        assert "unused-columns" not in [note.code for note in found.notes]
    assert gd.causes_of(result, doubled, "y") == gd.causes_of(gd.learn(cells), cells, "y")


def test_a_copy_has_the_effect_of_its_original(cells):
    doubled = cells | {"t2": 2 * cells["t"]}
    found = gd.effect(doubled, "t2", "y", gd.learn(doubled))
    assert found.bounds == pytest.approx(np.divide(gd.effect(cells, "t", "y").bounds, 2), rel=0.01)
