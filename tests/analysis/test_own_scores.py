"""A penalty, a score or a test of the user's own."""

import numpy as np
import pytest
from scipy import stats

import graphoid as gd
from tables_of import random_table


class Bic:
    def __init__(self, table):
        self.table = table - table.mean()

    def local(self, child, parents):
        rows, target = len(self.table), self.table[child].to_numpy()
        given = self.table[list(parents)].to_numpy()
        left = target - given @ np.linalg.lstsq(given, target)[0] if parents else target
        return -rows / 2 * np.log(left.var()) - len(parents) * np.log(rows)


class FisherZ:
    def __init__(self, table):
        self.rows, self.correlations = len(table), table.corr()

    def p_value(self, x, y, given):
        precision = np.linalg.inv(self.correlations.loc[[x, y, *given], [x, y, *given]])
        r = precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])
        return 2 * stats.norm.sf(abs(np.arctanh(r)) * np.sqrt(self.rows - len(given) - 3))


def test_a_higher_penalty_gives_fewer_edges():
    _, table = random_table(0, degree=4, rows=200)
    counts = [len(gd.learn(table, penalty=penalty).graph.edges) for penalty in (0.2, 1, 8)]
    assert counts[0] > counts[1] > counts[2]


@pytest.mark.parametrize("structure", ["auto", "markov", "pag"])
def test_a_users_bic_finds_what_the_built_in_score_does(structure):
    _, table = random_table(1, size=6)
    result = gd.learn(table, structure=structure, score=Bic(table))
    assert result.graph == gd.learn(table, structure=structure).graph
    assert result.settings["score"] == "Bic"


def test_a_users_score_decides_the_graph():
    class OneEdge:
        def local(self, child, parents):
            return 50.0 if {child, *parents} == {"X0", "X3"} else -50.0 * len(parents)

    _, table = random_table(1, size=5)
    assert gd.learn(table, score=OneEdge()).graph.undirected == (("X0", "X3"),)


@pytest.mark.parametrize("bad", [lambda: np.nan, lambda: 1 / 0, lambda: None, lambda: np.inf])
def test_a_failing_score_names_the_family(bad):
    class Failing:
        def local(self, child, parents):
            return bad() if (child, parents) == ("X1", ("X0",)) else 0.0

    with pytest.raises(gd.InputError, match="X1 with the parents X0"):
        gd.learn(random_table(0, size=4)[1], score=Failing())


@pytest.mark.parametrize("search", [gd.pc, gd.fci])
def test_pc_and_fci_take_a_table_and_a_test(search):
    same = 0
    for seed in range(5):
        dag, table = random_table(seed, size=6, degree=1.5, rows=5000)
        expected = search(dag).graph
        same += search(table).graph == search(table, test=FisherZ(table)).graph == expected
    assert same >= 3


def test_alpha_sets_the_level():
    table = random_table(0, size=8, degree=0, rows=100)[1].assign(flat=1.0)
    assert len(gd.pc(table, alpha=0.5).graph.edges) > len(gd.pc(table, alpha=1e-4).graph.edges)
    assert "flat" in gd.pc(table).graph.nodes


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda table: gd.learn(table, penality=2), "Did you mean 'penalty'"),
        (lambda table: gd.learn(table, penalty=0), "above 0"),
        (lambda table: gd.learn(table, bootstrap=True), "whole number"),
        (lambda table: gd.learn(table, score="bic"), "local"),
        (lambda table: gd.pc(table, alpha=5), "between 0 and 1"),
        (lambda table: gd.pc(table, alfa=0.1), "Did you mean 'alpha'"),
        (lambda table: gd.fci(table, test="fisherz"), "p_value"),
    ],
)
def test_bad_options_say_what_is_meant(call, message):
    with pytest.raises(gd.InputError, match=message):
        call(random_table(0, size=4)[1])
