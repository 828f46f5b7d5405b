import hashlib
import json

import pytest

from tests.support.task_folder import QUALITY

OLD, NEW = "v_00000000aa", "v_00000000bb"


def write(task, name, content):
    (task.state / name).parent.mkdir(parents=True, exist_ok=True)
    (task.state / name).write_text(json.dumps(content))


def state(name, answers):
    entries = {
        key: [[{"schema": scheme, "name": part}, value] for scheme, part, value in given]
        for key, given in answers.items()
    }
    return {"user_id": name, "instance_id_to_label_to_value": entries}


def predictions(labels, examples=()):
    shared = {"schema_name": "quality", "confidence": 0.9, "model_name": "m", "examples_used": list(examples)}
    return {
        f"{key}::quality": {"instance_id": key, "predicted_label": label, **shared} for key, label in labels.items()
    }


@pytest.fixture(autouse=True)
def project(task):
    notes = {"annotation_type": "text", "name": "notes", "description": "Anything else?"}
    task.configure(
        annotation_schemes=[{**QUALITY, "annotation_type": "select", "has_free_response": True}, notes],
        site_dir="default",
    )
    answers = {
        "i1": [("quality", "free_response", "my words"), ("quality", "select-one", "good")],
        "i2": [("quality", "select-one", "bad"), ("notes", "text_box", "hm")],
        "gone": [("quality", "select-one", "bad")],
    }
    write(task, "ann1/user_state.json", state("ann1", answers))
    made = {
        OLD: predictions({"i1": "bad", "i2": "good", "i3": None}),
        NEW: predictions({"i1": "good", "i2": "bad"}, ["i1"]),
    }
    write(task, "judge_alignment/predictions.json", made)
    write(task, "judge_alignment/comparisons.json", [{"username": "ann1", "instance_id": "i2", "schema": "quality"}])


def test_what_is_not_supported_is_named(task):
    task.configure(assignment_strategy="max_diversity")
    warnings = " ".join(task.json("validate")["warnings"])
    assert all(name in warnings for name in ("'notes' is not asked", "has_free_response", "site_dir", "max_diversity"))


def test_labels_and_versions_are_taken_over_once(task):
    imported = task.json("import potato")
    assert task.labels("item_id", "label", "basis", "comment") == [
        ("i1", "good", "blind", "my words"),
        ("i2", "bad", "assisted", ""),
    ]
    assert all(name in " ".join(imported["notes"]) for name in ("'gone'", "'notes'"))
    assert task.json("import potato")["added"] == 0
    old, new = task.report("--version", OLD, "--basis", "all"), task.report("--basis", "all")
    assert (old["kappa"], old["failed"]) == (-1, 1)
    assert (new["prompt_version"], new["n"], new["examples"], new["unpaired"]) == (NEW, 1, 1, 0)


@pytest.mark.parametrize("imported_before", [True, False])
def test_a_label_renamed_before_or_after_the_import_loses_no_verdict(task, imported_before):
    if imported_before:
        task.json("import potato")
    task.configure(annotation_schemes=[{**QUALITY, "labels": ["good", "poor"]}])
    task.json("import potato")
    task.run("rename-label", "bad", "poor")
    assert task.json("import potato")["added"] == 0
    assert task.report("--version", OLD, "--basis", "all")["confusion"] == {"good": {"poor": 1}, "poor": {"good": 1}}


def test_a_file_that_potato_broke_is_named_and_nothing_is_stored(task):
    (task.state / "judge_alignment/predictions.json").write_text('{"v_1": {')
    assert "predictions.json is not as Potato writes it" in task.json("import potato", exit_code=2)["error"]
    assert task.labels() == []


def test_start_notices_the_folder_and_people_keep_their_passwords(task, serve):
    hashed = hashlib.pbkdf2_hmac("sha256", b"secret", b"abc123", 100_000).hex()
    (task.folder / "user_config.json").write_text(json.dumps({"username": "ann1", "password": f"abc123${hashed}"}))
    assert "annotator import potato" in serve().output
    task.json("import potato")
    server = serve()
    assert "potato" not in server.output.replace(str(task.folder), "")
    assert "2 of 6 labelled" in server.stranger().submit("/login", {"name": "ann1", "password": "secret"}).text
