"""An earlier price and its date that come with a home, as in a mortgage book."""

import logging
from collections.abc import Mapping, Sequence

from hedona.tables.parsing.numbers import NumberFormat
from hedona.tables.roles.headers import header_key, names_earlier_date, names_earlier_price
from hedona.tables.schema import Field, Role, Schema

logger = logging.getLogger(__name__)


def _likeliest_pair(prices: Sequence[str], dates: Sequence[str]) -> tuple[str, str] | None:
    """The price and the date whose headers start most alike, as "prev_price" and "prev_date" do."""

    def shared_start(pair: tuple[str, str]) -> int:
        first, second = map(header_key, pair)
        return next((place for place, (a, b) in enumerate(zip(first, second, strict=False)) if a != b), len(first))

    return max(((price, date) for price in prices for date in dates), key=shared_start, default=None)


def earlier_sale_headers(headers: Sequence[str]) -> tuple[str, str] | None:
    """The headers that name an earlier price and its date, if there are both."""
    return _likeliest_pair(list(filter(names_earlier_price, headers)), list(filter(names_earlier_date, headers)))


def with_earlier_sale(schema: Schema, headers: Sequence[str], chosen: Mapping[str, Role], priced: bool) -> Schema:
    """The schema with fields for an earlier sale that this table has and the sales had not.

    A column that is named as one of the model's own keeps that column's role. So does one that the user has `chosen`.
    """
    taken = {header_key(header) for header in schema.headers}
    taken |= {header_key(name) for name in chosen}
    free = [header for header in headers if header_key(header) not in taken]
    named = {role: name for name, role in chosen.items() if name in headers}
    if Role.PRIOR_PRICE in named and Role.PRIOR_DATE in named:
        pair: tuple[str, str] | None = named[Role.PRIOR_PRICE], named[Role.PRIOR_DATE]
    else:
        pair = earlier_sale_headers(free)
    if pair is None or (priced and schema.price_column not in headers):
        return schema
    price = schema.singles.get(Role.PRICE)
    number = price.number if price and price.number else NumberFormat(money=True)
    return schema.with_earlier_sale(Field(pair[0], Role.PRIOR_PRICE, number=number), Field(pair[1], Role.PRIOR_DATE))


def report_undated_price(spare: Sequence[str]) -> None:
    """Say so if one of the `spare` columns is an earlier price, which is of no use without its date."""
    undated = next(filter(names_earlier_price, spare), None)
    if undated:
        logger.warning("Column '%s' looks like an earlier price, but is of no use without its date.", undated)
