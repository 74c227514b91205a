"""What the page and other clients are told about the model."""

import re
from dataclasses import asdict, dataclass
from typing import Any, Self
from urllib.parse import urlsplit

import numpy as np

from hedona.core.errors import HedonaError
from hedona.core.homes import Homes, Kind
from hedona.core.spelling import spell
from hedona.core.version import VERSION
from hedona.preprocessing.attributes import common_levels
from hedona.report.formatting import Money, sales_period
from hedona.service import limits
from hedona.service.fields import RequestField
from hedona.valuation.valuer import Valuer

MAX_DOTS = 25_000
MAX_LABELS = 150


@dataclass(frozen=True)
class Tiles:
    """A tile server for the page's map. Only the browser asks it for anything."""

    address: str
    credit: str
    origin: str

    @classmethod
    def named(cls, address: str, credit: str) -> Self:
        parts = re.match(r"https?://(?:[A-Za-z0-9.-]+|\[[0-9a-f:]+\])(?::\d+)?(?=/)", address)
        if not parts or not all(f"{{{axis}}}" in address for axis in "zxy"):
            raise HedonaError(spell("tiles") + " takes an address such as https://HOST/{z}/{x}/{y}.png.")
        return cls(address, credit or f"Tiles: {urlsplit(address).hostname}", parts[0])


def picture_kinds(valuer: Valuer) -> list[str]:
    return list(dict.fromkeys(column.modality for column in valuer.model.sales.of_kind(Kind.PICTURES).values()))


def model_facts(valuer: Valuer, fields: list[RequestField], tiles: Tiles | None) -> dict[str, Any]:
    sales = valuer.model.sales
    money = Money.of(sales.prices, valuer.pipeline.schema.price_unit)
    return {
        "model": valuer.name,
        "version": VERSION,
        "accuracy": valuer.accuracy,
        "period": sales_period(sales),
        "price_unit": money.unit,
        "price_decimals": money.places,
        "fields": [{key: fact for key, fact in asdict(field).items() if key != "limits"} for field in fields],
        "pictures": picture_kinds(valuer),
        "tiles": tiles and {"address": tiles.address, "credit": tiles.credit},
        "limits": {
            "homes": limits.MAX_HOMES,
            "explained_homes": limits.MAX_EXPLAINED,
            "pictures": limits.MAX_PICTURES,
            "json_bytes": limits.MAX_JSON_BYTES,
            "upload_bytes": limits.MAX_UPLOAD_BYTES,
            "table_rows": limits.MAX_TABLE_ROWS,
        },
    }


def map_of(sales: Homes) -> dict[str, Any]:
    """Where the sales are, to about 10 m, and the middle of each district: enough to find one's way without tiles."""
    if sales.position is None:
        return {"dots": [], "labels": []}
    placed = np.isfinite(sales.position).all(axis=1)
    position, labels = sales.position[placed], []
    districts = list(sales.districts.values())
    for column in districts[:1]:
        names = column.values[placed]
        common = filter(None, common_levels(names, MAX_LABELS))
        labels = [{"name": name, "at": np.median(position[names == name], axis=0).round(4).tolist()} for name in common]
    dots = np.unique(position.round(4), axis=0)
    return {"dots": dots[:: len(dots) // MAX_DOTS + 1].tolist(), "labels": labels}
