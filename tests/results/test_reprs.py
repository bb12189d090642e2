"""What a public call returns says in one line what it is."""

import numpy as np

import graphoid as gd


def test_graphs_and_statements():
    graph = gd.Dag([("age", "drug"), ("age", "heart"), ("drug", "heart")])
    assert [repr(gd.Adjustment(graph, "drug", "heart", exclude=e)) for e in ([], "age")] == [
        "<Adjustment for drug on heart: the smallest set is age>",
        "<Adjustment for drug on heart: no set is valid>",
    ]
    assert repr(gd.Adjustment(graph, "age", "heart")).endswith("the smallest set is empty>")
    assert repr(gd.StatementsModel("a _||_ b")) == "<StatementsModel of a and b: 1 stated, partial>"
    assert repr(gd.pc(gd.Dag([("a", "b")]))) == "PcResult(graph=<Pattern a -- b>, conflicts=())"


def test_tables():
    table = gd.read_table({"dose": np.linspace(0, 1, 1200), "arm": ["a", "b"] * 600})
    assert repr(table) == "<Table of 1,200 rows; continuous: dose; categorical: arm>"
    matrix = gd.read_table(np.eye(2), rows=50)
    assert repr(matrix) == "<Covariance of X0 and X1, from 50 rows>"
    assert len(repr(gd.read_table(np.random.default_rng(0).normal(size=(20, 300))))) < 100


def test_effects():
    data = gd.simulate("farm").data.select("rain", "irrigation", "moisture")
    order = gd.Knowledge(tiers=["rain", "irrigation", "moisture"])
    effect = gd.effect(data, "irrigation", "moisture", knowledge=order)
    assert repr(effect) == f"<Effect: {str(effect).splitlines()[0]}>"
    view = gd.learn(data, order, outcome="moisture").outcome
    assert repr(view) == "<OutcomeView of moisture; causes: rain and irrigation>"
    assert repr(view.causes[0]) == f"<Influence of one more unit of rain: {view.causes[0].size}>"
