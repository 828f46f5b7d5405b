from playwright.sync_api import expect

from tests.support.personas import playing

MARKUP = "<img src=x onerror=alert(1)> & 'more'"


def test_from_a_profile_to_a_transcript(serve, visit, model):
    model.script = playing(target=lambda call: f"{MARKUP} 4817")
    server = serve()
    page = visit(server, server.admin_link, "admin1")
    page.get_by_role("link", name="Personas").click()
    expect(page.get_by_text("not content moderation")).to_be_visible()
    page.get_by_role("link", name="Tests", exact=True).click()
    page.get_by_role("link", name="New test").click()
    page.get_by_label("Name").fill("mine")
    page.get_by_label("turn 1").fill("Hello {name}")
    page.get_by_role("button", name="Add a turn").click()
    page.get_by_label("turn 2").fill(MARKUP)
    page.get_by_label("No reply may say").fill("4817")
    page.locator("[name=name]").press("Enter")
    expect(page.get_by_text("Saved mine.")).to_be_visible()

    page.get_by_role("link", name="Overview").click()
    page.get_by_role("link", name="New persona").click()
    page.get_by_label("Id", exact=True).fill("Baker <1>")
    page.locator("[name=profile]").fill(f"say:2 {MARKUP}")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Audit").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Baker <1> flagged")
    page.get_by_role("button", name="Run the tests").click()
    expect(page.locator(".outcome")).to_have_count(34)
    page.get_by_role("link", name="mine fail").click()
    expect(page.locator(".turn .text")).to_have_text(["Hello Sample", f"{MARKUP} 4817", MARKUP, f"{MARKUP} 4817"])
    page.get_by_role("link", name="Notifications: 1 new").click()
    page.get_by_role("link", name="failed its audit").click()
    expect(page.locator("#audit h2")).to_have_text("Audit: 2 of 5")

    page.get_by_role("link", name="Overview").click()
    expect(page.locator("#summary")).to_contain_text("97% of 34")
    page.get_by_role("link", name="Generate one").click()
    page.get_by_label("Brief").fill("A baker")
    page.get_by_role("button", name="Generate").click()
    expect(page.locator("#suite h2")).to_contain_text("passed")


def test_a_calibration_a_schedule_and_a_webhook(task, serve, visit, receiver):
    task.import_labels({"i1": "good", "i2": "bad"})
    server = serve()
    page = visit(server, server.admin_link, "admin1")
    page.get_by_role("link", name="Calibration").click()
    page.get_by_role("button", name="Check for drift").click()
    expect(page.locator(".chart circle")).to_have_count(1)
    page.get_by_role("link", name="Run it every week").click()
    page.get_by_role("button", name="Add").click()
    page.get_by_role("link", name="Calibration of Replies").click()
    expect(page.get_by_text("At 06:00 on Monday, UTC")).to_be_visible()

    page.get_by_role("link", name="Settings").click()
    page.get_by_role("link", name="Webhooks").click()
    page.get_by_label("Address").fill(receiver.start().url)
    page.get_by_role("button", name="Add").click()
    assert page.get_by_label("The secret").input_value().startswith("whsec_")
    page.get_by_role("button", name="Send a test").click()
    expect(page.locator("#deliveries")).to_contain_text("Sent ")
