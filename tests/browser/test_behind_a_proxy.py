import pytest
from playwright.sync_api import expect

from tests.support.proxy import PREFIX, Proxy

ADDRESSES = """all => all.flatMap(
    element => ['href', 'src', 'action', 'hx-get', 'hx-post'].map(name => element.getAttribute(name))
).filter(Boolean)"""


@pytest.mark.parametrize(
    ("options", "strips", "headers"),
    [(("--url-prefix", PREFIX + "/"), False, {}), ((), True, {"X-Forwarded-Prefix": PREFIX})],
    ids=["configured", "from the header"],
)
def test_login_leads_back_to_the_item_and_everything_keeps_the_prefix(task, serve, visit, options, strips, headers):
    server = serve("start", task.path, *options)
    with Proxy(server.port, strips=strips, headers=headers) as proxy:
        visit(proxy, PREFIX + server.admin_link, "admin1")
        page = visit(proxy, f"{PREFIX}/annotate?item=i4", "admin1")
        page.keyboard.press("1")
        page.keyboard.press("Enter")
        expect(page).to_have_url(f"{proxy.url}{PREFIX}/annotate?item=i1")
        for tab in ("Report", "Team", "Adjudicate", "Import", "Export", "Tasks", "Settings"):
            page.get_by_role("banner").get_by_role("link", name=tab).click()
            page.wait_for_load_state()
            for address in page.eval_on_selector_all("[href], [src], [action], [hx-get], [hx-post]", ADDRESSES):
                assert address.startswith((PREFIX, "#"))
        page.get_by_label("Name").fill("ann1")
        page.get_by_role("button", name="Invite").click()
        assert page.locator(".secret").input_value().startswith(f"{proxy.url}{PREFIX}/join/")
        assert [cookie["path"] for cookie in page.context.cookies()] == [PREFIX]
        assert "by invitation" in visit(proxy, f"{PREFIX}/register").content()
        proxy.shutdown()
    assert (task.labels(), proxy.strays) == ([("i4", "admin1", "good")], [])
