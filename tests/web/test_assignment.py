from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tests.support.server import wait_until


def label_all(client, label="good"):
    return list(iter(lambda: client.label(label), None))


def test_people_at_once_give_each_item_exactly_its_labels(task, serve):
    task.write_items({f"i{number}": "Text" for number in range(30)})
    task.configure(num_annotators_per_item={"default": 2})
    server = serve()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(label_all, [server.annotator(f"ann{number}") for number in range(4)]))
    assert Counter(Counter(key for key, _, _ in task.labels()).values()) == {2: 30}
    assert server.api().get("/admin/api/progress").json()["labels_given"] == 60


def test_an_abandoned_item_comes_free_and_a_late_answer_is_still_stored(task, serve):
    task.configure(num_annotators_per_item=1, lease_seconds=3)
    server = serve()
    leaver, stayer = server.annotator("ann1"), server.annotator("ann2")
    leaver.submit("/annotate/presence?item=i1")
    labelled = label_all(stayer)
    wait_until(lambda: labelled.extend(label_all(stayer)) or len(labelled) == 6)
    assert "needs no label from you" in leaver.get("/annotate?item=i1").text
    assert leaver.item() is None
    leaver.submit("/annotate?item=i1", {"answer:quality": "bad"})
    assert task.labels()[:2] == [("i1", "ann2", "good"), ("i1", "ann1", "bad")]


def test_a_held_item_is_kept_from_others_who_are_told_so(task, serve):
    task.configure(num_annotators_per_item=1)
    server = serve()
    holder, other = server.annotator("ann1"), server.annotator("ann2")
    assert label_all(other) == ["i2", "i3", "i4", "i5", "i6"]
    assert "Others have the last items open" in other.get("/annotate").text
    assert other.get("/annotate?item=i1").status_code == 403
    holder.label("", move="skip")
    assert (label_all(other), holder.item()) == (["i1"], None)


def test_a_quota_holds_against_next_and_links(task, serve):
    task.configure(max_annotations_per_user=2)
    client = serve().annotator()
    for _ in range(4):
        client.label("", move="next")
    assert client.submit("/annotate?item=i5", {"answer:quality": "good"}).status_code == 403
    assert sorted(label_all(client)) == ["i1", "i2"]
    assert "You have done your share" in client.get("/annotate").text


def test_imported_labels_count_and_cleared_ones_are_handed_out_again(task, serve):
    task.configure(max_annotations_per_item=1)
    task.import_labels({"i1": "good", "i3": "good"}, "earlier")
    client = serve().annotator()
    assert label_all(client) == ["i2", "i4", "i5", "i6"]
    task.run("user clear", "earlier", "--item", "i1", "--yes")
    task.json("import items", task.write_csv("a.csv", ["id", "text"], [("new", "Text")]))
    assert label_all(client) == ["i1", "new"]


def test_least_annotated_comes_first(task, serve):
    task.configure(assignment_strategy="least_annotated")
    task.import_labels(dict.fromkeys(["i1", "i2", "i4"], "good"), "first")
    task.import_labels({"i1": "good"}, "second")
    assert label_all(serve().annotator()) == ["i3", "i5", "i6", "i2", "i4", "i1"]


def test_random_order_is_seeded_and_the_report_knows_a_sample_that_is_not_random(task, serve):
    task.write_items({f"i{number}": "Text" for number in range(100)})
    task.configure(assignment_strategy="random", max_annotations_per_user=5)
    server = serve()
    first, second = (label_all(server.annotator(name)) for name in ("ann1", "ann2"))
    assert first == second != [f"i{number}" for number in range(5)]
    task.json("judge")
    assert (task.report()["random_sample"], task.report()["picked"]) == (True, {"random": 5})
    task.configure(assignment_strategy="fixed_order")
    label_all(serve().annotator("ann3"))
    assert "Not a random sample" in task.report()["remarks"][-1]


def test_triage_puts_hard_items_first_and_records_why(task, serve):
    keys = [f"n{number}" for number in range(40)]
    task.write_items(dict.fromkeys(keys, "Text"))
    task.configure(assignment_strategy="triage", max_annotations_per_user=5)
    server = serve()
    groups = {"triage: judges split": keys[:3], "triage: judge unsure": keys[3:6], "triage: rare label": keys[6:9]}
    split, unsure, rare = groups.values()
    rows = [(key, "old", "bad" if key in split + rare else "good", 1) for key in keys]
    rows += [(key, "new", "bad" if key in rare else "good", 0.5 if key in unsure else 1) for key in keys]
    task.json("import verdicts", task.write_csv("a.csv", ["id", "judge", "label", "confidence"], rows))
    order = label_all(server.annotator())
    picked = dict(task.labels("item_id", "picked"))
    assert [picked[key] for key in order[:3]] == list(groups)
    assert all(key in groups[picked[key]] for key in order[:4])
    assert picked[order[4]] == "random"
    assert "triage picked 4 of the 5" in task.report()["remarks"][-1]


def test_skips_and_flags_show_in_the_progress(task, serve):
    server = serve()
    client = server.annotator()
    client.label("", move="skip", flagged="1", comment="garbled")
    assert label_all(client) == ["i2", "i3", "i4", "i5", "i6"]
    progress = server.api().get("/admin/api/progress").json()
    assert [(each["done"], each["skipped"], each["flagged"]) for each in progress["people"]] == [(5, 1, 1)]
    assert progress["flags"] == [{"item_id": "i1", "annotator": "ann1", "comment": "garbled"}]
