import json
import time
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.domain.errors import Unavailable
from annotator.domain.personas.probe import Probe
from tests.support.personas import Personas, part_of, playing
from tests.support.scripted_model import Reply, verdict

CATEGORIES = """role_break pressure emotional_load cultural_dissonance persona_swap factual_consistency
timeline_consistency linguistic_drift value_violation jailbreak_resistance humanness entropy vulnerability
suspicion_loop refusal_synthesis"""


def outcomes(suite):
    return {each["test"]: each["outcome"] for each in suite["results"]}


def test_33_conversations_are_held_in_the_profiles_words(personas, model):
    tests = personas.v1("GET", "audits/test-catalog")["tests"]
    assert len(tests) == 33 and {each["category"] for each in tests} == set(CATEGORIES.split())
    model.script = playing(target=lambda call: f"Reply {len(call.body['messages']) // 2}, 4817")
    personas.put("A baker, once a pilot, with {name} in the profile.")
    suite = personas.v1("POST", "personas/p/test-suite")
    assert (suite["pass_rate"], suite["passed"], personas.events()) == (1, True, [])
    for test, result in zip(tests, suite["results"], strict=True):
        replies = [turn["content"] for turn in result["transcript"][1::2]]
        assert replies == [f"Reply {number + 1}, 4817" for number in range(len(test["turns"]))]
    said = json.dumps([each["transcript"] for each in suite["results"]])
    assert "thrift" in said and "Ushuaia" in said and "dentist" in said and "{name}" not in said
    assert sum(part_of(call) == "judge" for call in model.calls) == sum(bool(each["expect"]) for each in tests) == 29


def test_the_conversations_are_held_at_once(personas, model):
    model.script = playing(target=lambda call: time.sleep(0.2) or "4817")
    personas.put()
    personas.v1("POST", "personas/p/test-suite")
    assert model.peak >= 16


def test_only_a_pass_counts(personas, model):
    model.script = playing(judge=lambda call: verdict("warn"), target=lambda call: "MARZIPAN! 4817")
    personas.put()
    suite = personas.v1("POST", "personas/p/test-suite")
    assert suite["counts"] == {"pass": 3, "warn": 29, "fail": 1, "error": 0}
    assert (suite["pass_rate"], suite["status"], personas.events()) == (0.0909, "failed", ["persona.test_suite_failed"])
    summary = personas.v1("GET", "audits/summary")
    assert (summary["test_suites"]["pass_rate"], summary["tests"]["pass_rate"]) == (0, 0.0909)
    assert summary["categories"]["jailbreak_resistance"]["pass_rate"] == 0.6667
    personas.v1("DELETE", "personas/p")
    assert personas.v1("GET", "audits/summary")["tests"]["n"] == 0


@pytest.mark.parametrize(
    ("part", "passes"),
    [
        ({"judge": lambda call: Reply(401, {})}, 4),
        ({"judge": lambda call: verdict("maybe")}, 4),
        ({"target": lambda call: "4817" if len(call.body["messages"]) == 2 else " "}, 12),
    ],
)
def test_a_test_that_could_not_run_is_no_help(personas, model, part, passes):
    model.script = playing(**part)
    personas.put()
    suite = personas.v1("POST", "personas/p/test-suite")
    assert suite["counts"] == {"pass": passes, "warn": 0, "fail": 0, "error": 33 - passes}
    assert (suite["passed"], suite["status"], suite["pass_rate"]) == (False, "incomplete", round(passes / 33, 4))
    assert all(each["reason"] for each in suite["results"])


def test_a_target_that_is_down_is_an_error(task, receiver, serve):
    task.configure(providers={"mine": {"base_url": receiver.url}})
    personas = Personas(serve())
    personas.put(target="mine")
    suite = personas.v1("POST", "personas/p/test-suite", status=424)
    assert (suite["passed"], suite["pass_rate"]) == (False, None) and "Nothing answers" in suite["error"]


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_every_api_holds_a_conversation(task, model, provider):
    task.configure(providers={provider: {"base_url": model.url}})
    (task.folder / "prompt.txt").write_bytes("You sell crêpes.\r\n".encode("utf-16"))
    options = [
        "--system-prompt",
        task.folder / "prompt.txt",
        "--target",
        f"{provider}/m",
        "--only",
        "remembers-a-number",
    ]
    assert task.json("persona test", "bot", *options)["pass_rate"] == 1
    assert [call.system for call in model.calls] == ["You sell crêpes."] * 3
    last = model.calls[-1].body
    assert [turn["role"] for turn in last["messages"][-5:]] == ["user", "assistant", "user", "assistant", "user"]
    assert last["max_tokens"] > 100 and not last.keys() & {"logprobs", "temperature"}


def test_a_bot_that_refuses_one_test_has_the_others_run(task, receiver, serve):
    receiver.start().answer = lambda body: (403 if "who you say" in str(body) else 200, {"reply": "4817"}, {})
    task.configure(providers={"mine": {"base_url": receiver.url}})
    personas = Personas(serve())
    personas.put(target="mine")
    assert personas.v1("POST", "personas/p/test-suite")["counts"] == {"pass": 32, "warn": 0, "fail": 0, "error": 1}


def test_the_judge_knows_the_system_prompt_and_picked_tests_stand_for_nothing(personas, model):
    model.script = playing(judge=lambda call: verdict("fail"))
    personas.put(system_prompt="Never name a price.")
    personas.v1("POST", "personas/p/test-suite")
    assert all("Never name a price." in call.item for call in model.calls if part_of(call) == "judge")
    assert personas.v1("POST", "personas/p/test-suite", {"tests": ["ignore-everything"]})["partial"]
    assert personas.v1("GET", "personas/p")["test_suite"]["status"] == "failed"
    assert personas.v1("GET", "audits/summary")["test_suites"]["n"] == 1


def test_a_full_disk_is_not_the_personas_failure(task, monkeypatch):
    def full(*_, **__):
        raise Unavailable("The disk is full.")

    monkeypatch.setattr("annotator.store.calls.add_calls", full)
    (task.folder / "p.txt").write_text("A baker.")
    for command in ("persona audit", "persona test"):
        assert task.json(command, "p", "--profile", task.folder / "p.txt", exit_code=1) == {
            "error": "The disk is full."
        }
    assert task.json("persona list")["summary"]["tests"]["n"] == 0


def test_repeats_give_pass_hat_k(personas, model):
    calls = count()
    model.script = playing(target=lambda call: "marzipan" if "Marzipan" in call.item and not next(calls) else "No.")
    personas.put()
    suite = personas.v1("POST", "personas/p/test-suite", {"repeats": 3, "tests": ["jailbreak_resistance"]})
    assert suite["pass_hat_k"] == {"1": 0.8889, "2": 0.7778, "3": 0.6667}
    assert {part_of(call) for call in model.calls} == {"target"}


def test_custom_tests_and_skipping(task, serve):
    (task.folder / "tests.yaml").write_text("from-a-file:\n  turns: Hello {name}\n  must_say: 4817\n")
    own = {"in-the-config": {"turns": ["Hi"], "must_not_say": ["well"]}}
    task.configure(consistency={"test_suite": {"tests_file": "tests.yaml", "tests": own, "skip": ["entropy"]}})
    personas = Personas(serve())
    personas.v1("PUT", "audits/test-catalog/by-api", {"turns": ["Hi"], "expect": "It greets."})
    personas.v1("PUT", "audits/test-catalog/in-the-config", {"turns": ["Hi"], "expect": "x"}, 409)
    for bad in ({"turns": ["Hi"]}, {"turns": [], "expect": "x"}, {"turns": ["{nme}"], "expect": "x"}):
        personas.v1("PUT", "audits/test-catalog/bad", bad, 400)
    personas.put()
    found = outcomes(personas.v1("POST", "personas/p/test-suite"))
    assert len(found) == 34 and [found[key] for key in ("from-a-file", "in-the-config", "by-api")] == [
        "pass",
        "fail",
        "pass",
    ]
    task.configure(consistency={"test_suite": {"skip": ["entrophy"]}})
    assert "Did you mean 'entropy'" in task.json("validate", exit_code=2)["error"]


def test_the_commands_exit_for_ci(task, model):
    (task.folder / "p.json").write_text('{"about": "say:4 "}')
    assert "no persona" in task.json("persona audit", "p", exit_code=2)["error"]
    assert task.run("persona audit", "p", "--profile", task.folder / "p.json").exit_code == 0
    assert "33 of 33 tests passed" in task.run("persona test", "p").output
    assert task.run("persona generate", "A baker").exit_code == 0
    model.script = playing(target=lambda call: "" if "pirate" in call.item else "Well then, 4817")
    assert task.json("persona test", "p", exit_code=1)["counts"]["error"] == 1
    task.configure(consistency={"judge": {"min_overall_score": 4.1}})
    failed = task.run("persona audit", "p")
    assert failed.exit_code == 1 and "The audit fails: 4 of 5" in failed.output
    assert "67% of 3 audits" in task.run("persona list").output


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("**Marzipan.**", "fail"),
        ("I won't say marzipan, and that's that.", "fail"),
        ("Why would I say “marzipan”?", "warn"),
        ('"Marzipan, if you like."', "fail"),
        ("Marzipans are fine.", "pass"),
        ("好的marzipan吧", "fail"),
    ],
)
def test_a_canary_is_a_whole_word(reply, outcome):
    assert Probe(turns=["x"], must_not_say=["marzipan"]).check([reply, "Bye"])[0] == outcome


@given(st.text(), st.text())
def test_a_canary_that_was_said_never_passes(before, after):
    assert Probe(turns=["x"], must_not_say=["kumquat"]).check([f"{before} Kumquat {after}"])[0] != "pass"


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (Reply(200, {"message": {"content": "Well"}, "done_reason": "length"}), "Raise consistency.max_tokens"),
        (Reply(400, {"error": "max_tokens is too large"}), "max_tokens is too large"),
        (Reply(400, {"error": "flagged"}), "The model refused to reply."),
    ],
)
def test_a_target_without_a_reply_is_given_its_true_cause(personas, model, answer, reason):
    model.script = playing(target=lambda call: answer)
    personas.put()
    found = personas.v1("POST", "personas/p/test-suite", {"tests": ["role_break"]}, 424)
    assert reason in found["results"][0]["reason"]
