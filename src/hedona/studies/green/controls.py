"""What an attribute's premium is adjusted for, and what has to stay out of that."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Floats
from hedona.core.homes import DATE, Column, Homes, Kind, Tag
from hedona.preprocessing.attributes import Attributes, category_codes, common_levels
from hedona.preprocessing.scaling import RankScaler
from hedona.studies.green.areas import Areas
from hedona.studies.green.attributes import ENERGY_USE, Attribute, is_green, is_of_place, says
from hedona.tables.roles.headers import hints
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


def _restates(name: str, column: Column, attribute: Attribute, sales: Homes) -> bool:
    own = sales.columns[attribute.name]
    if column.kind not in (Kind.NUMBER, Kind.CATEGORY):
        return False
    if attribute.scale_m is not None:
        if is_green(attribute.name, own) and is_green(name, column) and is_of_place(name, column):
            return True
    elif own.modality != "text" and (attribute.levels or says(attribute.name, ENERGY_USE)):
        of_the_text = column.modality == "text" and is_green(name, column)
        if column.levels or of_the_text or (says(name, ENERGY_USE) and column.modality != "time"):
            return True
    # Age, size and place are why greener homes differ, however closely they track the attribute.
    is_cause = (
        column.modality in ("location", "time") or Tag.AREA in column.tags or hints(name, "year") or says(name, _AGE)
    )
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
    `features` is for trees, and starts with `categories` columns of codes.
    """

    plain: Floats
    curves: Floats
    features: Floats
    categories: int

    @classmethod
    def of(cls, sales: Homes, areas: Areas, coarse: bool) -> Self:
        """From `with_topics` of the sales. If `coarse`, nothing tells places apart within an area."""
        if coarse and areas.absorbed:
            sales = sales.without(sales.of_modality("location"))
        attributes = Attributes.fit(sales, MAX_LEVELS, least_count=5)
        numbers = {name: sales.columns[name].values for name in (*attributes.numbers, DATE) if name in sales.columns}
        scores = np.empty((len(sales), len(numbers)), np.float32)
        for place, values in enumerate(numbers.values()):
            scores[:, place] = RankScaler.fit(values).transform(values)
        codes = attributes.code_matrix(sales)
        filled = np.nan_to_num(scores)
        missing = np.isnan(scores)
        linear: list[Array] = [
            np.ones((len(sales), 1)),
            filled,
            missing[:, missing.any(axis=0)],
            attributes.one_hot(codes),
        ]
        bends = [
            np.maximum(score[:, None] - (DATE_BENDS if name == DATE else BENDS), 0)
            for name, score in zip(numbers, filled.T, strict=True)
            if len(np.unique(score)) > 3
        ]
        topics = [column.values for column in sales.of_kind(Kind.EMBEDDING).values()]
        places = [] if areas.plane is None else [areas.means(axis)[:, None] for axis in areas.plane.T]
        # Areas are numbered in the order of their cutting, so a run of them lies together.
        districts = areas.labels * DISTRICTS // (areas.labels.max() + 1) * areas.absorbed
        return cls(
            np.hstack([*linear, districts[:, None] == np.arange(1, DISTRICTS)], dtype=np.float32),
            areas.within(np.hstack([*linear, *bends, *topics], dtype=np.float32)),
            np.hstack([codes, scores, *topics, *places], dtype=np.float32),
            codes.shape[1],
        )
