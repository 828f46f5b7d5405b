import pytest

from tests.support.personas import Personas, part_of, playing
from tests.support.scripted_model import Reply, verdict
from tests.support.server import wait_until

DIMENSIONS = ["coherence", "depth", "cultural_fidelity", "voice_distinctiveness", "realism"]


def rating(*labels):
    words = ("fit together", "layered motives", "place, time", "way of speaking", "real person, and")
    return lambda call: verdict(next(label for word, label in zip(words, labels, strict=True) if word in call.system))


@pytest.mark.parametrize(
    ("labels", "score", "passed"),
    [("43343", 3.4, False), ("44343", 3.6, True), ("00000", 0, False), (["4", "3", "N/A", "4", "3"], 3.5, True)],
)
def test_the_mean_of_five_dimensions_against_the_mark(personas, model, labels, score, passed):
    model.script = playing(audit=rating(*labels))
    personas.put({"name": "Sample", "age": 41})
    audit = personas.v1("POST", "personas/p/audit")
    assert (audit["overall_score"], audit["passed"], list(audit["dimensions"])) == (score, passed, DIMENSIONS)
    assert audit["dimensions"]["depth"]["score"] == int(labels[1])
    assert audit["dimensions"]["depth"]["reason"] == "The script says so."
    assert personas.events() == ([] if passed else ["persona.audit_failed"])
    assert personas.v1("GET", "personas/p")["status"] == ("passed" if passed else "flagged")
    personas.put("Another profile")
    assert personas.v1("GET", "personas/p")["status"] == "unaudited"


@pytest.mark.parametrize(
    "judge", [rating("5", "5", "5", "5", "seven"), rating("5", "5", *["N/A"] * 3), lambda call: Reply(401, {})]
)
def test_a_judge_that_fails_gives_neither_a_pass_nor_a_zero(personas, model, judge):
    model.script = playing(audit=judge)
    personas.put()
    audit = personas.v1("POST", "personas/p/audit", status=424)
    assert audit["error"] and (audit["overall_score"], audit["passed"], personas.events()) == (None, None, [])
    summary = personas.v1("GET", "audits/summary")["audits"]
    assert (summary["error"], summary["pass_rate"], summary["mean_score"]) == (1, None, None)
    model.script = playing(audit=rating(*"55555"))
    personas.put("Another profile")
    assert personas.v1("POST", "personas/p/audit")["passed"]


def test_the_settings(task, model, serve):
    task.configure(consistency={"judge": {"model": "ollama/other", "min_overall_score": 4.5}})
    personas = Personas(serve())
    personas.put()
    assert personas.v1("POST", "personas/p/audit")["passed"] is False
    assert {call.body["model"] for call in model.calls} == {"other"}
    task.configure(consistency={"judge": {"enabled": False}})
    personas.restart()
    assert "turned off" in personas.v1("POST", "personas/p/audit", status=409)["error"]
    made = personas.v1("POST", "personas", {"brief": "A baker"})
    assert (made["status"], made["audit"], made["test_suite"]["passed"]) == ("unaudited", None, True)


def test_without_any_model_the_default_is_named(task):
    task.configure(ai_support=None)
    (task.folder / "p.txt").write_text("A baker.")
    error = task.json("persona audit", "p", "--profile", task.folder / "p.txt", exit_code=2)["error"]
    assert "ANTHROPIC_API_KEY" in error


def test_an_edited_card_asks_again_only_what_changed(personas, model):
    card = personas.call("GET", "scorecards/persona-audit")
    personas.put()
    personas.v1("POST", "personas/p/audit")
    card["criteria"][0]["rubric"] = "Be strict."
    del card["criteria"][1]
    personas.call("PUT", "scorecards/persona-audit", card)
    assert len(personas.v1("POST", "personas/p/audit")["dimensions"]) == 4
    assert len(model.calls) == 6


def test_people_label_profiles_and_the_audit_gets_its_kappa(personas):
    for key, score in (("a", 1), ("b", 5), ("c", 3)):
        personas.put(f"Profile {key} say:{score}", key, cohorts={"Age": 34, "gender": "Female"})
        personas.v1("POST", f"personas/{key}/audit")
    assert personas.v1("GET", "audits/summary")["trust"]["audit"]["depth"] == "not checked against people"
    annotator = personas.server.annotator()
    for key, score in (("a", 1), ("b", 5), ("c", 3)):
        answers = {f"answer:{name}": score for name in DIMENSIONS}
        assert annotator.submit(f"/annotate?task=audit:personas&item={key}", answers).ok
    assert "κ 1.00" in personas.v1("GET", "audits/summary")["trust"]["audit"]["depth"]
    gold = personas.api.get("/admin/api/export/gold?task=audit:personas&format=json").json()
    assert {(row["age"], row["gender"], row["basis"]) for row in gold} == {("30 to 49", "female", "blind")}


@pytest.mark.parametrize(
    ("scores", "status", "attempts"), [("4", "passed", 1), ("24", "passed", 2), ("1234", "flagged", 3)]
)
def test_the_gate_tries_three_times_with_the_reasons(personas, model, scores, status, attempts):
    profiles = iter(f"Profile say:{score}" for score in scores)
    model.script = playing(generator=lambda call: next(profiles))
    made = personas.v1("POST", "personas", {"brief": "A baker"})
    assert (made["status"], made["attempts"], made["profile"]) == (
        status,
        attempts,
        f"Profile say:{scores[attempts - 1]}",
    )
    assert made["audit"]["passed"] == (status == "passed") and len(made["test_suite"]["results"]) == 33
    asked = [call.item for call in model.calls if part_of(call) == "generator"]
    assert len(asked) == attempts and all("The script says so." in text for text in asked[1:])
    assert all(made["profile"] in call.system for call in model.calls if part_of(call) == "target")
    assert personas.events() == ([] if status == "passed" else ["persona.audit_failed"])


def test_the_gate_delivers_nothing_past_a_judge_that_failed(personas, model):
    model.script = playing(audit=lambda call: "No idea.")
    made = personas.v1("POST", "personas", {"brief": "A baker"}, 424)
    assert (made["status"], made["attempts"], made["test_suite"]) == ("error", 1, None)


def test_the_users_own_generator_and_chatbot(task, receiver, serve):
    def answer(body):
        is_brief = any(message["content"] == "A baker" for message in body["messages"])
        return 200, {"profile": {"about": "say:5 "}} if is_brief else {"reply": "It is 4817."}, {}

    receiver.start().answer = answer
    task.configure(providers={"mine": {"base_url": receiver.url, "api_key": "k1"}}, ai_budget={"cap_usd": 1})
    personas = Personas(serve())
    made = personas.v1("POST", "personas", {"brief": "A baker", "generator": "mine", "target": "mine"})
    assert (made["status"], made["profile"], made["test_suite"]["pass_rate"]) == ("passed", {"about": "say:5 "}, 1)
    assert {(path, headers["Authorization"]) for path, headers, _ in receiver.posts} == {
        ("/hooks/secret-path", "Bearer k1")
    }
    assert not any(b'"system"' in body for *_, body in receiver.posts[1:])
    for target in (receiver.url, "unknown"):
        personas.v1("PUT", "personas/p", {"profile": "x", "target": target}, 400)


def test_a_killed_gate_goes_on_without_a_fourth_attempt(personas, model):
    def generator(call):
        if sum(part_of(each) == "generator" for each in model.calls) == 2:
            personas.server.kill()
        return f"Profile {len(call.body['messages'])} say:1"

    model.script = playing(generator=generator)
    url = personas.v1("POST", "personas?wait=false", {"brief": "A baker", "id": "p"}, 202)["url"]
    personas.server.process.wait()
    personas.restart()
    made = wait_until(lambda: (found := personas.api.get(url).json())["state"] == "completed" and found)
    assert (made["status"], made["attempts"], personas.events()) == ("flagged", 3, ["persona.audit_failed"])


@pytest.mark.parametrize("method", ["PUT", "DELETE"])
def test_the_gate_leaves_a_persona_that_was_changed_meanwhile(personas, model, method):
    def generator(call):
        if len(call.body["messages"]) > 2:
            personas.server.api().request(method, "/v1/personas/p", json={"profile": "Mine"})
        return f"Profile {len(call.body['messages'])} say:1"

    model.script = playing(generator=generator)
    assert "meanwhile" in personas.v1("POST", "personas", {"brief": "A baker", "id": "p"}, 424)["error"]
    assert personas.api.get("/v1/personas/p").json().get("profile") == ("Mine" if method == "PUT" else None)


@pytest.mark.parametrize("path", ["/api/events", "/admin/notifications", "/admin/personas", "/admin/personas/p"])
def test_whoever_has_seen_an_audit_labels_it_assisted(task, personas, path):
    personas.put("say:1 ")
    personas.v1("POST", "personas/p/audit")
    admin = personas.server.admin()
    admin.get(path).raise_for_status()
    admin.submit("/annotate?task=audit:personas&item=p", {"answer:depth": "1"}).raise_for_status()
    assert [row["basis"] for row in task.export("labels", "--task", "audit:personas")] == ["assisted"]


def test_a_deleted_persona_is_handed_to_nobody(personas):
    key = personas.v1("POST", "personas", {"brief": "A baker"})["id"]
    personas.v1("DELETE", f"personas/{key}")
    annotator = personas.server.annotator()
    assert not any("data-item" in annotator.get(f"/annotate?task={kind}:personas").text for kind in ("audit", "probe"))


def test_a_forced_audit_asks_again_and_its_ratings_then_stand(task, personas, model):
    personas.put()
    assert personas.v1("POST", "personas/p/audit")["overall_score"] == 4
    model.script = playing(audit=rating(*"22222"))
    assert (personas.v1("POST", "personas/p/audit")["overall_score"], len(model.calls)) == (4, 5)
    assert (personas.v1("POST", "personas/p/audit", {"force": True})["overall_score"], len(model.calls)) == (2, 10)
    assert (personas.v1("POST", "personas/p/audit")["overall_score"], len(model.calls)) == (2, 10)
    model.script = playing(audit=rating(*"55555"))
    assert task.json("persona audit", "p", "--force")["overall_score"] == 5
    model.script = playing(audit=rating(*"33333"))
    admin = personas.server.admin()
    assert 'name="force"' in admin.get("/admin/personas/p").text
    admin.submit("/admin/personas/p/audit", {"force": ""})
    wait_until(lambda: personas.v1("GET", "personas/p")["audit"]["overall_score"] == 3)


def test_a_forced_audit_that_fails_does_not_pass_on_the_old_ratings(personas, model):
    personas.put()
    assert personas.v1("POST", "personas/p/audit")["passed"]
    model.script = lambda call: Reply(401, {})
    audit = personas.v1("POST", "personas/p/audit", {"force": True}, 424)
    assert (audit["overall_score"], audit["passed"]) == (None, None) and "401" in audit["error"]
