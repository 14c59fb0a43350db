"""Fixtures of the page's tests, which name this module in `pytest_plugins`.

Every test that visits also fails on an error in the console, which is where a breach of the content
security policy shows, and on a request that has a query or leaves the page's origin.
"""

import pytest
from playwright.sync_api import sync_playwright

from browsing import DESKTOP, Visitor, running_engine
from programs import need


@pytest.fixture(scope="module")
def browser():
    chromium = need("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--no-sandbox"])


@pytest.fixture
def service(start_server):
    return start_server()


@pytest.fixture(scope="module")
def engine_url(tmp_path_factory):
    with running_engine(tmp_path_factory.mktemp("engine") / "log") as url:
        yield url


@pytest.fixture
def service_with_engine(start_server, engine_url):
    return start_server("--engine", engine_url)


@pytest.fixture
def visit(browser, request):
    """Opens a server's page in a new browser, at a link or on the start screen."""
    # Set up first, so that the servers outlive a page that is still fetching its icon.
    request.getfixturevalue("start_server")
    visitors = []

    def open_page(server, link="", device=DESKTOP, locale="en-GB"):
        visitors.append(visitor := Visitor(browser, server, device | {"locale": locale}))
        return visitor.open(link)

    yield open_page
    for visitor in visitors:
        visitor.context.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []


@pytest.fixture
def friends(visit, service):
    """Starts a game by link, and returns the host and the guest."""

    def start(**settings):
        host = visit(service).start("Invite a friend", **{"player": "Ann"} | settings)
        return host, visit(service).join(host.invitation(), "Bo")

    return start
