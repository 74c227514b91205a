"""Two screens of listings: green claims that outrun the evidence, and green homes offered below their value."""

import numpy as np
import polars as pl

from hedona.core.arrays import Floats
from hedona.core.homes import Homes, Kind
from hedona.studies.green.attributes import Attribute, describe, green_columns
from hedona.text.certificates import SCHEMES, scheme_of
from hedona.text.green_claims import Claim, find_claims
from hedona.valuation.price_model import Appraisal
from hedona.valuation.results import money, unvalued

POOR_PERCENTILE = 100 / 3
GREEN_PERCENTILE = 75
MIN_DISCOUNT = 0.05


def _percentiles(attribute: Attribute, sales: Homes, homes: Homes) -> Floats:
    """Where each home stands among the sales, from 0 to 100. Those that tie share the middle of their ranks."""
    market = attribute.steps(sales)
    own = attribute.steps(homes)
    market = np.sort(market[~np.isnan(market)])
    middle_rank = (np.searchsorted(market, own) + np.searchsorted(market, own, "right")) / 2
    return np.where(np.isnan(own), np.nan, 100 * middle_rank / len(market))


class GreenStanding:
    """What is recorded or measured of some homes, against the sales. Nothing in it comes from their text."""

    def __init__(self, sales: Homes, homes: Homes) -> None:
        columns = {name: sales.columns[name] for name in green_columns(sales)}
        known = [describe(name, column) for name, column in columns.items() if column.modality != "text"]
        self.certificates = [each for each in known if each.levels]
        unknown = np.full(len(homes), np.nan)
        self.certificate = _percentiles(self.certificates[0], sales, homes) if self.certificates else unknown
        self.grades = (
            self.certificates[0].spell(self.certificates[0].steps(homes)) if self.certificates else [None] * len(homes)
        )
        around = np.array([unknown, *(_percentiles(each, sales, homes) for each in known if each.scale_m)])
        counts = (~np.isnan(around)).sum(axis=0)
        self.surroundings = np.nansum(around, axis=0) / np.where(counts, counts, np.nan)

    @property
    def exists(self) -> bool:
        return not np.isnan(np.fmax(self.certificate, self.surroundings)).all()


def _overstated(claims: list[Claim], recorded: dict[tuple[str, ...], float]) -> str | None:
    """Only the first grade that a text states of a scheme is the present one."""
    stated = {claim.topic: claim.rank for claim in reversed(claims) if claim.rank is not None}
    for name, rank in stated.items():
        scheme = SCHEMES[name]
        grade = scheme.levels[int(rank)]
        # A plain "B" stands for the lowest B of a finer scale, so it overstates none of them.
        for own_levels, own in recorded.items():
            own_scheme = scheme_of(own_levels)
            is_energy_label = not (scheme.is_voluntary or own_scheme.is_voluntary)
            same_kind = is_energy_label or set(scheme.levels) <= set(own_levels)
            lowest = own_scheme.rank(f"{grade}-") if is_energy_label else own_scheme.rank(grade)
            if same_kind and (lowest or 0) > own:
                return f"the text states {grade}, and the record says {own_levels[int(own)]}"
    return None


def _unsupported(claims: list[Claim], certificate: float, surroundings: float) -> str | None:
    """Owning up to a poor grade is no claim to be green."""
    if all(claim.rank is not None for claim in claims):
        return None
    if certificate < POOR_PERCENTILE and not surroundings > 50:
        beside = "" if np.isnan(surroundings) else ", and surroundings below the median"
        return f"a certificate in the worst third{beside}"
    if np.isnan(certificate) and surroundings < POOR_PERCENTILE:
        return "no certificate, and surroundings in the least green third"
    return None


def greenwashing(homes: Homes, names: pl.DataFrame, standing: GreenStanding) -> pl.DataFrame | None:
    """None if there is no text, or nothing to hold it against. `names` has a row a home, and leads each row."""
    texts = [find_claims(column.values) for column in homes.of_kind(Kind.TEXT).values()]
    if not texts or not standing.exists:
        return None
    records = {each.levels: each.steps(homes) for each in standing.certificates}
    found = []
    for row, by_column in enumerate(zip(*texts, strict=True)):
        claims = [claim for each in by_column for claim in each]
        if not claims:
            continue
        percentiles = float(standing.certificate[row]), float(standing.surroundings[row])
        recorded = {levels: float(steps[row]) for levels, steps in records.items()}
        reason = _overstated(claims, recorded) or _unsupported(claims, *percentiles)
        if reason:
            phrases = "; ".join(dict.fromkeys(claim.phrase for claim in claims))
            found.append((row, phrases, standing.grades[row], *np.round(percentiles, 1).tolist(), reason))
    schema = {"row": int, "claims": str, "certificate": str}
    numbers = {"certificate_percentile": float, "surroundings_percentile": float}
    table = pl.DataFrame(found, {**schema, **numbers, "reason": str}, orient="row").fill_nan(None)
    return names[table["row"]].hstack(table.drop("row"))


def bargains(homes: Homes, names: pl.DataFrame, appraisal: Appraisal, standing: GreenStanding) -> pl.DataFrame | None:
    """The greenest quarter, by certificate or else by surroundings, that ask clearly less than their value."""
    percentile = np.where(np.isnan(standing.certificate), standing.surroundings, standing.certificate)
    if homes.prices is None or not standing.exists:
        return None
    value, low, high = money(np.exp([appraisal.log_value, appraisal.log_low, appraisal.log_high]))
    discount = 1 - homes.prices / value
    # A discount within the model's usual error for the home is no evidence of one.
    is_cheap = discount >= np.maximum(-np.expm1(-appraisal.deviation), MIN_DISCOUNT)
    table = pl.DataFrame(
        {"price": homes.prices, "value": value, "low": low, "high": high, "discount_pct": (100 * discount).round(1)}
        | {"below_range": homes.prices < low, "certificate": pl.Series(standing.grades, dtype=pl.String)}
        | {"green_percentile": percentile.round(1)}
    )
    found = names.hstack(table).filter(is_cheap & (percentile >= GREEN_PERCENTILE) & ~unvalued(homes))
    return found.sort("discount_pct", descending=True, maintain_order=True)
