import threading

from playwright.sync_api import expect

from tests.support.scripted_model import follow_the_item


def test_estimate_test_run_fast_and_open_a_reason_and_its_prompt(task, model, serve, visit):
    task.configure(
        judge_alignment={"inline": {"enabled": True, "blind_share": 0}},
        ai_budget={"prices": {"scripted": [1_000, 5_000]}},
    )
    task.import_labels({"i1": "good", "i2": "good"})
    server = serve()
    page = visit(server, server.admin_link, "admin1")
    page.get_by_role("link", name="Workbench").first.click()
    expect(page.locator(".estimate")).to_contain_text("Estimate: 2 calls")
    page.get_by_role("button", name="Test connection").click()
    expect(page.locator(".job")).to_contain_text("It gives log-probabilities")
    page.get_by_label("Mode").last.select_option("fast")
    page.get_by_label("Unlabelled items too").check()
    expect(page.locator(".estimate")).to_contain_text("Estimate: 6 calls")
    page.get_by_role("button", name="Run on all").click()
    expect(page.locator(".job")).to_contain_text("Used 6 calls, 720 tokens, $1.20")
    expect(page.locator(".estimate")).to_contain_text("no labelled item lacks a verdict")
    page.locator(".reason").scroll_into_view_if_needed()
    expect(page.locator(".reason")).to_contain_text("The script says so.")
    page.get_by_role("link", name="Prompt and answer").click()
    expect(page.locator("main")).to_contain_text("<item>Text 2 say:bad</item>")

    annotator = visit(server, "/register", "ann2")
    expect(annotator.locator(".verdict")).to_contain_text("80% confident, measured")
    assert len(model.calls) == 2 + 6 + 1
    annotator.keyboard.press(".")
    expect(annotator.get_by_text("The script says so.")).to_be_visible()
    page.get_by_role("link", name="Jobs").click()
    expect(page.locator("#usage tr").last).to_contain_text("$1.60")


def test_follow_cancel_and_ask_the_failures_again(task, model, serve, visit):
    task.import_labels({f"i{number}": "good" for number in range(1, 7)})
    task.configure(ai_support={"ai_config": {"concurrency": 1}})
    release = threading.Event()
    model.script = lambda call: (
        "Hm." if "Text 1" in call.item else ("Text 3" in call.item and release.wait(60), follow_the_item(call))[1]
    )
    server = serve()
    page = visit(server, server.admin_link, "admin1")
    page.get_by_role("button", name="Run").click()
    expect(page.locator(".job")).to_contain_text("2 of 6, 1 failed")
    expect(page.locator(".job")).to_contain_text("left")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator(".job")).to_contain_text("Cancelled")
    model.script = follow_the_item
    release.set()
    page.get_by_role("button", name="Ask again").click()
    expect(page.locator(".job")).to_contain_text("Done: 1 new verdict")
    expect(page.get_by_role("button", name="Ask again")).to_have_count(0)


def test_a_first_run_says_that_it_is_under_way_and_that_its_model_is_silent(task, model, serve, visit):
    task.import_labels({"i1": "good", "i2": "bad"})
    release = threading.Event()
    model.script = lambda call: (release.wait(90), follow_the_item(call))[1]
    server = serve()
    report = visit(server, server.admin_link, "admin1")
    empty = ".empty:visible"
    expect(report.locator(empty)).to_contain_text("No verdicts yet")
    report.get_by_role("button", name="Run").click()
    workbench = report.context.new_page()
    expect(report.locator(".job progress")).to_be_visible()
    workbench.goto("/admin/workbench")
    for page in (report, workbench):
        expect(page.locator(empty)).to_contain_text("The first run is under way")
        expect(page.locator(".job")).to_contain_text("0 of 2. ollama/scripted has not answered for")
    assert "has not answered" in task.json("job list")["jobs"][0]["stall"]
    assert "has not answered" in task.run("job list").stdout

    release.set()
    expect(report.locator(".answer")).to_contain_text("v1 (ollama/scripted)")
    expect(workbench.locator("#review")).to_contain_text("The judge matches gold")
    assert task.json("job list")["jobs"][0]["stall"] is None


def test_a_run_from_the_workbench_brings_its_progress_into_view(task, model, serve, visit):
    task.import_labels({"i1": "good"})
    release = threading.Event()
    model.script = lambda call: (release.wait(90), follow_the_item(call))[1]
    server = serve()
    page = visit(server, server.admin_link, "admin1")
    page.goto("/admin/workbench")
    expect(page.locator(".estimate")).to_contain_text("Estimate")
    page.locator("[name=rubric]").press("Control+Enter")
    expect(page.locator(".job small")).to_be_in_viewport(ratio=1)
    release.set()


def test_a_trials_outcome_is_shown_from_its_top(task, serve, visit):
    task.write_items({f"i{number}": "say:bad" for number in range(30)})
    task.import_labels({f"i{number}": "good" for number in range(30)})
    task.json("judge")
    server = serve()
    page = visit(server, server.admin_link, "admin1")
    page.goto("/admin/workbench")
    expect(page.locator(".estimate")).to_contain_text("No call")
    for rubric in ("Be strict.", "Be stricter."):
        page.locator("[name=rubric]").fill(rubric)
        page.locator(".case").last.scroll_into_view_if_needed()
        expect(page.locator(".filters")).not_to_be_in_viewport()
        page.locator("#try").click()
        expect(page.locator(".conclusion")).to_be_in_viewport()
