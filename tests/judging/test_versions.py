from tests.support.task_folder import CLARITY, QUALITY


def calls_of(task, model, *arguments):
    before = len(model.calls)
    task.json("judge", *arguments)
    return model.calls[before:]


def test_only_what_changed_is_asked_again(task, model):
    assert [len(calls_of(task, model)) for _ in range(2)] == [6, 0]
    for change in (
        {"ai_support": {"ai_config": {"model": "other"}}},
        {"ai_support": {"ai_config": {"temperature": 0.7}}},
        {"judge_alignment": {"schemas": {"quality": {"rubric": "Be strict."}}}},
    ):
        task.configure(**change)
        assert len(calls_of(task, model)) == 6
    items = task.folder / "items.jsonl"
    items.write_text(items.read_text().replace("Text 3", "Other text"))
    assert len(calls_of(task, model, "--all")) == 1
    made_by = {(row["model"], row["prompt_version"]) for row in task.export("verdicts")}
    assert sorted(name for name, _ in made_by) == ["ollama/other"] * 3 + ["ollama/scripted"]


def test_going_back_to_a_rubric_is_free_and_makes_it_current(task, model):
    first = task.json("judge", "--rubric", "quality=First")["prompt_version"]
    task.json("judge", "--rubric", "quality=Second")
    assert calls_of(task, model, "--rubric", "quality=First") == []
    assert task.json("report")["prompt_version"] == first


def test_a_rubric_from_a_run_stays_until_the_file_is_edited(task, model):
    task.json("judge", "--rubric", "quality=From the run")
    assert calls_of(task, model) == []
    task.configure(judge_alignment={"schemas": {"quality": {"rubric": "From the file"}}})
    assert task.json("report")["prompt_versions"][-1]["rubric"] == "From the file"
    assert all("From the file" in call.system for call in calls_of(task, model))


def test_editing_one_rubric_reruns_one_scheme(task, model):
    task.configure(annotation_schemes=[QUALITY, CLARITY])
    first = task.json("judge", "--all")["prompt_version_by_schema"]
    second = task.json("judge", "--all", "--rubric", "quality=New")
    assert (second["judged"], second["cached"]) == (6, 6)
    assert second["prompt_version"] == second["prompt_version_by_schema"]["quality"] != first["quality"]
    assert second["prompt_version_by_schema"]["clarity"] == first["clarity"]


def test_a_mistyped_model_leaves_the_report_as_it_was(task):
    task.json("judge")
    before = task.json("report")
    assert "ollama pull typo" in task.json("judge", "--model", "ollama/typo", exit_code=1)["error"]
    assert task.json("report") == before


def test_a_limit_takes_the_first_ids(task):
    task.json("judge", "--limit", 2)
    assert [row["item_id"] for row in task.export("verdicts")] == ["i1", "i2"]


def test_examples_are_balanced_frozen_and_left_out_of_kappa(task, model):
    task.configure(judge_alignment={"few_shot": {"enabled": True, "max_examples": 2, "min_agreement": 0.8}})
    task.import_labels({"i1": "bad"}, "ann2")
    task.import_labels({"i1": "good"}, "ann3")
    system = calls_of(task, model)[0].system
    assert [number for number in range(1, 7) if f"Text {number}" in system] == [2, 3]
    report = task.report()
    assert (report["n"], report["examples"], report["unpaired"]) == (4, 2, 0)
    task.import_labels({"i5": "good"}, "ann2")
    assert calls_of(task, model) == []
    assert "Text 5" in calls_of(task, model, "--refresh")[0].system


def test_the_judge_sees_the_shown_fields_exactly_and_no_others(task, model):
    text = 'Use {name}, {{ rubric }}, {% if a %}, {# and a < b && "c"'
    rubric = 'Answer like {"label": "good"}, not {0} or {question}.'
    task.write_items([{"id": "i1", "text": text, "more": "Also shown", "outcome": "the secret"}])
    task.configure(item_properties={"fields": ["text", "more"]})
    (call,) = calls_of(task, model, "--all", "--rubric", f"quality={rubric}")
    assert text in call.item
    assert "Also shown" in call.item
    assert rubric in call.system
    assert "the secret" not in str(call.body)
