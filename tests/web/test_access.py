import stat

from tests.support.server import PASSWORD, free_port


def test_secrets_are_the_owners_alone_and_passwords_are_hashed(task, serve):
    serve().annotator()
    for file in (task.folder / "admin_api_key.txt", task.state / "session.key", *task.state.glob("annotator.db*")):
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        assert PASSWORD.encode() not in file.read_bytes()


def test_the_first_admin_link_works_once(serve):
    server = serve()
    link = server.admin_link
    assert server.admin().get("/admin/judge-alignment").status_code == 200
    assert server.stranger().submit(link, {"name": "second", "password": PASSWORD}).status_code == 404
    server.kill()
    server.start()
    assert "/join/" not in server.output


def test_a_post_without_its_token_changes_nothing(task, model, serve):
    server = serve()
    assert server.annotator().post("/annotate?item=i1", data={"answer:quality": "good"}).status_code == 400
    assert server.admin().post("/admin/api/judge-alignment/run", json={"all": True}).status_code == 400
    assert task.export("labels") == model.calls == []


def test_signing_in_and_out(serve):
    server = serve()
    server.annotator("Ann1")
    client = server.stranger()
    assert client.submit("/login", {"name": "ann1", "password": "not the one"}).status_code == 403
    assert client.submit("/login?next=/annotate?item=i3", {"name": " ANN1", "password": PASSWORD}).url.endswith("i3")
    client.submit("/logout")
    assert "/login" in client.get("/annotate").url


def test_signing_in_never_leads_to_another_site(serve):
    server = serve()
    server.annotator()
    for onward in ("//example.test", "/\\example.test", "https://example.test", "/\t/example.test"):
        form = {"name": "ann1", "password": PASSWORD}
        response = server.stranger().submit("/login", form, params={"next": onward}, allow_redirects=False)
        assert response.headers["Location"] == "/"


def test_guessing_is_throttled(serve):
    client = serve().stranger()
    statuses = [client.submit("/login", {"name": "a", "password": "guess"}).status_code for _ in range(11)]
    assert statuses == [403] * 10 + [429]


def test_registration_from_elsewhere_is_the_owners_choice(task, serve):
    def register(server, name):
        form = {"name": name, "password": PASSWORD}
        return server.stranger().submit("/register", form, headers={"X-Forwarded-For": "203.0.113.9"}).status_code

    task.configure(user_config={"users": ["listed"]})
    server = serve()
    assert (register(server, "anyone"), register(server, "listed")) == (403, 200)
    task.configure(user_config={"allow_all_users": True})
    assert register(serve(), "anyone") == 200


def test_a_name_with_imported_labels_is_claimed_only_by_invitation(task, serve):
    task.import_labels({"i1": "good"}, "ann1")
    assert task.run("user invite", "ann2").stdout.startswith("/join/")
    client = serve().stranger()
    assert client.submit("/register", {"name": "ANN1", "password": PASSWORD}).status_code == 400
    link = task.run("user invite", "ann1").stdout.strip()
    assert link.startswith(f"{client.url}/join/")
    assert "1 of 6 labelled" in client.submit(link.removeprefix(client.url), {"password": PASSWORD}).text
    task.configure(public_url="https://labels.example.org/team")
    assert task.run("user invite", "ann2").stdout.startswith("https://labels.example.org/team/join/")


def test_whoever_gets_alerts_can_give_an_address_on_joining(task, serve):
    task.configure(smtp={"host": "127.0.0.1", "port": free_port(), "sender": "alerts@example.org"})
    server = serve()
    client, account = server.stranger(), {"name": "admin1", "password": PASSWORD}
    assert 'name="email"' in client.get(server.admin_link).text
    assert "not an email address" in client.submit(server.admin_link, account | {"email": "admin1"}).text
    client.submit(server.admin_link, account | {"email": "admin1@example.org"}).raise_for_status()
    assert 'value="admin1@example.org"' in client.get("/admin/notifications").text


def test_without_passwords_a_name_will_do_but_not_for_an_admin(task, serve):
    task.configure(require_password=False)
    server = serve()
    server.admin("admin1")
    assert [server.stranger().submit("/login", {"name": name}).status_code for name in ("new", "admin1")] == [200, 403]
