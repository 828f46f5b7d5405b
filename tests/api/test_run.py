from tests.support.scripted_model import verdict

RUN = "/admin/api/judge-alignment/run"
REPORT = "/admin/judge-alignment"


def test_a_bad_request_is_a_4xx_and_starts_nothing(task, model, serve):
    task.import_labels({"i1": "good"})
    api = serve().api()
    for body, status, words in [
        ("{broken", 400, "Invalid JSON"),
        ("[]", 400, "object"),
        ("[" * 100_000, 400, "Invalid JSON"),
        ('{"max_per_schema": -1}', 400, "max_per_schema"),
        ('{"max_per_schema": "ten"}', 400, "max_per_schema"),
        ('{"max_per_schema": true}', 400, "max_per_schema"),
        ('{"rubrics": "text"}', 400, "rubrics"),
        ('{"rubrics": {"quality": " "}}', 400, "rubrics.quality"),
        ('{"rubrics": {"qualty": "x"}}', 404, "Use one of: quality"),
        ('{"base_url": "http://127.0.0.1:1"}', 400, "It takes: rubrics"),
        ('{"model": "nobody/model"}', 400, "no provider 'nobody'"),
        (" " * 1_000_001, 413, "too large"),
    ]:
        response = api.post(RUN, data=body)
        assert (response.status_code, words in response.json()["error"]) == (status, True), body[:40]
    assert model.calls == api.get(REPORT).json()["prompt_versions"] == []


def test_a_run_with_no_usable_answer_is_not_a_200(task, model, serve):
    task.import_labels({"i1": "good"})
    api = serve().api()
    missing = api.post(RUN, json={"model": "ollama/absent"})
    model.script = lambda _: verdict("maybe")
    useless = api.post(RUN)
    assert (missing.status_code, useless.status_code) == (424, 424)
    assert "ollama pull absent" in missing.json()["error"]
    assert "Every call failed" in useless.json()["error"]


def test_a_judge_that_is_turned_off_does_not_run(task, serve):
    task.configure(judge_alignment={"enabled": False})
    assert "turned off" in serve().api().post(RUN).json()["error"]


def test_the_report_route(task, serve):
    task.import_labels({"i1": "good", "i2": "good"})
    task.json("judge")
    api = serve().api()
    assert api.get(REPORT).json() == task.json("report")
    assert api.get(REPORT, headers={"Accept": "text/html"}).text.startswith("<!doctype html>")
    assert api.get(f"{REPORT}?format=json", headers={"Accept": "text/html"}).json()["per_schema"]["quality"]["n"] == 2
    queries = ["prompt_version=v_0000000000", "task=none", "basis=some", "format=pdf"]
    assert [api.get(f"{REPORT}?{query}").status_code for query in queries] == [404, 404, 400, 400]


def test_exports_download(task, serve):
    task.import_labels({"i1": "good"})
    api = serve().api()
    download = api.get("/admin/api/export/gold")
    assert [download.json()] == task.export("gold")
    assert download.headers["Content-Disposition"] == "attachment; filename=task-gold.jsonl"
    assert [api.get(f"/admin/api/export/{path}").status_code for path in ("secrets", "gold?format=exe")] == [404, 400]
