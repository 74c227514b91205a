"""The page as an agent uses it. Most tests share one server, on the generated town with addresses."""

import io
import re
from urllib.parse import parse_qs, urlsplit

import addressed_town
import polars as pl
import pytest
from PIL import Image

from hedona import Valuer
from hedona.demo.pictures import draw_pictures

AREA = "Area (m²)"


@pytest.fixture(scope="module")
def address(serve):
    return serve(addressed_town.valuer())


def answer_with_tile(call):
    tile = io.BytesIO()
    Image.new("RGB", (256, 256), "lime").save(tile, "PNG")
    call.fulfill(body=tile.getvalue(), content_type="image/png")


def field(page, label):
    return page.get_by_label(label, exact=True)


def enter(page, label, text):
    field(page, label).fill(text)
    page.keyboard.press("Tab")


def expected(home):
    value = addressed_town.valuer().value([home])["value"][0]
    return float(f"{value:.3g}")


def wait_for_value(page, home):
    page.locator("#result[aria-busy=false] #value:visible", has_text=f"€{expected(home):,.0f}").wait_for()


def wait_for_change(page, words):
    change = page.locator("#change:visible", has_text=words)
    return float(re.sub("[€,]", "", change.inner_text().split()[0]).replace("−", "-"))


def pin(page):
    return {name: field(page, name.title()).input_value() for name in ("latitude", "longitude")}


@pytest.mark.parametrize("width", [1280, 390])
def test_a_home_is_valued_from_a_few_facts_and_a_pin(visit, address, width):
    page = visit(address, width)
    assert page.locator(".entry label").first.inner_text() == AREA
    assert field(page, AREA).get_attribute("placeholder").startswith("e.g. ")
    assert page.get_by_role("button", name="typical").count() == 0
    field(page, AREA).fill("120")
    field(page, "Energy rating").select_option("C")
    page.locator("#map").click(position={"x": 140, "y": 120})
    assert 47 < float(pin(page)["latitude"]) < 47.02
    assert 7.97 < float(pin(page)["longitude"]) < 8
    page.get_by_role("button", name="Value this home").click()
    wait_for_value(page, {"area_m2": 120, "energy_rating": "C", **pin(page)})
    assert page.locator("#map .marker.sale").count() == page.locator("#comparables tbody").count() == 5
    assert re.search(r"m away Area \d+\sm² Type", page.locator("#comparables .facts").first.inner_text())


def test_inferred_facts_stay_out_of_the_fields_and_the_best_is_asked_for(visit, address):
    page = visit(address + "#area_m2=120&latitude=47.00231&longitude=8.00412")
    page.locator("#ask").get_by_role("button", name="Finish").click()
    finish = page.locator(".entry:focus-within")
    assert finish.locator("input").input_value() == ""
    assert re.fullmatch("Inferred: [1-5]", finish.locator(".note").inner_text())
    enter(page, "Finish", "1")
    assert wait_for_change(page, "Finish not known → 1") < 0
    assert "Finish" not in page.locator("#inferred").text_content() + page.locator("#ask").text_content()


def test_the_other_facts_fold_away_and_can_be_searched(visit, address):
    page = visit(address)
    page.get_by_text("More facts").wait_for()
    assert not field(page, "Style").is_visible()
    page.get_by_text("More facts").click()
    field(page, "Search the facts").fill("STY")
    assert page.locator("#more label:visible").all_inner_texts() == ["Style"]
    page.keyboard.press("Enter")
    page.keyboard.type(field(page, "Style").get_attribute("placeholder").removeprefix("e.g. ") + "\n")
    wait_for_value(page, {"style": "1Story"})
    field(page, "Search the facts").fill("area")
    assert AREA in page.locator("#fact-search-status").inner_text()


def test_the_difference_is_against_the_last_settled_value(visit, address):
    home = {"area_m2": 120, "latitude": 47, "longitude": 8, "energy_rating": "G"}
    page = visit(address + "#area_m2=120&latitude=47&longitude=8&energy_rating=G")
    wait_for_value(page, home)
    enter(page, AREA, "2")
    wait_for_change(page, "Area 120 → 2")
    enter(page, AREA, "200")
    larger = home | {"area_m2": 200}
    assert wait_for_change(page, "Area 120 → 200") == expected(larger) - expected(home)

    field(page, "Energy rating").focus()
    for rating in "FED":
        page.keyboard.press("ArrowUp")
        page.locator("#change", has_text=f"Energy rating G → {rating}").wait_for()
    better = larger | {"energy_rating": "D"}
    assert wait_for_change(page, "G → D") == expected(better) - expected(larger)

    # What is still being typed when another change is valued plays no part.
    page.keyboard.press("ArrowUp")
    field(page, "Rooms").press_sequentially("1")
    wait_for_change(page, re.compile("G → C$"))


def test_the_keyboard_alone_is_enough_and_its_steps_on_the_map_add_up(visit, address):
    page = visit(address)
    page.locator("#map").wait_for()

    def tab_to(target, key="Tab"):
        for _ in range(30):
            page.keyboard.press(key)
            if page.evaluate("document.activeElement.id") == target:
                return
        pytest.fail(f"{key} never reaches {target}.")

    for target, key in (("map", "ArrowUp"), ("submit", "Enter")):
        tab_to(target)
        page.keyboard.press(key)
    start = pin(page)
    wait_for_value(page, start)
    assert page.evaluate("document.activeElement.id") == "result"
    tab_to("map", "Shift+Tab")
    for presses in (14, 1):
        with page.expect_response(lambda answer: pin(page)["longitude"] in (answer.request.post_data or "")):
            for _ in range(presses):
                page.keyboard.press("ArrowRight")
    wait_for_value(page, pin(page))
    assert wait_for_change(page, "location moved") == expected(pin(page)) - expected(start)


def test_a_known_home_is_found_and_its_result_survives_reload_and_back(visit, address):
    sold = addressed_town.homes().drop("date").row(7, named=True)
    page = visit(address)
    page.get_by_role("combobox", name="Find a known home by its address").fill("2 high st")
    page.get_by_role("option").first.wait_for()
    page.keyboard.press("Enter")
    wait_for_value(page, sold)
    assert f"€{sold['price']:,.0f}" in page.locator("#earlier").inner_text()
    enter(page, "Finish", "9")
    wait_for_change(page, "→ 9")
    field(page, "Title for the report").fill("For Ms Private")
    link = urlsplit(page.url)
    assert (link.query, parse_qs(link.fragment)) == ("", {"@home": ["sales:2 high street"], "finish": ["9"]})

    page.reload()
    wait_for_value(page, sold | {"finish": 9})
    assert field(page, "Title for the report").input_value() == "For Ms Private"
    page.get_by_role("button", name="Copy a link").click()
    wait_for_value(visit(field(page, "Link to this valuation").input_value()), sold | {"finish": 9})
    page.go_back()
    wait_for_value(page, sold)
    assert field(page, "Finish").input_value() == str(sold["finish"])
    page.go_back()
    page.locator("#waiting").wait_for()
    assert field(page, AREA).input_value() == ""


def test_the_result_downloads_as_a_report_and_prints_without_the_form(visit, address, script):
    page = visit(address + "#area_m2=120&style=2Story")
    field(page, "Title for the report").fill(f"12 Mill Lane {script}")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the report").click()
    assert download.value.suggested_filename.startswith("12-Mill-Lane")
    report = download.value.path().read_text()
    assert "12 Mill Lane &lt;script&gt;" in report
    for figure in ("#value", "#drivers tr:nth-child(2) td:last-child", "#comparables tbody td:nth-child(3) >> nth=0"):
        assert page.locator(figure).inner_text() in report

    page.emulate_media(media="print")
    assert page.locator("input:visible, button:visible").count() == 0
    assert page.locator("#given").inner_text().split() == ["The", "home", "Area", "120", "m²", "Style", "2Story"]


def test_a_bad_entry_is_marked_and_the_old_value_goes(visit, address):
    page = visit(address + "#rooms=4", refusals=[422])
    wait_for_value(page, {"rooms": 4})
    enter(page, "Rooms", "several")
    assert page.locator("[aria-invalid=true]").input_value() == "several"
    assert page.locator("#problem").inner_text() == "Rooms cannot be read."
    assert not page.locator("#value").is_visible()

    # A date picker takes the year "24" for the year 24.
    enter(page, "Rooms", "4")
    page.get_by_text("An earlier sale").click()
    field(page, "Valuation date").fill("0024-03-01")
    field(page, "Rooms").focus()
    page.get_by_text("Valued as of 1 Mar 2024.").wait_for()


def test_an_answer_of_any_shape_frees_the_button(visit, address):
    page = visit(address, refusals=[502])
    answers = [(502, '{"error": 1}', "error 502"), (502, '{"detail": "Down"}', "Down"), (200, "<p>", "not be read")]
    field(page, AREA).fill("120")
    for status, body, words in answers:
        page.route("**/v1/summary", lambda call, _, status=status, body=body: call.fulfill(status=status, body=body))
        page.get_by_role("button", name="Value this home").click()
        page.locator("#problem", has_text=words).wait_for()
        assert page.locator("[aria-busy=true]").count() == 0


def test_one_finger_on_the_map_scrolls_the_page(visit, address):
    page = visit(address, 390, has_touch=True, is_mobile=True)
    page.locator("#map").evaluate("map => map.scrollIntoView({block: 'center'})")
    box, before = page.locator("#map").bounding_box(), page.evaluate("scrollY")
    x, y = box["x"] + 200, box["y"] + 200
    touches = page.context.new_cdp_session(page)
    for kind, rise in [("touchStart", 0), ("touchMove", 40), ("touchMove", 80), ("touchMove", 120)]:
        touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y - rise}]})
    touches.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_function("before => scrollY > before + 60", arg=before)
    assert pin(page)["latitude"] == ""


def test_users_text_stays_text(visit, serve, odd_valuer, script):
    address = serve(odd_valuer, tiles="https://tiles.test/{z}/{x}/{y}", tiles_credit=script)
    page = visit(address, 360, routes={"https://tiles.test/**": answer_with_tile})
    field(page, "Type").select_option(script)
    page.get_by_text("More facts").click()
    field(page, "Description").fill(script)
    page.get_by_label("oops").fill("2010")
    page.keyboard.press("Enter")
    assert script in page.locator("#drivers:visible").inner_text()
    assert "<script>G" in page.locator("#comparables").inner_text()
    page.locator("#find").fill("script g00001")
    assert "<script>G00001" in page.get_by_role("option", name="G00001").inner_text()
    assert page.locator("#credit").inner_text() == script
    assert page.locator("body script, body img:not(.leaflet-tile)").count() == 0


def test_a_token_opens_the_page_once_and_a_spreadsheet_comes_back(visit, serve, tmp_path):
    page = visit(serve(addressed_town.valuer(), token="open-sesame"), refusals=[401])
    field(page, "Access token").fill("wrong")
    page.keyboard.press("Enter")
    page.get_by_text("not this service's token").wait_for()
    field(page, "Access token").fill("open-sesame")
    page.get_by_role("button", name="Open").evaluate("button => { button.click(); button.click() }")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download a template").click()
    assert download.value.suggested_filename == "homes-template.xlsx"
    assert field(page, AREA).count() == 1

    page.reload()
    homes = addressed_town.homes()[-10:].select("area_m2", "rooms")
    homes.write_excel(tmp_path / "mine.xlsx")
    field(page, "CSV or Excel file").set_input_files(tmp_path / "mine.xlsx")
    with page.expect_download() as download:
        page.get_by_role("button", name="Value and download").click()
    download.value.save_as(tmp_path / download.value.suggested_filename)
    values = pl.read_excel(tmp_path / "mine-valued.xlsx")["value"]
    assert values.to_list() == addressed_town.valuer().value(homes)["value"].to_list()
    page.get_by_text("10 rows flagged: 10 only for facts that were not given.").wait_for()


def test_openstreetmap_is_credited_and_asked_only_for_the_tiles_in_view(visit, serve):
    """The browser's requests for tiles are answered here, and none leaves."""
    asked = []
    routes = {"https://tile.openstreetmap.org/**": lambda call: (asked.append(call.request), answer_with_tile(call))}
    address = serve(addressed_town.valuer(), tiles="openstreetmap")
    page = visit(address, routes=routes)
    page.locator("img.leaflet-tile-loaded").first.wait_for()
    credit = page.get_by_role("link", name="© OpenStreetMap contributors")
    assert credit.get_attribute("href") == "https://www.openstreetmap.org/copyright"
    assert {request.headers["referer"] for request in asked} == {address}
    # The map spans at most four tiles by three, and the town lies at 47° N, 8° E.
    assert 0 < len(asked) <= 12
    for request in asked:
        zoom, x, y = map(
            int, re.fullmatch(r"https://tile.openstreetmap.org/(\d+)/(\d+)/(\d+).png", request.url).groups()
        )
        assert (x / 2**zoom, y / 2**zoom) == pytest.approx((0.5222, 0.3517), abs=0.001)


def test_dropped_photos_count_and_one_that_is_left_out_is_named(visit, serve, town, tmp_path):
    pytest.importorskip("transformers")
    photos = draw_pictures(town, tmp_path, 6, ["photos"])["photos"]
    valuer = Valuer("ridge").fit(town.sales[:60].select("id", "price", "area_m2"), photos=photos)
    page = visit(serve(valuer) + "#area_m2=120")
    assert "no photos" in page.locator("#notes:visible").inner_text()
    drop = """bytes => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(bytes)], "room.jpg", {type: "image/jpeg"}));
        transfer.items.add(new File(["not a picture"], "broken.jpg", {type: "image/jpeg"}));
        return transfer;
    }"""
    transfer = page.evaluate_handle(drop, list((photos / "G00001_2.jpg").read_bytes()))
    page.dispatch_event(".drop", "drop", {"dataTransfer": transfer})
    assert "pictures changed" in page.locator("#change:visible").inner_text()
    notes = page.locator("#notes li").all_inner_texts()
    assert notes[-1] == "broken.jpg: Left out as unreadable."
    assert "no photos" not in "".join(notes)
    assert page.locator(".left-out").get_attribute("aria-label") == "Remove broken.jpg"

    value = page.locator("#value").inner_text()
    page.reload()
    assert page.locator("#value:visible").inner_text() == value
    assert page.locator("#notes li").all_inner_texts() == notes
    assert "leaves out 2 pictures" in visit(page.url).locator("#link-problem:visible").inner_text()
