"""The report on a home."""

import base64
import io
from collections.abc import Iterator

import numpy as np

from hedona.core.homes import Homes, Kind, Tag
from hedona.pictures.decoding import open_picture
from hedona.report.comparables import comparables_section
from hedona.report.drivers import drivers_section, history_section
from hedona.report.formatting import Money, number, percent, sales_period
from hedona.report.green_profile import green_section
from hedona.report.language import Language, plain_text
from hedona.report.page import Block, Chapter, Facts, Pictures, Points, Section, Signature, Text, Verdict
from hedona.studies.green.what_if import Retrofit
from hedona.valuation.terms import Terms
from hedona.valuation.valuations import HIGH_CONFIDENCE_FSD, LOW_CONFIDENCE_FSD, Valuation
from hedona.valuation.valuer import Valuer

MAX_CHARACTERS = 1500
_PICTURES = {"photos": ("Photo", 9), "aerial": ("From the air", 1), "street": ("The street", 2)}
_THUMBNAIL = 480


def _home_name(language: Language, valuation: Valuation) -> str:
    home = valuation.home
    by_id = f"Home in row {home.rows[0] + 1}" if home.ids is None or home.ids[0] is None else f"Home {home.ids[0]}"
    return language.address(valuation.cells) or by_id


def _verdict(language: Language, valuation: Valuation, level: float) -> Verdict:
    figures, money = valuation.figures, language.money
    value, low, high = figures["value"], figures["low"], figures["high"]
    facts = [("Valued as of", language.day(figures["as_of"]))] if figures["as_of"] else []
    facts.append(("Expected spread (FSD)", "±" + percent(figures["fsd"])))
    for area in valuation.home.tagged(Tag.AREA).values():
        if area.values[0] > 0 and area.unit:
            rate = value / area.values[0]
            facts.append((f"Per {area.unit}", Money.of(rate, money.unit).rounded(rate)))
    if language.address(valuation.cells) and language.reference(valuation.cells):
        facts.append(("Reference", language.reference(valuation.cells)))
    return Verdict(
        title=f"{language.say('Estimated {value}')} {language.per_period}".strip(),
        value=money.rounded(value),
        low=money.rounded(low),
        high=money.rounded(high),
        place=(value - low) / (high - low) if high > low else 0.5,
        level=f"{100 * level:g}%",
        confidence=figures["confidence"],
        facts=facts,
    )


def definitions(language: Language, level: float) -> Text:
    words = (
        f"Of 100 homes like this one, about {100 * level:g} would fetch a {{price}} inside the range, and about 68 one "
        "within the expected spread of the estimate. Confidence is high where that spread is at most "
        f"{HIGH_CONFIDENCE_FSD:.0%} and there is no point to check. It is low where the spread is over "
        f"{LOW_CONFIDENCE_FSD:.0%} or the {{sales}} do not cover such a home, and medium otherwise."
    )
    return Text(language.say(words), "note")


def _thumbnail(path: str) -> str:
    """Encoding it afresh also leaves behind the camera's position and other metadata."""
    picture, jpeg = open_picture(path, _THUMBNAIL), io.BytesIO()
    picture.thumbnail((_THUMBNAIL, _THUMBNAIL))
    picture.info.clear()
    picture.save(jpeg, "JPEG", quality=80)
    return base64.b64encode(jpeg.getvalue()).decode()


def _pictures(home: Homes) -> Pictures | None:
    pictures = [
        (f"{caption} {place}" if kind == "photos" else caption, _thumbnail(path))
        for kind, (caption, most) in _PICTURES.items()
        if f"@{kind}" in home.of_kind(Kind.PICTURES)
        for place, path in enumerate(sorted(home.columns[f"@{kind}"].values[0] or ())[:most], 1)
    ]
    return Pictures(pictures) if pictures else None


def _particulars(language: Language, valuation: Valuation) -> Iterator[Block | None]:
    home = valuation.home
    yield _pictures(home)
    given = language.facts(home, valuation.cells)
    pairs = [(fact.label, fact.text) for fact in given]
    if home.position is not None and np.isfinite(home.position).all():
        pairs.append(("Position", ", ".join(number(angle, 5) for angle in home.position[0])))
    yield Facts(pairs)
    if valuation.subject is not None:
        told = {fact.source for fact in given}
        recorded = [fact for fact in language.facts(valuation.subject.homes, {}) if fact.source not in told]
        if recorded:
            yield Text(language.say("These were not given, and are taken from the home's own {sale}."), "note")
            yield Facts([(fact.label, fact.text) for fact in recorded])
    for name, column in home.of_kind(Kind.TEXT).items():
        if text := plain_text(column.values[0] or ""):
            yield Text(f"{language.label(name)}: {text[:MAX_CHARACTERS]}{'…' * (len(text) > MAX_CHARACTERS)}", "quote")


def _basis(valuer: Valuer, language: Language) -> Section:
    accuracy, period = valuer.accuracy, sales_period(language.sales)
    when = f" ({period})" if period else ""
    words = (
        f"This is a statistical estimate from {accuracy['sales']:,} recorded {{price}}s{when}, "
        f"made without an inspection. On homes that it had not seen, the model's median error was "
        f"{percent(accuracy['mdape'])}, and {percent(accuracy['ppe10'], 0)} of its estimates were within 10% of the "
        "{price}. The range is set from those errors. The estimate and its range are rounded to three figures."
    )
    return Section("Basis of this valuation", [Text(language.say(words)), Signature()])


def home_chapter(
    valuer: Valuer, language: Language, valuation: Valuation, terms: Terms, retrofit: Retrofit | None
) -> Chapter:
    model = valuer.model
    notes = language.flag_sentences(valuation.flags)
    sections: list[Section | None] = [Section("No value", [Points(notes)])]
    if valuation.figures["value"] is not None:
        sections = [
            Section("", [_verdict(language, valuation, terms.level), definitions(language, terms.level)]),
            Section("Points to check", [Points(notes)]) if notes else None,
            Section("The home", list(_particulars(language, valuation))),
            history_section(model, language, valuation, blind=terms.blind),
            drivers_section(model, language, valuation),
            comparables_section(model, language, valuation),
            green_section(model, language, valuation, retrofit),
            _basis(valuer, language),
        ]
    name = _home_name(language, valuation)
    return Chapter("Valuation report", name, [section for section in sections if section], language.data_line)
