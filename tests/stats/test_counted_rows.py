"""A table with counts has the statistics of its rows repeated, and is never written out."""

import numpy as np
import pytest

import graphoid as gd
from graphoid.stats.dataset import dataset_of
from graphoid.stats.subsampling import Halves
from graphoid.stats.sufficient.statistics import summarise
from graphoid.stats.sufficient.tabulation import new_tally, tabulate
from graphoid.tables import coding

RNG = np.random.default_rng(3)
TIMES = RNG.integers(1, 400_000, 200)
A, B, X = RNG.integers(2, size=200), RNG.integers(3, size=200), RNG.uniform(size=200)
DATA = {"a": A, "b": B, "x": X, "y": X + RNG.uniform(size=200), "n": TIMES}


@pytest.fixture(autouse=True)
def never_repeated(monkeypatch):
    monkeypatch.setattr(coding, "batch_rows", None)


def crossed(table):
    statistics = summarise(dataset_of(table, "abxy"))
    index, counts = statistics.dataset.index, statistics.counts
    tabulate(
        counts,
        new_tally(counts),
        np.array([index["a"]]),
        index["b"],
        cells := np.zeros(6, np.int32),
    )
    return cells, statistics.moments.gram[index["x"], index["y"]]


@pytest.mark.parametrize("missing", [0, 20])
def test_statistics_are_weighted_by_the_counts(missing):
    b = np.where(np.arange(200) < missing, np.nan, B)
    cells, correlation = crossed(gd.read_table(DATA | {"b": b}, counts="n"))
    assert cells.tolist() == np.bincount((3 * A + B)[missing:], TIMES[missing:]).tolist()
    covariance = np.cov(X, DATA["y"], fweights=TIMES)
    assert correlation == pytest.approx(covariance[0, 1] / np.sqrt(covariance.diagonal().prod()))


def test_a_half_takes_about_half_of_each_count():
    half = Halves.of(gd.read_table(DATA, counts="n")).draw(RNG)
    cells, _ = crossed(half)
    assert cells.sum() == half.rows
    assert cells == pytest.approx(np.bincount(3 * A + B, TIMES) / 2, rel=0.01)
