"""Ordinary columns of real tables keep their cells and get the kind that an analyst would give."""

import numpy as np
import pandas as pd
import pytest

import graphoid as gd
from graphoid.stats.preprocess import redundancy
from graphoid.stats.preprocess.scale_choice import choose_scales
from tables_of import links, note, wet_pavement


def kinds(table):
    return {column.name: column.kind for column in table.columns}


def blanked(cells):
    """Which cells of a matrix of amounts are set aside as outliers."""
    size = cells.shape[1]
    scales = choose_scales(cells, np.arange(size), np.ones(size, bool), np.zeros(size, bool))
    return np.isnan(scales.best.apply(cells)).T & ~np.isnan(cells)


TAILS = {
    "log-normal": lambda rng, size: rng.lognormal(9, 1.2, size),
    "Pareto": lambda rng, size: rng.pareto(2, size),
    "pay with zeros": lambda rng, size: rng.lognormal(8.5, 0.8, size) * (rng.random(size) < 0.7),
    "losses": lambda rng, size: -rng.weibull(0.6, size),
}


@pytest.mark.parametrize("rows", [300, 3000])
@pytest.mark.parametrize("draw", TAILS.values(), ids=TAILS)
def test_long_tails_are_kept_and_a_code_among_them_is_not(draw, rows):
    cells = draw(np.random.default_rng(0), (rows, 60))
    assert blanked(cells).any(axis=0).mean() < 0.1
    cells[7] = 999_999_999
    assert blanked(cells)[7].mean() > 0.95  # where ranks are used, it may stay as the top rank


def test_errors_among_normal_cells_are_set_aside():
    cells = np.random.default_rng(0).normal(size=(2000, 60))
    cells[:2] = [[10], [-25]]
    found = blanked(cells)
    assert found[:2].mean() > 0.95
    assert not found[2:].any()


@pytest.mark.parametrize("path", ["known/nsw/data", "known/nsw-cps/data", "everyday/lalonde"])
def test_the_top_earner_is_kept(path, public_data):
    frame = pd.read_csv(public_data / f"{path}.csv.gz")
    assert not blanked(frame[["age", "re74", "re75", "re78"]].to_numpy(float)).any()


def test_a_tiny_scale_changes_nothing():
    table = wet_pavement()
    assert gd.learn(table * [1e-300, 1, 1e-300, 1e100]).graph == gd.learn(table).graph
    assert redundancy.is_copy(table.wet.to_numpy() * 1e-300, table.wet.to_numpy())


AMOUNTS = {
    "ages": lambda rng, rows: rng.gamma(4, 6, rows).round() + 2,
    "schooling": lambda rng, rows: rng.choice([8, 9, 10, 11, 12, 12, 12, 14, 16, 16, 18], rows),
    "children": lambda rng, rows: rng.poisson(1.4, rows),
    "visits": lambda rng, rows: rng.negative_binomial(1, 0.2, rows),
    "tenure": lambda rng, rows: rng.integers(0, 30, rows),
}


@pytest.mark.parametrize("draw", AMOUNTS.values(), ids=AMOUNTS)
def test_whole_amounts_among_categories(draw):
    rng = np.random.default_rng(0)
    amount = draw(rng, 3000)
    table = {"a": amount, "b": amount + amount.std() * rng.normal(size=3000) > amount.mean()}
    table |= {name: rng.integers(3, size=3000) for name in "cde"}
    assert kinds(gd.read_table(table))["a"] == "continuous"


def test_a_flat_amount_with_a_weak_effect_keeps_its_edge():
    rng = np.random.default_rng(0)
    mark = rng.integers(0, 101, 4000)
    table = {
        "mark": mark,
        "won": rng.random(4000) < 0.4 + mark / 500,
        "c": rng.integers(3, size=4000),
    }
    assert gd.learn(table).graph.adjacent("mark") == ("won",)


@pytest.mark.parametrize("label", [lambda i: i + 1001, "M{:03}".format, "01-701-{:04}".format])
def test_subjects_with_uneven_visits(label):
    frame = visits(120, 16).sample(frac=0.5, random_state=0).query("when < 6 + who % 11")
    table = gd.read_table(frame.assign(who=frame.who.map(label)))
    assert note(table, "subject").names == ("who",)


@pytest.mark.parametrize(("levels", "skew"), [(6, 0), (15, 0), (30, 1), (200, 0)])
def test_codes_stay_categories_beside_amounts(levels, skew):
    found = []
    for rng in map(np.random.default_rng, range(10)):
        shares = np.arange(1.0, levels + 1) ** -skew
        code = rng.choice(levels, 6000, p=shares / shares.sum())
        y = rng.normal(size=levels)[code] + rng.normal(size=6000)
        found.append(kinds(gd.read_table({"a": code + 1, "y": y, "z": rng.random(6000)}))["a"])
    assert found.count("categorical") >= 9


def visits(subjects, each):
    rng = np.random.default_rng(0)
    who, when = np.divmod(np.arange(subjects * each), each)
    level = rng.normal(size=subjects)[who] + when / each
    return pd.DataFrame({"who": who + 1, "when": when, "y": level + rng.normal(size=len(who)) / 2})


@pytest.mark.parametrize(("subjects", "each"), [(40, 25), (300, 4), (2000, 3)])
@pytest.mark.parametrize("name", ["who", "patient", "firm_id"])
@pytest.mark.parametrize("label", [int, "S-{:04}".format])
def test_a_subjects_id_is_set_aside(subjects, each, name, label):
    frame = visits(subjects, each).sample(frac=1, random_state=0)
    frame = frame.assign(who=frame.who.map(label)).rename(columns={"who": name})
    table = gd.read_table(frame)
    assert table.names == ("when", "y")
    assert note(table, "subject").names == (name,)
    assert "--group" in note(table, "subject").text
    assert subjects > 1000 or name in gd.read_table(frame, keep=name).names


@pytest.mark.parametrize("rows", [300, 50_000])
@pytest.mark.parametrize(
    "step",
    [
        lambda rng, size: rng.exponential(size=size),
        lambda rng, size: rng.poisson(20, size),
        lambda rng, size: rng.normal(100, 3, size).round(2),
        lambda rng, size: rng.normal(1000, 1, size),
    ],
)
def test_running_totals_are_no_copies(rows, step):
    totals = step(np.random.default_rng(0), (rows, 2)).cumsum(axis=0)
    result = gd.learn(totals)
    assert not {"copy", "derived"} & {each.code for each in result.notes}


@pytest.mark.parametrize("digits", [2, 12])
def test_only_a_real_sum_of_running_totals_is_derived(digits):
    rng = np.random.default_rng(0)
    a, b, c = rng.normal(100, 1, (3, 20_000)).cumsum(axis=1)
    assert not {"copy", "derived"} & {
        each.code for each in gd.learn({"a": a, "b": b, "c": c}).notes
    }
    a, b = rng.exponential(10, (2, 2000)).cumsum(axis=1)
    summed = gd.learn({"a": a.round(digits), "b": b.round(digits), "c": (a + b).round(digits)})
    assert set(note(summed, "derived").names) == set("abc")


@pytest.mark.parametrize(
    "copy",
    [
        np.exp,
        np.tanh,
        np.arcsinh,
        lambda x: (x**3).round(2),
        lambda x: -x.round(1),
        lambda x: pd.Series(x).rank(pct=True).to_numpy(),
    ],
)
@pytest.mark.parametrize("digits", [2, 15])
def test_smooth_functions_are_copies(copy, digits):
    for rows in (200, 5000):
        x = np.random.default_rng(rows).normal(size=rows)
        assert redundancy.is_monotone_copy(x.round(digits), copy(x.round(digits)))


@pytest.mark.parametrize("word", ["unknown", "Don't know", "REFUSED"])
@pytest.mark.parametrize("dtype", [str, "category"])
def test_a_shared_non_answer_makes_no_edge(word, dtype):
    rng = np.random.default_rng(0)
    answers = pd.DataFrame(rng.choice(["yes", "no"], (2000, 2)), columns=["a", "b"])
    answers.loc[rng.random(2000) < 0.05] = word
    result = gd.learn(answers.astype(dtype))
    assert not links(result.graph)
    assert word in note(result, "missing-marker").text
    assert gd.read_table({"a": ["known", word] * 9}).columns[0].missing == 0


@pytest.mark.parametrize("missing", [None, "-9"])
def test_spreadsheet_errors_are_missing(missing):
    ratios = [*map(str, np.linspace(0, 1, 40)), "#DIV/0!", "#VALUE!", "#REF!"]
    assert gd.read_table({"ratio": ratios}, missing=missing).columns[0].missing == 3


def test_one_odd_column_is_set_aside():
    rng = np.random.default_rng(0)
    parts = [f"K/{n}" if n % 3 == 0 else str(n) for n in rng.integers(1000, 9999, 200)]
    table = gd.read_table({"part": parts, "wave": 1j * rng.random(200), "x": rng.random(200)})
    assert table.names == ("x",)
    assert "'K/" in note(table, "mixed").text
    assert note(table, "compound").names == ("wave",)


def test_rare_text_codes_among_invoice_numbers_are_no_typing_errors():
    rng = np.random.default_rng(0)
    invoices = [f"C{n}" if n % 50 == 0 else str(n) for n in rng.integers(10**5, 10**6, 900)]
    table = gd.read_table({"invoice": invoices, "a": rng.random(900), "b": rng.random(900)})
    assert note(table, "mixed").names == ("invoice",)


def test_a_huge_code_among_small_ones():
    table = gd.read_table({"a": [1, 2, 3, 4, 5, 10**12 - 1] * 20, "b": np.sin(np.arange(120))})
    assert len(table.columns[0].levels) == 6
