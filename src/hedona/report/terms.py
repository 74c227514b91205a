"""A line for each term of the trade that a chapter uses."""

import re
from collections.abc import Iterable

# Each term, the pattern that finds it in a chapter's words, and what it means.
_TERMS = (
    ("95% interval", r"95% interval", "Where the true figure probably lies, given how few prices there are to go by."),
    ("Bias", r"\bBias\b", "The median error with its sign. Above 0, the estimates are too high."),
    ("Median error", r"[Mm]edian error", "Half of the estimates miss the price by less than this."),
    (
        "Log MAE, MSE, RMSE",
        r"[Ll]og (?:MAE|R?MSE)",
        "Mean errors in log price. A log MAE of 0.10 is a miss of about 10%.",
    ),
    ("R²", r"R²", "The share of the differences in log price that the model accounts for."),
    ("Fold", r"\bfolds?\b", "A part of the prices that is set aside, to test a model that was fitted on the others."),
    ("Modality", r"[Mm]odality", "A kind of data, such as the home's facts, its location, its text or its photos."),
    ("COD", r"\bCOD\b", "How far the ratios of value to price scatter around their median, in percent."),
    ("PRD", r"\bPRD\b", "Above 1, cheap homes are valued higher for their prices than dear ones. Below 1, lower."),
    ("PRB", r"\bPRB\b", "How the ratio changes when value doubles. Below 0, dear homes are valued relatively low."),
    ("VEI", r"\bVEI\b", "The ratio of the dearest homes less that of the cheapest, in percent of the median."),
    ("Shapley value", r"Shapley", "One fact's fair share of the gap between a home's value and a typical home's."),
    ("Value tier", r"value tier", "The cheapest, the middle and the dearest third of the homes, by estimated value."),
    ("Market phase", r"market phase", "Whether prices were rising, flat or falling in the year around the sale."),
    ("NDVI", r"\bNDVI\b", "Greenery as a satellite sees it, from about 0 for bare ground to 1 for dense plants."),
    ("Green View Index", r"Green View Index", "The share of a street picture that is trees and other plants."),
    ("Heat", r"\bHeat within", "The ground's surface temperature, as a satellite measures it."),
    (
        "Double machine learning",
        r"double machine learning",
        "Both price and greenness are predicted from all else that is known. The premium is how what is left of "
        "the one goes with what is left of the other.",
    ),
    ("Variation left", r"Variation left", "How much of the attribute still differs between otherwise like homes."),
    ("Overlap", r"\bOverlap\b", "The share of homes that have look-alikes among both the greener and the less green."),
    ("Placebo", r"\bPlacebo\b", "The same test on an invented attribute. It passes if that shows no premium."),
    ("LTV", r"\bLTV\b", "Loan to value: a loan's balance over the value of its home."),
    ("Sales chasing", r"[Ss]ales chasing", "Setting sold homes' values from their prices, which flatters a study."),
)


def terms_in(texts: Iterable[str]) -> list[tuple[str, str]]:
    """The terms that these texts use, each with its meaning."""
    words = "\n".join(texts)
    return [(term, meaning) for term, pattern, meaning in _TERMS if re.search(pattern, words)]
