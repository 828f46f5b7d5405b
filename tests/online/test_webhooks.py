import base64
import json

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from tests.support.agents import Agents, run
from tests.support.server import wait_until

SECRET = "whsec_" + base64.b64encode(b"a secret of sufficient length").decode()


def alert(agents, key="r1"):
    agents.define(alert={"threshold": 60, "window": 1})
    agents.send(run(f"{key}-good", 9), run(key, 2))


def deliveries(agents):
    return agents.call("GET", "deliveries")["deliveries"]


def test_a_delivery_outlasts_a_receiver_that_is_down_and_a_kill(task, receiver, serve, monkeypatch):
    monkeypatch.setenv("WEBHOOK_SECRET", SECRET)
    others = {"url": receiver.url + "/other", "secret": SECRET, "events": ["judge.drift"]}
    task.configure(webhooks=[{"url": receiver.url, "secret": "${WEBHOOK_SECRET}"}, others])
    agents = Agents(serve())
    alert(agents, "größe")
    assert "could not be reached" in wait_until(lambda: deliveries(agents)[0]["error"])
    agents.server.kill()
    receiver.start()
    agents.restart()
    (delivery,) = wait_until(lambda: [each for each in deliveries(agents) if each["state"] == "delivered"], 150)
    ((_, headers, body),) = receiver.posts
    event = Webhook(SECRET).verify(body, headers)
    assert (event["type"], event["data"]["run_id"], delivery["attempts"] > 1) == ("judge.score_low", "größe", True)
    with pytest.raises(WebhookVerificationError):
        Webhook(SECRET).verify(body + b" ", headers)

    agents.call("POST", f"deliveries/{delivery['id']}/resend", status=202)
    wait_until(lambda: len(receiver.posts) == 2)
    assert receiver.posts[1][1]["webhook-id"] == headers["webhook-id"] and len(deliveries(agents)) == 2
    kept = b"".join(file.read_bytes() for file in task.state.glob("annotator.db*"))
    shown = agents.api.get("/admin/webhooks").text + agents.server.output
    assert not any(secret in shown or secret.encode() in kept for secret in (SECRET, "secret-path"))


def test_a_redirect_is_a_failure_and_is_not_followed(agents, receiver):
    receiver.start().answer = lambda body: (307, {}, {"Location": "/elsewhere"})
    made = agents.call("POST", "webhooks", {"url": receiver.url}, 201)
    agents.call("POST", f"webhooks/{made['id']}/test", status=202)
    assert "Redirects are not followed" in wait_until(lambda: deliveries(agents)[0]["error"])
    path, headers, body = receiver.posts[0]
    assert Webhook(made["secret"]).verify(body, headers)["type"] == "webhook.test"
    assert {each[0] for each in receiver.posts} == {path}
    agents.call("DELETE", f"webhooks/{made['id']}")
    assert agents.call("GET", "webhooks") == {"webhooks": []}


def test_only_admins_set_or_see_addresses(task, agents, receiver):
    key = task.run("key create", "reader", "--role", "researcher").stdout.strip()
    for method, path in (("POST", "/api/webhooks"), ("GET", "/api/webhooks"), ("GET", "/api/deliveries")):
        assert (
            agents.api.request(method, path, json={"url": receiver.url}, headers={"X-API-Key": key}).status_code == 403
        )
    for bad in ({"url": "file:///tmp/x"}, {"url": "http://[x"}, {"url": receiver.url, "events": ["nothing"]}):
        agents.call("POST", "webhooks", bad, 400)


def test_a_command_delivers_its_own_events(task, receiver):
    task.configure(webhooks=[{"url": receiver.start().url, "secret": SECRET, "events": "persona.audit_failed"}])
    (task.folder / "p.txt").write_text("say:1 ")
    assert task.run("persona audit", "p", "--profile", task.folder / "p.txt").exit_code == 1
    assert json.loads(receiver.posts[0][2])["data"]["overall_score"] == 1


def test_a_bad_secret_is_named_and_not_shown(task):
    task.configure(webhooks=[{"url": "http://127.0.0.1:1/", "secret": "not base64!"}])
    error = task.json("validate", exit_code=2)["error"]
    assert "webhooks[0]" in error and "whsec_" in error and "not base64!" not in error
    task.configure(webhooks=[{"url": "http://127.0.0.1:1/", "secret": "${NO_SUCH_SECRET}"}])
    assert "NO_SUCH_SECRET" in task.json("validate")["warnings"][0]
