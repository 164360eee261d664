import shutil

import pytest
from playwright.sync_api import sync_playwright

from permimp.report.write import write_reports
from tests.report.conftest import blank_figures, with_options

A4_TEXT_WIDTH = 602


@pytest.fixture(scope="module")
def browser(require):
    chromium = require(shutil.which("chromium"), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def opened(browser, hostile, lang, tmp_path):
    """The page, alone in its folder, with what it asked for and what went wrong on loading."""
    results = with_options(hostile, lang=lang, format=("html",))
    (written,) = write_reports(results, blank_figures(results), tmp_path)
    (tmp_path / "alone").mkdir()
    path = written.rename(tmp_path / "alone" / written.name)
    page, events = browser.new_page(offline=True), []
    page.on("request", lambda it: events.append(it.url) if it.url != path.as_uri() else None)
    # A request that the page's own policy blocks shows on the console.
    page.on("console", lambda message: events.append(message.text))
    page.goto(path.as_uri())
    yield page, events
    page.close()


def test_the_page_needs_nothing_else_and_shows_its_equations(opened):
    page, events = opened
    assert events == []
    assert page.evaluate("[...document.images].map(it => it.naturalWidth)") == [60] * 3
    stacked = page.evaluate(
        """[...document.querySelectorAll('mfrac')].map(it => {
            const [top, bottom] = [...it.children].map(part => part.getBoundingClientRect());
            return top.height > 0 && top.bottom <= bottom.top;
        })"""
    )
    assert stacked == [True] * 5


def test_long_names_overflow_neither_a_phone_nor_a_printed_page(opened):
    page, _ = opened
    for media, width in (("screen", 360), ("print", A4_TEXT_WIDTH)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
