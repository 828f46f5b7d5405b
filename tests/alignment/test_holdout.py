import re

import pytest

from tests.support.scripted_model import follow_the_item, verdict


@pytest.fixture
def sealed(task, hundred):
    task.configure(gold={"holdout": 0.4})
    return {row["item_id"] for row in task.export("gold") if row["holdout"]}


def ids_in(text):
    return set(re.findall(r"\bi\d+\b", text)) | {f"i{number}" for number in re.findall(r"Text (\d+)", text)}


def test_the_share_is_stable_and_a_larger_one_holds_it(task, sealed):
    assert 25 < len(sealed) < 55
    task.write_items(
        {f"i{number}": f"Text {number} say:{'good' if number % 2 else 'bad'}" for number in range(200, 0, -1)}
    )
    task.import_labels({f"i{number}": "good" for number in range(101, 201)})
    now = {row["item_id"] for row in task.export("gold") if row["holdout"]}
    assert {key for key in now if int(key[1:]) <= 100} == sealed != now
    task.configure(gold={"holdout": 0.6})
    assert now < {row["item_id"] for row in task.export("gold") if row["holdout"]}


def test_no_page_or_figure_shows_a_sealed_item(task, hundred, sealed, serve, tmp_path):
    hundred("right")
    hundred("wrong", errs=range(101), fails=range(50, 70))
    server = serve()
    admin, api, key = server.admin(), server.api(), min(sealed)
    pages = [
        *(admin.get(f"/admin/workbench?show=all&against=right&page={page}") for page in range(1, 6)),
        admin.get("/admin/workbench?show=failures"),
        admin.get("/admin/versions"),
        admin.get("/admin/judge-alignment?format=file"),
        admin.get("/admin/workbench/prompt"),
        api.get("/admin/judge-alignment"),
        api.get("/admin/api/compare?old=right&new=wrong"),
    ]
    assert {page.status_code for page in pages} == {200}
    assert len(shown := ids_in(" ".join(page.text for page in pages))) == 100 - len(sealed)
    assert not shown & sealed
    report = task.report()
    assert report["n"] + report["failed"] == 100 - len(sealed) == 100 - report["holdout"]["items"]
    assert "wrong" not in admin.get(f"/admin/item?item={key}").text
    assert api.get(f"/admin/calls?item={key}&prompt_version=wrong").status_code == 403
    for route, body in (("tags", {"tag": "x"}), ("corrections", {"label": "bad"})):
        assert api.post(f"/admin/api/{route}", json={"item_id": key, "scheme": "quality", **body}).status_code == 403
    for body in ({"examples": {"quality": [key]}}, {"trial": 1, "items": [key]}):
        assert "holdout" in api.post("/admin/api/judge-alignment/run", json=body).json()["error"]


def test_annotators_see_no_verdict_on_it(task, hundred, sealed, serve):
    task.configure(judge_alignment={"inline": {"enabled": True, "blind_share": 0}})
    hundred("judge")
    page = serve().annotator("ann2").get(f"/annotate?item={min(sealed)}").text
    assert "in the holdout" in page and "Accept</button>" not in page


def test_it_teaches_no_judge_not_even_one_that_had_learnt_from_it(task, hundred, model):
    task.configure(judge_alignment={"few_shot": {"enabled": True, "max_examples": 20}})
    task.json("judge", "--limit", "1")
    task.configure(gold={"holdout": 0.4})
    sealed = {row["item_id"] for row in task.export("gold") if row["holdout"]}
    assert ids_in(model.calls[-1].system) & sealed
    for more in ((), ("--refresh",)):
        task.json("judge", "--limit", "1", *more)
        assert ids_in(model.calls[-1].system) and not ids_in(model.calls[-1].system) & sealed
    task.json("judge", "--model", "builtin/baseline")
    assert task.open().store.db["training"].count == 100 - len(sealed)
    assert task.report()["holdout"]["is_late"]


def test_each_opening_is_counted_and_names_no_item(task, hundred, sealed, model, serve):
    numbers = {int(key[1:]) for key in sealed}
    hundred("old")
    hundred("tuned", errs=numbers)
    assert task.json("gate")["per_schema"]["quality"]["holdout"] is None
    found = task.json("gate", "--holdout", exit_code=1)["per_schema"]["quality"]
    assert (found["n"], found["agreement_rate"], found["holdout"]["times_opened"]) == (len(sealed), 0, 1)
    answer = task.report()["answer"]
    assert (answer["outcome"], answer["reason"][:14], answer["uses"]) == ("fail", "On the holdout", [])
    api = serve().api()
    found = api.post("/admin/api/holdout/compare", json={"old": "old", "new": "tuned"}).json()["per_schema"]["quality"]
    assert (found["outcome"], found["n_broken"], found["broken"]) == ("worse", len(sealed), [])
    holdout = task.report()["holdout"]
    assert [opening["opened_by"] for opening in holdout["openings"]] == ["API", "command line"]
    assert (holdout["times_opened"], holdout["is_late"]) == (2, False)


def test_a_run_judges_it_and_taking_the_seal_off_counts_it_again(task, sealed, model):
    model.script = lambda _: verdict("good")
    assert task.json("judge")["judged"] == 100
    task.run("user clear", "ann1", "--item", min(sealed), "--yes")
    task.configure(gold={"holdout": None})
    assert task.report()["n"] == 99
    assert "has no holdout" in task.json("gate", "--holdout", exit_code=2)["error"]


def test_an_item_that_fails_in_the_holdout_counts_towards_the_cost_of_a_thousand(task, hundred, model):
    task.configure(gold={"holdout": 0.5}, ai_budget={"prices": {"scripted": [1_000, 5_000]}})
    model.script = lambda call: "Hm." if "0 say" in call.item else follow_the_item(call)
    task.json("judge", exit_code=1)
    (version,) = task.json("version list")["prompt_versions"]
    assert (version["failed"] < 10, version["cost_usd_per_1000"]) == (True, 200)
