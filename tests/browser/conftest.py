import os
import shutil

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.support.server import PASSWORD

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        except Error:
            give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
            give_up("There is no browser. Install chromium, or run `playwright install chromium`.")
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser):
    """Opens a path in a browser of its own. Any script error, or request to another host, fails the test."""
    contexts, faults = [], []

    def open_page(server, path, name=None):
        contexts.append(browser.new_context(base_url=server.url, viewport={"width": 1280, "height": 720}))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(server.url) or faults.append(request.url))
        page.goto(path)
        if name:
            page.get_by_label("Name").fill(name)
            page.get_by_label("Password").fill(PASSWORD)
            with page.expect_navigation():
                page.keyboard.press("Enter")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
