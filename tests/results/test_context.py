"""Answers from a result that was learned with regimes, times or weights."""

import json

import numpy as np
import pytest
from scipy.signal import lfilter

import graphoid as gd

ROWS = 1500


@pytest.fixture(scope="module")
def sites():
    """The site confounds. One more unit of x adds 0.5 to y, but the pooled slope is over 1."""
    rng = np.random.default_rng(3)
    site, w = rng.integers(3, size=ROWS), rng.normal(size=ROWS)
    x = 1.5 * site + w + rng.normal(size=ROWS)
    table = {"site": site, "w": w, "x": x, "y": 0.5 * x + 2 * site + rng.normal(size=ROWS)}
    return table, gd.learn(table, gd.Knowledge(tiers=["w", "x", "y"]), regime="site")


@pytest.fixture(scope="module")
def series():
    """a drives b at once, so a[t-1] and b[t-1] are dependent, and both cause c."""
    noise = np.random.default_rng(4).normal(size=(3, ROWS))
    a = lfilter([1], [1, -0.8], noise[0])
    b = lfilter([1], [1, -0.5], 0.8 * a + noise[1])
    table = {"t": np.arange(ROWS), "a": a, "b": b, "c": np.roll(a + b, 1) + noise[2]}
    return table, gd.learn(table, time="t", lags=1)


@pytest.fixture
def asked(cli, tmp_path):
    def ask(result, command, *arguments):
        gd.save(result, tmp_path / "result.json")
        answer = cli(command, tmp_path / "result.json", *arguments, "--json")
        return answer.status, json.loads(answer.out or "{}")

    return ask


def test_effects_and_networks_allow_for_the_regime(sites):
    table, result = sites
    found, network = gd.effect(table, "x", "y", result), gd.fit_network(result, table)
    assert "site" in found.adjusted_for
    assert [
        found.estimate,
        gd.causes_of(result, table, "y").causes[0].effect.estimate,
        network.mean("y", do={"x": 1}) - network.mean("y", do={"x": 0}),
    ] == pytest.approx([0.5] * 3, abs=0.1)
    with pytest.raises(gd.InputError, match="regime site"):
        gd.effect(table, "x", "y", result, drop="site")


def test_a_treatment_may_be_randomised_with_other_odds_in_each_regime():
    rng = np.random.default_rng(5)
    site = rng.integers(2, size=ROWS)
    x = rng.binomial(1, 0.2 + 0.6 * site)
    table = {"site": site, "x": x, "y": x + 3 * site + rng.normal(size=ROWS)}
    result = gd.learn(table, gd.Knowledge(exogenous="x"), regime="site")
    assert gd.effect(table, "x", "y", result).estimate == pytest.approx(1, abs=0.25)


def test_sets_hold_the_regime(sites, asked):
    assert asked(sites[1], "adjust", "x", "y")[1]["smallest"] == ["site"]
    assert asked(sites[1], "separate", "w", "y")[1]["smallest"] == ["site", "x"]
    assert asked(sites[1], "query", "w _||_ y | x")[0] == 1  # x is a collider with the site


def test_the_past_nodes_are_not_taken_for_unrelated(series, asked):
    result = series[1]
    assert asked(result, "separate", "a[t-1]", "b[t-1]")[0] == 3
    assert asked(result, "query", 'a _||_ "b[t-1]"')[0] == 3
    assert asked(result, "query", 'a _||_ "b[t-1]" | "a[t-1]"')[0] == 0
    assert asked(result, "adjust", "b[t-1]", "c")[0] == 3
    assert asked(result, "adjust", "a", "b", "--given", "")[1]["valid"] is False
    assert all(each["given"] for each in asked(result, "query")[1]["independences"])


def test_a_series_gets_no_estimate_and_no_network(series):
    table, result = series
    with pytest.raises(gd.InputError, match="time series"):
        gd.effect(table, "a", "b", result)
    with pytest.raises(gd.InputError, match="time series"):
        gd.fit_network(result, table)


def test_a_network_does_not_ignore_the_weights_unasked():
    table = gd.simulate(variables=3, rows=300, weighted=True).data
    result = gd.learn(table, weights="weight")
    with pytest.raises(gd.InputError, match="cannot allow for --weights"):
        gd.fit_network(result, table)
    assert len(gd.fit_network(result, table, drop="weight").variables) == 3
