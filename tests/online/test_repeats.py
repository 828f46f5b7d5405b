import pytest

from annotator.actions.online import triggering
from annotator.actions.online.ingesting import take_runs
from annotator.domain.online.run import AgentRun
from tests.support.agents import HELPFUL, Agents

POINTER = "(the same as the output)"
RUN = {
    "id": "r1",
    "agent": "support",
    "output": "Refunded. say:7",
    "messages": [
        {"role": "user", "content": "Where is my money?"},
        {"role": "assistant", "content": "Let me look."},
        {"role": "assistant", "content": "Refunded. say:7\n", "name": "Closer"},
    ],
    "traces": [
        {"name": "plan", "output": "Let me look."},
        {"name": "bank", "output": {"paid": 4711}},
        {"name": "answer", "output": "Refunded. say:7", "duration_ms": 815},
    ],
}


def shown(**fields):
    return AgentRun.read({"agent": "support", **fields}).shown()


def test_the_judge_reads_each_reply_once_and_all_the_rest(agents, model):
    agents.define()
    assert agents.send(RUN)["average"] == 70
    (call,) = model.calls
    parts = ("Refunded.", "Let me look.", "my money", "Closer", "4711", "815", "(the same as message 2)")
    assert {part: call.item.count(part) for part in parts} == dict.fromkeys(parts, 1)
    assert agents.call("GET", "runs/r1").items() >= RUN.items()
    assert "changed since" not in agents.api.get("/admin/agent-run?id=r1").text


@pytest.mark.parametrize(
    ("output", "content", "expected"),
    [
        ({"a": 1}, '{"a":1}', POINTER),
        ("Yes", [{"type": "text", "text": "Yes"}], [{"type": "text", "text": POINTER}]),
        ("Yes", "Yes, but", "Yes, but"),
        (None, "Yes", "Yes"),
    ],
)
def test_a_repeat_is_the_whole_reply_in_any_form(output, content, expected):
    fields = shown(output=output, messages=[{"role": "assistant", "content": content}])
    assert fields["messages"] == [{"role": "assistant", "content": expected}]


def test_the_same_words_from_elsewhere_stay():
    messages = [{"role": role, "content": "Hi"} for role in ("assistant", "user", "assistant")]
    fields = shown(output="Hi", messages=messages, traces=[{"name": "Hi", "input": "Hi"}, None, "Hi"])
    assert [each["content"] for each in fields["messages"]] == ["Hi", "Hi", POINTER]
    assert fields["traces"] == [{"name": "Hi", "input": "Hi"}, None, "Hi"]


def test_a_run_that_was_judged_with_its_repeats_keeps_its_labels_and_verdicts(task, model, serve, monkeypatch):
    judge = {"agent": "support", "scorecard": "card", "check_rate": 100}
    task.configure(scorecards={"card": {"criteria": [HELPFUL]}}, online_judges={"quality": judge})
    # As earlier releases stored it.
    monkeypatch.setattr("annotator.domain.online.run.without_repeats", dict)
    with (project := task.open()).store.write() as db:
        take_runs(db, [AgentRun.read(RUN)])
    triggering.work_off(project)
    assert model.calls[0].item.count("Refunded.") == 3

    agents = Agents(serve())
    assert agents.server.annotator().submit("/annotate?task=judge:quality&item=r1", {"answer:helpful": "7"}).ok
    assert "changed since" not in agents.api.get("/admin/agent-run?id=r1").text
    agents.define(card={"pass_mark": 80}, check_rate=100)
    assert agents.call("POST", "judges/quality/evaluations", {"run_id": "r1"})["passed"] is False
    assert (len(model.calls), agents.judge()["trust"]["n"]) == (1, 1)
