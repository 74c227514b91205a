"""Leaving a wide table's useless columns out of its schema, so that homes need not have them."""

import logging

from hedona.core.homes import Homes
from hedona.core.spelling import spell
from hedona.tables.roles.rules import NAMED_BY_USER
from hedona.tables.schema import Field, Role, Schema

logger = logging.getLogger(__name__)

RULE = "unrelated to the price"
NOTE = "it is one of many that go with the price no more than chance would"
COLUMNS_NAMED = 3


def without_unrelated_columns(schema: Schema, records: Homes) -> tuple[Schema, Homes]:
    """The schema and the records without `unrelated_columns`. A column whose role the user gave is kept."""
    from hedona.valuation.screening.unrelated_columns import unrelated_columns

    plain = {field.header for field in schema.fields if field.rule != NAMED_BY_USER} - set(schema.property_key)
    headers = unrelated_columns(records, spared=records.columns.keys() - plain)
    if not headers:
        return schema, records
    logger.info(
        "%d columns are left out, such as %s: they go with the price no more than chance would. To keep one, pass %s.",
        len(headers),
        ", ".join(f"'{header}'" for header in headers[:COLUMNS_NAMED]),
        spell("number", headers[0]),
    )
    fields = [Field(header, Role.IGNORE, NOTE, rule=RULE) for header in headers]
    return schema.with_fields(*fields), records.without(headers)
