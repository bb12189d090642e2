import json

import pytest

from graphoid.results.data import Variant
from graphoid.results.evidence import Evidence
from graphoid.results.serial import to_json
from made_results import learned

WET = "rain, pipe -> wet -> slip"
STUDY = "z, c -> t -> m -> y; c -> y; nodes: w"


@pytest.fixture
def ask(cli, tmp_path):
    def run(result, command, *arguments):
        (tmp_path / "result.json").write_text(to_json(result))
        return cli(command, tmp_path / "result.json", *arguments)

    return run


def draws(dissenting, *added):
    return (Variant(added),) * dissenting + (Variant(),) * (30 - dissenting)


@pytest.mark.parametrize(("dissenting", "status"), [(0, 0), (2, 0), (12, 3)])
@pytest.mark.parametrize(
    "question", [("query", "rain _||_ slip | wet"), ("separate", "rain", "slip")]
)
def test_plausible_graphs_decide_an_independence(ask, question, dissenting, status):
    ran = ask(learned(WET, variants=draws(dissenting, ("rain", "slip"))), *question)
    assert ran.status == status
    assert "absent links, which may only be too weak to see: rain and slip" in ran.out
    assert ("plausible graphs, 60% agree" in ran.out) == (status == 3)


def test_only_the_arrows_that_matter_are_named(ask):
    result = learned(WET, unsure=["rain -> wet", "wet -> slip"])
    answer = json.loads(ask(result, "query", "rain _||_ pipe", "--json").out)
    assert (answer["holds"], answer["reliance"]["directions"]) == (True, [["rain", "wet"]])
    assert "rests on" not in ask(result, "query", "not rain _||_ wet").out


def test_a_faint_link_is_no_independence(ask):
    result = learned(WET, faint=(Evidence("pipe", "rain", 0.03),))
    assert ask(result, "query", "rain _||_ pipe").status == 3
    assert ask(result, "query").out.splitlines()[:2] == [
        "pipe _||_ rain  # unsure",
        "pipe _||_ slip | wet",
    ]


def test_firm_arrows_give_sets_and_a_safe_one(ask):
    ran = ask(learned(STUDY, variants=draws(1, ("z", "y"))), "adjust", "t", "y")
    assert ran.status == 0
    for line in ("Smallest set: {c}", "Never adjust for any of {m}", "z and y", "for {c, w, z}"):
        assert line in ran.out


@pytest.mark.parametrize("options", [[], ["--given", "c"]])
def test_an_unsure_confounder_makes_adjustment_unknown(ask, options):
    ran = ask(learned(STUDY, unsure=["c -> t"]), "adjust", "t", "y", *options)
    assert ran.status == 3
    assert "does not settle: c -- t." in ran.out
    assert "tiers: c < t < y" in ran.out
    assert "Never" not in ran.out


def test_an_absent_link_is_not_an_effect_of_zero(ask):
    ran = ask(learned("c -> t; nodes: y"), "adjust", "t", "y")
    assert (ran.status, "t and y" in ran.out, "zero" in ran.out) == (3, True, False)
    trial = learned("nodes: c, t, y", knowledge="not * -> t")
    answer = json.loads(ask(trial, "adjust", "t", "y", "--json").out)
    assert (answer["exists"], answer["smallest"], answer["has_effect"]) == (True, [], None)
    assert "the effect is zero" in ask(learned(STUDY), "adjust", "y", "z").out


def test_a_known_order_gives_a_set_though_plausible_graphs_disagree(ask):
    result = learned(STUDY, knowledge="tiers: z, c, w < t < m, y", variants=draws(15, ("z", "y")))
    ran = ask(result, "adjust", "t", "y")
    assert (ran.status, "Smallest" in ran.out) == (0, False)
    assert "Adjust for all that may be a confounder: {c, w, z}" in ran.out
    assert ask(result, "adjust", "t", "y", "--given", "c").status == 3
    assert ask(result, "adjust", "t", "y", "--given", "c,z").status == 0


@pytest.mark.parametrize("table", ["known/nsw/data.csv.gz", "everyday/lalonde.csv.gz"])
def test_real_studies_are_unknown_without_their_order(cli, public_data, tmp_path, table):
    cli("learn", public_data / table, "-o", tmp_path / "result.json")
    ran = cli("adjust", tmp_path / "result.json", "treat", "re78")
    assert (ran.status, "zero" in ran.out, "Never" in ran.out) == (3, False, False)
    assert "absent links" in ran.out
