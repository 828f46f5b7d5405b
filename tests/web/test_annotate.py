import threading

import pytest

from tests.support.scripted_model import verdict
from tests.support.server import wait_until
from tests.support.task_folder import CLARITY, QUALITY

REASON = "The script says so."


def save(client, item, label, **more):
    form = {"answer:quality": label, **more}
    return client.submit(f"/annotate?item={item}", form, headers={"HX-Request": "true"})


def bases(task):
    return [(row["item_id"], row["label"], row["basis"]) for row in task.export("labels")]


def inline(task, **settings):
    task.configure(judge_alignment={"inline": {"enabled": True, **settings}})


def test_one_request_saves_and_shows_the_next_item_and_the_label_survives_a_kill(task, serve):
    server = serve()
    client = server.annotator()
    assert "Text 2" in save(client, "i1", "good", move="unlabelled", comment="hm").text
    server.kill()
    server.start()
    assert "Text 2" in client.get("/annotate").text
    assert [(row["label"], row["comment"], row["picked"]) for row in task.export("labels")] == [
        ("good", "hm", "in order")
    ]


def test_nobody_sees_anothers_answer(serve):
    server = serve()
    save(server.annotator("ann1"), "i1", "good", comment="my remark")
    page = server.annotator("ann2").get("/annotate?item=i1").text
    assert "checked" not in page
    assert "my remark" not in page


def test_a_bad_save_stores_nothing(task, serve):
    client = serve().annotator()
    responses = [
        save(client, "i1", "fine"),
        save(client, "i1", "good", **{"answer:other": "good"}),
        save(client, "i9", "good"),
        save(client, "i1", "good", revision="2"),
        save(client, "i1", "good", comment="x" * 10_001),
    ]
    assert [response.status_code for response in responses] == [400, 404, 404, 409, 400]
    assert task.export("labels") == []


def test_a_held_verdict_is_not_sent_and_a_change_after_it_keeps_the_blind_label(task, serve):
    inline(task, reveal="after")
    task.json("judge", "--all")
    client = serve().annotator()
    assert REASON not in client.get("/annotate").text
    assert REASON not in client.submit("/annotate/verdict?item=i1&scheme=quality").text
    assert REASON in save(client, "i1", "bad").text
    save(client, "i1", "good", **{"accepted:quality": "1"})
    assert bases(task) == [("i1", "bad", "blind"), ("i1", "good", "accepted")]
    assert task.export("gold")[0]["label"] == "bad"


def test_a_label_is_blind_until_a_verdict_has_been_shown(task, serve):
    inline(task, blind_share=0)
    client = serve().annotator()
    task.json("judge", "--all")
    assert REASON in save(client, "i1", "good", move="next").text
    save(client, "i2", "good", **{"accepted:quality": "1"})
    assert bases(task) == [("i1", "good", "blind"), ("i2", "good", "assisted")]


@pytest.mark.parametrize("path", ["judge-alignment?format=html", "judge-alignment?format=json", "api/export/verdicts"])
def test_reading_verdicts_ends_an_admins_blindness(task, serve, path):
    admin = serve().admin()
    task.import_labels({"i1": "bad"}, "ann9")
    task.json("judge")
    admin.get(f"/admin/{path}")
    save(admin, "i1", "good")
    assert bases(task)[-1] == ("i1", "good", "assisted")


def test_every_inline_scheme_shows_its_verdict(task, serve):
    task.configure(annotation_schemes=[QUALITY, CLARITY])
    inline(task, blind_share=0)
    task.json("judge", "--all")
    assert serve().annotator().get("/annotate").text.count(REASON) == 2


@pytest.mark.parametrize(("share", "fewest", "most"), [(0, 0, 0), (0.2, 170, 230), (1, 1000, 1000)])
def test_the_blind_share(task, share, fewest, most):
    inline(task, blind_share=share)
    settings = task.open().task().config.inline
    assert fewest <= sum(settings.asks_blind(str(number)) for number in range(1000)) <= most


def test_a_verdict_on_demand_holds_up_neither_the_page_nor_a_save(task, model, serve):
    inline(task, blind_share=0, compute_on_demand=True)
    release = threading.Event()
    model.script = lambda _: (release.wait(60), verdict("good"))[1]
    client = serve().annotator()
    ask = "/annotate/verdict?item=i1&scheme=quality"
    assert "Asking the judge" in client.submit(ask).text
    wait_until(lambda: model.calls)
    assert save(client, "i1", "bad").status_code == 200
    release.set()
    wait_until(lambda: REASON in client.submit(ask).text)
    assert (bases(task), len(model.calls)) == ([("i1", "bad", "blind")], 1)


def test_deeply_nested_json_stays_text_in_an_item_and_is_refused_in_a_request(task, serve):
    deep = "[" * 5_000 + "]" * 5_000
    task.write_items([{"id": "i1", "text": [{"role": "tool", "content": deep}]}])
    server = serve()
    page = server.annotator().get("/annotate").text
    assert deep in page and len(page) < 50_000
    api = server.api()
    for method, path, field in (("PUT", "/v1/personas/a", "profile"), ("POST", "/api/runs", "output")):
        assert api.request(method, path, data=f'{{"agent": "a", "{field}": {deep}}}').status_code == 400
        assert api.request(method, path, data=f'{{"{field}": {deep}}}').status_code == 400
