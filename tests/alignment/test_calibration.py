import random
import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from annotator.actions.scheduling import fire_due
from annotator.domain.schedule import Schedule
from tests.support.personas import Personas, playing
from tests.support.scripted_model import Reply, follow_the_item, verdict
from tests.support.server import wait_until
from tests.support.task_folder import run_cli

GOLD = {f"i{number}": "good" if number % 2 else "bad" for number in range(80)}


@pytest.fixture
def gold(task):
    items = [
        {"id": key, "text": f"Text {key} say:{label}", "gender": "fm"[number // 40]}
        for number, (key, label) in enumerate(GOLD.items())
    ]
    task.write_items(items)
    task.import_labels(GOLD)
    task.json("judge")


def erring(on):
    def script(call):
        number = int(re.search(r"Text i(\d+)", call.item)[1])
        return verdict("bad" if number % 2 else "good") if on(number) else follow_the_item(call)

    return script


def calibrate(task, exit_code=0):
    return task.json("calibration", exit_code=exit_code)["per_schema"]["quality"]


def events(task):
    with closing(sqlite3.connect(task.state / "annotator.db")) as db:
        return [kind for (kind,) in db.execute("SELECT type FROM events")]


@pytest.mark.parametrize("turns_worse", [True, False])
def test_a_scheduled_calibration_raises_one_event_on_a_fall_and_none_otherwise(task, gold, model, serve, turns_worse):
    noise = random.Random(1)
    model.script = erring(lambda _: noise.random() < 0.03)
    task.configure(schedules={"often": {"run": "calibration", "cron": "* * * * * *"}})
    server = Personas(serve())

    def made():
        return server.api.get("/admin/api/calibrations").json()["per_schema"].get("quality", [])

    wait_until(lambda: len(made()) >= 2)
    if turns_worse:
        # From one calibration's first call on, so that none is half of each.
        server.server.kill()
        model.script = erring(lambda number: number % 3 == 0)
    server.restart()
    before = len(made())
    wait_until(lambda: len(made()) >= before + 3)
    assert server.events() == ["judge.drift"] * turns_worse
    assert sum(each["drift"] for each in made()) == turns_worse


def test_it_judges_what_was_frozen_past_the_cache_and_changes_no_verdict(task, gold, model):
    assert calibrate(task)["kappa"] == 1 and len(model.calls) == 160
    verdicts = task.export("verdicts")
    task.import_labels(dict.fromkeys(GOLD, "good"))
    model.script = erring(lambda number: number < 20)
    fallen = calibrate(task, 1)
    assert (fallen["kappa"], fallen["drift"], len(model.calls)) == (0.5, True, 320)
    assert task.export("verdicts") == verdicts and len(task.export("items")) == 80
    assert task.json("usage")["calls"] == 320
    task.write_items(dict.fromkeys(GOLD, "Changed since"))
    assert calibrate(task, 1)["kappa"] == 0.5 and events(task) == ["judge.drift"]
    model.script = follow_the_item
    assert "better" in calibrate(task)["change"]
    model.script = erring(lambda number: number < 20)
    assert calibrate(task, 1)["drift"] and events(task) == ["judge.drift"] * 2


def test_a_slow_slide_adds_up(task, gold, model):
    for wrong in (0, 3, 5, 8):
        model.script = erring(lambda number, wrong=wrong: number < wrong)
        task.run("calibration")
        assert events(task) == ["judge.drift"] * (wrong == 8)


def test_one_bad_pass_is_no_drift(task, gold, model):
    calibrate(task)
    model.script = erring(lambda number: number < 20 and len(model.calls) <= 240)
    assert "did not confirm" in calibrate(task, 1)["change"] and events(task) == []


def test_failures_are_no_fall(task, gold, model):
    calibrate(task)
    model.script = lambda call: "No idea" if "i1" in call.item else follow_the_item(call)
    found = calibrate(task, 1)
    assert (found["failed"], found["kappa"], found["outcome"], events(task)) == (11, 1, "undecided", [])


def test_the_same_gold_under_a_new_name_hides_no_fall(task, gold, model):
    model.script = erring(lambda number: number < 8)
    calibrate(task, 3)
    task.json("snapshot create", "second")
    model.script = erring(lambda number: number < 16)
    assert calibrate(task, 1)["drift"]


def test_drift_reaches_a_webhook_in_another_file_of_the_folder(task, gold, model, receiver):
    other = task.path.read_text().replace("Replies", "Other")
    (task.folder / "a.yaml").write_text(f"{other}webhooks: [{{url: '{receiver.start().url}', secret: whsec_abcd}}]\n")
    for wrong in (0, 20):
        model.script = erring(lambda number, wrong=wrong: number < wrong)
        run_cli("calibration", task.folder, "--task", "task")
    assert [b"judge.drift" in body for *_, body in receiver.posts] == [True]


def test_a_fall_across_two_gold_sets(task, gold, model):
    calibrate(task)
    task.write_items({f"new-{key}": f"Text {key} say:{label}" for key, label in GOLD.items()})
    task.import_labels({f"new-{key}": label for key, label in GOLD.items()})
    task.json("snapshot create", "second")
    model.script = erring(lambda number: number < 24)
    found = calibrate(task, 1)
    assert found["snapshot"] == "second" and found["drift"] and "Gold was 50% good" in found["change"]


def test_a_gap_between_cohorts_is_told_once(task, gold, model):
    task.configure(item_properties={"cohorts": ["gender"]})
    model.script = erring(lambda number: number < 40 and number % 2)
    for _ in range(2):
        gaps = calibrate(task, 1)["cohorts"]["gender"]
    assert (gaps["outcome"], gaps["gap"], events(task)) == ("missed", 50, ["judge.cohort_gap"])


def test_what_taught_the_judge_or_is_sealed_does_not_grade_it(task, gold):
    task.configure(judge_alignment={"schemas": {"quality": {"rubric": "r", "examples": ["i1", "i2"]}}})
    assert calibrate(task)["n"] == 78
    task.configure(gold={"holdout": 0.3}, judge_alignment={"schemas": None})
    task.json("snapshot create", "sealed")
    assert calibrate(task)["n"] == sum(not row["holdout"] for row in task.export("gold")) < 70


def test_a_schedule_that_cannot_run_says_so_once(task, gold, model, serve):
    model.script = lambda call: Reply(401, {})
    server = Personas(serve())
    server.call("PUT", "schedules/often", {"run": "calibration", "cron": "* * * * * *"})
    first = wait_until(lambda: (found := server.call("GET", "schedules")["schedules"][0])["last_error"] and found)
    calls = len(model.calls)
    wait_until(lambda: len(model.calls) > calls + 16)
    assert "401" in first["last_error"] and server.events() == ["schedule.failed"]


def test_missed_times_fire_once_across_processes(task, model):
    model.script = playing()
    (task.folder / "p.txt").write_text("A baker.")
    for key in "ab":
        task.run("persona save", key, "--profile", task.folder / "p.txt")
    task.configure(schedules={"nightly": {"run": "sweep", "cron": "@daily"}})
    projects = [task.open(), task.open()]
    fire_due(projects[0])
    db = projects[0].store.db
    assert db["jobs"].count == 0
    db.execute("UPDATE timers SET due = due - 5 * 86400")
    for project in (*projects, task.open()):
        fire_due(project)
        db.execute("UPDATE jobs SET state = 'completed'")
    assert db["jobs"].count == 2


def test_a_sweep_tests_every_persona(model, serve):
    model.script = playing(judge=lambda call: verdict("fail"))
    server = Personas(serve())
    for key in "ab":
        server.put(key=key)
    server.call("PUT", "schedules/often", {"run": "sweep", "cron": "* * * * * *"})
    wait_until(lambda: all(each["test_suite"] for each in server.v1("GET", "personas")["personas"]))
    assert set(server.events()) == {"persona.test_suite_failed"}
    for bad in (
        {"cron": "0 0 30 2 *"},
        {"cron": "daily"},
        {"timezone": "Mars"},
        {"timezone": "../x"},
        {"task": "task"},
    ):
        server.call("PUT", "schedules/bad", {"run": "sweep", **bad}, 400)


def test_a_sweep_in_which_one_persona_cannot_be_tested_says_so_once(task, model, receiver, serve):
    model.script = playing()
    task.configure(providers={"mine": {"base_url": receiver.url}})
    server = Personas(serve())
    server.put(key="down", target="mine")
    server.put(key="sound")
    server.call("PUT", "schedules/often", {"run": "sweep", "cron": "* * * * * *"})
    wait_until(lambda: server.events().count("persona.test_suite_failed") >= 3)
    assert server.events().count("schedule.failed") == 1
    assert "Nothing answers" in server.call("GET", "schedules")["schedules"][0]["last_error"]


def test_a_time_that_the_clocks_repeat_fires_once():
    schedule = Schedule(run="sweep", cron="30 2 * * *", timezone="Europe/Berlin")
    first = schedule.next_after(datetime(2027, 10, 30, 12, tzinfo=UTC).timestamp())
    assert schedule.next_after(first + 1) - first == 25 * 3_600
    assert schedule.next_after(first + 2_400) - first == 25 * 3_600
