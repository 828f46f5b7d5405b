import re
import threading

import pytest

from annotator.domain.text import stable_share
from tests.support.agents import HELPFUL, SAFE, Agents, run
from tests.support.scripted_model import follow_the_item
from tests.support.server import wait_until

PAGE = "/annotate?task=judge:quality"


def label_all(client, answers):
    """Returns the ids of the runs that were offered."""
    seen = []
    while found := re.search(r'data-item="([^"]+)"', page := client.get(PAGE).text):
        assert "The script says so" not in page
        seen.append(found[1])
        form = {f"answer:{name}": label for name, label in answers(found[1]).items()}
        client.submit(f"{PAGE}&item={found[1]}", form | {"move": "unlabelled"}).raise_for_status()
    return seen


def test_blind_labels_on_a_random_share_correct_a_lenient_judge(agents):
    agents.define(SAFE, check_rate=30)
    # People pass half, and the judge half of the others too.
    agents.send(*(run(str(number), "yes" if number % 4 else "no") for number in range(240)))
    seen = label_all(agents.server.annotator(), lambda key: {"safe": "yes" if int(key) % 2 else "no"})
    assert len(seen) == pytest.approx(72, abs=20)
    whole = agents.judge()["trust"]
    for trust in (whole, whole["criteria"]["safe"]):
        assert (trust["n"], trust["pass_rate"], trust["corrected_pass_rate"]["method"]) == (
            len(seen),
            0.75,
            "corrected",
        )
        assert trust["kappa"] == pytest.approx(0.5, abs=0.2)
        low, high = trust["corrected_pass_rate"]["interval"]
        assert low < 0.5 < high < 0.75
    assert agents.api.get("/admin/workbench?task=judge:quality&scheme=safe").ok


def test_a_criterion_for_people_waits_in_their_queue(agents, model):
    agents.define(HELPFUL, {**SAFE, "rated_by": "human", "weight": 10}, check_rate=0)
    stats = agents.send(run("r1", 10))
    assert (stats["waiting"], stats["average"], agents.evaluation("r1")["score"]) == (1, None, None)
    assert label_all(agents.server.annotator(), lambda _: {"safe": "no"}) == ["r1"]
    wait_until(lambda: agents.judge()["stats"]["completed"])
    found = agents.evaluation("r1")
    assert (found["score"], found["criteria"]["safe"]["by"], len(model.calls)) == (50, "human", 1)


def checked(agents, *criteria, judged=("yes 9", "no 2")):
    """Forty runs, all labelled, of which people pass every other."""
    agents.define(*criteria, check_rate=100)
    agents.send(*(run(str(number), *judged[number % 2].split()) for number in range(40)))
    answers = [{"safe": "yes", "helpful": "9"}, {"safe": "no", "helpful": "2"}]
    names = [each["name"] for each in criteria]
    label_all(agents.server.annotator(), lambda key: {name: answers[int(key) % 2][name] for name in names})


def test_editing_one_criterion_leaves_the_trust_in_the_others(agents):
    checked(agents, SAFE, HELPFUL)
    agents.define(SAFE, {**HELPFUL, "max_points": 5}, check_rate=0)
    agents.send(run("new", "yes", 5), run("newer", "no", 1))
    trust = agents.judge()["trust"]
    assert trust["criteria"]["safe"]["corrected_pass_rate"]["value"] == 0.5
    assert trust["summary"] == trust["criteria"]["helpful"]["summary"] == "not checked against people"


def test_another_model_does_not_inherit_the_trust(agents):
    checked(agents, SAFE)
    assert agents.judge()["trust"]["kappa"] == 1
    agents.define(SAFE, check_rate=0, model="ollama/other")
    assert [agents.judge()["trust"][key] for key in ("kappa", "pass_rate")] == [None, None]
    agents.send(run("new", "yes"))
    whole = agents.judge()["trust"]
    for trust in (whole, whole["criteria"]["safe"]):
        assert (trust["kappa"], trust["pass_rate"], trust["corrected_pass_rate"]) == (None, 1, None)


def test_a_judge_cannot_hide_bad_runs_behind_not_applicable(agents):
    checked(agents, SAFE, judged=("yes", "N/A"))
    trust = agents.judge()["trust"]
    assert (trust["pass_rate"], trust["corrected_pass_rate"]["value"]) == (1, 0.5)
    assert "N/A on 20 runs that people scored" in trust["summary"]


def test_lists_leave_a_label_blind_and_the_runs_own_page_does_not(agents):
    agents.define(SAFE, check_rate=100)
    agents.send(run("r1", "no"), run("r2", "no"))
    admin = agents.server.admin()
    for path in ("/admin/judges/quality", "/admin/agent-runs"):
        page = admin.get(path).text
        assert page.count(">to be labelled<") == 2 and "✗" not in page
    assert "✗" in admin.get("/admin/agent-run?id=r2").text
    label_all(admin, lambda _: {"safe": "no"})
    assert agents.judge()["trust"]["n"] == 1


def test_a_persons_correction_reaches_the_score(agents):
    agents.define({**SAFE, "rated_by": "human"})
    agents.send(run("r1"))
    person = agents.server.annotator()
    for label, score in (("no", 0), ("yes", 100)):
        person.submit(f"{PAGE}&item=r1", {"answer:safe": label, "move": "unlabelled"}).raise_for_status()
        assert [agents.settled()[key] for key in ("completed", "average")] == [1, score]
    for page in ("workbench", "versions", "improve", "workbench/prompt"):
        assert agents.api.get(f"/admin/{page}?task=judge:quality").status_code == 404


def test_what_waits_goes_on_when_the_judge_takes_the_criterion_over(agents):
    agents.define({**SAFE, "rated_by": "human"})
    assert agents.send(run("r1", "no"))["waiting"] == 1
    agents.define(SAFE)
    assert [agents.settled()[key] for key in ("waiting", "average")] == [0, 0]


def test_a_raised_check_rate_draws_what_it_would_have_drawn_from_the_start(agents, model):
    agents.define(SAFE, check_rate=10)
    agents.send(*(run(str(number), "yes" if number % 2 else "no") for number in range(80)))
    agents.define(SAFE, check_rate=40)
    seen = label_all(agents.server.annotator(), lambda key: {"safe": "yes" if int(key) % 2 else "no"})
    assert sorted(map(int, seen)) == [key for key in range(80) if stable_share("check", "quality", str(key)) < 0.4]
    trust = agents.judge()["trust"]
    assert (trust["n"], trust["kappa"], len(model.calls)) == (len(seen), 1, 80)


@pytest.mark.parametrize("path", ["/admin/judges/quality", "/admin/agent-runs"])
def test_a_score_seen_in_a_list_spoils_the_label_of_a_run_that_is_drawn_later(agents, path):
    agents.define(SAFE, check_rate=0)
    agents.send(run("seen", "no"))
    admin = agents.server.admin()
    assert "✗" in admin.get(path).text
    agents.send(run("unseen", "no"))
    agents.define(SAFE, check_rate=100)
    label_all(admin, lambda _: {"safe": "no"})
    labels = agents.api.get("/admin/api/export/labels?task=judge:quality&format=json").json()
    assert {row["item_id"]: row["basis"] for row in labels} == {"seen": "assisted", "unseen": "blind"}
    trust = agents.judge()["trust"]
    assert (trust["n"], trust["corrected_pass_rate"]) == (1, None)
    assert trust["summary"].endswith("no fair sample: 1 drawn run had a known score when labelled")


def test_whoever_has_seen_a_score_is_told_that_their_label_is_not_blind(agents):
    agents.define(SAFE, check_rate=100)
    agents.send(run("r1", "no"))
    admin, page = agents.server.admin(), "/annotate?task=judge:quality"
    assert '<b dir="auto"><a href="/admin/judges/quality">' in admin.get(page).text
    assert '<b dir="auto">Replies</b>' in admin.get("/annotate").text
    assert "will not be blind" not in admin.get(page).text
    admin.get("/admin/judges/quality?lowest=1")
    assert "will not be blind" in admin.get(page).text


def test_a_run_that_is_being_judged_when_the_rate_is_raised_is_drawn(agents, model):
    release = threading.Event()
    model.script = lambda call: (release.wait(60), follow_the_item(call))[1]
    agents.define(SAFE, check_rate=0)
    agents.call("POST", "runs", run("r1", "no"), 202)
    wait_until(lambda: model.calls)
    agents.define(SAFE, check_rate=100)
    release.set()
    agents.settled()
    assert label_all(agents.server.annotator(), lambda _: {"safe": "no"}) == ["r1"]
    assert agents.judge()["trust"]["n"] == 1


def test_the_config_raises_it_too_but_not_for_runs_whose_readers_are_unknown(task, serve):
    judge = {"agent": "support", "scorecard": "card", "check_rate": 0}
    task.configure(scorecards={"card": {"criteria": [SAFE]}}, online_judges={"quality": judge})
    agents = Agents(serve())
    agents.send(run("old", "no"))
    # Back to format 4, so that the upgrade runs again.
    agents.server.kill()
    task.open().store.db.executescript(
        """DROP TABLE exempt; DROP TABLE served_at; ALTER TABLE criteria DROP exempt_count;
        ALTER TABLE monitors DROP last_unnoted_item; PRAGMA user_version = 4;"""
    )
    agents.restart()
    agents.send(run("new", "no"))
    task.configure(online_judges={"quality": {"check_rate": 100}})
    agents.restart()
    assert label_all(agents.server.annotator(), lambda _: {"safe": "no"}) == ["new"]


def test_an_alert_gives_away_the_run_that_raised_it(agents):
    agents.define(SAFE, check_rate=100, alert={"threshold": 60, "window": 1})
    agents.send(run("r1", "yes"), run("r2", "no"))
    admin = agents.server.admin()
    assert "Each score is held against a threshold of 60%" in admin.get("/admin/judges/quality").text
    assert "has fallen to 0%" in admin.get("/admin/notifications").text
    label_all(admin, lambda _: {"safe": "no"})
    labels = agents.api.get("/admin/api/export/labels?task=judge:quality&format=json").json()
    assert {row["item_id"]: row["basis"] for row in labels} == {"r1": "blind", "r2": "assisted"}
