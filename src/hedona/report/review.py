"""The order in which homes deserve a valuer's review, and the list of those that need one."""

import re

import polars as pl

from hedona.core.flags import SEPARATOR, WORDINGS
from hedona.report.formatting import BLANK, Money, Naming, label, percent
from hedona.report.page import Section, Table

LOW_CONFIDENCE, FLAGGED, MEDIUM_CONFIDENCE, HIGH_CONFIDENCE = 1, 2, 3, 4
TO_CHECK = "Homes to check"
_PLAIN_PHRASES = {wording.phrase for wording in WORDINGS.values()}
# For each phrase that names a column: the words before it, the column, and the words after.
_FORMS = [
    re.compile("({})(.+)({})".format(*map(re.escape, phrase.split("{column}"))))
    for phrase in sorted(_PLAIN_PHRASES)
    if "{column}" in phrase
]
_AMOUNTS = {"value": "Estimate", "low": "Low", "high": "High"}


def review_rank() -> pl.Expr:
    """From the columns `confidence` and `flags`. A home without a value ranks with those of low confidence."""
    confidence = pl.col("confidence").fill_null("low")
    doubtful = pl.when(confidence == "low").then(LOW_CONFIDENCE).when(pl.col("flags") != "").then(FLAGGED)
    return doubtful.when(confidence == "medium").then(MEDIUM_CONFIDENCE).otherwise(HIGH_CONFIDENCE)


def _readable(flags: str, name: Naming) -> str:
    """The `flags` column with labels in place of headers."""
    phrases = []
    for phrase in filter(None, flags.split(SEPARATOR)):
        found = (
            None if phrase in _PLAIN_PHRASES else next(filter(None, (form.fullmatch(phrase) for form in _FORMS)), None)
        )
        phrases.append(phrase if found is None else f"{found[1]}{name(found[2])}{found[3]}")
    return SEPARATOR.join(phrases)


def home_list(homes: pl.DataFrame, money: Money, name: Naming) -> Table | None:
    """A row for each valuation, with its name under `home`. Either all of them are doubtful, or none is."""
    if homes.is_empty():
        return None
    columns = {
        "Home": homes["home"].fill_null(BLANK).to_list(),
        "Confidence": [label(grade or "no value") for grade in homes["confidence"]],
    }
    ranks = homes.select(review_rank()).to_series()
    if (ranks <= FLAGGED).any():
        columns["Why"] = [_readable(flags, name) or "a wide range" for flags in homes["flags"]]
    text_columns = len(columns)
    columns |= {title: list(map(money.rounded, homes[key])) for key, title in _AMOUNTS.items()}
    if "ltv" in homes.columns:
        columns["LTV"] = [percent(ltv, 0) for ltv in homes["ltv"]]
    alerts = [(row, 1) for row in (ranks == LOW_CONFIDENCE).arg_true()]
    rows = list(zip(*columns.values(), strict=True))
    return Table("", list(columns), rows, text_columns=text_columns, wide=True, alerts=alerts)


def homes_to_check(values: pl.DataFrame, money: Money, name: Naming) -> Section:
    """Every home that has no value, low confidence or a flag, the most doubtful first."""
    doubtful = values.filter(review_rank() <= FLAGGED).sort(review_rank(), -pl.col("fsd"), maintain_order=True)
    low = len(doubtful.filter(review_rank() == LOW_CONFIDENCE))
    counts = {"with low confidence or no value": low, "with a flag": len(doubtful) - low}
    parts = ", then ".join(f"{count:,} {why}" for why, count in counts.items() if count)
    return Section(TO_CHECK, [home_list(doubtful, money, name)], f"All are listed: {parts}.")
