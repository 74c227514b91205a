"""The records that say how a user's table is read."""

from hedona.valuation.persistence.records.record import Record

RECORDS = (
    Record(
        "schema",
        "tables.schema:Schema",
        "fields date_order centre reach_m property_key doubts_ids ladder labels quoted",
    ),
    Record("quotation", "tables.quotation:Quotation", "currency is_rent period"),
    Record("saved_cells", "tables.written:SavedCells", "rows columns"),
    Record("coded_cells", "tables.written:CodedCells", "texts codes"),
    Record(
        "field",
        "tables.schema:Field",
        "header role note number levels parts scheme usual as_year rule "
        "is_year_built scale postcode limits copied_share",
    ),
    Record("ladder", "tables.schema:Ladder", "rungs town street_towns identifies_homes"),
    Record("postcode_format", "tables.places.postcodes:PostcodeFormat", "style width prefixes"),
    Record("quality_scale", "tables.parsing.grades:GradeScale", "levels ranks"),
    Record("certificate_scheme", "text.certificates:Scheme", "name levels called spellings filler"),
    Record(
        "number_format",
        "tables.parsing.numbers:NumberFormat",
        "decimal unit currency money floor_area smallest largest whole unknown",
    ),
)
