"""Format 2: every kind of record that a saved model can hold, with its fields.

A new feature, kernel term or member is a new record here. An older model does not list it, and so predicts as before.
"""

from hedona.valuation.persistence.records import blend, estimators, extractors, tables, valuation

RECORDS = (*tables.RECORDS, *extractors.RECORDS, *blend.RECORDS, *estimators.RECORDS, *valuation.RECORDS)
