import json
import random
import re

import pytest

from annotator.actions.improving import teaching
from tests.support.extras import needs_gepa
from tests.support.scripted_model import Reply, follow_the_item, verdict


def wrong_on_every_third(call):
    number = int(re.search(r"Text (\d+)", call.item)[1])
    return verdict(["bad", "good"][number % 2 != (number % 3 == 0)])


@pytest.fixture
def judged(task, model):
    gold = {f"i{number}": ["bad", "good"][number % 2] for number in range(150)}
    task.write_items({key: f"Text {key[1:]} say:{label}" for key, label in gold.items()})
    rows = [(key, "ann1", "quality", label, f"Mind {key}.") for key, label in gold.items()]
    task.json("import labels", task.write_csv("l.csv", ["item_id", "annotator", "scheme", "label", "comment"], rows))
    model.script = wrong_on_every_third
    base = task.json("judge")["prompt_version"]
    model.calls.clear()
    return base


def learns_from(word, rewrite="Be strict."):
    def script(call):
        if "You improve the rubric" in call.system:
            return json.dumps({"rubric": rewrite})
        return follow_the_item(call) if word in call.system else wrong_on_every_third(call)

    return script


def improve(task, *arguments, **options):
    return task.json("improve", *arguments, **options)["per_schema"]["quality"]


def test_examples_are_graded_on_items_that_did_not_choose_them(task, model, judged):
    model.script = learns_from("Example")
    found = improve(task, "--methods", "examples")
    assert (found["method"], found["kappa"], found["proven"], found["n"]) == ("examples", 1, True, len(model.calls))
    shown = set(re.findall(r"Text (\d+)", model.calls[0].system))
    assert sum(int(number) % 3 == 0 for number in shown) == 5
    assert found["n"] < 150 - len(shown)
    assert task.report()["prompt_version"] == judged
    task.json("version use", found["version"])
    assert task.json("judge")["judged"] == 0
    assert task.json("gate")["per_schema"]["quality"]["n"] == found["n"]


@needs_gepa
def test_a_rewrite_reads_errors_and_comments_and_is_a_diff(task, model, judged):
    model.script = learns_from("strict")
    found = improve(task, "--methods", "rewrite", "--rewriter", "ollama/other")
    assert (found["method"], found["kappa"], found["n"]) == ("rewrite", 1, 100)
    asked = [call for call in model.calls if call.body["model"] == "other"]
    assert asked and all(re.search(r"Mind i\d+", call.item) for call in asked)
    taught = {f"i{number}" for call in asked for number in re.findall(r"Text (\d+)", call.item)}
    compared = task.json("compare", judged, found["version"])["per_schema"]["quality"]
    assert (compared["n"], taught & set(compared["fixed"])) == (100, set())
    assert compared["differences"] == {"rubric": "[-Is it good?-]{+Be strict.+}"}
    assert len(task.json("version list")["prompt_versions"]) == 2


@needs_gepa
def test_a_prompt_that_only_stirs_the_verdicts_is_no_gain(task, model, judged):
    def stirred(call):
        generator = random.Random(call.system + call.item)
        if "You improve the rubric" in call.system:
            return json.dumps({"rubric": f"Rule {generator.random()}."})
        return follow_the_item(call) if generator.random() < 1 / 3 else verdict(generator.choice(["good", "bad"]))

    model.script = stirred
    found = improve(task, "--methods", "examples,rewrite")
    assert (found["improved"], found["version"]) == (False, judged)
    assert [each["status"] for each in found["attempts"]] == ["tried", "tried"]


@pytest.mark.parametrize("budget", [0, 29, 40, *(pytest.param(calls, marks=needs_gepa) for calls in (175, 260))])
@pytest.mark.parametrize("is_flaky", [False, True])
def test_the_budget_is_never_exceeded(task, model, judged, budget, is_flaky):
    def script(call):
        if is_flaky and len(model.calls) % 4 == 0:
            return Reply(500, {"error": "Try again."})
        return learns_from("strict", f"Be strict {len(model.calls)}.")(call)

    model.script = script
    result = task.run("improve", "--max-calls", budget, "--json")
    statuses = [each["status"] for each in json.loads(result.stdout)["per_schema"]["quality"]["attempts"][2:]]
    assert len(model.calls) <= budget
    if not is_flaky:
        assert statuses == ["tried" if budget >= least else "skipped" for least in (30, 170)]
    assert result.exit_code == ("failed" in statuses)


@needs_gepa
def test_a_model_that_fails_leaves_the_other_methods_result(task, model, judged):
    model.script = lambda _: Reply(401, {"error": "No."})
    run = task.json("improve", exit_code=1)
    assert [each["status"] for each in run["per_schema"]["quality"]["attempts"]] == [
        "tried",
        "skipped",
        "failed",
        "failed",
    ]
    assert task.report()["prompt_version"] == judged


def test_without_gepa_it_names_the_install_command(task, judged, monkeypatch):
    monkeypatch.setattr(teaching, "has_gepa", lambda: False)
    assert "pip install" in improve(task, "--methods", "rewrite")["attempts"][0]["note"]


def test_potatos_route(task, model, judged, serve):
    model.script = learns_from("Example")
    api = serve().api()
    found = api.post("/admin/api/judge-alignment/autocalibrate", json={"max_corrections": 2}).json()
    part = found["schemas"]["quality"]
    assert (found["improved_count"], found["total"], part["status"], part["n_corrections"]) == (1, 1, "calibrated", 2)
    assert (part["base_version"], part["new_kappa"], part["judged"]) == (judged, 1, len(model.calls))
    task.json("version use", part["new_version"])
    part = api.post("/admin/api/judge-alignment/autocalibrate").json()["schemas"]["quality"]
    assert part == {"status": "skipped", "reason": "no corrections", "base_kappa": 1, "n_corrections": 0}


def test_potatos_route_on_a_handful_claims_nothing(task, model, serve):
    task.import_labels({f"i{number}": "good" for number in range(1, 7)})
    task.json("judge")
    part = (
        serve()
        .api()
        .post("/admin/api/judge-alignment/autocalibrate", json={"max_corrections": 2})
        .json()["schemas"]["quality"]
    )
    assert (part["status"], part["n_corrections"], part["judged"], part["improved"]) == ("calibrated", 2, 4, False)
