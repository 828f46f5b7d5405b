import json
import threading

from tests.support.agents import HELPFUL, SAFE
from tests.support.scripted_model import follow_the_item
from tests.support.task_folder import run_cli


def conversations(points, solved=True):
    return [
        {
            "id": f"c{number}",
            "checks": {"solved": solved or number > 0},
            "messages": [
                {"role": "system", "content": "AN EVENT"},
                {"role": "user", "content": f"Question {number}"},
                {"role": "assistant", "content": None, "tool_calls": [{"function": {"name": "AN EVENT"}}]},
                {"role": "tool", "content": "AN EVENT"},
                {"role": "assistant", "content": f"say:{each} say:yes"},
            ],
        }
        for number, each in enumerate(points)
    ]


def test_two_runs_are_scored_and_compared(agents, model):
    agents.call("PUT", "scorecards/card", {"criteria": [HELPFUL, {**SAFE, "weight": 0}]})
    agents.call("PUT", "evals/refunds", {"scorecard": "card"})
    old = agents.call("POST", "evals/refunds/runs", {"conversations": conversations([2, 4] * 5, solved=False)})
    assert (old["score"], old["criteria"], old["checks"]) == (30, {"helpful": 30, "safe": 100}, {"passed": 9, "n": 10})
    assert len(model.calls) == 20 and not any("AN EVENT" in call.item for call in model.calls)
    agents.call("POST", "evals/refunds/runs", {"conversations": conversations([5, 6] * 5)})
    compared = agents.call("GET", "evals/refunds/compare?old=1&new=2")
    assert (compared["n"], compared["delta"], compared["checks_fixed"]) == (10, 25, [["c0", "solved"]])
    assert compared["sentence"].startswith("Run 2 scores higher")
    assert agents.call("POST", "evals/refunds/runs", {})["score"] == 55 and len(model.calls) == 40
    assert agents.call("GET", "evals/refunds/compare?old=2&new=3")["sentence"].startswith("No detectable difference")


def test_an_eval_without_a_scorecard_has_its_checks_alone(task, model):
    file = task.folder / "talks.jsonl"
    file.write_text("\n".join(map(json.dumps, conversations([1, 2], solved=False))))
    found = task.json("eval run", "plain", file)
    assert (found["score"], found["checks"], model.calls) == (None, {"passed": 1, "n": 2}, [])
    task.configure(scorecards={"card": {"criteria": [HELPFUL]}})
    assert task.json("eval run", "plain", "--scorecard", "card")["score"] == 15
    assert "No conversation has a score in both" in task.run("eval compare", "plain", 1, 2).stdout


def test_an_eval_gates_an_agent(task):
    task.configure(scorecards={"card": {"criteria": [HELPFUL]}})

    def status(points, *options):
        file = task.folder / "talks.jsonl"
        file.write_text("\n".join(map(json.dumps, conversations(points))))
        return task.run("eval run", "agent", file, "--scorecard", "card", *options).exit_code

    assert [status([8] * 8, "--min-score", 80), status([7] * 8, "--min-score", 80), status([7] * 8)] == [0, 1, 0]
    worse = [task.run("eval compare", "agent", *runs, "--fail-if-worse").exit_code for runs in ((1, 2), (2, 1), (2, 3))]
    assert worse == [1, 0, 0]
    assert task.run("eval run", "plain", task.folder / "talks.jsonl", "--min-score", 0).exit_code == 1
    (task.folder / "other.jsonl").write_text(json.dumps({"id": "new", "messages": [{"role": "user", "content": "Hi"}]}))
    task.run("eval run", "agent", task.folder / "other.jsonl")
    unrelated = task.run("eval compare", "agent", 1, 4, "--fail-if-worse")
    assert (unrelated.exit_code, "8 conversations that run 4 no longer has" in unrelated.stdout) == (3, True)


def test_commands_work_on_a_folder_that_has_only_agents(tmp_path, serve):
    (folder := tmp_path / "agents").mkdir()
    assert run_cli("online", folder).exit_code == 2
    serve("start", folder, key_file=None)
    commands = (["online", folder], ["key", "list", folder], ["backup", folder, tmp_path / "copy.db"])
    assert [run_cli(*command).exit_code for command in commands] == [0, 0, 0]


def test_taking_the_scorecard_away_leaves_nothing_queued(agents, model):
    released = threading.Event()
    model.script = lambda call: released.wait(60) and follow_the_item(call)
    agents.call("PUT", "scorecards/card", {"criteria": [HELPFUL]})
    agents.call("PUT", "evals/refunds", {"scorecard": "card"})
    agents.call("POST", "evals/refunds/runs?wait=false", {"conversations": conversations([1] * 20)}, 202)
    agents.call("PUT", "evals/refunds", {})
    released.set()
    assert [agents.call("GET", "evals/refunds/runs/1")[key] for key in ("pending", "failed")] == [0, 20]


def test_a_card_that_is_written_for_an_eval_and_refused_can_be_put_right(agents):
    agents.call("PUT", "evals/refunds", {})
    admin = agents.server.admin()

    def save(rated_by):
        criterion = {"name": "a", "description": "Good?", "max_points": 5, "rated_by": rated_by}
        form = {"do": "save-yaml", "name": "card", "yaml": json.dumps({"criteria": [criterion]})}
        return admin.submit("/admin/scorecard-editor?eval=refunds", form)

    assert "waits for a person" in save("human").text
    assert agents.call("GET", "scorecards") == {"scorecards": []}
    assert save("ai").ok
    assert agents.call("GET", "scorecards/card")["used_by"] == [{"kind": "eval", "name": "refunds"}]
