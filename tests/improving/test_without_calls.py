import pytest

import annotator
from tests.support.scripted_model import verdict
from tests.support.server import wait_until
from tests.support.task_folder import CLARITY, QUALITY


def delivered(stories, version):
    said = stories.said(version)
    pairs = [(stories.truth[key], said[key]) for key in stories.unlabelled]
    return annotator.agreement(*zip(*pairs, strict=True), range(1, 6), ordered=True)["kappa_quadratic"]


def test_a_generous_judge_is_rescaled_and_stays_current(task, stories):
    stories.label()
    stories.judge("generous", noise=0.6, lean=2)
    found = stories.improve()
    assert (found["improved"], found["proven"], found["method"]) == (True, True, "calibrate")
    assert found["about"].startswith("It takes the scores of generous")
    assert found["base_kappa"] < 0.5 and delivered(stories, found["version"]) == pytest.approx(found["kappa"], abs=0.05)
    assert [each["status"] for each in found["attempts"]] == ["tried", "skipped", "skipped", "skipped"]
    assert task.report(scheme="clarity")["model"] == "generous"
    assert task.run("compare", "current", "v2").stdout.startswith("clarity: v2 (generous, rescaled) is better")
    assert task.report("--version", found["version"], scheme="clarity")["kappa_quadratic"] == found["kappa"]
    assert task.json("compare", "current", found["version"])["per_schema"]["clarity"]["p_value"] == found["p_value"]
    assert stories.improve()["version"] == found["version"]
    task.json("version use", found["version"])
    again = stories.improve()
    assert (again["improved"], again["version"], again["method"]) == (False, found["version"], None)


def test_a_panel_leaves_out_bad_judges_and_follows_later_imports(task, stories):
    stories.label()
    first = [*stories.labelled, *stories.unlabelled[:100]]
    for name, noise in (("junk1", 9), ("junk2", 9), ("one", 1), ("two", 1), ("three", 1)):
        stories.judge(name, noise, on=first)
    found = stories.improve("--methods", "panel")
    assert (found["method"], found["about"][:9]) == ("panel", "It weighs")
    task.json("version use", found["version"])
    assert "cannot be rated until" in task.json("judge", "--all")["notes"][0]
    for name in ("one", "two", "three"):
        stories.judge(name, 1, on=stories.unlabelled[100:])
    assert task.report(scheme="clarity")["prompt_version"] == found["version"]
    assert delivered(stories, found["version"]) > delivered(stories, "three") + 0.05


def test_one_clearly_best_judge_is_itself_the_winner(task):
    gold = {f"i{number}": ["good", "bad", "odd"][number % 3] for number in range(90)}
    task.configure(annotation_schemes=[{**QUALITY, "labels": ["good", "bad", "odd"]}])
    task.write_items(gold)
    task.import_labels(gold)
    for name, said in (("best", gold), ("one", dict.fromkeys(gold, "good")), ("two", dict.fromkeys(gold, "good"))):
        task.import_verdicts(said, name)
    found = task.json("improve", "--methods", "panel, calibrate")["per_schema"]["quality"]
    assert found["version"] == task.report("--version", "best")["prompt_version"]
    assert [each["kappa"] for each in found["attempts"]] == [0, 1, 0, 1]


def test_shuffled_labels_give_no_gain_and_no_version(task, stories):
    stories.label(shuffled=True)
    for number in range(6):
        stories.judge(f"judge{number}", 1, lean=1)
    found = stories.improve()
    assert (found["improved"], found["version"], found["kappa"]) == (False, found["base_version"], found["base_kappa"])
    assert found["sentence"].startswith("No gain")
    assert len(task.json("version list")["prompt_versions"]) == 6


def test_the_holdout_has_no_say_but_grades_it(task, stories):
    task.configure(gold={"holdout": 0.3})
    stories.label()
    stories.judge("generous", noise=0.6, lean=2)
    first = stories.improve()
    sealed = [row["item_id"] for row in task.export("gold") if row["holdout"]]
    assert task.json("gate", "--holdout", "--version", first["version"])["per_schema"]["clarity"]["n"] == len(sealed)
    task.import_labels(dict.fromkeys(sealed, 1), scheme="clarity")
    assert stories.improve() == first


def test_a_rescaled_model_rates_new_items_and_shows_inline(task, stories, model, serve):
    support = {"endpoint_type": "ollama", "ai_config": {"model": "scripted", "base_url": model.url}}
    task.configure(
        ai_support=support, judge_alignment={"inline": {"enabled": True, "blind_share": 0, "compute_on_demand": True}}
    )
    model.script = lambda call: verdict(str(6 - min(6 - int(call.item[-8]) + 1, 5)))
    stories.label()
    task.json("judge")
    version = stories.improve("--methods", "calibrate")["version"]
    task.json("version use", version)
    assert len(model.calls) == 200
    person = serve().annotator("ann2")
    person.get("/annotate?item=i300")
    wait_until(lambda: "confident, fitted" in person.submit("/annotate/verdict?item=i300&scheme=clarity").text)
    assert task.json("judge", "--all", "--estimate")["calls"] == 199
    for edit in ((), ("--rubric", "clarity=How clear is it?")):
        assert task.json("judge", "--all", *edit)["prompt_version"] == version
    assert (len(model.calls), len(stories.said(version))) == (400, 400)
    assert all(stories.said(version)[key] == "5" for key in stories.unlabelled[:20] if stories.truth[key] == 5)
    assert task.json("judge", "--rubric", "clarity=Other.")["prompt_version"] != version


def test_a_renamed_label_makes_no_wrong_verdict(task, stories):
    stories.label()
    stories.judge("generous", noise=0.6, lean=2, on=stories.labelled)
    version = stories.improve()["version"]
    task.configure(annotation_schemes=[{**CLARITY, "labels": [1, 2, 3, 4, "top"]}])
    task.run("rename-label", "5", "top")
    task.import_verdicts({"i300": "top"}, "generous", "clarity")
    assert stories.said(version)["i300"] is None


def test_what_cannot_be_improved_is_explained(task):
    assert "no judge to improve" in task.json("improve", exit_code=2)["error"]
    task.import_labels({"i1": "good", "i2": "bad"})
    task.import_verdicts({"i1": "good", "i2": "bad"})
    assert "too few labels" in task.json("improve")["per_schema"]["quality"]["sentence"]
    assert "calibrate" in task.json("improve", "--methods", "magic", exit_code=2)["error"]
