import pytest

from tests.support.scripted_model import verdict
from tests.support.task_folder import CLARITY, QUALITY


@pytest.mark.parametrize(
    ("judge", "status", "words"),
    [
        ({"errs": [1, 2]}, 0, "wholly at or above 0.7"),
        ({"errs": range(41)}, 1, "wholly below 0.7"),
        ({"errs": range(11)}, 3, "more labels would settle it"),
        ({"fails": range(41)}, 3, "failed on 40 of 100"),
        ({"fails": range(101)}, 3, "failed on 100 of 100"),
        ({"on": range(1, 81)}, 3, "20 more have gold and no verdict"),
    ],
)
def test_the_exit_status_and_its_reason(task, hundred, judge, status, words):
    hundred("judge", **judge)
    found = task.json("gate", exit_code=status)
    assert words in found["per_schema"]["quality"]["reason"]
    assert found["outcome"] == task.report()["answer"]["outcome"]
    assert task.run("gate").exit_code == status


def test_the_mark_comes_from_the_option_or_the_config(task, hundred, serve):
    hundred("judge", errs=range(11))
    task.json("gate", "--min-kappa", "0.5")
    task.json("gate", "--min-kappa", "nan", exit_code=2)
    task.configure(judge_alignment={"min_kappa": 0.99})
    api = serve().api()
    assert api.get("/admin/api/gate").json() == task.json("gate", exit_code=1)
    assert api.get("/admin/api/gate?min_kappa=0").json()["outcome"] == "pass"
    assert api.get("/admin/api/gate?min_kapa=0.9").status_code == 400


def test_pinning_the_errors_does_not_make_a_judge_pass(task, hundred, model):
    errs = range(1, 15)
    model.script = lambda call: verdict(["bad", "good"][(number := int(call.item.split()[1])) % 2 != (number in errs)])
    task.json("judge")
    task.configure(judge_alignment={"schemas": {"quality": {"examples": [f"i{number}" for number in range(1, 11)]}}})
    task.json("judge")
    found = task.json("gate", exit_code=3)["per_schema"]["quality"]
    assert (found["kappa"], found["obstacle"]) == (0.911, "examples")
    assert "With them: κ 0.72" in found["remarks"][-1]


def test_every_scheme_must_pass(task, hundred):
    task.configure(annotation_schemes=[QUALITY, CLARITY])
    hundred("judge")
    assert task.json("gate", exit_code=3)["per_schema"]["clarity"]["obstacle"] == "nothing compared"
    task.json("gate", "--scheme", "quality")


def test_assisted_labels_never_pass(task):
    said = {f"i{number}": "good" if number % 2 else "bad" for number in range(100)}
    task.write_items(said)
    task.import_labels(said, basis="accepted")
    task.import_verdicts(said)
    assert task.json("gate", exit_code=3)["per_schema"]["quality"]["obstacle"] == "assisted"


def test_the_gate_says_when_a_fresh_checkout_would_run_another_judge(task):
    task.json("judge", "--all")
    assert "differs from the config" not in task.run("gate").stdout
    task.json("judge", "--all", "--rubric", "quality=Be strict.")
    assert "differs from the config in its rubric," in task.run("gate").stdout
