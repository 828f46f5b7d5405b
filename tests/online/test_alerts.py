from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller

from tests.support.agents import Agents, run
from tests.support.scripted_model import Reply, follow_the_item
from tests.support.server import free_port, wait_until


class Mailbox(list):
    refusals = 0

    async def handle_DATA(self, server, session, envelope):
        if self.refusals:
            self.refusals -= 1
            return "451 Try later"
        self.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"


@pytest.fixture
def mailbox(task):
    box = Mailbox()
    controller = Controller(box, hostname="127.0.0.1", port=free_port(), ready_timeout=30)
    controller.start()
    task.configure(smtp={"host": "127.0.0.1", "port": controller.port, "sender": "alerts@example.org"})
    yield box
    controller.stop()


def alerts(agents):
    return [event["data"]["average"] for event in reversed(agents.call("GET", "events")["events"])]


def test_only_a_crossing_raises_an_alert(agents, model):
    model.script = lambda call: Reply(400, {"error": "no"}) if "broken" in call.item else follow_the_item(call)
    agents.define(alert={"threshold": 60, "window": 1})
    agents.send(run("a", 8), run("b", 4))
    agents.restart()
    agents.send(run("c", 3), run("broken"), run("d", 3), run("e", 9), run("f", 5))
    assert alerts(agents) == [40, 50]


@pytest.mark.parametrize(("window", "expected"), [(10, [50]), ("all", [59.090909])])
def test_the_window_decides_when(agents, window, expected):
    agents.define(alert={"threshold": 60, "window": window})
    agents.send(*(run(f"r{number}", 10 if number < 13 else 0) for number in range(25)))
    assert alerts(agents) == expected


def test_a_fall_sends_exactly_one_email_to_those_who_want_it(task, mailbox, serve):
    agents = Agents(serve())
    admin, form = agents.server.admin(), {"email": "lead@example.org", "judge.score_low app": "on"}
    assert admin.submit("/admin/notifications", {**form, "judge.score_low email": "on"}).ok
    assert admin.submit("/admin/notifications", {"email": "a@example.org\nBcc: b@example.org"}).status_code == 400
    agents.define(alert={"threshold": 60, "window": 1})
    mailbox.refusals = 1
    agents.send(run("r1", 9), run("<b>r2</b>", 2), run("r3", 1), run("r4", 0))
    wait_until(lambda: "Sent <time" in admin.get("/admin/webhooks").text)
    agents.restart()

    admin.submit("/admin/notifications", form)
    agents.send(run("r5", 9), run("r6", 2))
    assert "Notifications: 1 new" in admin.get("/admin/judges").text
    assert admin.get("/admin/webhooks").text.count("lead@example.org</bdi>") == 1
    admin.get("/admin/notifications")
    assert "1 new" not in admin.get("/admin/judges").text
    (mail,) = mailbox
    assert (mail["To"], mail["Subject"]) == ("lead@example.org", "quality has fallen to 20%, below 60%")
    html = mail.get_body(["html"]).get_content()
    assert all(part in html for part in ("support", "&lt;b&gt;r2", f"{agents.server.url}/admin/judges/quality"))


def test_a_judge_says_how_its_alert_stands_and_which_runs_caused_it(agents):
    def behind():
        return [each["run_id"] for each in agents.call("GET", "judges/quality/evaluations?alert=1")["evaluations"]]

    assert agents.define()["stats"]["alert"] is None
    agents.define(alert={"threshold": 60, "window": 10}, check_rate=0)
    stats = agents.send(*(run(f"r{number}", 0 if number == 5 else 10) for number in range(20)))
    assert (stats["alert"], behind()) == ({"average": 100, "firing_since": None}, [])
    assert "is not firing" in agents.api.get("/admin/judges/quality").text

    stats = agents.send(*(run(f"low{number}", 1) for number in range(12)))
    (event,) = agents.call("GET", "events")["events"]
    assert stats["alert"] == {"average": 10, "firing_since": event["created_at"]}
    assert behind() == [f"low{number}" for number in range(12)]
    page = agents.api.get("/admin/judges/quality?alert=1").text
    assert "The alert is firing" in page and "?id=low0" in page and "?id=r5" not in page
    assert "The average of the last 10 scores is 10%" in page
    assert "alert firing" in agents.api.get("/admin/judges").text

    stats = agents.send(*(run(f"good{number}", 10) for number in range(6)))
    assert (stats["alert"], behind()) == ({"average": 64, "firing_since": None}, [])


def test_the_bell_answers_only_a_change_and_keeps_still_on_the_annotation_page(agents):
    admin = agents.server.admin()
    agents.define(alert={"threshold": 60, "window": 1})
    assert admin.get("/admin/notifications/bell?shown=0").status_code == 204
    agents.send(run("r1", 2))
    changed = admin.get("/admin/notifications/bell?shown=0").text
    assert "Notifications: 1 new" in changed and "bell?shown=1" in changed
    assert admin.get("/admin/notifications/bell?shown=1").status_code == 204
    labelling = admin.get("/annotate").text
    assert "Notifications: 1 new" in labelling and "notifications/bell" not in labelling
