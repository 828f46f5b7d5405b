import re

import pytest

from annotator.actions.alignment import workbench
from annotator.actions.alignment.history import one_version
from annotator.actions.judging import jobs
from annotator.actions.judging.ordering import order_call, order_run
from annotator.actions.judging.request import RunRequest
from annotator.domain.item import as_text
from annotator.domain.text import folded
from tests.support.server import wait_until


@pytest.fixture
def api(hundred, serve):
    hundred("judge", errs=range(1, 31), fails=[40])
    return serve().api()


def listed(api, **view):
    response = api.get("/admin/api/verdicts", params=view)
    assert response.status_code == 200, response.text
    return response.json()["total"], [row["instance_id"] for row in response.json()["items"]]


def test_search_filter_and_page(api):
    assert listed(api, page=2) == (30, [f"i{number}" for number in range(21, 31)])
    assert listed(api, q="SAY:bad  text 2") == (7, ["i2", "i12", "i20", "i22", "i24", "i26", "i28"])
    assert listed(api, show="failures") == (1, ["i40"])
    assert listed(api, show="all", gold="good", judged="bad")[0] == 15
    assert listed(api, q="%")[0] == listed(api, q="id")[0] == 0
    for view in ({"show": "fixed"}, {"gold": "so-so"}, {"page": 0}, {"sort": "x"}, {"serach": "x"}):
        assert api.get("/admin/api/verdicts", params=view).status_code == 400


def test_tags_keep_their_first_spelling_and_filter_the_list(api):
    for key, tag in (("i1", "Too strict"), ("i2", "too  STRICT"), ("i3", "other"), ("i3", ""), ("i90", "other")):
        api.post("/admin/api/tags", json={"item_id": key, "scheme": "quality", "tag": tag}).raise_for_status()
    assert api.get("/admin/api/verdicts").json()["tags"] == {"Too strict": 2}
    assert listed(api, tag="Too strict") == (2, ["i1", "i2"])


def test_a_correction_sets_exported_gold_and_leaves_the_blind_kappa(task, api):
    before = task.report()
    correction = {"item_id": "i1", "scheme": "quality", "label": "bad", "note": "The judge is right."}
    api.post("/admin/api/corrections", json=correction).raise_for_status()
    after = task.report()
    assert (after["kappa"], after["corrected"], after["disagreements"][0]["corrected_label"]) == (
        before["kappa"],
        1,
        "bad",
    )
    assert after["other_basis"]["kappa"] > after["kappa"]
    assert next((row["label"], row["basis"]) for row in task.export("gold")) == ("bad", "assisted")
    assert listed(api, show="corrected") == (1, ["i1"])
    api.post("/admin/api/corrections", json=correction | {"label": ""}).raise_for_status()
    assert task.report() == before


def test_taking_a_correction_back_leaves_a_blind_ruling(task, api):
    task.import_labels({"i50": "good"}, "ann2")
    ruling = {"item_id": "i50", "scheme": "quality", "label": "good"}
    api.post("/admin/api/adjudication", json=ruling).raise_for_status()
    before = task.report(), task.export("gold")
    for label in ("bad", ""):
        api.post("/admin/api/corrections", json=ruling | {"label": label}).raise_for_status()
    assert (task.report(), task.export("gold")) == before


def test_examples_that_were_taken_out_stay_out(task, hundred, serve, model):
    task.configure(judge_alignment={"few_shot": {"enabled": True, "max_examples": 1}})
    admin = serve().admin()
    admin.submit("/admin/workbench/unpin?item=i1")
    for number, rubric in enumerate(("One.", "Two."), start=1):
        admin.submit("/admin/workbench/run", {"rubric": rubric}).raise_for_status()
        wait_until(lambda: len(model.calls) == 100 * number)  # noqa: B023
    assert not any("Example" in call.system for call in model.calls)


def test_the_preview_is_what_a_run_sends(api, model):
    body = {"rubrics": {"quality": "Use {braces}."}, "examples": {"quality": ["i2"]}, "items": ["i7"]}
    shown = api.post("/admin/api/judge-alignment/preview", json=body).json()["per_schema"]["quality"]
    assert not model.calls
    run = api.post("/admin/api/judge-alignment/run", json=body | {"trial": 1}).json()
    (call,) = model.calls
    assert (call.system, call.item, call.body["format"]) == (shown["system"], shown["user"], shown["schema"])
    assert run["prompt_version"] == shown["prompt_version"]


def test_reading_a_verdict_here_ends_blindness(task, hundred, serve):
    hundred("judge", errs=[1])
    admin = serve().admin()
    admin.get("/admin/workbench")
    admin.label("bad"), admin.label("bad")
    assert [row["basis"] for row in task.export("labels") if row["annotator"] == "admin1"] == ["assisted", "blind"]


def test_a_search_finds_what_folding_every_text_would(task):
    texts = [
        'Say "Hi"',
        "C:\\temp",
        "STRASSE",
        "Straße",
        "ＦＵＬＬ ﬁne",
        "Café",
        "Cafe\u0301",
        "a_b 5%",
        "one\ntwo",
        "n\x00ul",
    ]
    values = [*texts, [1e3, {"Key": None}], 10**20]
    task.write_items([{"id": f"k{number}", "text": text, "hidden": "secret"} for number, text in enumerate(values)])
    task.import_verdicts({f"k{number}": "good" for number in range(len(values))})
    opened = task.open().task()
    searches = [
        '"hi"',
        "c:\\t",
        "ß",
        "full FINE",
        "é",
        "cafe",
        "_",
        "%",
        "ntwo",
        "two one",
        "\x00u",
        "1000.0",
        '"key":',
        "k1",
        "secret",
        " ",
    ]
    for search in searches:
        found = workbench.review(opened, None, workbench.View(show="all", q=search)).rows
        assert [row.item.key for row in found] == [
            f"k{number}"
            for number, value in enumerate(values)
            if all(word in folded(f"{as_text(value)} k{number}") for word in folded(search).split())
        ], search


def test_a_model_that_is_out_of_reach_stays_chosen(task, model, serve):
    model.stop()
    listed = serve().admin().get("/admin/workbench/models").text
    assert re.findall(r'<option value="(.+?)"', listed) == ["ollama/scripted", "builtin/baseline"]
    assert "Ollama does not answer" in listed


@pytest.mark.parametrize(("provider", "when_idle"), [("ollama", 0), ("vllm", 4)])
def test_reasons_wait_out_a_trial_and_go_singly_beside_a_run_or_on_ollama(task, model, provider, when_idle):
    task.configure(ai_support={"endpoint_type": provider})
    task.import_labels({f"i{number}": "good" for number in range(1, 7)})
    task.json("judge", "--mode", "fast")
    opened = task.open().task()
    version = one_version(opened, "current")
    for number in range(1, 7):
        order_call(opened, version, opened.item(f"i{number}"), explain=number > 1)

    def taken():
        return [job.work["explain"] for _, job in jobs.take_queued(opened.project, "verdict", 4)]

    trial = order_run(opened, RunRequest(schemas=["quality"], rubrics={"quality": "Be strict."}, trial=2))
    assert taken() == [False]
    jobs.cancel(opened, trial)
    run = order_run(opened, RunRequest(rubrics={"quality": "Be strict."}))
    assert (taken(), taken()) == ([True], [])
    jobs.cancel(opened, run)
    assert taken() == [True] * when_idle
