"""What users of other tools meet when they give knowledge together with data."""

import random
from statistics import mean

import numpy as np
import polars as pl
import pytest

import graphoid as gd
from graphoid.core.lines import Contradiction
from graphoid.discovery.orientation import broken_lines, orient
from random_graphs import random_dag
from small_dags import true_knowledge

CHAIN = gd.Dag([("a", "b"), ("b", "c")], nodes=["z"])


def rows_of(dag, seed=0, rows=2000):
    rng, columns = np.random.default_rng(seed), {}
    for name in dag.order:
        weights = {p: rng.choice([-1, 1]) * rng.uniform(0.4, 0.9) for p in dag.parents(name)}
        columns[name] = rng.normal(size=rows) + sum(w * columns[p] for p, w in weights.items())
    return pl.DataFrame(columns)


def learn(text, structure="auto"):
    return gd.learn(rows_of(CHAIN), gd.Knowledge.parse(text), structure)


@pytest.fixture(params=["auto", "dag", "polytree"])
def structure(request):
    return request.param


def test_an_unsupported_required_edge_is_kept_with_a_note(structure):
    result = learn("c -> z", structure)
    assert ("c", "z") in result.graph.directed
    assert any(set(note.names) == {"c", "z"} for note in result.notes)


def test_a_forbidden_link_invents_no_collider(structure):
    assert learn("not a -- c", structure).graph == CHAIN.pattern()


def test_a_forbidden_direction_leaves_the_other(structure):
    assert ("b", "a") in learn("not a -> b", structure).graph.directed


def test_tiers_hold_through_unlisted_variables(structure):
    expected = gd.Pattern([("b", "a")], [("b", "c")], ["z"])
    assert learn("tiers: C < A", structure).graph == expected


def test_misspelt_and_contradictory_knowledge_is_refused():
    with pytest.raises(gd.InputError, match=r"line 1: .* Did you mean z\?"):
        learn("zz -> a")
    with pytest.raises(Contradiction, match=r"(?s)line 1.*line 2.*line 3"):
        learn("a -> b\nb -> c\na _||_ c")


@pytest.mark.parametrize("statements", [0, 4])
@pytest.mark.parametrize("trials", [6, pytest.param(60, marks=pytest.mark.slow)])
def test_true_knowledge_is_obeyed_and_does_no_harm(trials, statements):
    rng, helped, alone = random.Random(0), [], []
    for seed in range(trials):
        dag = random_dag(rng, 15, 0.2)
        knowledge, rows = true_knowledge(rng, dag, 0.1, statements), rows_of(dag, seed, 500)
        graph = gd.learn(rows, knowledge).graph
        assert broken_lines(graph, knowledge) == []
        helped.append(gd.shd(graph, orient(dag, knowledge).pattern))
        alone.append(gd.shd(gd.learn(rows).graph, dag.pattern()))
    assert mean(helped) <= mean(alone)


def test_an_order_of_every_column_may_name_those_that_were_set_aside():
    data = gd.simulate("farm", 300).data.select("rain", "moisture").with_row_index("id")
    known = gd.Knowledge.parse(
        "tiers: ID < rain < moisture; not * -> id; not rain -> id; not id ~> moisture"
    )
    result = gd.learn(data, known)
    assert result.firm.directed == (("rain", "moisture"),)
    direct = gd.effect(data, "rain", "moisture", knowledge=known)
    assert direct.identified
    assert gd.effect(data, "rain", "moisture", result).estimate == direct.estimate
    with pytest.raises(gd.InputError, match=r"id is not used\. Set aside as row IDs.*--keep"):
        gd.learn(data, gd.Knowledge.parse("id -> rain"))
