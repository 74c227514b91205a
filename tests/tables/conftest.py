import numpy as np
import pytest

from hedona.core.options import Inputs
from hedona.tables.homes import to_homes
from hedona.tables.io.reading import read_table
from hedona.tables.roles.inference import infer_schema


@pytest.fixture
def sales(town):
    return town.sales[:150]


@pytest.fixture
def fit():
    def fit(source, **given):
        inputs = Inputs.of(**given)
        return infer_schema(read_table(source, inputs), inputs)

    return fit


@pytest.fixture
def read(fit):
    """Read sales on their own, or homes by the schema of some sales."""

    def read(source, schema=None, **given):
        inputs = Inputs.of(**given)
        table = read_table(source, inputs)
        return to_homes(table, schema or fit(source, **given), inputs, priced=schema is None, source=source)

    return read


@pytest.fixture
def assert_same():
    """Compares columns in order, since their names may be in another language."""

    def assert_same(homes, expected):
        assert homes.flags.keys() == expected.flags.keys()
        np.testing.assert_array_equal(homes.ids, expected.ids)
        np.testing.assert_array_equal(homes.prices, expected.prices)
        for column, other in zip(homes.columns.values(), expected.columns.values(), strict=True):
            assert (column.kind, column.tags, column.modality) == (other.kind, other.tags, other.modality)
            np.testing.assert_array_equal(column.values, other.values)

    return assert_same
