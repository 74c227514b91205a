import pytest

from hedona.report.canvas import shortened
from hedona.report.formatting import Money, flag_sentence, label


@pytest.mark.parametrize(
    ("prices", "unit", "amount", "shown", "short"),
    [
        ([450_000], "$", 1_234_567.8, "$1,234,568", "$1.235M"),
        ([450_000], "CHF", -12_000, "−CHF\u00a012,000", "−CHF\u00a012k"),
        ([85], "€", 85.26, "€85.3", "€85.26"),
        ([2.3], "", 2.304, "2.30", "2.304"),
    ],
)
def test_money_suits_the_market(prices, unit, amount, shown, short):
    money = Money.of(prices, unit)
    assert (money(amount), money.short(amount)) == (shown, short)


def test_an_amount_that_rounds_to_nothing_has_no_sign():
    assert [Money()(amount, signed=True) for amount in (-0.2, 0.7, None)] == ["0", "+1", "–"]


@pytest.mark.parametrize(
    ("header", "words"),
    [("yr_built", "Year built"), ("propertySize", "Property size"), ("ber_rating", "BER rating"), ("面积", "面积")],
)
def test_headers_become_words(header, words):
    assert label(header) == words


@pytest.mark.parametrize(
    ("flag", "start"),
    [
        ("area_m2 far outside the sales", "Area (m²): this lies well outside"),
        ("date far outside the sales", "The valuation date"),
        ("unreadable photo", "One photo was left out as unreadable"),
        ("unreadable {rooms}", "{rooms}: the entry could not be read"),
        ("no photos", "The home was valued with no photos"),
        ("a flag from a newer extractor", "A flag from a newer extractor."),
    ],
)
def test_flags_become_sentences(flag, start):
    assert flag_sentence(flag).startswith(start)


def test_a_chart_label_is_one_short_line():
    assert shortened("a\x00b\nc") == "a b c"
    assert len(shortened("房" * 40)) < len(shortened("x" * 40)) <= 30
