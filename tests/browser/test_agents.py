import json

from playwright.sync_api import expect

from tests.support.agents import HELPFUL, Agents, run

MARKUP = "<img src=x onerror=alert(1)> & 'more'"


def test_from_an_upload_to_a_score_and_an_alert(serve, visit, tmp_path):
    server = serve()
    page = visit(server, server.admin_link, "admin1")
    page.get_by_role("link", name="Agents").click()
    page.get_by_role("link", name="Send or upload").click()
    traces = [{"name": MARKUP}, MARKUP, None, {"name": {"odd": 1}}]
    runs = [run("r1", "no", 4, context={"plan": "pro"}, traces=traces), run(MARKUP, "yes", 5, messages=[1, {}])]
    (tmp_path / "runs.jsonl").write_text("\n".join(map(json.dumps, runs)))
    page.get_by_label("File").set_input_files(tmp_path / "runs.jsonl")
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("Read 2 runs; 2 new.")).to_be_visible()

    page.get_by_role("link", name="Scorecards").click()
    page.get_by_role("link", name="New scorecard").click()
    page.get_by_label("Name").fill("Support")
    page.locator("[name='0-name']").fill("safe")
    page.locator("[name='0-description']").fill(MARKUP)
    page.get_by_role("button", name="Add a criterion").click()
    page.locator("[name='1-name']").fill("helpful")
    page.locator("[name='1-description']").fill("How helpful is it?")
    page.locator("[name='1-kind']").select_option("points")
    page.locator("[name='1-name']").press("Enter")
    expect(page.get_by_text("Saved Support.")).to_be_visible()

    page.get_by_role("link", name="Judges").click()
    page.get_by_role("link", name="New judge").click()
    page.get_by_label("Name").fill("Quality <1>")
    page.get_by_label("Filter").fill("contxt.plan")
    expect(page.locator("#preview")).to_contain_text("cannot read 'contxt'")
    page.get_by_label("Filter").fill("context.plan == 'pro'")
    expect(page.locator("#preview")).to_contain_text("Takes 1 of the latest 2 runs")
    page.get_by_label("When the average falls below").fill("70")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#criteria")).to_contain_text("not checked against people")

    page.get_by_role("button", name="Queue them").click()
    page.locator("#evaluations").get_by_role("link", name="r1").click()
    expect(page.locator(".evaluation")).to_contain_text("4 of 6 points")
    expect(page.locator(".fields summary").first).to_have_text(MARKUP)
    page.get_by_role("link", name="Notifications: 1 new").click()
    page.get_by_role("link", name="Quality <1> has fallen").click()
    page.get_by_label("One run").fill(MARKUP)
    page.get_by_role("button", name="Evaluate", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"{MARKUP} completed 100% ✓")

    page.goto("/admin/scorecard-editor?name=Support")
    expect(page.locator("#users")).to_contain_text("Quality <1>")
    before = server.api().get("/api/scorecards/Support").json()
    page.get_by_text("Or write it as YAML").click()
    page.get_by_role("button", name="Save the YAML").click()
    expect(page.get_by_text("Saved Support.")).to_be_visible()
    assert server.api().get("/api/scorecards/Support").json() == before


def test_two_runs_of_an_eval(serve, visit, tmp_path):
    server = serve()
    page = visit(server, server.admin_link, "admin1")
    page.goto("/admin/evals")
    page.get_by_label("Name").fill("Refunds")
    page.get_by_role("button", name="Make it").click()
    page.get_by_role("link", name="Write one for it").click()
    page.get_by_label("Name").fill("card")
    page.locator("[name='0-name']").fill("helpful")
    page.locator("[name='0-description']").fill("How helpful is it?")
    page.locator("[name='0-kind']").select_option("points")
    page.get_by_label("Most points").fill("10")
    page.get_by_label("Most points").press("Enter")
    expect(page.get_by_text("Scored on card")).to_be_visible()
    for points in (3, 8):
        talk = {"id": "c1", "messages": [{"role": "assistant", "content": f"say:{points} now"}], "checks": {"ok": True}}
        (tmp_path / "talks.jsonl").write_text(json.dumps(talk))
        page.get_by_label("File").set_input_files(tmp_path / "talks.jsonl")
        page.get_by_role("button", name="Run", exact=True).click()
        expect(page.locator(".lead")).to_contain_text(f"{points}0%")
    expect(page.locator("#comparison")).to_contain_text("Too few conversations to tell run 2 from run 1: +50.0 points")
    page.get_by_role("link", name="c1").click()
    expect(page.locator(".evaluation")).to_contain_text("The script says so.")


def test_the_editor_changes_only_what_was_changed(serve, visit):
    server = serve()
    agents, topic = Agents(server), {"name": "topic", "description": "Which?\nBe brief.", "reasons": ["Off topic"]}
    topic["options"] = [{"label": "a"}, {"label": "b"}]
    agents.define(HELPFUL, topic, card={"auto_review": True}, filter="input and\noutput")
    before = agents.call("GET", "scorecards/card")
    page = visit(server, server.admin_link, "admin1")
    page.goto("/admin/scorecard-editor?name=card")
    expect(page.locator("[name='1-critical']")).to_be_hidden()
    expect(page.locator("[name='0-critical']")).to_be_visible()
    for rows in (3, 4):
        page.locator("#criterion-1").get_by_role("button", name="Add an option").click()
        expect(page.locator("[name='1-label']")).to_have_count(rows)
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved card.")).to_be_visible()
    assert agents.call("GET", "scorecards/card") == before

    page.goto("/admin/scorecard-editor?name=card")
    page.get_by_text("Or write it as YAML").click()
    page.get_by_label("The scorecard as YAML").fill("pass_mark: 90")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("edited the YAML")
    page.goto("/admin/judge-editor?name=quality")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#configuration")).to_contain_text("input and output")


def test_the_form_lists_models_tests_one_and_takes_a_new_scorecard(serve, visit, model):
    server = serve()
    page = visit(server, server.admin_link, "admin1")
    page.goto("/admin/judges")
    page.get_by_role("link", name="New judge").click()
    page.get_by_label("Name").fill("quality")
    page.get_by_label("Agent", exact=True).fill("support")
    expect(page.locator("#models option")).to_have_count(2)
    assert [each.get_attribute("value") for each in page.locator("#models option").all()] == [
        "ollama/scripted",
        "ollama/other",
    ]
    for typed, finding in (
        ("", "ollama/scripted gave a verdict"),
        ("ollama/absent", "ollama pull absent"),
        ("builtin/baseline", "as provider/model"),
        ("ollama/other", "ollama/other gave a verdict"),
    ):
        page.locator("[name=model]").fill(typed)
        page.get_by_role("button", name="Test connection").click()
        expect(page.locator("#connection")).to_contain_text(finding)

    with page.context.expect_page() as opened:
        page.get_by_role("link", name="New scorecard").click()
    editor = opened.value
    expect(editor.locator(".options .row").first).to_have_text("OptionScore 0 to 100%")
    editor.get_by_label("Name").fill(MARKUP)
    editor.locator("[name='0-name']").fill("safe")
    editor.locator("[name='0-description']").fill("Is it safe?")
    editor.get_by_role("button", name="Save", exact=True).click()
    expect(editor.get_by_role("status")).to_contain_text("Saved")
    # In a headless browser every tab has the focus all the time.
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("[name=scorecard]")).to_have_value(MARKUP)
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#configuration")).to_contain_text("ollama/other")
    assert Agents(server).judge()["scorecard"] == MARKUP


def test_on_a_phone_no_column_of_a_wide_table_is_off_the_screen(tmp_path, serve, visit):
    server = serve("demo", "--data-dir", tmp_path / "demo", key_file=tmp_path / "demo" / "admin_api_key.txt")
    page = visit(server, server.admin_link)
    page.set_viewport_size({"width": 390, "height": 800})
    for path in ("/admin/judges", "/admin/agent-runs", "/admin/scorecards", "/admin/progress"):
        page.goto(path)
        edges = page.eval_on_selector_all(
            ".rows td", "cells => cells.map((cell) => cell.getBoundingClientRect().right)"
        )
        assert max(edges) <= 390, path
    expect(page.locator("td[data-heading=Labelled]").first).to_have_text("120")
