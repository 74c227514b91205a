import pytest
from markets.city import generate_city


@pytest.fixture(scope="package")
def city():
    return generate_city(500, seed=3, tail_degrees=None)
