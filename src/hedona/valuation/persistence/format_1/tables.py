"""How a format-1 model reads a table."""

from hedona.valuation.persistence.document import Document


def migrate_schema(schema: Document) -> Document:
    """The roles and formats of the sales' columns."""
    return schema
