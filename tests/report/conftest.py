"""The report, opened in headless Chromium. Tests that use it skip if none is on the PATH."""

import shutil

import pytest

from graphoid import save

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("no Chromium on the PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def show(browser, tmp_path):
    """Open a result's report. Any error, dialog or request fails the test afterwards."""
    page = browser.new_page(viewport={"width": 1280, "height": 1100}, has_touch=True)
    path, faults = tmp_path / "report.html", []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    own = (path.as_uri(), "data:", "blob:")
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    page.set_default_timeout(60_000)

    def open_report(result, **options):
        save(result, path, **options)
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert faults == []
