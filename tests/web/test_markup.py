import re
from collections import Counter
from html.parser import HTMLParser
from urllib.parse import parse_qsl, urlsplit

from annotator.web.app import create_app
from tests.support.everything import full_server

MARKUP = """x"'><xss onxss>{{7*7}}"""
# They are not pages, or come only after an upload, which the browser tests make.
NOT_REACHED = {
    "static",
    "healthz",
    "metrics",
    "home.admin",
    "home.openapi",
    "sign_in.join",
    "imports.columns",
    "new_task.describe",
}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.links, self.injected = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.injected += [name for name in (tag, *dict(attributes)) if "xss" in name]
        self.links += [value for name, value in attributes if name in ("href", "hx-get") and value.startswith("/")]


def test_markup_in_every_field_stays_text_on_every_page(task, model, serve):
    site, annotator = full_server(task, model, serve, MARKUP)
    routes, reached = create_app(task.open()).url_map, set()
    starts = ["/tasks", "/login", "/register", "/admin/workbench/prompt", f"/admin/workbench?q={MARKUP}", f"/{MARKUP}"]
    for client, waiting in ((annotator, ["/tasks"]), (site.server.admin(f"admin {MARKUP}"), starts)):
        seen, alike = set(), Counter()
        while waiting:
            link = waiting.pop(0).partition("#")[0]
            path, query = urlsplit(link).path, dict(parse_qsl(urlsplit(link).query))
            kind = (path, query.get("task"), *sorted(query))
            if link in seen or alike[kind] >= 3 or path.startswith("/static/"):
                continue
            seen.add(link)
            alike[kind] += 1
            answer = client.get(link)
            # The bell has no body while its count is the one shown.
            expected = 404 if link == f"/{MARKUP}" else 204 if path.endswith("/bell") and not answer.text else 200
            assert answer.status_code == expected, (link, answer.text[-600:])
            if answer.ok:
                reached.add(routes.bind("").match(path)[0])
            if answer.headers["Content-Type"].startswith("text/html"):
                page = Page(answer.text)
                assert not page.injected and "onxss&gt;49" not in answer.text, link
                waiting += page.links
    pages = {
        rule.endpoint
        for rule in routes.iter_rules()
        if "GET" in rule.methods and not re.search("/(api|v1)/", rule.rule)
    }
    assert pages - reached - NOT_REACHED == set()
    assert "Traceback" not in site.server.output
