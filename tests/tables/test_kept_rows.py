"""The sample and the parts."""

import pickle
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
import pytest

from graphoid import InputError, LimitError, read_table
from graphoid.tables import sampling, survey
from graphoid.tables.io import files


@pytest.fixture
def small_sample(monkeypatch):
    for module in (survey, files):
        monkeypatch.setattr(module, "sample_size", lambda columns: 1000)
    monkeypatch.setattr(sampling, "_SORTED_AT_ONCE", 1500)
    monkeypatch.setattr(files, "_SMALL_BYTES", 0)


def mixed(rows):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.choice(["u", "v"], rows), "b": rng.integers(1, 4, rows)})
    frame["c"] = rng.normal(size=rows).round(1)
    return frame.mask(rng.random(frame.shape) < 0.1)


@pytest.mark.usefixtures("small_sample")
@pytest.mark.parametrize("rows", [900, 5000])
def test_sample_ignores_order_and_unused_columns(rows):
    frame = mixed(rows)
    moved = frame.sample(frac=1, random_state=1).iloc[:, ::-1].assign(id=range(rows), same=1)
    table = read_table(frame)
    assert table.sample.flags.f_contiguous
    assert len(table.sample) == min(rows, 1000)
    np.testing.assert_array_equal(read_table(moved).sample[:, ::-1], table.sample)


def test_all_rows_keep_their_order_in_other_units():
    array = np.random.default_rng(0).normal(size=(500, 70)).round(1)
    np.testing.assert_array_equal(read_table(array * 8).sample, read_table(array).sample * 8)


@pytest.mark.usefixtures("small_sample")
def test_copies_of_a_row_are_drawn_independently():
    """How often one of 200 repeated rows is drawn is hypergeometric."""
    array = np.stack(np.divmod(np.arange(20_000) % 200, 20), axis=1)
    sample = read_table(array).sample
    drawn = np.bincount((sample @ [20, 1]).astype(int), minlength=200)
    assert drawn.var() == pytest.approx(5 * 0.95, rel=0.3)


@pytest.mark.usefixtures("small_sample")
@pytest.mark.parametrize("order", ["C", "F"])
def test_draw_is_uniform_and_the_array_is_not_copied(order):
    array = np.asarray(np.random.default_rng(0).random((9000, 3)), order=order)
    array.sort(axis=0)
    table = read_table(array)
    rows = array[:, 0].searchsorted(table.sample[:, 0])
    np.testing.assert_array_equal(array[rows], table.sample)
    assert len(set(rows)) == 1000
    assert np.abs(np.sort(rows) / 9000 - np.linspace(0, 1, 1000)).max() < 0.06
    assert all(np.shares_memory(chunk, array) for chunk in table.parts[0].chunks())
    assert array.flags.writeable
    assert not np.shares_memory(table.sample, array)


@pytest.mark.usefixtures("small_sample")
def test_other_processes_read_their_own_files(tmp_path):
    frame = mixed(6000)
    for at in range(3):
        frame[at::3].to_csv(tmp_path / f"{at}.csv", index=False)
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as executor:
        table = read_table(tmp_path, executor=executor)
    assert len(table.parts) == 3
    assert len(pickle.dumps(table.parts)) < 4000
    np.testing.assert_array_equal(table.sample, read_table(frame.dropna(how="all")).sample)


def test_arrays_need_no_frame_library():
    code = (
        "import sys, numpy, graphoid; graphoid.read_table(numpy.arange(20.).reshape(10, 2));"
        "print({'polars', 'pandas', 'pyarrow'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_counts_stand_for_rows():
    frame = mixed(3000).fillna({"a": "w"})[["a", "b"]]
    counted = frame.value_counts(dropna=False).reset_index()[["count", "a", "b"]]
    counted.loc[len(counted)] = [0, "never", 9]
    table, expected = read_table(counted, counts="count"), read_table(frame)
    assert (table.columns, table.rows) == (expected.columns, 3000)
    np.testing.assert_array_equal(table.sample, expected.sample)
    with pytest.raises(InputError, match="--counts count"):
        read_table(counted)
    assert read_table(counted, keep="count").rows == len(counted)


def test_a_small_frequency_table_is_noticed():
    with pytest.raises(InputError, match="--counts n"):
        read_table({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "n": [30, 12, 7, 51]})
    with pytest.raises(InputError, match="--counts Freq"):
        read_table({"a": [1, 2, 3, 4] * 2, "b": [0] * 4 + [1] * 4, "Freq": range(30, 70, 5)})


def test_bad_counts():
    with pytest.raises(InputError, match="row 1, is not a whole number"):
        read_table({"a": ["u", "v"], "n": [2, 0.5]}, counts="n")
    with pytest.raises(LimitError, match="add up"):
        read_table({"a": ["u", "v"], "n": [2, 1e12]}, counts="n")
