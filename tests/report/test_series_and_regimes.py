"""A series has one node for each variable, and a regime's targets are shown."""

import json
import re
from dataclasses import replace

import pytest

import graphoid as gd
from graphoid.diagnostics.fit import Violation
from graphoid.report.pictures import picture

FEEDBACK = gd.Dag([("a[t-1]", "b"), ("b[t-2]", "a"), ("a[t-1]", "a"), ("b", "c")])


def test_feedback_is_a_loop_with_its_lags_on_the_edges():
    svg = picture(FEEDBACK).decode()
    assert len(re.findall(r'id="n\d+"', svg)) == 3
    assert "[t-" not in svg
    for title in "a -&gt; b, lag 1", "b -&gt; a, lag 2", "a -&gt; a, lag 1", "b -&gt; c<":
        assert title in svg


@pytest.mark.parametrize("variables", [4, 130])
def test_a_learned_series_shows_variables_everywhere(variables, tmp_path):
    table, truth = gd.simulate("dag", 1500, variables=variables, degree=0, lags=2)
    result = gd.learn(table, time="time", lags=2)
    text = result.text(full=True)
    assert f"Graph of {variables} variables" in text
    assert "X0 -> X0, lag 1" in text
    assert "X0[t-1]" in result.to_frame()["a"]
    gd.save(result, tmp_path / "series.html")
    page = (tmp_path / "series.html").read_text(encoding="utf-8")
    data = json.loads(re.search(r'id="data"[^>]*>(.*?)</script>', page, re.DOTALL)[1])
    assert len(data["nodes"]) == len(re.findall(r'id="n\d+"', page)) == variables
    names = [node["name"] for node in data["nodes"]]
    drawn = {(f"{names[e['ends'][0]]}[t-{e['lag']}]", names[e["ends"][1]]) for e in data["links"]}
    assert len(drawn & set(truth.directed)) >= 0.9 * len(truth.directed)


def test_a_column_that_is_only_named_like_a_lag_stays_a_node():
    table = gd.simulate(rows=300, variables=2).data.rename({"X0": "x[t-1]", "X1": "x"})
    result = gd.learn(table, gd.Knowledge(required=[("x[t-1]", "x")]))
    assert '"x[t-1]" -> x' in str(result)


def test_targets_are_in_the_text_the_picture_and_the_page(tmp_path):
    made = gd.simulate(rows=1500, variables=4, regimes=2)
    result, (target,) = gd.learn(made.data, regime="regime"), made.targets["trial 1"]
    assert re.search(rf'"trial 1" +{target}\n', str(result))
    assert f"Mechanisms that differ: {target} in" in picture(result).decode()
    gd.save(result, tmp_path / "page.html")
    assert f"<td>trial 1</td><td>{target}</td>" in (tmp_path / "page.html").read_text("utf-8")


def test_a_link_to_a_variables_own_past_opens_in_the_page(show):
    result = gd.learn(gd.simulate("dag", variables=3, degree=0, lags=2).data, time="time")
    page = show(result)
    page.locator("#panel").get_by_text("X0 → X0, lag 1").click()
    assert "The effect comes 1 step later." in page.locator("#panel").inner_text()


def test_a_violation_that_holds_a_regime_fixed_is_saved_and_shown(tmp_path):
    result = gd.learn(gd.simulate("farm").data)
    violation = Violation(gd.Statement("pests", "rain", "site=north"), 0.3, 0.001)
    result = replace(result, fit=replace(result.fit, holds=False, violations=(violation,)))
    gd.save(result, tmp_path / "result.json")
    gd.save(gd.read_result(tmp_path / "result.json"), tmp_path / "report.html")
    assert "site=north" in (tmp_path / "report.html").read_text()
