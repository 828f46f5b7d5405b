import pytest

from tests.support.task_folder import CLARITY, QUALITY


def refusal(task):
    result = task.run("validate")
    assert result.exit_code == 2
    assert "task.yaml" in result.stderr
    return result.stderr


def scheme_with(**changes):
    return {"annotation_schemes": [{**QUALITY, **changes}]}


def test_labels_stay_as_they_were_typed(task, model):
    task.configure(**scheme_with(labels="LABELS"))
    task.path.write_text(task.path.read_text().replace("LABELS", "[yes, no, off, 1.10, 01, null]"))
    task.import_labels({"i1": "yes", "i2": "1.10"})
    task.json("judge")
    assert model.calls[0].labels == ["yes", "no", "off", "1.10", "01", "null"]
    assert [row["label"] for row in task.export("gold")] == ["yes", "1.10"]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"item_properties": {"id_key": None}}, "item_properties.id_key: this key is required"),
        ({"item_properties": {"text_key": None}}, "say what people see"),
        ({"data_files": ["gone.csv"]}, "data_files[0]: there is no file"),
        ({"data_files": [{"path": "items.jsonl", "encoding": "klingon"}]}, "is not an encoding"),
        (scheme_with(annotation_type="raido"), "Did you mean 'radio'"),
        (scheme_with(labels=["good"]), "at least two"),
        (scheme_with(labels=["good", "good"]), "'good' stands twice"),
        (scheme_with(labels=[{"name": "a", "key_value": "right"}, "b"]), 'the page\'s key for "next"'),
        (scheme_with(labels=[{"name": name, "key_value": "x"} for name in "ab"]), "is also the key of"),
        (scheme_with(pair={"good": "text", "bad": "other"}), "two of the fields shown"),
        ({"annotation_schemes": [QUALITY, QUALITY]}, "names two schemes"),
        ({"annotation_schemes": [{**CLARITY, "size": "many"}]}, "a whole number"),
        ({"judge_alignment": {"schemas": {"qualty": {"rubric": "x"}}}}, "Did you mean 'quality'"),
        ({"judge_alignment": {"inline": {"blind_share": 20}}}, "less than or equal to 1"),
        ({"annotation_codebook_url": "javascript:alert(1)"}, "starts with https://"),
    ],
)
def test_a_wrong_value_names_its_line_key_and_remedy(task, changes, words):
    task.configure(**changes)
    message = refusal(task)
    assert words in message
    assert ", line " in message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "holds no settings"),
        ("a: 1\nb: [1\nc: 2\n", "line 3: this is not valid YAML"),
        ("a:\n\tb: 1\n", "line 2: this is not valid YAML"),
        ("a: 1\na: 2\n", "lines 1 and 2: 'a' is set twice"),
        ("a: " + "[" * 5_000, "nested too deeply"),
        ("a: &a [*a]", "nested too deeply"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "fewer aliases"),
    ],
    ids=lambda value: value[:20],
)
def test_broken_yaml(task, text, words):
    task.path.write_text(text)
    assert words in refusal(task)


def test_an_unknown_key_is_named(task):
    task.configure(require_pasword=False)
    (warning,) = task.json("validate")["warnings"]
    assert "require_pasword" in warning
    assert "Did you mean 'require_password'" in warning


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_config_saved_on_windows(task, encoding):
    task.configure(annotation_task_name="Qualité des réponses")
    task.path.write_bytes(task.path.read_text(encoding="utf-8").replace("\n", "\r\n").encode(encoding))
    assert task.open().task().config.title == "Qualité des réponses"


def test_every_choice_gets_a_key_of_its_own_and_a_scale_gets_its_digits(task):
    task.configure(annotation_schemes=[QUALITY, CLARITY])
    keys = [[option.key for option in criterion.options] for criterion in task.open().task().config.criteria]
    assert keys == [["q", "w"], ["1", "2", "3", "4", "5"]]


def test_validate_changes_nothing(task):
    before = sorted(task.folder.rglob("*"))
    assert task.json("validate")["tasks"] == {"task": {"items": 6, "schemes": ["quality"]}}
    assert sorted(task.folder.rglob("*")) == before
