import numpy as np
import pytest

from graphoid.analysis.pipelines.hidden_hints import hidden_cause_notes
from graphoid.discovery.search.driver import learn_dag
from graphoid.graphs.dag import Dag
from graphoid.stats.preparation import statistics_of
from graphoid.stats.scores.score import Score
from graphoid.stats.simulation.sampling import random_dag, random_polytree, sample_equations
from graphoid.tables.reading import read_table

CONFLICT = [("a", "b"), ("L", "b"), ("L", "c"), ("d", "c")]
FACTOR = [("L", v) for v in "abcd"]


def hints(dag, rows, rng, bend=lambda cells: cells, **options):
    cells = bend(sample_equations(dag, rows, rng, **options))
    table = read_table({v: cells[:, dag.index[v]] for v in dag.variables})
    return list(hidden_cause_notes(learn_dag(Score(statistics_of(table)))))


@pytest.mark.parametrize("others", [0, 25])
@pytest.mark.parametrize(
    ("edges", "names", "option"), [(CONFLICT, "bc", "pag"), (FACTOR, "abcd", "latent-tree")]
)
def test_a_hidden_cause_is_named_with_its_option(edges, names, option, others):
    named = 0
    for seed in range(6):
        rng = np.random.default_rng(seed)
        around = [*random_dag(others, 2, rng).directed, ("X0", "c"), ("a", "y")] if others else []
        notes = hints(Dag(edges + around, hidden=["L"]), 5000, rng, weights=(0.6, 1))
        named += any(n.names == tuple(names) and f"--structure {option}" in n.text for n in notes)
    assert named >= 4


def test_a_measured_common_cause_gives_no_hint():
    assert not hints(Dag(FACTOR), 5000, np.random.default_rng(0))
    assert not hints(Dag(CONFLICT), 5000, np.random.default_rng(0))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("size", "degree", "options"),
    [
        (20, None, {}),
        (20, 2, {}),
        (10, 3, {}),
        (10, 6, {}),
        (12, 3, {"bend": np.exp}),
        (10, 3, {"categorical": 0.4}),
        (12, 3, {"categorical": 1}),
    ],
)
def test_few_tables_with_nothing_hidden_get_a_hint(size, degree, options):
    hinted = 0
    for seed in range(100):
        rng = np.random.default_rng(seed)
        dag = random_dag(size, degree, rng) if degree else random_polytree(size, rng)
        hinted += bool(hints(dag, 2000, rng, **options))
    assert hinted <= 5
