"""A home's comparables: where they are, their adjustments, and how they square with its value."""

from collections.abc import Iterator

import numpy as np

from hedona.core.homes import Kind
from hedona.report import charts, maps
from hedona.report.adjustments import MAX_GROSS_SHARE, GridRow, across_pages, adjustment_grid, grid_rows, gross_shares
from hedona.report.formatting import listed, percent
from hedona.report.language import Language
from hedona.report.page import Block, Chart, Section, Table, Text
from hedona.valuation.adjustments.reconciliation import Reconciliation
from hedona.valuation.price_model import PriceModel
from hedona.valuation.shapley.drivers import HISTORY
from hedona.valuation.valuations import Valuation

# A value further than this from what its comparables indicate is pointed out.
MAX_QUIET_GAP = 0.05


def _charts(language: Language, valuation: Valuation) -> Iterator[Chart]:
    comparables = valuation.comparables
    subject, sold_at = valuation.home.position, language.sales.position
    numbers = [place for place, comparable in enumerate(comparables, 1) if comparable["distance_m"] is not None]
    if numbers and subject is not None and sold_at is not None:
        near = sold_at[[valuation.sales[place - 1] for place in numbers]]
        chart = maps.comparables_map(subject[0], near, numbers, sold_at)
        yield Chart("Where they are", chart, language.say("The star is this home, and pale dots are other {sales}."))
    prices, adjusted = (np.array([each[key] for each in comparables], float) for key in ("price", "adjusted_price"))
    value = (valuation.figures["low"], valuation.figures["value"], valuation.figures["high"])
    names = (language.say("{Sale}"), language.say("{Price}"))
    yield Chart(
        language.say("Their {price}s, before and after adjustment"),
        charts.adjusted_prices(prices, adjusted, value, language.money, names),
        language.say("The line is this home's estimated {value}, and the band its range."),
    )


def grid_warnings(language: Language, valuation: Valuation, rows: list[GridRow]) -> Iterator[Text]:
    numbers = [str(place + 1) for place in np.flatnonzero(gross_shares(valuation) > MAX_GROSS_SHARE)]
    limit = f"a gross adjustment of over {MAX_GROSS_SHARE:.0%}"
    if len(numbers) == len(valuation.sales):
        yield Text(language.say(f"Every {{sale}} needs {limit}. None is much like this home."), "warning")
    elif len(numbers) > 1:
        yield Text(language.say(f"{{Sales}} {listed(numbers)} need {limit}, and are weaker evidence."), "warning")
    elif numbers:
        yield Text(language.say(f"{{Sale}} {numbers[0]} needs {limit}, and is weaker evidence."), "warning")
    for row in rows:
        if row.is_unpriced and not row.rate and language.is_yes_or_no(row.source):
            having = int(np.sum(language.sales.columns[row.source].values == 1))
            words = f"only {having:,} of the {{sales}} had this, and they show no rate. Allow for it by judgement."
            yield Text(f"{language.label(row.source)}: {language.say(words)}", "warning")


def _unpriced_causes(valuation: Valuation) -> str:
    home = valuation.home
    causes = []
    if not home.lacking(home.of_kind(Kind.TEXT)).all():
        causes.append("the description")
    if not home.lacking(home.of_kind(Kind.PICTURES)).all():
        causes.append("the pictures")
    if valuation.subject is not None and valuation.subject.untold.any():
        causes.append("the inferred facts")
    return listed([*causes, "lesser facts", "how facts combine"])


def gap_text(language: Language, value: float, found: Reconciliation) -> Text:
    """How far a value lies from what its comparables indicate. A wide gap is a warning."""
    gap = value / found.indicated - 1
    words = (
        f"{language.say('The estimated {value}')} of {language.money.rounded(value)} is {percent(abs(gap))} "
        f"{'above' if gap > 0 else 'below'} the {language.money.rounded(found.indicated)} "
        "that the comparables indicate."
    )
    count = len(language.sales)
    words += language.say(f" It rests on all {count:,} {{sales}}, so it is less swayed by the luck of a few.")
    return Text(words, "warning" if abs(gap) > MAX_QUIET_GAP else "plain")


def _reconciliation(model: PriceModel, language: Language, valuation: Valuation) -> list[Block]:
    found = Reconciliation.of(model, valuation)
    if found is None:
        return []
    money, say = language.fine_money, language.say
    value = valuation.figures["value"]
    from_prices = language.to_step(found.from_prices)
    # As the drivers give it, so that the report has one figure for it.
    from_history = language.to_step(sum(driver.amount for driver in valuation.drivers if driver.source == HISTORY))
    unpriced = language.to_step(value) - round(found.indicated, money.places) - from_prices - from_history
    fetched = "more" if from_prices < 0 else "less"
    steps = {
        say(f"These {{sales}} fetched {fetched} than the model expects of such homes"): from_prices,
        say("This home's own earlier {price}s"): from_history,
        f"What the grid has no line for: {_unpriced_causes(valuation)}": unpriced,
    }
    rows = [
        [say("Median of the adjusted {price}s"), money(found.indicated)],
        *([cause, money(amount, signed=True)] for cause, amount in steps.items() if round(amount, money.places)),
        [say("Estimated {value}, before rounding"), money(language.to_step(value))],
    ]
    table = Table("Reconciliation", ["", "Amount"], rows, totals=(0, len(rows) - 1), wide=True)
    return [gap_text(language, value, found), table]


def comparables_section(model: PriceModel, language: Language, valuation: Valuation) -> Section | None:
    count = len(valuation.comparables)
    if not count:
        return None
    rows = grid_rows(language, valuation)
    blocks = [
        *_charts(language, valuation),
        *across_pages(adjustment_grid(language, valuation, rows)),
        *grid_warnings(language, valuation, rows),
        *_reconciliation(model, language, valuation),
    ]
    which = "The {sale} that needs" if count == 1 else f"The {count} {{sales}} that need"
    nearness = "place" if model.index is None else "place and time"
    lead = f"{which} least adjusting to this home, among those nearest in {nearness}."
    return Section(language.say("Comparable {sales}"), blocks, language.say(lead))
