import csv
import json
from collections import Counter

from playwright.sync_api import expect


def answer(page, key):
    """Label the item that is shown, if there is one."""
    if not page.locator("#rating").count():
        return False
    item = page.locator("#rating").get_attribute("data-item")
    page.keyboard.press(key)
    page.keyboard.press("Enter")
    expect(page.locator(f'#rating[data-item="{item}"]')).to_have_count(0)
    return True


def test_three_people_finish_with_overlap_two_and_an_admin_settles_the_ties(task, serve, visit):
    task.configure(num_annotators_per_item=2)
    server = serve()
    pages = {key: visit(server, "/register", name) for name, key in (("ann1", "1"), ("ann2", "1 "), ("ann3", "2"))}
    pages["2"].get_by_label("Comment").fill("Seems curt")
    pages["2"].keyboard.press("Escape")
    while sum(answer(page, key.strip()) for key, page in pages.items()):
        pass
    labels = task.labels()
    assert Counter(Counter(key for key, _, _ in labels).values()) == {2: 6}
    tied = sorted(key for key, name, _ in labels if name == "ann3")

    admin = visit(server, server.admin_link, "admin1")
    admin.get_by_role("link", name="Team").click()
    expect(admin.locator(".meter")).to_contain_text("12 of 12 labels")
    expect(admin.get_by_text("Krippendorff's α")).to_be_visible()
    admin.get_by_role("link", name="Adjudicate").click()
    expect(admin.locator(".remark")).to_have_text("ann3 Seems curt")
    expect(admin.get_by_role("button", name="bad")).to_contain_text("ann3")
    admin.wait_for_load_state()
    for key in ("1", "Backspace", *"2" * len(tied)):
        with admin.expect_navigation():
            admin.keyboard.press(key)
    admin.get_by_role("link", name="Export the gold set").click()
    with admin.expect_download() as download:
        admin.get_by_label("Gold as CSV").click()

    rows = list(csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["label"], row["decided_by"], row["adjudicator"]) for row in rows] == [
        ("bad", "adjudication", "admin1") if f"i{number}" in tied else ("good", "unanimity", "")
        for number in range(1, 7)
    ]
    votes = [(row["item_id"], vote["annotator"], vote["label"]) for row in rows for vote in json.loads(row["votes"])]
    assert votes == labels
    assert 0 < len(tied) < 6


def test_a_closed_tab_frees_its_item_for_someone_who_is_waiting(task, serve, visit):
    task.write_items({"i1": "The only one"})
    task.configure(num_annotators_per_item=1)
    server = serve()
    leaver, waiter = (visit(server, "/register", name) for name in ("ann1", "ann2"))
    expect(waiter.locator("#end")).to_contain_text("Others have the last items open")
    leaver.goto("about:blank")
    expect(waiter.locator("#item")).to_be_focused()
    assert answer(waiter, "1")
    assert task.labels() == [("i1", "ann2", "good")]


def test_flag_and_skip_by_key(serve, visit):
    server = serve()
    page = visit(server, "/register", "ann1")
    page.keyboard.press("!")
    page.keyboard.press(">")
    expect(page.locator("#item")).to_contain_text("Text 2")
    admin = visit(server, server.admin_link, "admin1")
    admin.get_by_role("link", name="Team").click()
    expect(admin.locator("#flags")).to_contain_text("i1")
    admin.get_by_role("button", name="Dealt with").click()
    expect(admin.locator("#flags")).to_have_count(0)
