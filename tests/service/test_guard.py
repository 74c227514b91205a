import re

import addressed_town
import pytest

from hedona import HedonaError

pytest.importorskip("fastapi")
from hedona.service import limits

TOKEN = "a-token-for-these-tests"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "127.0.0.1:8000"}, 200),
        ({"host": "[::1]:8000"}, 200),
        ({"origin": "http://localhost"}, 200),
        ({"sec-fetch-site": "same-origin"}, 200),
        ({"host": "rebound.example"}, 403),
        ({"host": "127.0.0.1.rebound.example", "sec-fetch-site": "same-origin"}, 403),
        ({"host": "[broken"}, 403),
        ({"origin": "https://other.example"}, 403),
        ({"origin": "http://localhost:3000"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "same-site"}, 403),
    ],
    ids=str,
)
def test_only_its_own_page_and_local_programs_are_answered(client, headers, status):
    answer = client.post("/v1/value", json={"homes": []}, headers=headers)
    assert answer.status_code == status
    assert "access-control-allow-origin" not in answer.headers


def test_an_app_without_a_token_refuses_other_machines_however_it_is_run(client):
    remote = type(client)(client.app, "http://localhost", client=("192.0.2.1", 4000))
    assert remote.get("/v1/model").status_code == 403


def test_a_token_guards_all_that_tells_of_the_sales(client_of, valuer):
    client = client_of(valuer, token=TOKEN)
    for path in ("/v1/model", "/v1/map", "/v1/template", "/openapi.json"):
        assert client.get(path).status_code == 401
        assert client.get(path, headers={"authorization": f"Bearer {TOKEN[:-1]}é".encode()}).status_code == 401
        assert client.get(path, headers={"authorization": f"Bearer {TOKEN}", "host": "a.example"}).status_code == 200
    posts = ("value", "explain", "table", "summary", "report", "find")
    assert {client.post(f"/v1/{route}").status_code for route in posts} == {401}
    assert {client.get(path).status_code for path in ("/", "/healthz", "/static/page.js")} == {200}


@pytest.mark.parametrize(
    ("tiles", "hosts"), [(None, []), ("OpenStreetMap", ["https://tile.openstreetmap.org"])], ids=["none", "named"]
)
def test_the_page_may_load_from_the_tile_server_and_no_other_host(client_of, tiles, hosts):
    policy = client_of(addressed_town.valuer(), tiles=tiles).get("/").headers["content-security-policy"]
    assert re.findall(r"[^ ;]*[/*][^ ;]*", policy) == hosts


def test_listening_beyond_loopback_needs_a_token(cli, monkeypatch, tmp_path):
    monkeypatch.delenv("HEDONA_TOKEN", raising=False)
    monkeypatch.setattr("socket.create_server", lambda *_, **__: pytest.fail("It listened."))
    run = cli("serve", tmp_path, "--host", "0.0.0.0")
    assert run.code == 2
    assert "needs a token" in run.err


def test_a_body_over_the_limit_is_refused_with_or_without_its_length(client):
    block = b" " * (limits.MAX_JSON_BYTES // 2 + 1)
    assert client.post("/v1/value", content=block * 2).status_code == 413
    assert client.post("/v1/value", content=iter([block, block])).status_code == 413


@pytest.mark.parametrize(
    "settings", [{"photos": "photos"}, {"token": ""}, {"tiles": "https://a.example; script-src */{z}/{x}/{y}"}], ids=str
)
def test_unsafe_settings_are_refused(client_of, valuer, settings):
    with pytest.raises(HedonaError):
        client_of(valuer, **settings)
