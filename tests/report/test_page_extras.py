"""What effects, an outcome, regimes and lags add to the report, as its readers see it."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import graphoid as gd
import made_results as made


def panel_of(page, name):
    page.fill("#search", name)
    page.press("#search", "Enter")
    return page.locator("#panel")


@pytest.fixture(scope="module")
def patients():
    rng = np.random.default_rng(0)
    age = rng.normal(size=600)
    drug = 1 * (rng.logistic(size=600) < age)
    return pl.DataFrame({"age": age, "<b>": drug, "score": 2 * drug - age + rng.normal(size=600)})


ORDER = gd.Knowledge(tiers=["age", "<b>", "score"])


def test_a_report_opens_with_each_effect_whole(show, patients):
    effects = [gd.effect(patients, "<b>", "score", knowledge=known) for known in (ORDER, None)]
    assert [each.identified for each in effects] == [True, False]
    page = show(gd.learn(patients, ORDER), effects=effects)
    assert page.locator("h2").all_inner_texts()[:3] == [
        *["What <b> does to score"] * 2,
        "The graph",
    ]
    for effect, section in zip(effects, page.locator(".effect").all(), strict=True):
        printed = [line.strip().removeprefix("- ") for line in str(effect).splitlines() if line]
        assert section.locator("h3, p, li").all_inner_texts() == printed
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize("given", ["--knowledge", "--graph"])
def test_the_effect_command_writes_a_report(given, cli, patients, tmp_path):
    data, known, report = (tmp_path / name for name in ("data.csv", "known.txt", "effect.html"))
    patients.rename({"<b>": "drug"}).write_csv(data)
    known.write_text("age -> drug, score\ndrug -> score\n", encoding="utf-8")
    ran = cli("effect", data, "drug", "score", given, known, "-o", report)
    page = report.read_text(encoding="utf-8")
    assert (ran.status, page.count('<g id="e')) == (0, 3)
    assert f"<p>{ran.out.splitlines()[0]}</p>" in page
    assert str(tmp_path) not in page


def test_only_a_report_holds_effects(cli, tmp_path):
    ran = cli("effect", tmp_path / "absent.csv", "a", "b", "-o", tmp_path / "effect.svg")
    assert (ran.status, "Name an .html file" in ran.err) == (2, True)
    assert "in a file first" in cli("effect", "-", "a", "b", "-o", tmp_path / "effect.html").err
    with pytest.raises(gd.InputError, match="what effect"):
        gd.save(made.garden(), tmp_path / "page.html", effects="rain")


def test_an_outcome_has_its_causes_with_their_effects(show, patients):
    result = gd.learn(patients, ORDER, outcome="score")
    rows = show(result).locator("#outcome tbody tr").all_inner_texts()
    assert {each.name for each in result.outcome.causes} == {"age", "<b>"}
    assert rows == [f"{each.effect.subject}\t{each.size}" for each in result.outcome.causes]


def test_a_variable_names_the_regimes_that_change_it(show):
    targets = {"control": (), "<i>hose": ("wet",), "storm": ("rain", "wet")}
    page = show(replace(made.garden(), targets=targets))
    rows = page.locator("#targets tbody tr").all_inner_texts()
    assert rows == ["control\tnone found", "<i>hose\twet", "storm\train and wet"]
    assert "differs in some regime" in page.inner_text(".legend")
    assert "Its mechanism differs in: <i>hose, storm." in panel_of(page, "wet").inner_text()
    assert "mechanism" not in panel_of(page, "pipe").inner_text()


def test_a_variable_of_a_series_has_each_cause_with_its_lag(show):
    page = show(gd.Dag([("a[t-1]", "a"), ("b[t-2]", "a"), ("b", "a")]))
    causes = panel_of(page, "a").locator("h4:text('Causes') + ul span:first-child")
    assert sorted(causes.all_inner_texts()) == ["b", "b, lag 2", "itself, lag 1"]
    page.click("#panel button:has-text('b, lag 2')")
    assert "2 steps later" in page.inner_text("#panel")
    assert "with a lag has no plot" in page.inner_text("#panel")
