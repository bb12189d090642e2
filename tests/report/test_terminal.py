import json
import re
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


def test_what_was_learned_comes_first_and_the_next_steps_last():
    result = made.garden()
    lines = result_text(result).splitlines()
    assert lines[0] == "6 links; the table settles the direction of 3."
    assert lines[1].endswith("The data contradict this graph.")
    assert lines[-2:] == [f"  - {step}" for step in result.next_steps]
    assert "pipe and season" in line_with("\n".join(lines), "Faint links")


@pytest.mark.parametrize(
    ("result", "words"),
    [
        (made.of_graph(Dag(nodes="a")), "No links were found."),
        (made.of_graph(Dag([("a", "b")])), "1 link; the table settles its direction."),
        (made.of_graph(Dag([("a", "b")]), firm=False), "1 link; the table settles no direction."),
        (made.of_graph(Dag([("a", "b"), ("c", "b")])), "the table settles the direction of all."),
        (made.of_graph(UndirectedGraph([("a", "b")]), "markov"), "has no directions."),
        (replace(made.garden(), rows=0), "the statements settle the direction of 3."),
        (
            replace(made.garden(), settings={"knowledge lines": ["rain -> wet"]}),
            "the table and your knowledge settle the direction of 3.",
        ),
    ],
)
def test_each_opening(result, words):
    assert result_text(result).splitlines()[0].endswith(words)


def test_the_full_text_shows_all_the_evidence():
    text = replace(made.garden(), effective_rows=640.2).text(full=True)
    assert "resampled: forward 30%, backward 5%" in line_with(text, "shoes -- slip   -0.12")
    assert "required by knowledge" in line_with(text, "rain -> wet")
    assert "directed by knowledge" in line_with(text, "slip -> injury")
    assert " 0.74" in line_with(text.partition("Direction not settled")[2], "rain -- season")
    for part in "Stable does not mean true", "counts as 640 rows", "along a curve", "Tested 21":
        assert part in text
    assert "Stable" not in result_text(made.large(8))


def test_leanings_come_on_request_with_probabilities_in_the_order_of_the_line():
    plain, asked = str(made.garden()), made.garden().text(leanings=True)
    assert "wet -> slip" not in plain
    assert "probab" not in plain
    assert "may be absent (55%)" in line_with(plain, "shoes -- slip")
    line = line_with(asked, "slip -- wet")
    assert "leans wet -> slip" in line
    assert "probability: forward 3%, backward 97%" in line
    assert "leans" not in line_with(asked, "rain -- season")
    assert asked.count("probabilities assume that the model is right") == 1


def test_a_leaning_follows_the_probabilities_and_not_the_best_graph():
    evidence = Evidence("a", "b", probabilities=Shares(0.2, 0.7, 0.1, 0), firm=False)
    result = Result(Dag([("a", "b")]), "dag", Fit(), evidence=(evidence,))
    assert "leans b -> a" in result.text(leanings=True)
    disputed = (replace(evidence, shares=Shares(0.5, 0.2, 0.3, 0)),)
    assert "leans" not in replace(result, evidence=disputed).text(leanings=True)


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
            Fit(True, 0.0, (Violation(Statement("a", "b"), 0.01, 0.0),), 4),
            "The data do not seriously contradict this graph.",
        ),
    ],
)
def test_each_verdict(fit, opening):
    assert fit_text(fit).startswith(opening)


@pytest.mark.parametrize(
    ("asked", "found", "answer", "words"),
    [
        ("polytree", "polytree", True, "It is a polytree"),
        ("polytree", "polytree", False, "No polytree explains the data. This is the best one"),
        ("polytree", "polytree", None, "is undecided"),
    ],
)
def test_each_answer_about_polytrees(asked, found, answer, words):
    result = replace(made.garden(), structure=found, polytree=answer, settings={"structure": asked})
    assert words in result_text(result)


def test_polytrees_go_unmentioned_unless_one_was_asked_for():
    result = replace(made.garden(), structure="dag", settings={"structure": "auto"})
    assert "polytree" not in result.text(full=True).lower()


def test_statements_alone_claim_nothing_about_data():
    graph, question = Pattern(undirected=[("a", "b"), ("b", "c")]), Statement("a", "c", "b")
    text = result_text(Result(graph, "polytree", Fit(), questions=(question,)))
    assert "No data have tested this graph." in text
    assert "Is a independent of c, given b?" in text
    assert "rows" not in text
    assert "Strength" not in text


def test_a_pag_shows_its_other_marks_as_leanings():
    text = made.pag().text(leanings=True)
    assert "A causes B, perhaps through other variables.\n  c -> e" in text
    assert "leans b <-> c" in line_with(text, "b -- c")
    assert "leans d o-> c" in line_with(text, "c -- d")
    assert "leans" not in line_with(text, "f -- g")
    assert "something unmeasured lies behind both" in text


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
    assert words in line_with(result_text(result), "Assumes")


def test_a_large_graph_shows_its_strongest_links_and_counts_the_rest():
    result = made.large(2000)
    text = result_text(result)
    strongest = max(result.evidence, key=lambda evidence: evidence.strength)
    assert any({strongest.a, strongest.b} <= set(line.split()) for line in text.splitlines())
    shown = len(re.findall(r"^  X\d+ -", text, re.MULTILINE))
    rest = sum(int(n.replace(",", "")) for n in re.findall(r"\.\.\. and ([\d,]+) more", text))
    assert shown + rest == len(result.graph.edges)
    assert len(text.splitlines()) <= 40
    everything = result.text(full=True)
    assert len(re.findall(r"^  X\d+ -", everything, re.MULTILINE)) == len(result.graph.edges)
    assert " more" not in everything


def test_isolated_variables_are_named():
    assert "With no links: a and b" in result_text(made.of_graph(Dag(nodes=["a", "b"])))


def test_awkward_names_stay_text():
    text = result_text(made.awkward(), full=True)
    assert all(line.isprintable() for line in text.split("\n"))
    assert all(quote(name) in text for name in made.AWKWARD)


def test_a_repr_is_one_short_line():
    assert repr(made.garden()) == (
        "<Result: 6 links; the table settles the direction of 3. "
        "Polytree of 8 variables, from 2,000 rows. The data contradict this graph.>"
    )
    assert len(repr(made.large(500))) < 160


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
    fit = Fit(True, 0.5, tested=6)
    text = Result(graph, "latent-tree", fit, evidence=(evidence,)).text(full=True)
    assert "6 implied correlation constraints" in text
    assert "partial correlation" not in text


def test_the_key_to_violations_gives_this_tables_own_tolerance():
    violation = Violation(Statement("a", "b"), 0.09, 0.0, tolerance=0.123)
    text = fit_text(Fit(True, 0.0, (violation,), 4))
    assert "under 0.12 is negligible in this table" in text
    assert "under 0.05 is negligible." in fit_text(made.garden().fit)


def test_a_pags_probabilities_say_only_whether_a_link_is_there():
    result = made.pag()
    weights = Shares(0.1, 0.7, 0, 0.2)
    evidence = tuple(replace(each, probabilities=weights) for each in result.evidence)
    line = line_with(replace(result, evidence=evidence).text(leanings=True), "b -- c")
    assert line.endswith("leans b <-> c  probability: present 80%, absent 20%")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["bfi", "concrete", "doctorvisits", "lalonde", "nhefs"])
def test_a_real_tables_result_fits_on_a_screen(cli, public_data, name):
    table = public_data / "everyday" / f"{name}.csv.gz"
    assert len(cli("learn", table).out.splitlines()) <= 50
    whole, saved = cli("learn", table, "--full").out, json.loads(cli("learn", table, "--json").out)
    links = re.findall(r"^  \S+ (->|--) \S+ ", whole, re.MULTILINE)
    assert sorted(links) == sorted("->" if each["firm"] else "--" for each in saved["evidence"])
