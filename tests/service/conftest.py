import json

import addressed_town
import pytest


@pytest.fixture(scope="session")
def client_of():
    pytest.importorskip("fastapi")
    from fastapi.testclient import TestClient

    from hedona.service.app import create_app

    return lambda valuer, **settings: TestClient(create_app(valuer, **settings), "http://localhost")


@pytest.fixture(scope="session")
def client(client_of, valuer):
    return client_of(valuer)


@pytest.fixture(scope="session")
def agent(client_of):
    """A client of the town with addresses."""
    return client_of(addressed_town.valuer())


@pytest.fixture
def homes(town):
    """Two homes that were sold, and three that were not."""
    return json.loads(town.sales[798:803].write_json())
