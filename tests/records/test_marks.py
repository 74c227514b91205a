"""Sales that a registry marks as not at the market price."""

import numpy as np
import polars as pl
import pytest
from markets.registry import left_out, read

from hedona import Valuer
from hedona.core.options import Inputs
from hedona.records.reasons import marked_by

IS_MARKED = np.arange(200) % 8 == 0


def marked(town, header, usual, mark, is_marked=IS_MARKED):
    return town.sales[:200].with_columns(pl.Series(header, np.where(is_marked, mark, usual)))


@pytest.mark.parametrize(
    ("header", "usual", "mark"),
    [
        ("is_outlier", "False", "True"),
        ("valid_sale", "1", "0"),
        ("ArmsLength", "Y", "N"),
        ("qualified", "Q", "U"),
        ("sale_validity", "Valid", "Not valid"),
        ("Non Use Code", "", "07 - Change in property"),
        ("num_parcels_sale", "1", "3"),
        ("is_multisale", "false", "true"),
        ("deed_type", "Warranty deed", "Quit Claim Deed"),
        ("nature_mutation", "Vente", "Échange"),
        ("Vertragsart", "Kauf", "Zwangsversteigerung"),
        ("tipo_atto", "Compravendita", "Donazione"),
        ("tipo de transmisión", "Compraventa", "Herencia"),
        ("交易类型", "买卖", "赠与"),
        ("handelstype", "Almindelig fri handel", "Familiehandel"),
    ],
)
def test_marked_sales_go_and_homes_need_no_mark(town, header, usual, mark):
    pipeline, sales, reasons = read(marked(town, header, usual, mark))
    assert reasons == dict.fromkeys(range(0, 200, 8), marked_by(header, mark))
    assert header not in sales.columns
    assert pipeline.read(town.sales[200:203], Inputs()).flags == {}


@pytest.mark.parametrize(
    ("header", "usual", "other"),
    [("sale_type", "Private treaty", "Auction"), ("view", "Park", "Exchange"), ("sale_validity", "0", "7")],
)
def test_other_words_and_codes_mark_nothing(town, header, usual, other):
    assert left_out(marked(town, header, usual, other)) == {}


def test_an_ordinary_sale_is_never_of_a_marked_kind(town):
    kinds = np.array(["Gift", "Gift", "Gift", "Warranty", "Warranty", "Trustee"])[np.arange(200) % 6]
    pipeline, _, _ = read(town.sales[:200].with_columns(deed_type=kinds))
    assert pipeline.read(town.sales[200:201], Inputs()).columns["deed_type"].values.tolist() == ["Warranty"]


def test_where_most_deeds_have_no_code_a_home_has_none(town):
    pipeline, sales, _ = read(marked(town, "sale_warning", "", "15"))
    home = pipeline.read(town.sales[200:201], Inputs())
    assert home.columns["sale_warning"].values[0] == sales.columns["sale_warning"].values[1] != "15"


@pytest.mark.parametrize("option", ["ignore", "category"])
def test_the_user_can_set_a_mark_aside(town, option):
    assert left_out(marked(town, "is_outlier", "no", "yes"), **{option: "is_outlier"}) == {}


@pytest.mark.parametrize(("scatter", "is_left_out"), [(0.8, True), (0.0, False)])
def test_prices_show_what_a_code_means(town, scatter, is_left_out):
    factors = np.exp(np.random.default_rng(0).normal(-0.05, scatter, 200) * IS_MARKED)
    reasons = left_out(marked(town, "transaction_category", "A", "B").with_columns(pl.col("price") * factors))
    assert list(reasons) == (list(range(0, 200, 8)) if is_left_out else [])


def test_new_sales_may_bring_a_mark(town):
    valuer = Valuer("ridge").fit(town.sales[200:300]).refit(marked(town, "is_outlier", "no", "yes"))
    assert valuer.excluded["reason"].to_list() == [marked_by("is_outlier", "yes")] * 25
