"""Schemes that are asked of some items only."""

import pytest

from tests.support.task_folder import CLARITY, QUALITY, run_cli

HTMX = {"HX-Request": "true"}


def write_items(task, kinds):
    task.write_items(
        [{"id": f"i{at}", "text": f"Text {at} say:good", "kind": kind} for at, kind in enumerate(kinds, 1)]
    )


@pytest.fixture
def split(task):
    write_items(task, ["reply", "Reply ", "note", 4.0])
    schemes = [QUALITY | {"only_for": {"kind": "reply"}}, CLARITY | {"only_for": {"kind": ["note", "4"]}}]
    task.configure(annotation_schemes=schemes, judge_alignment={"inline": {"enabled": True}})
    return task


def test_a_person_is_asked_only_what_applies_and_that_finishes_the_item(split, serve):
    server = serve()
    client = server.annotator()
    page = client.get("/annotate").text
    assert "Is it good?" in page and "How clear" not in page
    refused = client.submit("/annotate?item=i1", {"answer:clarity": "3"}, headers=HTMX)
    assert (refused.status_code, refused.json()["error"]) == (400, "clarity is not asked of 'i1'. See its only_for.")
    assert client.submit("/annotate/verdict?item=i1&scheme=clarity", headers=HTMX).status_code == 400
    assert "1 of 4 labelled" in client.submit("/annotate?item=i1", {"answer:quality": "good"}, headers=HTMX).text
    page = client.get("/annotate?item=i4").text
    assert "How clear" in page and "Is it good?" not in page


def test_the_judge_and_the_exports_leave_the_other_items_out(split, model):
    assert split.json("judge", "--all", "--scheme", "quality")["judged"] == len(model.calls) == 2
    rows = [(row["item_id"], row["scheme"]) for row in split.export("everything")]
    assert rows == [("i1", "quality"), ("i2", "quality"), ("i3", "clarity"), ("i4", "clarity")]
    split.import_labels({"i1": "good", "i2": "bad"})
    split.configure(credit={"source": "Our *own* logs", "license": "CC BY 4.0"})
    datasheet = split.run("export datasheet", "--scheme", "quality").stdout
    assert "- Source: Our \\*own\\* logs\n- License: CC BY 4.0\n" in datasheet
    assert "Asked only where kind is reply" in datasheet and "These figures cover" not in datasheet


def test_ratings_of_other_items_are_kept_and_count_only_while_the_scheme_applies(split):
    everywhere = {"i1": "good", "i2": "bad", "i3": "good", "i4": "bad"}
    assert "Kept, but not counted: 2 ratings" in split.import_labels(everywhere)["notes"][0]
    split.import_verdicts(everywhere)

    def counted():
        report = split.report()
        return report["n"], report["unpaired"], len(split.export("gold")), len(split.export("labels"))

    assert counted() == (2, 0, 2, 4)
    write_items(split, ["reply", "note", "reply", "reply"])
    assert counted() == (3, 0, 3, 4)
    split.configure(annotation_schemes=[QUALITY, CLARITY])
    assert counted() == (4, 0, 4, 4)
    split.configure(annotation_schemes=[QUALITY | {"only_for": {"kind": "note"}}, CLARITY])
    assert counted() == (1, 0, 1, 4)


def test_a_running_server_follows_a_new_only_for(split, serve):
    client = serve().annotator()
    split.configure(annotation_schemes=[QUALITY, CLARITY | {"only_for": {"kind": "reply"}}])
    split.json("report")
    assert "How clear" in client.get("/annotate?item=i1").text


def test_a_misspelt_value_is_named(split):
    write_items(split, ["reply", "replies"])
    assert "line 2: no scheme is asked of an item with kind 'replies'" in split.json("validate", exit_code=2)["error"]
    split.configure(annotation_schemes=[QUALITY, CLARITY | {"only_for": {"kind": "noet"}}])
    assert "clarity is asked of no item" in split.run("report").stderr


def init_from(task, rows):
    labels = task.write_csv("given.csv", ["Item ID", "annotator", "Scheme", "Label"], rows)
    task.path.unlink()
    result = run_cli("init", task.folder / "items.jsonl", "-o", task.path, "--schemes-from", labels)
    assert result.exit_code == 0, result.output
    assert task.json("import labels", labels)["notes"] == []
    return task.open().task().config


def test_init_takes_schemes_and_their_items_from_a_file_of_labels(task):
    write_items(task, ["stars"] * 6 + ["food"] * 6 + ["noise"] * 6)
    rows = [(f"i{at}", "ann1", "stars", 2 + at % 3) for at in range(1, 7)]
    rows += [(f"i{at}", "ann1", "yes: or no", ["no", "yes"][at % 2]) for at in range(7, 19)]
    config = init_from(task, rows)
    assert config.fields == ("kind", "text")
    assert [(each.name, each.labels, each.ordered, each.only_for) for each in config.criteria] == [
        ("stars", tuple("12345"), True, (("kind", ("stars",)),)),
        ("yes: or no", ("no", "yes"), False, (("kind", ("food", "noise")),)),
    ]


@pytest.mark.parametrize("second_from", [1, 5])
def test_init_limits_no_scheme_where_no_field_tells_their_items_apart(task, second_from):
    write_items(task, ["reply"] * 6 + ["note"] * 6)
    rows = [(f"i{at}", "ann1", "first", "ab"[at % 2]) for at in range(1, 5)]
    rows += [(f"i{at}", "ann1", "second", "ab"[at % 2]) for at in range(second_from, 13)]
    assert [each.only_for for each in init_from(task, rows).criteria] == [(), ()]
