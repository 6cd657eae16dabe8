import pytest
from playwright.sync_api import expect

from tests import rig
from tests.api.conftest import acme, api  # noqa: F401 - a fleet's server

expect.set_options(timeout=20_000)


@pytest.fixture
def page(browser):
    """Whatever reaches the console fails the test, unless the test takes it out of `page.complaints`."""
    page = browser.new_page()
    page.complaints = complaints = []
    page.on("pageerror", lambda error: complaints.append(error.stack))
    page.on("console", lambda message: complaints.append(message.text))
    page.on(
        "request",
        lambda sent: sent.url.startswith(("http://127.0.0.1:", "blob:")) or complaints.append(sent.url),
    )
    yield page
    page.context.close()
    assert complaints == []


@pytest.fixture
def url(kb):
    """Of a laptop's server, on the same data as `kb`."""
    with rig.served() as (_, url):
        yield url
