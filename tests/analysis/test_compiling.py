import gc
import pkgutil
import subprocess
import sys
from importlib import import_module

import numpy as np
import pytest

import graphoid as gd
from graphoid.core._runtime import code_cache
from graphoid.core._runtime.kernels import Kernel, compiled, interpreted
from graphoid.results.serial import to_json


@pytest.mark.slow
def test_the_command_reaches_every_kernel(cli):
    for module in pkgutil.walk_packages(gd.__path__, "graphoid."):
        import_module(module.name)
    kernels = [each for each in gc.get_objects() if type(each) is Kernel]
    kernels = [each for each in kernels if each.__module__.startswith("graphoid.")]
    assert cli("compile").status == 0
    assert kernels
    assert [each.__name__ for each in kernels if not code_cache.has_any(each)] == []
    again = subprocess.check_output([sys.executable, "-m", "graphoid", "compile"], text=True)
    assert again == "Everything was compiled already.\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    "shape", [{}, {"curved": True}, {"noise": "student"}, {"categorical": 0.5}, {"categorical": 1}]
)
@pytest.mark.parametrize("missing", [0, 0.1])
def test_compiled_and_interpreted_results_agree_to_the_last_digit(shape, missing):
    cells = gd.simulate("dag", 400, variables=6, degree=2, **shape).data.to_numpy()
    cells = np.where(np.random.default_rng(0).random(cells.shape) < missing, np.nan, cells)
    with interpreted():
        plain = gd.learn(cells)
        plain.settle()
    with compiled():
        assert to_json(gd.learn(cells)) == to_json(plain)
    assert plain.evidence


def unusual_cases():
    """Tables and options that reach the parts of the search which plain tables leave alone."""
    rng = np.random.default_rng(0)
    a, b, c, d = rng.normal(size=(4, 300))
    many, few = rng.integers(40, size=3000), rng.integers(8, size=3000)
    table = {"a": a, "b": a + b, "c": a * b + c / 3, "d": np.sign(c) + d, "e": d > 0}
    known = gd.Knowledge.parse("tiers: a < b, c\nb -> d\nnot a -> e\na _||_ e | d")
    yield table, {"knowledge": known}
    yield table, {"structure": "markov"}
    yield table | {"w": rng.exponential(size=300)}, {"weights": "w"}
    yield (
        {"x": many.astype(str), "y": few.astype(str), "z": (many + few) % 3 > 0},
        {"kinds": {"x": "categorical", "y": "categorical"}},
    )
    yield gd.simulate("dag", 300, variables=18, degree=1).data, {}


@pytest.mark.slow
@pytest.mark.parametrize(("table", "options"), [*unusual_cases()])
def test_they_agree_on_the_less_trodden_paths(table, options):
    with interpreted():
        plain = to_json(gd.learn(table, **options))
    with compiled():
        assert to_json(gd.learn(table, **options)) == plain
