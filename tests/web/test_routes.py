"""Every route in the URL map, as each kind of caller. One that is not listed here must be for admins alone."""

import re

from annotator.web.app import create_app

ANYONE = "home.door home.admin home.openapi healthz sign_in.login sign_in.register sign_in.join sign_in.logout"
ANNOTATORS = "home.tasks annotate.page annotate.save annotate.presence annotate.verdict review.reason"
INGEST = "ingest.runs ingest.traces"
RESEARCHERS = """
agent_runs.listed agent_runs.page calibration.history calibration.page catalogue.listed evals.conversation
evals.listed evals.page exports.add_snapshot exports.download exports.freeze_from_form exports.page exports.snapshots
gate.decide improve.page improve.selective judges.listed judges.page metrics notifications.page online_api.all_evals
online_api.compare_eval_runs online_api.eval_run online_api.evaluations online_api.events online_api.judge
online_api.judges online_api.run online_api.scorecard online_api.scorecards online_api.usage personas.listed
personas.page personas.transcript personas_api.catalogue personas_api.job personas_api.listed personas_api.show
personas_api.suite personas_api.summary report.findings report.show review.calls review.item runs.list_jobs runs.page
runs.show_job runs.usage schedules.listed scorecards.listed team.agreement team.agreement_document team.page
team.progress_document versions.compare versions.listed versions.page versions.yaml workbench.page workbench.verdicts
notifications.bell
"""
# What a researcher may change: nothing but their own settings, and a new snapshot.
RESEARCHERS_POST = {"notifications.page", "exports.add_snapshot", "exports.freeze_from_form"}


def test_each_caller_reaches_just_what_is_theirs(task, serve):
    keys = {role: task.run("key create", role, "--role", role).stdout.strip() for role in ("ingest", "researcher")}
    server = serve()

    def with_key(key):
        client = server.stranger()
        client.headers["X-API-Key"] = key
        return client

    rules = [rule for rule in create_app(task.open()).url_map.iter_rules() if rule.endpoint != "static"]
    everything = " ".join(rule.endpoint for rule in rules)
    assert set(f"{ANYONE} {ANNOTATORS} {INGEST} {RESEARCHERS}".split()) <= set(everything.split())
    callers = {
        "stranger": (server.stranger(), ANYONE),
        "wrong key": (with_key("wrong é"), ANYONE),
        "annotator": (server.annotator(), f"{ANYONE} {ANNOTATORS}"),
        "ingest key": (with_key(keys["ingest"]), f"{ANYONE} {INGEST}"),
        "researcher's key": (with_key(keys["researcher"]), f"{ANYONE} {RESEARCHERS}"),
        "admin": (server.admin(), everything),
    }
    for who, (client, allowed) in callers.items():
        client.get("/login")
        for rule in sorted(rules, key=lambda rule: rule.endpoint == "sign_in.logout"):
            path = re.sub(r"<(?:any\((\w+))?[^>]+>", lambda part: part[1] or "1", rule.rule)
            for method in rule.methods & {"GET", "POST", "PUT", "DELETE"}:
                answer = client.request(method, path, headers={"X-CSRFToken": client.token}, allow_redirects=False)
                is_refused = answer.status_code in (401, 403) or "/login?next=" in answer.headers.get("Location", "")
                assert answer.status_code < 500, (who, method, path)
                if rule.endpoint not in ANYONE.split():
                    assert is_refused == (rule.endpoint not in allowed.split()), (who, method, path)
                if who == "researcher's key" and method != "GET" and rule.endpoint in RESEARCHERS.split():
                    assert rule.endpoint in RESEARCHERS_POST
    assert callers["wrong key"][0].get("/admin/judge-alignment").json() == {"error": "Admin API key required"}
