"""Which of a model's fields the page asks for first, and which it folds away."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hedona.service.fields import RequestField
from hedona.tables.roles.headers import meaning_of
from hedona.tables.schema import ADDRESS_ROLES, EARLIER_SALE_ROLES, PLACE_ROLES, TIME_ROLES, Role
from hedona.valuation.price_model import PriceModel

MIN_MAIN_FACTS = 6
MAX_MAIN_FACTS = 9
# Past the fewest, a fact comes first only if it would still remove this share of the variance of an average error.
MIN_GAIN_SHARE = 0.01
# What anyone knows of a home, by its concept among headers, and by a word that its label would hold otherwise.
_EVERYDAY = {"type": "", "bedrooms": "bedroom", "bathrooms": "bath", "rooms": "", "built": ""}
_PLACE_ORDER = (
    *(Role.LATITUDE, Role.LONGITUDE, Role.POSITION),
    *(Role.FLAT, Role.HOUSE, Role.STREET, Role.ADDRESS, Role.POSTCODE, Role.DISTRICT),
)
_NO_FACTS = TIME_ROLES | {Role.DEAL}


@dataclass(frozen=True)
class FormLayout:
    """The names of the fields in each part of the form. Ids, and what only a deed has, are in none."""

    main: list[str]
    place: list[str]
    more: list[str]
    dates: list[str]

    @classmethod
    def of(cls, model: PriceModel, fields: Sequence[RequestField]) -> Self:
        sources = {model.sales.source_of(name) for name in model.sales.columns}
        used = [field for field in fields if field.name in sources or field.role in ADDRESS_ROLES | PLACE_ROLES]
        place = [field.name for role in _PLACE_ORDER for field in used if field.role == role]
        facts = [field for field in used if field.name not in place and field.role not in _NO_FACTS]
        short = [field for field in facts if field.kind != "text"]
        long = [field for field in facts if field.kind == "text"]
        main = _main_facts(model, short) or [field.name for field in long]
        more = [field.name for field in short + long if field.name not in main]
        return cls(main, place, more, [field.name for field in fields if field.role in EARLIER_SALE_ROLES])

    @property
    def names(self) -> list[str]:
        return [*self.main, *self.place, *self.more, *self.dates]


def _everyday_facts(fields: Sequence[RequestField]) -> list[str]:
    """The floor area, the kind of home, its rooms, its age and its energy rating."""
    names = [field.name for field in fields if field.role == Role.AREA]
    for concept, word in _EVERYDAY.items():
        named = [field for field in fields if meaning_of(field.name).concept == concept]
        alike = [field for field in fields if word and word in field.label.lower()]
        # Of full, half and basement baths, the plain kind is the one that a typical home has most of.
        found = named or sorted(alike, key=lambda field: -field.typical if isinstance(field.typical, float) else 0)
        names += [field.name for field in found[:1]]
    return names + [field.name for field in fields if field.role == Role.CERTIFICATE][:1]


def _main_facts(model: PriceModel, fields: Sequence[RequestField]) -> list[str]:
    """The everyday facts, and then each time the one that would narrow the range most."""
    main = _everyday_facts(fields)
    open_names = {field.name for field in fields}
    sources = [model.sales.source_of(name) for name in model.facts]
    least_gain = MIN_GAIN_SHARE * float(np.square(model.errors).mean())
    while len(main) < MAX_MAIN_FACTS:
        gains = model.gains(np.array([source in open_names and source not in main for source in sources], bool))
        best = max(gains, key=gains.__getitem__, default=None)
        if best is None or (gains[best] < least_gain and len(main) >= MIN_MAIN_FACTS):
            break
        main.append(model.sales.source_of(best))
    return main
