"""report.html in headless Chromium."""

from base64 import b64decode

import pytest

from sweepstats.report.figures.catalog import plan
from sweepstats.report.figures.drawing import draw
from sweepstats.report.html import write_report
from tests.report.browser import Browser
from tests.report.sweeps import AWKWARD, LABELS

UNFOLD = "document.querySelectorAll('details').forEach(fold => fold.open = true)"


@pytest.fixture(scope="module")
def browser(program, tmp_path_factory):
    chromium = program("chromium", "chromium-browser", "google-chrome")
    opened = Browser(chromium, tmp_path_factory.mktemp("profile"))
    yield opened
    opened.close()


@pytest.fixture(scope="module")
def figures(awkward, tmp_path_factory):
    folder = tmp_path_factory.mktemp("figures")
    draw(awkward, plan(awkward)[:2], folder)
    return folder


@pytest.fixture(scope="module")
def report(awkward, figures, tmp_path_factory):
    """Alone in its folder, as when it is mailed."""
    path = tmp_path_factory.mktemp("mailed") / "report.html"
    write_report(awkward, figures, path)
    return path


@pytest.mark.parametrize("width", [390, 1280])
def test_it_opens_offline_without_errors_or_sideways_scrolling(browser, report, width):
    browser.open(report, width)
    browser.evaluate(UNFOLD)
    page = "document.documentElement"
    assert browser.evaluate(f"{page}.scrollWidth") <= browser.evaluate(f"{page}.clientWidth") <= width
    assert browser.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True, True]
    assert not browser.reported("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded")
    requested = [event["request"]["url"] for event in browser.reported("Network.requestWillBeSent")]
    assert [url for url in requested if not url.startswith("data:")] == [report.as_uri()]


def test_labels_are_plain_text(browser, report):
    browser.open(report, 1280)
    cells = browser.evaluate("[...document.querySelectorAll('#groups td')].map(cell => cell.textContent)")
    assert set(LABELS) <= set(cells)
    assert all(name in browser.evaluate("assumed.textContent") for name in AWKWARD.columns)
    assert browser.evaluate("document.scripts.length") == 1


def test_a_column_sorts_by_its_numbers(browser, report):
    browser.open(report, 1280)
    table = "document.querySelector('#groups table')"
    column = f"[...{table}.tBodies[0].rows].map(row => row.cells[1].firstChild.textContent)"
    orders = []
    for _ in range(2):
        browser.evaluate(f"{table}.tHead.querySelectorAll('button')[1].click()")
        orders.append([float(number.replace("−", "-")) for number in browser.evaluate(column)])
    assert min(orders[0]) < 0 < max(orders[0])
    assert orders == [sorted(orders[0]), sorted(orders[0], reverse=True)]


def test_each_figure_downloads_as_its_own_file(browser, report, figures):
    browser.open(report, 1280)
    links = browser.evaluate("[...document.querySelectorAll('a[download]')].map(a => [a.download, a.href])")
    offered = {name: b64decode(address.partition(",")[2]) for name, address in links}
    assert offered == {file.name: file.read_bytes() for file in figures.iterdir()}


def test_printing_unfolds_each_task_and_folds_it_again(browser, report):
    browser.open(report, 1280)
    folded = "document.querySelectorAll('.task:not([open])').length"
    before = browser.evaluate(folded)
    assert browser.evaluate(f"dispatchEvent(new Event('beforeprint')); {folded}") == 0 < before
    assert browser.evaluate(f"dispatchEvent(new Event('afterprint')); {folded}") == before
