"""How a format-1 model reads a table."""

import json
from pathlib import Path

from hedona.valuation.persistence.document import Document


def migrate_schema(schema: Document) -> Document:
    """The roles and formats of the sales' columns. A certificate's scheme was only named, and is now written out."""
    released = json.loads(Path(__file__).with_name("certificate_schemes.json").read_bytes())
    fields = [field | {"scheme": released[field["scheme"]] if field["scheme"] else None} for field in schema["fields"]]
    ids = [field["header"] for field in fields if field["role"] == "id"]
    return schema | {"fields": fields, "property_key": ids}
