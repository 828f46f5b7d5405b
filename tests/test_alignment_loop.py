"""The whole loop through the command line and the documented routes."""

from tests.support.scripted_model import follow_the_item, verdict

RUN = "/admin/api/judge-alignment/run"


def test_label_judge_refine_and_export(task, model, serve):
    model.script = lambda call: follow_the_item(call) if "Be strict" in call.system else verdict("good")
    server = serve()
    annotator, api = server.annotator(), server.api()
    for number in range(1, 7):
        saved = annotator.submit(f"/annotate?item=i{number}", {"answer:quality": "good" if number % 2 else "bad"})
        assert saved.status_code == 200

    first = api.post(RUN, json={"max_per_schema": 200}).json()
    second = api.post(RUN, json={"rubrics": {"quality": "Be strict."}}).json()
    report = api.get("/admin/judge-alignment").json()

    assert (first["judged"], second["judged"]) == (6, 6)
    assert report["prompt_version"] == second["prompt_version"] != first["prompt_version"]
    assert [version["mean_kappa"] for version in report["prompt_versions"]] == [0.0, 1.0]
    assert report["per_schema"]["quality"]["confusion"] == {"good": {"good": 3}, "bad": {"bad": 3}}
    assert second["prompt_version"] in api.get("/admin/judge-alignment?format=html").text
    assert [(row["item_id"], row["label"]) for row in task.export("gold")][:2] == [("i1", "good"), ("i2", "bad")]
