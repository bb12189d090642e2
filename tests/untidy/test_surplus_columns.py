"""A copy or a sum in the table must not spoil the answers about the other columns."""

import numpy as np
import pytest

import graphoid as gd


@pytest.fixture(scope="module")
def shop():
    ad, price, first, second = np.random.default_rng(0).normal(size=(4, 2000))
    visits = ad + first
    sales = visits - price + second
    table = {"ad": ad, "price": price, "visits": visits, "sales": sales}
    return table | {"sales_eur": 0.9 * sales, "total": ad + price}


@pytest.mark.parametrize("structure", ["auto", "polytree", "markov", "pag", "latent-tree"])
def test_the_report_names_them(shop, structure, tmp_path):
    gd.save(gd.learn(shop, structure=structure), tmp_path / "report.html")
    assert "sales_eur is a copy of sales" in (tmp_path / "report.html").read_text()


def test_a_sum_that_holds_the_treatment_is_not_adjusted_for(shop):
    found = gd.effect(shop, "ad", "visits", knowledge=gd.Knowledge.parse("ad -> visits"))
    assert found.estimate == pytest.approx(1, abs=0.1)


def test_a_copy_has_the_blanket_of_its_original(shop):
    assert gd.blanket(shop, "sales_eur").members == gd.blanket(shop, "sales").members
