"""One home's valuation as the page shows it. All words and rounding are the report's, so the page only sets text."""

from collections.abc import Sequence
from typing import Any

from hedona.core.flags import SEPARATOR, Flag, FlagCode
from hedona.core.homes import POSITION
from hedona.report.adjustments import grid_rows
from hedona.report.comparables import gap_text, grid_warnings
from hedona.report.drivers import Walk, recorded_prices
from hedona.report.formatting import NOT_GIVEN, distance, is_known, percent
from hedona.report.home import definitions
from hedona.report.language import Fact, Language
from hedona.report.page import Text
from hedona.service.assumptions import Assumptions
from hedona.service.form_layout import FormLayout
from hedona.tables.schema import Role
from hedona.valuation.adjustments.reconciliation import Reconciliation
from hedona.valuation.price_model import PriceModel
from hedona.valuation.shapley.typical import typical_home
from hedona.valuation.valuations import Valuation

MAX_COMPARABLE_FACTS = 5
_DOUBTFUL_ENTRY = (FlagCode.OUTSIDE_SALES, FlagCode.IMPOSSIBLE_ENTRY, FlagCode.IMPLAUSIBLE, FlagCode.WRONG_UNIT)
Json = dict[str, Any]


def _is_said_otherwise(flag: Flag) -> bool:
    """The page lists the inferred facts, and names each picture that was left out."""
    return flag.code in (FlagCode.NOT_GIVEN, FlagCode.FACTS_INFERRED) or flag.code.startswith("picture_")


class Summariser:
    """Puts valuations into the words of one model's market."""

    def __init__(self, model: PriceModel, language: Language, layout: FormLayout) -> None:
        self._model = model
        self._language = language
        self._money = language.money
        self._layout = layout

    def summary(self, valuation: Valuation, level: float, against: float | None) -> Json:
        """`against` is an earlier value, to give the difference from."""
        assert valuation.subject is not None
        language = self._language
        value = valuation.figures["value"]
        checks = [flag for flag in valuation.flags if not _is_said_otherwise(flag)]
        blank = [name for name in (*self._layout.main, *self._layout.more) if name not in valuation.cells]
        assumed = Assumptions.of(self._model, language, valuation.subject, blank)
        stated = {fact.source: fact for fact in language.facts(valuation.home, valuation.cells) + assumed.recorded}
        return {
            "value": value,
            "verdict": self._verdict(valuation, level),
            "difference": None if against is None else self._difference(value, against),
            "has_doubtful_entry": any(flag.code in _DOUBTFUL_ENTRY for flag in checks),
            "address": language.address(valuation.cells),
            "checks": language.flag_sentences(checks),
            "ask_for": self._ask_for(valuation),
            "facts": [stated[name] for name in self._layout.names if name in stated],
            "inferred": assumed.inferred,
            "recorded": assumed.recorded,
            "earlier_sales": self._earlier_sales(valuation),
            "drivers": self._drivers(valuation),
            "comparables": self._comparables(valuation),
            "comparables_notes": self._comparables_notes(valuation),
        }

    def _verdict(self, valuation: Valuation, level: float) -> Json:
        figures = valuation.figures
        value, low, high = figures["value"], figures["low"], figures["high"]
        return {
            "value": self._money.rounded(value),
            "low": self._money.rounded(low),
            "high": self._money.rounded(high),
            "place": (value - low) / (high - low) if high > low else 0.5,
            "confidence": figures["confidence"],
            "as_of": f"Valued as of {self._language.day(figures['as_of'])}." if figures["as_of"] else "",
            "meaning": f"The expected spread is ±{percent(figures['fsd'])}. {definitions(self._language, level).words}",
        }

    def _difference(self, value: float, against: float) -> str:
        """Between the two figures as they are shown. A change that rounding hides is given as a share alone."""
        shown, shown_before = map(self._money.stated, (value, against))
        if shown != shown_before:
            return (
                f"{self._money(shown - shown_before, signed=True)} ({percent(shown / shown_before - 1, signed=True)})"
            )
        share = percent(value / against - 1, signed=True)
        return "No change" if share == percent(0) else share

    def _ask_for(self, valuation: Valuation) -> Json | None:
        """The position has no one field, and is asked for by the map. A house number is no use without its street."""
        schema = self._language.pipeline.schema
        streets = schema.headers_of(Role.STREET)
        lacks_street = bool(streets) and valuation.cells.keys().isdisjoint(streets)
        for source in valuation.figures["ask_for"].split(SEPARATOR):
            if lacks_street and source in schema.headers_of(Role.HOUSE):
                return {"name": streets[0], "label": self._language.label(streets[0])}
            if source in self._layout.names:
                return {"name": source, "label": self._language.label(source)}
            if source == "coordinates":
                return {"name": POSITION, "label": "its exact place on the map"}
        return None

    def _earlier_sales(self, valuation: Valuation) -> list[Json]:
        return [
            {"label": self._language.day(day) if is_known(day) else "Undated", "text": self._money(price)}
            for day, price, _ in recorded_prices(self._model, valuation)
        ]

    def _drivers(self, valuation: Valuation) -> Json:
        language, money = self._language, self._language.fine_money
        walk = Walk.of(language, valuation)
        days = typical_home(self._model).days
        when = "" if days is None else language.calendar.month(days[0])
        steps = [
            {
                "label": label,
                "entry": self._entry(source, valuation),
                "amount": amount,
                "text": money(amount, signed=True),
            }
            for source, label, amount in walk.steps
        ]
        stated = self._money.stated(valuation.figures["value"])
        rounding = "" if walk.end == stated else f"stated as {self._money(stated)}"
        return {
            "typical": {"label": "A typical home", "entry": when, "text": money(walk.start)},
            "steps": steps,
            "total": {"label": "This home", "entry": rounding, "text": money(walk.end)},
        }

    def _entry(self, source: str, valuation: Valuation) -> str:
        """A home with a pin has a location, though a column of that name be blank."""
        text = self._language.entry(source, valuation.home, valuation.cells) if source else ""
        return "" if text == NOT_GIVEN else text

    def _comparables(self, valuation: Valuation) -> list[Json]:
        language = self._language
        rows = []
        for number, (sale, found) in enumerate(zip(valuation.sales, valuation.comparables, strict=True), 1):
            when = language.day(found["date"]) if found["date"] else ""
            where = "" if found["distance_m"] is None else f"{distance(found['distance_m'])} away"
            rows.append(
                {
                    "number": number,
                    "name": language.address(language.cells_of_sale(sale)) or self._reference(found["id"]),
                    "when_and_where": " · ".join(filter(None, [when, where])),
                    "price": self._money(found["price"]),
                    "adjusted_price": language.fine_money(found["adjusted_price"]),
                    "position": None if found["latitude"] is None else [found["latitude"], found["longitude"]],
                    "facts": self._main_facts(sale),
                }
            )
        return rows

    def _reference(self, name: str | None) -> str:
        return f"Row {name}" if self._model.sales.ids is None else name or ""

    def _main_facts(self, sale: int) -> list[Fact]:
        """Where the sales have no positions, a sale's district says where it is."""
        facts = {fact.source: fact for fact in self._language.facts_of_sale(sale)}
        names: Sequence[str] = [name for name in self._layout.main if name in facts][:MAX_COMPARABLE_FACTS]
        has_place = self._model.sales.position is not None or self._language.address(self._language.cells_of_sale(sale))
        districts = [] if has_place else [name for name in self._layout.place if name in facts]
        return [facts[name] for name in (*names, *districts)]

    def _comparables_notes(self, valuation: Valuation) -> list[Text]:
        """What the report says under its grid: which comparables are weak, and how they square with the value."""
        language = self._language
        if not valuation.comparables:
            return [Text(language.say("No recorded {sale} is like this home."))]
        notes = list(grid_warnings(language, valuation, grid_rows(language, valuation)))
        reconciliation = Reconciliation.of(self._model, valuation)
        if reconciliation is not None:
            notes.append(gap_text(language, valuation.figures["value"], reconciliation))
        return notes
