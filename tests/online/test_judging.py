import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.agents import HELPFUL, SAFE, Agents, run
from tests.support.scripted_model import Reply, follow_the_item
from tests.support.server import wait_until


def test_a_run_is_scored_on_every_criterion(agents):
    agents.define(HELPFUL, {**SAFE, "weight": 10, "critical": True})
    stats = agents.send(run("r1", 8, "yes"), run("r2", 10, "no"), run("r3", "N/A"))
    assert (stats["average"], stats["completed"], stats["criteria"]) == (70, 3, {"helpful": 90, "safe": 50})
    first = agents.evaluation("r1")
    assert [first[key] for key in ("judge", "score", "points", "max_points", "passed")] == ["quality", 90, 18, 20, True]
    assert first["criteria"]["helpful"].items() >= {"label": "8", "score": 80, "reason": "The script says so."}.items()
    assert (agents.evaluation("r2")["passed"], agents.evaluation("r3")["score"]) == (False, None)
    assert agents.judge()["trust"]["criteria"]["safe"]["summary"] == "not checked against people"


@pytest.mark.parametrize(
    "prompt", [{"system_prompt": "AGENT PROMPT"}, {"messages": [{"role": "system", "content": "AGENT PROMPT"}]}]
)
def test_what_the_judge_is_shown(agents, model, prompt):
    whole = {"error": "E1", "context": {"k": "C1"}, "usage": {"tokens": 4711}, "duration_ms": 815}
    whole |= {**prompt, "traces": [{"name": f"step-{number}."} for number in range(150)]}
    agents.define(system_prompt="HOUSE RULES")
    agents.send(run("r1", 5, **whole))
    agents.define(include_agent_prompt=True)
    agents.send(run("r2", 5, **whole))
    first, second = model.calls
    assert all(part in first.item for part in ("Question r1", "E1", "C1", "4711", "815", "completed", "step-50."))
    assert "HOUSE RULES" in first.system and "step-49." not in first.item
    assert ("AGENT PROMPT" in first.item, "AGENT PROMPT" in second.item) == (False, True)


def test_a_misspelt_filter_is_refused_and_a_skipped_run_says_why(agents):
    agents.define(filter="context.plan == 'pro'")
    misspelt = {"agent": "support", "scorecard": "card", "filter": "contxt.plan == 'pro'"}
    assert "context" in agents.call("PUT", "judges/quality", misspelt, 400)["error"]
    stats = agents.send(run("r1", context={"plan": "pro"}), run("r2", context={"plan": "free"}), run("r3"))
    assert (stats["completed"], stats["skipped"]) == (1, 2)
    assert "'free'" in agents.why_skipped("r2") and "missing" in agents.why_skipped("r3")
    assert agents.call("POST", "filters/preview", {"agent": "support", "filter": "context.plan"})["taken"] == 2
    assert agents.call("POST", "judges/quality/evaluations", {"run_id": "r2"})["status"] == "completed"


def test_a_run_is_judged_once_when_it_is_first_completed(agents, model):
    agents.define()
    assert agents.send({"id": "r1", "agent": "support", "input": "Asked", "status": "running"})["completed"] == 0
    agents.send({"id": "r1", "agent": "support", "output": "say:6"})
    stats = agents.send({"id": "r1", "agent": "support", "output": "say:2"})
    assert (stats["completed"], stats["average"], len(model.calls)) == (1, 60, 1)
    assert "Asked" in model.calls[0].item
    assert agents.call("POST", "judges/quality/evaluations", {"run_id": "r1"})["score"] == 20
    assert (agents.settled()["completed"], agents.settled()["average"]) == (1, 20)


def test_a_run_sent_twice_and_killed_while_judged_counts_once(agents, model):
    released = threading.Event()
    model.script = lambda call: released.wait(60) and follow_the_item(call)
    agents.define()
    with ThreadPoolExecutor() as pool:
        answers = pool.map(lambda _: agents.server.api().post("/api/runs", json=run("r1", 7)).status_code, range(4))
        assert set(answers) == {202}
    wait_until(lambda: model.calls)
    agents.call("POST", "runs", run("r2", 3), 202)
    agents.restart()
    released.set()
    stats = agents.settled()
    assert (stats["completed"], stats["failed"], stats["average"], agents.evaluation("r1")["score"]) == (2, 0, 50, 70)


def test_old_evaluations_keep_their_card(agents):
    agents.define(HELPFUL, SAFE)
    agents.send(*(run(f"r{number}", 10, "no") for number in range(120)))
    agents.define({**HELPFUL, "max_points": 4}, filter="context.new")
    stats = agents.send(run("new", 1, context={"new": True}), run("other", 1))
    old, new = agents.evaluation("r7"), agents.evaluation("new")
    assert (old["max_points"], list(old["criteria"]), new["max_points"], new["score"]) == (
        11,
        ["helpful", "safe"],
        4,
        25,
    )
    assert (stats["completed"], stats["skipped"], stats["criteria"]["safe"]) == (121, 1, 0)
    assert agents.call("GET", "scorecards/card")["used_by"] == [{"kind": "judge", "name": "quality"}]
    assert "quality" in agents.call("DELETE", "scorecards/card", status=409)["error"]


def test_a_failure_says_why_costs_no_unit_and_can_be_tried_again(agents, model):
    model.script = lambda call: Reply(400, {"error": "no such thing"}) if "r2" in call.item else follow_the_item(call)
    agents.define()
    stats = agents.send(run("r1", 8), run("r2", 2))
    assert (stats["average"], stats["failed"], agents.call("GET", "usage")["evaluation_units"]) == (80, 1, 1)
    assert "no such thing" in agents.evaluation("r2")["error"]
    model.script = follow_the_item
    agents.call("POST", "judges/quality/backfill", {"limit": 0, "failed": True}, 202)
    assert (agents.settled()["average"], agents.call("GET", "usage")["evaluation_units"]) == (50, 2)


def test_a_manual_judge_takes_past_runs_in_bulk(agents):
    agents.define(trigger="manual")
    assert agents.send(*(run(f"r{number}", number) for number in range(5)))["completed"] == 0
    assert "manual" in agents.why_skipped("r0")
    assert [agents.call("POST", "judges/quality/backfill", {"limit": n}, 202)["queued"] for n in (2, 9)] == [2, 3]
    assert agents.settled()["average"] == 20


def test_the_config_defines_them_and_commands_need_no_server(task, serve):
    task.configure(
        scorecards={"card": {"criteria": [HELPFUL]}},
        online_judges={"quality": {"agent": "support", "scorecard": "card", "filter": "context.n > 1"}},
    )
    rows = [(f"Q{n}", f"say:{n}", f'{{"n": {n}}}', "secret") for n in (1, 2, 4)]
    file = task.write_csv("runs.csv", ["input", "output", "context", "reward"], rows)
    assert [task.json("import runs", file, "--as", "support")["added"] for _ in range(2)] == [3, 0]
    (judge,) = task.json("online", "--evaluate")["judges"]
    assert (judge["stats"]["average"], judge["stats"]["skipped"]) == (30, 1)
    assert Agents(serve()).judge()["stats"] == judge["stats"]


def test_a_score_stands_when_judging_it_again_fails(agents):
    agents.define()
    before = agents.send(run("r1", 10), run("r2", 2))
    agents.define(model="ollama/misspelt")
    found = agents.call("POST", "judges/quality/evaluations", {"run_id": "r2"}, 424)
    assert (found["score"], agents.settled()) == (20, before) and "misspelt" in found["error"]
    agents.define()
    assert agents.call("POST", "judges/quality/evaluations", {"run_id": "r2"})["error"] is None
    assert agents.settled() == before


def test_an_update_neither_revives_a_failed_run_nor_changes_its_agent(agents):
    agents.define()
    assert agents.send(run("r1", status="failed"), {"id": "r1", "agent": "support", "context": {}})["completed"] == 0
    assert "'support'" in agents.call("POST", "runs", [run("r2"), run("r1", agent="billing")], 409)["error"]
    assert agents.send(run("r1", 3, status="completed"))["completed"] == 1
    agents.send(run("r1", 9))
    assert "changed since it was judged" in agents.api.get("/admin/agent-run?id=r1").text


def test_validate_finds_a_judges_mistakes(task):
    task.configure(
        scorecards={"card": {"criteria": [HELPFUL]}},
        online_judges={"quality": {"agent": "support", "scorecard": "crad", "model": "nope/x"}},
    )
    refused = task.run("validate")
    assert refused.exit_code == 2 and "online_judges.quality.scorecard" in refused.output
    task.configure(online_judges={"quality": {"scorecard": "card"}})
    assert "quality cannot run yet" in task.run("validate").output


def test_an_evaluation_gives_the_tokens_that_it_took(agents):
    def used():
        usage = agents.evaluation("r1")["usage"]
        return [usage[key] for key in ("calls", "input_tokens", "output_tokens", "total_tokens")]

    agents.define(HELPFUL, SAFE)
    agents.send(run("r1", 8, "yes"))
    assert used() == [2, 200, 40, 240]
    # Times are stored in whole seconds.
    time.sleep(1)
    agents.define(HELPFUL, {**SAFE, "rubric": "Be strict."})
    agents.call("POST", "judges/quality/evaluations", {"run_id": "r1"})
    assert used() == [1, 100, 20, 120]
    assert "1 call, 100 tokens in and 20 out" in agents.api.get("/admin/agent-run?id=r1").text


def test_a_server_with_no_task_lists_and_tests_models_too(tmp_path, model, serve, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", model.url)
    (folder := tmp_path / "empty").mkdir()
    api = serve("start", folder, key_file=folder / "admin_api_key.txt").api()
    assert 'value="ollama/other"' in api.get("/admin/judge-editor/models").text
    assert "ollama/other gave a verdict" in api.post("/admin/judge-editor/test", data={"model": "ollama/other"}).text
