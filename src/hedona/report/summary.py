"""The summary that comes before the reports on several homes, with the doubtful ones first."""

import polars as pl

from hedona.report.data_line import data_line
from hedona.report.language import Language
from hedona.report.page import Chapter, Facts, Section, Text
from hedona.report.review import FLAGGED, home_list, homes_to_check, review_rank
from hedona.report.studies.portfolio import doubled_sentence, total_sentence
from hedona.studies.portfolio import Portfolio

# Beside all the doubtful homes, so many others are listed.
MAX_OTHERS = 100


def summary_chapter(values: pl.DataFrame, pages: int, language: Language, portfolio: Portfolio | None) -> Chapter:
    """`values` has a row for every home, with its name under `home`. The first `pages` are reported in full."""
    others = values.filter(review_rank() > FLAGGED)
    listed = others.head(max(MAX_OTHERS, pages))

    money, amounts = language.money, values["value"].drop_nulls()
    facts = [
        ("Homes valued", f"{len(amounts):,}"),
        (language.say("Total {value}"), money.short(float(amounts.sum()))),
        (language.say("Median {value}"), money.rounded(amounts.median())),
        ("To check", f"{len(values) - len(others):,}"),
    ]
    sentences = []
    if portfolio is not None:
        sentences += [total_sentence(portfolio, money.unit), doubled_sentence(portfolio)]
    if pages < len(values):
        sentences.append(
            f"Full reports follow for the first {pages}." if pages > 1 else "The first is reported in full."
        )
    words = " ".join(filter(None, sentences))

    rest = "" if len(listed) == len(others) else f"The first {len(listed)} of {len(others):,}. The totals cover all."
    sections = [
        Section("", [Facts(facts, headline=True), Text(words) if words else None]),
        homes_to_check(values, money, language.label),
        Section(
            "The homes" if len(others) == len(values) else "The other homes",
            [home_list(listed, money, language.label)],
            rest,
        ),
    ]
    data = language.data_line if portfolio is None else data_line(portfolio.facts)
    return Chapter("Valuation report", f"{len(values):,} homes", sections, data)
