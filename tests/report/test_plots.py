import numpy as np
import pytest

from graphoid.report.plots import averages, axis_of, joint_counts
from graphoid.tables.table import Column

NUMBER = Column("x", "continuous")


def normal(size=2000):
    return np.random.default_rng(0).normal(size=size)


@pytest.mark.parametrize(("mean", "scale"), [(0, 1), (1e9, 1), (0, 1e-12), (-5e12, 1e12)])
def test_each_tick_has_the_right_rows_below_it(mean, scale):
    values = mean + scale * normal()
    axis = axis_of(NUMBER, values, 22)
    ticks = {i: float(label) for i, label in enumerate(axis.labels) if label}
    assert len(set(ticks.values())) == len(ticks) >= 2
    for border, value in ticks.items():
        assert (axis.codes < border).sum() == (values < value).sum()


@pytest.mark.parametrize("wild", [1, 20, 200])
def test_outliers_do_not_flatten_the_plot(wild):
    values = normal()
    values[:wild], values[-1] = 999, -1e300
    axis = axis_of(NUMBER, values, 22)
    assert np.bincount(axis.codes).max() < 0.25 * len(values)
    assert (axis.labels[0], axis.labels[-1]) == ("lower", "higher")


def test_a_column_of_mostly_zeros_keeps_its_other_values_apart():
    values = np.concatenate([np.zeros(1800), 5 + normal(199), [1e6]])
    assert len(set(axis_of(NUMBER, values, 22).codes)) > 8


def test_whole_numbers_leave_no_empty_stripes():
    assert np.bincount(axis_of(NUMBER, np.arange(600.0) % 6, 22).codes).tolist() == [100] * 6


@pytest.mark.parametrize("value", [0, 3.5, np.nan])
def test_a_constant_or_empty_sample_is_harmless(value):
    axis = axis_of(NUMBER, np.full(9, float(value)), 22)
    assert joint_counts(axis, axis) == ([] if np.isnan(value) else [9])


def test_rare_levels_are_pooled_and_missing_cells_left_out():
    many = Column("c", "categorical", tuple(f"level {i}" for i in range(300)))
    x = axis_of(many, np.array([*range(300), 299, 299, np.nan]), 22)
    y = axis_of(Column("d", "categorical", ("no", "yes")), np.array([0.0] * 301 + [1, 1]), 22)
    assert x.labels[-2:] == ["level 299", "(others)"]
    assert joint_counts(x, y) == [1, 0] * 8 + [2, 1, 291, 0]


def test_the_average_of_a_skewed_column_is_its_mean():
    logs = np.random.default_rng(3).multivariate_normal([0, 0], [[2, 1.6], [1.6, 3]], 5000)
    xs, ys = np.exp(logs).T
    ys[:50] = np.nan
    x, y = axis_of(NUMBER, xs, 22), axis_of(NUMBER, ys, 22)
    (first, step), places = y.scale, averages(x, y)
    assert max(filter(None, places)) > y.bins  # beyond the axis, where no count could put it
    for i, place in enumerate(places):
        values = ys[(x.codes == i) & ~np.isnan(ys)]
        expected = pytest.approx(values.mean(), abs=step / 100) if len(values) >= 10 else None
        assert (place and first + place * step) == expected
