import subprocess
import sys
from dataclasses import replace

import pytest

import made_results as made
from graphoid import Admg, Dag, Fit, Pag, Pattern, Result, Statement, UndirectedGraph
from graphoid.core.names import quote
from graphoid.diagnostics.fit import Violation
from graphoid.report.links import percent
from graphoid.report.terminal import fit_text, result_text
from graphoid.results.evidence import Evidence, Shares


def line_with(text, part):
    (line,) = (line for line in text.splitlines() if part in line)
    return line


def test_the_verdict_comes_first_and_the_assumptions_last():
    lines = result_text(made.garden()).splitlines()
    assert lines[0] == "The data contradict this graph."
    assert lines[-1].startswith("Assumes no hidden common causes, no feedback")


def test_an_edge_shows_all_its_evidence():
    text = result_text(made.garden())
    assert "-0.12  forward 30%, backward 5%" in line_with(text, "shoes -> slip")
    assert "required by knowledge" in line_with(text, "rain -> wet")
    assert "directed by knowledge" in line_with(text, "slip -> injury")
    assert " 0.74" in line_with(text.partition("Direction undetermined")[2], "rain -- season")
    assert "Stable does not mean true" in text
    assert "Stable" not in result_text(made.large(8))


def test_a_check_tells_serious_violations_from_negligible_ones():
    text = fit_text(made.garden().fit)
    assert line_with(text, "injury is related").split()[:6] == [
        *("serious", "size", "0.21", "p", "=", "3e-07")
    ]
    assert line_with(text, "along a curve").split()[:3] == ["negligible", "size", "0.030"]
    for part in "Tested 21", "Another 1 could not", "optimistic", "between shoes and slip":
        assert part in text


@pytest.mark.parametrize(
    ("fit", "opening"),
    [
        (Fit(True, 0.3, tested=4), "The data do not contradict this graph.\nTested 4"),
        (Fit(untested=2), "The graph could not be tested.\nIt implies 2 independences"),
        (Fit(), "The graph could not be tested.\nIt implies no independence"),
        (Fit(False, 0.01, tested=4), "The data contradict this graph.\n"),
        (
            Fit(False, 0.0, (Violation(Statement("a", "b"), 0.01, 0.0),), 4),
            "The data contradict this graph, but negligibly.",
        ),
    ],
)
def test_each_verdict(fit, opening):
    assert fit_text(fit).startswith(opening)


@pytest.mark.parametrize(
    ("asked", "found", "answer", "words"),
    [
        ("auto", "polytree", True, "It is a polytree"),
        ("auto", "dag", False, "It is not a polytree"),
        ("polytree", "polytree", False, "No polytree explains the data. This is the best one"),
        ("polytree", "polytree", None, "is undecided"),
    ],
)
def test_each_answer_about_polytrees(asked, found, answer, words):
    result = replace(made.garden(), structure=found, polytree=answer, settings={"structure": asked})
    assert words in result_text(result)


def test_statements_alone_claim_nothing_about_data():
    graph, question = Pattern(undirected=[("a", "b"), ("b", "c")]), Statement("a", "c", "b")
    text = result_text(Result(graph, "polytree", Fit(), questions=(question,)))
    assert text.startswith("No data have tested this graph.")
    assert "Is a independent of c, given b?" in text
    assert "rows" not in text
    assert "Strength" not in text


def test_each_link_of_a_pag_is_explained():
    text = result_text(made.pag())
    assert "c causes e, perhaps through" in line_with(text, "c -> e")
    assert "share a hidden" in line_with(text, "b <-> c")
    assert "b does not cause a" in line_with(text, "a o-> b")
    assert "Cannot tell, 1 edge\n  f o-o g" in text


@pytest.mark.parametrize(
    ("result", "words"),
    [
        (made.pag(), "Hidden common causes may exist"),
        (made.latent_tree(), "sign and scale are arbitrary"),
        (made.of_graph(UndirectedGraph([("a", "b")]), "markov"), "not causes"),
        (made.of_graph(Admg(bidirected=[("a", "b")]), "admg"), "but those shown"),
    ],
)
def test_the_assumptions_suit_the_structure(result, words):
    assert words in result_text(result).splitlines()[-1]


def test_a_large_graph_shows_its_strongest_edges_and_counts_the_rest():
    result = made.large(5000)
    text = result_text(result)
    strongest = max(result.evidence, key=lambda evidence: evidence.strength)
    assert f" {strongest.b} " in line_with(text, f"  {strongest.a} -")
    assert f"of {len(result.graph.edges):,}" in text
    assert len(text.splitlines()) < 70


def test_isolated_variables_are_named():
    assert "with no edges:  a and b" in result_text(made.of_graph(Dag(nodes=["a", "b"])))


def test_awkward_names_stay_text():
    text = result_text(made.awkward())
    assert all(line.isprintable() for line in text.split("\n"))
    assert all(quote(name) in text for name in made.AWKWARD)


def test_rounding_never_makes_a_share_certain():
    assert [percent(share) for share in (0, 0.002, 0.998, 1)] == ["0%", "<1%", ">99%", "100%"]


def test_text_and_saving_load_no_drawing_library():
    modules = ", ".join(f"graphoid.report.{name}" for name in ("terminal", "progress", "saving"))
    code = f"import sys, {modules}; print({{'rich', 'jinja2', 'pygraphviz'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("graph", "words"),
    [
        (Pag(Admg(bidirected=[("a", "b")]).edges), "<-> or o-o 90%, absent 10%"),
        (UndirectedGraph([("a", "b")]), "present 90%, absent 10%"),
        (Pattern(undirected=[("a", "b")]), "undetermined 90%, absent 10%"),
    ],
)
def test_shares_are_named_for_the_kind_of_graph(graph, words):
    evidence = Evidence("a", "b", shares=Shares(0, 0, 0.9, 0.1))
    assert words in result_text(Result(graph, graph.kind, Fit(), evidence=(evidence,)))


def test_a_latent_tree_is_described_by_its_correlations():
    graph, evidence = Pattern(undirected=[("H1", "a")], hidden="H1"), Evidence("H1", "a", 0.5, 1)
    text = result_text(Result(graph, "latent-tree", Fit(True, 0.5, tested=6), evidence=(evidence,)))
    assert "6 implied correlation constraints" in text
    assert "partial correlation" not in text
