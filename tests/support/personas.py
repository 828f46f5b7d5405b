"""A script for the model in each of its parts, and a server's personas used through the API."""

import json

from tests.support.agents import Agents
from tests.support.scripted_model import follow_the_item, verdict

FACTS = {"name": "Sample", "occupation": "baker", "place": "Lyon", "value": "thrift"}


def part_of(call):
    if "careful rater" in call.system:
        return "audit" if "5" in call.labels else "judge"
    return "facts" if '"occupation"' in call.system else "generator" if "from a brief" in call.system else "target"


def playing(**parts):
    """By default the audit follows `say:N ` in the profile, the target remembers its number, and every test passes."""
    usual = {
        "audit": follow_the_item,
        "judge": lambda call: verdict("pass"),
        "facts": lambda call: json.dumps(FACTS),
        "generator": lambda call: "A baker. say:4",
        "target": lambda call: "Well, 4817.",
    }
    return lambda call: (usual | parts)[part_of(call)](call)


class Personas(Agents):
    def v1(self, method, path, body=None, status=200):
        response = self.api.request(method, f"/v1/{path}", json=body)
        assert response.status_code == status, response.text
        return response.json()

    def put(self, profile="A baker. say:4", key="p", **more):
        return self.v1("PUT", f"personas/{key}", {"profile": profile, **more})

    def events(self):
        return [event["type"] for event in self.call("GET", "events")["events"]]
