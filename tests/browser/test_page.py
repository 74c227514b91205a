import io

import polars as pl
import pytest
from PIL import Image

from hedona import Valuer
from hedona.demo.pictures import draw_pictures


def shown_value(page):
    return page.locator("#value:visible").inner_text()


def expected(valuer, home):
    return f"{valuer.value([home])['value'][0]:,.0f}"


@pytest.mark.parametrize("width", [1200, 360])
def test_a_home_is_valued_and_a_change_shows_its_difference(visit, serve, valuer, width):
    page = visit(serve(valuer), width)
    page.get_by_label("Area (m²)").fill("120")
    page.get_by_label("Energy rating").select_option("C")
    page.locator("#map").click(position={"x": 140, "y": 120})
    position = {name: page.get_by_label(name).input_value() for name in ("latitude", "longitude")}
    assert 47 < float(position["latitude"]) < 47.02
    assert 7.97 < float(position["longitude"]) < 8
    page.get_by_role("button", name="Value this home").click()
    home = {"area_m2": 120, "energy_rating": "C", **position}
    assert shown_value(page) == expected(valuer, home)
    assert page.locator("#comparables tbody tr").count() == 5
    assert "Area (m²)" in page.locator("#drivers").inner_text()

    page.get_by_label("Area (m²)").fill("150")
    page.keyboard.press("Tab")
    change = page.locator("#change:visible").inner_text()
    assert change.startswith("+")
    assert change.endswith("Area (m²) 120 → 150")
    assert shown_value(page) == expected(valuer, home | {"area_m2": 150})


def test_the_keyboard_alone_is_enough(visit, serve, valuer):
    page = visit(serve(valuer))
    page.locator("#map").wait_for()

    def tab_to(target):
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.id") == target:
                return
        pytest.fail(f"Tab never reaches {target}.")

    for target, key in (("typical", "Enter"), ("map", "ArrowUp"), ("submit", "Enter")):
        tab_to(target)
        page.keyboard.press(key)
    assert shown_value(page)
    assert float(page.get_by_label("Latitude").input_value()) == pytest.approx(47, abs=0.01)
    assert page.evaluate("document.activeElement.id") == "result"


def test_a_bad_entry_is_marked_and_the_old_value_goes(visit, serve, valuer):
    page = visit(serve(valuer), refusals=[422])
    page.get_by_label("Rooms").fill("4")
    page.keyboard.press("Enter")
    assert shown_value(page)
    page.get_by_label("Rooms").fill("several")
    page.keyboard.press("Tab")
    assert page.locator("[aria-invalid=true]").input_value() == "several"
    assert page.locator("#problem").inner_text() == "Rooms cannot be read."
    assert not page.locator("#value").is_visible()


def test_users_text_stays_text(visit, serve, odd_valuer, script):
    page = visit(serve(odd_valuer), 360)
    page.get_by_label("Type").select_option(script)
    page.get_by_label("Description").fill(script)
    page.get_by_label("$\\oops^$ <script>").fill("2010")
    page.keyboard.press("Enter")
    assert shown_value(page)
    assert script in page.locator("#drivers").inner_text()
    assert "<script>G" in page.locator("#comparables").inner_text()
    assert page.locator("body script, body img").count() == 0


def test_a_token_opens_the_page_and_a_spreadsheet_comes_back(visit, serve, valuer, town, tmp_path):
    page = visit(serve(valuer, token="open-sesame"), refusals=[401])
    page.get_by_label("Access token").fill("wrong")
    page.keyboard.press("Enter")
    page.get_by_text("not this service's token").wait_for()
    page.get_by_label("Access token").fill("open-sesame")
    page.keyboard.press("Enter")
    town.sales[900:910].write_excel(tmp_path / "mine.xlsx")
    page.get_by_label("CSV or Excel file").set_input_files(tmp_path / "mine.xlsx")
    with page.expect_download() as download:
        page.get_by_role("button", name="Value and download").click()
    download.value.save_as(tmp_path / download.value.suggested_filename)
    values = pl.read_excel(tmp_path / "mine-valued.xlsx")["value"]
    assert values.to_list() == valuer.value(town.sales[900:910])["value"].to_list()


def test_tiles_come_only_from_the_server_that_was_named(visit, serve, valuer):
    page, tile = visit(serve(valuer, token="t", tiles="https://tiles.test/{z}/{x}/{y}.png")), io.BytesIO()
    Image.new("RGB", (256, 256), "lime").save(tile, "PNG")
    page.route("https://tiles.test/**", lambda call: call.fulfill(body=tile.getvalue(), content_type="image/png"))
    with page.expect_response("https://tiles.test/**") as response:
        page.get_by_label("Access token").fill("t")
        page.keyboard.press("Enter")
    zoom, x, y = map(int, response.value.url.removesuffix(".png").split("/")[-3:])
    # The town lies at 47° N, 8° E.
    assert (x / 2**zoom, y / 2**zoom) == pytest.approx((0.5222, 0.3517), abs=0.001)
    assert page.locator("#credit").inner_text() == "Tiles: tiles.test"


def test_dropped_photos_count(visit, serve, town, tmp_path):
    pytest.importorskip("transformers")
    photos = draw_pictures(town, tmp_path, 6, ["photos"])["photos"]
    valuer = Valuer("ridge").fit(town.sales[:60].select("id", "price", "area_m2"), photos=photos)
    page = visit(serve(valuer))
    page.get_by_label("Area (m²)").fill("120")
    page.keyboard.press("Enter")
    assert shown_value(page)
    assert "no photos" in page.locator("#notes").inner_text()
    drop = """bytes => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(bytes)], "room.jpg", {type: "image/jpeg"}));
        return transfer;
    }"""
    transfer = page.evaluate_handle(drop, list((photos / "G00001_2.jpg").read_bytes()))
    page.dispatch_event(".drop", "drop", {"dataTransfer": transfer})
    assert "pictures changed" in page.locator("#change:visible").inner_text()
    assert "no photos" not in page.locator("#notes").inner_text()
    assert page.get_by_role("button", name="Remove room.jpg").is_visible()
