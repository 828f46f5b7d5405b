"""Every page that links lead to, empty and full, light and dark, wide and narrow."""

from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from annotator.web.app import create_app
from tests.support.everything import full_server

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
pytestmark = pytest.mark.skipif(not AXE.exists(), reason="axe-core is missing: run `npm install`")
SERIOUS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter((each) => ["serious", "critical"].includes(each.impact))
    .map((each) => `${each.id}: ${each.nodes[0].html.slice(0, 120)}`)"""


@pytest.mark.parametrize("is_full", [False, True])
def test_axe_finds_nothing_serious_and_nothing_overflows(task, model, serve, visit, is_full):
    server = full_server(task, model, serve, "Sample")[0].server if is_full else serve()
    routes = create_app(task.open()).url_map.bind("")
    page = visit(server, server.admin_link, "admin1")
    waiting, seen, faults = ["/tasks", "/login", "/register"], set(), {}
    while waiting:
        link = waiting.pop(0)
        parts = urlsplit(link)
        kind = routes.match(parts.path)[0]
        if kind in seen or "/api/" in parts.path or parse_qs(parts.query).get("format", ["html"]) != ["html"]:
            continue
        seen.add(kind)
        page.goto(link)
        expect(page.locator(".htmx-request")).to_have_count(0)
        page.evaluate(AXE.read_text(encoding="utf-8"))
        for width, scheme in ((1280, "light"), (390, "dark")):
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(color_scheme=scheme)
            overflows = page.evaluate("document.documentElement.scrollWidth > innerWidth")
            if found := page.evaluate(SERIOUS) + ["it overflows"] * overflows:
                faults[kind, width] = found
        waiting += page.eval_on_selector_all("a[href^='/']", "links => links.map((link) => link.getAttribute('href'))")
    assert len(seen) > 20 and faults == {}
