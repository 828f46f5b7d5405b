import re

import pytest

from tests.support.server import PASSWORD


def change(admin, what, name, role=""):
    response = admin.submit("/admin/people", {"change": what, "name": name, "role": role})
    secret = re.search(r'class="secret" value="([^"]+)"', response.text)
    return secret[1].removeprefix(admin.url) if secret else response.status_code


def joined(server, link):
    client = server.stranger()
    client.submit(link, {"password": PASSWORD}).raise_for_status()
    return client


def test_a_researcher_reads_and_exports_but_changes_nothing(serve):
    server = serve()
    admin = server.admin()
    person, script = joined(server, change(admin, "invite", "reader", "researcher")), server.stranger()
    script.headers["X-API-Key"] = change(admin, "create-key", "notebook", "researcher")
    for client in (person, script):
        paths = ["judge-alignment", "api/export/gold", "api/agreement", "people", "adjudicate", "import"]
        assert [client.get(f"/admin/{path}").status_code for path in paths] == [200] * 3 + [403] * 3
        assert client.submit("/admin/api/judge-alignment/run").status_code == 403
    change(admin, "role", "reader", "annotator")
    assert person.get("/admin/judge-alignment").status_code == 403


def test_a_revoked_key_stops_at_once_and_was_never_stored(task, serve):
    script = serve().stranger()
    key = script.headers["X-API-Key"] = task.json("key create", "ci")["key"]
    assert script.get("/admin/api/progress").status_code == 200
    task.run("key revoke", "ci")
    assert script.get("/admin/api/progress").status_code == 403
    assert not any(key.encode() in file.read_bytes() for file in task.state.glob("annotator.db*"))


def test_a_reset_ends_the_old_password_and_its_sessions(serve):
    server = serve()
    annotator = server.annotator("ann1")
    link = change(server.admin(), "reset", "ann1")
    assert "/login" in annotator.get("/annotate").url
    assert server.stranger().submit("/login", {"name": "ann1", "password": PASSWORD}).status_code == 403
    assert joined(server, link).item() == "i1"


def test_removing_someone_keeps_their_answers_and_keeps_them_out(task, serve):
    task.configure(require_password=False)
    server = serve()
    annotator, admin = server.annotator("ann1"), server.admin()
    annotator.label("good")
    link = change(admin, "invite", "ANN1", "annotator")
    assert change(admin, "remove", "ann1") == 200
    assert annotator.item() is None
    assert [server.stranger().submit(path, {"name": "ann1"}).status_code for path in ("/login", link)] == [400, 404]
    assert task.labels() == [("i1", "ann1", "good")]
    assert "removed" in admin.get("/admin/progress").text


def test_the_last_admin_stays_and_nobody_is_promoted_without_a_password(task, serve):
    task.configure(require_password=False)
    server = serve()
    admin = server.admin("admin1")
    server.stranger().submit("/login", {"name": "ann1"})
    attempts = [
        ("remove", "admin1"),
        ("role", "admin1", "annotator"),
        ("invite", "admin1", "annotator"),
        ("role", "ann1", "admin"),
    ]
    assert [change(admin, *attempt) for attempt in attempts] == [400] * 4


def test_a_crowd_platforms_link_signs_a_worker_in_but_never_an_admin(task, serve):
    task.configure(login={"type": "url_direct", "url_argument": "worker"})
    server = serve()
    server.admin("admin1")
    assert "Text 1" in server.stranger().get("/?worker=w17").text
    assert server.stranger().get("/?worker=admin1").status_code == 403


@pytest.mark.parametrize(("flips", "is_marked"), [({0, 1, 2, 3}, True), ({0, 1}, True), ({0}, False)])
def test_the_team_page_names_whoever_is_no_better_than_chance(task, serve, flips, is_marked):
    def labels(flipped):
        return {f"i{at}": ["good", "bad"][(at + (at // 2 % 4 in flipped)) % 2] for at in range(200)}

    task.write_items(labels(()))
    for name in ("ann1", "ann2", "ann3"):
        task.import_labels(labels(()), name)
    task.import_labels(labels(flips), "ann4")
    page = serve().admin().get("/admin/progress/agreement").text
    assert re.findall(r"(\w+)</bdi></b> is no better than chance", page) == ["ann4"] * is_marked
