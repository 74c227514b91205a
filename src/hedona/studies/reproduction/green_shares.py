"""The green value paper's Tables 4 and 5: Shapley values under its names for features and modalities."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from hedona.core.homes import Homes, Kind, Tag
from hedona.learners.networks.green import GreenNet
from hedona.learners.networks.green_layout import is_certification, modality_of
from hedona.learners.refits import FoldRefits
from hedona.preprocessing.design_matrix import PICTURE_MODALITIES
from hedona.studies.explanation import explain_market
from hedona.studies.reproduction import published
from hedona.studies.reproduction.protocol import beside
from hedona.tables.roles.headers import meaning_of
from hedona.valuation.point_model import PointModel
from hedona.valuation.price_model import PriceModel

_ITEMS = {
    "gvi": "GVI",
    "ndvi(_.*)?": "NDVI",
    "lst(_.*)?": "LST",
    "green_energy": "energy-saving semantics",
    "green_water": "water resource utilisation",
    "green_materials": "material friendliness",
    "park_m|d(ist|istance)?_(to_)?park": "distance to park",
    "subway_m|d(ist|istance)?_(to_)?(subway|metro)": "distance to subway",
    "poi_per_km2|poi_density": "POI density",
    "road_km_per_km2|road_(network_)?density": "road network density",
}


def _item(sales: Homes, name: str) -> str | None:
    """The paper's name for a column, if it has one."""
    column = sales.columns[name]
    fits = {
        item: column.kind is Kind.NUMBER and re.fullmatch(pattern, name.lower()) for pattern, item in _ITEMS.items()
    } | {
        "ViT visual feature": column.modality in PICTURE_MODALITIES,
        "green certification level": is_certification(sales, name),
        "area": Tag.AREA in column.tags,
        "building age": meaning_of(name).concept == "built",
    }
    return next((item for item, applies in fits.items() if applies), None)


def _mean_gates(model: PointModel, homes: Homes) -> dict[str, float]:
    assert isinstance(model.learner, FoldRefits)
    assert isinstance(model.learner.whole, GreenNet)
    return {modality: float(gates.mean()) for modality, gates in model.learner.whole.gates(homes).items()}


def share_tables(
    sales: Homes, homes: Homes, settings: Mapping[str, Any], seeds: Sequence[int]
) -> dict[str, tuple[str, pl.DataFrame]]:
    """The network is fitted to `sales` with each seed. The first fit explains `homes`, and the rest test it."""
    model, *refits = (
        PriceModel.fit(sales, "green-net", seed=seed, settings=settings, screen=False, ranges=False) for seed in seeds
    )
    item_by_column = {name: _item(sales, name) for name in sales.columns}
    items = {name: item for name, item in item_by_column.items() if item}
    modalities = {source: modality_of(sales, names[0]) for source, names in sales.by_source(items).items()}
    found = explain_market(model, homes, refits=refits, sources=items, modalities=modalities, details=0).tables
    gates = pl.col("modality").replace_strict(_mean_gates(model, homes), default=None)
    tables = {
        "shares": (
            f"Table 4: Shapley values of {len(homes):,} test homes, in log price against the typical home",
            beside(found["shares"].drop("direction"), published.GREEN_TABLE_4, "source"),
        ),
        "modalities": (
            "Table 4 by modality. In the signed share, which is the paper's headline, opposite effects cancel",
            beside(found["modalities"].with_columns(mean_gate=gates), published.GREEN_MODALITIES, "modality"),
        ),
    }
    stems = {by: f"shares_by_{by}" for by in ("tier", "phase")}
    parts = [found[stem].rename({by: "segment"}) for by, stem in stems.items() if stem in found]
    if parts:
        wide = pl.concat(parts).pivot("modality", index=["segment", "homes"], values="share_pct")
        title = "Table 5: shares in % by value tier and market phase"
        tables["shares_by_segment"] = title, beside(wide, published.GREEN_TABLE_5, "segment")
    if refits:
        spread = found["stability"].filter(kind="modality")
        spread = spread.select(
            pl.col("name").alias("modality"),
            "mean_share_pct",
            relative_sd_pct=100 * pl.col("sd_pct") / pl.col("mean_share_pct"),
        )
        tables["stability"] = f"Shares over {len(seeds)} seeds", beside(spread, published.GREEN_STABILITY, "modality")
    return tables
