"""What drives a home's value: the steps from the typical home to it, and its own earlier sales."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from hedona.core.homes import DATE
from hedona.core.properties import UNKNOWN
from hedona.report import charts
from hedona.report.formatting import BLANK, listed
from hedona.report.language import Language
from hedona.report.page import Block, Chart, Section, Table
from hedona.valuation.price_model import PriceModel
from hedona.valuation.shapley.typical import typical_home
from hedona.valuation.valuations import Valuation

MAX_DRIVERS = 9


def _merged(language: Language, valuation: Valuation) -> dict[str, float]:
    """The drivers' amounts, largest first, with a column that restates another counted under that other."""
    amounts: dict[str, float] = {}
    for driver in valuation.drivers:
        source = language.restated.get(driver.source, driver.source)
        amounts[source] = amounts.get(source, 0) + driver.amount
    return dict(sorted(amounts.items(), key=lambda pair: -abs(pair[1])))


class Step(NamedTuple):
    """A line between the typical home and this one. The line for all else has no `source`."""

    source: str
    label: str
    amount: float


@dataclass(frozen=True)
class Walk:
    """From the typical home's value to one home's, in `steps` that add up as they are printed."""

    start: float
    steps: list[Step]
    end: float

    @classmethod
    def of(cls, language: Language, valuation: Valuation) -> Self:
        assert valuation.typical_value is not None
        start, end = (language.to_step(amount) for amount in (valuation.typical_value, valuation.figures["value"]))
        amounts = _merged(language, valuation)
        leading = [source for source in list(amounts)[:MAX_DRIVERS] if language.to_step(amounts[source])]
        steps = [Step(source, language.label(source), language.to_step(amounts[source])) for source in leading]
        rest = language.to_step(end - start - sum(step.amount for step in steps))
        if rest:
            steps.append(Step("", "All else" if len(leading) < len(amounts) else "Rounding", rest))
        return cls(start, steps, end)


def _inclusions(language: Language, sources: list[str]) -> str:
    sentences = []
    for source in sources:
        restating = [f"“{language.label(name)}”" for name, original in language.restated.items() if original == source]
        if restating:
            sentences.append(f"“{language.label(source)}” includes {listed(restating)}.")
    return " ".join(sentences)


def drivers_section(model: PriceModel, language: Language, valuation: Valuation) -> Section:
    assert valuation.subject is not None
    money = language.fine_money
    typical = typical_home(model)
    walk = Walk.of(language, valuation)
    start, end = walk.start, walk.end
    leading = [step.source for step in walk.steps if step.source]
    steps = [(step.label, step.amount) for step in walk.steps]
    home = valuation.subject.homes
    entries = [[language.entry(each, typical, {}), language.entry(each, home, valuation.cells)] for each in leading]
    entries += [["", ""]] * (len(steps) - len(leading))
    rows = [[name, *pair, money(amount, signed=True)] for (name, amount), pair in zip(steps, entries, strict=True)]
    rows = [["A typical home", "", "", money(start)], *rows, ["This home", "", "", money(end)]]

    when = "" if typical.days is None else f", in {language.calendar.month(typical.days[0])}, when the {{sales}} end"
    lead = (
        f"A typical home has the middling facts of the {{sales}}, in a middling location{when}. "
        "Each step is what one difference from it adds, with all that the model infers from that difference. "
        "So a step can differ from the same fact's line in the grid."
    )
    blocks: list[Block] = [
        Chart(
            "From a typical home to this one", charts.waterfall(("A typical home", start), steps, "This home", money)
        ),
        Table(
            "The steps",
            ["", "Typical home", "This home", "Effect"],
            rows,
            _inclusions(language, leading),
            totals=(0, len(rows) - 1),
        ),
    ]
    return Section(language.say("What drives the {value}"), blocks, language.say(lead))


def recorded_prices(model: PriceModel, valuation: Valuation) -> list[tuple[float, float, bool]]:
    """The day and the price of each of the home's sales, the latest first, and whether the user gave it."""
    found = []
    if valuation.own_sale != UNKNOWN:
        properties = model.fitted.properties
        own = model.sales.take(np.flatnonzero(properties == properties[valuation.own_sale]))
        assert own.prices is not None
        days = np.full(len(own), np.nan) if own.days is None else own.days
        found = [(day, price, False) for day, price in zip(days.tolist(), own.prices.tolist(), strict=True)]
    home = valuation.home
    if home.prior_prices is not None and home.prior_days is not None and home.prior_prices[0] > 0:
        given = (float(home.prior_days[0]), float(home.prior_prices[0]))
        if all(given != (day, price) for day, price, _ in found):
            found.append((*given, True))
    return sorted(found, key=lambda sale: -np.nan_to_num(sale[0], nan=-np.inf))


def history_section(model: PriceModel, language: Language, valuation: Valuation, *, blind: bool) -> Section | None:
    """None for a home with no recorded price."""
    recorded = recorded_prices(model, valuation)
    if not recorded:
        return None
    say, money = language.say, language.money
    index = model.index
    today = np.nan if valuation.home.days is None else valuation.home.columns[DATE].values[0]
    rows = []
    for day, price, is_given in recorded:
        indexed = BLANK
        if index is not None and index.exists and index.first_day <= day != today:
            then, now = index.at(np.array([day, today]))
            indexed = money.rounded(price * np.exp(now - then))
        counts = "Yes" if day < np.floor(today) and valuation.from_history else "No"
        source = "Given with the home" if is_given else say("Among the {sales}")
        rows.append([language.day(day), source, counts, money(price), indexed])
    header = ["Date", "Source", "Counts", say("{Price}"), "Moved by the market index"]
    if blind:
        lead = "The home is valued blind: no {price} of its own counts."
    elif valuation.from_history:
        lead = "Part of what an earlier {price} had above or below the model's figure for that time is carried over."
    else:
        lead = "Only a dated {price} from before the valuation date can count towards the estimate."
    return Section(say("This home's own {sales}"), [Table("", header, rows, text_columns=3, wide=True)], say(lead))
