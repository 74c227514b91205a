"""What an attribute's premium is adjusted for, and what has to stay out of that."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Floats
from hedona.core.homes import DATE, Column, Homes, Kind, Tag
from hedona.preprocessing.attributes import Attributes, category_codes, common_levels
from hedona.preprocessing.scaling import RankScaler
from hedona.studies.green.areas import Areas
from hedona.studies.green.attributes import ENERGY_USE, Attribute, is_certificate, is_green, is_of_place, says
from hedona.tables.roles.headers import hints, meaning_of
from hedona.text.sentence_splitting import without_green_sentences
from hedona.text.tfidf import Vocabulary

RESTATING_CORRELATION = 0.9
MIN_TO_COMPARE = 30
MAX_LEVELS = 40
MAX_TERMS = 400
TOPICS = 24
DISTRICTS = 32
BENDS = np.array([-1.0, 0.0, 1.0], np.float32)
DATE_BENDS = np.linspace(-1.75, 1.75, 11, dtype=np.float32)
_AGE = r"\b(?:age|alter|eta|edad|vintage|era|period|epoch\w*|new)\b|neubau|房龄|楼龄"
_BUILT = r"\b(?:bouwjaar|byggear|byggar|construction|costruzione|construccion)\b|年代"
_CONDITION = r"\b(?:condition|cond|onderhoud|staat|renovat\w*|refurbish\w*)\b|zustand|装修"
MAX_SHARE_UNKNOWN = 0.5


def _ranks(values: Floats) -> Floats:
    return pl.Series(values).rank().to_numpy()


def _tracks(column: Column, steps: Floats) -> bool:
    """Whether a column all but fixes the attribute's rank."""
    known = ~column.missing & ~np.isnan(steps)
    if known.sum() < MIN_TO_COMPARE or column.kind not in (Kind.NUMBER, Kind.CATEGORY):
        return False
    own = RankScaler.fit(steps[known]).transform(steps[known])
    other = column.values[known]
    if column.kind is Kind.NUMBER:
        other = RankScaler.fit(other).transform(other)
    else:
        codes = category_codes(other, common_levels(other))
        if codes.max() >= len(codes) / 10:
            return False
        other = (np.bincount(codes, own) / np.bincount(codes))[codes]
    return bool(np.ptp(own) and np.ptp(other) and abs(np.corrcoef(own, other)[0, 1]) >= RESTATING_CORRELATION)


def _may_tell_age(name: str, column: Column) -> bool:
    return Tag.BUILT in column.tags or hints(name, "year") or says(name, _AGE)


def _tells_age(name: str, column: Column) -> bool:
    """The year of a renovation or of a sale is no age."""
    is_named = hints(name, "built") or meaning_of(name).concept == "built" or says(name, f"{_AGE}|{_BUILT}")
    return column.modality == "attributes" and (Tag.BUILT in column.tags or is_named)


def _tells_condition(name: str, column: Column) -> bool:
    if column.modality == "photos":
        return True
    is_named = meaning_of(name).concept == "condition" or says(name, _CONDITION)
    return column.modality == "attributes" and Tag.DEAL not in column.tags and (Tag.GRADE in column.tags or is_named)


def not_controlled(controls: Homes) -> list[str]:
    """Which of age and condition no column records for most sales. Both go with a rating, and both move the price."""
    known = {name: column for name, column in controls.columns.items() if column.missing.mean() <= MAX_SHARE_UNKNOWN}
    tests = {"age": _tells_age, "condition": _tells_condition}
    return [cause for cause, tells in tests.items() if not any(tells(name, each) for name, each in known.items())]


def _restates(name: str, column: Column, attribute: Attribute, sales: Homes) -> bool:
    own = sales.columns[attribute.name]
    if column.kind not in (Kind.NUMBER, Kind.CATEGORY):
        return False
    if attribute.scale_m is not None:
        if is_green(attribute.name, own) and is_green(name, column) and is_of_place(name, column):
            return True
    elif own.modality != "text" and (is_certificate(own) or says(attribute.name, ENERGY_USE)):
        of_the_text = column.modality == "text" and is_green(name, column)
        if is_certificate(column) or of_the_text or (says(name, ENERGY_USE) and column.modality != "time"):
            return True
    # Age, size and place are why greener homes differ, however closely they track the attribute.
    is_cause = column.modality in ("location", "time") or Tag.AREA in column.tags or _may_tell_age(name, column)
    return not is_cause and _tracks(column, attribute.steps(sales))


def kept_out(sales: Homes, attribute: Attribute, insisted: Collection[str] = ()) -> list[str]:
    """Columns that say the attribute again, and for a fact of place, local prices, which hold its premium."""
    return [
        name
        for name, column in sales.columns.items()
        if name != attribute.name
        and name not in insisted
        and (
            _restates(name, column, attribute, sales)
            or (attribute.scale_m is not None and column.modality != "time" and hints(name, "price"))
        )
    ]


def _topics(texts: Array) -> Floats:
    """The main ways in which the texts differ, leaving aside their green claims."""
    texts = without_green_sentences(texts)
    present = (Vocabulary.fit(texts).weigh(texts)[:, :MAX_TERMS] > 0).astype(np.float32)
    mean = np.asarray(present.sum(axis=0)) / len(texts)
    variances, directions = np.linalg.eigh((present.T @ present).toarray() / len(texts) - np.outer(mean, mean))
    leading = np.flatnonzero(variances > 1e-4)[-TOPICS:]
    return np.asarray(present @ (directions[:, leading] / np.sqrt(variances[leading])))


def with_topics(sales: Homes) -> Homes:
    """The sales with each text replaced by its topics, which serve every attribute."""
    texts = sales.of_kind(Kind.TEXT)
    topics = {name: _topics(column.values) for name, column in texts.items()}
    topics = {name: found for name, found in topics.items() if found.shape[1]}
    rest = sales.without([*texts, *sales.of_kind(Kind.EMBEDDING), *sales.of_kind(Kind.PICTURES)])
    return rest.with_columns({name: Column(Kind.EMBEDDING, found, "text") for name, found in topics.items()})


@dataclass(frozen=True)
class Controls:
    """Three forms of the same columns.

    `plain` is what a hedonic regression takes. `curves` adds bends, and is taken within areas.
    `features` is for trees, and starts with `categories` columns of codes. `sources` has the user's name for each of
    the curves.
    """

    plain: Floats
    curves: Floats
    features: Floats
    categories: int
    sources: Array

    @classmethod
    def of(cls, sales: Homes, areas: Areas, coarse: bool) -> Self:
        """From `with_topics` of the sales. If `coarse`, no column tells places apart within an area."""
        if coarse:
            sales = sales.without(sales.of_modality("location"))
        attributes = Attributes.fit(sales, MAX_LEVELS, least_count=5)
        numbers = {name: sales.columns[name].values for name in (*attributes.numbers, DATE) if name in sales.columns}
        scores = np.empty((len(sales), len(numbers)), np.float32)
        for place, values in enumerate(numbers.values()):
            scores[:, place] = RankScaler.fit(values).transform(values)
        codes = attributes.code_matrix(sales)
        filled = np.nan_to_num(scores)
        missing = np.isnan(scores)
        gappy = np.asarray(missing.any(axis=0))
        linear: list[Array] = [filled, missing[:, gappy], attributes.one_hot(codes)]
        bends = {
            name: np.maximum(score[:, None] - (DATE_BENDS if name == DATE else BENDS), 0)
            for name, score in zip(numbers, filled.T, strict=True)
            if len(np.unique(score)) > 3
        }
        topics = {name: column.values for name, column in sales.of_kind(Kind.EMBEDDING).items()}
        names = [*numbers, *compress(numbers, gappy)]
        names += [name for name, levels in attributes.levels.items() for _ in levels]
        names += [name for name, block in (bends | topics).items() for _ in block.T]
        places = [] if areas.plane is None else [areas.means(axis)[:, None] for axis in areas.plane.T]
        # Areas are numbered in the order of their cutting, so a run of them lies together.
        districts = areas.labels * DISTRICTS // areas.count * areas.absorbed
        constant = np.ones((len(sales), 1))
        return cls(
            plain=np.hstack([constant, *linear, districts[:, None] == np.arange(1, DISTRICTS)], dtype=np.float32),
            curves=areas.within(np.hstack([constant, *linear, *bends.values(), *topics.values()], dtype=np.float32)),
            features=np.hstack([codes, scores, *topics.values(), *places], dtype=np.float32),
            categories=codes.shape[1],
            sources=np.array([None, *(sales.source_of(name).removeprefix("@") for name in names)], object),
        )
