"""Requests against the makers' own types, and their documented ways of failing. No hosted provider is called."""

import json
import time
from collections.abc import Iterator
from email.utils import formatdate

import pytest
from anthropic.types import message_create_params
from botocore.credentials import Credentials
from botocore.session import Session
from ollama._types import ChatRequest
from openai.types.chat import completion_create_params
from pydantic import TypeAdapter

from annotator.domain.errors import BadInput
from annotator.domain.task import Endpoint
from annotator.outbound.providers import find_connection
from tests.support.scripted_model import Reply, envelope, follow_the_item, verdict

KEY = "not-a-real-key"


def use(task, model, name, **settings):
    task.configure(
        ai_support=None, providers={name.partition("/")[0]: {"base_url": model.url, "api_key": KEY, **settings}}
    )
    return ("--model", name, "--limit", 1)


def as_typed(shape, body):
    """What is left of the body once the SDK's type has checked it, and dropped all that it does not know."""

    def whole(value):
        if isinstance(value, dict):
            return {name: whole(member) for name, member in value.items()}
        return list(map(whole, value)) if isinstance(value, Iterator | list) else value

    adapter = TypeAdapter(shape)
    return whole(adapter.validate_python(body))


@pytest.mark.parametrize("mode", ["reasoned", "fast"])
@pytest.mark.parametrize(
    ("name", "path", "header"),
    [
        ("openai/gpt-5.6", "/v1/chat/completions", "authorization"),
        ("azure/my-deployment", "/openai/v1/chat/completions", "api-key"),
        ("gemini/gemini-3.5-flash", "/v1/chat/completions", "authorization"),
        ("bedrock/openai.gpt-oss-120b", "/openai/v1/chat/completions", "authorization"),
        ("vertex/gemini-3.5-flash", "/endpoints/openapi/chat/completions", "authorization"),
        ("openrouter/maker/model", "/v1/chat/completions", "authorization"),
        ("vllm/model", "/v1/chat/completions", "authorization"),
        ("ours/model", "/v1/chat/completions", "authorization"),
        ("anthropic/claude-opus-4-7", "/v1/messages", "x-api-key"),
        ("bedrock/anthropic.claude-opus-4-7", "/anthropic/v1/messages", "authorization"),
        ("vertex/claude-opus-4-7", "/publishers/anthropic/models/claude-opus-4-7:rawPredict", "authorization"),
        ("ollama/scripted", "/api/chat", "authorization"),
    ],
)
def test_each_providers_request_fits_its_makers_types(task, model, name, path, header, mode):
    assert task.json("judge", *use(task, model, name), "--mode", mode)["judged"] == 1
    (call,) = model.calls
    assert (call.path, call.headers[header].removeprefix("Bearer ")) == (path, KEY)
    body = {
        key: value
        for key, value in call.body.items()
        if key not in ("provider", "anthropic_version", "truncate", "shift")
    }
    if "claude" in name:
        body = {"model": "in the path", **body}
        assert as_typed(message_create_params.MessageCreateParamsNonStreaming, body) == body
        assert (call.headers["anthropic-version"], "reasoning" in json.dumps(body)) == ("2026-10-21", False)
        assert body["system"][-1]["cache_control"] == {"type": "ephemeral"}
    elif path == "/api/chat":
        assert ChatRequest(**body).model_dump(exclude_none=True) == body
        assert (call.body["truncate"], call.body["shift"]) == (False, False)
    else:
        assert as_typed(completion_create_params.CompletionCreateParamsNonStreaming, body) == body


@pytest.mark.parametrize(
    ("name", "settings", "url"),
    [
        ("anthropic/m", {}, "https://api.anthropic.com/v1/messages"),
        ("gemini/m", {}, "https://generativelanguage.googleapis.com/v1beta/openai/chat/completions"),
        (
            "azure/m",
            {"base_url": "https://r.openai.azure.com/"},
            "https://r.openai.azure.com/openai/v1/chat/completions",
        ),
        (
            "bedrock/m",
            {"region": "eu-west-1"},
            "https://bedrock-runtime.eu-west-1.amazonaws.com/openai/v1/chat/completions",
        ),
        (
            "vertex/m",
            {"project": "p"},
            "https://aiplatform.googleapis.com/v1/projects/p/locations/global/endpoints/openapi/chat/completions",
        ),
        ("ollama/m", {"base_url": "0.0.0.0"}, "http://0.0.0.0:11434/api/chat"),
        ("ours/m", {"base_url": "http://host/v1", "api": "anthropic"}, "http://host/v1/messages"),
    ],
)
def test_addresses(name, settings, url):
    assert find_connection(name, {name.partition("/")[0]: Endpoint(api_key=KEY, **settings)}).url == url


@pytest.mark.parametrize(
    ("name", "words"),
    [("anthropic/m", "ANTHROPIC_API_KEY"), ("azure/m", "AZURE_OPENAI_ENDPOINT"), ("bedrock/m", "region")],
)
def test_what_is_missing_is_named(name, words):
    with pytest.raises(BadInput, match=words):
        find_connection(name, {})


def test_aws_credentials_sign_the_call(task, model, monkeypatch):
    monkeypatch.setattr(Session, "get_credentials", lambda _: Credentials("AKIDEXAMPLE", "secret"))
    task.json("judge", *use(task, model, "bedrock/m", credentials="cloud", region="eu-west-1"))
    assert "/eu-west-1/bedrock/aws4_request" in model.calls[0].headers["authorization"]


def test_a_google_token_is_renewed_when_it_runs_out(task, model, monkeypatch):
    class Expiring:
        valid, token = False, 0

        def refresh(self, _):
            self.token += 1

    monkeypatch.setattr("google.auth.default", lambda scopes: (Expiring(), "project"))
    task.json("judge", *use(task, model, "vertex/m", credentials="cloud"), "--limit", 2, "--concurrency", 1)
    assert [call.headers["authorization"] for call in model.calls] == ["Bearer 1", "Bearer 2"]


def test_a_thinking_model_gets_room_and_no_temperature_and_its_rubric_is_cached(task, model):
    run = task.json("judge", *use(task, model, "openai/gpt-5.6"))
    body = model.calls[0].body
    assert (body["max_completion_tokens"], "temperature" in body, "temperature" in run["notes"][0]) == (
        4_000,
        False,
        True,
    )
    assert body["messages"][0]["content"][0]["prompt_cache_breakpoint"] == body["prompt_cache_options"]


def test_a_long_rubric_is_cached_by_one_call_before_the_others_start(task, model):
    alone = []
    model.script = lambda call: (time.sleep(0.1), alone.append(len(model.calls)), follow_the_item(call))[2]
    task.json("judge", *use(task, model, "anthropic/claude"), "--limit", 6, "--rubric", "quality=" + "Be fair. " * 600)
    assert (alone[0], model.peak > 1) == (1, True)


def test_parameters_that_a_model_rejects_are_learnt_once(task, model):
    def script(call):
        for name in ("max_tokens", "temperature", "response_format"):
            if name in call.body:
                return Reply(400, {"error": {"message": f"Unsupported parameter: '{name}'"}})
        return follow_the_item(call)

    model.script = script
    run = task.json("judge", *use(task, model, "ours/m"), "--limit", 6, "--concurrency", 1)
    assert (run["judged"], len(model.calls), len(run["notes"])) == (6, 10, 2)


@pytest.mark.parametrize(
    ("name", "reply", "calls", "words"),
    [
        ("openai/m", Reply(429, {"error": {"code": "insufficient_quota"}}), 1, "spending limit"),
        (
            "anthropic/m",
            Reply(429, {"error": {"details": {"error_code": "enforced_spend_limit_reached"}}}),
            1,
            "spending limit",
        ),
        ("openai/m", Reply(429, {}, {"Retry-After": "86400"}), 1, "Run again later"),
        ("openai/m", Reply(503, {}, {"x-should-retry": "false"}), 1, "answered 503"),
        ("openai/m", Reply(400, {}, {"x-should-retry": "true"}), 6, "answered 400"),
        ("anthropic/m", Reply(529, {"error": {"message": "Overloaded"}}), 6, "Overloaded"),
        ("openrouter/m", Reply(200, {"error": {"code": 402, "message": "No credit"}}), 1, "No credit"),
        ("openrouter/m", Reply(200, {"choices": [{"error": {"code": 502, "message": "Upstream"}}]}), 6, "Upstream"),
        ("gemini/m", Reply(400, [{"error": {"message": "API key not valid"}}]), 1, "Check the API key"),
        ("azure/m", Reply(400, {"error": {"code": "content_filter"}}), 1, "refused"),
        ("openai/m", Reply(200, {"choices": [{"message": {"content": None, "refusal": "No."}}]}), 1, "refused"),
        (
            "anthropic/m",
            Reply(200, {"content": [], "stop_reason": "refusal", "stop_details": {"category": "bio"}}),
            1,
            "bio",
        ),
        ("openai/m", Reply(400, {"error": {"message": "maximum context length is 8192, max_tokens"}}), 1, "too long"),
        ("openai/m", Reply(307, {}, {"Location": "/elsewhere"}), 1, "base_url"),
        ("openai/m", Reply(200, b"<html>"), 6, "did not answer as the openai API"),
    ],
)
def test_ways_of_failing(task, model, name, reply, calls, words):
    model.script = lambda _: reply
    assert words in task.json("judge", *use(task, model, name), exit_code=1)["error"]
    assert len(model.calls) == calls


@pytest.mark.parametrize(
    "stated", [lambda: "1", lambda: formatdate(time.time() + 2, usegmt=True)], ids=["seconds", "date"]
)
def test_retry_after_is_honoured(task, model, stated):
    times = []

    def script(call):
        times.append(time.monotonic())
        return Reply(429, {}, {"Retry-After": stated()}) if len(times) == 1 else follow_the_item(call)

    model.script = script
    assert task.json("judge", *use(task, model, "ours/m"))["judged"] == 1
    assert times[1] - times[0] >= 0.99


def test_claudes_thinking_is_passed_over_and_its_cached_tokens_are_counted(task, model):
    content = [{"type": "thinking", "thinking": verdict("bad")}, {"type": "text", "text": verdict("GOOD")}]
    usage = {
        "input_tokens": 10,
        "cache_read_input_tokens": 2_000,
        "cache_creation_input_tokens": None,
        "output_tokens": 100,
    }
    model.script = lambda _: Reply(200, {"content": content, "usage": usage})
    used = task.json("judge", *use(task, model, "anthropic/claude-opus-4-7-20260101"))["usage"]
    assert (task.export("verdicts")[0]["label"], used["input_tokens"]) == ("good", 2_010)
    assert used["cost_usd"] == pytest.approx((10 * 5 + 2_000 * 0.5 + 100 * 25) / 1e6)


@pytest.mark.parametrize("words", [30_000, 4_000])
def test_a_server_that_cuts_an_item_in_silence_gives_no_verdict(task, model, words):
    task.write_items({"i1": "story " * words})
    model.script = lambda call: Reply(200, envelope(call, verdict("good")) | {"usage": {"prompt_tokens": 4_096}})
    assert "read only 4,096 tokens" in task.json("judge", *use(task, model, "ours/m"), "--all", exit_code=1)["error"]


def test_ollama_is_asked_for_a_window_that_fits(task, model):
    task.write_items({"i1": "story " * 5_000})
    too_long = Reply(400, {"error": "the input length exceeds the context length"})
    model.script = lambda call: verdict("good") if call.body["options"].get("num_ctx", 0) > 5_000 else too_long
    assert "16,384 tokens" in task.json("judge", "--all")["notes"][0]


def test_new_weights_under_the_same_name_are_a_new_version(task, model):
    runs = []
    for model.digest in ("0a", "0b", "0b", "0a"):
        runs.append(task.json("judge"))
    assert [run["judged"] for run in runs] == [6, 6, 0, 0]
    assert runs[0]["prompt_version"] == runs[3]["prompt_version"] != runs[1]["prompt_version"]


def test_the_connection_test_says_what_is_wrong_and_sends_no_item(task, model):
    assert task.json("test-connection")["logprobs"] is True
    assert "ollama pull absent" in task.json("test-connection", "--model", "ollama/absent", exit_code=1)["message"]
    assert "ANTHROPIC_API_KEY" in task.json("test-connection", "--model", "anthropic/m", exit_code=1)["message"]
    assert "no log-probabilities" in task.json("test-connection", *use(task, model, "anthropic/m")[:2])["notes"][0]
    assert not any("Text" in call.item for call in model.calls)
