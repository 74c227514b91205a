"""Real headless Chromium. Every page is watched for console errors and for requests to other hosts."""

import os
import shutil
import threading
from contextlib import ExitStack
from importlib.util import find_spec

import polars as pl
import pytest

from hedona import Valuer

SCRIPT = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"]


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("HEDONA_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None or find_spec("playwright") is None:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("Browser tests need Playwright, and Chromium on PATH or in HEDONA_CHROMIUM.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def visit(browser):
    """`refusals` are the statuses that a test provokes, which Chromium logs as errors.

    `routes` answer some requests in the place of their hosts. No other request leaves the page's own server.
    """
    faults, pages = [], []

    def open_page(address, width=1200, refusals=(), routes=None, **device):
        page = browser.new_page(viewport={"width": width, "height": 800}, **device)

        def route(call):
            if call.request.url.startswith(address.partition("#")[0]):
                return call.continue_()
            faults.append(f"asked for {call.request.url}")
            return call.abort()

        def listen(message):
            if message.type in ("error", "warning") and not any(f"status of {s}" in message.text for s in refusals):
                faults.append(message.text)

        page.route("**", route)
        for pattern, answer in (routes or {}).items():
            page.route(pattern, answer)
        page.on("console", listen)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.set_default_timeout(60_000)
        page.goto(address)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        assert page.evaluate("window.ran") is None
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        page.close()
    assert faults == []


@pytest.fixture(scope="module")
def serve():
    """Run the real server on a free loopback port, and give its address."""
    pytest.importorskip("fastapi")
    from hedona.service.app import create_app
    from hedona.service.server import listen, server_for

    def start(valuer, **settings):
        listener, server = listen("127.0.0.1", 0, None), server_for(create_app(valuer, **settings))
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        running.callback(thread.join)
        running.callback(setattr, server, "should_exit", True)
        return address

    with ExitStack() as running:
        yield start


@pytest.fixture(scope="session")
def script():
    return SCRIPT


@pytest.fixture(scope="session")
def odd_sales(town):
    """Markup in ids, a header, a category and the descriptions, with Chinese and what Matplotlib takes for maths."""
    sales = town.sales[:200].with_columns(
        id="<script>" + pl.col("id"),
        description=pl.col("description") + SCRIPT,
        type=pl.col("type").replace("house", SCRIPT),
    )
    return sales.rename({"area_m2": "建筑面积", "year_built": "$\\oops^$ <script>"})


@pytest.fixture(scope="session")
def odd_valuer(odd_sales):
    return Valuer("hedonic").fit(odd_sales, category="type", text="description")
