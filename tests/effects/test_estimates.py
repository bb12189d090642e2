import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.interpolate import BSpline
from scipy.special import expit
from scipy.stats import ttest_ind

import graphoid as gd
from graphoid.effects.learners import Predictor
from graphoid.effects.ridge import Ridge
from graphoid.effects.rows import load
from graphoid.effects.terms import b_splines
from made_results import learned

ORDER = gd.Knowledge.parse("tiers: a, b < t < y")


def study(seed=0, rows=2000, treatment="two", pull=1.0):
    """a confounds through a curve, and a × b too. The effect is 1 + a² / 2, or 1.5 on average."""
    rng = np.random.default_rng(seed)
    a, b, noise, own = rng.normal(size=(4, rows))
    push = pull * (0.7 * np.abs(a) + 0.4 * a * b + 0.4 * b - 0.5)
    t = push + own if treatment == "amount" else 1.0 * (rng.random(rows) < expit(push))
    return {"a": a, "b": b, "t": t, "y": t * (1 + a**2 / 2) + a**2 + a * b + b + noise}


def effect(cells, **options):
    return gd.effect(cells, "t", "y", **({"knowledge": ORDER} | options))


def is_near(found, truth, error=0.15):
    return found.standard_error < error and abs(found.estimate - truth) < 3.3 * found.standard_error


@pytest.mark.parametrize("treatment", ["two", "amount"])
def test_curves_and_interactions_are_adjusted_for(treatment):
    cells = study(treatment=treatment)
    lines = np.column_stack([cells["t"], cells["a"], cells["b"], np.ones(2000)])
    assert np.linalg.lstsq(lines, cells["y"])[0][0] > 2
    found = effect(cells)
    assert is_near(found, 1.5)
    assert (found.identified, found.adjusted_for, found.bounds) == (
        True,
        ("a", "b"),
        found.interval,
    )


def test_the_effect_on_the_treated():
    cells = study(rows=8000, pull=1.5)
    truth = np.mean(1 + cells["a"][cells["t"] == 1] ** 2 / 2)
    assert truth > 1.65
    assert is_near(effect(cells, among="treated"), truth, 0.05)


@pytest.mark.slow
@pytest.mark.parametrize("treatment", ["two", "amount"])
def test_intervals_cover(treatment):
    intervals = [effect(study(seed, 1000, treatment)).interval for seed in range(150)]
    assert 0.89 <= np.mean([low <= 1.5 <= high for low, high in intervals]) <= 0.995


def test_a_trial_gives_the_difference_in_means():
    cells = study(pull=0)
    found = effect(cells, knowledge=gd.Knowledge.parse("not * -> t"))
    treated, others = (cells["y"][cells["t"] == level] for level in (1, 0))
    welch = ttest_ind(treated, others, equal_var=False).confidence_interval()
    assert found.estimate == pytest.approx(treated.mean() - others.mean())
    assert found.interval == pytest.approx(tuple(welch), abs=1e-3)
    assert (found.method, found.adjusted_for, found.robustness) == ("randomised", (), None)
    narrower = effect(cells, knowledge=ORDER + gd.Knowledge(exogenous="t"))
    assert is_near(narrower, 1.5, 0.6 * found.standard_error)


def test_several_levels_and_a_yes_or_no_outcome():
    rng = np.random.default_rng(1)
    a, b = rng.normal(size=(2, 6000))
    code = np.digitize(a + 1.5 * rng.logistic(size=6000), [-1, 1])
    lifts = np.array([0, 0.5, 1.5])
    cured = rng.random(6000) < expit(a + lifts[code])
    cells = {"a": a, "b": b, "t": np.array(["placebo", "low", "high"])[code]}
    cells["y"] = np.where(cured, "cured", "ill")
    found = effect(cells, level="HIGH", event="cured")
    truth = {
        name: np.mean(expit(a + lift) - expit(a)) for name, lift in (("low", 0.5), ("high", 1.5))
    }
    assert {c.level: c.estimate for c in found.contrasts} == pytest.approx(truth, abs=0.045)
    assert is_near(found, truth["high"])
    assert "t = high against placebo on the chance that y = cured" in str(found)


def test_a_stray_level_is_not_the_default():
    cells = study(rows=300)
    cells["t"] = np.array(["control", "drug"])[cells["t"].astype(int)]
    cells["t"][0] = "drugs"
    assert effect(cells).subject == "t = drug against control"


def test_a_rating_counts_in_its_own_numbers():
    cells = study(pull=0)
    cells["y"] = 10 * np.clip(np.round(cells["y"] / 2), 0, 3)
    found = effect(cells, knowledge=gd.Knowledge(exogenous="t"))
    assert found.estimate == pytest.approx(np.polyfit(cells["t"], cells["y"], 1)[0])


def test_order_and_units_change_nothing():
    cells, order = study(rows=600), np.random.default_rng(0).permutation(600)
    other = {name: cells[name][order] for name in reversed(cells)}
    other |= {"a": 1e9 + other["a"] * 1e3, "y": other["y"] * 1e-12}
    assert np.array(effect(other).interval) * 1e12 == pytest.approx(
        effect(cells).interval, rel=1e-4
    )


@pytest.mark.parametrize("column", ["a", "y", "t"])
def test_cells_that_are_missing_at_random(column):
    cells, rng = study(rows=6000), np.random.default_rng(2)
    driver = cells["y"] - 2 if column == "a" else cells["a"] ** 2 - 1
    cells[column] = np.where(rng.random(6000) < 0.7 * expit(driver), np.nan, cells[column])
    found = effect(cells)
    assert is_near(found, 1.5)
    assert "missing-cells" in [note.code for note in found.notes]


def test_no_row_needs_to_be_complete():
    cells = study(pull=0)
    cells["a"][::2] = cells["b"][1::2] = np.nan
    found = effect(cells)
    assert is_near(found, 1.5, 0.2)
    assert "partly-adjusted" in [note.code for note in found.notes]


@pytest.mark.parametrize("rows", [6000, pytest.param(400_000, marks=pytest.mark.slow)])
def test_weights_undo_a_biased_sample(rows):
    cells, rng = study(rows=rows, pull=0), np.random.default_rng(7)
    chance = np.where(np.abs(cells["a"]) > 1, 1, 0.3)
    kept = rng.random(rows) < chance
    sample = {name: each[kept] for name, each in (cells | {"w": 1 / chance}).items()}
    assert effect(sample, drop="w").estimate > 1.7
    assert is_near(effect(sample, weights="w"), 1.5, 0.06)


def test_copies_of_a_row_in_one_group_add_no_certainty():
    cells, trial = study(rows=300, pull=0), gd.Knowledge(exogenous="t")
    copies = {name: np.tile(each, 8) for name, each in (cells | {"who": np.arange(300)}).items()}
    grouped = effect(copies, knowledge=trial, group="who")
    assert grouped.interval == pytest.approx(effect(cells, knowledge=trial).interval)
    adjusted = effect(copies, group="who")
    result = replace(learned("a, b -> t -> y"), settings={"group": "who"})
    assert effect(copies, graph=result).interval == adjusted.interval
    assert adjusted.standard_error == pytest.approx(effect(cells).standard_error, rel=0.3)


def test_a_few_confounders_among_more_columns_than_rows():
    rng = np.random.default_rng(10)
    cells = {f"x{i}": rng.normal(size=200) for i in range(400)}
    known, common = gd.Knowledge(tiers=[list(cells), "t", "y"]), cells["x7"] + cells["x300"]
    cells["t"] = common + rng.normal(size=200)
    found = effect(cells | {"y": cells["t"] + 2 * common + rng.normal(size=200)}, knowledge=known)
    assert is_near(found, 1)
    assert "many-covariates" in [note.code for note in found.notes]


def test_poor_overlap_changes_whom_the_estimate_is_for():
    cells, rng = study(rows=4000), np.random.default_rng(3)
    cells["t"] = 1.0 * (rng.random(4000) < expit(5 * cells["a"]))
    cells["y"] = cells["t"] + cells["a"] + rng.normal(size=4000)
    found = effect(cells)
    assert found.overlap == pytest.approx(np.mean(np.abs(5 * cells["a"]) < np.log(49)), abs=0.06)
    assert is_near(found, 1)
    assert "of all rows that overlap" in str(found)
    for decided in (1.0 * (cells["a"] > 0), 2 * cells["a"]):
        none = effect(cells | {"t": decided})
        assert (none.identified, none.estimate, none.bounds) == (False, None, None)
        assert "all but decide" in str(none)


def test_a_confounder_of_the_stated_strength_explains_the_effect_away():
    a, b, hidden, own, noise = np.random.default_rng(4).normal(size=(5, 10_000))
    cells = {"a": a, "b": b, "t": a + hidden + 2 * own, "y": b + hidden + 2 * noise}
    assert effect(cells).robustness == pytest.approx(1 / 5, abs=0.025)


def test_a_learner_of_ones_own():
    linear = pytest.importorskip("sklearn.linear_model")
    cells = study()
    cells["y"] = cells["t"] + cells["b"] + np.random.default_rng(5).normal(size=2000)
    assert is_near(effect(cells, learner=(linear.Ridge(), linear.LogisticRegression())), 1)
    assert effect(study(), learner=linear.Ridge()).estimate > 2  # it cannot follow the curve
    for wrong in (linear.LogisticRegression(), linear.Ridge, "forest"):
        with pytest.raises(gd.InputError, match="learner"):
            effect(cells, learner=wrong)


def test_leaving_a_fold_out_equals_fitting_without_it():
    rng = np.random.default_rng(6)
    terms, folds = rng.normal(size=(200, 4)), np.arange(200) % 10
    model = Ridge(terms.sum(axis=1) + rng.normal(size=200), np.ones(200), False, terms[:, :0])
    model.add([terms[:, :2], terms[:, 2:]])
    model.fit()
    rest, penalty = model.terms[folds != 3], np.diag(model.penalties[model.blocks])
    alone = np.linalg.solve(rest.T @ rest + penalty, rest.T @ model.target[folds != 3])
    assert model.without_each(folds)[3] == pytest.approx(alone)


def test_more_rows_than_a_model_is_fitted_to(monkeypatch):
    monkeypatch.setattr("graphoid.effects.learners.MOST_ROWS", 1500)
    cells = study(rows=20_000)
    assert is_near(effect(cells), 1.5, 0.04)
    rare = 1.0 * (np.random.default_rng(8).random(20_000) < expit(cells["b"] - 4))
    rows = load(gd.read_table(cells | {"t": rare}), "abt", "t", 0)
    chances = Predictor(rows, "ab").predict(rows.values["t"])
    assert chances.mean() == pytest.approx(rare.mean(), rel=0.15)


@pytest.mark.parametrize("kind", ["threshold", "skewed"])
def test_confounding_that_is_not_smooth_or_not_normal(kind):
    rng = np.random.default_rng(9)
    a, b, noise = rng.normal(size=(3, 8000))
    cause = 2.0 * (a > 0.4) - 1 if kind == "threshold" else 0.5 * (a + a * b)
    t = 1.0 * (rng.random(8000) < expit(cause))
    seen = {"a": a, "b": b} if kind == "threshold" else {"a": np.exp(a), "b": np.exp(b)}
    assert is_near(effect(seen | {"t": t, "y": t + 4 * cause + noise}), 1, 0.035)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"t": np.ones(60)}, {}, "treatment t is constant"),
        ({"y": np.zeros(60)}, {}, "outcome y is constant"),
        ({"t": ["drug", "control"] * 30}, {"level": "drgu"}, "Did you mean drug"),
        ({"t": [1] * 2 + [0] * 58}, {}, "too few rows"),
        ({"y": ["red", "green", "blue"] * 20}, {}, "--event"),
        ({"t": np.linspace(0, 1, 60)}, {"among": "treated"}, "is an amount"),
        ({}, {"among": "treat"}, "Did you mean 'treated'"),
        ({}, {"level": 1, "baseline": "1.0"}, "both"),
        ({}, {"knowledge": gd.Knowledge.parse("tiers: y < t")}, "outcome y before the treatment"),
        ({}, {"knowledge": gd.Knowledge.parse("not * -> y")}, "outcome y before the treatment"),
        ({}, {"graph": gd.Dag([("u", "t"), ("t", "y")])}, "mark unmeasured nodes as hidden"),
        ({}, {"graph": gd.Dag([("t", "a"), ("a", "y")])}, "knowledge rules out"),
        ({"day": np.arange(60)}, {"time": "day"}, "time series"),
        ({}, {"graph": ORDER}, "Write knowledge="),
        ({}, {"knowlege": ORDER}, "Did you mean 'knowledge'"),
    ],
)
def test_bad_input(change, options, message):
    with pytest.raises(gd.InputError, match=message):
        effect(study(rows=60) | change, **options)


@pytest.mark.parametrize(
    ("name", "among"), [("nsw", "all"), ("nhefs", "all"), ("nsw-cps", "treated")]
)
def test_studies_with_a_known_effect(public_data, name, among):
    folder = public_data / "known" / name
    about = json.loads((folder / "about.json").read_text(encoding="utf-8"))
    x, y = about["treatment"], about["outcome"]
    known = gd.Knowledge(tiers=[about["covariates"], x, y], exogenous=[x] * (name == "nsw"))
    found = gd.effect(folder / "data.csv.gz", x, y, knowledge=known, among=among)
    assert abs(found.estimate - about["effect"]) < found.standard_error
    assert found.interval[0] > 0 or name == "nsw-cps"


@pytest.mark.parametrize("treatment", ["categorical", "continuous"])
def test_counts_give_the_estimate_and_the_error_of_their_rows(treatment, monkeypatch):
    monkeypatch.setattr("graphoid.tables.survey.sample_size", lambda columns: 2000)
    monkeypatch.setattr("graphoid.effects.rows._THINNED_ROWS", 3000)
    rng = np.random.default_rng(11)
    z = rng.integers(3, size=60_000)
    t = rng.binomial(3, 0.3 + 0.2 * z)
    cells = {"z": z, "t": t, "y": rng.binomial(1, 0.1 + 0.15 * z + 0.1 * t)}
    distinct, counts = np.unique(list(cells.values()), axis=1, return_counts=True)
    counted = dict(zip(cells, distinct, strict=True)) | {"n": counts}
    graph = gd.Dag([("z", "t"), ("z", "y"), ("t", "y")])
    whole = gd.effect(cells, "t", "y", graph, kinds={"t": treatment})
    found = gd.effect(counted, "t", "y", graph, kinds={"t": treatment}, counts="n")
    assert found.rows == 60_000
    assert found.estimate == pytest.approx(whole.estimate, abs=whole.standard_error / 5)
    assert found.standard_error == pytest.approx(whole.standard_error, rel=0.02)


@pytest.mark.parametrize("count", [2, 3, 15])
def test_b_splines_equal_scipys(count):
    rng = np.random.default_rng(count)
    knots = np.sort(rng.normal(size=count))
    points = np.append(knots, rng.uniform(knots[0], knots[-1], 100))
    expected = BSpline.design_matrix(points, np.pad(knots, 3, "edge"), 3).toarray()
    assert pytest.approx(expected) == b_splines(knots, points).T


def test_a_strong_curve_among_many_amounts_does_not_hide_a_weaker_one():
    rng = np.random.default_rng(12)
    cells = {f"v{at}": each for at, each in enumerate(rng.normal(size=(40, 2000)))}
    known = gd.Knowledge(tiers=[list(cells), ["t"], ["y"]])
    common = 6 * cells["v7"] ** 2 + 0.35 * cells["v31"] ** 2
    cells["t"] = common + rng.normal(size=2000)
    cells["y"] = cells["t"] + common + rng.normal(size=2000)
    assert gd.effect(cells, "t", "y", knowledge=known).estimate == pytest.approx(1, abs=0.08)
