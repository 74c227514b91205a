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
from hedona.learners.networks.branches import HEAD_WIDTHS
from hedona.learners.networks.frozen import FrozenLayout
from hedona.learners.networks.hardware import has_accelerator
from hedona.learners.networks.image_inputs import MAX_PICTURES, picture_columns
from hedona.learners.networks.settings import COMPACT
from hedona.learners.networks.table_inputs import Standardiser, fit_table, only, table_feed
from hedona.learners.networks.text_inputs import passages, text_columns
from hedona.learners.settings import names_in
from hedona.preprocessing.design_matrix import PICTURE_MODALITIES
from hedona.tables.parsing.units import words_of
from hedona.text.tokeniser import Tokeniser

MODALITIES = ("image", "text", "spatial")
CHINESE_BERT = "google-bert/bert-base-chinese"
MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"
NO_DESCRIPTION = "no description"

# The paper's sizes.
TUNED_LAYERS = 4
POOLED_WIDTH = 256
CERTIFICATE_WIDTH = 16
GRAPH_WIDTH = 256
HEADS = 8
WIDTH_A_HEAD = 64
GATE_WIDTHS = (256, 512)
# The compact recipe's, for a few thousand sales.
COMPACT_GRAPH_WIDTH = 64
COMPACT_WIDTH_A_HEAD = 8
COMPACT_GATE_WIDTHS = (32,)
COMPACT_HEAD_WIDTHS = (128,)
# Without a cap, the edges of a dense city grow with the square of its sales.
MAX_NEIGHBOURS = 512

# The starts of a few hundred texts tell their script. Digits and Latin names make up much of a Chinese listing.
_TEXTS_SAMPLED = 500
_CHARACTERS_SAMPLED = 200
_MIN_HAN_SHARE = 1 / 3
_FROM_IMAGERY = re.compile(r"\b(?:gvi|ndvi|lst)\b|green view|surface temp|绿视率|植被指数|地表温度")
_CERTIFICATION = re.compile(r"certif|zertifi|\b(?:leed|breeam|green label)\b|认证|绿色建筑")
_HAN = re.compile("[\u4e00-\u9fff]")


def modality_of(homes: Homes, name: str) -> str:
    """The paper's modality for a column. It counts GVI, NDVI and LST as image, and certificates as text.

    The grades of a scheme that Hedona does not know have no order, so they are a category, known by its name.
    """
    column = homes.columns[name]
    if column.modality in PICTURE_MODALITIES or (column.kind is Kind.NUMBER and _FROM_IMAGERY.search(words_of(name))):
        return "image"
    return "text" if column.modality == "text" or is_certification(homes, name) else "spatial"


def is_certification(homes: Homes, name: str) -> bool:
    """Whether a column is the certification of equation 10."""
    column = homes.columns[name]
    is_named_so = column.kind is Kind.CATEGORY and _CERTIFICATION.search(words_of(name)) is not None
    return is_named_so or Tag.CERTIFICATE in column.tags


def by_modality(homes: Homes) -> dict[str, Homes]:
    """The homes' columns, parted among the modalities that they have."""
    filled = [name for name, column in homes.columns.items() if not column.missing.all()]
    usable = [name for name in filled if homes.columns[name].kind is not Kind.DATE]
    parts = {kind: [name for name in usable if modality_of(homes, name) == kind] for kind in MODALITIES}
    return {kind: only(homes, names) for kind, names in parts.items() if names}


def points_of(homes: Homes) -> Floats:
    """Each home's place in metres from the Earth's centre, NaN where unknown."""
    return np.full((len(homes), 3), np.nan) if homes.position is None else to_cartesian(homes.position)


def bert_for(texts: Array) -> str:
    """The paper's BERT for Chinese text, and the multilingual one for any other."""
    step = len(texts) // _TEXTS_SAMPLED + 1
    sample = "".join(text[:_CHARACTERS_SAMPLED] for text in texts[::step] if text)
    is_chinese = len(_HAN.findall(sample)) > _MIN_HAN_SHARE * len(sample)
    return CHINESE_BERT if is_chinese else MULTILINGUAL_BERT


def _tuned_layers(settings: Mapping[str, Any]) -> int:
    """Tuning runs the encoders in every epoch, so without a GPU it is off unless asked for."""
    if settings["tuned_layers"] == "auto":
        return TUNED_LAYERS if has_accelerator() else 0
    return int(settings["tuned_layers"])


@dataclass(frozen=True)
class VitLayout:
    """The columns of pictures that ViT looks at, and how."""

    columns: list[str]
    weights: Weights
    tuned_layers: int
    side: int
    max_pictures: int
    augment: bool
    width: int

    @classmethod
    def fit(cls, sales: Homes, settings: Mapping[str, Any]) -> Self:
        # Augmentation, too, runs the encoder in every epoch.
        augment = has_accelerator() if settings["augment"] == "auto" else settings["augment"]
        return cls(
            columns=picture_columns(sales),
            weights=Weights.pin(settings["vit"]),
            tuned_layers=_tuned_layers(settings),
            side=settings["side"],
            max_pictures=MAX_PICTURES,
            augment=augment,
            width=POOLED_WIDTH,
        )


@dataclass(frozen=True)
class ImageLayout:
    """The image modality: indicators such as GVI, NDVI and LST, and any pictures."""

    indicators: Standardiser
    vit: VitLayout | None
    frozen: FrozenLayout | None = None

    @classmethod
    def fit(cls, sales: Homes, settings: Mapping[str, Any]) -> Self:
        indicators = Standardiser.fit(sales, impute=False)
        if settings["recipe"] == COMPACT:
            return cls(indicators, None, FrozenLayout.fit(sales, settings["noise"]))
        return cls(indicators, VitLayout.fit(sales, settings) if picture_columns(sales) else None)


@dataclass(frozen=True)
class BertLayout:
    """The text columns that BERT reads, and how. `tokeniser` only cleans them, since BERT splits text itself."""

    columns: list[str]
    tokeniser: Tokeniser
    placeholder: str | None
    weights: Weights
    tuned_layers: int
    max_tokens: int
    width: int

    @classmethod
    def fit(cls, sales: Homes, settings: Mapping[str, Any]) -> Self:
        columns = text_columns(sales)
        tokeniser = Tokeniser.default()
        texts = passages(sales, columns, tokeniser)
        name = bert_for(texts) if settings["bert"] == "auto" else settings["bert"]
        return cls(
            columns=columns,
            tokeniser=tokeniser,
            # The paper's placeholder means something only to a network that has met it.
            placeholder=NO_DESCRIPTION if None in texts else None,
            weights=Weights.pin(name),
            tuned_layers=_tuned_layers(settings),
            max_tokens=settings["tokens"],
            width=POOLED_WIDTH,
        )

    def passages(self, homes: Homes) -> Array:
        """Each home's text, or the placeholder."""
        return passages(homes, self.columns, self.tokeniser, self.placeholder)


@dataclass(frozen=True)
class TextLayout:
    """The text modality: the green themes that a text claims, each certificate's count of levels, and any text."""

    claims: Standardiser
    certificates: dict[str, int]
    certificate_width: int
    bert: BertLayout | None
    frozen: FrozenLayout | None = None

    @classmethod
    def fit(cls, sales: Homes, settings: Mapping[str, Any]) -> Self:
        certificates = {name: len(column.levels) for name, column in sales.tagged(Tag.CERTIFICATE).items()}
        claims = Standardiser.fit(sales.without(certificates), impute=False)
        if settings["recipe"] == COMPACT:
            return cls(claims, certificates, CERTIFICATE_WIDTH, None, FrozenLayout.fit(sales, settings["noise"]))
        bert = BertLayout.fit(sales, settings) if text_columns(sales) else None
        return cls(claims, certificates, CERTIFICATE_WIDTH, bert)

    def levels(self, homes: Homes) -> Ints:
        """A column a scheme: 0 for no certificate, and the levels from 1."""
        levels = np.zeros((len(homes), len(self.certificates)), np.int64)
        for place, (name, count) in enumerate(self.certificates.items()):
            ranks = np.rint(homes.columns[name].values).clip(0, count - 1)
            levels[:, place] = np.where(np.isnan(ranks), 0, ranks + 1)
        return levels


@dataclass(frozen=True)
class SpatialLayout:
    """The spatial modality. `nodes` and `points` are the training sales' features and places, without their prices."""

    table: Standardiser
    nodes: Floats
    points: Floats
    radius_m: float
    max_neighbours: int
    self_loops: str
    width: int

    @classmethod
    def fit(cls, sales: Homes, settings: Mapping[str, Any]) -> Self:
        compact = settings["recipe"] == COMPACT
        table = fit_table(sales, compact)
        return cls(
            table=table,
            nodes=table_feed(table, sales),
            points=points_of(sales),
            radius_m=settings["radius_m"],
            max_neighbours=MAX_NEIGHBOURS,
            self_loops=settings["self_loops"],
            width=COMPACT_GRAPH_WIDTH if compact else GRAPH_WIDTH,
        )


@dataclass(frozen=True)
class FusionLayout:
    """How the modalities are joined: attention among them, and a gate that weighs them."""

    width: int
    attention: bool
    heads: int
    gating: bool
    gate_widths: list[int]
    temperature: float


@dataclass(frozen=True)
class GreenLayout:
    """The green value network's inputs and layers."""

    image: ImageLayout | None
    text: TextLayout | None
    spatial: SpatialLayout | None
    fusion: FusionLayout
    head_widths: list[int]

    @classmethod
    def fit(cls, sales: Homes, settings: Mapping[str, Any]) -> Self:
        wanted = names_in(settings, "modalities", MODALITIES)
        parts = {kind: part for kind, part in by_modality(sales).items() if kind in wanted}
        if not parts:
            raise HedonaError(f"These sales have nothing for modalities={settings['modalities']}. Name others.")
        compact = settings["recipe"] == COMPACT
        fusion = FusionLayout(
            width=HEADS * (COMPACT_WIDTH_A_HEAD if compact else WIDTH_A_HEAD),
            attention=settings["attention"],
            heads=HEADS,
            gating=settings["gating"],
            gate_widths=list(COMPACT_GATE_WIDTHS if compact else GATE_WIDTHS),
            temperature=settings["temperature"],
        )
        return cls(
            image=ImageLayout.fit(parts["image"], settings) if "image" in parts else None,
            text=TextLayout.fit(parts["text"], settings) if "text" in parts else None,
            spatial=SpatialLayout.fit(parts["spatial"], settings) if "spatial" in parts else None,
            fusion=fusion,
            head_widths=list(COMPACT_HEAD_WIDTHS if compact else HEAD_WIDTHS),
        )
