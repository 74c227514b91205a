"""The records that say how a user's table is read."""

from hedona.valuation.persistence.records.record import Record

RECORDS = (
    Record("schema", "tables.schema:Schema", "fields date_order centre reach_m"),
    Record("field", "tables.schema:Field", "header role note number levels parts scheme usual as_year rule"),
    Record("certificate_scheme", "text.certificates:Scheme", "name levels called spellings filler"),
    Record(
        "number_format",
        "tables.parsing.numbers:NumberFormat",
        "decimal unit currency money floor_area smallest largest whole unknown",
    ),
)
