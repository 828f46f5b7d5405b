from playwright.sync_api import expect

from tests.support.scripted_model import follow_the_item, verdict
from tests.support.server import wait_until


def test_read_tag_pin_correct_try_run_compare_and_go_back(task, model, serve, visit):
    gold = {f"i{number}": "good" if number % 2 else "bad" for number in range(1, 61)}
    task.write_items({key: f"<b>Text</b> of {key}, say:{label}" for key, label in gold.items()})
    task.import_labels(gold)
    model.script = lambda call: (
        follow_the_item(call) if "strict" in call.system else verdict("good", reasoning="<i>Fine</i>")
    )
    first = task.json("judge")["prompt_version"]
    server = serve()
    page = visit(server, server.admin_link, "admin1")
    expect(page.locator(".findings")).to_contain_text("overconfident")
    expect(page.locator(".answer")).to_contain_text("Watch for")
    page.get_by_role("link", name="Open the workbench").click()

    cases = page.locator(".case")
    expect(cases.first).to_contain_text("<i>Fine</i>")
    page.locator("[name=rubric]").fill("Be strict.")
    cases.nth(0).get_by_label("Kind of error").fill("<u>lenient</u>")
    with page.expect_response("**/workbench/tag?*"):
        page.keyboard.press("Enter")
    cases.nth(1).get_by_role("button", name="Pin").click()
    expect(page.locator("#examples")).to_contain_text("of i4")
    cases.nth(2).get_by_text("Correct the gold").click()
    cases.nth(2).get_by_role("button", name="Correct", exact=True).click()
    expect(cases.nth(2)).to_contain_text("Corrected to “good” after seeing a verdict")
    page.get_by_role("link", name="Next").click()
    expect(cases).to_have_count(10)
    page.get_by_label("Search").fill("i58")
    page.keyboard.press("Enter")
    expect(cases).to_have_count(1)
    expect(page.locator(".estimate")).to_contain_text("examples, rubric")
    page.reload()
    expect(cases).to_have_count(1)
    expect(page.locator("[name=rubric]")).to_have_value("Be strict.")
    page.get_by_role("button", name="Preview the prompt").click()
    expect(page.locator("main")).to_contain_text("<item><b>Text</b> of i58")
    page.get_by_role("link", name="← Workbench").click()
    page.get_by_role("link", name="<u>lenient</u>").click()
    expect(cases).to_have_count(1)

    page.locator("[name=rubric]").press("Control+Enter")
    expect(page.locator(".conclusion")).to_contain_text("Tried on 8 items: 4 fixed and 0 broken")
    assert task.report()["prompt_version"] == first
    tried = cases.locator("> h2 a").all_text_contents()
    page.locator("[name=rubric]").fill("Be kind.")
    page.get_by_role("button", name="Try on").click()
    expect(page.locator(".conclusion")).to_contain_text("0 fixed")
    expect(cases.locator("> h2 a")).to_have_text(tried)
    page.locator("[name=rubric]").fill("Be strict.")
    page.get_by_role("button", name="Run on all").click()
    expect(page.locator(".conclusion")).to_contain_text("is better than")
    expect(page.locator(".conclusion")).to_contain_text("29 fixed and 0 broken of 59")
    expect(page.locator(".estimate")).not_to_contain_text("Edited")

    page.get_by_role("link", name="Versions").click()
    expect(page.locator("ins").first).to_have_text("Be strict.")
    page.get_by_label("Name of version 1").fill("first try")
    page.keyboard.press("Enter")
    expect(page.locator(".conclusion")).to_contain_text("better than first try")
    page.get_by_role("button", name="Make current").click()
    expect(page.locator(".conclusion")).to_contain_text("first try is worse")
    assert task.report()["prompt_version"] == first


def test_a_draft_survives_a_second_tab_and_a_quick_exit(task, serve, visit):
    task.import_labels({"i1": "good"})
    task.import_verdicts({"i1": "bad"})
    server = serve()
    page = visit(server, server.admin_link, "admin1")
    second = page.context.new_page()
    for tab in (page, second):
        tab.goto("/admin/workbench")
        expect(tab.locator(".estimate")).to_contain_text("Estimate")
    page.locator("[name=rubric]").fill("Typed in haste.")
    page.goto("/admin/runs")
    wait_until(lambda: "in haste" in page.request.get("/admin/workbench").text())
    second.get_by_label("Kind of error").fill("odd")
    second.keyboard.press("Enter")
    expect(second.locator(".estimate")).to_contain_text("Edited and saved: rubric")
    page.goto("/admin/workbench")
    expect(page.locator("[name=rubric]")).to_have_value("Typed in haste.")


def test_a_refusal_shows_beside_its_cause_and_the_holdout_opens_on_request(task, serve, visit):
    gold = {f"i{number}": "good" if number % 2 else "bad" for number in range(100)}
    task.write_items(gold)
    task.configure(gold={"holdout": 0.5})
    task.import_labels(gold)
    task.import_verdicts(gold)
    server = serve()
    page = visit(server, server.admin_link, "admin1")
    expect(page.locator("#holdout-1")).to_contain_text("Opened 0 times")
    page.get_by_role("button", name="Open its κ").click()
    expect(page.locator("#holdout-1")).to_contain_text("judge1: κ 1.00")
    page.reload()
    expect(page.locator("#holdout-1")).to_contain_text("Opened 1 time.")
    page.get_by_role("link", name="Edit the rubric").click()
    page.locator("[name=rubric]").fill(" ")
    page.get_by_role("button", name="Run on all").click()
    expect(page.get_by_role("alert")).to_contain_text("rubric")


def sixty_items(task):
    gold = {f"i{number}": "good" if number % 2 else "bad" for number in range(1, 61)}
    task.write_items({key: f"Text of {key}, say:{label}" for key, label in gold.items()})
    task.import_labels(gold)
    return gold


def test_a_worse_run_is_undone_beside_its_comparison(task, model, serve, visit):
    sixty_items(task)
    model.script = lambda call: follow_the_item(call) if "strict" in call.system else verdict("good")
    first = task.json("judge", "--rubric", "quality=Be strict.")["prompt_version"]
    server = serve()
    page = visit(server, server.admin_link, "admin1")
    page.goto("/admin/workbench")
    expect(page.locator(".estimate")).to_contain_text("no labelled item lacks a verdict")
    page.locator("[name=rubric]").fill("Be kind.")
    page.get_by_role("button", name="Run on all").click()
    expect(page.locator(".conclusion")).to_contain_text("v2 (ollama/scripted) is worse than v1 (ollama/scripted)")
    page.get_by_role("button", name="Go back to v1 (ollama/scripted)").click()
    expect(page.locator("#review")).to_contain_text("The judge matches gold")
    expect(page.locator("[name=rubric]")).to_have_value("Be strict.")
    assert task.report()["prompt_version"] == first


def test_the_estimate_follows_the_models_and_a_pin_and_back_follows_filters_and_pages(task, serve, visit):
    task.import_verdicts({key: "bad" if label == "good" else "good" for key, label in sixty_items(task).items()})
    server = serve()
    page = visit(server, server.admin_link, "admin1")
    page.goto("/admin/workbench")
    expect(page.locator(".estimate")).to_contain_text("Estimate: 60 calls")
    page.get_by_role("button", name="Pin").first.click()
    expect(page.locator(".estimate")).to_contain_text("Estimate: 59 calls")

    first = page.locator(".case > h2 a").first
    page.get_by_label("Gold's label").select_option("bad")
    expect(first).to_have_text("i2")
    page.get_by_role("link", name="Next").scroll_into_view_if_needed()
    assert page.evaluate("scrollY") > 1_000
    page.get_by_role("link", name="Next").click()
    expect(first).to_have_text("i42")
    wait_until(lambda: page.evaluate("scrollY") == 0)

    for key, label in (("i2", "bad"), ("i1", "")):
        page.go_back()
        expect(first).to_have_text(key)
        expect(page.get_by_label("Gold's label")).to_have_value(label)
        expect(page.locator(".estimate")).to_contain_text("Estimate: 59 calls")
    page.go_forward()
    expect(first).to_have_text("i2")
