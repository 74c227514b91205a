import pytest

from hedona.core.flags import Flag, FlagCode
from hedona.report.canvas import shortened
from hedona.report.formatting import Money, flag_sentences, label


@pytest.mark.parametrize(
    ("prices", "unit", "amount", "shown", "short"),
    [
        ([450_000], "$", 1_234_567.8, "$1,234,568", "$1.235M"),
        ([450_000], "CHF", -12_000, "−CHF\u00a012,000", "−CHF\u00a012k"),
        ([85], "€", 85.26, "€85", "€85.26"),
        ([2.3], "", 2.304, "2.30", "2.304"),
    ],
)
def test_money_suits_the_market(prices, unit, amount, shown, short):
    money = Money.of(prices, unit)
    assert (money(amount), money.short(amount)) == (shown, short)


def test_an_estimate_is_rounded_once():
    assert Money().rounded(89.47) == "89"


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
        (Flag(FlagCode.OUTSIDE_SALES, "area_m2"), "Area (m²): this lies well outside"),
        (Flag(FlagCode.DATE_OUTSIDE_SALES), "The valuation date"),
        (Flag(FlagCode.PICTURE_UNREADABLE, "photos"), "One photo was left out as unreadable"),
        (Flag(FlagCode.UNREADABLE, "{rooms}"), "{rooms}: the entry could not be read"),
        (Flag(FlagCode.NO_PHOTOS, "photos"), "The home was valued with no photos"),
        (Flag(FlagCode.UNREADABLE, "photo"), "Photo: the entry could not be read"),
    ],
)
def test_flags_become_sentences(flag, start):
    assert flag_sentences([flag])[0].startswith(start)


def test_two_flags_that_say_the_same_are_said_once():
    flags = [Flag(FlagCode.NO_MODALITY, "aerial"), Flag(FlagCode.NO_PICTURE, "aerial")]
    assert flag_sentences(flags) == ["The home was valued with no aerial picture. The range allows for that."]


def test_a_chart_label_is_one_short_line():
    assert shortened("a\x00b\nc") == "a b c"
    assert len(shortened("房" * 40)) < len(shortened("x" * 40)) <= 30
