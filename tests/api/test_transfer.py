import http.client

import pytest


def test_a_file_is_imported_as_a_form_or_as_the_body(task, serve):
    api = serve().api()
    book = task.write_workbook("a.xlsx", Data=[["No", "ann1"], ["x1", "good"]])
    items = api.post("/admin/api/import/items?format=jsonl", data='{"id": "x1", "text": "' + "x" * 2_000_000 + '"}')
    labels = api.post(
        "/admin/api/import/labels", files={"file": ("../../a.xlsx", book.read_bytes())}, data={"column": "No=item_id"}
    )
    assert (items.json()["added"], labels.json()["added"], task.labels()) == (1, 1, [("x1", "ann1", "good")])
    assert list((task.state / "uploads").iterdir()) == []


def test_a_bad_upload_is_a_4xx_that_shows_no_path(task, serve):
    api = serve().api()
    for name, content, words in [("a.csv", "id,ann1\ni9,good", "a.csv, line 2"), ("a.exe", "", "cannot be read")]:
        response = api.post("/admin/api/import/labels", files={"file": (name, content)})
        assert (response.status_code, words in response.text, str(task.state) in response.text) == (400, True, False)
    assert api.post("/admin/api/import/labels", data="id").status_code == 400


def test_too_large_an_upload_is_refused_before_it_is_sent(serve):
    connection = http.client.HTTPConnection("127.0.0.1", serve().port, timeout=30)
    connection.request("POST", "/admin/api/import/items?format=csv", headers={"Content-Length": "500000001"})
    assert connection.getresponse().status == 413


def test_snapshots_and_a_misspelt_option(task, serve):
    task.import_labels({"i1": "good"})
    api = serve().api()
    made = [api.post("/admin/api/snapshots", json={"name": "v1", "pseudonymous": True}) for _ in range(2)]
    assert [response.status_code for response in made] == [201, 409]
    assert "rater-" in api.get("/admin/api/export/gold?snapshot=v1&format=csv").text
    assert made[0].json()["sha256"] in api.get("/admin/api/export/datasheet?snapshot=v1").text
    assert api.get("/admin/api/export/gold?pseudonymus=true").status_code == 400


@pytest.fixture
def disputed(task):
    task.import_labels({"i1": "good", "i2": "good", "i3": "good", "i4": "bad"}, "ann1")
    task.import_labels({"i1": "bad", "i2": "good", "i3": "good", "i4": "bad"}, "ann2")
    task.import_labels({"i2": "bad"}, "ann3")
    task.import_labels({"i3": "bad"}, "ann2", basis="accepted")
    task.import_verdicts({"i1": "bad", "i2": "good", "i3": "bad", "i4": "bad"})


def test_rulings_set_gold_keep_the_votes_and_can_be_taken_back(task, serve, disputed):
    api, route = serve().api(), "/admin/api/adjudication"
    assert [(case["item_id"], case["dispute"]) for case in api.get(route).json()["cases"]] == [
        ("i1", "tie"),
        ("i3", "changed"),
        ("i2", "split"),
    ]
    for key in ("i1", "i3"):
        api.post(route, json={"item_id": key, "scheme": "quality", "label": "bad"}).raise_for_status()
    gold = [(row["label"], row["basis"], row["decided_by"], row["n_votes"]) for row in task.export("gold")]
    assert (gold[0], gold[2]) == (("bad", "blind", "adjudication", 2), ("bad", "assisted", "adjudication", 2))
    report = task.report()
    assert (report["ties"], [row["instance_id"] for row in report["disagreements"]]) == (0, ["i3"])
    assert api.get(route).json()["counts"] == {"tie": 0, "changed": 0, "split": 1, "settled": 2}
    api.post(route, json={"item_id": "i1", "scheme": "quality", "label": ""})
    assert task.report()["ties"] == 1
    bad = [{"item_id": "i6", "scheme": "quality", "label": "bad"}, {"item_id": 1}, []]
    assert [api.post(route, json=body).status_code for body in bad] == [400] * 3


def test_a_ruling_goes_stale_with_its_text_and_is_kept_with_the_labels(task, serve, disputed):
    serve().api().post("/admin/api/adjudication", json={"item_id": "i1", "scheme": "quality", "label": "bad"})
    task.write_items({"i1": "Reworded"})
    assert task.export("gold") == []
    task.import_labels({"i1": "good"}, "ann4")
    task.run("keep-labels")
    assert [row["decided_by"] for row in task.export("gold")] == ["adjudication"]
