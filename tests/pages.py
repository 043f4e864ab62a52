"""Opening reports in real Chromium. A test module imports the fixtures `browser` and `opened` from here."""

import os
import shutil
from functools import cache
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from genekin.report.page import render

SCRIPT = "<img src=x onerror=alert(1)></script>"
PHONE = {"width": 390, "height": 800}
LAPTOP = {"width": 1366, "height": 768}
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
FIGURE_FAULTS = (Path(__file__).parent / "figure_faults.js").read_text(encoding="utf-8")

# Several tests open the page of one run.
rendered = cache(render)


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("GENEKIN_BROWSER") or next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not path:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(
            "needs Chromium on PATH, or in GENEKIN_BROWSER"
        )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE).new_context(viewport=PHONE)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a result's report as a file, and afterwards checks that it raised no error and asked for nothing."""
    faults = []
    page = browser.new_page()
    page.set_default_timeout(10_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on(
        "request", lambda request: request.url.startswith(("file:", "data:", "blob:")) or faults.append(request.url)
    )

    def open_report(result):
        file = tmp_path / "report.html"
        file.write_text(rendered(result), encoding="utf-8")
        page.goto(file.as_uri())
        page.wait_for_selector("body[data-ready]")
        expect(page.locator("#verdict")).to_have_text(result.verdict)
        return page

    yield open_report
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.close()
    assert not faults


def search(page, text):
    page.fill("#search", text)
    page.press("#search", "Enter")


def download_of(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value


def downloaded(page, button):
    return download_of(page, button).path()


def assert_readable(page):
    """At both widths, every figure has a title, and no text that is small, clipped, covered or struck through."""
    for screen in (LAPTOP, PHONE):
        page.set_viewport_size(screen)
        assert page.evaluate(FIGURE_FAULTS) == []
