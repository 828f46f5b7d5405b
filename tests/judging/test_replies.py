import pytest

from tests.support.scripted_model import Reply, envelope, follow_the_item


def changed(model, change):
    def script(call):
        reply = envelope(call, follow_the_item(call))
        change(reply)
        return Reply(200, reply)

    model.script = script


def test_vowel_signs_do_not_make_a_whole_item_look_cut(task, model):
    task.write_items({"hindi": "किताबें " * 1_000})
    changed(model, lambda reply: reply.update(prompt_eval_count=1_500))
    assert task.json("judge", "--all")["failed"] == 0


@pytest.mark.parametrize(("logprob", "confidence"), [(None, 0.8), (float("nan"), None)])
def test_a_log_probability_that_is_no_number_changes_no_label(task, model, logprob, confidence):
    changed(model, lambda reply: reply["logprobs"][0]["top_logprobs"][-1].update(logprob=logprob))
    task.json("judge", "--mode", "fast")
    assert task.report()["agreement_rate"] == 1
    assert {row["confidence"] for row in task.export("verdicts")} == {confidence}
