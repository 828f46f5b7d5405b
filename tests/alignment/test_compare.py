import pytest

from tests.support.scripted_model import follow_the_item, verdict
from tests.support.task_folder import CLARITY, QUALITY


def compared(task, *arguments):
    return task.json("compare", *arguments)["per_schema"]["quality"]


def test_on_the_items_that_both_have_judged(task, hundred, serve):
    hundred("old", errs=range(1, 21), fails=[99])
    hundred("new", errs=[1, 2, 50], fails=[3])
    found = compared(task, "old", "new")
    assert (found["n"], found["fixed"], found["broken"]) == (98, [f"i{number}" for number in range(4, 21)], ["i50"])
    assert found["delta"] == pytest.approx(found["new"]["kappa"] - found["old"]["kappa"], abs=0.0011)
    assert found["delta_interval"][0] > 0 and found["p_value"] < 0.001
    assert found["sentence"].startswith("new is better than old: κ goes from 0.61 to 0.94")
    assert "1 for old, and 1 for new" in found["remarks"][0]
    assert compared(task, "current", "old")["outcome"] == "worse"
    assert serve().api().get("/admin/api/compare?old=old&new=new").json()["per_schema"]["quality"] == found
    assert "Broken: i50" in task.run("compare", "old", "new").stdout


def test_a_version_does_not_win_by_failing(task, hundred):
    hundred("old", errs=range(1, 21))
    hundred("new", fails=range(41, 101))
    for names in (("old", "new"), ("new", "old")):
        assert compared(task, *names)["sentence"].startswith("new does better on 40 items, but failed on 60 more")


def test_a_version_is_no_different_from_itself(task, hundred):
    hundred("one", errs=range(10))
    found = compared(task, "one", "one")
    assert (found["delta"], found["p_value"], found["fixed"], found["broken"]) == (0, 1, [], [])


def test_versions_with_no_item_in_common_are_set_side_by_side(task, hundred):
    hundred("old", errs=range(1, 21), on=range(1, 51))
    hundred("new", on=range(51, 101))
    found = compared(task, "old", "new")
    assert (found["n"], found["delta"], found["p_value"], found["delta_interval"]) == (0, None, None, None)
    assert "differs by +0.80" in found["remarks"][0]


def test_a_gain_on_the_items_that_a_rubric_was_tuned_on_is_doubted(task, hundred, model):
    model.script = lambda call: follow_the_item(call) if "strict" in call.system else verdict("good")
    old, new = (task.json("judge", "--rubric", f"quality=Be {how}.")["prompt_version"] for how in ("kind", "strict"))
    found = compared(task, old, new)
    assert "Confirm it on a holdout" in found["remarks"][0]
    assert found["differences"] == {"rubric": "Be [-kind.-]{+strict.+}"}


def test_a_version_that_always_says_the_same_is_pointed_out(task, hundred):
    hundred("old", errs=range(1, 46))
    task.import_verdicts({f"i{number}": "bad" for number in range(1, 101)}, "new")
    assert "For new, κ is 0 because the judge says “bad” on every item." in task.run("compare", "old", "new").stdout


def test_wrong_names_are_explained(task, hundred):
    task.configure(annotation_schemes=[QUALITY, CLARITY])
    hundred("one")
    task.import_verdicts({"i1": "3"}, "two", "clarity")
    assert "Use one of: one, two" in task.json("compare", "one", "three", exit_code=2)["error"]
    assert "two versions of one scheme" in task.json("compare", "one", "two", exit_code=2)["error"]


def test_unnamed_versions_go_by_their_number_and_a_worse_run_offers_the_way_back(task, hundred, model):
    model.script = lambda call: follow_the_item(call) if "strict" in call.system else verdict("good")
    first = task.json("judge", "--rubric", "quality=Be strict.")["prompt_version"]
    way_back = f"To use v1 (ollama/scripted): annotator version use PATH {first}"
    assert way_back not in task.run("judge", "--rubric", "quality=Be vague.", "--try", 40).stdout

    said = task.run("judge", "--rubric", "quality=Be kind.").stdout
    assert "v3 (ollama/scripted) is worse than v1 (ollama/scripted): κ goes from 1.00 to 0.00" in said
    assert way_back in said and way_back in task.run("compare", "v3", "V1").stdout
    assert compared(task, "v1", "current")["old"]["prompt_version"] == first

    # The trial joins the history, and no number moves.
    task.json("judge", "--rubric", "quality=Be vague.")
    listed = task.json("version use", "v1")["prompt_versions"]
    assert [(each["number"], each["rubric"], each["current"]) for each in listed] == [
        (1, "Be strict.", True),
        (2, "Be vague.", False),
        (3, "Be kind.", False),
    ]
    assert "To use" not in task.run("compare", "v1", "v3").stdout


def test_a_number_needs_its_scheme_and_gives_way_to_a_name(task, hundred):
    task.configure(annotation_schemes=[QUALITY, CLARITY])
    keys = task.json("judge", "--all", "--limit", 2)["prompt_version_by_schema"]
    assert "Name the scheme" in task.json("version use", "v1", exit_code=2)["error"]
    assert task.report("--version", "v1", "--scheme", "clarity", scheme="clarity")["prompt_version"] == keys["clarity"]
    assert task.json("judge", "--version", "v1", "--scheme", "quality")["prompt_version"] == keys["quality"]
    hundred("v1")
    assert task.report("--version", "v1")["model"] == "v1"
