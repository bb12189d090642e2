import math
import os
import pickle
import subprocess
import sys
from array import array
from concurrent.futures import ThreadPoolExecutor
from math import lgamma, log, sqrt
from typing import NamedTuple

import numpy as np
import pytest

from graphoid.core._runtime import modes
from graphoid.core._runtime.kernels import (
    by_type,
    compiled,
    inner,
    interpreted,
    kernel,
    lean_kernel,
    popcount,
    scalar_kernel,
    sized,
)
from graphoid.core._runtime.routines import outlined
from graphoid.core._runtime.threads import share_out, thread_map


class Doubled(NamedTuple):
    value: float


class Halved(NamedTuple):
    value: float


@inner
def _twice(box):
    return 2 * box.value


def _half(box):
    return box.value / 2


_opened = by_type({Doubled: _twice, Halved: _half}, default=lambda other: other.answer())


@lean_kernel
def plus_one(box):
    return _opened(box) + 1


@kernel
def awkward(words, small, zero):
    wrapped = words[0] * np.uint64(0x9E3779B97F4A7C15) + words[1]
    edge = 1.0 / zero, log(zero), sqrt(zero - 1), math.exp(1000 + zero)
    return wrapped, popcount(words[1]), small[0] * 0.1, lgamma(zero + 123.4), edge


def test_both_ways_have_the_same_arithmetic():
    words, small = np.array([2**63 + 5, 2**64 - 2], np.uint64), np.array([1 / 3], np.float32)
    with interpreted():
        plain = awkward(words, small, 0.0)
    with compiled():
        assert repr(awkward(words, small, 0.0)) == repr(plain)
    assert plain[:2] == (((2**63 + 5) * 0x9E3779B97F4A7C15 - 2) % 2**64, 63)
    assert repr(plain[-1]) == "(inf, -inf, nan, inf)"


@scalar_kernel
def stirred(box, narrow, flags, empty):
    table, total = box.value, 0
    for cell in table[1, 1:]:
        total = (total * 6364136223846793005 & (1 << 62) - 1) + cell * cell
    row = table[0, :2]
    row[1], table[-1, 0], flags[1] = table.shape[1], len(table) + len(empty), total > 0
    return total, narrow[0] * 0.1, log(narrow[1] * 1.0), flags[0] + flags[1]


def test_a_scalar_kernel_reads_and_writes_the_same_both_ways():
    def outcome():
        table = np.arange(100_000, 100_016, dtype=np.int32).reshape(2, 8)[:, ::2]
        flags, narrow = np.array([True, False]), np.array([1 / 3, 0], np.float32)
        return stirred(Doubled(table), narrow, flags, np.zeros((0, 0))), table.tolist(), [*flags]

    with interpreted():
        plain = outcome()
    with compiled():
        assert repr(outcome()) == repr(plain)
    assert plain[1] == [[100_000, 4, 100_004, 100_006], [2, 100_010, 100_012, 100_014]]


@pytest.mark.parametrize("way", [interpreted, compiled])
def test_the_first_argument_chooses_the_function(way):
    with way():
        assert (plus_one(Doubled(3.0)), plus_one(Halved(3.0))) == (7.0, 2.5)


def test_interpreted_kernels_take_any_object_on_any_worker(monkeypatch):
    class Own:
        def answer(self):
            return 41

    monkeypatch.setenv("GRAPHOID_THREADS", "2")
    with interpreted(), sized(1e9), ThreadPoolExecutor(1) as executor:
        assert thread_map(plus_one, [Own(), Own()]) == [42, 42]
        assert list(share_out(plus_one, [Own()], executor)) == [42]


def test_the_parts_of_large_work_are_large():
    with modes.in_mode(None), sized(10):
        assert modes.mode.get() == "small"
        with sized(1e9), sized(10):
            assert modes.mode.get() == "large"


@lean_kernel
def _ends(table, row, column):
    table[row, column] = table[row][-1] + table[-1][column]
    return table[row, column:][0]


def test_a_written_negative_index_counts_from_the_end():
    for way in compiled, interpreted:
        with way():
            assert _ends(np.arange(12.0).reshape(3, 4), 1, 2) == 7 + 10


def test_a_kernel_is_pickled_by_its_name():
    assert pickle.loads(pickle.dumps(plus_one)) is plus_one


def test_a_lean_kernel_counts_no_references():
    from numba.core.errors import NumbaError

    @lean_kernel
    def allocating(size):
        return np.zeros(size).sum()

    with compiled(), pytest.raises(NumbaError):
        allocating(3)
    with compiled():
        assert kernel(allocating.function)(3) == 0


def test_an_outline_has_the_types_of_the_arguments():
    import numba

    from graphoid.core._runtime.compiler import types_of

    cells = np.zeros((4, 6), np.float32)
    arrays = cells, cells.T, cells[:, ::2], cells[:1, :0], np.frombuffer(bytes(8), np.uint8)
    arguments = *arrays, Doubled(cells > 0), (1, np.int32(2)), 0.5, True, array("q", [1, 2])
    sent = pickle.loads(pickle.dumps(outlined(arguments)))
    assert types_of(sent) == tuple(map(numba.typeof, arguments))


HELPER = """
from graphoid.core._runtime.kernels import inner
STEP = {}

@inner
def step(x):
    return x + STEP
"""
PROGRAM = """
import sys
from helper import step
from graphoid.core._runtime import kernels, progress

@kernels.kernel
def outer(x):
    return step(x)

if "impatient" in sys.argv:
    kernels._COMPILE_SECONDS = kernels._COMPILE_SECONDS_PER_BYTE = 0
heard = []
with progress.noticing_compiles(heard.append), kernels.sized(float(sys.argv[1])):
    answers = {outer(1) for _ in range(1000)}
print(*answers, "compiled" if heard else "loaded" if "numba" in sys.modules else "plain")
print(*filter(None, heard), end="")
"""


@pytest.fixture
def program(tmp_path):
    """Run a kernel in a new process, with a function and a constant from another file."""

    def call(step, *arguments, cache=tmp_path / "cache"):
        (tmp_path / "helper.py").write_text(HELPER.format(step))
        (tmp_path / "program.py").write_text(PROGRAM)
        settings = {"NUMBA_CACHE_DIR": str(cache), "GRAPHOID_KERNELS": "auto"}
        command = [sys.executable, "-B", tmp_path / "program.py", *arguments]
        return subprocess.check_output(command, env=os.environ | settings, text=True).strip()

    return call


def test_small_work_leaves_numba_alone_until_compiling_pays(program):
    assert program(1, "100") == "2 plain"
    assert program(1, "100", "impatient") == "2 compiled"


def test_the_cache_follows_the_code_and_mends_itself(program, tmp_path):
    assert program(1, "1e9") == "2 compiled"
    (saved,) = tmp_path.rglob("*.nbc")
    assert program(2, "1e9") == "3 compiled"
    saved.write_bytes(saved.read_bytes()[:-50] + bytes(50))
    assert program(1, "1e9") == "2 compiled"
    assert program(1, "1e9") == "2 loaded"


def test_a_cache_that_cannot_be_written_is_named_and_costs_only_time(program, tmp_path):
    (blocked := tmp_path / "file").touch()
    assert program(1, "1e9", cache=blocked).startswith(f"2 compiled\nCannot write {blocked}")
