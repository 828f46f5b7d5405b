import gzip
import json

import pytest
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

from tests.support.agents import run
from tests.support.server import wait_until


def said(role, text):
    return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])


GENAI = (
    {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "support", "plan": "pro"},
    {
        "gen_ai.operation.name": "chat",
        "gen_ai.input.messages": said("user", "Où?"),
        "gen_ai.output.messages": said("assistant", "say:7"),
        "gen_ai.usage.input_tokens": 12,
    },
)
OPENINFERENCE = (
    {"openinference.span.kind": "AGENT", "agent.name": "support", "metadata": '{"plan": "pro"}'},
    {
        "openinference.span.kind": "LLM",
        "llm.input_messages.0.message.role": "user",
        "llm.input_messages.0.message.content": "Où?",
        "llm.output_messages.0.message.role": "assistant",
        "llm.output_messages.0.message.content": "say:7",
        "llm.token_count.prompt": 12,
    },
)


@pytest.fixture
def ingest_key(task):
    return task.run("key create", "agent", "--role", "ingest").stdout.split()[-1]


@pytest.mark.parametrize(("spans", "packing"), [(GENAI, Compression.NoCompression), (OPENINFERENCE, Compression.Gzip)])
def test_the_sdks_exporter_makes_one_run_of_a_trace(agents, model, ingest_key, spans, packing):
    agents.define(filter="context.plan == 'pro'")
    headers = {"Authorization": f"Bearer {ingest_key}"}
    provider = TracerProvider(resource=Resource({"service.name": "shop"}))
    exporter = OTLPSpanExporter(f"{agents.server.url}/v1/traces", headers=headers, compression=packing)
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    tracer = provider.get_tracer("test")
    with tracer.start_as_current_span("agent", attributes=spans[0]) as root:
        tracer.start_span("model", attributes=spans[1]).end()
    provider.shutdown()
    wait_until(lambda: agents.judge()["stats"]["completed"])
    found = agents.call("GET", f"runs/{root.get_span_context().trace_id:032x}")
    assert [found[key] for key in ("input", "output", "usage")] == ["Où?", "say:7", {"input_tokens": 12}]
    assert ([each["name"] for each in found["traces"]], found["evaluations"][0]["score"]) == (["agent", "model"], 70)
    assert model.calls[0].item.count("say:7") == 1


def test_traces_as_json_survive_a_kill(agents):
    attributes = [{"key": "output.value", "value": {"stringValue": "say:4"}}, {"key": "n", "value": {"intValue": "3"}}]
    span = {
        "traceId": "AB" * 16,
        "spanId": "cd" * 8,
        "name": "a",
        "endTimeUnixNano": "5000000",
        "attributes": attributes,
    }
    resource = {"attributes": [{"key": "service.name", "value": {"stringValue": "support"}}]}
    body = {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": [span, {"name": "no ids"}]}]}]}
    agents.define()
    assert agents.api.post("/v1/traces", json=body).json()["partialSuccess"]["rejectedSpans"] == "1"
    agents.restart()
    wait_until(lambda: agents.judge()["stats"]["completed"])
    found = agents.call("GET", f"runs/{'ab' * 16}")
    assert (found["context"], found["duration_ms"], found["evaluations"][0]["score"]) == ({"n": 3}, 5, 40)


def test_bad_bodies_are_refused_whole(agents):
    assert "Run 2" in agents.call("POST", "runs", [run("r1"), {"input": "no agent"}], 400)["error"]
    for body in (b"", b"[" * 9_999, b'{"agent": "a", "input": NaN}', b'{"agent": "a", "input": 1e999}', b"\xff", b"3"):
        assert agents.api.post("/api/runs", data=body).status_code == 400, body
    assert agents.api.post("/api/runs", json=run("r1", error="x" * 10_000_000)).status_code == 413
    assert agents.api.post("/api/runs", json=[{"agent": "a"}] * 10_001).status_code == 413
    protobuf = {"Content-Type": "application/x-protobuf"}
    assert agents.api.post("/v1/traces", data=b"\xff\xff", headers=protobuf).status_code == 400
    bomb = gzip.compress(bytes(200_000_000), 1)
    assert agents.api.post("/v1/traces", data=bomb, headers=protobuf | {"Content-Encoding": "gzip"}).status_code == 413
    assert agents.call("GET", "usage")["run_units"] == 0


@pytest.mark.parametrize(
    ("column", "cell", "words"),
    [("context", "{'tier': 1}", "as JSON"), ("duration_ms", "1,200", "plain number"), ("agent", "", "names no agent")],
)
def test_a_bad_cell_names_its_cause_and_stores_nothing(task, column, cell, words):
    good = {"id": "r1", "agent": "support", "context": "{}", "duration_ms": "850.5"}
    rows = [good, good | {"id": "r2", column: cell}]
    refused = task.run("import runs", task.write_csv("runs.csv", list(good), [row.values() for row in rows]))
    assert refused.exit_code == 2 and "line 3" in refused.output and words in refused.output
    assert task.json("import runs", task.write_csv("runs.csv", list(good), [good.values()]))["added"] == 1


def test_a_service_that_the_agent_calls_does_not_end_its_run(agents):
    def export(trace, *spans):
        named = [{"key": "service.name", "value": {"stringValue": name}} for name, _ in spans]
        parts = [
            {"resource": {"attributes": [name]}, "scopeSpans": [{"spans": [{"traceId": trace * 32, **span}]}]}
            for name, (_, span) in zip(named, spans, strict=True)
        ]
        assert agents.api.post("/v1/traces", json={"resourceSpans": parts}).json() == {}

    def span(number, key, text, **more):
        attributes = [{"key": key, "value": {"stringValue": text}}]
        return {"spanId": str(number) * 16, "startTimeUnixNano": number, "attributes": attributes, **more}

    chat = span(2, "gen_ai.operation.name", "chat", parentSpanId="1" * 16)
    called = span(3, "http.route", "/search", parentSpanId="2" * 16, flags=0x300)
    top = span(1, "output.value", "say:8", parentSpanId="9" * 16, flags=0x300)
    agents.define()
    export("a", ("support", chat), ("search", called))
    export("b", ("support", chat), ("support", top))
    wait_until(lambda: agents.judge()["stats"]["completed"])
    agents.call("GET", f"runs/{'a' * 32}", status=404)
    export("a", ("support", top))
    wait_until(lambda: agents.judge()["stats"]["completed"] == 2)
    assert agents.evaluation("a" * 32)["score"] == 80


def test_two_agents_cannot_share_an_id_in_one_batch_or_file(task, agents):
    clash = [run("r0"), run("r1"), run("r1", agent="billing")]
    assert "'support'" in agents.call("POST", "runs", clash, 409)["error"]
    (file := task.folder / "runs.jsonl").write_text("\n".join(map(json.dumps, clash)))
    assert "'support'" in task.run("import runs", file).output
    assert agents.call("GET", "usage")["run_units"] == 0
