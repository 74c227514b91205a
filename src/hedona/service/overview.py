"""What the page and other clients are told about the model."""

from dataclasses import asdict
from string import capwords
from typing import Any

import numpy as np

from hedona.core.homes import Homes, Kind, Tag
from hedona.core.version import VERSION
from hedona.preprocessing.attributes import common_levels
from hedona.report.formatting import percent, sales_period
from hedona.report.language import Language
from hedona.service import limits
from hedona.service.fields import RequestField
from hedona.service.form_layout import FormLayout
from hedona.service.tiles import Tiles
from hedona.valuation.valuer import Valuer

MAX_DOTS = 25_000
MAX_LABELS = 150
_PAGE_WORDS = {
    "estimate": "Estimated {value}",
    "price": "{Price}",
    "comparables": "Comparable {sales}",
    "earlier": "This home's recorded {price}s",
    "dates": "An earlier {sale}, and the valuation date",
    "dots": "Dots are recorded {sales}.",
    "invitation": "Describe the home, and its {value}, the reasons and comparable {sales} appear here.",
}


def picture_kinds(valuer: Valuer) -> list[str]:
    return list(dict.fromkeys(column.modality for column in valuer.model.sales.of_kind(Kind.PICTURES).values()))


def _page_words(valuer: Valuer, language: Language) -> dict[str, str]:
    """The page's headings, which in a market of rents speak of rents."""
    accuracy = valuer.accuracy
    period = sales_period(valuer.model.sales)
    basis = language.say(f"From {accuracy['sales']:,} recorded {{price}}s") + (f", {period}" if period else "")
    about = f"{basis}. Median error on unseen homes, with all their facts: {percent(accuracy['mdape'])}."
    words = {place: language.say(sentence) for place, sentence in _PAGE_WORDS.items()}
    return words | {"about": about, "per_period": language.per_period}


def model_facts(
    valuer: Valuer,
    language: Language,
    fields: list[RequestField],
    layout: FormLayout,
    find: dict[str, str] | None,
    tiles: Tiles | None,
) -> dict[str, Any]:
    return {
        "model": valuer.name,
        "version": VERSION,
        "accuracy": valuer.accuracy,
        "period": sales_period(valuer.model.sales),
        "price_unit": language.money.unit,
        "price_decimals": language.money.places,
        "words": _page_words(valuer, language),
        "fields": [{key: fact for key, fact in asdict(field).items() if key != "limits"} for field in fields],
        "form": layout,
        "find": find,
        "pictures": picture_kinds(valuer),
        "tiles": tiles and {"address": tiles.address, "credit": tiles.credits[0].words, "credits": tiles.credits},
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
    districts = [column for column in sales.districts.values() if Tag.BUILDING not in column.tags]
    for column in districts[:1]:
        names = column.values[placed]
        common = filter(None, common_levels(names, MAX_LABELS))
        # The model holds a street's name in lower case.
        spelt = capwords if Tag.STREET in column.tags else str
        middles = {name: np.median(position[names == name], axis=0) for name in common}
        labels = [{"name": spelt(name), "at": middle.round(4).tolist()} for name, middle in middles.items()]
    dots = np.unique(position.round(4), axis=0)
    return {"dots": dots[:: len(dots) // MAX_DOTS + 1].tolist(), "labels": labels}
