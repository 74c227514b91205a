"""Which columns feed each of the green value paper's three modalities (its Table 1), and with which encoders."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from hedona.core.arrays import Array, Floats, Ints
from hedona.core.coordinates import to_cartesian
from hedona.core.errors import HedonaError
from hedona.core.homes import Homes, Kind, Tag
from hedona.encoders.weights import Weights
from hedona.learners.networks.estimator import fit_table, table_feed
from hedona.learners.networks.hardware import has_accelerator
from hedona.learners.networks.image_inputs import picture_columns
from hedona.learners.networks.table_inputs import Standardiser, only
from hedona.learners.networks.text_inputs import passages, text_columns
from hedona.learners.settings import names_in
from hedona.preprocessing.design_matrix import PICTURE_MODALITIES

MODALITIES = ("image", "text", "spatial")
CHINESE_BERT, MULTILINGUAL_BERT = "google-bert/bert-base-chinese", "google-bert/bert-base-multilingual-cased"
TUNED_LAYERS = 4
NO_DESCRIPTION = "no description"
_FROM_SATELLITES = re.compile(r"(ndvi|lst)(_|$)", re.IGNORECASE)
_HAN = re.compile("[\u4e00-\u9fff]")


def modality_of(homes: Homes, name: str) -> str:
    """The paper counts NDVI and LST as image, and certificates as text."""
    column = homes.columns[name]
    if column.modality in PICTURE_MODALITIES or (column.kind is Kind.NUMBER and _FROM_SATELLITES.match(name)):
        return "image"
    return "text" if column.modality == "text" or Tag.CERTIFICATE in column.tags else "spatial"


def by_modality(homes: Homes) -> dict[str, Homes]:
    """The homes' columns, parted among the modalities that they have."""
    filled = [name for name, column in homes.columns.items() if not column.missing.all()]
    usable = [name for name in filled if homes.columns[name].kind not in (Kind.EMBEDDING, Kind.DATE)]
    parts = {kind: [name for name in usable if modality_of(homes, name) == kind] for kind in MODALITIES}
    return {kind: only(homes, names) for kind, names in parts.items() if names}


def points_of(homes: Homes) -> Floats:
    return np.full((len(homes), 3), np.nan) if homes.position is None else to_cartesian(homes.position)


def bert_for(texts: Array) -> str:
    sample = "".join(text[:200] for text in texts[:: len(texts) // 500 + 1] if text)
    return CHINESE_BERT if len(_HAN.findall(sample)) > len(sample) / 3 else MULTILINGUAL_BERT


@dataclass(frozen=True)
class ImageLayout:
    indicators: Standardiser
    pictures: list[str]
    vit: Weights | None

    @classmethod
    def fit(cls, sales: Homes, vit: str) -> Self:
        pictures = picture_columns(sales)
        return cls(Standardiser.fit(sales, impute=False), pictures, Weights.pin(vit) if pictures else None)


@dataclass(frozen=True)
class TextLayout:
    """`certificates` has each scheme's count of levels. `claims` are the green themes found in the text."""

    claims: Standardiser
    certificates: dict[str, int]
    texts: list[str]
    placeholder: str | None
    bert: Weights | None

    @classmethod
    def fit(cls, sales: Homes, bert: str) -> Self:
        certificates = {name: len(column.levels) for name, column in sales.tagged(Tag.CERTIFICATE).items()}
        claims = Standardiser.fit(sales.without(certificates), impute=False)
        if not (names := text_columns(sales)):
            return cls(claims, certificates, [], None, None)
        texts = passages(sales, names)
        # The paper's placeholder means something only to a network that has met it.
        placeholder = NO_DESCRIPTION if None in texts else None
        return cls(claims, certificates, names, placeholder, Weights.pin(bert_for(texts) if bert == "auto" else bert))

    def levels(self, homes: Homes) -> Ints:
        """A column a scheme: 0 for no certificate, and the levels from 1."""
        levels = np.zeros((len(homes), len(self.certificates)), np.int64)
        for place, (name, count) in enumerate(self.certificates.items()):
            levels[:, place] = np.nan_to_num(np.rint(homes.columns[name].values).clip(0, count - 1) + 1)
        return levels


@dataclass(frozen=True)
class SpatialLayout:
    """`nodes` and `points` are the training sales' features and places. Their prices are no part of the graph."""

    table: Standardiser
    nodes: Floats
    points: Floats

    @classmethod
    def fit(cls, sales: Homes) -> Self:
        table = fit_table(sales)
        return cls(table, table_feed(table, sales), points_of(sales))


@dataclass(frozen=True)
class Layout:
    image: ImageLayout | None
    text: TextLayout | None
    spatial: SpatialLayout | None
    tuned_layers: int
    augment: bool

    @classmethod
    def fit(cls, sales: Homes, settings: Mapping[str, Any]) -> Self:
        """Tuning and augmentation run the encoders in every epoch, so without a GPU they are off unless asked for."""
        wanted = names_in(settings, "modalities", MODALITIES)
        parts = {kind: part for kind, part in by_modality(sales).items() if kind in wanted}
        if not parts:
            raise HedonaError(f"These sales have nothing for modalities={settings['modalities']}. Name others.")
        tuned, augment = settings["tuned_layers"], settings["augment"]
        return cls(
            ImageLayout.fit(parts["image"], settings["vit"]) if "image" in parts else None,
            TextLayout.fit(parts["text"], settings["bert"]) if "text" in parts else None,
            SpatialLayout.fit(parts["spatial"]) if "spatial" in parts else None,
            TUNED_LAYERS * has_accelerator() if tuned == "auto" else tuned,
            has_accelerator() if augment == "auto" else augment,
        )
