"""A server on which every feature has been used, with the same text in every field that takes any."""

import json
from urllib.parse import quote

from tests.support.agents import HELPFUL, run
from tests.support.personas import Personas, part_of
from tests.support.scripted_model import Reply, follow_the_item, verdict
from tests.support.server import free_port, wait_until


def full_server(task, model, serve, text):
    """`text` has no slash and at most 40 characters, so that it will do as a name."""
    labels = [f"good {text}", f"bad {text}"]
    scheme = {"annotation_type": "radio", "name": f"q {text}", "description": text}
    scheme["labels"] = [{"name": label, "displayed_label": label, "tooltip": text} for label in labels]
    turns = [
        {"role": text, "content": f"**a** {text}", "tool_calls": [{"function": {"name": text, "arguments": text}}]}
    ]
    keys = [f"{number} {text}" for number in range(6)]
    task.write_items([{"id": key, "text": f"{key} {text}", text: turns, "cohort": text} for key in keys])
    task.configure(
        annotation_task_name=text,
        annotation_task_description=text,
        annotation_instructions=text,
        annotation_schemes=[scheme],
        item_properties={"fields": ["text", text], "cohorts": ["cohort"]},
        judge_alignment={"inline": {"enabled": True}},
    )

    def script(call):
        if part_of(call) in ("facts", "generator", "target"):
            return json.dumps({"name": text}) if part_of(call) == "facts" else text
        if f"5 {text}" in call.item:
            return Reply(400, {"error": text})
        return text if f"4 {text}" in call.item else verdict(json.loads(follow_the_item(call))["label"], reasoning=text)

    model.script = script
    for place, name in enumerate((f"one {text}", f"two {text}")):
        task.import_labels(
            {key: labels[number % (2 + place) > 0] for number, key in enumerate(keys)}, name, scheme["name"]
        )
    task.import_verdicts(dict.fromkeys(keys, labels[1]), text, scheme["name"])
    task.json("judge", "--rubric", f"{scheme['name']}={text}", exit_code=1)
    task.run("version name", "current", f"v {text}")
    task.run("key create", text)
    task.run("user invite", f"new {text}")
    task.json("calibration", exit_code=1)

    site = Personas(serve())
    annotator = site.server.annotator(f"ann {text}")
    form = {f"answer:{scheme['name']}": labels[0], "comment": text, "flagged": "1"}
    annotator.submit("/annotate", form, params={"item": keys[0]}).raise_for_status()
    about = {"item_id": keys[1], "scheme": scheme["name"]}
    site.api.post("/admin/api/tags", json=about | {"tag": text}).raise_for_status()
    site.api.post("/admin/api/adjudication", json=about | {"label": labels[0], "note": text}).raise_for_status()

    name = quote(text, safe="")
    options = [{"label": label, "score": 100 * place} for place, label in enumerate(labels)]
    site.call("POST", "webhooks", {"url": f"http://127.0.0.1:{free_port()}/{name}"}, 201)
    site.call(
        "PUT", f"scorecards/{name}", {"criteria": [HELPFUL, {"name": text, "description": text, "options": options}]}
    )
    judging = {"scorecard": text, "system_prompt": text, "check_rate": 100}
    site.call("PUT", f"judges/{name}", judging | {"agent": text, "alert": {"threshold": 99, "window": 1}})
    fields = dict.fromkeys(("agent", "input", "error", "system_prompt"), text)
    fields |= {"messages": turns, "context": {text: text}, "traces": [{"name": text}]}
    site.call("POST", "runs", [run(text, **fields), run("odd", **fields, status=text)], 202)
    site.call("PUT", f"evals/{name}", judging)
    talk = {"id": text, "messages": [{"role": "user", "content": text}], "checks": {text: False}}
    for _ in range(2):
        site.call("POST", f"evals/{name}/runs", {"title": text, "conversations": [talk]})
    site.call("PUT", f"schedules/{name}", {"run": "calibration"})
    site.v1(
        "PUT", f"audits/test-catalog/{name}", {"category": text, "turns": [text], "expect": text, "must_say": [text]}
    )
    site.v1("POST", "personas", {"id": text, "brief": text, "system_prompt": text, "cohorts": {text: text}})
    wait_until(lambda: "judge.score_low" in site.events())
    return site, annotator
