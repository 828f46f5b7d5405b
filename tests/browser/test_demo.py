from playwright.sync_api import expect


def test_the_demo_opens_on_two_versions_and_offers_the_baseline_without_a_model(tmp_path, serve, visit):
    server = serve("demo", "--data-dir", tmp_path / "demo", key_file=tmp_path / "demo" / "admin_api_key.txt")
    report = server.api().get("/admin/judge-alignment").json()
    assert [version["n"] + version["failed"] for version in report["prompt_versions"]] == [120] * 4
    assert all(version["rubric"] for version in report["prompt_versions"])

    page = visit(server, server.admin_link)
    tone = page.locator("#scheme-2")
    expect(tone.locator(".history circle")).to_have_count(2)
    tone.get_by_role("button", name="Run").click()
    expect(tone.get_by_role("alert")).to_contain_text("Ollama")
    tone.get_by_role("link", name="Edit the rubric").click()
    expect(page.locator(".run")).to_contain_text("ollama pull")
    page.get_by_role("button", name="Run on all").click()
    expect(page.locator(".conclusion")).to_be_visible()
    page.get_by_role("link", name="Report").click()
    expect(tone.locator(".remarks")).to_contain_text("The baseline does not read the rubric")

    server.kill()
    server.start()
    assert server.api().get("/admin/judge-alignment").json()["per_schema"]["tone"]["model"] == "builtin/baseline"


def test_the_sample_agent_and_persona_are_scored(serve, visit, tmp_path):
    server = serve("demo", "--data-dir", tmp_path / "demo")
    server.kill()
    server.start()
    page = visit(server, server.admin_link)
    page.get_by_role("link", name="Agents").click()
    page.get_by_role("link", name="Sample judge").click()
    expect(page.locator(".facts dd").nth(1)).to_have_text("120")
    expect(page.locator("#criteria").get_by_role("link", name="n = 50")).to_have_count(3)
    page.get_by_role("link", name="Personas").click()
    page.get_by_role("link", name="sample-clockmaker").click()
    expect(page.locator(".outcome")).to_have_count(33)
    expect(page.locator("#audit tbody tr")).to_have_count(5)
