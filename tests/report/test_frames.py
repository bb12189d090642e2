import pytest

import made_results as made
from graphoid import Dag, Fit, InputError, Pattern, Result, compare, to_frame
from graphoid.analysis.blankets import Blanket


def test_a_link_has_its_figures_in_the_order_of_its_own_row():
    rows = made.garden().to_frame().rows_by_key(("a", "b"), named=True, unique=True)
    assert len(rows) == 6
    row = rows["slip", "wet"]
    assert (row["firm"], row["leaning"], row["strength"]) == (False, "wet -> slip", 0.66)
    assert (row["probability_forward"], row["probability_backward"]) == (0.03, 0.97)
    assert (rows["rain", "wet"]["required"], rows["rain", "wet"]["leaning"]) == (True, None)


def test_the_other_tables():
    frame = made.garden().to_frame
    assert frame("violations").row(0) == (
        ["injury"],
        ["shoes"],
        ["slip"],
        0.21,
        3e-7,
        "linear",
        True,
    )
    assert frame("faint").select("a", "b", "strength").rows() == [("pipe", "season", 0.04)]
    assert frame("alternatives")["share_backward"].to_list() == [0.4]
    assert frame("columns").row(5)[:4] == ("shoes", "categorical", 0, ["flat", "rubber"])
    assert frame("notes").rows() == [("constant", "The column id was set aside.", ["id"])]


@pytest.mark.parametrize(
    "table", ["links", "faint", "alternatives", "violations", "columns", "notes"]
)
def test_an_empty_table_has_the_same_columns(table):
    empty = Result(Dag(), "dag", Fit()).to_frame(table)
    assert (empty.height, empty.schema) == (0, made.garden().to_frame(table).schema)


def test_a_check_a_comparison_and_a_blanket_convert_too():
    result = made.garden()
    assert to_frame(result.fit).equals(result.to_frame("violations"))
    assert to_frame(result.fit, "unneeded").rows() == [("shoes", "slip")]
    assert to_frame(Fit(), "unneeded").shape == (0, 2)
    graph = Pattern([("b", "a"), ("c", "a")], nodes="d")
    reference = Pattern(undirected=[("a", "b"), ("c", "d")])
    assert to_frame(compare(graph, reference)).rows() == [
        ("c", "d", None, "c -- d"),
        ("a", "c", "c -> a", None),
        ("a", "b", "b -> a", "a -- b"),
    ]
    blanket = Blanket("wet", ("pipe",), result.evidence[:1], ())
    assert to_frame(blanket).select("a", "b", "strength").rows() == [("pipe", "wet", 0.71)]


def test_what_is_no_table_is_refused():
    with pytest.raises(InputError, match="Choose from links, faint"):
        made.garden().to_frame("edges")
    with pytest.raises(InputError, match="found a Dag"):
        to_frame(Dag())
